"""The store of a Doc as that of a stretch of its text."""

from collections.abc import Iterator
from typing import Any

from .joining import UNITS, Data, moved

_WHOLE_ITEMS = ("pairs", "relations", "findings", "deleted", "connectives", "extents", "coherence")
_OF_THE_WHOLE = ("nesting", "remarks", "extra", "excerpt")


def cut(entries: Data, start: int, length: int) -> Data:
    """What lies wholly inside the stretch. EDUs, sentences and pages are cut off at its edges."""
    kept = {key: value for key, value in entries.items() if value is not None and key not in _OF_THE_WHOLE}
    for key in kept.keys() & _WHOLE_ITEMS:
        items = moved(kept[key], -start)
        kept[key] = [item for item in items if all(0 <= offset <= length for offset in _offsets(item))]
    edus = [[max(first, 0), min(last, length)] for first, last in moved(kept.get("edus", []), -start)]
    for key, values in (("edus", edus), ("certainty", kept.get("certainty", ()))):
        if key in kept:
            kept[key] = [value for value, (first, last) in zip(values, edus, strict=False) if first < last]
    for key in kept.keys() & ("pages", "sentence_starts"):
        starts = [max(offset - start, 0) for offset in kept[key] if offset < start + length]
        kept[key] = starts if key == "pages" else sorted(set(starts))
    return kept


def _offsets(item: Any) -> Iterator[int]:
    if isinstance(item, dict):
        item = [*map(item.get, UNITS), *item.get("roles", {}).values()]
    if isinstance(item, list):
        yield from (offset for value in item for offset in _offsets(value))
    elif isinstance(item, int):
        yield item
