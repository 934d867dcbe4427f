"""How much each source of features counts. Every source is scaled to unit variance, and then to its share."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from .matrices import Matrices, Matrix, narrow, used_columns

# What is believed before the labels are seen. A source that is not listed gets OTHER.
SHARES = {
    "edges": 0.6,
    "either": 0.15,
    "position": 0.25,
    "pair": 1.0,
    "states": 0.4,
    "firsts": 0.4,
    "meanings": 0.4,
    "head_meaning": 2.0,
    "verb_meaning": 0.4,
    "theta": 0.2,
    "verbs": 0.4,
    "opening": 0.4,
    "auxiliaries": 0.12,
    "modals": 0.08,
    "seeds": 0.4,
}
OTHER = 0.2
DOUBT = 1.2  # the deviation of a share's logarithm
SMALLEST = 0.015  # a source with less of the whole is dropped
RIDGE = 0.4


def compact(sources: Matrices) -> tuple[Matrices, dict[str, np.ndarray]]:
    """The sources that vary, the sparse ones with their used columns alone; and those columns."""
    columns = {name: used_columns(X) for name, X in sources.items() if sparse.issparse(X)}
    narrowed = {name: narrow(X, columns[name]) if name in columns else X for name, X in sources.items()}
    return {name: X for name, X in narrowed.items() if variance(X) > 1e-9}, columns


def variance(X: Matrix) -> float:
    """The sum of the columns' variances."""
    X = X.astype(float)
    return float((X * X).sum() / X.shape[0] - (X.mean(axis=0) ** 2).sum()) if X.shape[1] else 0.0


def kernel(X: Matrix) -> np.ndarray:
    """The products of the centred rows."""
    X = X.astype(float)
    K = X @ X.T if isinstance(X, np.ndarray) else (X @ X.T).toarray()
    return K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean()


def prior_shares(names: Sequence[str]) -> dict[str, float]:
    total = sum(SHARES.get(name, OTHER) for name in names)
    return {name: SHARES.get(name, OTHER) / total for name in names}


def scales_for(sources: Matrices, shares: dict[str, float]) -> dict[str, float]:
    return {name: (share / variance(sources[name])) ** 0.5 for name, share in shares.items()}


def choose_shares(sources: Matrices, Y: np.ndarray, groups: np.ndarray) -> tuple[dict[str, float], float]:
    """The shares, near the prior ones, under which each group's labels are best predicted from the other groups;
    and the accuracy of those predictions.

    The predictor is ridge regression, whose held-out predictions and their gradient have a closed form.
    """
    prior = prior_shares(list(sources))
    kernels = np.array([kernel(X) for X in sources.values()], dtype=float)
    kernels *= (len(Y) * np.array(list(prior.values())) / (np.trace(kernels, axis1=1, axis2=2) + 1e-9))[:, None, None]
    targets = Y / Y.sum(axis=1, keepdims=True)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient, _ = held_out_loss(point, kernels, targets, groups)
        pull = np.append(point[:-1] / DOUBT**2, point[-1] - 2)
        return (loss + pull @ np.append(point[:-1], point[-1] - 2) / 2) / len(Y), (gradient + pull) / len(Y)

    start = np.append(np.zeros(len(prior)), 2.0)
    options = {"maxiter": 12, "ftol": 1e-4}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(-4, 4)] * len(start), options=options).x
    shares = np.array(list(prior.values())) * np.exp(best[:-1])
    shares[shares < min(SMALLEST * shares.sum(), shares.max())] = 0
    accuracy = Y[np.arange(len(Y)), held_out_loss(best, kernels, targets, groups)[2].argmax(axis=1)].mean()
    return {name: float(share) for name, share in zip(prior, shares / shares.sum(), strict=True) if share}, float(
        accuracy
    )


def held_out_loss(
    point: np.ndarray, kernels: np.ndarray, Y: np.ndarray, groups: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Log loss with each group left out, its gradient, and the logits.

    `point` has the logarithms of each kernel's weight and of a factor on the logits.
    """
    *weights, sharpness = np.exp(point)
    G = np.linalg.inv(np.tensordot(weights, kernels, 1) + 1 + RIDGE * np.eye(len(Y)))
    blocks = np.zeros_like(G)
    for rows in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        blocks[np.ix_(rows, rows)] = np.linalg.inv(G[np.ix_(rows, rows)])
    errors = blocks @ (G @ Y)
    logits = sharpness * (Y - errors)
    logs = log_softmax(logits, axis=1)
    d_logits = np.exp(logs) - Y
    back = blocks @ (sharpness * d_logits)
    d_kernel = G @ (back @ Y.T - (groups[:, None] == groups) * (back @ errors.T)) @ G
    return (
        -float((logs * Y).sum()),
        np.append(np.tensordot(kernels, d_kernel) * weights, (d_logits * logits).sum()),
        logits,
    )
