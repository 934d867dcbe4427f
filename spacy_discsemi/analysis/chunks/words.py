"""The words between which a text can be cut, and how long a run of them is."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...layout.words import WORD

Length = Callable[[str], int]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

WINDOW = 50  # words that are measured together, to correct the sum of their lengths

_FIELD = re.compile(r".(?:[^,;]|(?<=\d),(?=\d{3}(?!\d)))*+[,;]*")


class Words:
    """A text's words. One that passes the limit by itself is replaced by its fields, or else its characters.

    A run of words is given as `first` and `stop`, the index after its last. `length` need not add up over words, so
    `reach` only estimates, and a chunk has to be measured whole.
    """

    def __init__(self, text: str, length: Length, limit: int) -> None:
        self.text, self.length, self.limit = text, length, limit
        self.overhead = length("")  # such as a model's special tokens
        self.added_length = cache(lambda piece: max(length(piece) - self.overhead, 0))
        spans = np.array(list(self._spans()), dtype=np.int64).reshape(-1, 2)
        self.starts: Integers = spans[:, 0].copy()
        self.ends: Integers = spans[:, 1].copy()
        self._alone = np.array([self.added_length(text[start:end]) for start, end in spans.tolist()])
        self._running = self._steps().cumsum()

    def __len__(self) -> int:
        return len(self.starts)

    def at(self, offsets: Iterable[int]) -> Integers:
        """For each character offset, the word that holds it, or else the next."""
        return self.ends.searchsorted(np.fromiter(offsets, dtype=np.int64), "right")

    def between(self, first: int, stop: int) -> str:
        return self.text[self.starts[first] : self.ends[stop - 1]]

    def reach(self, reserved: Floats | float = 0) -> Integers:
        """For each word, the stop of the longest run from it that leaves `reserved` free. It has at least one word."""
        room = self.limit - self.overhead - reserved - self._alone
        stops = self._running.searchsorted(self._running + room, "right")
        return np.maximum(stops, np.arange(len(self)) + 1)

    def _spans(self) -> Iterator[tuple[int, int]]:
        for word in WORD.finditer(self.text):
            for field in [word] if self._fits(word[0]) else _FIELD.finditer(self.text, *word.span()):
                if self._fits(field[0]):
                    yield field.span()
                else:
                    yield from ((offset, offset + 1) for offset in range(*field.span()))

    def _fits(self, piece: str) -> bool:
        return self.overhead + self.added_length(piece) <= self.limit

    def _steps(self) -> Floats:
        """What each word adds to a run, with the white space before it."""
        edges = [*self.starts[:1].tolist(), *self.ends.tolist()]
        steps = np.array([self.added_length(self.text[edges[i] : edges[i + 1]]) for i in range(len(self))], dtype=float)
        for first in range(0, len(self), WINDOW):
            window = steps[first : first + WINDOW]
            measured = self.length(self.text[edges[first] : edges[first + len(window)]]) - self.overhead
            window += (measured - window.sum()) / len(window)
        return np.maximum(steps, 0)
