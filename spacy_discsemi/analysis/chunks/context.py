"""What a passage needs from further up: its headings, the lead-ins of its lists, and the header of its table."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...layout import Outline, TextBlock, read_blocks
from ...layout.markers import inline_markers
from ...layout.reader import LINE_BREAK

_UNDERLINE = re.compile(r"[ \t]*\r?\n[ \t]*-+[ \t]*(?:\r?\n|$)")
_HEADER_RULE = re.compile(r"[\s>]*\|\s*:?-+:?\s*\|")
_LAST_BAR = re.compile(r"[ \t|]*\|")
_CLAUSE_NUMBER = re.compile(r"\d\.\d")
_COLON = re.compile(r"[:：—][*_\s]{0,4}\Z")
_FULL_STOP = re.compile(r"[.!?。！？][\"'”’)*_]{0,4}\Z")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|these)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A heading, a lead-in or a header, with the offset at which it starts."""

    kind: Literal["heading", "lead-in", "header"]
    text: str
    start: int


Parts = tuple[Part, ...]  # outermost first


class _Level(NamedTuple):
    """A list that is still open."""

    indent: int
    style: str
    lead_ins: Parts
    item: TextBlock  # the latest


class Structure:
    """A text's blocks, code included, and what each stands under. All positions are character offsets.

    `sections` maps the start of each section to its headings. `scopes` maps each position at which the context
    changes to the parts that hold from there on. `markers` are those of the lists inside paragraphs.
    """

    def __init__(self, layout: Outline) -> None:
        self.text = layout.text
        self.blocks = read_blocks(self.text, layout.cues)
        self._line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]
        self._sentences = layout.units(layout.opens_sentence)
        self.margins = [self._margin(index) for index in range(len(self.blocks))]
        self.sections: dict[int, tuple[str, ...]] = {0: ()}
        self.scopes: dict[int, Parts] = {0: ()}
        self.markers: list[tuple[int, int]] = []
        context = zip(self._headings(), self._lead_ins(), self._headers(), strict=True)
        for block, margin, (headings, lead_ins, header) in zip(self.blocks, self.margins, context, strict=True):
            self.scopes[margin] = outer = headings + lead_ins + header
            if block.kind in ("paragraph", "item"):
                self._add_inline_lists(block, outer)

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def _margin(self, index: int) -> int:
        """Where a block begins with its indentation and its marker."""
        start = self.blocks[index].start
        line_start = self._line_starts[self._line(start)]
        if not index or self.blocks[index - 1].end <= line_start:
            return line_start
        tag = self.text.rfind("<", self.blocks[index - 1].end, start)  # HTML can have many blocks on a line
        return start if tag < 0 else tag

    def _sentence_at(self, offset: int) -> tuple[int, int]:
        """The last sentence that starts no later than the offset."""
        index = bisect_right(self._sentences, offset, key=lambda sentence: sentence[0])
        return self._sentences[index - 1] if index else (offset, offset)

    def _lead_in(self, block: TextBlock, end: int) -> Part:
        """The block's last sentence before `end`."""
        start = max(self._sentence_at(end - 1)[0], block.start)
        return Part("lead-in", " ".join(self.text[start:end].split()), start)

    def _introduction(self, index: int) -> Parts:
        """The end of the paragraph before this block, if it announces something."""
        if not index or self.blocks[index - 1].kind != "paragraph":
            return ()
        paragraph = self.blocks[index - 1]
        lead_in = self._lead_in(paragraph, paragraph.end)
        is_closed = _FULL_STOP.search(lead_in.text) and not _POINTS_AHEAD.search(lead_in.text)
        return () if is_closed else (lead_in,)

    def _headings(self) -> Iterator[Parts]:
        """The headings above each block. On the way, it fills `sections`."""
        path: dict[int, Part] = {}  # by level
        opening, after_heading = 0, False
        for block, margin in zip(self.blocks, self.margins, strict=True):
            if block.kind != "heading":
                after_heading = False
                yield tuple(path.values())
                continue
            level = self.text.count("#", margin, block.start) or (2 if _UNDERLINE.match(self.text, block.end) else 1)
            if not (after_heading and level > max(path)):
                opening = margin
            path = {above: heading for above, heading in path.items() if above < level}
            yield tuple(path.values())
            title = " ".join(self.text[start:end] for start, end in block.lines)
            path[level] = Part("heading", title, block.start)
            self.sections[opening] = tuple(heading.text for heading in path.values())
            after_heading = True

    def _lead_ins(self) -> Iterator[Parts]:
        """The lead-ins of the lists that each block lies in."""
        levels: list[_Level] = []
        for index, (block, margin) in enumerate(zip(self.blocks, self.margins, strict=True)):
            prefix = self.text[margin : block.start].expandtabs(4)
            marker = prefix.lstrip(" >")
            indent = len(prefix) - len(marker)
            if block.kind == "item" or (block.kind == "paragraph" and _CLAUSE_NUMBER.match(marker)):
                levels = self._with_item(levels, index, indent, marker)
            else:
                levels = [level for level in levels if level.indent < indent and block.kind != "heading"]
            yield levels[-1].lead_ins if levels else ()

    def _with_item(self, levels: list[_Level], index: int, indent: int, marker: str) -> list[_Level]:
        """The open lists after an item: it goes on with one of them, or opens another."""
        item = self.blocks[index]
        levels = [level for level in levels if level.indent <= indent]
        if not levels:
            return [_Level(indent, _style(marker, roman=True), self._introduction(index), item)]
        inner = levels[-1]
        announced = bool(_COLON.search(self.text, inner.item.start, inner.item.end))
        style = _style(marker, roman=announced or inner.style == _style(marker, roman=True))
        for depth, level in enumerate(levels):
            if (level.indent, level.style) == (indent, style):
                return [*levels[:depth], level._replace(item=item)]
        if announced or indent > inner.indent:
            parent = self._lead_in(inner.item, inner.item.end)
            return [*levels, _Level(indent, style, (*inner.lead_ins, parent), item)]
        return [*levels[:-1], _Level(indent, style, inner.lead_ins, item)]

    def _headers(self) -> Iterator[Parts]:
        """For each row, its table's lead-in and, below the first row, that row."""
        parts: Parts = ()
        for index, (block, margin) in enumerate(zip(self.blocks, self.margins, strict=True)):
            if block.kind != "row":
                yield ()
            elif self._continues_table(index):
                yield parts
            else:
                introduction = self._introduction(index)
                yield introduction
                parts = introduction + self._header(block, margin)

    def _header(self, row: TextBlock, margin: int) -> Parts:
        """A table's first row with its outer bars, unless it stands below the rule of an empty header."""
        line = self._line(row.start)
        if line and _HEADER_RULE.match(self.text, self._line_starts[line - 1], margin):
            return ()
        last_bar = _LAST_BAR.match(self.text, row.end)
        end = last_bar.end() if last_bar else row.end
        return (Part("header", self.text[margin:end].strip(), row.start),)

    def _continues_table(self, index: int) -> bool:
        """Whether the block before is a row, with no blank line between."""
        if not index or self.blocks[index - 1].kind != "row":
            return False
        gap = self.text[self.blocks[index - 1].end : self.blocks[index].start]
        return all(line.strip() for line in LINE_BREAK.split(gap)[1:-1])

    def _add_inline_lists(self, block: TextBlock, outer: Parts) -> None:
        """An item in a paragraph runs to the end of its sentence. A marker between sentences goes on with a list."""
        lead_in: Parts = ()
        list_end = block.start
        for start, end in inline_markers(self.text, block.start, block.end):
            self.markers.append((start, end))
            sentence_start, sentence_end = self._sentence_at(end)
            if start >= list_end and sentence_start < start:
                lead_in = (self._lead_in(block, start),)
            elif start < list_end:
                self.scopes.pop(list_end, None)
            list_end = max(sentence_end, end)
            self.scopes[start] = outer + lead_in
            self.scopes[list_end] = outer


def _style(marker: str, *, roman: bool) -> str:
    """What the markers of one list have in common. `roman` says how to read a lone i, v or x."""
    numerals = r"\b[ivx]+\b" if roman else r"\b[ivx]{2,}\b"
    for pattern, symbol in ((r"\[[ xX]\]", ""), (r"\d+", "1"), (numerals, "%"), ("[a-z]+", "a"), ("[A-Z]+", "A")):
        marker = re.sub(pattern, symbol, marker)
    return marker.strip()
