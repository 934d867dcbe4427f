"""What a document does not show of its text: the marks of Markdown and HTML, margins and hard wraps."""

import html.entities
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from . import inline
from .block import TextBlock
from .masking import ATTRIBUTES, HIDDEN

BULLET = "•"

_BREAKING_TAG = rf"</?(?i:br|p|div|[uod]l|li|d[td]|h[1-6]|t(?:able|head|body|[rdh])|blockquote){ATTRIBUTES}/?>"
_TARGET = r"\]\((?:[^\s()]|\([^\s()]{0,200}\)){1,2000}+(?: \"[^\"\n]{0,200}\")?\)"
_SIGN = re.compile(
    r"(?=[\\`<&!\[*_\ufeff\u200b\u2060\xad]|[A-Z]:\\)(?:"
    r"(?P<literal>\b[A-Z]:\\(?!\\)[^\s`]*?(?=\*{0,3}[.,;:]?(?:\s|$))|(?<!\S)\\\\\w[\w.-]*+\\\w|\\\([^\n]{1,300}?\\\)"
    r"|\[[*_ ]{1,40}\](?!\()|__[a-z]{2,20}__)"
    r"|(?P<escape>\\(?:[!-/:-@\[-`{-~]|(?=\n)))"
    r"|(?<!`)(?P<fence>`{1,3})(?P<code>[^`]{1,500})(?<!\\)(?P=fence)(?!`)"
    r"|<(?P<address>(?:https?://|mailto:)[^\s<>]{1,2000})>"
    rf"|(?P<link>!?\[)(?=(?:[^\[\]]|\[[^\[\]]{{0,300}}\]){{0,300}}+{_TARGET})"
    rf"|(?P<gap>{_BREAKING_TAG})|(?P<nothing>{inline.TAG}|{HIDDEN}|[\ufeff\u200b\u2060\xad])"
    r"|(?P<entity>&(?:[a-zA-Z]\w{1,30}|#\d{2,6}|#[xX][\da-fA-F]{2,5});)"
    rf"|(?P<run>\*++|_++))|(?P<target>{_TARGET})"
)
_BETWEEN = re.compile(
    rf"(?P<bullet>(?<!\S)[-*+](?=[ \t]+[^\s*-]|[ \t]+\Z|[ \t]+\*+\w)|[\uf0a7\uf0b7]|<li{ATTRIBUTES}>)"
    rf"|{HIDDEN}|</?\w+{ATTRIBUTES}/?>|(?<!\S)#{{1,6}}(?!\S)|(?:[ \t]*+(?<![^\s>])>)++|\ufeff"
    r"|(?:(?<![^\n\r])[ \t]*+|(?<=>)[ \t]++)(?:[-=*~|:][-=*~|: \t]{2,}+|___|`{3,}+[\w+-]*)(?![^\n\r])"
    r"|(?P<mark>(?<=[\w.)])(?:\*\*|__)|(?:\*\*|__)(?=[\w(])|\\(?=[.)]))"
)
_SHIFTS = {"<sup": "^", "<sub": "_"}  # so that 10<sup>5</sup> is not shown as 105
_FENCE = re.compile(r"[ \t>]*(?:`{3,}|~{3,})[\w+-]*")


class Hidden(NamedTuple):
    """Characters of the text, and what shows in their place: mostly nothing, else a space, a bullet or a sign."""

    start: int
    end: int
    shown: str = ""


class Display:
    """A text as its document shows it. `blocks` include those of code."""

    def __init__(self, text: str, blocks: Sequence[TextBlock]) -> None:
        self.text = text
        self.hidden: list[Hidden] = []  # in order, and none overlaps another
        for mark in sorted(_marks(text, blocks), key=lambda mark: (mark.start, -mark.end)):
            if not self.hidden or self.hidden[-1].end <= mark.start:
                self.hidden.append(mark)

    def line(self, start: int, end: int) -> str:
        """A stretch on one line. It may begin or end inside a mark."""
        parts, position = [], start
        for number in range(bisect_right(self.hidden, start, key=lambda mark: mark.end), len(self.hidden)):
            mark = self.hidden[number]
            if mark.start >= end:
                break
            parts += [self.text[position : mark.start], mark.shown]
            position = mark.end
        return " ".join("".join([*parts, self.text[position:end]]).split())


