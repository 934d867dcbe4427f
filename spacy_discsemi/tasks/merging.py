"""Annotating a document that has relations already. A model's are replaced, and a person's stay."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation
from ..doc.proposals import has_given_edus
from ..formats.documents import stale
from ..formats.documents.jsonl import extra_keys
from ..formats.documents.remarks import Remarks
from ..formats.json_text import to_json
from ..pipeline.classifier import Classifier
from ..pipeline.schemes import SchemePipe


def annotate_around(doc: Doc, nlp: Language) -> Doc:
    """Run the pipeline, and keep those of its relations that do not contradict a person's."""
    _check_coverage(doc)
    if not ann.stored(doc)["relations"]:
        return nlp(doc)
    labellers = {pipe.scheme: pipe for _, pipe in nlp.pipeline if isinstance(pipe, SchemePipe)}
    labels = {(scheme, label) for scheme, pipe in labellers.items() for label in pipe.labels}
    remarks = Remarks.of(doc)
    earlier = ann.get_relations(doc)
    if ann.stored(doc)["maybe_corrected"]:
        earlier = _with_corrections(earlier, ann.get_relations(nlp(doc.text)))
        ann.store(doc, maybe_corrected=None)
    kept = [r for r in earlier if r.score == 1 or (r.scheme, r.label) not in labels or remarks.has(r)]
    doc = nlp(doc)
    relations, predicted = list(kept), ann.get_relations(doc)
    for scheme, pipe in labellers.items():
        given, found = ([r for r in group if r.scheme == scheme] for group in (kept, predicted))
        relations += _further_links(given, found) if isinstance(pipe, Classifier) else _further_findings(given, found)
    ann.set_relations(doc, relations)
    return doc


def _check_coverage(doc: Doc) -> None:
    """A model's EDUs hold all prose, so any other was added later. A person's may leave some out, which is noted."""
    if not has_given_edus(doc) or extra_keys(doc).get("partial_edus") is True:
        return
    if (at := stale.prose_outside_edus(doc)) is None:
        return
    if _is_output(doc):
        raise stale.added_prose(doc.text, at)
    ann.store(doc, extra=to_json(extra_keys(doc) | {"partial_edus": True}))


def _is_output(doc: Doc) -> bool:
    """Whether a model has annotated the Doc. If all its relations were corrected, its other layers tell."""
    if ann.stored(doc)["relations"] is None:
        return False
    scores = [r.score for r in ann.get_relations(doc)]
    return min(scores, default=0) < 1 or all(ann.stored(doc)[k] is not None for k in ("connectives", "sentence_starts"))


def _with_corrections(earlier: Sequence[Relation], fresh: Sequence[Relation]) -> list[Relation]:
    """If most scores show that the model is the same, a relation that differs from its own was corrected."""
    by_score = {(r.scheme, r.arg1, r.arg2, r.score): r for r in fresh}
    twins = [by_score.get((r.scheme, r.arg1, r.arg2, r.score)) if r.score < 1 else None for r in earlier]
    if 2 * sum(twin is not None for twin in twins) <= sum(r.score < 1 for r in earlier):
        return list(earlier)
    return [
        replace(r, score=1.0) if twin and _claim(twin) != _claim(r) else r
        for r, twin in zip(earlier, twins, strict=True)
    ]


def _claim(relation: Relation) -> tuple[str | None, ...]:
    return relation.label, relation.head, relation.nuclearity


def _further_links(given: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """The links that give no unit of the person's a second head, and close no cycle."""
    if not given:
        return list(found)
    pieces = sorted({(*piece, unit.start_char) for r in found for unit in (r.arg1, r.arg2) for piece in unit.offsets})

    def touched(unit: ann.Unit) -> list[int]:
        """The starts of the model's units in a person's, whose edges need not be theirs."""
        near = (
            (start, piece)
            for start, end in unit.offsets
            for piece in pieces[max(bisect_left(pieces, (start,)) - 1, 0) : bisect_left(pieces, (end,))]
        )
        return [owner for start, (_, end, owner) in near if end > start] or [unit.start_char]

    trees = DisjointSet(unit.start_char for r in (*given, *found) for unit in (r.arg1, r.arg2))
    allowed: dict[int, list[int]] = {}  # the heads that remain for a unit in a person's dependent
    for relation in given:
        inside, above = map(touched, ann.dependent_and_head(relation))
        trees.merge(inside[0], above[0])
        if relation.head:
            allowed |= dict.fromkeys(inside, inside) | {inside[0]: []}
    links = []
    for relation in found:
        dependent, head = (unit.start_char for unit in ann.dependent_and_head(relation))
        if head in allowed.get(dependent, [head]) and trees.merge(dependent, head):
            links.append(relation)
    return links


def _further_findings(given: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """The findings whose arguments do not both overlap those of a person's relation."""
    return [r for r in found if not any(_overlap(r.arg1, g.arg1) and _overlap(r.arg2, g.arg2) for g in given)]


def _overlap(one: ann.Unit, other: ann.Unit) -> bool:
    return one.start_char < other.offsets[-1][1] and other.start_char < one.offsets[-1][1]
