"""A tally of what readers pass over and writers cannot hold."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from spacy.tokens import Doc

from ..doc import annotations as ann

_TALLY: ContextVar[Counter[str] | None] = ContextVar("tally", default=None)


def left_out(what: str, count: int = 1) -> None:
    """Note that things, named in the plural, do not reach the output."""
    if count and (tally := _TALLY.get()) is not None:
        tally[what] += count


def left_out_extras(doc: Doc) -> None:
    """Note what only JSONL and DocBin hold."""
    left_out("documents' other JSONL keys", bool(ann.stored(doc, "extra")))
    left_out("pairs without a label", 0 if ann.stored(doc, "relations") else len(ann.stored(doc, "pairs") or ()))


@contextmanager
def tallying() -> Iterator[Counter[str]]:
    tally: Counter[str] = Counter()
    token = _TALLY.set(tally)
    try:
        yield tally
    finally:
        _TALLY.reset(token)
