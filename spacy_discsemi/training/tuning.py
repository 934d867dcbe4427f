"""Tuning a network in rounds, of which held-out passages choose the number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from math import sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from ..doc.examples import Example
from ..finder import NetworkFinder, Schedule
from ..finder.calibration import Calibration, calibrate
from ..metrics.counts import prf
from ..metrics.findings import match
from ..metrics.outcomes import Compared, Matcher, outcomes
from ..progress import Track
from .holding_out import Folds, count, others, size
from .passages import Passage

SILENT = 1 / 3  # the greatest share of a round's words that passages without findings get
PASSES = 8  # the most that a round makes over the passages
PER_ROUND = 150  # findings that allow a further round after the second
ROW = 0.1  # what a row counts in calibration. Most guesses in its context are right, unlike those in other text
UNCALIBRATED = Calibration()


@dataclass(frozen=True)
class Plan:
    """A round reads `words` times the root of the number of findings, and each passage with a finding at least once.

    The calibration lies between `prior`, which weighs as much as `trust` held-out findings, and what those say.
    """

    rounds: int = 6  # at most
    words: int = 5000
    rate: float = 4e-3
    dropout: float = 0.15
    batch_words: int = 400
    prior: Calibration = UNCALIBRATED
    trust: int = 5
    tested: int = 40  # findings, until which further folds are held out


class Tuned(NamedTuple):
    """What held-out passages showed. There are no texts if the examples were too few to hold any out."""

    rounds: int
    held: list[Passage]
    folds: int
    texts: list[Compared]  # with the findings that reach the threshold


class Quality(NamedTuple):
    """F1."""

    heads: float
    complete: float

    @property
    def mean(self) -> float:
        return (self.heads + self.complete) / 2


def tune(finder: NetworkFinder, passages: Sequence[Passage], folds: Folds, plan: Plan, track: Track) -> Tuned:
    """Hold out folds to choose the rounds and the calibration, and then learn from all passages."""
    start, rounds = finder.to_bytes(), min(plan.rounds, 2 + count(passages) // PER_ROUND)
    held: list[Passage] = []
    texts: list[Compared] = []
    used = 0
    for part in folds.parts:
        if count(held) >= plan.tested:
            break
        rest = others(passages, part, by_document=folds.by_document)
        finder.from_bytes(start)
        if used:
            _learn(finder, rest, plan, track(range(rounds), "Testing on further examples"))
            texts += compared(finder, part, threshold=0)
        else:
            rounds, texts = _until_no_gain(
                finder, rest, part, plan, track(range(rounds), "Testing on held-out examples")
            )
        held, used = held + part, used + 1
    _learn(finder.from_bytes(start), passages, plan, track(range(rounds), "Learning from all examples"))
    finder.calibration = calibration_of(texts, held, plan)
    return Tuned(rounds, held, used, reported(texts, finder.calibration))


def _until_no_gain(
    finder: NetworkFinder, passages: Sequence[Passage], held: Sequence[Passage], plan: Plan, rounds: Iterable[int]
) -> tuple[int, list[Compared]]:
    """How many rounds to keep, and all that is found in the held-out passages after them."""
    kept: tuple[int, list[Compared]] = 0, []
    best = -1.0
    for number in rounds:
        learn_round(finder, passages, plan, number)
        texts = compared(finder, held, threshold=0)
        score = quality(reported(texts, calibration_of(texts, held, plan))).mean
        if score > best - noise(held):
            kept = number + 1, texts
        if score <= best:
            break
        best = score
    return kept


def _learn(finder: NetworkFinder, passages: Sequence[Passage], plan: Plan, rounds: Iterable[int]) -> None:
    for number in rounds:
        learn_round(finder, passages, plan, number)


def learn_round(finder: NetworkFinder, passages: Sequence[Passage], plan: Plan, number: int) -> None:
    """It leaves the finder uncalibrated. Each round draws other passages without findings."""
    marked, silent = [p for p in passages if p.example.findings], [p for p in passages if not p.example.findings]
    share, random = min(size(silent) / max(size(passages), 1), SILENT), Random(number)
    words = max(min(plan.words * sqrt(count(passages)), PASSES * size(passages)), size(marked) / (1 - share))
    examples = _drawn(marked, words * (1 - share), random) + _drawn(silent, words * share, random)
    finder.fit(examples, Schedule(1, plan.rate, plan.dropout, plan.batch_words, seed=number))


def _drawn(passages: Sequence[Passage], words: float, random: Random) -> list[Example]:
    """About that many words. No passage comes again before all have come."""
    drawn = []
    for passage in cycle(random.sample(passages, len(passages))):
        if words < 1:
            break
        drawn.append(passage.example)
        words -= passage.size
    return drawn


def compared(finder: NetworkFinder, passages: Sequence[Passage], threshold: float | None = None) -> list[Compared]:
    found = finder.predict([passage.example.doc for passage in passages], threshold=threshold)
    return [
        Compared(p.title, p.findings, sorted(own, key=lambda f: -f.score), p.start)
        for p, own in zip(passages, found, strict=True)
    ]


def calibration_of(texts: Sequence[Compared], held: Sequence[Passage], plan: Plan) -> Calibration:
    """From all that an uncalibrated finder found in the held-out passages."""
    gold, found = outcomes(texts)
    fitted = calibrate([one.finding.score for one in found], [one.matched for one in found], len(gold))
    evidence = sum(len(passage.findings) * (1 if passage.example.whole else ROW) for passage in held)
    return Calibration(*np.average([fitted, plan.prior], axis=0, weights=[evidence, plan.trust]).tolist())


def reported(texts: Sequence[Compared], calibration: Calibration) -> list[Compared]:
    """The texts as a finder with that calibration would have left them."""
    return [text._replace(found=calibration.apply(text.found)) for text in texts]


def noise(held: Sequence[Passage]) -> float:
    """A difference in F1 on these passages that may well be chance."""
    return 0.25 / sqrt(max(count(held), 1))


def quality(texts: Sequence[Compared]) -> Quality:
    def f_score(matcher: Matcher) -> float:
        gold, found = outcomes(texts, matcher)
        return prf(sum(outcome.matched for outcome in found), len(found), len(gold))["f"]

    return Quality(f_score(match), f_score(partial(match, complete=True)))
