"""How good a finder is, from cross-validation. Everything but the calibration is chosen inside the folds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...doc.examples import finding_of
from ...doc.findings import Finding
from ...doc.rows import SEPARATOR
from ...linear.logistic import Linear, Method, decide, probabilities
from ...metrics.counts import f_score
from ...metrics.intervals import Interval, interval, resample
from ...metrics.outcomes import Outcome, gain, score_outcomes
from ...metrics.scoring import per_label
from .arrays import Arrays
from .fitting import Fitter, Trial

LISTED = 8  # confusions and doubtful rows
MEASURES = ("accuracy", "macro_f")


@dataclass(frozen=True)
class Validation:
    """What cross-validation showed of a finder that has just been fitted."""

    _fitter: Fitter
    _method: Method
    _linears: dict[int, Linear]  # for each fold
    _trial: Trial

    def found(self) -> dict[Doc, list[Finding]]:
        """For the Doc of an example, what a finder that never saw it found there, the surest first."""
        found: dict[Doc, list[Finding]] = {}
        scored = zip(self._trial.findings, self._trial.scores.tolist(), strict=True)
        for (guess, text, *_), score in sorted(scored, key=lambda both: -both[1]):
            finding = replace(finding_of(guess.pair, guess.label), score=score, source="model")
            found.setdefault(self._fitter.data.examples[text].doc, []).append(finding)
        return found

    def report(self) -> dict[str, Any]:
        """It takes further fits. "findings" is None without annotated documents."""
        return _report(self._fitter, self._method, self._linears, self._trial)


def _report(fitter: Fitter, method: Method, linears: dict[int, Linear], trial: Trial) -> dict[str, Any]:
    assert fitter.labeller.linear is not None
    data, scheme = fitter.data, fitter.labeller.scheme
    everything = np.ones(len(data.folds), dtype=bool)
    half = _half_of_groups(data)

    def guesses_of(linears: dict[int, Linear]) -> np.ndarray:
        return decide(fitter.held_out_logits(linears)[1], multi=scheme.multi, none=scheme.none)

    halved = fitter.fold_linears("Halving the examples", method, half)
    guesses, bootstrap = guesses_of(linears), _Bootstrap(data.Y, data.groups)
    chances = probabilities(fitter.held_out_logits(linears)[0] / scheme.temperature, multi=scheme.multi)
    commonest = Counter(data.labels).most_common(1)[0][0]
    majority = bootstrap.scores(np.tile(np.isin(scheme.labels, commonest), (len(data.pairs), 1)))
    gold, guessed = ([np.array(scheme.labels)[row].tolist() for row in table] for table in (data.Y, guesses))
    names = [SEPARATOR.join(labels) for labels in guessed]
    report: dict[str, Any] = {
        "rows": len(data.pairs),
        "documents": len({example.name for example in data.examples} - {""}),
        "by_document": data.by_document,
        "folds": len(linears),
        **bootstrap.scores(guesses),
        "majority": {"label": SEPARATOR.join(commonest), **{key: majority[key]["value"] for key in MEASURES}},
        "labels": per_label(scheme.labels, gold, guessed),
        "confusions": _confusions(data, names),
        "doubtful": _doubtful(data, names, chances, guesses),
        "more_labels": bootstrap.gain(guesses, guesses_of(halved)),
        "raw_text": {},
        "findings": None,
        "shares": fitter.labeller.linear.shares,
    }
    if fitter.labeller.structural.theta or (fitter.raw and method.self_training):
        plain = replace(method, without=(*method.without, "theta"), self_training=False)
        report["raw_text"] = bootstrap.gain(
            guesses, guesses_of(fitter.fold_linears("Leaving out the raw text", plain, everything))
        )
    if (trial.tested & data.whole[data.text_of]).any() and len(linears) > 1:
        report["findings"] = _findings(data, trial, fitter.trial("Searching with half of them", halved, half))
    return report


def _half_of_groups(data: Arrays) -> np.ndarray:
    """Every second group of each fold, by size, so that about half of the examples are kept."""
    count = len(data.folds)
    sizes = np.bincount(data.groups, minlength=count)
    order = np.lexsort((np.random.default_rng(0).random(count), sizes, data.folds))
    return np.isin(np.arange(count), order[::2])


def _findings(data: Arrays, trial: Trial, halved: Trial) -> dict[str, Any]:
    tested = trial.tested & data.whole[data.text_of]
    searched = np.isin(data.folds[data.word_groups], data.folds[data.groups[trial.tested]])
    groups = np.union1d(data.word_groups[searched & data.whole_words], data.groups[tested])

    def outcomes(trial: Trial) -> tuple[list[Outcome], list[Outcome]]:
        found, hits = [], set()
        for held_out, score in zip(trial.findings, trial.scores.tolist(), strict=True):
            if data.whole[held_out.text] and score >= trial.decision.threshold:
                finding = replace(finding_of(held_out.guess.pair, held_out.guess.label), score=round(score, 2))
                group = int(groups.searchsorted(held_out.group))
                found.append(Outcome(finding, data.examples[held_out.text].name, group, held_out.example is not None))
                hits.add((held_out.example, finding.label))
        gold = [
            Outcome(finding_of(data.pairs[i], label), data.examples[data.text_of[i]].name, group, (i, label) in hits)
            for i, group in zip(np.flatnonzero(tested), groups.searchsorted(data.groups[tested]).tolist(), strict=True)
            for label in data.labels[i]
        ]
        return gold, found

    return score_outcomes(*outcomes(trial), len(groups)) | {
        "uncovered": round(float(1 - trial.covered[tested].mean()), 4),
        "more_labels": gain(outcomes(trial), outcomes(halved), len(groups)),
    }


def measures(Y: np.ndarray, guesses: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Accuracy and macro-F1 over the labels that occur, for each row of weights on the rows."""
    right, gold, guessed = (weights @ table for table in (Y & guesses, Y, guesses))
    macro = f_score(right, guessed, gold).sum(axis=1) / (gold > 0).sum(axis=1)
    return np.stack([weights @ (guesses == Y).all(axis=1) / weights.sum(axis=1), macro], axis=1)


