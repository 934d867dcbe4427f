"""Random samples of whole documents, and the key by which a line says how its document was chosen.

Each document's lot is a hash of its id, and a sample is those with the lowest. So a larger sample begins with the
smaller one, whatever the order of the file and whichever model annotated it.
"""

import hashlib
import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import FileError
from .documents.jsonl.keys import LEDGER, beside
from .inputs import Inputs
from .json_text import Record

CHOSEN = "chosen_by"
BY_LOT, BY_PAGE = "lot", "page"  # drawn at random; picked by the labelling page, for what the finder may learn
NAMED = 5  # ids in a message
SEEDS = 10  # that a sample may have been drawn with


def draw(path: Path, size: int, *, seed: int = 0) -> list[Record]:
    """That many of the file's documents, or all that it has, in the order of the draw. They keep all their keys.

    If the finder was trained on this very sample, the next seed draws a new one.
    """
    trained: Counter[bool] = Counter()

    def lot_of(record: Record) -> bytes:
        trained[is_trained_on(record)] += 1
        return lot(record["id"], seed)

    drawn = heapq.nsmallest(size, distinct_records(path), key=lot_of)
    if trained[True] and is_unlikely(sum(map(is_trained_on, drawn)), len(drawn), trained[True], trained.total()):
        return draw(path, size, seed=seed + 1)
    return [beside(_unmarked(record), {CHOSEN: BY_LOT}) for record in drawn]


def lot(name: object, seed: int = 0) -> bytes:
    return hashlib.blake2b(f"{seed} {name}".encode(errors="replace"), digest_size=8).digest()


def passed_over(drawn: Collection[str], others: Sequence[str]) -> list[str]:
    """The ids that a draw takes before the last of `drawn`, if they are more than a few.

    Then documents were taken out of the sample, or added to the file since.
    """
    lasts = sorted((max(lot(name, seed) for name in drawn), seed) for seed in range(SEEDS))
    passed: list[str] = []
    for last, seed in lasts:
        earlier = [name for name in others if lot(name, seed) < last]
        if len(earlier) <= max(len(drawn) // 20, 2):
            return []
        passed = passed or earlier
    return passed


def chosen_by(record: Record) -> str | None:
    """`BY_LOT`, `BY_PAGE`, or None where the line does not say. Every other line that the page wrote is its choice."""
    if record.get(CHOSEN) in (BY_LOT, BY_PAGE):
        return record[CHOSEN]
    return BY_PAGE if isinstance(record.get("labelling"), dict) else None


def is_trained_on(record: Record) -> bool:
    """Whether the finder that annotated the document had learned from it."""
    return isinstance(ledger := record.get(LEDGER), dict) and bool(ledger.get("trained_on"))


def is_unlikely(drawn: int, size: int, total: int, documents: int, chance: float = 0.001) -> bool:
    """Whether a fair sample of that `size` would hardly hold `drawn` or more of `total` special documents."""
    from scipy.stats import hypergeom  # late, because it is slow to import

    return bool(hypergeom.sf(drawn - 1, documents, total, size) < chance)


def distinct_records(path: Path) -> Iterator[Record]:
    """Every document of the file. One that cannot be read is an error."""
    return distinct((record for _, record in Inputs([path]).records(_refuse)), path)


def distinct(records: Iterable[Record], path: Path) -> Iterator[Record]:
    """The records. Ids that occur twice are an error at the end."""
    names: set[str] = set()
    doubled: dict[str, None] = {}
    for record in records:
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
