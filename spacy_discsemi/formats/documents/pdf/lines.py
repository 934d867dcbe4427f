"""Pieces in lines, with what was added later in its place: values of a form, corrections, check boxes."""

from bisect import bisect, insort
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..omissions import HIDDEN
from .annotations import TICKED, UNTICKED, Entry
from .drawing import MOST_SHAPES, Mark
from .page import Box, Piece, usual_size

_TICKS = frozenset("xX×✓✔✕✖✗✘●■•")


class Lines:
    """A line has the pieces that were drawn in one go on one baseline, however far apart."""

    def __init__(self, lines: Iterable[list[Piece]]) -> None:
        self.lines: list[list[Piece]] = []
        self._levels: list[tuple[float, int]] = []  # the baseline and index of each upright line
        for line in lines:
            hosts = (host for host in self._near(line[0].baseline, 0.5 * line[0].size) if _has_room(host, line))
            if not line[0].turns and (host := next(hosts, None)):
                _insert(host, line)
            else:
                self._append(line)

    def add_entry(self, entry: Entry, size: float) -> None:
        """An empty field is a blank, so that the words on its sides stay one line."""
        text, box = entry
        is_tall = box.height > 2.5 * size
        baseline = box.top + size if is_tall else box.centre[1] + 0.35 * size
        piece = Piece(text, box.left, box.right, baseline, size)
        if hosts := self._near(baseline, size if is_tall else max(box.height / 2, 0.6 * size)):
            host = min(hosts, key=lambda line: _distance(line, box))
            main = max(host, key=lambda other: other.size)
            piece.baseline, piece.size = main.baseline, main.size
            _insert(host, [piece])
        elif text:
            self._append([piece])

    def add_marks(self, marks: list[Mark]) -> None:
        """Browsers draw bullets and check boxes as small shapes, and so does a form that was printed."""
        marks = marks if len(marks) < MOST_SHAPES / 2 else []
        taken: list[Box] = []
        for mark in sorted(marks, key=lambda mark: -mark.box.width):
            box = mark.box
            is_square = abs(box.width - box.height) < max(0.5, 0.1 * box.width) and mark.corners > 3
            if is_square and not any(other.holds(*box.centre) for other in taken):
                pieces = [piece for line in self._near(box.bottom, 0.6 * max(box.height, 8)) for piece in line]
                sign = _bullet(box, pieces) if box.width < 7 else _check_box(mark, marks, pieces)
                if sign:
                    taken.append(box)
                    self.add_entry(Entry(sign, _widened(box, pieces)), usual_size(pieces))

    def _append(self, line: list[Piece]) -> None:
        if not line[0].turns:
            insort(self._levels, (max(line, key=lambda piece: piece.size).baseline, len(self.lines)))
        self.lines.append(line)

    def _near(self, baseline: float, reach: float) -> list[list[Piece]]:
        first, last = (bisect(self._levels, (baseline + shift, 0)) for shift in (-reach, reach))
        return [self.lines[i] for _, i in self._levels[max(first, last - 20) : last]]


def in_lines(pieces: Iterable[Piece], *, both_ways: bool) -> Iterator[list[Piece]]:
    """Going back starts a new one, unless the page has writing that runs `both_ways`."""
    line: list[Piece] = []
    for piece in pieces:
        goes_back = line and not both_ways and piece.left < line[-1].left - 0.5 * piece.size
        if goes_back or (line and not (piece.is_level_with(line[-1]) or piece.is_level_with(line[0]))):
            yield line
            line = []
        line.append(piece)
    if line:
        yield line


def _is_blank(piece: Piece) -> bool:
    return piece.left_out == HIDDEN or not piece.text or piece.text.startswith(("___", "...."))


def _overlap(piece: Piece, other: Piece) -> bool:
    return min(piece.right, other.right) - max(piece.left, other.left) > min(0.3 * piece.size, piece.width / 2)


def _has_room(host: list[Piece], line: list[Piece]) -> bool:
    """Whether a line lies within an earlier one, in its gaps and blanks."""
    if not host[0].left < line[0].left < line[-1].right < host[-1].right + line[0].size:
        return False
    written = sorted((piece for piece in (*host, *line) if not _is_blank(piece)), key=lambda piece: piece.left)
    return not any(_overlap(*pair) for pair in pairwise(written))


def _insert(host: list[Piece], pieces: list[Piece]) -> None:
    """The blanks that they are written on give up their text, but not their place."""
    written = [piece for piece in pieces if not _is_blank(piece)]
    for blank in filter(_is_blank, host):
        if any(_overlap(piece, blank) for piece in written):
            blank.text = ""
    added = set(map(id, pieces))
    host[:] = sorted([*host, *pieces], key=lambda piece: piece.centre if piece.text else piece.left)
    for before, piece in pairwise(filter(lambda piece: piece.text, host)):
        if (id(before) in added) != (id(piece) in added):
            is_close = piece.left - before.right < 0.15 * piece.size and before.place and piece.place
            piece.spaced, piece.parted = not is_close and piece.text[0] not in ".,;:!?)", False


def _distance(line: list[Piece], box: Box) -> float:
    return min(max(piece.left - box.right, box.left - piece.right) for piece in line)


def _bullet(box: Box, pieces: list[Piece]) -> str:
    """It stands before the first word, well apart from any words further left."""
    near = [piece for piece in pieces if -1.5 * piece.size < piece.right - box.left and piece.left < box.right + 20]
    first = min(near, key=lambda piece: piece.left, default=None)
    return "•" if first and box.width > 2 and first.left - box.left > 0.5 * first.size else ""


def _check_box(mark: Mark, marks: list[Mark], pieces: list[Piece]) -> str:
    """A tick that is a character is taken out of the text."""
    box = mark.box
    written = [piece for piece in pieces if piece.text and piece.left < box.centre[0] < piece.right + box.width / 4]
    if not pieces or _distance(pieces, box) > 2 * box.width or any(piece.text not in _TICKS for piece in written):
        return ""
    inner = [other for other in marks if box.holds(*other.box.centre) and other is not mark]
    is_ticked = bool(written) or any(other.corners <= 4 or other.box.width < 0.8 * box.width for other in inner)
    if not (mark.outlined or any(other.outlined for other in inner)):
        return ""
    for piece in written:
        piece.text = ""
    return TICKED if is_ticked else UNTICKED


def _widened(box: Box, pieces: list[Piece]) -> Box:
    """Up to the word after it, if that is near."""
    starts = (piece.left for piece in pieces if 0 < piece.left - box.right < 2 * piece.size)
    return box._replace(right=min(starts, default=box.right))
