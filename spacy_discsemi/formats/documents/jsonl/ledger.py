"""The key `discsemi` lists what a line held when it was written, so that a person can edit the line freely.

Whatever differs from that list is the person's, and whatever is missing was deleted.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Generic
from zlib import crc32

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Relation
from ....doc.edits import Claim, Claims, T, add_deleted, get_deleted
from ....doc.findings import Finding, get_findings, is_finding, set_findings, tabulate
from ....doc.roles import TREE_SCHEMES
from ...json_text import Record

Entry = tuple[str, str, dict[str, list[list[int]]], str]  # scheme, label, the roles' offsets, and a stamp


def stamp(item: Finding | Relation) -> str:
    """It changes with all that the item says. A score counts only by being 1, since programs round scores."""
    details: list[object] = [tuple(Claim.of(item)), item.source, item.score == 1]
    if isinstance(item, Relation):
        details += [item.head, item.nuclearity, item.marker and item.marker.offsets]
    return f"{crc32(ascii(details).encode()):08x}"


def ledger_of(doc: Doc, relations: Sequence[Relation], findings: Sequence[Finding]) -> Record:
    """A person's items are listed only where both layers show them, so that an edit of one reaches the other."""
    stored = ann.stored(doc)
    twins = {Claim.of(relation) for relation in relations if is_finding(relation)}

    def entries(items: Sequence[Finding | Relation]) -> list[list[object]]:
        listed = (item for item in items if item.source == "model" or (twins and Claim.of(item) in twins))
        return [[*Claim.of(item).fields().values(), stamp(item)] for item in listed]

    ledger = {
        "annotated": bool(stored["annotated"] or stored["proposed"]),
        "trained_on": stored["trained_on"],
        "filtered": bool(stored["extents"]),
        "columns": stored["columns"],
        "relations": entries(relations),
        "findings": entries(findings),
        "deleted": [list(claim.fields().values()) for claim in get_deleted(doc)],
    }
    return {key: value for key, value in ledger.items() if value}


class Layer(Generic[T]):
    """A line's relations or findings, compared with the ledger's entries for them."""

    def __init__(self, entries: Sequence[Entry] | None) -> None:
        self.is_listed = entries is not None
        self.written = {entry[3]: _claim(entry) for entry in entries or ()}
        self._claims = Claims(self.written.values())
        self.items: list[T] = []
        self._stamps: list[str] = []

    def add(self, item: T, *, has_remarks: bool) -> None:
        """A model's item becomes a person's if it was changed, or has a key of the person's own."""
        written = stamp(item) if self.is_listed else ""
        if item.source == "model" and self.is_listed and written not in self.written:
            item = replace(self._without_outdated_roles(item), source="person", score=1.0)
        elif item.source == "model" and has_remarks:
            item, written = replace(item, source="person"), ""
        self.items.append(item)
        self._stamps.append(written)

    def _without_outdated_roles(self, item: T) -> T:
        """The roles that a model gave a relation follow from its label, and in a tree from its nucleus too."""
        if isinstance(item, Relation) and item.sides:
            for claim in self._claims.rivals_of(item, 0):
                names = [name for name, _ in sorted(claim.roles, key=lambda role: role[1])]
                if names == list(item.role_sides) and (claim.label != item.label or item.scheme in TREE_SCHEMES):
                    return replace(item, sides=None)
        return item

    def gone(self) -> list[Claim]:
        """What is no longer there as it was written."""
        present = set(self._stamps)
        return [claim for written, claim in self.written.items() if written not in present]

    def without(self, gone: set[Claim]) -> list[T]:
        """The items, less those that are untouched here but were edited in the other layer."""
        stamped = zip(self.items, self._stamps, strict=True)
        return [item for item, written in stamped if self.written.get(written) not in gone]


def _claim(entry: Sequence[object]) -> Claim:
    return Claim.from_fields(dict(zip(Claim._fields, entry, strict=False)))


def settle(doc: Doc, ledger: Record, relations: Layer[Relation] | None, findings: Layer[Finding] | None) -> None:
    """Store both layers, each finding once, and what was deleted. Without either layer the document starts afresh."""
    gone = [claim for layer in (relations, findings) if layer for claim in layer.gone()]
    kept: list[Finding | Relation] = []
    if relations:
        kept += (links := relations.without(set(gone)))
        ann.set_relations(doc, links)
    if findings:
        paired = get_findings(doc)
        twins = set(map(Claim.of, paired))
        others = [finding for finding in findings.without(set(gone)) if Claim.of(finding) not in twins]
        kept += others
        set_findings(doc, paired + others)
        if relations and len(links) == len(ann.get_relations(doc)):
            ann.set_relations(doc, links)  # in their order
        for scheme in dict.fromkeys(finding.scheme for finding in others if not relations):
            tabulate(doc, scheme)
    if relations or findings:
        remaining = set(map(Claim.of, kept)) if gone else set()
        add_deleted(doc, [*map(_claim, ledger.get("deleted", ())), *(c for c in gone if c not in remaining)])
        for scheme, roles in ledger.get("columns", {}).items():
            tabulate(doc, scheme, map(str, roles))
