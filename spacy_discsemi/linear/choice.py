"""A conditional logit model: of each group of options, one is taken or none. An option is taken as one of some kinds.

Options share parts, as the pairs of a sentence share spans, so a part's features are held and multiplied once.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from .matrices import Matrices, Matrix, Weights, apply, count, narrow, used_columns

STEPS = 80
BIAS = 10.0  # the deviation that is expected of the bias


class Term(NamedTuple):
    """A summand of the options' scores. Each option uses a few rows of `sources`, each with one column of weights.

    Its first rows also have a column for each kind. Spreads are deviations of weights, relative to their source's.
    """

    sources: Matrices
    rows: np.ndarray  # a row of indices for each option
    columns: np.ndarray  # likewise
    spreads: Sequence[float] = (1.0,)  # of each column
    kind_spreads: Sequence[float] = ()  # for each of the first rows

    @classmethod
    def plain(cls, sources: Matrices) -> "Term":
        """An option for each row."""
        rows = np.arange(count(sources))[:, None]
        return cls(sources, rows, np.zeros_like(rows))

    def by_kind(self, kinds: int) -> list[slice]:
        """Where the columns of the kinds lie, for each of the first rows. A single kind needs none."""
        starts = len(self.spreads) + kinds * np.arange(len(self.kind_spreads) if kinds > 1 else 0)
        return [slice(start, start + kinds) for start in starts]

    def scores(self, products: np.ndarray, kinds: int) -> np.ndarray:
        """A score for each option and kind, from the products of each row with each column of weights."""
        scores = products[self.rows, self.columns].sum(axis=1, keepdims=True)
        return scores + sum(
            products[rows, columns] for rows, columns in zip(self.rows.T, self.by_kind(kinds), strict=False)
        )


class Choice(NamedTuple):
    weights: list[Weights]  # for each term
    biases: list[np.ndarray]  # for each term's columns
    kinds: int

    def scores(self, terms: Sequence[Term]) -> np.ndarray:
        """Each option's logit against taking none, as any kind."""
        parts = zip(terms, self.weights, self.biases, strict=True)
        scores = sum(term.scores(apply(weights, term.sources) + bias, self.kinds) for term, weights, bias in parts)
        return np.logaddexp.reduce(scores, axis=1, dtype=float)


