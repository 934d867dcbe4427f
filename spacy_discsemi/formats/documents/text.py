"""Plain text and Markdown: a file is one document."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ... import limits
from ...doc.annotations import store
from ...errors import FileError, name_of
from ...files import read_text
from ...plugins import Source


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    yield make_doc(nlp, read_text(path), name_of(path), path)


def sources(path: Path, text_column: str = "text") -> Iterator[Source]:
    yield Source(path, None, {"id": name_of(path), "text": read_text(path)})


def without_tokens() -> Language:
    """A pipeline that leaves a text of any length as one token, for readers whose Docs are only passed on."""
    nlp = Language(max_length=limits.FILE)
    nlp.tokenizer = lambda text: Doc(Vocab(), [text] if text else [], [False] if text else [])
    return nlp


def make_doc(nlp: Language, text: str, name: object, path: Path, line: int | None = None) -> Doc:
    """Tokenise a document that was found at that place in a file."""
    if len(text) > nlp.max_length:
        raise FileError(
            path, f"the text has {len(text):,} characters; the limit is {nlp.max_length:,}. Split it.", line
        )
    doc = nlp.make_doc(text)
    store(doc, id=name)
    return doc
