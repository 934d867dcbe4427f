"""Layers that a model proposed, which the next model replaces. What a user gave stays."""

from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc

from ..store import store, stored
from . import annotations as ann
from .annotations import Pair, Range, Relation, Unit
from .corrections import links_around
from .edits import Claim, Claims, not_deleted
from .findings import Finding, add_findings, get_findings, set_findings
from .roles import TREE_SCHEMES


def has_given_pairs(doc: Doc) -> bool:
    return stored(doc)["pairs"] is not None and not stored(doc)["proposed"]


def has_given_edus(doc: Doc) -> bool:
    """A model's EDUs have a certainty. They count as given once a user has put pairs on them."""
    return stored(doc)["edus"] is not None and (stored(doc)["certainty"] is None or has_given_pairs(doc))


def given_sentences(doc: Doc) -> Sequence[int] | None:
    """Where the sentences begin, if a file or a user said so."""
    return None if stored(doc)["proposed_sentences"] else stored(doc)["sentence_starts"]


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
    if given_sentences(doc) is None:
        store(doc, sentence_starts=starts, proposed_sentences=starts is not None)


def propose_pairs(doc: Doc, pairs: Sequence[Pair]) -> None:
    if stored(doc)["proposed"]:
        _withdraw_links(doc, kept=pairs)
    ann.set_pairs(doc, pairs)
    store(doc, proposed=True, extents=None)


def propose_connectives(doc: Doc, connectives: Iterable[Unit]) -> None:
    ann.set_connectives(doc, connectives)
    store(doc, proposed_connectives=True)


def propose_links(doc: Doc, scheme: str, labels: Collection[str], found: Sequence[Relation]) -> None:
    """Replace the relations of a parser's scheme. In a model's output, a person's edits stay; gold is replaced."""
    relations = ann.get_relations(doc)
    others = [relation for relation in relations if relation.scheme != scheme]
    if stored(doc)["annotated"]:
        kept = [r for r in relations if r.scheme == scheme and (r.source == "person" or r.label not in labels)]
        found = kept + links_around(kept, list(not_deleted(doc, found)))
    ann.set_relations(doc, [*others, *found])
    _note_scheme(doc, scheme)


def propose_findings(doc: Doc, scheme: str, labels: Collection[str], found: Iterable[Finding | Relation]) -> None:
    """Replace a model's findings of these labels. A person's stay, and none is put in their place or a deleted one's.

    A finder whose findings all have two roles gives relations, and any other gives findings.
    """
    kept = [f for f in get_findings(doc) if f.source == "person" or f.scheme != scheme or f.label not in labels]
    taken = Claims(Claim.of(finding) for finding in kept if finding.scheme == scheme)
    added = [item for item in not_deleted(doc, found) if not taken.rivals_of(item)]
    set_findings(doc, kept)
    add_findings(doc, added)
    _note_scheme(doc, scheme)


def _note_scheme(doc: Doc, scheme: str) -> None:
    store(doc, schemes=sorted({scheme, *(stored(doc)["schemes"] or ())}))


def _withdraw_links(doc: Doc, kept: Iterable[Pair]) -> None:
    """Drop the nesting of the proposed pairs, and a parser's labels on those that are not kept."""
    gone = {(pair.arg1, pair.arg2) for pair in ann.get_pairs(doc)} - {(pair.arg1, pair.arg2) for pair in kept}
    relations = ann.get_relations(doc)
    links = (r for r in relations if r.scheme in TREE_SCHEMES and r.source == "model")
    withdrawn = {link for link in links if (link.arg1, link.arg2) in gone}
    staying = [relation for relation in relations if relation not in withdrawn]
    if len(staying) < len(relations):
        ann.set_relations(doc, staying)
    store(doc, nesting=None)
