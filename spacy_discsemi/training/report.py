"""How good a classifier is, from cross-validation. Everything that is chosen is chosen inside the folds.

The report names rows by their place and holds none of their text, since it travels with the model.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import binomtest

from ..features.evidence import name_vectors, texts_of
from ..linear.logistic import Method, decide, fit, probabilities
from ..linear.matrices import Matrices, take
from ..pipeline.linear import NONE, SEPARATOR
from ..progress import Track
from .examples import Labelled, pair_id

FOLDS = 5
RESAMPLES = 1000
LISTED = 8  # confusions and doubtful rows
MEASURES = ("accuracy", "macro_f")


def groups_of(rows: Sequence[Labelled]) -> tuple[np.ndarray, bool]:
    """A number for each row that is held out with its like, and whether those are documents or repeats of one pair."""
    by_document = len({row.document for row in rows} - {""}) >= FOLDS
    numbers: dict[str, int] = {}
    keys = (row.document if by_document and row.document else pair_id(texts_of(row.pair)) for row in rows)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys]), by_document


def folds_of(groups: np.ndarray) -> np.ndarray:
    """A fold for each row. The largest groups go first, each to the smallest fold."""
    sizes, loads = np.bincount(groups), np.zeros(FOLDS)
    order = np.random.default_rng(0).permutation(len(sizes))
    folds = np.zeros(len(sizes), dtype=int)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return folds[groups]


def measures(Y: np.ndarray, guesses: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Accuracy and macro-F1 over the labels that occur, for each row of weights on the rows."""
    right, gold, guessed = (weights @ table for table in (Y & guesses, Y, guesses))
    macro = (2 * right / np.maximum(gold + guessed, 1)).sum(axis=1) / (gold > 0).sum(axis=1)
    return np.stack([weights @ (guesses == Y).all(axis=1) / weights.sum(axis=1), macro], axis=1)


def cross_validate(
    rows: Sequence[Labelled],
    labels: Sequence[str],
    sources: Matrices,
    Y: np.ndarray,
    groups: np.ndarray,
    method: Method,
    raw: Matrices,
    track: Track,
) -> tuple[dict[str, Any], float]:
    """The report, and the temperature that turns held-out logits into probabilities."""
    multi, none = bool((Y.sum(axis=1) > 1).any()), labels.index(NONE) if NONE in labels else None
    folds, everything = folds_of(groups), np.ones(len(Y), dtype=bool)

    def held_out(what: str, own: Method, usable: np.ndarray = everything) -> tuple[np.ndarray, np.ndarray]:
        logits, guesses = np.zeros(Y.shape), np.zeros_like(Y)
        for fold in track([folds == i for i in np.unique(folds)], what):
            known = ~fold & usable
            model = fit(
                take(sources, known), Y[known], groups[known], own, multi=multi, raw=raw, names=name_vectors(labels)
            )
            logits[fold] = model.logits(take(sources, fold))
            guesses[fold] = decide(logits[fold] + model.boost, multi=multi, none=none)
        return logits, guesses

    logits, guesses = held_out("Cross-validating", method)
    temperature = _temperature(logits, Y, multi)
    bootstrap = _Bootstrap(Y, groups)
    half = np.random.default_rng(0).permutation(len(Y)) % 2 == 0
    commonest = Counter(row.labels for row in rows).most_common(1)[0][0]
    majority = bootstrap.scores(np.tile(np.isin(labels, commonest), (len(Y), 1)))
    names = [SEPARATOR.join(np.array(labels)[row]) for row in guesses]
    report = {
        "rows": len(rows),
        "documents": len({row.document for row in rows} - {""}),
        "folds": len(set(folds)),
        **bootstrap.scores(guesses),
        "majority": {"label": SEPARATOR.join(commonest), **{key: majority[key]["value"] for key in MEASURES}},
        "labels": per_label(labels, Y, guesses),
        "confusions": _confusions(rows, names),
        "doubtful": _doubtful(rows, names, probabilities(logits / temperature, multi=multi), Y, guesses),
        "more_labels": bootstrap.gain(guesses, held_out("Halving the labels", method, half)[1]),
        "raw_text": {},
    }
    if "theta" in sources or (raw and method.self_training):
        plain = replace(method, without=(*method.without, "theta"), self_training=False)
        report["raw_text"] = bootstrap.gain(guesses, held_out("Leaving out the raw text", plain)[1])
    return report, temperature


