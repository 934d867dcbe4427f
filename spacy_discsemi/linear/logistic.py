"""Logistic regression on several sources of features. Y is a table of truth values, a column a label."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, log_softmax, softmax

from .matrices import Matrices, Matrix, Weights, apply, count, stack, take, used_columns
from .mixing import choose_shares, compact, kernel, prior_shares, scales_for

NEVER = -30.0  # the logit of a label that no row has
MOST_IN_KERNEL = 2500  # rows; with more, the regression runs on the features themselves
MOST_DENSE = 400  # directions of the dense sources that it then keeps
MOST_SPARSE = 30_000  # and features of each sparse one
MOST_TO_MIX = 600  # rows that choose the shares


@dataclass(frozen=True)
class Method:
    """How the classifier is fitted."""

    C: float = 50.0  # the inverse strength of regularisation
    balance: float = 2.0  # how far decisions favour rare labels; 0 for not at all
    mix: bool = True  # whether cross-validation adjusts the sources' shares
    k: float | None = None  # if set, x stays unscaled and θx is scaled to k times its length, as in the paper
    names: float = 0.3  # the deviation of the logits that the labels' names contribute, up to a hundred rows
    self_training: bool = False
    without: tuple[str, ...] = ()  # sources to leave out


class Linear(NamedTuple):
    weights: Weights
    bias: np.ndarray
    boost: np.ndarray  # added to the logits for a decision, but not for a probability
    shares: dict[str, float]

    def logits(self, sources: Matrices) -> np.ndarray:
        return np.zeros((count(sources), 1)) + apply(self.weights, sources) + self.bias


def probabilities(logits: np.ndarray, *, multi: bool) -> np.ndarray:
    return expit(logits) if multi else softmax(logits, axis=1)


def decide(logits: np.ndarray, *, multi: bool, none: int | None) -> np.ndarray:
    """The labels of each row: one, or with `multi` all that are likely. `none` is the column that stands alone."""
    chosen = logits.argmax(axis=1)[:, None] == np.arange(logits.shape[1])
    if multi:
        likely = (logits > 0) & (np.arange(logits.shape[1]) != none)
        return np.where(
            likely.any(axis=1, keepdims=True) & ~(chosen & ~likely).any(axis=1, keepdims=True), likely, chosen
        )
    return chosen


def fit(
    sources: Matrices,
    Y: np.ndarray,
    groups: np.ndarray,
    method: Method,
    *,
    multi: bool = False,
    raw: Matrices | None = None,
    names: Matrices | None = None,
) -> Linear:
    """Choose the sources' shares and fit. Rows of one group are held out together; `raw` serves self-training.

    `names` has, for a dense source, a column for each label: the direction in which its name points.
    """
    varied, columns = compact({name: X for name, X in sources.items() if name not in method.without and len(Y)})
    if not varied or len(np.unique(Y, axis=0)) < 2:
        return Linear(
            {}, np.where(Y.any(axis=0), np.log(np.maximum(Y.sum(axis=0), 1)), NEVER), np.zeros(Y.shape[1]), {}
        )
    shares, accuracy = prior_shares(list(varied)), 0.5
    if method.mix and method.k is None and len(set(groups)) > 1:
        rows = np.sort(np.random.default_rng(0).permutation(len(Y))[:MOST_TO_MIX])
        shares, accuracy = choose_shares(take(varied, rows), Y[rows], groups[rows])
    boost = _boost(Y, method.balance, accuracy)
    scales = scales_for(varied, shares) if method.k is None else _paper_scales(varied, method.k)
    model = Linear(*_regress(varied, columns, scales, Y, np.ones(len(Y)), method.C, multi), boost, shares)
    if method.self_training and raw and count(raw) and not multi:
        rows, guesses, weights = _confident(model, raw, Y)
        both = stack([{name: part[name] for name in scales} for part in (sources, take(raw, rows))])
        Y, weights = np.vstack([Y, guesses]), np.append(np.ones(len(Y)), weights)
        model = Linear(*_regress(*compact(both), scales, Y, weights, method.C, multi), boost, shares)
    for name, directions in (names or {}).items():
        if name in model.weights and method.names:
            model = _towards(model, name, sources[name], directions, method.names * min(100 / len(Y), 1) ** 0.5)
    return model


def _towards(model: Linear, name: str, X: np.ndarray, directions: np.ndarray, strength: float) -> Linear:
    extra = strength * directions / ((X @ directions).std(axis=0) + 1e-3 * np.linalg.norm(directions, axis=0) + 1e-9)
    weights = model.weights | {name: (None, (model.weights[name][1] + extra).astype("float32"))}
    return model._replace(weights=weights, bias=model.bias - X.mean(axis=0) @ extra)


def _boost(Y: np.ndarray, balance: float, accuracy: float) -> np.ndarray:
    """A right decision adds to accuracy alike for all labels, and to macro-F1 by the label's rarity; this serves both.

    The less accurate a model is, the less it has to lose by favouring rare labels.
    """
    rarity = len(Y) / Y.any(axis=0).sum() / np.maximum(Y.sum(axis=0), 1)
    return np.log1p(balance * np.clip((1 - accuracy) / max(accuracy, 0.01), 0.75, 5) * rarity)


def _paper_scales(sources: Matrices, k: float) -> dict[str, float]:
    """The paper's equation 5."""
    squares = {name: (X * X).sum(axis=1) for name, X in sources.items()}
    scales = dict.fromkeys(sources, 1.0)
    if (theta := squares.pop("theta", None)) is not None:
        scales["theta"] = float(k * np.sqrt(sum(squares.values())).sum() / np.sqrt(theta).sum())
    return scales


