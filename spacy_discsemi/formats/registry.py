"""The format of a file, by its extension."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import FileError
from ..files import STDIN, extension
from ..plugins import Format, supplied

_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ *"[^"]*" *:')
_EXTENSION = re.compile(r"\.(?!v\d)[a-z]\w*")  # not the end of `MPL-2.0`, `draft.v2` or `Dr. Who`


def readable() -> dict[str, Format]:
    return {name: found for name, found in supplied("discsemi_formats").items() if found.read}


def input_format(path: Path) -> Format:
    """Standard input is text, unless it opens as a JSON object does."""
    formats, name = readable(), extension(path)
    if path == STDIN:
        stream: Any = sys.stdin.buffer
        name = ".jsonl" if _OBJECT.match(stream.peek(100)) else ""
    if name not in formats and _EXTENSION.fullmatch(name):
        raise _unknown(path, "read", formats)
    return formats.get(name, formats[""])


def output_format(path: Path) -> Format:
    formats = {name: found for name, found in supplied("discsemi_formats").items() if found.is_written}
    if path.suffix.lower() not in formats:
        raise _unknown(path, "write", formats)
    return formats[path.suffix.lower()]


def reader_of(path: Path) -> Callable[[Path, Language], Iterator[Doc]]:
    read = input_format(path).read
    assert read
    return read


def _unknown(path: Path, action: str, formats: Iterable[str]) -> FileError:
    known = ", ".join(filter(None, formats))
    return FileError(path, f"cannot {action} '{path.suffix}' files. Use a file that ends in one of {known}.")
