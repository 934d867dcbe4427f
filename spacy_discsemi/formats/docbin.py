"""spaCy's DocBin. The store travels in the span groups, so a DocBin with default settings keeps it."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..errors import FileError
from ..files import read_bytes


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    data = read_bytes(path)
    try:
        docs = DocBin().from_bytes(data)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise FileError(path, "is not a DocBin, or is damaged. Write it again.") from None
    yield from docs.get_docs(nlp.vocab)


def write(docs: Iterable[Doc], path: Path) -> None:
    DocBin(docs=docs, store_user_data=True).to_disk(path)
