"""Relations as formats 1 and 2 wrote them, which did not say who made one.

A model's had a score under 1. In format 2 it also had its `predicted` label, and `checksums` of what it said.
"""

import json
from zlib import crc32

from ....doc.roles import TREE_SCHEMES
from ...json_text import Record


def is_output(record: Record) -> bool:
    """Whether `annotate` wrote a document: it had units, and a `nucleus` on each relation."""
    relations = record.get("relations")
    if record.get("edus") is None or not isinstance(relations, list):
        return False
    if not all(isinstance(item, dict) and "nucleus" in item for item in relations):
        return False
    is_scored = not relations or any(item.get("score", 1) != 1 for item in relations)
    return is_scored or {"connectives", "sentence_starts"} <= record.keys()


def migrated(item: Record) -> Record:
    """The relation with its `source`. A corrected one gets a score of 1, and loses roles that it has outdated."""
    is_relabelled = item.get("predicted", item.get("label")) != item.get("label")
    says_other, has_other_roles = _changes(item)
    if is_relabelled or says_other or (has_other_roles and item.get("roles")):
        is_outdated = (is_relabelled or item.get("scheme") in TREE_SCHEMES) and not has_other_roles
        return item | {"source": "person", "score": 1.0, "roles": {} if is_outdated else item.get("roles")}
    is_predicted = "nucleus" in item and item.get("score", 1) != 1
    return item | {"source": "model" if is_predicted else "person"}


def _changes(item: Record) -> list[bool]:
    """Whether what the relation says differs from its checksum, and whether its roles do."""
    if not isinstance(written := item.get("checksums"), list):
        return [False, False]
    units = [item.get(key) for key in ("arg1", "arg2", "connective")]
    spans = [unit.get("spans") if isinstance(unit, dict) else unit for unit in units]
    link = [*map(item.get, ("scheme", "label", "head", "nucleus")), *spans]
    parts = (json.dumps(part, sort_keys=True, default=str) for part in (link, item.get("roles")))
    return [written[at : at + 1] != [f"{crc32(part.encode()):08x}"] for at, part in enumerate(parts)]
