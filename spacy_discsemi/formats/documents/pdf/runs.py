"""From a line's pieces to runs of text, with superscripts and without what is struck or hidden."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, takewhile

from ..omissions import NOTE_MARKS, STRUCK
from ..raised import subscript, superscript
from . import right_to_left
from .page import Box, Page, Piece, joined

WIDEST_SPACE = 0.8  # times the font size; a wider gap may lie between columns or cells
LONGEST_RAISED = 20  # characters

_NOTE_MARK = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
_CLAUSE_END = re.compile(r"[^\W\d][”’)]?[.,;:!?][”’)]?$")


def add_runs(page: Page, lines: list[list[Piece]], walls: list[Box], *, mirrored: bool) -> None:
    """`walls` are the upright rules, from the left. A page that is read from the right is `mirrored`."""
    pieces = (piece for line in lines for piece in line)
    for reason, passage in groupby(pieces, key=lambda piece: piece.left_out):
        if reason:
            page.leave_out(reason, _plain(list(passage)) if reason == STRUCK else "")
    resumes = False
    for line in lines:
        groups = list(_groups(line, walls))
        for group in groups[::-1] if mirrored else groups:
            if not (text := _text(group, page, mirrored=mirrored)):
                resumes |= group[0].left_out == STRUCK
                continue
            run = joined(group, text)
            run.left, run.first_word = min(piece.left for piece in group), _first_word(group, mirrored=mirrored)
            run.right = max(run.right, run.left + 0.1)  # a lone accent has no width
            if mirrored:
                run.left, run.right = -run.right, -run.left
            run.resumes, resumes = resumes and bool(page.runs) and page.runs[-1].text[-1] not in ".!?", False
            page.runs.append(run)


def _groups(line: list[Piece], walls: list[Box]) -> Iterator[list[Piece]]:
    start, right = 0, line[0].right
    for i, piece in enumerate(line[1:], 1):
        before = line[i - 1]
        size = max(before.size, piece.size)
        goes_back = piece.left < before.right - size and piece.place and before.place and before.text
        is_apart = piece.parted or piece.left - right >= WIDEST_SPACE * size
        if goes_back or is_apart or (walls and _is_walled(before, piece, walls)):
            yield line[start:i]
            start, right = i, piece.right
        right = max(right, piece.right)
    yield line[start:]


def _is_walled(before: Piece, piece: Piece, walls: list[Box]) -> bool:
    first, last = (bisect(walls, x, key=lambda wall: wall.left) for x in (before.right - 1, piece.left + 1))
    return piece.spaced and any(wall.top < piece.box.top and piece.baseline < wall.bottom for wall in walls[first:last])


def _first_word(group: list[Piece], *, mirrored: bool) -> float:
    if mirrored:
        return group[-1].right - next((piece for piece in group[::-1] if piece.spaced), group[0]).left
    return [group[0], *takewhile(lambda piece: not piece.spaced, group[1:])][-1].right - group[0].left


def _text(group: list[Piece], page: Page, *, mirrored: bool) -> str:
    kept = list(_kept(group))
    parts: list[str] = []
    for shift, stretch in _shifted(kept):
        if not shift:
            parts += [part for piece in stretch for part in (" ", piece.text)[not piece.spaced :]]
        elif shift > 0 and _NOTE_MARK.fullmatch(_plain(stretch)) and _CLAUSE_END.search("".join(parts[-4:])):
            page.leave_out(NOTE_MARKS, _plain(stretch))
        else:
            parts += (" ", (superscript if shift > 0 else subscript)(_plain(stretch)))[not stretch[0].spaced :]
    text = "".join(parts)
    if right_to_left.applies(text, mirrored=mirrored):
        text = right_to_left.in_reading_order(parts, mirrored=mirrored)
    return text.strip()


def _plain(pieces: list[Piece]) -> str:
    return "".join(" " * piece.spaced + piece.text for piece in pieces).strip()


def _kept(group: list[Piece]) -> Iterator[Piece]:
    """A space before what is left out goes to the next word."""
    spaced = False
    for piece in group:
        if piece.left_out or not piece.text:
            spaced |= piece.spaced
        else:
            piece.spaced |= spaced and piece.text[0] not in ".,;:!?)"
            spaced = False
            yield piece


def _shifted(pieces: list[Piece]) -> Iterator[tuple[int, list[Piece]]]:
    """Stretches of one size and height, each with 1 if it is raised and -1 if it is lowered."""
    stretches: list[list[Piece]] = []
    for piece in pieces:
        last = stretches[-1][-1] if stretches else None
        if not last or abs(last.baseline - piece.baseline) > 0.05 * last.size or abs(last.size - piece.size) > 1:
            stretches.append([])
        stretches[-1].append(piece)
    base = None
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=False):
        touches = not stretch[0].spaced or bool(following and not following[0].spaced)
        other = base or (following[0] if following and following[0].size > stretch[0].size else None)
        shift = _shift(stretch[0], other, touches=touches) if other and len(_plain(stretch)) <= LONGEST_RAISED else 0
        base = base if shift else stretch[-1]
        yield shift, stretch


def _shift(piece: Piece, base: Piece, *, touches: bool) -> int:
    scale, lift = piece.size / base.size, (base.baseline - piece.baseline) / base.size
    if not 0.4 < scale < 1.05 or not (touches or (scale < 0.85 and piece.text[0].isdecimal())):
        return 0
    if scale > 0.9:
        return (lift > 0.25) - (lift < -0.2)
    return (lift > 0.15) - (lift < -0.06)
