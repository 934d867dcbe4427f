"""The features by which a finder judges words as edges, spans as arguments, and pairs of spans as relations.

A saved finder has weights for these columns, so a change to them needs a new name or a migration.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..layout import KINDS
from ..linear.matrices import Matrices, bags_of, one_hot
from .reading import Reading
from .spans import Spans

_PART = 1000  # candidates whose vectors are compared at once
_GAP = 5  # the most words between two arguments that are read


@dataclass(frozen=True)
class Candidates:
    """Pairs of spans, by their indices. A single unit is a span paired with itself."""

    spans: Spans
    dependents: np.ndarray
    heads: np.ndarray

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, rows: np.ndarray | slice) -> "Candidates":
        """Those of a mask or slice, with only the spans that they use."""
        both = np.append(self.dependents[rows], self.heads[rows])
        if len(both) == 2 * len(self):
            return self
        used, index = np.unique(both, return_inverse=True)
        return Candidates(self.spans[used], *np.split(index, 2))

    @cached_property
    def ahead(self) -> np.ndarray:
        """Whether the head comes after the dependent."""
        return self.spans.first[self.heads] > self.spans.first[self.dependents]

    @cached_property
    def borders(self) -> tuple[np.ndarray, np.ndarray]:
        """The last word of the earlier span, and the first of the later."""
        end = np.minimum(self.spans.last[self.dependents], self.spans.last[self.heads])
        return end, np.maximum(self.spans.first[self.dependents], self.spans.first[self.heads])

    @cached_property
    def gap(self) -> np.ndarray:
        """How many words lie between the two spans."""
        rank, (end, start) = self.spans.reading.rank, self.borders
        return np.maximum(rank[start] - rank[end + 1], 0)

    @property
    def arguments(self) -> np.ndarray:
        """For each: the first and last word of the dependent, and of the head."""
        edges = np.stack([self.spans.first, self.spans.last], axis=1)
        return np.stack([edges[self.dependents], edges[self.heads]], axis=1)


def start_features(reading: Reading, words: np.ndarray) -> Matrices:
    """Of words as the first of an argument."""
    before = np.maximum(words - 1, 0)
    inner = ~reading.opens_sentence[words]
    earlier = reading.breaks_before(reading.words[np.maximum(reading.rank[words] - 1, 0)])
    return {
        "start_breaks": _floats(*reading.breaks_before(words), earlier.edu & inner, earlier.sentence & inner),
        "start_tags": _floats(reading.tags[words], reading.tags[before] * inner[:, None]),
        "start_words": one_hot(reading.form[words], reading.form[before] * inner),
        "start_states": reading.states[words],
    }


def end_features(reading: Reading, words: np.ndarray) -> Matrices:
    """Of words as the last of an argument."""
    after = np.minimum(words + 1, len(reading) - 1)
    following = np.append(reading.words, 0)[reading.rank[words + 1]]
    breaks = reading.breaks_before(words + 1)
    inner = ~breaks.sentence
    return {
        "end_breaks": _floats(*breaks),
        "end_tags": _floats(reading.tags[words], reading.tags[following] * inner[:, None]),
        "end_words": one_hot(reading.form[after], reading.form[following] * inner),
        "end_states": reading.states[following] * inner[:, None],
    }


def outer_features(spans: Spans) -> Matrices:
    """Of spans as arguments: their edges, and how well they agree with the syntax and the discourse tree."""
    reading, words = spans.reading, spans.words
    lettered = reading.lettered[words]
    loose = spans.total((1 - spans.held) * lettered) - 1  # words besides the root that hang on none of the span
    missing = spans.total(reading.children[words] - spans.held * lettered)  # words outside that hang on the span
    is_root = reading.depth[words] == 0
    leaving = reading.opens_edu[words] & (is_root | ~spans.holds(spans.owner, words + reading.link[words]))
    edus, sentences, scopes = (n[spans.last] - n[spans.first] for n in (reading.edu, reading.sentence, reading.scope))
    shape = _floats(
        np.clip(loose[:, None] - [0, 1], 0, 1),
        np.clip(missing[:, None] - [0, 1, 2], 0, 1),
        spans.total(leaving) > 1,
        edus[:, None] > [0, 1, 3],
        sentences[:, None] > [0, 1],
        scopes > 0,
        *map(np.logical_and, spans.opens[:3], spans.closes[:3]),
        spans.lengths[:, None] > [1, 3, 7, 15, 30],
    )
    edges = start_features(reading, spans.first) | end_features(reading, spans.last)
    return edges | {"shape": shape, "root_tags": reading.tags[spans.root]}


def inner_features(spans: Spans) -> Matrices:
    """Of spans as arguments: what they say, and their place in the document."""
    reading, forms = spans.reading, spans.reading.form[spans.words]
    seeded = reading.seed[spans.words] >= 0
    return {
        "place": _place(spans),
        "link": _floats(reading.link_labels[spans.top], reading.link_chance[spans.top], reading.depth[spans.top] == 0),
        "mean_states": spans.pool(1 / spans.lengths[spans.owner]) @ reading.states,
        "meaning": spans.meaning,
        "verbs": bags_of(len(spans), spans.owner[spans.verb_group], forms[spans.verb_group]),
        "bag": bags_of(len(spans), spans.owner, forms),
        "seeds": _floats(reading.seed[spans.first] >= 0, spans.total(seeded & spans.verb_group) > 0),
    }


def _place(spans: Spans) -> np.ndarray:
    reading = spans.reading
    firsts = np.flatnonzero(reading.opens_document)
    lasts = np.append(firsts[1:], len(reading)) - 1
    document, sentence = reading.document[spans.first], reading.sentence[spans.first]
    before, after = sentence - reading.sentence[firsts[document]], reading.sentence[lasts[document]] - sentence
    typicality = (reading.subjects[document] * spans.meaning).sum(axis=1)
    return _floats(
        before[:, None] > [0, 1, 2],
        after[:, None] > [0, 1, 2],
        before / np.maximum(before + after, 1),
        2 * typicality,
        reading.kind[spans.first, None] == np.arange(1, len(KINDS)),
        reading.depth[spans.top, None] > [0, 1, 2],
    )


def pair_features(candidates: Candidates) -> Matrices:
    """Of pairs of spans as relations: their direction and distance, their links and their likeness."""
    spans, dependents, heads = candidates.spans, candidates.dependents, candidates.heads
    reading = spans.reading
    earlier = np.where(candidates.ahead, dependents, heads)
    later = dependents + heads - earlier
    end, start = candidates.borders
    gap = candidates.gap
    together = reading.scope[start] <= reading.scope[end]
    distance = _floats(
        (gap[:, None] > [0, 1, 2, 4, 8]) & together[:, None],
        (gap[:, None] > [0, 3]) & ~together[:, None],
        (reading.sentence[start] - reading.sentence[end])[:, None] > [0, 1, 2, 3, 5, 8],
        reading.block[start] > reading.block[end],
        spans.opens.sentence[earlier] & spans.closes.sentence[later] & together,
        spans.opens.scope[earlier] & spans.closes.scope[later] & together,
    )
    syntax = _floats(_arcs(spans, dependents, heads, end, start), _arcs(spans, heads, dependents, end, start))
    return {
        "direction": _floats(candidates.ahead, gap > 1, candidates.ahead & (gap > 1)),
        "distance": distance,
        "syntax": syntax,
        "likeness": _likeness(candidates),
        **_links(candidates),
    }


def _arcs(spans: Spans, lower: np.ndarray, upper: np.ndarray, end: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The probability that the root of one span hangs on the other span, on its root, or on a word between them."""
    roots = spans.root[lower]
    targets, chances = roots[:, None] + spans.reading.heads[roots], spans.reading.head_chances[roots]
    between = (end[:, None] < targets) & (targets < start[:, None])
    places = (spans.holds(upper[:, None], targets), targets == spans.root[upper, None], between)
    return np.stack([np.einsum("ph,ph->p", place, chances) for place in places], axis=1)


