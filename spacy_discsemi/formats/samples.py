"""Random samples of whole documents, and the key by which a line says how its document was chosen.

Each document's lot is a hash of its id, and a sample is those with the lowest. So a larger sample begins with the
smaller one, whatever the order of the file and whichever model annotated it.
"""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import FileError
from .documents.jsonl.keys import beside
from .inputs import Inputs
from .json_text import Record

CHOSEN = "chosen_by"
BY_LOT, BY_PAGE = "lot", "page"  # drawn at random; picked by the labelling page, for what the finder may learn
NAMED = 5  # ids in a message


def draw(path: Path, size: int, *, seed: int = 0) -> list[Record]:
    """That many of the file's documents, or all that it has, in the order of the draw. They keep all their keys."""
    drawn = heapq.nsmallest(size, distinct_records(path), key=lambda record: lot(record["id"], seed))
    return [beside(_unmarked(record), {CHOSEN: BY_LOT}) for record in drawn]


def lot(name: object, seed: int = 0) -> bytes:
    return hashlib.blake2b(f"{seed} {name}".encode(errors="replace"), digest_size=8).digest()


def chosen_by(record: Record) -> str | None:
    """`BY_LOT`, `BY_PAGE`, or None where the line does not say. Every other line that the page wrote is its choice."""
    if record.get(CHOSEN) in (BY_LOT, BY_PAGE):
        return record[CHOSEN]
    return BY_PAGE if isinstance(record.get("labelling"), dict) else None


def distinct_records(path: Path) -> Iterator[Record]:
    """Every document of the file. One that cannot be read is an error, and so at the end are ids that occur twice."""
    names: set[str] = set()
    doubled: dict[str, None] = {}
    for _, record in Inputs([path]).records(_refuse):
        if (name := str(record["id"])) in names:
            doubled[name] = None
        names.add(name)
        yield record
    if doubled:
        raise FileError(path, f"each document needs an id of its own, but these occur twice: {named(list(doubled))}.")


def named(names: Sequence[str]) -> str:
    """The first few, for a message."""
    rest = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(map(repr, names[:NAMED])) + rest


def _unmarked(record: Record) -> Record:
    return {key: value for key, value in record.items() if key != CHOSEN or value not in (BY_LOT, BY_PAGE)}


def _refuse(error: FileError) -> None:
    raise error
