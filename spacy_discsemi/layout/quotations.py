"""Finding quotations in a text by their letters, numbers and signs, whatever the spacing, case and punctuation."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from .scripts import UNSPACED

Ranges = tuple[tuple[int, int], ...]

LONGEST_GAP = 1000  # letters that a quotation may leave out at one place
MOST_PIECES = 3  # of a quotation that does not mark its gaps
SENTENCE = 50  # characters that the end of a sentence adds to a distance
OVERLAP = 10**9  # the distance of arguments that overlap, which any others beat

_SIGNS = "≤≥=≈±+×÷%‰$€£¥°^"
_LETTER = rf"[^\W_{UNSPACED}]"
_WORD = re.compile(
    rf"""(?:(?<![^\s(<>=+−-])\.(?=\d))?{_LETTER}+(?:(?<=\d)[.,/](?=\d){_LETTER}+)* | [^\W_]  # 1.5 is one word
      | [{_SIGNS}≠⁻] | !(?==) | (?<![\w)-])[-−–](?=\.?\d)
      | <(?![a-zA-Z/][^<>\n]{{0,200}}>) | (?<!\S)> | >(?=[\w=]|\ \d)  # but not the brackets of an address""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_POWER = re.compile(r"(?<=\d)(?=[¹²³⁰⁴-⁹])")
_NUMBER = re.compile(r"(?<!\d)(?=\d)")
_PLAIN_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "⁄": "/", ",": ".", "−": "-", "–": "-"})
_NO_LETTERS = re.compile(rf"[^\w{_SIGNS}<>!#./-]+")
_ELLIPSIS = re.compile(r"[\[(]?(?:\.(?: ?\.){2,}|…)[\])]?")
_SENTENCE_END = re.compile(r"[.!?]\W{0,3}\s|[。！？]|\n[ \t\r]*\n")
_MARKUP = re.compile(
    r"(?<=\])(?:\([^()\n]{0,500}\)|\[[^\[\]\n]{0,50}\])"  # a link's target
    r"|\[\^\w{1,20}\]|</?[a-zA-Z][^<>\n]{0,200}>|&#?\w{1,8};"  # a footnote mark, a tag, an entity
    r"|(?<=\n)[ \t]{0,20}(?:>[ >]*|\+ |={3,})"  # a quotation's margin, a bullet, an underline
    r"|^[ \t>]{0,20}(?:\d{1,3}|[a-z])[.)](?=\s)|(?<!\S)\((?:\d{1,2}|[a-z]|[ivx]{2,4})\)",  # a list item's marker
    re.MULTILINE,
)
_PLAIN_MARKS = str.maketrans(dict.fromkeys("'‘’‚“”„«»‹›", '"') | dict.fromkeys("‐‑‒–—−", "-"))


class Placement(NamedTuple):
    """Where two arguments lie, in the order in which they were asked for."""

    distance: int
    first: Ranges
    second: Ranges


def letters(text: str) -> str:
    """What is compared of a text: its letters without case and accents, its numbers, and signs such as < and %."""
    return _plain(" ".join(_WORD.findall(text)))


def _plain(words: str) -> str:
    """Each run of digits gets a mark, so that 1-5 is not 15."""
    words = _POWER.sub("^", _THOUSANDS.sub("", words)).replace("≠", "!=")
    words = unicodedata.normalize("NFKD", words).casefold().translate(_PLAIN_SIGNS)
    return _NO_LETTERS.sub("", _NUMBER.sub("#", words))


def clearly_nearer(distance: int, other: int) -> bool:
    return other > 2 * distance + 10


class _Letters:
    """A text's letters, and the way back from the edges of its words to their offsets."""

    def __init__(self, text: str) -> None:
        words = []
        self.starts: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        length = 0
        for match in _WORD.finditer(text):
            words.append(match[0].lower() if match[0].isascii() and match[0].isalpha() else _plain(match[0]))
            self.starts[length] = match.start()
            length += len(words[-1])
            self.ends[length] = match.end()
        self.text = "".join(words)

    def occurrences(self, wanted: str, start: int = 0, last: int | None = None) -> Iterator[int]:
        """Where these letters are whole words, beginning from `start` to `last`."""
        end = len(self.text) if last is None else last + len(wanted)
        while (start := self.text.find(wanted, start, end)) >= 0:
            if start in self.starts and start + len(wanted) in self.ends:
                yield start
            start += 1

    def find(self, pieces: Sequence[str]) -> list[Ranges]:
        """The places of pieces that follow each other. Of those that end alike, the shortest is meant."""
        places = {}
        for start in self.occurrences(pieces[0]):
            place = [(start, start + len(pieces[0]))]
            for piece in pieces[1:]:
                after = place[-1][1]
                if (at := next(self.occurrences(piece, after, after + LONGEST_GAP), None)) is None:
                    break
                place.append((at, at + len(piece)))
            else:
                places[place[-1]] = tuple((self.starts[first], self.ends[end]) for first, end in place)
        return list(places.values())

    def pieces(self, words: Sequence[str]) -> list[str]:
        """The words as the longest runs that the text has, or nothing if that takes too many."""
        runs: list[str] = []
        while words and len(runs) < MOST_PIECES:
            sizes = range(1, len(words) + 1)
            size = bisect_left(sizes, True, key=lambda size: "".join(words[:size]) not in self.text)
            while size and next(self.occurrences("".join(words[:size])), None) is None:
                size -= 1
            if not size:
                return []
            runs.append("".join(words[:size]))
            words = words[size:]
        return [] if words else runs


