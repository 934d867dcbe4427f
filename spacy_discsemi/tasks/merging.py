"""Annotating a document that has relations already. A model's are replaced, and a person's stay."""

from bisect import bisect_left
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation
from ..doc.edits import not_deleted
from ..doc.proposals import has_given_edus
from ..formats.documents.jsonl import stale
from ..formats.documents.jsonl.keys import extra_keys
from ..formats.json_text import to_json
from ..pipeline.classifier import Classifier


def annotate_around(doc: Doc, nlp: Language) -> Doc:
    """Run the pipeline, and keep those of the parser's links that do not contradict a person. Finders see to that."""
    _check_coverage(doc)
    earlier = ann.get_relations(doc)
    doc = nlp(doc)
    ann.store(doc, annotated=True)
    if not earlier and not ann.stored(doc)["deleted"]:
        return doc
    relations = ann.get_relations(doc)
    for parser in (pipe for _, pipe in nlp.pipeline if isinstance(pipe, Classifier)):
        given = [r for r in earlier if r.scheme == parser.scheme]
        kept = [r for r in given if r.source == "person" or r.label not in parser.labels]
        found = list(not_deleted(doc, (r for r in relations if r.scheme == parser.scheme)))
        relations = [r for r in relations if r.scheme != parser.scheme] + kept + _further_links(kept, found)
    ann.set_relations(doc, sorted(relations, key=lambda relation: relation.source == "model"))
    return doc


def _check_coverage(doc: Doc) -> None:
    """A model's EDUs hold all prose, so any other was added later. A person's may leave some out, which is noted."""
    if not has_given_edus(doc) or extra_keys(doc).get("partial_edus") is True:
        return
    if (at := stale.prose_outside_edus(doc)) is None:
        return
    if ann.stored(doc)["annotated"]:
        raise stale.added_prose(doc.text, at)
    ann.store(doc, extra=to_json(extra_keys(doc) | {"partial_edus": True}))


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
