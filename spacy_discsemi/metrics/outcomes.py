"""Precision, recall and F1 from raw text, with their intervals and examples of the errors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..doc.annotations import Relation
from .counts import f_score, prf_by_label
from .intervals import Interval, interval, resample

LISTED = 6  # misses, and false findings


class Outcome(NamedTuple):
    """A gold relation and whether it was found, or a finding and whether it is right."""

    relation: Relation
    document: str
    group: int  # such as its document; the bootstrap draws these
    matched: bool


def score_outcomes(gold: Sequence[Outcome], found: Sequence[Outcome], groups: int) -> dict[str, Any]:
    """The examples of errors quote their arguments, under "arg1" and "arg2"."""
    right, guesses, truths = _counts(gold, found, groups)
    hits = [outcome.relation.label for outcome in found if outcome.matched]
    guessed = [outcome.relation.label for outcome in found]
    true = [outcome.relation.label for outcome in gold]
    misses = [outcome for outcome in gold if not outcome.matched]
    false = sorted((outcome for outcome in found if not outcome.matched), key=lambda o: -o.relation.score)
    return {
        "relations": len(gold),
        "found": len(found),
        "p": interval(right / np.maximum(guesses, 1), len(found)) | ({} if found else {"high": 1.0}),
        "r": interval(right / np.maximum(truths, 1), len(gold)),
        "f": interval(_f_scores(gold, found, groups), (len(found) + len(gold) + 1) // 2),
        "labels": prf_by_label(sorted({*true, *guessed}), hits, guessed, true),
        "misses": [_example(outcome) for outcome in misses[:: max(len(misses) // LISTED, 1)][:LISTED]],
        "false": [_example(outcome) | {"score": outcome.relation.score} for outcome in false[:LISTED]],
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
    relation = outcome.relation
    return {
        "document": outcome.document,
        "label": relation.label,
        "spans1": [list(piece) for piece in relation.arg1.offsets],
        "spans2": [list(piece) for piece in relation.arg2.offsets],
        "arg1": relation.arg1.text,
        "arg2": "" if relation.arg1 == relation.arg2 else relation.arg2.text,
    }
