"""Whether a hyphen at the end of a line belongs to its word."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ....ml.pieces import load_table

_HEAD = re.compile(r"([^\W\d_]+)[-‐]$")
_TAIL = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ATTACHED = re.compile(r"[^\s-][-‐–—/]+$")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_PREFIXES = frozenset("anti co cross ex half multi non self semi well".split())


def _is_listed(piece: str) -> bool:
    """The word-piece vocabulary serves as a list of common English words and, behind ##, of endings."""
    return load_table("minilm-1")[0].token_to_id(piece) is not None


class Hyphens:
    """Judges by the document's own spelling first, then by a word list, and last by whether it breaks words at all."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._spellings: set[str] = set()
        for before, line in pairwise(["", *lines]):
            words = _WORD.findall(line.lower().replace("‐", "-"))
            whole = words[before.endswith(("-", "‐")) : -1 if line.endswith(("-", "‐")) else None]
            self._spellings.update(whole)
            self._spellings.update("-".join(pair) for word in whole for pair in pairwise(word.split("-")))
        self._compounding = {part for word in self._spellings if "-" in word for part in word.split("-") if part[3:]}
        halves = [found for before, line in pairwise(lines) if (found := _halves(before, line))]
        verdicts = [self._is_broken(*pair) for pair in halves]
        self._breaks_words = verdicts.count(True) > verdicts.count(False) / 4

    def ending(self, line: str, following: str) -> str:
        """The line, with whatever must stand between it and the next one."""
        if line.endswith("\xad"):
            return line[:-1]
        if halves := _halves(line, following):
            broken = self._is_broken(*halves)
            if halves[1] in ("and", "or", "und", "oder") and not broken:
                return line + " "  # pre- and post-war
            return line[:-1] if (self._breaks_words if broken is None else broken) else line[:-1] + "-"
        attached = _ATTACHED.search(line[-4:])
        return line if attached or _UNSPACED.match(line[-1] + following[0]) else line + " "

    def _is_broken(self, head: str, tail: str) -> bool | None:
        if min(len(head), len(tail)) < 2 or (tail[0].isupper() != head.isupper()):
            return False
        head, tail = head.lower(), tail.lower()
        if f"{head}-{tail}" in self._spellings:
            return False
        if head + tail in self._spellings or _is_listed(head + tail):
            return True
        if len(tail) > 3 and self._is_word(tail) and (head in _PREFIXES or (len(head) > 2 and self._is_word(head))):
            is_compound = (
                head in _PREFIXES or not self._compounding.isdisjoint((head, tail)) or not _is_listed(f"##{tail}")
            )
            return False if is_compound else None
        return True if not self._is_word(tail) and _is_listed(f"##{tail}") else None

    def _is_word(self, word: str) -> bool:
        return word in self._spellings or _is_listed(word)


def _halves(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _HEAD.search(line[-60:]), _TAIL.match(following)
    return (head[1], tail[0]) if head and tail else None
