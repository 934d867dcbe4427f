"""Whole arguments: the stretch of text that each head unit of a relation stands for."""

from spacy.tokens import Span

from ..layout import outline
from .annotations import Relation, Unit


def extents(relation: Relation) -> tuple[Unit, Unit]:
    return relation.arg1, relation.arg2


def context(relation: Relation) -> Span:
    """The sentences from the first extent to the second."""
    doc, layout = relation.arg1.doc, outline(relation.arg1.doc)
    pieces = [piece for extent in extents(relation) for piece in extent.offsets]
    start, end = min(pieces)[0], max(end for _, end in pieces)
    if len(layout.tokens):
        first, stop = layout.words_in([(start, end)])[0]
        start = min(start, layout.starts[layout.sentences[layout.sentence[first], 0]])
        end = max(end, layout.ends[layout.sentences[layout.sentence[stop - 1], 1] - 1])
    return Unit(doc, ((start, end),)).spans[0]
