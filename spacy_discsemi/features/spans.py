"""Many stretches of a reading at once, with what lies in each: its main verb, its place in the tree, its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..linear.matrices import Matrix, unit_rows
from ..ml.geometry import bit_sets
from ..ml.layers import ranges
from .reading import Breaks, Reading

AUXILIARIES = ("aux", "cop", "neg")  # syntactic roles
_BAG = 1024  # bits that stand for a span's words


@dataclass(frozen=True)
class Spans:
    """Each span runs from a first to a last word."""

    reading: Reading
    first: np.ndarray
    last: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: np.ndarray | Sequence[int]) -> "Spans":
        return Spans(self.reading, self.first[rows], self.last[rows])

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.last - self.first + 1

    @cached_property
    def words(self) -> np.ndarray:
        """The words of one span after another."""
        return ranges(self.first, self.lengths)

    @cached_property
    def owner(self) -> np.ndarray:
        """The span of each of `words`."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def opens(self) -> Breaks:
        return self.reading.breaks_before(self.first)

    @cached_property
    def closes(self) -> Breaks:
        return self.reading.breaks_before(self.last + 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each span, the sum of the values of its `words`."""
        return np.bincount(self.owner, values, len(self))

    def highest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.lengths.cumsum() - self.lengths)

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each span, the first of its `words` with the highest value."""
        best = np.flatnonzero(values == self.highest(values)[self.owner])
        return self.words[best[self.owner[best].searchsorted(np.arange(len(self)))]]

    def pool(self, weights: np.ndarray) -> Matrix:
        """A matrix that sums the rows of each span's `words`, with these weights."""
        used = np.flatnonzero(weights)
        arrays = (
            weights[used].astype("float32"),
            self.words[used],
            self.owner[used].searchsorted(np.arange(len(self) + 1)),
        )
        return sparse.csr_array(arrays, shape=(len(self), len(self.reading)))

    def holds(self, spans: np.ndarray, words: np.ndarray) -> np.ndarray:
        return (self.first[spans] <= words) & (words <= self.last[spans])

    @cached_property
    def held(self) -> np.ndarray:
        """For each of `words`, the probability that its syntactic head is another word of the span."""
        heads = self.reading.heads[self.words]
        inside = self.holds(self.owner[:, None], self.words[:, None] + heads) & (heads != 0)
        return (inside * self.reading.head_chances[self.words]).sum(axis=1)

    @cached_property
    def root(self) -> np.ndarray:
        """The word that the rest hangs on: in a clause, its main verb."""
        weight = np.sqrt(self.reading.subtree_size[self.words]) * self.reading.lettered[self.words]
        return self.best((1.01 - self.held) * weight)

    @cached_property
    def verb_group(self) -> np.ndarray:
        """For each of `words`, whether it is the root, or one of the root's auxiliaries or negations."""
        return (self.words == self.root[self.owner]) | self.under_root(*AUXILIARIES)

    def under_root(self, *roles: str) -> np.ndarray:
        """For each of `words`, whether it hangs on the span's root in one of these roles."""
        heads = self.words + self.reading.heads[self.words, 0]
        return (heads == self.root[self.owner]) & (self.reading.role_chances(self.words, roles) > 0.5)

    @cached_property
    def top(self) -> np.ndarray:
        """A word of the EDU that is highest in the discourse tree."""
        return self.best(-self.reading.depth[self.words])

    @cached_property
    def meaning(self) -> np.ndarray:
        """The direction of the vectors of the span's longer words."""
        return unit_rows(self.pool(self.reading.stem[self.words] >= 0) @ self.reading.vectors)

    @cached_property
    def bags(self) -> np.ndarray:
        """The span's longer words, as a set of bits."""
        stems = self.reading.stem[self.words]
        return bit_sets(len(self), self.owner[stems >= 0], stems[stems >= 0], _BAG)
