"""Telling the outputs that a run left in its input folder from the documents there."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path, PurePath

from ..doc.annotations import Relation, Unit
from ..errors import FileError
from ..files import extension
from ..plugins import Format, supplied
from .documents import corrections
from .documents.jsonl import Record
from .documents.remarks import other_keys
from .inputs import Inputs
from .registry import input_format

COMPARED = 100  # of a file's first documents


def earlier_outputs(files: Sequence[Path], text_column: str) -> list[Path]:
    """The files that are laid out as the package writes them, and repeat a document of a file that is not."""
    marks = {file: found for file in files if (found := _marks_of_output(file))}
    unmatched = set(marks)
    for file in (file for file in files if file not in marks):
        if not unmatched:
            break
        texts = {record["text"] for record in _first_records(file, text_column, 1) if record["text"].strip()}
        signs = {file.name, _tail(file.absolute()), *texts}
        unmatched = {output for output in unmatched if marks[output].isdisjoint(signs)}
    return [file for file in marks if file not in unmatched]


def is_replaceable(file: Path) -> bool:
    """Whether a file is a picture, a page of the viewer, or results in which nothing is a person's."""
    found = supplied("discsemi_formats").get(extension(file))
    if found and found.lines:
        return _holds_only(file, lambda record: _is_result(record) and _is_untouched(record))
    return bool(found and found.is_view and found.is_view(file))


def _holds_only(file: Path, wanted: Callable[[Record], bool]) -> bool:
    faults: list[FileError] = []
    return all(wanted(record) for _, record in Inputs([file]).records(faults.append)) and not faults


def _is_untouched(record: Record) -> bool:
    relations, edus = record.get("relations") or [], record.get("edus") or []
    if "pairs" in record or not isinstance(relations, list) or not isinstance(edus, list):
        return False
    return all(map(_is_a_models, relations)) and not any(other_keys(tuple, edu) for edu in edus)


def _is_a_models(item: object) -> bool:
    if not isinstance(item, dict) or not corrections.can_tell(item) or corrections.is_corrected(item):
        return False
    noted = other_keys(Relation, item).keys() - {"page"} or any(other_keys(Unit, item.get(k)) for k in ("arg1", "arg2"))
    return item.get("score", 1) != 1 and not noted


def _marks_of_output(file: Path) -> set[str]:
    """The texts in what may be an output, and the names of the files that they came from."""
    if _is_companion(file):
        return {record["text"] for record in _first_records(file, "text", 1)}
    if not input_format(file).lines or not any(map(_is_result, _first_records(file, "text", 1))):
        return set()
    if not _holds_only(file, _is_result):
        return set()
    records = _first_records(file, "text", COMPARED)
    origins = (PurePath(re.sub(r":\d+$", "", str(record["id"]))) for record in records)
    return {*(record["text"] for record in records), *map(_tail, origins)}


def _is_companion(file: Path) -> bool:
    """Whether a writer may have put it beside a file of its own, as brat's puts the text."""
    written = (ending for ending, found in supplied("discsemi_formats").items() if _writes(found, file.suffix))
    return any(file.with_suffix(ending).is_file() for ending in written)


def _writes(found: Format, companion: str) -> bool:
    return bool(found.write) and (".", companion) in found.companions


def _tail(path: PurePath) -> str:
    """A file's name, with its folder's if it has one."""
    return "/".join(path.parts[-2:])


def _is_result(record: Record) -> bool:
    relations = record.get("relations")
    scored = isinstance(relations, list) and all(isinstance(item, dict) and "nucleus" in item for item in relations)
    return (scored and "edus" in record) or {"coherence", "weakest"} <= record.keys()


def _first_records(file: Path, text_column: str, count: int) -> list[Record]:
    records = Inputs([file], text_column).records(lambda fault: None)
    return [record for _, record in islice(records, count)]
