"""Plain text and Markdown: a file is one document."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import store
from ...errors import FileError
from ...files import decode_text
from .markdown import Content


def read(data: bytes, path: Path) -> Content:
    return Content(decode_text(data, path))


def make_doc(nlp: Language, text: str, name: object, path: Path, line: int | None = None) -> Doc:
    """Tokenise a document that was found at that place in a file."""
    if len(text) > nlp.max_length:
        raise FileError(
            path, f"the text has {len(text):,} characters; the limit is {nlp.max_length:,}. Split it.", line
        )
    doc = nlp.make_doc(text)
    store(doc, id=name)
    return doc