class Quotable:
    """A text in which quotations are looked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _whole(self) -> _Letters:
        return _Letters(self.text)

    @cached_property
    def _without_markup(self) -> _Letters:
        bare = _blank_markup(self.text)
        return self._whole if bare == self.text else _Letters(bare)

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [match.end() for match in _SENTENCE_END.finditer(self.text)]

    def find(self, quotation: str) -> list[Ranges]:
        """Every place of a quotation, in text order. An ellipsis in it may stand for a gap."""
        for pieces in ([quotation], _ELLIPSIS.split(quotation)):
            pieces = [piece for piece in pieces if letters(piece)]
            places = self._whole.find([letters(piece) for piece in pieces]) if pieces else []
            bare = [letters(_blank_markup(piece)) for piece in pieces]
            if pieces and not places and all(bare):
                places = self._without_markup.find(bare)
            if places:
                return [self._with_marks(place, pieces) for place in places]
        return []

    def find_interrupted(self, quotation: str) -> list[Ranges]:
        """The places of a quotation whose gaps are not marked."""
        pieces = self._whole.pieces([_plain(word) for word in _WORD.findall(quotation)])
        quoted = [quotation.rstrip() + "x", *["x"] * (len(pieces) - 2), "x" + quotation]  # only the outer marks count
        return [self._with_marks(place, quoted) for place in self._whole.find(pieces)] if len(pieces) > 1 else []

    def nearest(self, firsts: Sequence[Ranges], seconds: Sequence[Ranges]) -> list[Placement]:
        """Each place of one argument with the places of the other around it, the nearest first."""
        placements = []
        for first in firsts:
            at = bisect_right(seconds, first)
            around = seconds[max(at - 2, 0) : at + 2]
            placements += [Placement(self.distance(first, second), first, second) for second in around]
        return sorted(placements)

    def distance(self, first: Ranges, second: Ranges) -> int:
        gaps = [(min(one[1], other[1]), max(one[0], other[0])) for one in first for other in second]
        start, end = min(gaps, key=lambda gap: gap[1] - gap[0])
        if end < start:
            return OVERLAP
        divided = bisect_right(self._sentence_ends, start) < bisect_right(self._sentence_ends, end)
        return end - start + SENTENCE * divided

    def _with_marks(self, place: Ranges, pieces: Sequence[str]) -> Ranges:
        """Widen each piece over the punctuation at its edges that the quotation and the text both have."""
        widened: list[tuple[int, int]] = []
        for (start, end), piece in zip(place, pieces, strict=True):
            words = list(_WORD.finditer(piece)) or list(re.finditer(".+", piece))
            before = self.text[max(start - 20, widened[-1][1] if widened else 0) : start]
            start -= _shared_marks(piece[: words[0].start()][::-1], before[::-1])
            while end < len(self.text) and unicodedata.category(self.text[end])[0] == "M":
                end += 1
            end += _shared_marks(piece[words[-1].end() :], self.text[end : end + 20])
            widened.append((start, end))
        return tuple(widened)


def _blank_markup(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        sign = html.unescape(match[0])
        return (sign if sign != match[0] and sign in _SIGNS + "<>" else "").center(len(match[0]))

    return _MARKUP.sub(blank, text)


def _shared_marks(quoted: str, text: str) -> int:
    """How many characters at the start of the text are the quoted marks, with any white space and emphasis between."""
    marks = [mark for mark in quoted.translate(_PLAIN_MARKS) if unicodedata.category(mark)[0] in "PS"]
    length = 0
    for i, character in enumerate(text.translate(_PLAIN_MARKS)):
        if marks and character == marks[0]:
            length, marks = i + 1, marks[1:]
        elif character not in " \t\xa0*_`":
            break
    return length