class _Bootstrap:
    """Intervals of 95%, from drawing the groups anew."""

    def __init__(self, Y: np.ndarray, groups: np.ndarray) -> None:
        size = groups.max() + 1
        draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        self.Y, self.weights = Y, np.vstack([np.ones(size), draws]).astype("float32")[:, groups]

    def _summary(self, values: np.ndarray) -> dict[str, dict[str, float]]:
        low, high = np.quantile(values[1:], [0.025, 0.975], axis=0)
        figures = np.stack([values[0], np.minimum(low, values[0]), np.maximum(high, values[0])], axis=1)
        return {
            key: {name: round(float(value), 4) for name, value in zip(("value", "low", "high"), own, strict=True)}
            for key, own in zip(MEASURES, figures, strict=True)
        }

    def scores(self, guesses: np.ndarray) -> dict[str, dict[str, float]]:
        """A few rows that are all right resample to no spread at all, so the interval is at least Wilson's."""
        scores = self._summary(measures(self.Y, guesses, self.weights))
        for own in scores.values():
            wilson = binomtest(round(own["value"] * len(self.Y)), len(self.Y)).proportion_ci(method="wilson")
            own.update(
                low=min(own["low"], round(float(wilson.low), 4)), high=max(own["high"], round(float(wilson.high), 4))
            )
        return scores

    def gain(self, guesses: np.ndarray, others: np.ndarray) -> dict[str, dict[str, float]]:
        return self._summary(measures(self.Y, guesses, self.weights) - measures(self.Y, others, self.weights))


def _temperature(logits: np.ndarray, Y: np.ndarray, multi: bool) -> float:
    """A weak pull towards 1 keeps a handful of rows from making the model sure of everything."""

    def loss(log: float) -> float:
        chances = probabilities(logits / np.exp(log), multi=multi)
        right = np.where(Y, chances, 1 - chances) if multi else chances[Y]
        return float(-np.log(right + 1e-4).sum() + 4 * log**2)

    return float(np.exp(minimize_scalar(loss, bounds=(-1.5, 2), method="bounded").x))


def per_label(labels: Sequence[str], Y: np.ndarray, guesses: np.ndarray) -> dict[str, dict[str, float]]:
    counts = np.stack([(Y & guesses).sum(axis=0), Y.sum(axis=0), guesses.sum(axis=0)], axis=1).tolist()
    return {
        label: {"p": right / max(guessed, 1), "r": right / gold, "f": 2 * right / (gold + guessed), "count": gold}
        for label, (right, gold, guessed) in zip(labels, counts, strict=True)
    }


def _confusions(rows: Sequence[Labelled], guesses: Sequence[str]) -> list[dict[str, Any]]:
    both = ((SEPARATOR.join(row.labels), guess) for row, guess in zip(rows, guesses, strict=True))
    wrong = Counter((label, guess) for label, guess in both if label != guess)
    return [{"label": label, "guess": guess, "count": count} for (label, guess), count in wrong.most_common(LISTED)]


def _doubtful(
    rows: Sequence[Labelled], names: Sequence[str], chances: np.ndarray, Y: np.ndarray, guesses: np.ndarray
) -> list[dict[str, Any]]:
    """The rows whose own label a model that never saw them finds least likely beside its guess."""
    given, guessed = (np.where(table, chances, 1).min(axis=1) for table in (Y, guesses))
    learnable = ~(Y & (Y.sum(axis=0) == 1)).any(axis=1)
    order = np.argsort(given - guessed, kind="stable")
    return [
        {
            "row": rows[i].place,
            "label": SEPARATOR.join(rows[i].labels),
            "guess": names[i],
            "score": round(float(guessed[i]), 2),
        }
        for i in order[((guessed > given) & learnable)[order]][:LISTED]
    ]
