"""Layers that a model proposed, which the next model replaces. What a user gave stays."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc

from ..store import store, stored
from . import annotations as ann
from .annotations import Pair, Range, Unit
from .extents import TREE_SCHEMES


def has_given_pairs(doc: Doc) -> bool:
    return stored(doc)["pairs"] is not None and not stored(doc)["proposed"]


def has_given_edus(doc: Doc) -> bool:
    """A model's EDUs have a certainty. They count as given once a user has put pairs on them."""
    return stored(doc)["edus"] is not None and (stored(doc)["certainty"] is None or has_given_pairs(doc))


def has_given_connectives(doc: Doc) -> bool:
    return stored(doc)["connectives"] is not None and not stored(doc)["proposed_connectives"]


def propose_edus(doc: Doc, edus: list[Range], certainty: list[float]) -> None:
    """`certainty` is the probability that each EDU begins where it does."""
    if stored(doc)["proposed"] and edus != ann.edu_offsets(doc):
        _withdraw_links(doc, kept=())
        store(doc, pairs=None, proposed=None)
    store(doc, edus=edus, certainty=certainty)


def note_language(doc: Doc, foreign: str | None) -> None:
    """`foreign` is the language of a text that the pipeline leaves alone. None takes back an earlier pipeline's."""
    if foreign != stored(doc)["foreign"]:
        store(doc, foreign=foreign)


def propose_sentences(doc: Doc, starts: list[int] | None) -> None:
    """None leaves the sentences to the rules. Given sentences stay."""
    if stored(doc)["sentence_starts"] is None or stored(doc)["proposed_sentences"]:
        store(doc, sentence_starts=starts, proposed_sentences=starts is not None)


def propose_pairs(doc: Doc, pairs: Sequence[Pair]) -> None:
    if stored(doc)["proposed"]:
        _withdraw_links(doc, kept=pairs)
    ann.set_pairs(doc, pairs)
    store(doc, proposed=True)


def propose_connectives(doc: Doc, connectives: Iterable[Unit]) -> None:
    ann.set_connectives(doc, connectives)
    store(doc, proposed_connectives=True)


def _withdraw_links(doc: Doc, kept: Iterable[Pair]) -> None:
    """Drop the nesting of the proposed pairs, and a parser's labels on those that are not kept."""
    gone = {(pair.arg1, pair.arg2) for pair in ann.get_pairs(doc)} - {(pair.arg1, pair.arg2) for pair in kept}
    relations = ann.get_relations(doc)
    staying = [r for r in relations if r.scheme not in TREE_SCHEMES or r.score == 1 or (r.arg1, r.arg2) not in gone]
    if len(staying) < len(relations):
        ann.set_relations(doc, staying)
    store(doc, nesting=None)
