"""The JSON in notes: what brat has no field for, and what shows a person's edits."""

import json
from collections.abc import Iterable
from zlib import crc32

from ....doc.units import Range
from ...json_text import Record

# brat removes a note with its annotation. So the list of what a model found is a note on itself, which brat leaves be.
LEDGER = "Discsemi"


def parse_note(text: str) -> Record:
    """Empty for a person's own note."""
    try:
        note = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return note if isinstance(note, dict) and isinstance(note.get("label"), str) else {}


def stamp(kind: str, parts: Iterable[tuple[str, list[Range]]], note: Record) -> str:
    """It changes with an annotation's type, with the name or the fragments of any part, and with its note."""
    said = {key: value for key, value in note.items() if key != "stamp"}
    return f"{crc32(json.dumps([kind, sorted(parts), said], sort_keys=True).encode()):08x}"