def _confident(model: Linear, raw: Matrices, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The raw rows that are surest of each label, as many in proportion as Y has; together they weigh a fifth of Y."""
    logs = log_softmax(model.logits(raw) + model.boost, axis=1)
    guesses, budget = logs.argmax(axis=1), min(len(logs) // 4, 1000)
    order = np.argsort(-logs.max(axis=1), kind="stable")
    rows = np.concatenate(
        [order[guesses[order] == label][: int(budget * share)] for label, share in enumerate(Y.mean(axis=0))]
    )
    return rows, guesses[rows, None] == np.arange(Y.shape[1]), np.full(len(rows), 0.2 * len(Y) / max(budget, 1))


def _regress(
    sources: Matrices,
    columns: dict[str, np.ndarray],
    scales: dict[str, float],
    Y: np.ndarray,
    weights: np.ndarray,
    C: float,
    multi: bool,
) -> tuple[Weights, np.ndarray]:
    scaled = {name: sources[name] * np.float32(scale) for name, scale in scales.items()}
    solve = _in_kernel if len(Y) <= MOST_IN_KERNEL else _in_features
    solved, bias = solve(scaled, Y, weights, C, multi)
    return {name: (columns.get(name), (W * scales[name]).astype("float32")) for name, W in solved.items()}, bias


def _in_kernel(
    sources: Matrices, Y: np.ndarray, weights: np.ndarray, C: float, multi: bool
) -> tuple[Matrices, np.ndarray]:
    """The same solution as on the features, from a square matrix whose rows have the same products."""
    K = np.sum([kernel(X) for X in sources.values()], axis=0, dtype=float)
    root = linalg.cholesky(K + 1e-3 * K.diagonal().mean() * np.eye(len(K)), lower=True)
    coefficients, bias = _logistic(root, Y, weights, C, multi)
    dual = linalg.solve_triangular(root.T, coefficients)
    solved = {name: X.T @ (dual - dual.mean(axis=0)) for name, X in sources.items()}
    return solved, bias - sum(sources[name].mean(axis=0) @ W for name, W in solved.items())


def _in_features(
    sources: Matrices, Y: np.ndarray, weights: np.ndarray, C: float, multi: bool
) -> tuple[Matrices, np.ndarray]:
    """For many rows: the commoner sparse features, and the leading directions of the dense ones."""
    from sklearn.utils.extmath import randomized_svd  # late, because it is slow to import

    bases, parts = {}, []
    dense = sum(not sparse.issparse(X) for X in sources.values())
    for name, X in sources.items():
        if sparse.issparse(X):
            bases[name] = sparse.eye_array(X.shape[1], format="csc", dtype="float32")[
                :, used_columns(X, 2, MOST_SPARSE)
            ]
        else:
            bases[name] = randomized_svd(X, MOST_DENSE // dense, n_iter=2, random_state=0)[2].T
        parts.append(sparse.csr_array(X @ bases[name]))
    coefficients, bias = _logistic(sparse.hstack(parts, "csr"), Y, weights, C, multi)
    pieces = np.split(coefficients, np.cumsum([part.shape[1] for part in parts])[:-1])
    return {name: basis @ piece for (name, basis), piece in zip(bases.items(), pieces, strict=True)}, bias


def _logistic(X: Matrix, Y: np.ndarray, weights: np.ndarray, C: float, multi: bool) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and a bias for every column of Y, whether or not a row has that label."""
    from sklearn.exceptions import ConvergenceWarning  # late, because it is slow to import
    from sklearn.linear_model import LogisticRegression

    solver, tolerance = ("newton-cg", 2e-3) if sparse.issparse(X) else ("lbfgs", min(1e-3, 0.1 / len(Y)))

    def regression(y: np.ndarray) -> LogisticRegression:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            # Weights stand in for the parameter C, which scikit-learn 1.10 renames.
            return LogisticRegression(solver=solver, tol=tolerance, max_iter=150).fit(X, y, C * weights)

    coefficients, bias = np.zeros((X.shape[1], Y.shape[1])), np.where(Y.any(axis=0), -NEVER * multi, NEVER)
    if multi:
        for label in np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0)):
            fitted = regression(Y[:, label])
            coefficients[:, label], bias[label] = fitted.coef_[0], fitted.intercept_[0]
    else:
        fitted = regression(Y.argmax(axis=1))
        labels = fitted.classes_[-len(fitted.coef_) :]
        coefficients[:, labels], bias[labels] = fitted.coef_.T, fitted.intercept_
    return coefficients, bias
