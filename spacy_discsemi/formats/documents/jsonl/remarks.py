"""The keys that a user has added to EDUs, arguments, pairs, relations and findings in JSONL, kept in the store."""

import json
from typing import Any, TypeVar

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Maker, Pair, Range, Relation, Unit
from ....doc.edits import Claim
from ....doc.findings import Finding
from ...json_text import from_json, to_json

Item = Range | Unit | Pair | Relation | Finding
T = TypeVar("T", Range, Unit, Pair, Relation, Finding)

_PAIR_KEYS = {"arg1", "arg2", "head", "score"}
_LABEL_KEYS = set("scheme label nucleus connective kind extent1 extent2 roles predicted checksums".split())
_KNOWN_KEYS: dict[type, set[str]] = {
    tuple: {"start", "end"},
    Unit: {"text", "spans"},
    Pair: _PAIR_KEYS,
    Relation: _PAIR_KEYS | _LABEL_KEYS,
    Finding: {"scheme", "label", "score", "head", "roles"},
}


def maker_of(item: dict[str, Any]) -> Maker | None:
    """None where `source` is absent, or is a key of the user's own."""
    makers: dict[str, Maker] = {"model": "model", "person": "person"}
    return makers.get(str(item.get("source")).strip().lower())


def _other_keys(kind: type, given: object) -> dict[str, Any]:
    """A user's keys in the object that an item of this kind is read from."""
    known = _KNOWN_KEYS[kind]
    return {key: value for key, value in given.items() if key not in known} if isinstance(given, dict) else {}


class Remarks:
    """Keys are filed under their item's offsets, so they stay with it while other items come and go."""

    def __init__(self, by_place: dict[str, list[dict[str, Any]]] | None = None) -> None:
        self._by_place = by_place or {}

    @classmethod
    def of(cls, doc: Doc) -> "Remarks":
        return cls(from_json(ann.stored(doc)["remarks"] or "{}"))

    def note(self, item: T, given: object) -> T:
        """Keep the unknown keys of the object that the item was read from. Returns the item."""
        others = _other_keys(type(item), given)
        if isinstance(item, Relation | Finding):
            others = {key: value for key, value in others.items() if not _is_ours(key, value, item)}
        if others:
            self._by_place.setdefault(_place(item), []).append(others)
        return item

    def has(self, item: Item) -> bool:
        return bool(self._by_place) and _place(item) in self._by_place

    def has_pairs(self, doc: Doc) -> bool:
        return bool(self._by_place) and any(map(self.has, ann.get_pairs(doc)))

    def on(self, item: Item) -> dict[str, Any]:
        """The item's keys. Equal items, such as one relation from each of two people, get theirs in turn."""
        if not self.has(item):
            return {}
        noted = self._by_place[_place(item)]
        return noted.pop(0) if len(noted) > 1 else noted[0]

    def store(self, doc: Doc) -> None:
        if self._by_place:
            ann.store(doc, remarks=to_json(self._by_place))


def _is_ours(key: str, value: object, item: Finding | Relation) -> bool:
    """Whether a key that a user might have chosen too holds what the package writes there."""
    if key == "section" and isinstance(item, Finding):
        return item.source == "model" or value == item.section
    return bool(key == "page" and item.page) or bool(maker_of({key: value}))


def _place(item: Item) -> str:
    if isinstance(item, Finding):
        return json.dumps(Claim.of(item))
    if isinstance(item, Relation):
        return json.dumps([item.scheme, item.label, item.arg1.offsets, item.arg2.offsets])
    if isinstance(item, Pair):
        return json.dumps([item.arg1.offsets, item.arg2.offsets])
    return json.dumps(item.offsets if isinstance(item, Unit) else item)
