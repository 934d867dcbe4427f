"""The sections of a text, by the names that a reader would cite: its headings and its numbered clauses."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from .block import TextBlock
from .clauses import Clause, find_clauses
from .display import Display

FEWEST_MARKED = 3  # headings that show that a writer marks them

_UNDERLINE = re.compile(r"[ \t]*\r?\n[ \t]*([-=~^*])\1+[ \t]*(?:\r?\n|$)")
_OPENING_MARK = re.compile(r"(?:(#+)[ \t]+|<h([1-6])[^<>]*>\s*)(?:[*_]*[\w.\\]+[*_.]*\s+)?\Z")
_OWN_NUMBER = re.compile(r"(?:(?<!\S)|(?<=\*))(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5})[.)]?[*_]*\s+\Z")
_NO_TITLE = re.compile(
    r"(?i:(?:table of )?contents|page|.*\bpage \d+(?: of \d+)?|[ivx]+)|[\W\d_]*|\([^()]*\)|\[[^\[\]]*\]|[a-z]+:"
    r"|\.\. .*|.*(?:\.{4}|\s\s)\s*\d+"
)
_SIGNING = re.compile(
    r"(?<!ed )(?<!en )\b(?:By|BY|Signed|Signature)[*_]*\s?:|/[sS]/|^\W*(?:SIGNED|Signed|For and on behalf of)\b"
    r"|^\W*(?i:in witness whereof|agreed and accepted|accepted and agreed|\w* ?regards,"
    r"|(?:yours |very truly )?(?:sincerely|faithfully|yours)(?: yours)?,)",
    re.MULTILINE,
)
_PROSE = re.compile(r"(?:\b[a-z]+,?\s+){4}")
_SECTION_WORD = re.compile(r"(?i:signature|addend|amendment|annex|appendix|attachment|exhibit|schedule)")


def marked_level(text: str, heading: TextBlock) -> int | None:
    """The level that marks or an underline give a heading."""
    if mark := _OPENING_MARK.search(text[max(heading.start - 80, 0) : heading.start].rpartition("\n")[2]):
        return len(mark[1]) if mark[1] else int(mark[2])
    underline = _UNDERLINE.match(text, heading.end)
    return None if not underline else 1 if underline[1] == "=" else 2


def _signatories(text: str, blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """The headings that name who signs: above a signature, or below one with no prose to head."""
    is_signed = False
    openings = [text[block.start : min(block.end, block.start + 200)] for block in blocks]
    for block, (words, following) in zip(blocks, pairwise([*openings, ""]), strict=True):
        is_named = block.kind == "heading" and _SECTION_WORD.search(words)
        is_signed = bool(_SIGNING.search(words) or (is_signed and not (is_named or _PROSE.search(words))))
        is_beside = (is_signed or _SIGNING.search(following)) and not _PROSE.search(following)
        if block.kind == "heading" and (_SIGNING.search(words) or (is_beside and not is_named)):
            yield block


class Sections:
    """`names[i]` holds from the character `starts[i]` on. `blocks` include those of code."""

    def __init__(self, display: Display, blocks: Sequence[TextBlock]) -> None:
        self._display = display
        self._marked = [block for block in blocks if block.kind == "heading" and marked_level(display.text, block)]
        clauses = find_clauses(display.text, blocks)
        found: list[Clause | TextBlock] = [*clauses, *self._headings(blocks, clauses)]
        found.sort(key=lambda opening: opening.start)
        self.starts = [opening.start for opening in found]
        self.names = list(self._names(found))

    def at(self, offset: int) -> str | None:
        number = bisect_right(self.starts, offset) - 1
        return self.names[number] if number >= 0 else None

    def _headings(self, blocks: Sequence[TextBlock], clauses: Sequence[Clause]) -> Iterator[TextBlock]:
        """Those that are no clause's title.

        An unmarked one may be a running header, an address or a signature. It counts only above text, outside a run of
        clauses, and where the writer does not mark headings.
        """
        text, starts = self._display.text, [clause.start for clause in clauses]
        counts = Counter(text[block.start : block.end] for block in blocks if block.kind == "heading")
        signatories = set(_signatories(text, blocks))
        for block, following in zip_longest(blocks, blocks[1:]):
            title = text[block.start : block.end]
            if block.kind != "heading" or block in signatories or _NO_TITLE.fullmatch(title):
                continue
            after = bisect_left(starts, block.end)
            last = clauses[after - 1] if after else None
            if last and max(last.title_end, last.words - 1) >= block.start:
                continue
            is_above_text = following and (following.kind != "heading" or not after)
            is_in_run = last and after < len(clauses) and () < last.number < clauses[after].number
            is_usual = len(self._marked) < FEWEST_MARKED or title.startswith("**")
            if marked_level(text, block) or (is_above_text and is_usual and not is_in_run and counts[title] < 3):
                yield block

    def _names(self, openings: Sequence[Clause | TextBlock]) -> Iterator[str]:
        """A clause without a title takes that of the nearest clause that it is part of, or else of the heading."""
        heading, above = "", dict[tuple[int, ...], str]()
        for opening in openings:
            if isinstance(opening, TextBlock):
                heading, above = self._display.line(opening.start, opening.end), {}
                number = _OWN_NUMBER.search(self._display.text[max(opening.start - 20, 0) : opening.start])
                yield self._display.line(opening.start - len(number[0]), opening.end) if number else heading
                continue
            above = {number: title for number, title in above.items() if opening.number[:-1][: len(number)] == number}
            heading = heading if opening.number else ""  # an exhibit is no part of what stands before it
            if title := self._title(opening):
                above[opening.number], heading = title, ""
            yield f"{opening.label} {title or (above[max(above)] if above else heading)}".strip()

    def _title(self, clause: Clause) -> str:
        """A marked heading is all title, whatever its words."""
        number = bisect_right(self._marked, clause.words, key=lambda block: block.start) - 1
        end = max(clause.title_end, self._marked[number].end if number >= 0 else 0)
        return self._display.line(clause.words, end).rstrip(" .:") if end > clause.words else ""
