"""A finder's way from a reading to scored findings: detect, label, calibrate."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from spacy.tokens import Doc

from ...doc.annotations import Pair
from ...features.reading import Reading
from ...linear.logistic import Linear
from .arguments import to_pairs
from .decision import Findings
from .detector import Detector
from .labeller import Labeller

SUREST = 5.0  # bounds the logit of `none`


class Guess(NamedTuple):
    """A finding before calibration."""

    pair: Pair
    label: str
    chance: float  # the product of the detector's and the labeller's probabilities
    related: float  # the detector's alone
    doubt: float  # the labeller's logit of `none`, or 0 if no example has that label
    word: int  # the first of the dependent


@dataclass
class Decision:
    curve: list[float] = field(default_factory=lambda: [0.0, 1.0, 0.5])  # a weight for each of `terms`
    threshold: float = 0.25
    punctuated: bool = False  # whether arguments keep the punctuation that closes them

    def scores(self, chances: np.ndarray, doubts: np.ndarray) -> np.ndarray:
        """The probability that the arguments and the label are right."""
        return expit(self.terms(chances, doubts) @ self.curve)

    @staticmethod
    def terms(chances: np.ndarray, doubts: np.ndarray) -> np.ndarray:
        return np.stack([np.ones(len(chances)), logit(np.clip(chances, 1e-3, 1 - 1e-2)), -doubts], axis=1)


@dataclass
class FinderModel:
    detectors: dict[str, Detector]  # for "pair" and for "unit", where there were such examples
    decision: Decision

    def find(self, labeller: Labeller, doc: Doc, reading: Reading, threshold: float = 0.0) -> list[Guess]:
        """The guesses in a document, less those that no label could lift to the threshold."""
        assert labeller.linear is not None
        guesses = []
        for detector in self.detectors.values():
            arguments, chances = detector.detect(detector.proposer.propose(reading, reading.lettered))
            least_doubt = np.full(len(chances), 0.0 if labeller.scheme.none is None else -SUREST)
            hopeful = self.decision.scores(chances, least_doubt) >= threshold
            findings = Findings(arguments[hopeful], chances[hopeful])
            guesses += self.guess(labeller, labeller.linear, doc, reading, findings)
        return guesses

    def guess(self, labeller: Labeller, linear: Linear, doc: Doc, reading: Reading, findings: Findings) -> list[Guess]:
        """Each finding with its likeliest label or, where a pair may have several, with each likely one."""
        options = {"punctuated": self.decision.punctuated, "directed": labeller.scheme.directed}
        pairs = to_pairs(doc, reading, findings.arguments, **options)
        chosen, chances, doubts = labeller.choose_related(labeller.logits(linear, doc, pairs, reading))
        labels, related, starts = labeller.scheme.labels, findings.chances, findings.arguments[:, 0, 0]
        return [
            Guess(pairs[i], labels[label], related[i] * chances[i, label], related[i], doubts[i], starts[i])
            for i, label in zip(*np.nonzero(chosen), strict=True)
        ]


def chances_and_doubts(guesses: list[Guess]) -> tuple[np.ndarray, np.ndarray]:
    return np.array([guess.chance for guess in guesses]), np.array([guess.doubt for guess in guesses])
