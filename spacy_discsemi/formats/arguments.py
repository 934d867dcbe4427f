"""Arguments as files give them: in either order, and perhaps as quotations without offsets."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from spacy.tokens import Doc

from ..doc.annotations import Pair, Ranges, Side, Unit
from ..errors import AnnotationError, FileError
from ..layout.quotations import Placement, Quotable, clearly_nearer

OTHER_SIDE: dict[str | None, Side] = {"arg1": "arg2", "arg2": "arg1"}

Argument = str | Ranges
Faults = list[str]  # for each relation that could not be read, its place and the cause, in words that quote no text

_EXCUSED: ContextVar[dict[Doc, Faults] | None] = ContextVar("excused", default=None)


class UnplacedError(AnnotationError):
    """A relation that has no certain place in its text. The rest of its document can still be read."""


def in_text_order(first: Unit, second: Unit, head: Side | None) -> Pair:
    """The pair of two arguments, swapped together with its head if the second comes first in the text."""
    if first.start_char <= second.start_char:
        return Pair(first, second, head)
    return Pair(second, first, OTHER_SIDE.get(head, head))


def place(quotable: Quotable, arg1: Argument, arg2: Argument) -> tuple[Ranges, Ranges]:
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
    if others and not clearly_nearer(best.distance, others[0].distance):
        side = "arg1" if best.first != others[0].first else "arg2"
        raise UnplacedError(f"{side} occurs {len(places[side])} times in the text, so quote more of it")
    return best.first, best.second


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
        raise FileError(path, "fix or remove these relations:" + "".join(f"\n  {fault}." for fault in found))
