"""Fitting a finder. Its scores are calibrated and its threshold is set on what it finds in held-out text."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...doc.annotations import Pair, Relation
from ...features.pair_features import label_directions
from ...layout import outline
from ...linear.logistic import Linear, Method, fit, probabilities
from ...linear.matrices import Matrices, take
from ...linear.temperature import fit_temperature
from ...metrics.counts import f_score
from ...metrics.findings import match_relations
from ...progress import Track
from .arguments import is_punctuated
from .arrays import Arrays
from .decision import Findings, matched
from .detector import Detector, Targets
from .labeller import Labeller
from .model import Decision, FinderModel, Guess, chances_and_doubts

ENOUGH = 400  # held-out relations, after which no further fold is searched
FEWEST = 20  # relations of annotated documents that calibrate without the help of rows
SURE = 0.3  # the least probability of a teacher's finding whose label is learned
CURVE_SPREADS = np.array([1.0, 0.3, 0.3])  # how far calibration is expected to move each weight


class HeldOut(NamedTuple):
    """A finding in text that the model never saw."""

    guess: Guess
    text: int
    group: int
    example: int | None  # the one that it matches with the right label
    known: bool  # whether the examples tell if it is right


@dataclass
class Trial:
    """What models that were fitted fold by fold found in the other text."""

    findings: list[HeldOut]
    tested: np.ndarray  # which examples were held out
    covered: np.ndarray  # which of those some candidate matches
    decision: Decision

    @property
    def scores(self) -> np.ndarray:
        return self.decision.scores(*chances_and_doubts([finding.guess for finding in self.findings]))


@dataclass
class Fitter:
    """Fits on any part of the examples. `raw` has the features of raw pairs, which serve self-training."""

    labeller: Labeller
    model: FinderModel
    data: Arrays
    raw: Matrices
    track: Track

    def fit_all(self, method: Method) -> None:
        """Fit the labeller and the detectors. Nothing is held out."""
        data = self.data
        self.labeller.linear = self.linear(method, data.chances >= SURE)
        self.model.detectors = self.detectors(data.targets(), np.ones(len(data.reading), dtype=bool))

    def calibrate(self, method: Method) -> tuple[dict[int, Linear], Trial]:
        """Set the scores and the threshold by cross-validation. Returns each fold's labeller, and what was found."""
        data, scheme = self.data, self.labeller.scheme
        everything = np.ones(len(data.folds), dtype=bool)
        self.model.decision = Decision(punctuated=_are_punctuated(data))
        linears = self.fold_linears("Cross-validating the labels", method, everything)
        scheme.temperature = _temperature(self.held_out_logits(linears)[0], data.Y, scheme.multi)
        trial = self.trial("Searching held-out text", linears, everything)
        self.model.decision = trial.decision
        return linears, trial

    def linear(self, method: Method, examples: np.ndarray) -> Linear:
        data, scheme = self.data, self.labeller.scheme
        sources = self.labeller.structural.extended(take(data.sources, examples))
        names = label_directions(scheme.labels, list(scheme.seeds), self.labeller.base.vectors.of_phrases)
        return fit(
            sources, data.Y[examples], data.groups[examples], method, multi=scheme.multi, raw=self.raw, names=names
        )

    def fold_linears(self, what: str, method: Method, usable: np.ndarray) -> dict[int, Linear]:
        """For each fold, a labeller that has seen the `usable` groups of the others."""
        groups, folds = self.data.groups, self.data.folds[self.data.groups]
        return {
            fold: self.linear(method, usable[groups] & (folds != fold))
            for fold in self.track(np.unique(folds).tolist(), what)
        }

    def held_out_logits(self, linears: dict[int, Linear]) -> tuple[np.ndarray, np.ndarray]:
        """Each example's logits from the labeller that never saw it, and the same as they are for a decision."""
        data = self.data
        logits, boosted = np.zeros((2, *data.Y.shape))
        for fold, linear in linears.items():
            examples = data.folds[data.groups] == fold
            logits[examples] = linear.logits(self.labeller.structural.extended(take(data.sources, examples)))
            boosted[examples] = logits[examples] + linear.boost
        return logits, boosted

    def detectors(self, targets: dict[str, Targets], words: np.ndarray) -> dict[str, Detector]:
        usable = {shape: whole.within(words) for shape, whole in targets.items()}
        return {shape: Detector.fit(self.data.reading, kept) for shape, kept in usable.items() if len(kept.related)}

    def trial(self, what: str, linears: dict[int, Linear], usable: np.ndarray) -> Trial:
        """Search each fold with a model that has seen the `usable` groups of the others."""
        data, targets = self.data, self.data.targets()
        labelled = data.whole_words | np.isin(data.reading.scope, data.reading.scope[data.arguments[data.placed]])
        tested, covered = np.zeros((2, len(data.pairs)), dtype=bool)
        guesses: list[tuple[int, int, Guess]] = []
        for fold, linear in self.track(list(linears.items()), what):
            if (tested & data.related).sum() >= ENOUGH:
                break
            held_out, examples = data.folds[data.word_groups] == fold, data.folds[data.groups] == fold
            tested |= examples
            for detector in self.detectors(targets, usable[data.word_groups] & ~held_out).values():
                candidates = detector.proposer.propose(data.reading, held_out & labelled)
                sought = np.flatnonzero(examples & data.placed)
                covered[sought] |= matched(data.reading, data.arguments[sought], candidates.arguments)
                guesses += self._guesses(linear, detector.detect(candidates))
        findings = self._judge(guesses, tested)
        return Trial(findings, tested, covered, self._calibrated(findings, tested))

    def _guesses(self, linear: Linear, findings: Findings) -> list[tuple[int, int, Guess]]:
        """Each finding's text and group, and the finding with its label."""
        data, guesses = self.data, []
        texts = data.text_of_word[findings.arguments[:, 0, 0]]
        order = np.argsort(texts, kind="stable")
        distinct, firsts = np.unique(texts[order], return_index=True)
        for text, rows in zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False):
            reading, offset = data.readings[text], data.offsets[text]
            assert reading is not None
            part = Findings(findings.arguments[rows] - offset, findings.chances[rows])
            labelled = self.model.guess(self.labeller, linear, data.docs[text], reading, part)
            guesses += [(text, int(data.word_groups[offset + guess.word]), guess) for guess in labelled]
        return guesses

    def _judge(self, guesses: list[tuple[int, int, Guess]], tested: np.ndarray) -> list[HeldOut]:
        data, findings = self.data, []
        by_text: dict[int, list[tuple[int, Guess]]] = {}
        for text, group, guess in sorted(guesses, key=lambda entry: -entry[2].chance):
            by_text.setdefault(text, []).append((group, guess))
        for text, entries in by_text.items():
            first, end = data.text_of.searchsorted([text, text + 1]).tolist()
            examples = [(i, label) for i in range(first, end) if tested[i] for label in data.labels[i]]
            gold = [_relation(data.pairs[i], label) for i, label in examples]
            found = [_relation(guess.pair, guess.label) for _, guess in entries]
            judged = zip(entries, match_relations(gold, found), match_relations(gold, found, labels=False), strict=True)
            for (group, guess), right, touched in judged:
                known = data.whole[text] or right is not None or touched is not None
                findings.append(HeldOut(guess, text, group, None if right is None else examples[right][0], known))
        return findings

    def _calibrated(self, findings: list[HeldOut], tested: np.ndarray) -> Decision:
        """Annotated documents decide alone if there are enough of them, since rows are no fair sample of a text."""
        data, whole = self.data, self.data.whole
        counted = whole if (tested & whole[data.text_of]).sum() >= FEWEST else np.ones_like(whole)
        known = [finding for finding in findings if finding.known and counted[finding.text]]
        right = np.array([finding.example is not None for finding in known], dtype=bool)
        evidence = chances_and_doubts([finding.guess for finding in known])
        decision = Decision(_curve(Decision.terms(*evidence), right), punctuated=self.model.decision.punctuated)
        relations = data.Y[tested & data.related & counted[data.text_of]].sum()
        decision.threshold = _threshold(decision.scores(*evidence), right, relations)
        return decision


