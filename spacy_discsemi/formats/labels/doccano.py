"""doccano's JSONL: spans as `label: [[start, end, name]]`, or as `entities` with `relations` between them.

A relation's arrow points at the head.
"""

import re
import unicodedata
from collections.abc import Sequence
from numbers import Number

from ...doc.units import Range
from ...errors import AnnotationError
from ..json_text import Record
from .drawings import Arrow, Drawing, Mark, label_names, words_at

# What is shown as one character, apart from combining marks: a line end, a flag, and emoji with their modifiers.
_CLUSTER = re.compile(
    "\r\n|[\U0001f1e6-\U0001f1ff]{2}|.(?:[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f\ufe0f]|\u200d.)*", re.DOTALL
)


def has_arrows(record: Record) -> bool:
    relations = record.get("relations")
    is_listed = isinstance(relations, list) and "entities" in record
    return is_listed and any(isinstance(item, dict) and "from_id" in item for item in record["relations"][:1])


def has_keys(record: Record) -> bool:
    return _has_entities(record) or _has_triples(record)


def is_blank(record: Record) -> bool:
    """An export has every document for every member, and does not say which of them that member has read."""
    return "Comments" in record and not (record.get("entities") or record.get("label"))


def _has_entities(record: Record) -> bool:
    entities = record.get("entities")
    is_listed = isinstance(entities, list) and isinstance(record.get("relations"), list)
    return is_listed and all(isinstance(item, dict) and "start_offset" in item for item in record["entities"])


def _has_triples(record: Record) -> bool:
    def is_span(item: object) -> bool:
        match item:
            case [Number(), Number(), str()]:
                return True
        return False

    return isinstance(record.get("label"), list) and all(map(is_span, record["label"]))


def drawing(record: Record) -> Drawing:
    if has_arrows(record) or _has_entities(record):
        spans = [(e.get("id"), e["start_offset"], e["end_offset"], e["label"]) for e in record["entities"]]
    else:
        spans = [(number, *span) for number, span in enumerate(record["label"])]
    ranges = _in_characters(record["text"], [(int(start), int(end)) for _, start, end, _ in spans])
    marks = [
        Mark(words_at(record["text"], offsets, f"span {number}"), label_names(span[-1]), f"span {number}")
        for number, (span, offsets) in enumerate(zip(spans, ranges, strict=True), 1)
    ]
    by_id = {span[0]: mark for span, mark in zip(spans, marks, strict=True)}
    if len(by_id) < len(marks) and has_arrows(record):
        raise AnnotationError("two entities have the same id. Export the project again.")
    arrows, faults = [], []
    for number, link in enumerate(record.get("relations") or (), 1):
        ends, place = (link["from_id"], link["to_id"]), f"relation {number}"
        if lost := [end for end in ends if end not in by_id]:
            faults.append(f"{place}: no entity has the id {lost[0]}")
        else:
            arrows.append(Arrow(by_id[ends[0]], by_id[ends[1]], "arg2", label_names(link.get("type")), place))
    return Drawing(marks, arrows, faults)


def _in_characters(text: str, ranges: list[Range]) -> list[Range]:
    """doccano counts UTF-16 units, or by a project's setting whole graphemes, and keeps imported offsets as they were.

    The export says neither which nor what the words were. The count is taken that cuts the fewest words.
    """
    if not ranges or (text.isascii() and "\r\n" not in text):
        return ranges
    units = [at for at, character in enumerate(text) for _ in range(1 + (character > "\uffff"))]
    graphemes = [match.start() for match in _CLUSTER.finditer(text) if unicodedata.category(match[0][0])[0] != "M"]
    counts: list[Sequence[int]] = [[*units, len(text)], range(len(text) + 1), [*graphemes, len(text)]]
    edges = [edge for offsets in ranges for edge in offsets]
    possible = (starts for starts in counts if min(edges) >= 0 and max(edges) < len(starts))
    readings = [[(starts[start], starts[end]) for start, end in ranges] for starts in possible]
    return min(readings, key=lambda reading: sum(_misfit(text, *offsets) for offsets in reading), default=ranges)


def _misfit(text: str, start: int, end: int) -> int:
    """A cut word weighs more than white space at an edge, which people do select."""
    cuts = sum(text[at - 1 : at].isalnum() and text[at : at + 1].isalnum() for at in (start, end))
    return 2 * cuts + text[start : start + 1].isspace() + text[end - 1 : end].isspace()