class _Bootstrap:
    def __init__(self, Y: np.ndarray, groups: np.ndarray) -> None:
        distinct, index = np.unique(groups, return_inverse=True)
        self.Y, self.weights = Y, resample(len(distinct))[:, index]

    def scores(self, guesses: np.ndarray) -> dict[str, Interval]:
        values = measures(self.Y, guesses, self.weights)
        return {key: interval(column, len(self.Y)) for key, column in zip(MEASURES, values.T, strict=True)}

    def gain(self, guesses: np.ndarray, others: np.ndarray) -> dict[str, Interval]:
        values = measures(self.Y, guesses, self.weights) - measures(self.Y, others, self.weights)
        return {key: interval(column) for key, column in zip(MEASURES, values.T, strict=True)}


def _confusions(data: Arrays, guesses: Sequence[str]) -> list[dict[str, Any]]:
    both = zip(map(SEPARATOR.join, data.labels), guesses, strict=True)
    wrong = Counter((label, guess) for label, guess in both if label != guess)
    return [{"label": label, "guess": guess, "count": count} for (label, guess), count in wrong.most_common(LISTED)]


def _doubtful(data: Arrays, names: Sequence[str], chances: np.ndarray, guesses: np.ndarray) -> list[dict[str, Any]]:
    """The rows whose own label a model that never saw them finds least likely beside its guess."""
    Y = data.Y
    given, guessed = (np.where(table, chances, 1).min(axis=1) for table in (Y, guesses))
    learnable = ~(Y & (Y.sum(axis=0) == 1)).any(axis=1)
    order = np.argsort(given - guessed, kind="stable")
    return [
        {
            "row": data.places[i],
            "label": SEPARATOR.join(data.labels[i]),
            "guess": names[i],
            "score": round(float(guessed[i]), 2),
        }
        for i in order[((guessed > given) & learnable)[order]][:LISTED]
    ]
