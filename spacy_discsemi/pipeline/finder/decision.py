"""From the probabilities of candidates to findings that do not overlap."""

from typing import NamedTuple

import numpy as np

from ...features.reading import Reading
from ...ml.layers import expand

MATCH = 0.5  # the share of their words that two arguments have in common if they count as one
RIVAL = 0.2  # two candidates that have this share in common on both sides are not both found
UNLIKELY = 0.003  # a candidate with a lower probability is ignored
FAINTEST = 0.04  # a finding with a lower probability is not even a near miss


class Findings(NamedTuple):
    arguments: np.ndarray
    chances: np.ndarray


class _Alike:
    """The distinct spans of some arguments, each with those that share at least that part of their words with it."""

    def __init__(self, reading: Reading, arguments: np.ndarray, least: float) -> None:
        keys, numbers = np.unique(arguments[..., 0] * len(reading) + arguments[..., 1], return_inverse=True)
        self.numbers = numbers.reshape(arguments.shape[:-1])  # of the arguments' spans
        firsts, lasts = np.divmod(keys, len(reading))
        starts, ends = reading.rank[firsts], reading.rank[lasts + 1]
        low = np.maximum.accumulate(ends).searchsorted(starts, "right")
        ours, theirs = expand(low, starts.searchsorted(ends))
        common = np.minimum(ends[ours], ends[theirs]) - np.maximum(starts[ours], starts[theirs])
        shares = common / (np.maximum(ends[ours], ends[theirs]) - np.minimum(starts[ours], starts[theirs]))
        close = shares >= least
        self.count, self.spans, self.shares = len(keys), theirs[close], shares[close]
        self.cuts = ours[close].searchsorted(np.arange(self.count + 1))

    def of(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each span that is like one of these: the index of that one, the span, and their share."""
        index, entries = expand(self.cuts[spans], self.cuts[spans + 1])
        return index, self.spans[entries], self.shares[entries]


def overlaps(reading: Reading, some: np.ndarray, others: np.ndarray, least: float) -> tuple[np.ndarray, ...]:
    """Which pairs of `some` have which of `others` within that share on both sides; and the two shares.

    A share is the intersection over the union of two spans' words.
    """
    alike = _Alike(reading, np.concatenate([some, others]), least)
    our_spans, their_spans = np.split(alike.numbers, [len(some)])
    keys = their_spans[:, 0] * alike.count + their_spans[:, 1]
    order = np.argsort(keys, kind="stable")
    ours, firsts, first_shares = alike.of(our_spans[:, 0])
    index, seconds, second_shares = alike.of(our_spans[ours, 1])
    wanted = firsts[index] * alike.count + seconds
    hits, places = expand(keys[order].searchsorted(wanted), keys[order].searchsorted(wanted, "right"))
    return ours[index[hits]], order[places], np.stack([first_shares[index[hits]], second_shares[hits]], axis=1)


def matched(reading: Reading, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which pairs of `some` match one of `others`, in either direction."""
    found, _, _ = overlaps(reading, np.sort(some, axis=1), np.sort(others, axis=1), MATCH)
    return np.isin(np.arange(len(some)), found)


def choose(reading: Reading, candidates: Findings) -> Findings:
    """Candidates that match each other pool their probability, and the most central of them is found.

    It rules out its rivals, and every other head for its dependent.
    """
    likely = candidates.chances > UNLIKELY
    arguments, chances = candidates.arguments[likely], candidates.chances[likely]
    in_text_order = np.sort(arguments, axis=1)
    ours, theirs, shares = overlaps(reading, in_text_order, in_text_order, RIVAL)
    closeness = np.minimum(*shares.T)
    support = chances[theirs] * (closeness >= MATCH)
    merit = np.bincount(ours, support * (0.5 + closeness**4), len(chances)) + 0.3 * chances
    hopeful = np.flatnonzero(np.bincount(ours, support, len(chances)) >= FAINTEST)
    cuts = ours.searchsorted(np.arange(len(chances) + 1))
    dependents = _Alike(reading, arguments[:, 0], MATCH)
    free, headless = np.ones(len(chances), dtype=bool), np.ones(dependents.count, dtype=bool)
    found = {}
    for candidate in hopeful[np.argsort(-merit[hopeful], kind="stable")].tolist():
        dependent = dependents.numbers[candidate]
        if free[candidate] and headless[dependent]:
            entries = slice(cuts[candidate], cuts[candidate + 1])
            rivals = theirs[entries]
            found[candidate] = support[entries] @ (free[rivals] & headless[dependents.numbers[rivals]])
            free[rivals] = False
            headless[dependents.spans[dependents.cuts[dependent] : dependents.cuts[dependent + 1]]] = False
    kept = [candidate for candidate, chance in found.items() if chance >= FAINTEST]
    return Findings(arguments[kept], np.minimum([found[candidate] for candidate in kept], 1.0))
