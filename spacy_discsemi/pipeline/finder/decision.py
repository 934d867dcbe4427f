"""From the probabilities of candidates to findings that do not overlap."""

from typing import NamedTuple

import numpy as np

from ...features.reading import Reading
from ...ml.layers import ranges

MATCH = 0.5  # the share of their words that two arguments have in common if they count as one
RIVAL = 0.2  # two candidates that have this share in common on both sides are not both found
UNLIKELY = 0.003  # a candidate with a lower probability is ignored
FAINTEST = 0.04  # a finding with a lower probability is not even a near miss


class Findings(NamedTuple):
    arguments: np.ndarray
    chances: np.ndarray


def overlaps(reading: Reading, some: np.ndarray, others: np.ndarray, least: float) -> tuple[np.ndarray, ...]:
    """Which pairs of `some` have which of `others` within that share on both sides; and the two shares."""
    ours, theirs = _touching(reading, some[:, 0], others[:, 0])
    shares = _share(reading, some[ours], others[theirs])
    close = shares.min(axis=1) >= least
    return ours[close], theirs[close], shares[close]


def matched(reading: Reading, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which pairs of `some` match one of `others`, in either direction."""
    found, _, _ = overlaps(reading, np.sort(some, axis=1), np.sort(others, axis=1), MATCH)
    return np.isin(np.arange(len(some)), found)


def _touching(reading: Reading, some: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each of some spans with each of the others that starts in it, in its scope or in the scope before."""
    scopes = reading.scope[others[:, 0]]
    order = np.argsort(scopes, kind="stable")
    low = scopes[order].searchsorted(reading.scope[some[:, 0]] - 1)
    high = scopes[order].searchsorted(reading.scope[some[:, 1]], "right")
    return np.repeat(np.arange(len(some)), high - low), order[ranges(low, high - low)]


def _share(reading: Reading, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union of the words of spans."""
    low, high = np.minimum(some, others), np.maximum(some, others)
    common = reading.rank[low[..., 1] + 1] - reading.rank[high[..., 0]]
    either = reading.rank[high[..., 1] + 1] - reading.rank[low[..., 0]]
    return np.maximum(common, 0) / np.maximum(either, 1)


def choose(reading: Reading, candidates: Findings) -> Findings:
    """Candidates that match each other pool their probability, and the most central of them is found.

    It rules out its rivals, and every other head for its dependent.
    """
    likely = candidates.chances > UNLIKELY
    arguments, chances = candidates.arguments[likely], candidates.chances[likely]
    in_text_order = np.sort(arguments, axis=1)
    ours, theirs, shares = overlaps(reading, in_text_order, in_text_order, RIVAL)
    closeness = shares.min(axis=1)
    support = chances[theirs] * (closeness >= MATCH)
    merit = np.bincount(ours, support * (0.5 + closeness**4), len(chances)) + 0.3 * chances
    hopeful = np.flatnonzero(np.bincount(ours, support, len(chances)) >= FAINTEST)
    cuts = ours.searchsorted(np.arange(len(chances) + 1))
    dependents = arguments[:, :1]
    hopefuls, same_dependent, _ = overlaps(reading, dependents[hopeful], dependents, MATCH)
    dependent_cuts = hopefuls.searchsorted(np.arange(len(hopeful) + 1))
    free = np.ones(len(chances), dtype=bool)
    found = {}
    for place in np.argsort(-merit[hopeful], kind="stable").tolist():
        if free[candidate := hopeful[place]]:
            rivals = slice(cuts[candidate], cuts[candidate + 1])
            found[candidate] = support[rivals] @ free[theirs[rivals]]
            free[theirs[rivals]] = False
            free[same_dependent[dependent_cuts[place] : dependent_cuts[place + 1]]] = False
    kept = [candidate for candidate, chance in found.items() if chance >= FAINTEST]
    return Findings(arguments[kept], np.minimum([found[candidate] for candidate in kept], 1.0))
