"""Varied rows to label."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from .matrices import Matrices, count
from .mixing import compact, prior_shares, scales_for

WIDTH = 64  # of the space in which rows are compared


def embed(sources: Matrices) -> np.ndarray:
    """A short vector for each row, in which the sources count as they do for a classifier."""
    varied, _ = compact(sources)
    parts = [np.zeros((count(sources), 1), dtype="float32")]
    for name, scale in scales_for(varied, prior_shares(list(varied))).items():
        X = varied[name] if sparse.issparse(varied[name]) else varied[name] - varied[name].mean(axis=0)
        U, strengths, _ = randomized_svd(X, WIDTH, n_iter=2, random_state=0)
        parts.append(U * strengths * np.float32(scale))
    joined = np.hstack(parts)
    U, strengths, _ = randomized_svd(joined - joined.mean(axis=0), WIDTH, n_iter=2, random_state=0)
    return U * strengths


def varied(vectors: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """The most typical row of each of `n` clusters."""
    if n >= len(vectors) or n < 1:
        return np.arange(len(vectors))[: max(n, 0)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        distances = KMeans(n, n_init=1, max_iter=30, random_state=seed).fit_transform(vectors)
    picks = []
    for column in distances.T:
        picks.append(column.argmin())
        distances[picks[-1]] = np.inf
    return np.array(picks)
