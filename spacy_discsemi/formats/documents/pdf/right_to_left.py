"""From the order in which Hebrew and Arabic letters stand on a line to that in which they are read."""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from unicodedata import bidirectional, combining, normalize

from .page import Piece

LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "ET": "%", "ES": "-", "CS": ",", "WS": " "}
_NUMBER = r"(?:(?<![^ ])-)?%*9(?:[-,]?9)*%*"
_FORWARDS = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*[L9]%*)?|{_NUMBER}")
_BACKWARDS = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=[\w.])[(\[](?!\w)")


def is_mostly(texts: Iterable[str]) -> bool:
    text = "".join(texts)
    return 2 * len(LETTER.findall(text)) > sum(map(str.isalpha, text))


def applies(text: str, *, mirrored: bool) -> bool:
    """Digits and signs alone take the direction of their page."""
    return bool(LETTER.search(text)) or (mirrored and not any(map(str.isalpha, text)))


def from_the_left(characters: list[Piece], spaces: list[float]) -> list[Piece]:
    """A line's characters as they stand, each with its vowel signs. PDFium's order for them is often wrong."""
    letters = [piece for piece in characters if not _is_sign(piece)]
    if not letters:
        return characters
    letters.sort(key=lambda letter: (round(letter.centre, 1), letter.text == "ل"))  # it shares a shape with alef
    for sign in filter(_is_sign, characters):
        after = bisect(letters, sign.centre, key=lambda letter: letter.left)
        letters[max(after - 1, 0)].text += sign.text
    for before, letter in pairwise(letters):
        has_space = bisect(spaces, before.centre) < bisect(spaces, letter.centre)
        letter.spaced, letter.parted = has_space or letter.left - before.right > 0.2 * letter.size, False
    return letters


def in_reading_order(parts: list[str], *, mirrored: bool) -> str:
    """Unicode's ordering, undone: numbers and Latin words run forwards within a line that runs backwards."""
    kinds = "".join(_KINDS.get(bidirectional(part[0]), "?") for part in parts)
    letters = re.sub("[^LR]", "", kinds)
    right_to_left = is_mostly(parts) or (mirrored and not letters[:1] == letters[-1:] == "L")
    backwards = [(0, len(parts))] if right_to_left else [found.span() for found in _BACKWARDS.finditer(kinds)]
    ordered = list(parts)
    for start, end in backwards:
        for found in _FORWARDS.finditer(kinds[start:end]):
            forwards = slice(start + found.start(), start + found.end())
            ordered[forwards] = ordered[forwards][::-1]
        ordered[start:end] = ordered[start:end][::-1]
    text = _SHAPED.sub(lambda found: normalize("NFKC", found[0]), "".join(ordered))
    return _BRACKET.sub(lambda found: found[0].translate(str.maketrans("()[]", ")(][")), text)


def _is_sign(piece: Piece) -> bool:
    return bool(piece.text) and bool(combining(piece.text[0]))
