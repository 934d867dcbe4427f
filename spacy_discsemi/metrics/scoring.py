"""Scores for segmentation, attachment, labels and calibration. A link is the pair of its units' first characters."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import mean
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..doc import annotations as ann
from ..doc.annotations import Pair, Range, Relation

Scores = dict[str, Any]


def coarse(label: str) -> str:
    """A label's class: the part before the first hyphen or dot."""
    return label.split("-")[0].split(".")[0]


def link(pair: Pair | Relation) -> tuple[int, int]:
    return pair.arg1.start_char, pair.arg2.start_char


def _overlap(name: str, sets: Iterable[tuple[set, set]]) -> Scores:
    """Precision, recall and F1 over (found, gold) sets, or None for each if there are no sets."""
    score, seen = PRFScore(), False
    for found, gold in sets:
        score.score_set(found, gold)
        seen = True
    return {f"{name}_{key}": value if seen else None for key, value in score.to_dict().items()}


def _links(found: Sequence[Any], gold: Sequence[Any], mark: Callable[[Any], Any] = lambda _: None) -> tuple[set, set]:
    return {(link(pair), mark(pair)) for pair in found}, {(link(pair), mark(pair)) for pair in gold}


def score_edus(examples: Iterable[Example], **_: Any) -> Scores:
    """EDU starts. Documents without gold EDUs are skipped."""

    def starts(doc: Doc) -> set[int]:
        return {start for start, _ in ann.edu_offsets(doc)}

    return _overlap("edus", ((starts(eg.x), starts(eg.y)) for eg in examples if ann.stored(eg.y, "edus")))


def score_links(examples: Iterable[Example], **_: Any) -> Scores:
    """Links, and links with their head. A gold link that was never proposed is a miss."""
    both = [(ann.get_pairs(eg.x), ann.gold_pairs(eg.y)) for eg in examples]
    directed = (_links(found, gold, lambda pair: pair.head) for found, gold in both if any(p.head for p in gold))
    return _overlap("links", (_links(found, gold) for found, gold in both if gold)) | _overlap("directed", directed)


def score_relations(examples: Iterable[Example], *, scheme: str = "rst", **_: Any) -> Scores:
    """Links with their label, and with their coarse class."""
    both = [[[r for r in ann.get_relations(doc) if r.scheme == scheme] for doc in (eg.x, eg.y)] for eg in examples]
    fine = (_links(found, gold, lambda r: r.label) for found, gold in both if gold)
    classes = (_links(found, gold, lambda r: coarse(r.label)) for found, gold in both if gold)
    return _overlap(scheme, fine) | _overlap(f"{scheme}_coarse", classes)


def score_connectives(examples: Iterable[Example], **_: Any) -> Scores:
    """Exact spans. As in DISRPT, each part of a split connective counts by itself."""

    def spans(doc: Doc) -> set[Range]:
        return {span for connective in ann.get_connectives(doc) for span in connective.offsets}

    marked = (eg for eg in examples if ann.stored(eg.y, "connectives") is not None)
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
    classes = _label_scores([coarse(label) for label in gold], [coarse(label) for label in guesses])
    return _label_scores(gold, guesses) | {f"coarse_{key}": value for key, value in classes.items()}


def _label_scores(gold: Sequence[str], guesses: Sequence[str]) -> Scores:
    if not gold:
        return {"acc": None, "macro_f": None, "per_type": None}
    right, guessed = Counter(a for a, b in zip(gold, guesses, strict=True) if a == b), Counter(guesses)
    per_type = {
        label: PRFScore(tp=right[label], fp=guessed[label] - right[label], fn=count - right[label]).to_dict()
        for label, count in sorted(Counter(gold).items())
    }
    return {"acc": right.total() / len(gold), "macro_f": mean(s["f"] for s in per_type.values()), "per_type": per_type}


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
