"""Scores for segmentation, attachment, labels and calibration. A link is the pair of its units' first characters."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from statistics import mean
from typing import Any, TypeVar

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..doc import annotations as ann
from ..doc.annotations import Pair, Range, Relation
from .counts import prf, prf_by_label

Scores = dict[str, Any]
Linked = TypeVar("Linked", Pair, Relation)


def coarse(label: str) -> str:
    """A label's class: the part before the first hyphen or dot."""
    return label.split("-")[0].split(".")[0]


def link(pair: Pair | Relation) -> tuple[int, int]:
    return pair.arg1.start_char, pair.arg2.start_char


def _overlap(name: str, sets: Iterable[tuple[set, set]]) -> Scores:
    """Precision, recall and F1 over (found, gold) sets, or None for each if there are no sets."""
    counts = [(len(found & gold), len(found), len(gold)) for found, gold in sets]
    scores = prf(*map(sum, zip(*counts, strict=True))) if counts else dict.fromkeys("prf")
    return {f"{name}_{key}": value for key, value in scores.items()}


def _links(
    found: Sequence[Linked], gold: Sequence[Linked], mark: Callable[[Linked], object] = lambda _: None
) -> tuple[set, set]:
    return {(link(pair), mark(pair)) for pair in found}, {(link(pair), mark(pair)) for pair in gold}


def score_edus(examples: Iterable[Example], **_: Any) -> Scores:
    """EDU starts. Documents without gold EDUs are skipped."""

    def starts(doc: Doc) -> set[int]:
        return {start for start, _ in ann.edu_offsets(doc)}

    return _overlap("edus", ((starts(eg.x), starts(eg.y)) for eg in examples if ann.stored(eg.y)["edus"]))


def score_links(examples: Iterable[Example], **_: Any) -> Scores:
    """Links, and links with their head. A gold link that was never proposed is a miss."""
    both = [(ann.get_pairs(eg.x), ann.gold_pairs(eg.y)) for eg in examples]
    directed = (_links(found, gold, lambda pair: pair.head) for found, gold in both if any(p.head for p in gold))
    return _overlap("links", (_links(found, gold) for found, gold in both if gold)) | _overlap("directed", directed)


def score_relations(examples: Iterable[Example], *, scheme: str = "rst", either: bool = False, **_: Any) -> Scores:
    """Links with their label, and with their coarse class. With `either`, a link's gold labels are alternatives."""
    both = [[[r for r in ann.get_relations(doc) if r.scheme == scheme] for doc in (eg.x, eg.y)] for eg in examples]

    def sets(mark: Callable[[Relation], str]) -> list[tuple[set, set]]:
        labelled = [_links(found, gold, mark) for found, gold in both if gold]
        return [(found, _one_label_a_link(gold, found) if either else gold) for found, gold in labelled]

    return _overlap(scheme, sets(lambda r: r.label)) | _overlap(f"{scheme}_coarse", sets(lambda r: coarse(r.label)))


def _one_label_a_link(gold: set, found: set) -> set:
    """Of a link's gold labels, the one that was found, or else any."""
    return set((dict(gold) | dict(gold & found)).items())


def score_connectives(examples: Iterable[Example], **_: Any) -> Scores:
    """Exact spans. As in DISRPT, each part of a split connective counts by itself."""

    def spans(doc: Doc) -> set[Range]:
        return {span for connective in ann.get_connectives(doc) for span in connective.offsets}

    marked = (eg for eg in examples if ann.stored(eg.y)["connectives"] is not None)
    return _overlap("connectives", ((spans(eg.x), spans(eg.y)) for eg in marked))


def attachment(trees: Iterable[tuple[Sequence[Range], Sequence[Pair], Sequence[Pair]]]) -> float | None:
    """Over (EDUs, gold pairs, found pairs): the share of EDUs with the gold head, the root included.

    A head is named by its unit's first EDU, which is also the head of the unit's later pieces. Where a document has
    several EDUs without a gold head, they are not counted.
    """
    marks = []
    for edus, *sides in trees:
        gold, found = (_unit_heads(ann.edu_heads(edus, pairs)) for pairs in sides)
        marks += [a == b for a, b in zip(gold, found, strict=True) if a is not None or gold.count(None) == 1]
    return mean(map(float, marks)) if marks else None


def _unit_heads(heads: list[tuple[int, bool] | None]) -> list[int | None]:
    owners: list[int] = []
    for i, head in enumerate(heads):
        owners.append(owners[head[0]] if head and head[1] and head[0] < i else i)
    return [owners[head[0]] if head else None for head in heads]


def label_scores(gold: Sequence[str], guesses: Sequence[str]) -> Scores:
    """Accuracy, and F1 for each gold label with its mean; the same for the coarse classes."""
    return either_sense_scores([[label] for label in gold], guesses)


def either_sense_scores(gold: Sequence[Sequence[str]], guesses: Sequence[str]) -> Scores:
    """`label_scores` as is usual on the PDTB: a pair is one decision, and right if it matches any of its senses.

    It counts for the sense that it matches, or else against its first.
    """

    def at_level(level: Callable[[str], str]) -> Scores:
        guessed = [level(guess) for guess in guesses]
        meant = [
            guess if guess in map(level, senses) else level(senses[0])
            for senses, guess in zip(gold, guessed, strict=True)
        ]
        return label_set_scores([{label} for label in meant], [{guess} for guess in guessed])

    return at_level(str) | {f"coarse_{key}": value for key, value in at_level(coarse).items()}


def label_set_scores(gold: Sequence[Collection[str]], guesses: Sequence[Collection[str]]) -> Scores:
    """Accuracy, for which a pair's whole set of labels must be right, and F1 for each gold label with its mean."""
    if not gold:
        return {"acc": None, "macro_f": None, "per_type": None}
    counted = per_label(sorted(set().union(*gold)), gold, guesses)
    per_type = {label: {key: scores[key] for key in "prf"} for label, scores in counted.items()}
    right = sum(set(labels) == set(guessed) for labels, guessed in zip(gold, guesses, strict=True))
    return {"acc": right / len(gold), "macro_f": mean(s["f"] for s in per_type.values()), "per_type": per_type}


def per_label(
    labels: Iterable[str], gold: Sequence[Collection[str]], guesses: Sequence[Collection[str]]
) -> dict[str, dict[str, float]]:
    """Each label's precision, recall, F1 and gold count, from each pair's gold and guessed labels."""
    right = (label for true, guessed in zip(gold, guesses, strict=True) for label in true if label in guessed)
    return prf_by_label(labels, right, chain.from_iterable(guesses), chain.from_iterable(gold))


def reliability(scores: Sequence[float], right: Sequence[bool]) -> list[tuple[float, float, int]]:
    """For the scores nearest to each tenth: their mean, the share that were right, and their number."""
    values, marks = np.array(scores), np.array(right)
    bins = [np.round(values * 10) == tenth for tenth in range(11)]
    return [(float(values[b].mean()), float(marks[b].mean()), int(b.sum())) for b in bins if b.any()]


@registry.scorers("discsemi.segmenter_scorer.v1")
def make_segmenter_scorer() -> Callable[..., Scores]:
    return score_edus


@registry.scorers("discsemi.pairs_scorer.v1")
def make_pairs_scorer() -> Callable[..., Scores]:
    return score_links


@registry.scorers("discsemi.classifier_scorer.v1")
def make_classifier_scorer() -> Callable[..., Scores]:
    return score_relations


@registry.scorers("discsemi.connectives_scorer.v1")
def make_connectives_scorer() -> Callable[..., Scores]:
    return score_connectives
