"""Stretches of a Doc's text, kept as character offsets and shown as spans on access."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..errors import AnnotationError

Range = tuple[int, int]
Ranges = tuple[Range, ...]
Side = Literal["arg1", "arg2"]

_lengths: WeakKeyDictionary[Doc, int] = WeakKeyDictionary()


@dataclass(frozen=True)
class Unit:
    """An argument or a role: one stretch of a Doc's text, or several where it is interrupted."""

    doc: Doc = field(compare=False)
    offsets: Ranges

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", tuple((int(start), int(end)) for start, end in self.offsets))
        if not self.offsets:
            raise AnnotationError("A unit needs at least one span.")
        check_ranges(self.doc, self.offsets, "The spans of a unit")

    @classmethod
    def from_spans(cls, *spans: Span) -> "Unit":
        """The unit of these spans, without the white space at their edges."""
        return cls(spans[0].doc, tuple(sorted(map(trimmed, spans))))

    @property
    def start_char(self) -> int:
        """The offset of its first character."""
        return self.offsets[0][0]

    @property
    def spans(self) -> list[Span]:
        """The tokens that the unit's characters touch."""
        return [span_at(self.doc, *piece) for piece in self.offsets]

    @property
    def text(self) -> str:
        """The unit's own characters, its pieces joined by a space."""
        return " ".join(
            span.text_with_ws[start - span.start_char : end - span.start_char]
            for span, (start, end) in zip(self.spans, self.offsets, strict=True)
        )

    def __repr__(self) -> str:
        return f"Unit({self.text!r})"

    def __str__(self) -> str:
        return self.text


def text_length(doc: Doc) -> int:
    """`len(doc.text)`, without building the text."""
    if not len(doc):
        return 0
    if (length := _lengths.get(doc)) is None:
        last = doc[-1]
        length = _lengths[doc] = last.idx + len(last) + len(last.whitespace_)
    return length


def check_ranges(doc: Doc, ranges: Sequence[Range], what: str) -> None:
    length = text_length(doc)
    for start, end in ranges:
        if not 0 <= start < end <= length:
            raise AnnotationError(f"{what} must be stretches of the text's {length} characters; {start}-{end} is not.")
    for before, after in pairwise(ranges):
        if after[0] < before[1]:
            raise AnnotationError(f"{what} must be in text order without overlap, but {after} follows {before}.")


def trimmed(span: Span) -> Range:
    text = span.text
    start = span.start_char + len(text) - len(text.lstrip())
    return start, start + len(text.strip())


def span_at(doc: Doc, start: int, end: int) -> Span:
    span = doc.char_span(start, end, alignment_mode="expand")
    assert span is not None
    return span


def as_ranges(offsets: Iterable[Sequence[int]]) -> Ranges:
    return tuple((start, end) for start, end in offsets)
