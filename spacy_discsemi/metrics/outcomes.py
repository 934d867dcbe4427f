"""Precision, recall and F1 from raw text, with their intervals and examples of the errors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..doc.findings import Finding
from .counts import f_score, prf, prf_by_label
from .findings import match
from .intervals import Interval, interval, resample

LISTED = 6  # misses, and false findings
QUOTED = ("arg1", "arg2", "roles")

Matcher = Callable[[list[Finding], list[Finding]], list[int | None]]


class Compared(NamedTuple):
    """One text's gold findings, and a model's."""

    name: str
    gold: list[Finding]
    found: list[Finding]  # the surest first
    start: int = 0  # the text's offset in the document of that name
    group: str = ""  # texts that share one are drawn together by the bootstrap


class Outcome(NamedTuple):
    """A gold finding and whether it was found, or a model's and whether it is right."""

    finding: Finding
    document: str
    group: int  # such as its document; the bootstrap draws these
    matched: bool
    start: int = 0  # the offset of the finding's Doc in the document


def outcomes(texts: Sequence[Compared], matcher: Matcher = match) -> tuple[list[Outcome], list[Outcome]]:
    """Those of the gold findings, and of the model's."""
    gold, found = [], []
    numbers: dict[str | int, int] = {}
    for position, (name, truths, guesses, start, group) in enumerate(texts):
        number = numbers.setdefault(group or position, position)
        matches = matcher(truths, guesses)
        hits = set(matches)
        gold += [Outcome(finding, name, number, i in hits, start) for i, finding in enumerate(truths)]
        found += [Outcome(f, name, number, i is not None, start) for f, i in zip(guesses, matches, strict=True)]
    return gold, found


def score_parts(texts: Sequence[Compared]) -> dict[str, Any]:
    """The scores of the findings' "heads", of "complete" findings, and of each of the "roles"."""
    roles = dict.fromkeys(role for text in texts for finding in text.gold + text.found for role in finding.roles)
    return {
        "heads": figures(*outcomes(texts), len(texts)),
        "complete": figures(*outcomes(texts, partial(match, complete=True)), len(texts)),
        "roles": {role: _score_role(texts, role) for role in roles},
    }


def _score_role(texts: Sequence[Compared], role: str) -> dict[str, float]:
    """A role is right if it matches, and so do its finding's label and head."""
    right = sum(i is not None for text in texts for i in match(text.gold, text.found, role=role))
    found = sum(role in finding.roles for text in texts for finding in text.found)
    gold = sum(role in finding.roles for text in texts for finding in text.gold)
    return prf(right, found, gold) | {"count": gold}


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
        "spans1": [[outcome.start + edge for edge in piece] for piece in first.offsets],
        "spans2": [[outcome.start + edge for edge in piece] for piece in last.offsets],
        "arg1": first.text,
        "arg2": "" if first == last else last.text,
        "roles": {name: unit.text for name, unit in finding.roles.items()},
    }