def get_chances(scores: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each option as each kind, and of none in each group. Groups are numbered from 0."""
    odds = np.exp(np.minimum(scores, 200))
    totals = 1 + np.bincount(groups, odds.sum(axis=1))
    return odds / totals[groups, None], 1 / totals


def get_loss(
    scores: np.ndarray, groups: np.ndarray, targets: np.ndarray, importance: np.ndarray
) -> tuple[float, np.ndarray]:
    """Cross-entropy and its gradient. What a group's `targets` lack of 1 goes to none; `importance` weighs groups."""
    chances, none = get_chances(scores, groups)
    weights = importance[groups, None]
    loss = -importance @ np.log(none) - np.vdot(weights * targets, scores)
    return float(loss), weights * (chances - targets)


def fit_choice(
    terms: Sequence[Term], groups: np.ndarray, targets: np.ndarray, importance: np.ndarray, spreads: Mapping[str, float]
) -> Choice:
    """The likeliest weights under a normal prior. `spreads` has its deviation for each source that is to be used."""
    kinds = targets.shape[1]
    designs = [Design(term, spreads, kinds) for term in terms]
    cuts = np.cumsum([1, *(design.size for design in designs)])
    usual = np.log((targets.sum() + 0.5) / (kinds * importance[groups].sum() + 1))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        bias, *parts = np.split(point, cuts[:-1])
        scores = usual + bias + sum(design.scores(part) for design, part in zip(designs, parts, strict=True))
        loss, d_scores = get_loss(scores, groups, targets, importance)
        pull = np.append(bias / BIAS**2, point[1:])
        gradient = np.concatenate([[d_scores.sum()], *(design.gradient(d_scores) for design in designs)])
        return loss + pull @ point / 2, gradient + pull

    options = {"maxiter": STEPS, "ftol": 1e-4, "maxcor": 6}
    best = minimize(objective, np.zeros(cuts[-1]), jac=True, method="L-BFGS-B", options=options).x
    bias, *parts = np.split(best, cuts[:-1])
    solved = [design.weights(part) for design, part in zip(designs, parts, strict=True)]
    biases = [column_biases for _, column_biases in solved]
    biases[0][: len(terms[0].spreads)] += (usual + bias[0]) / terms[0].rows.shape[1]
    return Choice([weights for weights, _ in solved], biases, kinds)


def fit_binary(sources: Matrices, truth: np.ndarray, spreads: Mapping[str, float]) -> Choice:
    """Logistic regression, in which each row is a group of its own."""
    count = len(truth)
    return fit_choice([Term.plain(sources)], np.arange(count), truth[:, None].astype(float), np.ones(count), spreads)


class Design:
    """A term's features as a dense and a sparse matrix, centred, and scaled so that all weights have one prior."""

    def __init__(self, term: Term, spreads: Mapping[str, float], kinds: int) -> None:
        sources = {name: X for name, X in term.sources.items() if spreads.get(name) and X.shape[1]}
        self.term, self.kinds, rows = term._replace(sources={}), kinds, count(term.sources)
        self.used = {name: used_columns(X) for name, X in sources.items() if sparse.issparse(X)}
        self.widths = {name: X.shape[1] for name, X in sources.items() if name not in self.used}
        self.dense = np.hstack([*(sources[name] for name in self.widths), np.zeros((rows, 1), "f")])
        self.means = self.dense.sum(axis=0) / max(rows, 1)
        self.means[-1] = -1  # the last feature is a constant
        self.dense -= self.means
        narrowed = [narrow(sources[name], columns) for name, columns in self.used.items()]
        self.sparse: Matrix = sparse.hstack([sparse.csr_array((rows, 0), dtype="f"), *narrowed], "csr")
        source_spreads = [*(spreads[name] for name in self.widths), 1.0, *(spreads[name] for name in self.used)]
        feature_spreads = np.repeat(source_spreads, [*self.widths.values(), 1, *map(len, self.used.values())])
        column_spreads = [*term.spreads, *np.repeat(term.kind_spreads[: len(term.by_kind(kinds))], kinds)]
        self.scales = np.outer(feature_spreads, column_spreads).astype("float32")
        self.size = self.scales.size

    def _split(self, point: np.ndarray) -> list[np.ndarray]:
        return np.split(point.astype("float32").reshape(self.scales.shape) * self.scales, [self.dense.shape[1]])

    def scores(self, point: np.ndarray) -> np.ndarray:
        for_dense, for_sparse = self._split(point)
        return self.term.scores(self.dense @ for_dense + self.sparse @ for_sparse, self.kinds)

    def gradient(self, d_scores: np.ndarray) -> np.ndarray:
        term, shape = self.term, (len(self.dense), self.scales.shape[1])
        cells, d_any = term.rows * shape[1] + term.columns, d_scores.sum(axis=1)
        d_products = np.bincount(cells.ravel(), d_any.repeat(cells.shape[1]), shape[0] * shape[1]).reshape(shape)
        for rows, columns in zip(term.rows.T, term.by_kind(self.kinds), strict=False):
            d_products[:, columns] = np.transpose([np.bincount(rows, d_kind, shape[0]) for d_kind in d_scores.T])
        d_products = d_products.astype("float32")
        return (np.vstack([(d_products.T @ self.dense).T, self.sparse.T @ d_products]) * self.scales).ravel()

    def weights(self, point: np.ndarray) -> tuple[Weights, np.ndarray]:
        """The weights for the features as they were given, and each column's bias."""
        for_dense, for_sparse = self._split(point)
        widths = self.widths | {name: len(columns) for name, columns in self.used.items()}
        pieces = np.split(np.vstack([for_dense[:-1], for_sparse]), np.cumsum(list(widths.values()), dtype=int))
        weights = {name: (self.used.get(name), W) for name, W in zip(widths, pieces, strict=False)}
        return weights, -self.means @ for_dense
