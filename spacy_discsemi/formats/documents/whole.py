"""Files that are one document each. They travel as bytes, and are read where the document is needed."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...errors import name_of
from ...files import ENCODING, encoded_as, read_bytes
from ...plugins import Source, Unread
from ..json_text import Record
from ..losses import left_out
from . import jsonl
from .markdown import Content, to_record


def sources(reader: str, path: Path, text_column: str = "text") -> Iterator[Source]:
    yield Source(path, None, _unread(reader, path))


def read(reader: str, path: Path, nlp: Language) -> Iterator[Doc]:
    yield jsonl.to_doc(Source(path, None, record_of(_unread(reader, path), path)), nlp)


def record_of(unread: Unread, path: Path) -> Record:
    """A reader's libraries are imported only when a file needs them."""
    reader = import_module(f".{unread.reader}", __package__)
    with encoded_as(unread.encoding):
        content: Content = reader.read(unread.data, path)
    for omission in content.left_out:
        left_out(omission.reason)
    return to_record(content, unread.id)


def _unread(reader: str, path: Path) -> Unread:
    return Unread(name_of(path), reader, read_bytes(path), ENCODING.get())