def _relation(pair: Pair, label: str) -> Relation:
    return Relation(pair.arg1, pair.arg2, label, "custom", head=pair.head)


def _are_punctuated(data: Arrays) -> bool:
    """Whether most arguments that a stop or a comma closes take it in."""
    units = (unit for pair in compress(data.pairs, data.related) for unit in (pair.arg1, pair.arg2))
    habits = [is_punctuated(unit, outline(unit.doc).text) for unit in units]
    return habits.count(True) > habits.count(False)


def _temperature(logits: np.ndarray, Y: np.ndarray, multi: bool) -> float:
    def gold_chances(scaled: np.ndarray) -> np.ndarray:
        chances = probabilities(scaled, multi=multi)
        return np.where(Y, chances, 1 - chances) if multi else chances[Y]

    return fit_temperature(logits, gold_chances)


def _curve(terms: np.ndarray, right: np.ndarray) -> list[float]:
    """Logistic regression that starts from the uncalibrated scores and never turns their order round."""
    start = np.array(Decision().curve)

    def loss(weights: np.ndarray) -> float:
        logits = terms @ weights
        pull = (((weights - start) / CURVE_SPREADS) ** 2).sum() / 2
        return float(np.logaddexp(0, np.where(right, -logits, logits)).sum() + pull)

    return minimize(loss, start, bounds=[(None, None), (0.2, None), (0, None)]).x.tolist()


def _threshold(scores: np.ndarray, right: np.ndarray, relations: int) -> float:
    """Where F1 is highest. With calibrated scores that is at half the best F1, which is steadier than its place.

    It is set a little lower, since the final model has seen more examples than those of the folds.
    """
    order = np.argsort(-scores, kind="stable")
    f_scores = f_score(right[order].cumsum(), np.arange(1, len(order) + 1), relations)
    return round(float(np.clip(0.43 * f_scores.max(initial=0), 0.1, 0.5)), 2)
