"""Where units lie in a document and how they lie to each other, as the arrays that the networks read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..doc.annotations import Ranges
from ..layout import Outline
from .heads import Groups, LinkBatch
from .layers import ranges
from .splits import Splits

_STEPS = np.array([1, 2, 3, 4, 5, 7, 10, 15, 24, 40, 80])
_SHARES = np.array([0.01, 0.1, 0.2, 0.35, 0.5, 0.8])
_BAG = 512
_SPLIT_OFFSETS = np.cumsum([0, *[12] * 6, 64, 27, 25, 25])


class Placed:
    """Units of one document, each with its words, sentence and block."""

    def __init__(self, layout: Outline, units: Sequence[Ranges]) -> None:
        self.layout = layout
        pieces = layout.words_in([piece for unit in units for piece in unit])
        counts = np.array([len(unit) for unit in units], dtype=int)
        lasts = counts.cumsum() - 1
        sizes = pieces[:, 1] - pieces[:, 0]
        self.words = ranges(pieces[:, 0], sizes)
        self.lengths = np.diff(sizes.cumsum()[lasts], prepend=0)
        self.first, self.last = pieces[lasts - counts + 1, 0], pieces[lasts, 1] - 1
        self.sentence, self.block = layout.sentence[self.first], layout.block[self.first]
        self.interrupted, self.marked = counts > 1, layout.marked[self.first]

    @classmethod
    def sentences(cls, layout: Outline) -> "Placed":
        firsts, ends = layout.sentences.T
        return cls(layout, [(span,) for span in zip(layout.starts[firsts], layout.ends[ends - 1], strict=True)])

    def __len__(self) -> int:
        return len(self.first)

    def groups(self) -> Groups:
        layout = self.layout
        sentences, blocks = (np.append(opens, True) for opens in (layout.opens_sentence, layout.opens_block))
        features = _ids(
            (4, layout.kind[self.first]),
            (3, sentences[self.first].astype(int) + blocks[self.first]),
            (3, sentences[self.last + 1].astype(int) + blocks[self.last + 1]),
            (12, _bucket(self.lengths)),
            (12, _bucket(self.sentence)),
            (2, self.interrupted),
            (4, 2 * self.marked + np.append(layout.marked, False)[self.last + 1]),
        )
        return Groups(layout.tokens[self.words], self.lengths, features, np.array([len(self)]))

    def links(self, dependents: np.ndarray, heads: np.ndarray, *extra: tuple[int, np.ndarray]) -> LinkBatch:
        """Links with their distances, the words that their ends share, and `extra` features with their sizes."""
        ahead = heads > dependents
        earlier, later = np.minimum(dependents, heads), np.maximum(dependents, heads)
        gap = self.first[later] - self.last[earlier] - 1
        openers, shares = self._likeness(dependents, heads)
        features = _ids(
            (24, 12 * ahead + _bucket(self.sentence[later] - self.sentence[earlier])),
            (24, 12 * ahead + _bucket(self.block[later] - self.block[earlier])),
            (26, 13 * ahead + np.where(gap < 0, 12, _bucket((gap + 3) // 4))),
            (16, 4 * self.layout.kind[self.first[dependents]] + self.layout.kind[self.first[heads]]),
            (7, _SHARES.searchsorted(shares)),
            (2, openers),
            *extra,
        )
        return LinkBatch(dependents, heads, features)

    def splits(self, first: np.ndarray, middle: np.ndarray, end: np.ndarray) -> Splits:
        """Splits of spans of these units, with the halves' sizes and the breaks around and inside them."""
        breaks, kind, opener, counts = self._edges
        left, right = counts[middle - 1] - counts[first], counts[end - 1] - counts[middle]
        inside = 3 * (left[:, 1:] > 0).sum(axis=1) + (right[:, 1:] > 0).sum(axis=1)
        features = np.empty((len(first), 11), dtype=int)
        features[:, :3], features[:, 3:6] = _bucket(left), _bucket(right)
        features[:, 6] = 16 * breaks[first] + 4 * breaks[middle] + breaks[end]
        features[:, 7] = 9 * breaks[middle] + inside
        features[:, 8] = 5 * kind[first] + kind[middle]
        features[:, 9] = 5 * kind[middle - 1] + kind[middle]
        features[:, 10] = opener[first] == opener[middle]
        return Splits(first, middle, end, (features + _SPLIT_OFFSETS).astype("uint8"))

    @cached_property
    def _edges(self) -> tuple[np.ndarray, ...]:
        """For each unit: the break before it (up to 3, at the text's edges), its kind, its opener, and its place."""
        counts = np.stack([np.arange(len(self)), self.sentence, self.block], axis=1)
        breaks = np.concatenate([[3], (np.diff(counts[:, 1:], axis=0) > 0).sum(axis=1), [3]])
        return breaks, np.where(self.marked, 4, self.layout.kind[self.first]), self.layout.stems[self.first], counts

    def _likeness(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether two units open with the same word, and what share of their longer words they have in common."""
        openers, sizes = self.layout.stems[self.first], np.bitwise_count(self._bags).sum(axis=1)
        shared = np.bitwise_count(self._bags[a] & self._bags[b]).sum(axis=1)
        return openers[a] == openers[b], 2 * shared / np.maximum(sizes[a] + sizes[b], 1)

    @cached_property
    def _bags(self) -> np.ndarray:
        """The longer words of each unit, as a set of bits."""
        stems, units = self.layout.stems[self.words], np.repeat(np.arange(len(self)), self.lengths)
        return bit_sets(len(self), units[stems >= 0], stems[stems >= 0], _BAG)


def bit_sets(count: int, owners: np.ndarray, hashes: np.ndarray, bits: int) -> np.ndarray:
    """`count` sets of that many bits. Each hash sets a bit in the set of its owner."""
    sets = np.zeros((count, bits // 64), dtype="uint64")
    np.bitwise_or.at(sets, (owners, hashes % bits // 64), np.uint64(1) << (hashes % 64).astype("uint64"))
    return sets


def neighbours(layout: Outline, words: np.ndarray) -> np.ndarray:
    """For each of these words, the token of the word before it and its own."""
    return np.stack([layout.tokens[np.maximum(words - 1, 0)], layout.tokens[words]], axis=1)


def signed_bucket(distances: np.ndarray) -> tuple[int, np.ndarray]:
    """A distance with its direction, as a feature."""
    return 24, 12 * (distances > 0) + _bucket(np.abs(distances))


def size_bucket(sizes: np.ndarray) -> tuple[int, np.ndarray]:
    return 12, _bucket(sizes)


def _bucket(values: np.ndarray) -> np.ndarray:
    return _STEPS.searchsorted(values, "right")


def _ids(*features: tuple[int, np.ndarray]) -> np.ndarray:
    """Features, each with its number of values, as ids into one table."""
    offsets = np.cumsum([0, *(size for size, _ in features[:-1])])
    return np.stack([values for _, values in features], axis=1).astype("uint8") + offsets.astype("uint8")


def join_groups(parts: Sequence[Groups], tokens: Sequence[int]) -> Groups:
    """The groups of a batch. `tokens` says where each document's tokens begin."""
    shifted = [part._replace(rows=part.rows + start) for part, start in zip(parts, tokens, strict=True)]
    return Groups(*map(np.concatenate, zip(*shifted, strict=True)))


def join_links(parts: Sequence[LinkBatch], starts: Sequence[int]) -> LinkBatch:
    """The links of a batch. `starts` says where the units of each part's document begin."""
    shifted = [(p.dependents + start, p.heads + start, p.features) for p, start in zip(parts, starts, strict=True)]
    return LinkBatch(*map(np.concatenate, zip(*shifted, strict=True)))


def join_splits(parts: Sequence[Splits], starts: Sequence[int]) -> Splits:
    """The splits of a batch. `starts` says where the units of each part's document begin."""
    shifted = [(*(edge + start for edge in p[:3]), p.features) for p, start in zip(parts, starts, strict=True)]
    return Splits(*map(np.concatenate, zip(*shifted, strict=True)))
