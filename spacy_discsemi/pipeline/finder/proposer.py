"""A finder's candidates. Likely edges give spans, and likely spans are paired as far apart as the examples were.

Arguments are arrays whose last axis has a first and a last word. In a pair of them, the dependent comes first.
"""

from typing import NamedTuple

import numpy as np

from ...features.candidates import Candidates, end_features, outer_features, start_features
from ...features.reading import Reading
from ...features.spans import Spans
from ...linear.choice import Choice, Term, fit_binary
from ...ml.layers import expand

# A saved finder finds what it found only while these stay as they are.
# For each sentence: how many are kept at most, and the least probability of one.
EDGES, EDGE_CHANCE = 10, 0.012  # besides those of its EDUs
SPANS, SPAN_CHANCE = 30, 0.002
SURE_SPANS = 3  # are kept whatever their probability
NEAR_PAIRS, FAR_PAIRS = 100, 50  # inside its scope, and with later ones
ENDS, PARTNERS = 60, 200  # that are tried for one start and for one span, which bounds the work in a long list

_EDGE_SPREADS = {"breaks": 2.0, "tags": 0.7, "words": 0.7, "states": 0.15}
EDGE_SPREADS = {f"{edge}_{name}": spread for edge in ("start", "end") for name, spread in _EDGE_SPREADS.items()}
SPAN_SPREADS = {name: spread / 2 for name, spread in EDGE_SPREADS.items() if not name.endswith("states")}
SPAN_SPREADS |= {"shape": 1.0, "root_tags": 0.4}


class Limits(NamedTuple):
    """How far all but the oddest examples go. A scope is a sentence, or a lead-in with its list."""

    single: bool  # whether they are single units
    within: int  # scopes from an argument's first word to its last
    apart: int  # scopes from one argument to the other
    gap: int  # words between two arguments of one scope
    edus: bool = False  # whether each argument is one EDU

    @classmethod
    def of(cls, reading: Reading, examples: np.ndarray) -> "Limits":
        ordered = np.sort(examples, axis=1)
        ends, starts = ordered[:, 0, 1], ordered[:, 1, 0]
        apart = np.maximum(reading.scope[starts] - reading.scope[ends], 0)
        gaps = (reading.rank[starts] - reading.rank[ends + 1])[apart == 0]
        return cls(
            single=bool((examples[:, 0] == examples[:, 1]).all()),
            within=int(np.quantile(np.diff(reading.scope[examples]), 0.97)),
            apart=int(np.quantile(apart, 0.98, method="higher")),
            gap=int(np.quantile(np.append(gaps, 3), 0.95)) + 2,
        )


class Proposer(NamedTuple):
    reach: Limits
    starts: Choice
    ends: Choice
    spans: Choice

    @classmethod
    def fit(cls, reading: Reading, examples: np.ndarray, *, edus: bool) -> "Proposer":
        """It learns from the scopes that hold an argument; whether one does is for the detector to say."""
        reach = Limits.of(reading, examples)._replace(edus=edus)
        firsts, lasts = examples.reshape(-1, 2).T
        words = reading.words[np.isin(reading.scope[reading.words], reading.scope[examples])]
        starts = fit_binary(start_features(reading, words), np.isin(words, firsts), EDGE_SPREADS)
        ends = fit_binary(end_features(reading, words), np.isin(words, lasts), EDGE_SPREADS)
        spans = _spans(reading, words, starts, ends, reach)
        is_argument = np.isin(spans.first * len(reading) + spans.last, firsts * len(reading) + lasts)
        return cls(reach, starts, ends, fit_binary(outer_features(spans), is_argument, SPAN_SPREADS))

    def propose(self, reading: Reading, wanted: np.ndarray) -> Candidates:
        """The candidates whose dependent begins at a `wanted` word. Pairs come in both directions."""
        words = reading.words[_near(reading, wanted, self.reach.apart + 2 * self.reach.within)[reading.words]]
        spans = _spans(reading, words, self.starts, self.ends, self.reach)
        logits = self.spans.scores([Term.plain(outer_features(spans))])
        sentences = reading.sentence[spans.first]
        likely = leading(sentences, logits, SPANS)
        kept = np.union1d(likely[logits[likely] > np.log(SPAN_CHANCE)], leading(sentences, logits, SURE_SPANS))
        spans = spans[kept]
        if self.reach.single:
            dependents = heads = np.arange(len(spans))
        else:
            earlier, later = _pairs(spans, -np.logaddexp(0, -logits[kept]), self.reach)
            dependents, heads = np.append(earlier, later), np.append(later, earlier)
        return Candidates(spans, dependents, heads)[wanted[spans.first[dependents]]]