def _links(candidates: Candidates) -> Matrices:
    """How the two spans are linked in the discourse tree, and the parser's labels for that link."""
    spans, reading = candidates.spans, candidates.spans.reading
    lower, upper = spans.top[candidates.dependents], spans.top[candidates.heads]
    above_lower, above_upper = lower + reading.link[lower], upper + reading.link[upper]
    upward, downward = spans.holds(candidates.heads, above_lower), spans.holds(candidates.dependents, above_upper)
    chances = upward * reading.link_chance[lower], downward * reading.link_chance[upper]
    labels = reading.link_labels[lower] * upward[:, None], reading.link_labels[upper] * downward[:, None]
    siblings = (above_lower == above_upper) & (reading.depth[lower] == reading.depth[upper])
    same_edu = reading.edu[lower] == reading.edu[upper]
    return {"tree": _floats(upward, downward, *chances, siblings, same_edu), "labels": _floats(*labels)}


def _likeness(candidates: Candidates) -> np.ndarray:
    spans, dependents, heads = candidates.spans, candidates.dependents, candidates.heads
    sizes = np.bitwise_count(spans.bags).sum(axis=1)
    shared = np.bitwise_count(spans.bags[dependents] & spans.bags[heads]).sum(axis=1)
    parts = (slice(start, start + _PART) for start in range(0, len(candidates) + 1, _PART))
    cosines = np.concatenate([np.vecdot(spans.meaning[dependents[part]], spans.meaning[heads[part]]) for part in parts])
    return _floats(2 * cosines, np.sqrt(shared / np.maximum(np.minimum(sizes[dependents], sizes[heads]), 1)))


def gap_features(candidates: Candidates) -> tuple[Matrices, np.ndarray]:
    """Of the last words between two arguments of a scope, where a cue such as "was caused by" stands.

    There is a row for each distinct gap, after an empty one. Each candidate's row is returned too.
    """
    reading, (end, start) = candidates.spans.reading, candidates.borders
    lengths = np.minimum(candidates.gap, _GAP) * (reading.scope[start] <= reading.scope[end])
    keys, rows = np.unique(
        np.append(0, (reading.rank[start] * (_GAP + 1) + lengths) * (lengths > 0)), return_inverse=True
    )
    ranks, lengths = np.divmod(keys[1:], _GAP + 1)
    gaps = Spans(reading, reading.words[ranks - lengths], reading.words[ranks - 1])
    lettered = reading.lettered[gaps.words]
    states = np.zeros((len(keys), reading.states.shape[1]), dtype="float32")
    states[1:] = gaps.pool(lettered * lengths[gaps.owner] ** -0.5) @ reading.states
    words = bags_of(len(keys), 1 + gaps.owner[lettered], reading.form[gaps.words[lettered]])
    return {"gap_words": words, "gap_states": states}, rows[1:]


def _floats(*columns: np.ndarray) -> np.ndarray:
    """Columns and matrices side by side."""
    return np.concatenate([X[:, None] if X.ndim == 1 else X for X in columns], axis=1, dtype="float32")
