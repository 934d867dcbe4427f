"""What a person has added, changed and deleted, which a model must not undo."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from spacy.tokens import Doc

from ..store import store, stored
from ..store.entries import Fields
from . import annotations as ann
from .annotations import Relation
from .findings import Finding, as_finding, fields_of, get_findings, set_findings, tabulate
from .roles import TREE_SCHEMES
from .units import Ranges, as_ranges

T = TypeVar("T", Finding, Relation)
Item = TypeVar("Item", bound=Finding | Relation)

SAME_PLACE = 0.5  # the overlap above which two claims count as one
STRETCH = 1000  # characters that share an entry in the index of claims


class Claim(NamedTuple):
    """What a finding or a relation says, apart from any Doc. The head is the first role."""

    scheme: str
    label: str
    roles: tuple[tuple[str, Ranges], ...]

    @classmethod
    def of(cls, item: Finding | Relation) -> "Claim":
        finding = as_finding(item) if isinstance(item, Relation) else item
        return cls.from_fields(fields_of(finding))

    @classmethod
    def from_fields(cls, fields: Fields) -> "Claim":
        head, *others = ((name, as_ranges(offsets)) for name, offsets in fields["roles"].items())
        return cls(fields["scheme"], fields["label"], (head, *sorted(others)))

    def fields(self) -> Fields:
        roles = {name: [list(piece) for piece in offsets] for name, offsets in self.roles}
        return self._asdict() | {"roles": roles}

    def overlap(self, other: "Claim") -> float:
        """How far both speak of one place, from 0 to 1. Of two pairs both sides count, or else the heads."""
        if len(self.roles) == len(other.roles) == 2:
            ours, theirs = (sorted(offsets for _, offsets in claim.roles) for claim in (self, other))
            return min(map(_overlap, ours, theirs))
        return _overlap(self.roles[0][1], other.roles[0][1])


def _overlap(one: Ranges, other: Ranges) -> float:
    """The characters that both have, over those that either has."""
    shared = sum(max(min(end, last) - max(start, first), 0) for start, end in one for first, last in other)
    return shared / (sum(end - start for start, end in one + other) - shared)


class Claims:
    """Claims by their place in the text."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._near: dict[tuple[str, int], list[Claim]] = defaultdict(list)
        for claim in claims:
            for key in _keys(claim):
                self._near[key].append(claim)

    def rivals_of(self, item: Finding | Relation, overlap: float = SAME_PLACE) -> list[Claim]:
        """Those of the item's scheme that overlap it by more than that."""
        if not self._near:
            return []
        claim = Claim.of(item)
        near = dict.fromkeys(other for key in _keys(claim) for other in self._near.get(key, ()))
        return [other for other in near if claim.overlap(other) > overlap]


def _keys(claim: Claim) -> set[tuple[str, int]]:
    pieces = (piece for _, offsets in claim.roles for piece in offsets)
    return {(claim.scheme, at) for start, end in pieces for at in range(start // STRETCH, end // STRETCH + 1)}


def get_deleted(doc: Doc) -> list[Claim]:
    return list(map(Claim.from_fields, stored(doc)["deleted"] or ()))


def add_deleted(doc: Doc, claims: Iterable[Claim]) -> None:
    if deleted := dict.fromkeys([*get_deleted(doc), *claims]):
        store(doc, deleted=[claim.fields() for claim in deleted])


def not_deleted(doc: Doc, found: Iterable[Item]) -> Iterator[Item]:
    """A deleted link stays away under any label. A finding may have several labels, so only that one does."""
    deleted = Claims(get_deleted(doc))
    for item in found:
        if not any(claim.label == item.label or claim.scheme in TREE_SCHEMES for claim in deleted.rivals_of(item)):
            yield item


def edit_relations(doc: Doc, relations: Iterable[Relation] | None) -> None:
    """`doc._.relations = …`"""
    ann.set_relations(doc, _edited(doc, ann.get_relations(doc) if stored(doc)["relations"] else [], relations))


def edit_findings(doc: Doc, findings: Iterable[Finding] | None) -> None:
    """`doc._.findings = …`"""
    before = get_findings(doc) if stored(doc)["version"] else []
    after = _edited(doc, before, findings)
    set_findings(doc, after)
    for scheme in dict.fromkeys(finding.scheme for finding in after or ()):
        if all(finding.scheme != scheme for finding in before):
            tabulate(doc, scheme)


def _edited(doc: Doc, before: Sequence[T], after: Iterable[T] | None) -> list[T] | None:
    """A model's items that are left out count as deleted, and what takes their place as a person's."""
    if after is None:
        if stored(doc)["deleted"]:
            store(doc, deleted=None)
        return None
    items = list(after)
    predicted = dict.fromkeys(Claim.of(item) for item in before if item.source == "model")
    if not predicted or items == before:
        return items
    store(doc, annotated=True)
    claims = list(map(Claim.of, items))
    remaining = set(claims)
    gone = [claim for claim in predicted if claim not in remaining]
    add_deleted(doc, gone)
    replaced = Claims(gone)
    return [
        replace(item, source="person") if claim not in predicted and replaced.rivals_of(item, 0) else item
        for item, claim in zip(items, claims, strict=True)
    ]
