"""Annotating a document that has relations already. A model's are replaced, and a person's stay."""

from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation
from ..formats.documents.remarks import Remarks
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder


def annotate_around(doc: Doc, nlp: Language) -> Doc:
    """Run the pipeline, and keep those of its relations that do not contradict a person's."""
    if not ann.stored(doc, "relations"):
        return nlp(doc)
    labellers = {pipe.scheme: pipe for _, pipe in nlp.pipeline if isinstance(pipe, Classifier | Finder)}
    labels = {(scheme, label) for scheme, pipe in labellers.items() for label in pipe.labels}
    remarks = Remarks.of(doc)
    kept = [r for r in ann.get_relations(doc) if r.score == 1 or (r.scheme, r.label) not in labels or remarks.has(r)]
    doc = nlp(doc)
    relations, predicted = list(kept), ann.get_relations(doc)
    for scheme, pipe in labellers.items():
        given, found = ([r for r in group if r.scheme == scheme] for group in (kept, predicted))
        relations += _further_links(given, found) if isinstance(pipe, Classifier) else _further_findings(given, found)
    ann.set_relations(doc, relations)
    return doc


def _further_links(given: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """The links that give no unit of the person's a second head, and close no cycle."""
    if not given:
        return list(found)
    attached = {ann.dependent_and_head(r)[0].start_char for r in given if r.head}
    trees = DisjointSet(unit.start_char for r in (*given, *found) for unit in (r.arg1, r.arg2))
    for relation in given:
        trees.merge(relation.arg1.start_char, relation.arg2.start_char)
    links = []
    for relation in found:
        dependent, head = (unit.start_char for unit in ann.dependent_and_head(relation))
        if dependent not in attached and trees.merge(dependent, head):
            links.append(relation)
    return links


def _further_findings(given: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """The findings whose arguments do not both overlap those of a person's relation."""
    return [r for r in found if not any(_overlap(r.arg1, g.arg1) and _overlap(r.arg2, g.arg2) for g in given)]


def _overlap(one: ann.Unit, other: ann.Unit) -> bool:
    return one.start_char < other.offsets[-1][1] and other.start_char < one.offsets[-1][1]
