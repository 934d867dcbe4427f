"""Precision, recall and F1, from the counts of right guesses, all guesses and gold items."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def f_score(right: ArrayLike, found: ArrayLike, gold: ArrayLike) -> np.ndarray:
    """For numbers or, element by element, for arrays."""
    return 2 * np.asarray(right) / np.maximum(np.add(found, gold), 1)


def prf(right: int, found: int, gold: int) -> dict[str, float]:
    return {"p": right / max(found, 1), "r": right / max(gold, 1), "f": float(f_score(right, found, gold))}


def prf_by_label(
    labels: Iterable[str], right: Iterable[str], found: Iterable[str], gold: Iterable[str]
) -> dict[str, dict[str, float]]:
    """Each of `labels` with its scores and its gold count. The other arguments have a label for each item."""
    hits, guessed, true = Counter(right), Counter(found), Counter(gold)
    return {label: prf(hits[label], guessed[label], true[label]) | {"count": true[label]} for label in labels}
