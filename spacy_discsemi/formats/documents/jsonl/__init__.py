"""JSON Lines: a document a line, with `text` and optionally `id`, `findings`, `relations` and the other layers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ....doc import annotations as ann
from ....errors import AnnotationError, BadLabelsError, FileError, name_of
from ....files import STDIN, extension, read_text, stream_lines
from ....plugins import Source
from ...arguments import Faults, without_faults
from ...json_text import Record, parse_json, to_json
from ...labels.projects import Project
from ...losses import left_out, skip
from ..text import make_doc
from . import tools
from .keys import beside
from .reading import annotate
from .writing import to_record


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    return without_faults(path, documents(path, nlp, sources(path)))


def sources(path: Path, text_column: str = "text") -> Iterator[Source]:
    """The lines, not yet parsed."""
    number = 0
    try:
        for number, line in stream_lines(path):
            if isinstance(line, FileError) or line.strip():
                yield Source(path, number, line, text_column)
    except FileError as error:
        rest = FileError(path, f"{error.problem} No later line was read.", number + 1)
        yield Source(path, None, rest if number else error)


def record_of(source: Source) -> Record:
    """The source's keys, with `id` and `text` among them."""
    path, line, content, column = source
    if isinstance(content, FileError):
        raise content
    if isinstance(content, dict):
        return content
    assert isinstance(content, str)
    record = with_text(parse_json(content, path, line, advice="Each line must be one whole object."), column)
    if record is None:
        raise FileError(path, f'each line must be an object with a string under "{column}".', line)
    return {"id": f"{name_of(Path(path.name))}:{line}"} | record


def with_text(value: Any, column: str) -> Record | None:
    """The object with its text under `text`, or None if it has no text."""
    if not isinstance(value, dict):
        return None
    if column != "text" and column in value:
        others = {key: item for key, item in value.items() if key != column}
        value = beside(others, {"text": value[column]})
    return value if isinstance(value.get("text"), str) else None


def to_doc(source: Source, nlp: Language) -> Doc:
    doc, faults = _document(record_of(source), nlp, source, units=False)
    if faults:
        raise BadLabelsError(source.path, _place(source, doc) + "; ".join(faults) + ".", source.line)
    return doc


def documents(path: Path, nlp: Language, entries: Iterable[Source]) -> Iterator[tuple[Doc, Faults]]:
    """A Doc for each of a file's entries, with the annotations that have no certain place in it."""
    for source in entries:
        try:
            record = record_of(source)
            if tools.is_rejected(record):
                left_out("tasks that were rejected or ignored")
                continue
            doc, faults = _document(record, nlp, source, units=True)
        except FileError as error:
            skip(error)
            continue
        where = f"line {source.line}, " if source.line else _place(source, doc)
        yield doc, [where + fault for fault in faults]


def _project(source: Source, *, units: bool) -> Project | None:
    """What a tool's whole file shows. A stream cannot be read twice."""
    if source.path == STDIN or not source.path.is_file():
        return None
    status = source.path.stat()
    return _surveyed(source.path.absolute(), source.text_column, units, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _surveyed(path: Path, text_column: str, units: bool, version: tuple[int, int]) -> Project | None:
    return tools.project_of(_records(path, text_column), units=units)


def _records(path: Path, text_column: str) -> Iterator[Record]:
    """The readable records of JSONL, or of a list in a `.json` file."""
    with suppress(FileError):
        if extension(path) == ".json" and isinstance(entries := parse_json(read_text(path), path), list):
            yield from filter(None, (with_text(entry, text_column) for entry in entries))
            return
    for source in sources(path, text_column):
        with suppress(FileError):
            yield record_of(source)


def _place(source: Source, doc: Doc) -> str:
    return "" if source.line else f"document {ann.doc_id(doc)}, "


def _document(record: Record, nlp: Language, source: Source, *, units: bool) -> tuple[Doc, Faults]:
    name = str(record["id"]) if isinstance(record["id"], Decimal) else record["id"]
    doc = make_doc(nlp, record["text"], name, source.path, source.line)
    try:
        return doc, annotate(doc, record, _project(source, units=units) if tools.tool_of(record) else None)
    except AnnotationError as error:
        raise FileError(source.path, _place(source, doc) + str(error), source.line) from None


def to_line(doc: Doc) -> str:
    return to_json(to_record(doc)) + "\n"


def write_lines(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)
