"""How good the finder is, from the random passages alone, which it read before the user did."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..doc.findings import as_finding
from ..metrics.findings import match_relations
from ..metrics.outcomes import Outcome, gain, score_outcomes
from .cards import Card, CardRelation, bare_doc, relations

FEWEST = 5  # relations, below which there is no estimate
RECENT = 30  # relations that an estimate rests on, even if that takes it back to much smaller finders
WORTH_IT = 0.03  # the least gain in F1, from twice the labels, that is worth the work


def estimate(finished: Iterable[Card]) -> dict[str, Any] | None:
    """Precision and recall over the latest random passages, and the gain in F1 over finders with half the labels."""
    trials = [(card, card.prediction) for card in finished if card.prediction]
    trials.sort(key=lambda trial: -trial[1].learned)
    recent, count = [], 0
    for card, prediction in trials:
        if count < RECENT or 2 * prediction.learned > trials[0][1].learned:
            recent.append((card, prediction))
            count += len(card.accepted)
    if count < FEWEST:
        return None
    scores = score_outcomes(*_outcomes([(card, prediction.links) for card, prediction in recent]), len(recent))
    paired = [(card, both.links, both.halved) for card, both in recent if both.halved is not None]
    return {
        "passages": len(recent),
        "relations": count,
        "learned": [recent[-1][1].learned, recent[0][1].learned],
        "precision": scores["p"] if scores["found"] else None,
        "recall": scores["r"],
        **_trend(paired),
    }


def _trend(paired: Sequence[tuple[Card, Sequence[CardRelation], Sequence[CardRelation]]]) -> dict[str, Any]:
    if sum(len(card.accepted) for card, *_ in paired) < 3 * FEWEST:
        return {"gain": None, "pays": None}
    whole = _outcomes([(card, links) for card, links, _ in paired])
    halved = _outcomes([(card, links) for card, _, links in paired])
    change = gain(whole, halved, len(paired))
    if change["low"] > 0:
        return {"gain": change, "pays": True}
    # Two finders that find next to nothing agree too, and then the interval has no width.
    is_level = change["high"] < WORTH_IT and sum(outcome.matched for outcome in whole[0]) >= 3 * FEWEST
    return {"gain": change, "pays": False if is_level else None}


def _outcomes(trials: Sequence[tuple[Card, Sequence[CardRelation]]]) -> tuple[list[Outcome], list[Outcome]]:
    marked, found = [], []
    for number, (card, links) in enumerate(trials):
        doc = bare_doc(card.passage.text)
        gold, guesses = relations(card.accepted, doc), relations([link for link in links if link.label], doc)
        matches = match_relations(gold, guesses)
        marked += [Outcome(as_finding(r), "", number, i in matches) for i, r in enumerate(gold)]
        found += [Outcome(as_finding(r), "", number, i is not None) for r, i in zip(guesses, matches, strict=True)]
    return marked, found
