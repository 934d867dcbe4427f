"""Lists that run on inside a paragraph: `(a) …, (b) …`, `1. … 2. …`, or items between bullets."""

import re
from string import ascii_lowercase, ascii_uppercase

from . import lines as plain

_COUNTINGS = (
    tuple(ascii_lowercase),
    tuple(ascii_uppercase),
    tuple(map(str, range(1, 100))),
    tuple("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()),
)
_MARKER = re.compile(r"(?<![^\s:;])(?:(\(?)(\d{1,2}|[a-zA-Z]|[ivx]{2,5})\)|(\d{1,2})\.)\s+(?=[^\s,.;:)])")
_OWN_MARKER = re.compile(r"(?<!\S)(?:(\(?)(\w{1,5})\)|(\d{1,2})\.)\s+\Z")
_BULLET = re.compile(r"(?<!\S)[•◦▪■●‣►➤]\s*(?=\S)")
_AFTER_ITEM = re.compile(r"(?:[,;:.!?][\"”’)]?|\b(?:and|or|nor|but|then))\s*\Z")
_REFERENCE = re.compile(
    r"\b(?:(?:sub-?)?(?:section|paragraph|clause|article|item|step|part|point|example|equation|figure|table)s?"
    r"|eqs?\.|figs?\.|see|under)\s+\Z",
    re.IGNORECASE,
)
_NO_ITEM = re.compile(r"[\W_]*(?:(?:and|or|to|through|and/or)\s*)?")

Style = tuple[str, int]  # the brackets, and the way of counting


def inline_markers(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The markers inside the block `text[start:end]`, each with the space after it, in order.

    Numbers and letters are markers only where two or more count up, with an item between them.
    """
    runs: dict[Style, list[tuple[int, int]]] = {}
    expected: dict[Style, int] = {}
    found = [match.span() for match in _BULLET.finditer(text, start + 1, end)]
    if own := _OWN_MARKER.search(text[max(start - 12, 0) : start]):
        for style, position in _readings(own):
            runs[style], expected[style] = [(start, start)], position + 1
    for match in _MARKER.finditer(text, start + 1, end):
        before = text[max(match.start() - 20, start) : match.start()]
        for style, position in _readings(match):
            run = runs.get(style, [])
            if run and position == expected[style] and _AFTER_ITEM.search(before):
                if not _NO_ITEM.fullmatch(text, run[-1][1], match.start()) and not _REFERENCE.search(before):
                    found += [run[-1], match.span()]
                    runs[style], expected[style] = [match.span()], position + 1
            elif position == 0 and not _REFERENCE.search(before) and (not match[3] or plain.is_closed(before.rstrip())):
                runs[style], expected[style] = [match.span()], 1
    return sorted({span for span in found if span[0] < span[1]})


def _readings(match: re.Match[str]) -> list[tuple[Style, int]]:
    """The styles that a marker could have, each with its place in the counting. `i` is a letter or a numeral."""
    brackets, symbol = (".", match[3]) if match[3] else (match[1] + ")", match[2])
    return [((brackets, i), counting.index(symbol)) for i, counting in enumerate(_COUNTINGS) if symbol in counting]
