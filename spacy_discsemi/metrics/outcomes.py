"""Precision, recall and F1 from raw text, with their intervals and examples of the errors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..doc.findings import Finding
from .counts import f_score, prf_by_label
from .intervals import Interval, interval, resample

LISTED = 6  # misses, and false findings
QUOTED = ("arg1", "arg2", "roles")


class Outcome(NamedTuple):
    """A gold finding and whether it was found, or a model's and whether it is right."""

    finding: Finding
    document: str
    group: int  # such as its document; the bootstrap draws these
    matched: bool


def score_outcomes(gold: Sequence[Outcome], found: Sequence[Outcome], groups: int) -> dict[str, Any]:
    """`figures`, with the counts and with examples of the errors, which quote the text under the keys `QUOTED`."""
    misses = [outcome for outcome in gold if not outcome.matched]
    false = sorted((outcome for outcome in found if not outcome.matched), key=lambda o: -o.finding.score)
    return {
        "relations": len(gold),
        "found": len(found),
        **figures(gold, found, groups),
        "misses": [_example(outcome) for outcome in misses[:: max(len(misses) // LISTED, 1)][:LISTED]],
        "false": [_example(outcome) | {"score": outcome.finding.score} for outcome in false[:LISTED]],
    }


def figures(gold: Sequence[Outcome], found: Sequence[Outcome], groups: int) -> dict[str, Any]:
    """Precision, recall and F1 with their intervals, and by label."""
    right, guesses, truths = _counts(gold, found, groups)
    hits = [outcome.finding.label for outcome in found if outcome.matched]
    guessed = [outcome.finding.label for outcome in found]
    true = [outcome.finding.label for outcome in gold]
    return {
        "p": interval(right / np.maximum(guesses, 1), len(found)) | ({} if found else {"high": 1.0}),
        "r": interval(right / np.maximum(truths, 1), len(gold)),
        "f": interval(_f_scores(gold, found, groups), (len(found) + len(gold) + 1) // 2),
        "labels": prf_by_label(sorted({*true, *guessed}), hits, guessed, true),
    }


def gain(
    ours: tuple[Sequence[Outcome], Sequence[Outcome]], theirs: tuple[Sequence[Outcome], Sequence[Outcome]], groups: int
) -> Interval:
    """The difference in F1 between two models, each with its gold and found outcomes."""
    return interval(_f_scores(*ours, groups) - _f_scores(*theirs, groups))


def _counts(gold: Sequence[Outcome], found: Sequence[Outcome], groups: int) -> np.ndarray:
    """Right findings, findings and gold relations, in each resample."""
    sides = [outcome for outcome in found if outcome.matched], found, gold
    counts = [np.bincount(np.array([outcome.group for outcome in side], dtype=int), minlength=groups) for side in sides]
    return np.array(counts) @ resample(groups).T


def _f_scores(gold: Sequence[Outcome], found: Sequence[Outcome], groups: int) -> np.ndarray:
    return f_score(*_counts(gold, found, groups))


def _example(outcome: Outcome) -> dict[str, Any]:
    """The arguments are the first and the last role in the text."""
    finding = outcome.finding
    units = sorted(finding.roles.values(), key=lambda unit: unit.start_char)
    first, last = units[0], units[-1]
    return {
        "document": outcome.document,
        "label": finding.label,
        "spans1": [list(piece) for piece in first.offsets],
        "spans2": [list(piece) for piece in last.offsets],
        "arg1": first.text,
        "arg2": "" if first == last else last.text,
        "roles": {name: unit.text for name, unit in finding.roles.items()},
    }
