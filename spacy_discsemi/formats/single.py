"""Writing formats that hold one document a file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

from spacy.tokens import Doc

from ..doc.annotations import doc_id
from ..errors import AnnotationError
from .losses import left_out


def write_each(docs: Iterable[Doc], path: Path, write: Callable[[Doc, Path], None]) -> None:
    """One document becomes the file. Several make `path` a folder, with a file named after each."""
    docs = iter(docs)
    first = list(islice(docs, 2))
    if not first:
        raise AnnotationError("There is no document to write.")
    if len(first) == 1:
        write(first[0], path)
        return
    path.mkdir()
    seen: Counter[str] = Counter()
    for doc in chain(first, docs):
        name = re.split(r"[/\\]", "" if doc_id(doc) is None else str(doc_id(doc)))[-1]
        name = re.sub(r"[^\w.-]+", "_", re.sub(r"\.(txt|text|md|markdown)$", "", name))[:60].strip(".") or "document"
        seen[name.casefold()] += 1
        copy = f"~{seen[name.casefold()]}" if seen[name.casefold()] > 1 else ""
        try:
            write(doc, path / f"{name}{copy}{path.suffix}")
        except AnnotationError as error:
            refusal = error
            left_out(f"documents that this format cannot hold ({doc_id(doc)})")
    if not any(path.iterdir()):
        raise refusal