def leading(groups: np.ndarray, scores: np.ndarray, most: int) -> np.ndarray:
    """The indices, in order, of the `most` highest scores in each group."""
    order = np.lexsort((-scores, groups))
    place = np.arange(len(order)) - groups[order].searchsorted(groups[order])
    return np.sort(order[place < most])


def _near(reading: Reading, wanted: np.ndarray, scopes: int) -> np.ndarray:
    """Which words lie within that many scopes of a wanted one of their document."""
    places = reading.scope + (scopes + 1) * reading.document
    return places[wanted].searchsorted(places - scopes) < places[wanted].searchsorted(places + scopes, "right")


def _spans(reading: Reading, words: np.ndarray, starts: Choice, ends: Choice, reach: Limits) -> Spans:
    """Each likely start with each likely end after it. A span that leaves its scope consists of whole sentences."""
    firsts = _edges(reading, words, starts.scores([Term.plain(start_features(reading, words))]), words)
    lasts = _edges(reading, words, ends.scores([Term.plain(end_features(reading, words))]), words + 1)
    low = lasts.searchsorted(firsts)
    first, last = expand(low, np.minimum(_within(reading, lasts, firsts, reach.within), low + ENDS))
    spans = Spans(reading, firsts[first], lasts[last])
    if reach.edus:
        return spans[spans.opens.edu & spans.closes.edu & (reading.edu[spans.first] == reading.edu[spans.last])]
    whole = spans.opens.sentence & spans.closes.sentence
    return spans[whole | (reading.scope[spans.first] == reading.scope[spans.last])]


def _edges(reading: Reading, words: np.ndarray, logits: np.ndarray, borders: np.ndarray) -> np.ndarray:
    """The words at the edge of an EDU, and the likeliest others. `borders` is the word after each one's edge."""
    kept = reading.breaks_before(borders).edu.copy()
    best = leading(reading.sentence[words], logits, EDGES)
    kept[best[logits[best] > np.log(EDGE_CHANCE)]] = True
    return words[kept]


def _within(reading: Reading, words: np.ndarray, origins: np.ndarray, scopes: int) -> np.ndarray:
    """For each origin, the index of the first of `words` that is more than that many scopes on, or in a later text."""
    by_scope = reading.scope[words].searchsorted(reading.scope[origins] + scopes, "right")
    return np.minimum(by_scope, reading.document[words].searchsorted(reading.document[origins], "right"))


def _pairs(spans: Spans, log_chances: np.ndarray, reach: Limits) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest and nearest pairs of spans that do not overlap."""
    reading = spans.reading
    low = spans.first.searchsorted(spans.last, "right")
    earlier, later = expand(low, np.minimum(_within(reading, spans.first, spans.last, reach.apart), low + PARTNERS))
    ends, starts = spans.last[earlier], spans.first[later]
    apart, gap = reading.scope[starts] - reading.scope[ends], reading.rank[starts] - reading.rank[ends + 1]
    merit = log_chances[earlier] + log_chances[later] - np.log(np.where(apart > 0, apart, 1 + gap))
    near, far = np.flatnonzero((apart == 0) & (gap <= reach.gap)), np.flatnonzero(apart > 0)
    sentences = reading.sentence[spans.first[earlier]]
    near = near[leading(sentences[near], merit[near], NEAR_PAIRS)]
    far = far[leading(sentences[far], merit[far], FAR_PAIRS)]
    kept = np.union1d(near, far)
    return earlier[kept], later[kept]
