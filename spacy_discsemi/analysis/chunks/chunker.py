"""Choosing the cheapest cuts, and filling each chunk up with its context and its overlap."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from math import inf

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...errors import AnnotationError
from ...layout import outline
from ...layout.structure import Part, Parts, Structure
from ...layout.words import WORD, count_words
from ..central import require_edus
from .costs import UNITS, WORDS, layout_costs, link_costs, total_costs
from .words import Integers, Length, Words


@dataclass(frozen=True)
class Chunk:
    """`text` is `doc.text[start:end]`. `headings` are all that it stands under, outermost first.

    `context` has a line for each heading, lead-in and table header that `text` is cut off from, as far as they fit.
    """

    text: str
    start: int
    end: int
    headings: tuple[str, ...]
    context: str = ""

    @property
    def text_with_context(self) -> str:
        """The chunk as it can be read alone. It keeps the limit, as `text` does."""
        return _below(self.context, self.text)


def chunks(doc: Doc, max_words: int, *, length: Length = count_words, overlap: int = 0) -> list[Chunk]:
    """The whole text in pieces no longer than `max_words`, context and overlap included. Each section opens a chunk.

    `length` measures a string, in words unless you pass a function that counts characters or a model's tokens. A chunk
    begins with up to `overlap` of the one before it in its section, in the same unit.
    """
    require_edus(doc, max_words)
    if not 0 <= overlap < max_words:
        raise AnnotationError(f"overlap must be at least 0 and less than the limit of {max_words}, not {overlap}.")
    words = Words(outline(doc).text, length, max_words)
    return list(_Chunker(doc, words, overlap)) if len(words) else []


class _Chunker:
    """Estimated lengths plan the cuts, and each chunk is then measured. Positions are indices of `words`."""

    def __init__(self, doc: Doc, words: Words, overlap: int) -> None:
        self.words, self.overlap = words, overlap
        structure = Structure(outline(doc))
        openings = words.at(structure.headings).tolist()
        self.sections = dict(zip(openings, structure.headings.values(), strict=True))
        scope_starts = sorted(structure.scopes)
        within_half = cache(lambda parts: _within_half(parts, words))
        self.contexts = [within_half(structure.scopes[start]) for start in scope_starts]
        self.scope = words.at(scope_starts).searchsorted(np.arange(len(words)), "right") - 1
        self.layout_costs = layout_costs(doc, structure, words)
        opens_block = [*openings, *words.at(structure.margins), len(words)]
        self.sentence_stops = _stops(self.layout_costs < UNITS, opens_block)
        self.unit_stops = _stops(self.layout_costs < WORDS, opens_block)
        self.reach = self._reach()
        self.totals = total_costs(self.layout_costs + link_costs(doc, words), self.reach)

    def __iter__(self) -> Iterator[Chunk]:
        for first, section_stop in pairwise([*self.sections, len(self.words)]):
            headings, earliest = self.sections[first], first
            while first < section_stop:
                stop = self._stop(first)
                parts = self._context(first, stop)
                opening = self._overlapped(earliest, first, stop, parts)
                start, end = int(self.words.starts[opening]), int(self.words.ends[stop - 1])
                yield Chunk(self.words.text[start:end], start, end, headings, _lines(parts, before=start))
                earliest, first = opening + 1, stop

    def _reach(self) -> Integers:
        """For each word, the furthest stop of a chunk that begins with it."""
        words, positions = self.words, np.arange(len(self.words))
        context_lengths = np.array([words.added_length(_below(_lines(parts), "")) for parts in self.contexts])
        repeated = np.full(len(words), float(max(self.overlap - words.overhead, 0)))
        repeated[np.isin(positions, list(self.sections))] = 0
        reach = words.reach(context_lengths[self.scope] + repeated)
        for first, stop in [*self.unit_stops.items(), *self.sentence_stops.items()]:
            if reach[first] < stop and self._fits(first, stop, self._required(first, stop)):
                reach[first] = stop
        section_stops = np.array([*self.sections, len(words)])
        return np.minimum(reach, section_stops[section_stops.searchsorted(positions, "right")])

    def _required(self, first: int, stop: int) -> Parts:
        """The context that a chunk must have room for. Headings give way to a whole sentence, and all to a unit."""
        parts = self.contexts[self.scope[first]]
        if stop in (first + 1, self.unit_stops.get(first)):
            return ()
        if stop == self.sentence_stops.get(first):
            return tuple(part for part in parts if part.kind != "heading")
        return parts

    def _fits(self, first: int, stop: int, parts: Parts) -> bool:
        text = self.words.between(first, stop)
        context = _lines(parts, before=self.words.starts[first])
        return all(self.words.length(form) <= self.words.limit for form in {text, _below(context, text)})

    def _stop(self, first: int) -> int:
        """The cheapest stop, and of equal ones the furthest. Where the estimate was too low, it backs off."""
        furthest, step = int(self.reach[first]), 1
        while True:
            stop = furthest - int(self.totals[furthest:first:-1].argmin())
            if self._fits(first, stop, self._required(first, stop)):
                return stop
            if stop == first + 1:
                raise AnnotationError(
                    f"No chunk can hold {self.words.between(first, stop)!r} at character {self.words.starts[first]}: "
                    f"alone it is longer than {self.words.limit}. Raise the limit."
                )
            furthest, step = max(stop - step, first + 1), 2 * step

    def _context(self, first: int, stop: int) -> Parts:
        """As many of the innermost parts as fit."""
        parts = self.contexts[self.scope[first]]
        while parts and not self._fits(first, stop, parts):
            parts = parts[1:]
        return parts

    def _overlapped(self, earliest: int, first: int, stop: int, parts: Parts) -> int:
        """Where the chunk begins with its overlap: at a sentence if one fits, else at a unit, else at any word."""

        def too_long(count: int) -> bool:
            repeated = self.words.between(first - count, first)
            return self.words.length(repeated) > self.overlap or not self._fits(first - count, stop, parts)

        if not self.overlap:
            return first
        most = bisect_right(range(1, first - earliest + 1), False, key=too_long)
        openings = range(first - most, first)
        at_sentences = [opening for opening in openings if opening in self.sentence_stops]
        at_units = [opening for opening in openings if opening in self.unit_stops]
        choices = [*at_sentences[:1], *at_units[:1], *openings[:1]]
        return next((opening for opening in choices if not too_long(first - opening)), first)


def _stops(opens: NDArray[np.bool_], further: list[int]) -> dict[int, int]:
    """The stop of each stretch by its first word. Stretches begin where `opens` is true, and at the further words."""
    return dict(pairwise(sorted({*np.flatnonzero(opens).tolist(), *further})))


def _within_half(parts: Parts, words: Words) -> Parts:
    """The innermost parts that fit in half of a chunk. If the very innermost does not, it is shortened."""
    room = (words.limit - words.overhead) // 2
    kept: Parts = ()
    for part in reversed(parts):
        room -= words.added_length(part.text) + words.added_length("\n")
        if room < 0:
            return kept or _shortened(part, words)
        kept = (part, *kept)
    return kept


def _shortened(part: Part, words: Words) -> Parts:
    """The end of a lead-in, or the beginning of a heading or header, in half of a chunk. Nothing if no word fits."""
    spans = [word.span() for word in WORD.finditer(part.text)]

    def excerpt(count: int) -> str:
        if part.kind == "lead-in":
            return "…" + part.text[spans[-count][0] :]
        return part.text[: spans[count - 1][1]] + "…"

    room = (words.limit - words.overhead) // 2
    count = bisect_right(range(1, len(spans)), room, key=lambda count: words.added_length(excerpt(count) + "\n"))
    return (replace(part, text=excerpt(count)),) if count else ()


def _lines(parts: Parts, before: float = inf) -> str:
    """The parts as lines, without those that a chunk which starts at `before` holds itself."""
    return "\n".join(part.text for part in parts if part.start < before)


def _below(context: str, text: str) -> str:
    return f"{context}\n{text}" if context else text
