"""Pairs as the rows of a table hold them: one or two texts, and their labels."""

from collections.abc import Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc

from .annotations import Pair, Relation, Unit, pair_of

NONE = "none"  # the label that means no relation
SEPARATOR = "; "  # between the labels of one pair


def units_of(pair: Pair | Relation) -> list[Unit]:
    """The arguments. A single unit is held as a pair of that unit with itself."""
    return [pair.arg1] if pair.arg1 == pair.arg2 else [pair.arg1, pair.arg2]


def shape_of(pair: Pair) -> str:
    return "unit" if pair.arg1 == pair.arg2 else "pair"


def texts_of(pair: Pair | Relation) -> list[str]:
    return [" ".join(unit.text.split()) for unit in units_of(pair)]


def isolated(nlp: Language, texts: Sequence[str]) -> tuple[Doc, Pair]:
    """One or two arguments as a document of their own."""
    doc = nlp.make_doc(" ".join(texts))
    end = len(doc.text)
    return doc, Pair(Unit(doc, ((0, len(texts[0])),)), Unit(doc, ((end - len(texts[-1]), end),)))


def labels_by_pair(relations: Iterable[Relation]) -> dict[Pair, tuple[str, ...]]:
    """Each pair once, with its labels in alphabetical order."""
    labels: dict[Pair, set[str]] = {}
    for relation in relations:
        labels.setdefault(pair_of(relation), set()).add(relation.label)
    return {pair: tuple(sorted(names)) for pair, names in labels.items()}
