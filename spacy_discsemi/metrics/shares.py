"""The share of documents that have a label, from a model's scores for all and a person's answers for a random few.

The estimate is PPI++ (Angelopoulos et al. 2023). Its own interval is a normal one, which fails where the sample holds
few of the model's errors. Here the variance moves with the share that is being tested, as in Wilson's interval.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

Z = 1.959964
UNSEEN = Z**2  # errors of the worst kind that set how fast the variance grows towards each end
CONTINUITY = 0.3  # documents; without them Wilson's lower end is too high for rare labels
WIDEST = 1.04  # times the width of the sample's own Wilson interval


class Estimate(NamedTuple):
    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


def estimate(answers: np.ndarray, scores: np.ndarray, mean_score: np.ndarray, documents: int) -> Estimate:
    """With an interval of 95%. `mean_score` is over all the `documents`, among which the checked ones are.

    `answers` (0 or 1) and `scores` have a row for each checked document, and a column for each label.
    """
    size, seen = len(answers), answers.mean(axis=0)
    weight, errors = _fit(answers, scores)
    share = seen + weight * (mean_score - scores.mean(axis=0))
    least, most = seen * size / documents, 1 - (1 - seen) * size / documents
    share = share.clip(least, most)

    noise = Z**2 * (1 / size - 1 / documents)
    squares, cubes = (errors**2).sum(axis=0), (errors**3).sum(axis=0)
    unfound = (share - weight * mean_score).clip(0, 1)  # the chance of the label at a score of 0

    def reach(sign: int, worst: np.ndarray) -> np.ndarray:
        growth = (sign * cubes + UNSEEN * worst**3) / (squares + UNSEEN * worst**2 + 1e-12)
        return np.minimum(_reach(noise, squares / size, growth), _wilson_reach(noise, share, sign))

    unexplained = np.minimum((squares / size + 1e-9) / (seen * (1 - seen) + 1e-9), 1)
    slack = CONTINUITY / size * unexplained
    whole = (size / documents) ** 2 / documents  # where few are unchecked, each one is a step too large to smooth over
    below = np.minimum(reach(-1, np.minimum(unfound + weight, 1)) + slack * (share <= 0.5) + whole, share - least)
    above = np.minimum(reach(1, 1 - unfound) + slack * (share > 0.5) + whole, most - share)
    alone = wilson(seen, size)
    scale = np.minimum(WIDEST * (alone.high - alone.low) / (below + above + 1e-12), 1)
    return Estimate(share, share - scale * below, share + scale * above)


def wilson(share: np.ndarray, size: int) -> Estimate:
    """What a sample of that size says by itself."""
    below, above = (_wilson_reach(Z**2 / size, share, sign) for sign in (-1, 1))
    return Estimate(share, share - below, share + above)


def more_to_halve(checked: int, documents: int) -> int:
    """How many further checked documents make an interval half as wide. A rare label needs fewer."""
    return ceil(4 * checked * documents / (documents + 3 * checked)) - checked


def _fit(answers: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight λ of the scores, and each answer's error. An error is enlarged by its own pull on λ."""
    centred = scores - scores.mean(axis=0)
    spread = (centred**2).sum(axis=0) + 1e-12
    weight = ((centred * answers).sum(axis=0) / spread).clip(0, 1)
    pull = np.minimum(centred**2 / spread, 0.9) * (weight > 0)
    return weight, (answers - answers.mean(axis=0) - weight * centred) / np.sqrt(1 - pull)


def _reach(noise: float, variance: np.ndarray, growth: np.ndarray) -> np.ndarray:
    """The distance d at which d² = noise · (variance + growth · d - d²)."""
    pull = noise * growth
    return (pull + np.sqrt(pull**2 + 4 * noise * (1 + noise) * variance)) / (2 * (1 + noise))


def _wilson_reach(noise: float, share: np.ndarray, sign: int) -> np.ndarray:
    return _reach(noise, share * (1 - share), sign * (1 - 2 * share))
