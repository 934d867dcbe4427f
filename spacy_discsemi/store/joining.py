"""The stores of several Docs as the store of one that holds their texts in turn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Data = dict[str, Any]  # the entries of a store, whichever release wrote them

_UNITS = ("arg1", "arg2", "marker")
_ANY_PART = ("edus", "pairs", "relations", "findings", "deleted", "connectives", "extents")  # hold without a part
_EVERY_PART = ("sentence_starts", "coherence")  # layers that would misdescribe a part that lacks them


class Part(NamedTuple):
    start: int  # of its text in the whole
    length: int
    entries: Data


def join(parts: Sequence[Part]) -> Data:
    """Entries without offsets, such as the id, stay where all parts agree."""
    first, *others = (part.entries for part in parts)
    joined = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    for key in (*_ANY_PART, *_EVERY_PART):
        having = [part for part in parts if part.entries.get(key) is not None]
        holds = having if key in _ANY_PART else len(having) == len(parts)
        joined[key] = [_moved(item, part.start) for part in having for item in part.entries[key]] if holds else None
    if any(part.entries.get("pages") for part in parts):
        joined["pages"] = [part.start + page for part in parts for page in part.entries.get("pages") or [0]]
    if any(part.entries.get("nesting") for part in parts):
        joined["nesting"] = _nesting(parts)
    certainties = [part.entries.get("certainty") for part in parts]
    joined["certainty"] = None if None in certainties else [value for values in certainties for value in values or ()]
    return joined


def _moved(item: Any, by: int) -> Any:
    """In a layer every integer is an offset, but for those in a record, where only the units hold offsets."""
    if isinstance(item, dict):
        units = {name: _moved(item[name], by) for name in _UNITS if name in item}
        roles = {name: _moved(offsets, by) for name, offsets in item.get("roles", {}).items()}
        return item | units | ({"roles": roles} if roles else {})
    if isinstance(item, list):
        return [_moved(value, by) for value in item]
    return item + by if isinstance(item, int) else item


def _nesting(parts: Sequence[Part]) -> list[list[int] | None]:
    nesting: list[list[int] | None] = []
    for part in parts:
        before = len(nesting)
        links = part.entries.get("nesting") or [None] * len(part.entries.get("edus") or ())
        nesting += [link and [before + link[0], link[1]] for link in links]
    return nesting