def _marks(text: str, blocks: Sequence[TextBlock]) -> Iterator[Hidden]:
    position = 0
    for block in blocks:
        yield from _between(text, position, block.start)
        position = block.end
        if block.kind == "code":
            yield from (Hidden(*line) for line in block.lines if _FENCE.fullmatch(text, *line))
            continue
        yield from _inline(text, _with_number(text, block), block.end)
        yield from _wraps(text, block)
    yield from _between(text, position, len(text))


def _with_number(text: str, block: TextBlock) -> int:
    """Where a block begins with the emphasis that opens before its number, as in `**5. Data**`."""
    opening = re.search(r"[*_]{1,3}(?=[\w(])\S+\s+\Z", text[max(block.start - 24, 0) : block.start])
    return block.start - len(opening[0]) if opening else block.start


def _between(text: str, start: int, end: int) -> Iterator[Hidden]:
    """Between two blocks, only numbers, bullets and the bars of a table show."""
    for match in _BETWEEN.finditer(text, start, end):
        shown = f" {BULLET} " if match[0].startswith("<li") else BULLET if match["bullet"] else ""
        yield Hidden(*match.span(), shown or " " * match[0].startswith("<"))


def _wraps(text: str, block: TextBlock) -> Iterator[Hidden]:
    """Between a block's lines stand margins and page furniture. A word goes on after a hyphen."""
    broken = {end for start, end, _ in inline.joined_words(text, block)}
    for (_, end), (start, line_end) in pairwise(block.lines):
        word = re.match(r"[^\W\d_]*", text[start : min(start + 40, line_end)])
        goes_on = text[end - 1] in "-\xad" and word and start + word.end() in broken
        yield Hidden(end, start, "" if goes_on else " ")


def _inline(text: str, start: int, end: int) -> Iterator[Hidden]:
    """Asterisks and underscores are marks only in pairs, and a link's target only after its words."""
    opened: dict[str, list[range]] = {"*": [], "_": []}
    links = 0
    for match in _SIGN.finditer(text, start, end):
        first, last = match.span()
        if match["run"]:
            yield from _emphasis(text, range(first, last), opened[text[first]])
        elif match["escape"]:
            yield Hidden(first, first + 1)
        elif inner := match["code"] or match["address"]:
            width = (last - first - len(inner)) // 2
            yield from (Hidden(first, first + width), Hidden(last - width, last))
        elif match["entity"] and (sign := html.entities.html5.get(match[0][1:]) or _numbered_sign(match[0])):
            yield Hidden(first, last, sign)
        elif match["link"] or (match["target"] and links):
            links += 1 if match["link"] else -1
            yield Hidden(first, last)
        elif match["gap"] or match["nothing"]:
            yield Hidden(first, last, " " if match["gap"] else _SHIFTS.get(match[0][:4], ""))


def _numbered_sign(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" else ""


def _emphasis(text: str, run: range, opened: list[range]) -> Iterator[Hidden]:
    """The marks that a run closes, with itself. If it closes none but could open some, it joins `opened`."""
    if len(run) > 3:
        return
    before, after = text[run.start - 1 : run.start] or " ", text[run.stop : run.stop + 1] or " "
    may_close = not (before.isspace() or before in "([$#") and not (
        after.isalnum() and text[run.start : run.stop] != "**"
    )
    if may_close and opened and (len(run) == len(opened[-1]) or 3 in (len(run), len(opened[-1]))):
        while run and opened:
            opener = opened.pop()
            width = min(len(run), len(opener))
            yield from (Hidden(opener.stop - width, opener.stop), Hidden(run.start, run.start + width))
            run = run[width:]
            opened += [opener[:-width]] if len(opener) > width else []
    elif not (before.isalnum() or before in "/." or after.isspace() or after in ".,;:)]%/"):
        opened.append(run)
