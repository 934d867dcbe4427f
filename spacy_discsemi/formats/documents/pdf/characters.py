"""A page's characters and their places, from PDFium."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from ..symbols import UNKNOWN
from .page import Box, Piece
from .signs import LINE_END_HYPHENS, spelled

_WORD = re.compile(
    rf"_{{3,}}|\.{{4,}}|(?:(?!___|\.{{4}})[^\s{LINE_END_HYPHENS}])+[{LINE_END_HYPHENS}]?|[{LINE_END_HYPHENS}]"
)
_CHARACTER = re.compile("[\ud800-\udbff]?.", re.DOTALL)
_DIGIT = re.compile("[0-9]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|-medi[A-Z]|cmbx|sfbx", re.IGNORECASE)


class _Style(NamedTuple):
    size: float
    turns: int
    font: bytes
    bold: bool


class Characters:
    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        self._layer = layer.raw
        codes = (api.FPDFText_GetUnicode(self._layer, i) for i in range(layer.count_chars()))
        self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        spaces = [space.start() for space in islice(re.finditer(" ", self.text), 100)]
        self._has_spaces = sum(map(self._is_generated, spaces)) < 0.9 * len(spaces)
        self._styles: dict[bytes, _Style] = {}

    def pieces(self) -> Iterator[Piece]:
        before = None
        for word in _WORD.finditer(self.text):
            for piece in self._parts(range(*word.span())):
                if before:
                    self._set_apart(before, piece)
                yield (before := piece)

    def split(self, piece: Piece) -> list[Piece]:
        """A piece for each character."""
        if len(piece.place) < 2:
            return [piece]
        found = _CHARACTER.finditer(self.text, piece.place.start, piece.place.stop)
        parts = [self._piece(range(*character.span())) for character in found]
        for part in parts:
            part.spaced, part.left_out = False, piece.left_out
        parts[0].spaced, parts[0].parted = piece.spaced, piece.parted
        return parts

    def _owner(self, index: int) -> bytes:
        """The handle of the object that draws a character."""
        return bytes(api.FPDFText_GetTextObject(self._layer, index))

    def spaces(self, line: list[Piece]) -> list[float]:
        """Where the file itself has spaces in a line, from the left."""
        start, stop = min(piece.place.start for piece in line), max(piece.place.stop for piece in line)
        written = (i for i in range(start, stop) if self.text[i] == " " and not self._is_generated(i))
        return sorted(space.centre for space in (self._piece(range(i, i + 1)) for i in written) if space.width)

    def is_unnamed(self, piece: Piece) -> bool:
        return UNKNOWN in piece.text or bool(api.FPDFText_HasUnicodeMapError(self._layer, piece.place[0]))

    def ink(self, index: int) -> Box:
        left, right, bottom, top = ctypes.c_double(), ctypes.c_double(), ctypes.c_double(), ctypes.c_double()
        api.FPDFText_GetCharBox(self._layer, index, left, right, bottom, top)
        return Box.of(left.value, bottom.value, right.value, top.value)

    def _set_apart(self, before: Piece, piece: Piece) -> None:
        """PDFium breaks the line around raised text too, and puts no space between cells that nearly touch."""
        between = self.text[before.place.stop : piece.place.start]
        gap = (piece.left - before.right) / max(piece.size, before.size)
        if between == "\r\n":
            piece.spaced = not -1 < gap < 0.15
        elif not between:
            are_words = len(before.place) > 1 and len(piece.place) > 1
            piece.spaced = gap > 0.7 or (are_words and not -0.4 < gap < 0.12)
        if (
            self._has_spaces
            and piece.spaced
            and piece.owner != before.owner
            and (piece.size == before.size or gap > 0.4)
        ):
            piece.parted = not between or (between == " " and self._is_generated(before.place.stop))

    def _is_generated(self, index: int) -> bool:
        return bool(api.FPDFText_IsGenerated(self._layer, index))

    def _parts(self, word: range) -> Iterator[Piece]:
        is_whole = self._owner(word[0]) == self._owner(word[-1])
        for place in [list(word)] if is_whole else (list(group) for _, group in groupby(word, self._owner)):
            piece = self._piece(range(place[0], place[-1] + 1))
            if any(self._lift(piece, digit.start()) for digit in _DIGIT.finditer(self.text, place[0], place[-1] + 1)):
                yield from map(self._lifted, self.split(piece))
            elif piece.width > (1.1 * len(place) - 0.7) * piece.size:  # letter spacing may reach from cell to cell
                yield from self.split(piece)
            else:
                yield piece

    def _lift(self, piece: Piece, index: int) -> float:
        """How far a digit lies off the baseline because its font has small raised and lowered forms of it."""
        ink = self.ink(index).turned(piece.turns)
        lift = piece.baseline - ink.bottom
        is_small = 0.25 * piece.size < ink.height < 0.5 * piece.size
        return lift if is_small and not -0.06 * piece.size < lift < 0.2 * piece.size else 0.0

    def _lifted(self, character: Piece) -> Piece:
        if character.text.isdecimal() and (lift := self._lift(character, character.place[0])):
            character.baseline, character.size = character.baseline - lift, round(0.6 * character.size, 1)
        return character

    def _piece(self, place: range) -> Piece:
        owner = self._owner(place[0])
        size, turns, font, bold = self._styles.get(owner) or self._styles.setdefault(owner, self._style(place[0]))
        first, last, x, y = api.FS_RECTF(), api.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        api.FPDFText_GetLooseCharBox(self._layer, place[0], first)
        api.FPDFText_GetLooseCharBox(self._layer, place[-1], last)
        api.FPDFText_GetCharOrigin(self._layer, place[0], x, y)
        left, right, baseline = min(first.left, last.left), max(first.right, last.right), -y.value
        if turns:
            box = Box(left, -max(first.top, last.top), right, -min(first.bottom, last.bottom)).turned(turns)
            left, right, baseline = box.left, box.right, Box(x.value, baseline, x.value, baseline).turned(turns).top
        text = spelled(self.text[place.start : place.stop], font)
        return Piece(text, left, right, baseline, size, bold, turns=turns, place=place, owner=owner)

    def _style(self, index: int) -> _Style:
        matrix, name = api.FS_MATRIX(), ctypes.create_string_buffer(128)
        api.FPDFText_GetMatrix(self._layer, index, matrix)
        api.FPDFText_GetFontInfo(self._layer, index, name, len(name), None)
        angle = math.degrees(math.atan2(matrix.b, matrix.a))
        turns = 0 if abs(angle) < 15 else round(angle / 90) % 4 or 1  # a slanted watermark is no part of a line
        size = abs(api.FPDFText_GetFontSize(self._layer, index)) * math.hypot(matrix.c, matrix.d)
        return _Style(max(round(size, 1), 1.0), turns, name.value, bool(_BOLD.search(name.value)))
