"""The package's own pair strategies, as a plugin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Pair, Range, Unit
from ..errors import AnnotationError
from ..layout import outline
from ..plugins import Strategy, hookimpl


class PairBuilder(Protocol):
    """What a strategy uses of the component `discsemi_pairs`."""

    name: str

    def attach(self, doc: Doc, edus: Sequence[Range], certainty: Sequence[float] | None) -> list[Pair]: ...


@hookimpl
def discsemi_pair_strategies() -> dict[str, Strategy]:
    return {
        "tree": Strategy(tree, learned=True),
        "adjacent": Strategy(adjacent),
        "sentences": Strategy(sentences, needs_edus=False),
        "given": Strategy(given, needs_edus=False),
    }


def tree(doc: Doc, component: PairBuilder) -> list[Pair]:
    """The links of one learned tree over the EDUs."""
    return component.attach(doc, ann.edu_offsets(doc), ann.stored(doc)["certainty"])


def adjacent(doc: Doc, component: PairBuilder) -> list[Pair]:
    """Each EDU with the next."""
    return _in_sequence(doc, ann.edu_offsets(doc))


def sentences(doc: Doc, component: PairBuilder) -> list[Pair]:
    """Each sentence of the layout with the next."""
    layout = outline(doc)
    return _in_sequence(doc, layout.units(layout.opens_sentence))


def given(doc: Doc, component: PairBuilder) -> list[Pair]:
    """The pairs that the user set, or those of the Doc's relations."""
    if len(doc) and ann.stored(doc)["relations"] is None:
        raise AnnotationError(
            f"'{component.name}' has the strategy 'given', but the Doc has no pairs. Set doc._.pairs before you run "
            'the pipeline; in training, read the corpus with discsemi.Corpus.v1 and given = ["pairs"].'
        )
    return ann.gold_pairs(doc)


def _in_sequence(doc: Doc, ranges: list[Range]) -> list[Pair]:
    return [Pair(a, b) for a, b in pairwise(Unit(doc, (span,)) for span in ranges)]
