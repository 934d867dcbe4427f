"""The edges of an extent, without what a reader does not want there: markers, punctuation and dangling conjunctions."""

import re

from .annotations import Range

MARKER = r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,5})\)"  # of an item in a sentence: "(a)", "2)", "(iv)"
EDGE = 40  # characters that one step looks at

_OPENING = re.compile(rf"[\s,;:—–]+|-+\s|(?:and/or|and|or|but)(?=[\s,]|$)|{MARKER}(?=\s|$)", re.IGNORECASE)
_RUN_IN_HEADING = re.compile(r"(\*\*|_)[^*_\n]{1,60}(?::\1|\1:)\s+(?=\S)")  # "**Note:** "
_CLOSING = re.compile(
    rf"""(?:[\s,;:—–，；：。] | \s-+ | (?<![^\s,;])(?:and/or|and|or|but)
       | (?<!\.\w)(?<!\.)(?<!\betc)\.  # no dot of "U.S.", "..." or "etc."
       | (?:(?<=[,;:])|(?<=\band)|(?<=\bor))\s+{MARKER})\Z""",
    re.VERBOSE,
)
_PARTNERS = {"(": ")", "[": "]", "“": "”", '"': '"', "*": "*", "_": "_"}
_OPENERS = {closer: opener for opener, closer in _PARTNERS.items()}
_LETTER = re.compile(r"[^\W_]")


def trim(text: str, start: int, end: int) -> Range | None:
    """The stretch from its first to its last word that counts, or None if it has no such word."""
    while start < end:
        if opening := _OPENING.match(text, start, end) or _RUN_IN_HEADING.match(text, start, end):
            start = opening.end()
        elif closing := _CLOSING.search(text, max(start, end - EDGE), end):
            end = closing.start()
        elif (inner := _unwrap(text, start, end)) != (start, end):
            start, end = inner
        else:
            break
    return (start, end) if _LETTER.search(text, start, end) else None


def _unwrap(text: str, start: int, end: int) -> Range:
    """Take off a bracket, quotation mark or sign of emphasis that has no partner inside the stretch."""
    first, last = text[start], text[end - 1]
    if first in _PARTNERS and text.find(_PARTNERS[first], start + 1, end - 1) < 0:
        return start + 1, end - (last == _PARTNERS[first])
    if last in _OPENERS and text.find(_OPENERS[last], start, end - 1) < 0:
        return start, end - 1
    return start, end
