"""What a reader leaves out of a document, and why."""

from collections.abc import Iterable
from typing import NamedTuple

from ..json_text import Record

STRUCK = "struck-out passages"
HIDDEN = "hidden passages"
UNSEEN = "passages too pale or small to see"
NOTE_MARKS = "marks of footnotes"
READINGS = "readings above characters"
PICTURES = "pictures"
UNREAD = "embedded parts that cannot be read"
LONGEST = 200  # characters that are quoted


class Omission(NamedTuple):
    reason: str  # what was left out, in the plural: "running headers and footers"
    place: str = ""  # such as "page 3" or "line 12"
    text: str = ""  # only words that the document shows, never hidden ones


def listed(omissions: Iterable[Omission]) -> list[Record]:
    """An entry for each reason and wording, with how often and where it occurs."""
    places: dict[tuple[str, str], list[str]] = {}
    for reason, place, text in omissions:
        places.setdefault((reason, _quoted(text)), []).append(place)
    entries = (
        {"reason": reason, "count": len(found), "places": list(filter(None, dict.fromkeys(found))), "text": text}
        for (reason, text), found in places.items()
    )
    return [{key: value for key, value in entry.items() if value} for entry in entries]


def _quoted(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= LONGEST else words[: LONGEST - 1] + "…"
