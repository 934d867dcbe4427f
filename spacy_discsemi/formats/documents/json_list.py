"""A `.json` file of documents: a list of objects as in JSONL, one such object, or an object that holds the list."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import FileError, NoTextError, name_of
from ...files import read_text
from ...plugins import Source
from ..json_text import parse_json
from ..labels import label_studio
from . import jsonl


def sources(path: Path, text_column: str) -> Iterator[Source] | None:
    """None for an export of Label Studio."""
    if label_studio.is_export(path):
        return None
    source = read_text(path)
    try:
        value = parse_json(source, path)
    except FileError:
        if not _opens_with_record(source, path, text_column):
            raise
        return jsonl.sources(path, text_column)
    if label_studio.has_tasks(value):
        return None
    if (entries := _entries(value, text_column)) is None:
        problem = f'has no object with a string under "{text_column}". Name the key of the texts with --text-column.'
        raise NoTextError(path, problem)
    return (_source(entry, number, path, text_column) for number, entry in enumerate(entries, 1))


def _entries(value: object, text_column: str) -> list[Any] | None:
    if jsonl.with_text(value, text_column):
        return [value]
    lists = [item for item in (value.values() if isinstance(value, dict) else [value]) if isinstance(item, list)]
    found = [items for items in lists if any(jsonl.with_text(entry, text_column) for entry in items)]
    return [entry for items in found for entry in items] or None


def _opens_with_record(source: str, path: Path, text_column: str) -> bool:
    """Many tools call JSON Lines `.json`."""
    try:
        return bool(jsonl.with_text(parse_json(source.lstrip().partition("\n")[0], path), text_column))
    except FileError:
        return False


def _source(entry: object, number: int, path: Path, text_column: str) -> Source:
    if (record := jsonl.with_text(entry, text_column)) is None:
        return Source(path, None, FileError(path, f'entry {number} has no string under "{text_column}".'))
    return Source(path, None, {"id": f"{name_of(Path(path.name))}:{number}"} | record)
