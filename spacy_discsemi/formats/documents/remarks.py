"""The keys that a user has added to EDUs, arguments, pairs and relations in JSONL, kept in the store."""

import json
from typing import Any, TypeVar

from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair, Range, Relation, Unit
from ..json_text import from_json, to_json

Item = Range | Unit | Pair | Relation
T = TypeVar("T", Range, Unit, Pair, Relation)

_PAIR_KEYS = {"arg1", "arg2", "head", "score"}
_LABEL_KEYS = set("scheme label nucleus connective kind extent1 extent2 roles predicted checksums".split())
_KNOWN_KEYS: dict[type, set[str]] = {
    tuple: {"start", "end"},
    Unit: {"text", "spans"},
    Pair: _PAIR_KEYS,
    Relation: _PAIR_KEYS | _LABEL_KEYS,
}


def other_keys(kind: type, given: object) -> dict[str, Any]:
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
        others = other_keys(type(item), given)
        if isinstance(item, Relation) and item.page:
            others.pop("page", None)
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


def _place(item: Item) -> str:
    if isinstance(item, Relation):
        return json.dumps([item.scheme, item.label, item.arg1.offsets, item.arg2.offsets])
    if isinstance(item, Pair):
        return json.dumps([item.arg1.offsets, item.arg2.offsets])
    return json.dumps(item.offsets if isinstance(item, Unit) else item)
