"""Telling the outputs that a run left in its input folder from the documents there."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path, PurePath

from .documents.jsonl import Record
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


def _marks_of_output(file: Path) -> set[str]:
    """The texts in what may be an output, and the names of the files that they came from."""
    if file.suffix == ".txt" and file.with_suffix(".ann").is_file():
        return {record["text"] for record in _first_records(file, "text", 1)}
    if not input_format(file).lines or not any(map(_is_result, _first_records(file, "text", 1))):
        return set()
    records = _first_records(file, "text", COMPARED)
    origins = (PurePath(re.sub(r":\d+$", "", str(record["id"]))) for record in records)
    return {*(record["text"] for record in records), *map(_tail, origins)}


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
