"""spaCy's DocBin. The store travels in the span groups, so a DocBin with default settings keeps it."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ... import limits
from ...errors import FileError
from ...files import read_bytes

PART = 1 << 14  # packed bytes that are measured at once


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    data = read_bytes(path)
    try:
        if _fits(data):
            yield from DocBin().from_bytes(data).get_docs(nlp.vocab)
            return
    except (ValueError, LookupError, TypeError, zlib.error):
        raise FileError(path, "is not a DocBin, or is damaged. Write it again.") from None
    raise FileError(path, f"unpacks to more than {limits.PACKING} times its size. Split it.")


def _fits(data: bytes) -> bool:
    stream, size = zlib.decompressobj(), 0
    for end in range(PART, len(data) + PART, PART):
        if (size := size + len(stream.decompress(data[end - PART : end]))) > limits.unpacked(end):
            return False
    return True


def write(docs: Iterable[Doc], path: Path) -> None:
    DocBin(docs=docs, store_user_data=True).to_disk(path)
