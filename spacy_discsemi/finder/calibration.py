"""Scores that are the chance that a finding's label and head are right, by Platt's scaling on held-out examples."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from ..doc.findings import Finding


class Calibration(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0
    threshold: float = 0.5  # the least score of a finding that is reported

    def __call__(self, chance: float) -> float:
        return float(expit(self.slope * _odds(chance) + self.shift))

    def apply(self, found: Iterable[Finding], threshold: float | None = None) -> list[Finding]:
        """The findings with calibrated scores that reach `threshold`, or else this calibration's own."""
        least = self.threshold if threshold is None else threshold
        scored = (replace(finding, score=round(self(finding.score), 4)) for finding in found)
        return [finding for finding in scored if finding.score >= least]


def calibrate(chances: Sequence[float], right: Sequence[bool], truths: int) -> Calibration:
    """From the network's chances for its findings, whether each was right, and how many there were to find."""
    odds, signs = _odds(np.array(chances)), np.where(right, 1, -1)

    def loss(line: np.ndarray) -> float:
        prior = (line[0] - 1) ** 2 + line[1] ** 2 / 4  # so that a few examples change little
        return prior - log_expit(signs * (line[0] * odds + line[1])).sum()

    slope, shift = minimize(loss, [1.0, 0.0], bounds=[(0.05, None), (None, None)]).x.tolist()
    hits = (signs[np.argsort(-odds)] > 0).cumsum()
    best_f1 = (2 * hits / (np.arange(1, len(hits) + 1) + truths)).max(initial=0)
    # Calibrated scores give the best F1 when they are cut at half of it (Lipton et al. 2014).
    return Calibration(slope, shift, max(float(best_f1) / 2, 0.1))


def _odds(chance: float | np.ndarray) -> np.ndarray:
    return logit(np.clip(chance, 1e-4, 1 - 1e-4))
