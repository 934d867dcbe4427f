"""Labelling given pairs: those of gold documents, of a table or of a `.rels` file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language

from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation
from ..features.evidence import isolated
from ..formats.tables import Table
from ..formats.tables.rels import Rels
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..progress import Track, untracked


def label_pairs(nlp: Language, text: str, pairs: Sequence[Pair], classifier: Classifier | Finder) -> list[Relation]:
    """A relation for each of these pairs. The pipeline sees the text and the pairs alone."""
    doc = nlp.make_doc(text)
    ann.set_edus(doc, [])
    ann.set_pairs(doc, [])
    for _, pipe in nlp.pipeline:
        if not isinstance(pipe, Classifier | Finder):
            doc = pipe(doc)
    return classifier.label(doc, ann.on_doc(pairs, doc))


def predict_labels(
    nlp: Language, table: Table | Rels, classifier: Classifier | Finder, track: Track = untracked
) -> dict[int, str]:
    """A label for each row, by its line."""
    documents: Iterable[tuple[Any, list[Any], list[Pair]]]
    if isinstance(table, Table):
        alone = ((row, *isolated(nlp, row.texts)) for row in table.rows)
        documents = ((doc, [row], [replace(pair, head=row.head)]) for row, doc, pair in alone)
    else:
        documents = table.documents(nlp)
    return {
        row.line: relation.label
        for doc, rows, pairs in track(documents, "Labelling")
        for row, relation in zip(rows, label_pairs(nlp, doc.text, pairs, classifier), strict=True)
    }
