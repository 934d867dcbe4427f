"""The outputs that a run left in its input folder, which are no documents of their own."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path, PurePath

from spacy.language import Language
from spacy.tokens import Doc

from .. import limits
from ..doc import annotations as ann
from ..doc.findings import get_findings
from ..errors import DiscsemiError
from ..files import extension
from ..layout.tokenizing import bound_words
from ..plugins import supplied
from .documents.jsonl import format2
from .documents.jsonl.keys import LEDGER
from .inputs import Inputs
from .json_text import Record
from .registry import input_format

COMPARED = 100  # of a file's first documents


def earlier_outputs(files: Sequence[Path], text_column: str) -> list[Path]:
    """The files that say that they are outputs, and repeat a document of a file that is none."""
    marks = {file: found for file in files if (found := _repeated(file))}
    others = [file for file in files if file not in marks]
    names = {name for file in others for name in (file.name, _tail(file.absolute()))}
    unmatched = {output for output in marks if marks[output].isdisjoint(names)}
    for file in others:
        if not unmatched or input_format(file).converted:
            continue
        texts = {record["text"] for record in _first_records(file, text_column, 1) if record["text"].strip()}
        unmatched = {output for output in unmatched if marks[output].isdisjoint(texts)}
    return [file for file in marks if file not in unmatched]


def is_replaceable(file: Path) -> bool:
    """Whether a file is a picture, a page of the viewer, or results in which nothing is a person's."""
    found = supplied("discsemi_formats").get(extension(file))
    if not (found and found.lines):
        return bool(found and found.is_view and found.is_view(file))
    try:
        docs = Inputs([file]).docs(bound_words(Language(max_length=limits.FILE)))
        return _is_output(file) and not any(map(_has_edits, docs))
    except DiscsemiError:
        return False


def _has_edits(doc: Doc) -> bool:
    stored = ann.stored(doc)
    sources = {r.source for r in ann.get_relations(doc)} | {f.source for f in get_findings(doc)}
    return "person" in sources or bool(stored["deleted"] or stored["remarks"] or stored["pairs"])


def _repeated(file: Path) -> set[str]:
    """The texts in an output, and the names of the files that they came from."""
    if _is_companion(file):
        return {record["text"] for record in _first_records(file, "text", 1)}
    if not input_format(file).lines or not _is_output(file):
        return set()
    records = _first_records(file, "text", COMPARED)
    origins = (PurePath(re.sub(r":\d+$", "", str(record["id"]))) for record in records)
    return {*(record["text"] for record in records), *map(_tail, origins)}


def _is_companion(file: Path) -> bool:
    """Whether a writer may have put it beside a file of its own, as brat's puts the text."""
    formats = supplied("discsemi_formats").items()
    endings = (ending for ending, found in formats if found.is_written and (".", file.suffix) in found.companions)
    return any(file.with_suffix(ending).is_file() for ending in endings)


def _tail(path: PurePath) -> str:
    """A file's name, with its folder's if it has one."""
    return "/".join(path.parts[-2:])


def _is_output(file: Path) -> bool:
    faults: list[DiscsemiError] = []
    return all(_is_result(record) for _, record in Inputs([file]).records(faults.append)) and not faults


def _is_result(record: Record) -> bool:
    if isinstance(ledger := record.get(LEDGER), dict):
        return bool(ledger.get("annotated"))
    return {"coherence", "weakest"} <= record.keys() or format2.is_output(record)


def _first_records(file: Path, text_column: str, count: int) -> list[Record]:
    records = Inputs([file], text_column).records(lambda fault: None)
    return [record for _, record in islice(records, count)]
