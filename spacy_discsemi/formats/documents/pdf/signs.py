"""The signs that a font's codes stand for."""

import re
from collections.abc import Callable

from ..symbols import UNKNOWN, in_font
from .page import Piece

UNNAMED = "passages in a font that does not name its letters"
LINE_END_HYPHENS = "\x02\ufffe"  # what PDFium puts for one, in place of the line break too

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_LOOK_ALIKES = {"\u037e": ";"}  # a font has one shape for both, and some programs name the Greek question mark
_CONTROLS = dict.fromkeys(map(chr, (*range(0x20), *range(0x7F, 0xA0))), UNKNOWN)
_SPELLING = str.maketrans(_CONTROLS | _LIGATURES | _LOOK_ALIKES | dict.fromkeys(LINE_END_HYPHENS, "-"))
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_SIGN_FONT = re.compile(rb"(?:^|\+)(?:Open|Standard)?(Symbol(?=s?(?:MT|PS|\b))|W[ei][bn]g?dings(?:[ -]?[23])?)")
_STILL_CODED = re.compile("[A-Za-z£¥³¹»º§¨Øû-þ\uf000-\uf0ff]")  # others, such as µ, are named as they show
_OF_WINGDINGS = "§¨Øûüýþ\uf0a7\uf0a8\uf0d8\uf0fb\uf0fc\uf0fd\uf0fe"  # LibreOffice has one font for it and Symbol


def spelled(text: str, font: bytes) -> str:
    if text.isascii() and text.isprintable() and not _SIGN_FONT.search(font):
        return text
    if found := _SIGN_FONT.search(font):
        name = re.sub(r"[ -]?(?=\d)", " ", found[1].decode())
        text = _STILL_CODED.sub(lambda code: _sign(code[0], name), text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLING)
    return _PRIVATE.sub(UNKNOWN, text)


def _sign(code: str, font: str) -> str:
    return in_font(code, "Wingdings" if font == "Symbol" and code in _OF_WINGDINGS else font)


def mark_unnamed(pieces: list[Piece], is_unnamed: Callable[[Piece], bool]) -> None:
    """Where a font names no letters its codes are taken for them. That is wrong if many are no letter at all."""
    if unknown := sum(piece.text.count(UNKNOWN) for piece in pieces):
        unnamed = list(filter(is_unnamed, pieces))
        length = sum(len(piece.text) for piece in unnamed)
        if unknown > max(length / 20, 2) and length > 3 * len(unnamed):
            for piece in unnamed:
                piece.left_out = UNNAMED
