"""Telling a relation that is as a model wrote it to JSONL from one that a person has corrected."""

import json
from zlib import crc32

from ...doc.extents import TREE_SCHEMES
from ..json_text import Record


def checksums(item: Record) -> list[str]:
    """One for what the relation says, and one for its roles."""
    units = [item.get(key) for key in ("arg1", "arg2", "connective")]
    spans = [unit.get("spans") if isinstance(unit, dict) else unit for unit in units]
    link = [*map(item.get, ("scheme", "label", "head", "nucleus")), *spans]
    parts = (json.dumps(part, sort_keys=True, default=str) for part in (link, item.get("roles")))
    return [f"{crc32(part.encode()):08x}" for part in parts]


def can_tell(item: Record) -> bool:
    """Earlier releases kept no record of what the model gave."""
    return "predicted" in item or "checksums" in item


def is_corrected(item: Record) -> bool:
    return _is_relabelled(item) or _differs(item, 0) or (bool(item.get("roles")) and _differs(item, 1))


def current_roles(item: Record) -> Record:
    """The relation's roles, unless they are the model's and a correction has outdated them."""
    outdated = _is_relabelled(item) or (_differs(item, 0) and item.get("scheme") in TREE_SCHEMES)
    return {} if outdated and not _differs(item, 1) else item.get("roles") or {}


def _is_relabelled(item: Record) -> bool:
    return bool(item.get("predicted", item.get("label")) != item.get("label"))


def _differs(item: Record, part: int) -> bool:
    written = item.get("checksums")
    return isinstance(written, list) and written[part : part + 1] != [checksums(item)[part]]
