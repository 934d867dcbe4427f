"""A tally of what readers pass over and writers cannot hold."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..errors import FileError

T = TypeVar("T")
LEFT_OUT = "left_out"  # the key under which a document lists what its reader left out

_TALLY: ContextVar[Counter[str] | None] = ContextVar("tally", default=None)
_SKIP: ContextVar[Callable[[FileError], None] | None] = ContextVar("skip", default=None)


def left_out(what: str, count: int = 1) -> None:
    """Note that things, named in the plural, do not reach the output."""
    if count and (tally := _TALLY.get()) is not None:
        tally[what] += count


def left_out_extras(doc: Doc, *, columns: bool = False) -> None:
    """Note what only JSONL and DocBin hold. A writer with `columns` holds a document's other keys and its pages."""
    keys = json.loads(ann.stored(doc)["extra"] or "{}").keys() - {LEFT_OUT}
    left_out("documents' other JSONL keys", not columns and bool(keys))
    left_out("documents' page breaks", not columns and bool(ann.stored(doc)["pages"]))
    left_out("documents' other keys on units and relations", bool(ann.stored(doc)["remarks"]))
    left_out("pairs without a label", 0 if ann.stored(doc)["relations"] else len(ann.stored(doc)["pairs"] or ()))


def left_out_findings(doc: Doc) -> None:
    """Note what a writer of relations alone cannot hold."""
    left_out("findings that are no relations", len(ann.stored(doc)["findings"] or ()))
    left_out("records of what a person deleted", len(ann.stored(doc)["deleted"] or ()))


@contextmanager
def tallying() -> Iterator[Counter[str]]:
    tally: Counter[str] = Counter()
    token = _TALLY.set(tally)
    try:
        yield tally
    finally:
        _TALLY.reset(token)


def tallied(items: Iterator[T], total: Counter[str]) -> Iterator[T]:
    """The items. What is left out in making them, and nothing that happens between them, is added to `total`."""
    while True:
        with tallying() as tally:
            following = list(islice(items, 1))
        total.update(tally)
        if not following:
            return
        yield following[0]


def skip(fault: FileError) -> None:
    """Pass over a bad document if the caller is `skipping` them, and raise its fault if not."""
    if (report := _SKIP.get()) is None:
        raise fault from None
    report(fault)


@contextmanager
def skipping(report: Callable[[FileError], None]) -> Iterator[None]:
    token = _SKIP.set(report)
    try:
        yield
    finally:
        _SKIP.reset(token)
