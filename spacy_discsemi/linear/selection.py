"""Which rows are most worth labelling."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from .logistic import Linear, probabilities
from .matrices import Matrices, count
from .mixing import compact, prior_shares, scales_for

WIDTH = 64  # of the space in which rows are compared
SHORTLIST = 5  # uncertain rows for each that is picked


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


def doubts(model: Linear, sources: Matrices, *, multi: bool = False) -> np.ndarray:
    """For each row, how near the model is to another decision: 0 at a tie, and less the surer it is."""
    chances = probabilities(model.logits(sources) + model.boost, multi=multi)
    if multi:
        return -np.abs(2 * chances - 1).min(axis=1)
    second, first = np.sort(chances, axis=1)[:, -2:].T
    return second - first


def informative(vectors: np.ndarray, doubt: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """Varied rows among those that the model is least sure of."""
    shortlist = np.argsort(-doubt, kind="stable")[: SHORTLIST * n]
    return shortlist[varied(vectors[shortlist], n, seed)]
