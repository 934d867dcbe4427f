"""Arguments as files give them: in either order, and perhaps as quotations without offsets."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, TypeVar

from spacy.tokens import Doc

from ..doc.annotations import Pair, Range, Ranges, Side, Unit
from ..doc.context import merged
from ..errors import AnnotationError, FileError
from ..layout.quotations import Placement, Quotable, clearly_nearer

OTHER_SIDE: dict[str | None, Side] = {"arg1": "arg2", "arg2": "arg1"}

INSIDE = 45  # the distance of words in the midst of a head: further than its neighbours, nearer than the next sentence

T = TypeVar("T", Placement, tuple[int, list[Ranges]])  # a distance, and the places that are so far apart
Argument = str | Ranges
Faults = list[str]  # for each annotation that could not be read, its place and the cause, in words that quote no text

_EXCUSED: ContextVar[dict[Doc, Faults] | None] = ContextVar("excused", default=None)


class UnplacedError(AnnotationError):
    """A relation or finding that has no certain place in its text. The rest of its document can still be read."""


class Turn(NamedTuple):
    """Which of several equal items one is."""

    number: int = 0
    total: int = 1


ALONE = Turn()


def turns(keys: Sequence[Hashable]) -> Iterator[Turn]:
    totals, seen = Counter(keys), Counter[Hashable]()
    for key in keys:
        yield Turn(seen[key], totals[key])
        seen[key] += 1


def in_text_order(first: Unit, second: Unit, head: Side | None) -> Pair:
    """The pair of two arguments, swapped together with its head if the second comes first in the text."""
    if first.start_char <= second.start_char:
        return Pair(first, second, head)
    return Pair(second, first, OTHER_SIDE.get(head, head))


def place(quotable: Quotable, arg1: Argument, arg2: Argument, turn: Turn = ALONE) -> tuple[Ranges, Ranges]:
    """The offsets of two arguments. Of several occurrences, the one clearly nearest the other argument is meant."""
    places = {
        side: quotable.find(argument) if isinstance(argument, str) else [argument]
        for side, argument in (("arg1", arg1), ("arg2", arg2))
    }
    if missing := [side for side, found in places.items() if not found]:
        raise UnplacedError(f"the text does not have the words of {' or '.join(missing)}")
    if arg1 == arg2:
        best, *others = (Placement(0, unit, unit) for unit in places["arg1"])
    else:
        best, *others = quotable.nearest(places["arg1"], places["arg2"])
    if not (chosen := _choose([best, *others], turn)):
        side = "arg1" if best.first != others[0].first else "arg2"
        raise UnplacedError(f"{side} occurs {len(places[side])} times in the text, so quote more of it")
    return chosen.first, chosen.second


def _choose(readings: Sequence[T], turn: Turn) -> T | None:
    """The clearly nearest of readings in order of distance. As many equal items as good readings take them in turn."""
    good = [reading for reading in readings[: turn.total + 1] if not clearly_nearer(readings[0][0], reading[0])]
    if len(good) == 1:
        return good[0]
    return sorted(good, key=lambda reading: reading[1:])[turn.number] if len(good) == turn.total else None


def place_roles(
    quotable: Quotable,
    roles: Mapping[str, Sequence[Argument]],
    head: str,
    lay: Mapping[str, Sequence[int]] = {},
    turn: Turn = ALONE,
) -> dict[str, Ranges]:
    """The offsets of a finding's roles, each of which may be filled several times.

    Of several occurrences of the head, the one clearly nearest the other roles is meant. They lie nearest to it.
    If it is known where the fillers `lay` in another text, they lie as far from each other as they did there.
    """
    fillers = [(name, at, filler) for name in dict.fromkeys([head, *roles]) for at, filler in enumerate(roles[name])]
    places = [quotable.find(filler) if isinstance(filler, str) else [filler] for *_, filler in fillers]
    if missing := [repr(name) for (name, *_), found in zip(fillers, places, strict=True) if not found]:
        raise UnplacedError(f"the text does not have the words of {' or '.join(missing)}")
    origin, *starts = (lay[name][at] if len(lay.get(name, ())) == len(roles[name]) else None for name, at, _ in fillers)

    def best(anchor: Ranges, found: Sequence[Ranges], start: int | None) -> tuple[int, Ranges]:
        if origin is None or start is None:
            return _nearest(quotable, anchor, found)
        return min((abs(place[0][0] - anchor[0][0] - (start - origin)), place) for place in found)

    readings = []
    for anchor in places[0]:
        nearest = [best(anchor, found, start) for found, start in zip(places[1:], starts, strict=True)]
        readings.append((sum(distance for distance, _ in nearest), [anchor, *(found for _, found in nearest)]))
    if not (chosen := _choose(sorted(readings), turn) if origin is None else min(readings)):
        raise UnplacedError(f"{head!r} occurs {len(readings)} times in the text, so quote more of it")
    pieces: dict[str, list[Range]] = {name: [] for name in roles}
    for (name, *_), found in zip(fillers, chosen[1], strict=True):
        pieces[name] += found
    return {name: tuple(merged(found, -1)) for name, found in pieces.items()}


def _nearest(quotable: Quotable, head: Ranges, places: Sequence[Ranges]) -> tuple[int, Ranges]:
    """A role may lie inside the head, as a deadline does that ends an action."""
    start, end = head[0][0], head[-1][1]

    def distance(found: Ranges) -> int:
        if start <= found[0][0] and found[-1][1] <= end:
            return 0 if found[-1][1] == end else INSIDE
        return quotable.distance(head, found)

    around = places[max(bisect_left(places, ((start, 0),)) - 1, 0) : bisect_left(places, ((end, 0),)) + 1]
    return min((distance(found), found) for found in around)


@contextmanager
def excusing() -> Iterator[dict[Doc, Faults]]:
    """Let readers go on past relations that they cannot place, and note them under their documents."""
    excused: dict[Doc, Faults] = {}
    token = _EXCUSED.set(excused)
    try:
        yield excused
    finally:
        _EXCUSED.reset(token)


def without_faults(path: Path, documents: Iterable[tuple[Doc, Faults]]) -> Iterator[Doc]:
    """A file's documents. Unless faults are excused, one error at the end of the file names them all."""
    excused = _EXCUSED.get()
    found: Faults = []
    for doc, faults in documents:
        if excused is None:
            found += faults
        elif faults:
            excused[doc] = faults
        if not found:
            yield doc
    if found:
        kind = "findings" if any(re.search(r"\b(?:finding|row) \d+:", fault) for fault in found) else "relations"
        raise FileError(path, f"fix or remove these {kind}:" + "".join(f"\n  {fault}." for fault in found))
