"""From the probabilities of candidates to findings that do not overlap."""

from typing import NamedTuple

import numpy as np

from ...features.reading import Reading, hash_of
from ...metrics.overlap import HALF, Alike
from ...ml.layers import expand

RIVAL = 0.2  # two candidates that have this share in common on both sides are not both found
UNLIKELY = 0.003  # a candidate with a lower probability is ignored
FAINTEST = 0.04  # a finding with a lower probability is not even a near miss


class Findings(NamedTuple):
    arguments: np.ndarray
    chances: np.ndarray


def _alike(reading: Reading, arguments: np.ndarray, least: float) -> tuple[Alike, np.ndarray]:
    """The distinct spans of some arguments, and the number of each argument's span."""
    keys, numbers = np.unique(arguments[..., 0] * len(reading) + arguments[..., 1], return_inverse=True)
    firsts, lasts = np.divmod(keys, len(reading))
    alike = Alike(reading.rank[firsts], reading.rank[lasts + 1], np.arange(len(keys)), len(keys), least)
    return alike, numbers.reshape(arguments.shape[:-1])


def overlaps(reading: Reading, some: np.ndarray, others: np.ndarray, least: float) -> tuple[np.ndarray, ...]:
    """Which pairs of `some` have which of `others` within that share on both sides; and the two shares."""
    alike, spans = _alike(reading, np.concatenate([some, others]), least)
    our_spans, their_spans = np.split(spans, [len(some)])
    keys = their_spans[:, 0] * alike.count + their_spans[:, 1]
    order = np.argsort(keys, kind="stable")
    ours, firsts, first_shares = alike.like_each(our_spans[:, 0])
    index, seconds, second_shares = alike.like_each(our_spans[ours, 1])
    wanted = firsts[index] * alike.count + seconds
    hits, places = expand(keys[order].searchsorted(wanted), keys[order].searchsorted(wanted, "right"))
    return ours[index[hits]], order[places], np.stack([first_shares[index[hits]], second_shares[hits]], axis=1)


def matched(reading: Reading, some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which pairs of `some` match one of `others`, in either direction."""
    found, _, _ = overlaps(reading, np.sort(some, axis=1), np.sort(others, axis=1), HALF)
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
    support = chances[theirs] * (closeness >= HALF)
    merit = np.bincount(ours, support * (0.5 + closeness**4), len(chances)) + 0.3 * chances
    hopeful = np.flatnonzero(np.bincount(ours, support, len(chances)) >= FAINTEST)
    cuts = ours.searchsorted(np.arange(len(chances) + 1))
    alike, dependents = _alike(reading, arguments[:, 0], HALF)
    free, headless = np.ones(len(chances), dtype=bool), np.ones(alike.count, dtype=bool)
    found = {}
    for candidate in hopeful[np.argsort(-merit[hopeful], kind="stable")].tolist():
        dependent = dependents[candidate]
        if free[candidate] and headless[dependent]:
            entries = slice(cuts[candidate], cuts[candidate + 1])
            rivals = theirs[entries]
            found[candidate] = support[entries] @ (free[rivals] & headless[dependents[rivals]])
            free[rivals] = False
            headless[alike.like(dependent)] = False
    kept = [candidate for candidate, chance in found.items() if chance >= FAINTEST]
    return _once(reading, Findings(arguments[kept], np.minimum([found[candidate] for candidate in kept], 1.0)))


def _once(reading: Reading, found: Findings) -> Findings:
    """A lead-in may be found with its list and without. The whole one stays, unless it is far less likely."""
    in_text_order, chances = np.sort(found.arguments, axis=1), found.chances.copy()
    firsts, lasts = in_text_order[..., 0], in_text_order[..., 1]
    ends, kept = lasts[:, 1], np.ones(len(chances), dtype=bool)
    for short in np.flatnonzero(np.roll(reading.form, -1)[ends] == hash_of(":")).tolist():
        is_overlapping = ((firsts <= lasts[short]) & (lasts >= firsts[short])).all(axis=1)
        for whole in np.flatnonzero(is_overlapping & (ends > ends[short])).tolist():
            kept[short if chances[whole] >= RIVAL * chances[short] else whole] = False
            chances[whole] = max(chances[whole], chances[short])
    return Findings(found.arguments[kept], chances[kept])
