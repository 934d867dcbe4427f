"""Labelled spans and the arrows between them, as any annotation tool holds them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...doc.units import Range, Side
from ...errors import AnnotationError


class Mark(NamedTuple):
    """A span. `place` is how a message names it."""

    offsets: Range
    labels: tuple[str, ...]
    place: str


class Arrow(NamedTuple):
    """`head` is the end that its direction makes the head of a relation."""

    arg1: Mark
    arg2: Mark
    head: Side | None
    labels: tuple[str, ...]
    place: str


class Drawing(NamedTuple):
    """What was drawn on one text. `faults` name what could not be placed in it."""

    marks: list[Mark]
    arrows: list[Arrow]
    faults: list[str]
    loose_faults: Sequence[str] = ()  # those of spans that no arrow touches, which a project of relations ignores

    def loose(self) -> list[Mark]:
        """The spans that no arrow touches."""
        linked = {mark for arrow in self.arrows for mark in (arrow.arg1, arrow.arg2)}
        return [mark for mark in self.marks if mark not in linked]


def label_names(value: object) -> tuple[str, ...]:
    """No label, one or a list of them."""
    labels = value if isinstance(value, list | tuple) else [value]
    return tuple(str(label).strip() for label in labels if label is not None and str(label).strip())


def words_at(text: str, offsets: Range, place: str) -> Range:
    """The offsets without the white space at their edges."""
    start, end = offsets
    found = text[start:end]
    if start < 0 or end > len(text) or not found.strip():
        raise AnnotationError(f"{place}: {start}-{end} is empty or outside the text's {len(text)} characters.")
    return end - len(found.lstrip()), start + len(found.rstrip())
