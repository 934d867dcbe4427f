"""The title after a clause's number, which may run in with the clause's text."""

import re
from itertools import pairwise

from .cues import ENGLISH

LONGEST = 200  # characters

_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bInc)(?<!\bNo)(?P<stop>[*_]{0,3} ?[.:][*_]{0,3})(?=\s|\Z)"
    r"|(?<=[^\s\[*])(?P<bold>\*\*)(?![\w\]])"
    r"|(?P<line>[ \t]*(?:\r?\n|\Z))|\s{3}|\t|\s[-–—]+\s"
    r"|\s(?=\((?:a|i|1|A)\)\s|[\"“]|(?:Section )?\d{1,3}\.\d{1,3}\.?\s+[A-Z\"“])"
)
_SMALL = frozenset(
    "a after against an and and/or are as at be before between by during etc for from in into is not of on or other "
    "over per re than the through to under upon v vs with within without".split()
)
_VERBS = frozenset("agree agrees are can has have is may mean means must shall should was were will".split())
_PERSONS = frozenset("I It We You".split())
_OPENERS = ENGLISH.openers - {"For", "From", "By", "To", "On", "Before", "After"} | frozenset(
    "All Any Both During Either Except Neither No Nothing Notwithstanding Subject Unless Upon Within".split()
)


def title_end(text: str, start: int, *, is_named: bool) -> int:
    """Where the title that begins at `start` ends; `start` if there is none. `is_named` is true after "Section 3"."""
    end = _END.search(text, start, min(start + LONGEST, len(text)))
    if end and not (end["line"] is not None and end.end() == start + LONGEST):
        words = text[start : end.start()].replace("*", "").split()
        following = text[end.end() : end.end() + 80].lstrip(" \t>")
        ends_line = following[:1] in "\r\n" or (end["line"] is not None and not following[:1].islower())
        if words and (end["line"] is None or ends_line) and _is_title(words, end, following, is_named and ends_line):
            return end.start()
    return _run_on_end(text, start)


def _is_title(words: list[str], end: re.Match[str], following: str, is_alone: bool) -> bool:
    bare = [word.strip("\"“”'(),;_") for word in words]
    if not any(map(str.isalpha, bare[0])) or words[-1][-1] in ",;" or _is_dangling(bare[-1]):
        return False
    if {"shall", "hereby", "means"}.intersection(word.lower() for word in bare) and len(words) > 8:
        return False
    if all(not word[:1].islower() or word in _SMALL for word in bare):
        return len(words) <= 20 and bare[-1] not in _SMALL - {"etc"} and not _PERSONS.intersection(bare[:1])
    if _VERBS.intersection(bare) or bare[0] in _PERSONS:
        return False
    if is_alone or end["bold"] or "*" in end[0]:
        return len(words) <= 25
    if end["line"] is None and not (end["stop"] or len(end[0]) > 2):
        return False
    if end["line"] is None:  # a short sentence is a title only before further text
        return len(words) <= 5 and following[:1].isupper() and not {"the", "a", "an", "your"}.intersection(bare[1:2])
    return len(words) <= 8 and not following[:1].isalpha()


def _is_dangling(word: str) -> bool:
    return word != "A" and word.lower() in ENGLISH.dangling


def _run_on_end(text: str, start: int) -> int:
    """Nothing closes the title in "Governing Law This Agreement is" or "RISK OF LOSS Supplier shall"."""
    words = list(re.finditer(r"\S+", text[start : start + LONGEST]))[:16]
    is_upper = True
    for last, word in pairwise(words):
        if not (last[0][0].isupper() or (last.start() and last[0] in _SMALL | {"&"})) or last[0][-1] in ".:":
            break
        is_upper = is_upper and not any(map(str.islower, last[0]))
        opens = word[0] in _OPENERS or (is_upper and last.end() > 4 and word[0][:2].istitle())
        if opens and word[0][1:2].islower() and last[0].lower() not in _SMALL and last[0][-1] not in ",;&":
            return start + last.end()
    return start
