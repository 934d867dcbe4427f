"""Which candidates are relations. Each EDU has a softmax over the candidates whose dependent has its root there."""

from typing import Any, NamedTuple

import numpy as np

from ...features.candidates import Candidates, gap_features, inner_features, outer_features, pair_features
from ...features.reading import Reading
from ...linear.choice import Choice, Term, fit_choice, get_chances
from ...metrics.overlap import HALF
from .decision import Findings, choose, overlaps
from .proposer import Limits, Proposer

SOFTNESS = 0.1  # of the targets: a candidate with this much less overlap weighs 1 / e as much
BATCH = 20_000  # candidates whose features are held at once

# The deviation that is expected of each source's weights.
SPREADS = {
    **{"start_breaks": 0.3, "start_tags": 0.3, "start_words": 0.3, "start_states": 0.14},
    **{"end_breaks": 0.3, "end_tags": 0.16, "end_words": 0.4, "end_states": 0.12},
    **{"shape": 0.35, "root_tags": 0.25, "place": 0.27, "link": 0.65, "seeds": 0.8},
    **{"mean_states": 0.14, "meaning": 0.33, "verbs": 0.4, "bag": 0.3},
    **{"direction": 1.3, "distance": 0.7, "syntax": 0.7, "tree": 0.35, "labels": 0.95, "likeness": 0.8},
    **{"gap_words": 0.42, "gap_states": 0.19},
}
PLACED = ("place", "link")  # the sources that depend on the text around a pair
BOUNDED = ("start_breaks", "end_breaks", "end_tags", "end_words", "end_states", "shape")  # and on its sentence
MANY = 300  # examples; with more, the fit stops short of its optimum, and does better with narrower spreads
LIKELY = 0.4  # the least probability of an example that shapes the candidates
KINDS = 6  # the commonest labels each have weights of their own, and the others share the last set


class Targets(NamedTuple):
    """The arrays from which the detector of one shape learns."""

    related: np.ndarray  # pairs of arguments
    labels: np.ndarray  # a number for each of those
    chances: np.ndarray  # that each is related: 1, unless a model marked it
    unrelated: np.ndarray
    silence: np.ndarray  # for each word, how surely a dependent that begins there and is not marked has no relation
    in_context: bool = True  # False if many examples are read alone, where their place tells nothing
    clauses: bool = False  # True for single clauses that are read alone, and so look like whole sentences

    def within(self, words: np.ndarray) -> "Targets":
        """What is said of the dependents that begin at these words."""
        related, unrelated = words[self.related[:, 0, 0]], words[self.unrelated[:, 0, 0]]
        examples = self.related[related], self.labels[related], self.chances[related], self.unrelated[unrelated]
        return Targets(*examples, self.silence * words, self.in_context, self.clauses)


class Detector(NamedTuple):
    proposer: Proposer
    choice: Choice

    @classmethod
    def fit(cls, reading: Reading, known: Targets) -> "Detector":
        proposer = Proposer.fit(reading, known.related[known.chances >= LIKELY], edus=known.clauses)
        marked = np.concatenate([known.related, known.unrelated])
        wanted = (known.silence > 0) | np.isin(reading.scope, reading.scope[marked[:, 0]])
        candidates, groups, targets, importance = _supervise(proposer.propose(reading, wanted), known)
        caution = min(MANY / known.chances.sum(), 1) ** 0.2
        unknown = PLACED * (not known.in_context) + BOUNDED * known.clauses
        spreads = {name: caution * spread for name, spread in SPREADS.items() if name not in unknown}
        return cls(proposer, fit_choice(terms(candidates), groups, targets, importance, spreads))

    @classmethod
    def from_lists(cls, lists: list[Any]) -> "Detector":
        (reach, *choices), choice = lists
        return cls(Proposer(Limits(*reach), *(Choice(*weights) for weights in choices)), Choice(*choice))

    def detect(self, candidates: Candidates) -> Findings:
        if not len(candidates):
            return Findings(candidates.arguments, np.zeros(0))
        batches = (candidates[start : start + BATCH] for start in range(0, len(candidates), BATCH))
        scores = np.concatenate([self.choice.scores(terms(batch)) for batch in batches])
        chances = get_chances(scores[:, None], _anchors(candidates))[0][:, 0]
        return choose(candidates.spans.reading, Findings(candidates.arguments, chances))


def terms(candidates: Candidates) -> list[Term]:
    """A candidate's score is the sum of its pair's, its gap's, its dependent's and its head's.

    Each has weights for all candidates, for its direction and for each label. A dependent has further ones for when
    it is beside its head and when it is not.
    """
    spans, dependents, heads = candidates.spans, candidates.dependents, candidates.heads
    ahead, apart = candidates.ahead.astype(int), candidates.gap > 1
    zeros, itself = np.zeros_like(ahead), np.arange(len(candidates))
    gaps, gap_of = gap_features(candidates)
    by_direction = np.stack([zeros, 1 + ahead], axis=1)
    span_rows = np.stack([dependents, heads, dependents, heads, dependents], axis=1)
    span_columns = np.stack([zeros, zeros + 1, 2 + ahead, 4 + ahead, 6 + apart], axis=1)
    span_sources = outer_features(spans) | inner_features(spans)
    return [
        Term(pair_features(candidates), np.stack([itself, itself], axis=1), by_direction, (1.0, 0.7, 0.7), (0.8,)),
        Term(gaps, np.stack([gap_of, gap_of], axis=1), by_direction, (1.0, 0.7, 0.7), (0.55,)),
        Term(span_sources, span_rows, span_columns, (1.1, 0.8, 0.7, 0.7, 0.6, 0.7, 0.55, 0.55), (0.7, 0.55)),
    ]


def _anchors(candidates: Candidates) -> np.ndarray:
    """A number for the EDU of each candidate's dependent."""
    spans = candidates.spans
    return np.unique(spans.reading.edu[spans.root], return_inverse=True)[1][candidates.dependents]


def _supervise(candidates: Candidates, known: Targets) -> tuple[Candidates, np.ndarray, np.ndarray, np.ndarray]:
    """The candidates that examples speak of, with their groups, their targets and each group's importance.

    A relation is taught by the candidates that match it, and most by the closest. Those that match an unrelated
    pair form a group apart.
    """
    reading, arguments, groups = candidates.spans.reading, candidates.arguments, _anchors(candidates)
    _, labels, counts = np.unique(known.labels, return_inverse=True, return_counts=True)
    kinds = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), KINDS - 1)[labels]
    targets = np.zeros((len(candidates), kinds.max() + 1))
    examples, matches, shares = overlaps(reading, known.related, arguments, HALF)
    closeness = np.exp(shares.sum(axis=1) / SOFTNESS)
    totals = np.bincount(examples, closeness, len(known.related))
    np.add.at(targets, (matches, kinds[examples]), closeness * (known.chances / np.maximum(totals, 1))[examples])
    chosen = np.bincount(groups, targets.sum(axis=1))[groups]
    importance = np.where(chosen > 0, np.maximum(chosen, 1), known.silence[arguments[:, 0, 0]])
    examples, matches, _ = overlaps(reading, np.sort(known.unrelated, axis=1), np.sort(arguments, axis=1), HALF)
    refused = chosen[matches] == 0
    groups[matches[refused]] = len(reading) + examples[refused]
    importance[matches[refused]] = 1
    kept = importance > 0
    _, firsts, groups = np.unique(groups[kept], return_index=True, return_inverse=True)
    return (
        candidates[kept],
        groups,
        (targets / np.maximum(chosen, 1)[:, None])[kept],
        importance[kept][firsts],
    )
