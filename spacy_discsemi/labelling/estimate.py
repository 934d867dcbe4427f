"""How good the finder is, from the random passages alone, which it read before the user did."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..metrics.outcomes import Outcome, gain, score_outcomes
from .cards import Card, CardFinding, bare_doc, matches, placed

FEWEST = 5  # findings, below which there is no estimate
RECENT = 30  # findings that an estimate rests on, even if that takes it back to much smaller finders
WORTH_IT = 0.03  # the least gain in F1, from twice the labels, that is worth the work


def estimate(finished: Iterable[Card], *, by_head: bool = False) -> dict[str, Any] | None:
    """Precision and recall over the latest random passages, and the gain in F1 over finders with half the labels."""
    trials = [(card, card.prediction) for card in finished if card.prediction]
    trials.sort(key=lambda trial: -trial[1].learned)
    recent, count = [], 0
    for card, prediction in trials:
        if count < RECENT or 2 * prediction.learned >= trials[0][1].learned:
            recent.append((card, prediction))
            count += len(card.accepted)
    if count < FEWEST:
        return None
    scores = score_outcomes(
        *_outcomes([(card, prediction.findings) for card, prediction in recent], by_head), len(recent)
    )
    paired = [(card, both.findings, both.halved) for card, both in recent if both.halved is not None]
    return {
        "passages": len(recent),
        "findings": count,
        "learned": [recent[-1][1].learned, recent[0][1].learned],
        "precision": scores["p"] if scores["found"] else None,
        "recall": scores["r"],
        **_trend(paired, by_head),
    }


def _trend(
    paired: Sequence[tuple[Card, Sequence[CardFinding], Sequence[CardFinding]]], by_head: bool
) -> dict[str, Any]:
    if sum(len(card.accepted) for card, *_ in paired) < 3 * FEWEST:
        return {"gain": None, "pays": None}
    whole = _outcomes([(card, found) for card, found, _ in paired], by_head)
    halved = _outcomes([(card, found) for card, _, found in paired], by_head)
    change = gain(whole, halved, len(paired))
    if change["low"] > 0:
        return {"gain": change, "pays": True}
    # Two finders that find next to nothing agree too, and then the interval has no width.
    is_level = change["high"] < WORTH_IT and sum(outcome.matched for outcome in whole[0]) >= 3 * FEWEST
    return {"gain": change, "pays": False if is_level else None}


def _outcomes(
    trials: Sequence[tuple[Card, Sequence[CardFinding]]], by_head: bool
) -> tuple[list[Outcome], list[Outcome]]:
    marked, found = [], []
    for number, (card, predicted) in enumerate(trials):
        doc = bare_doc(card.passage.text)
        gold, guesses = placed(card.accepted, doc), placed((finding for finding in predicted if finding.label), doc)
        hits = matches(gold, guesses, by_head=by_head)
        marked += [Outcome(finding, "", number, i in hits) for i, finding in enumerate(gold)]
        found += [Outcome(finding, "", number, i is not None) for finding, i in zip(guesses, hits, strict=True)]
    return marked, found
