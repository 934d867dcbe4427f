"""What a passage needs from further up: its headings, the lead-ins of its lists, and the header of its table."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .block import TextBlock
from .lists import LeadIns, Lists
from .outline import Outline
from .reader import LINE_BREAK
from .sections import marked_level

_HEADER_RULE = re.compile(r"[\s>]*\|\s*:?-+:?\s*\|")
_LAST_BAR = re.compile(r"[ \t|]*\|")
_OWN_MARKER = re.compile(r"<[^<>]*>\s*\Z|\S+\s+\Z")


@dataclass(frozen=True)
class Part:
    """A heading, a lead-in or a header, with the offsets of its words."""

    kind: Literal["heading", "lead-in", "header"]
    text: str
    start: int
    end: int


Parts = tuple[Part, ...]  # outermost first


class Structure:
    """A text's blocks, code included, and what each stands under. All positions are character offsets.

    `margins` are where the blocks begin with their indentation and markers. `headings` maps each position at which the
    headings change to all that hold from there on, and `scopes` does so for all parts.
    """

    def __init__(self, layout: Outline) -> None:
        self.text, self.blocks = layout.text, layout.blocks_and_code
        self._line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]
        self.margins = [self._margin(index) for index in range(len(self.blocks))]
        self.lists = Lists(layout, self.margins)
        self.headings: dict[int, tuple[str, ...]] = {0: ()}
        self._parts: dict[tuple[int, int], Part] = {}
        self._above = list(zip(self._headings(), self._headers(), strict=True))

    @cached_property
    def scopes(self) -> dict[int, Parts]:
        scopes: dict[int, Parts] = {0: ()}
        for position, lead_ins in sorted(self.lists.scopes.items()):
            headings, header = self._above[bisect_right(self.margins, position) - 1]
            ends = {part.end for part in self._lead_ins(lead_ins)}
            scopes[position] = (*(h for h in headings if h.end not in ends), *self._lead_ins(lead_ins), *header)
        return scopes

    @cached_property
    def _scope_starts(self) -> list[int]:
        return list(self.scopes)

    def parts_at(self, offset: int) -> Parts:
        return self.scopes[self._scope_starts[bisect_right(self._scope_starts, offset) - 1]]

    def _lead_ins(self, ranges: LeadIns) -> Parts:
        for start, end in ranges:
            if (start, end) not in self._parts:
                self._parts[start, end] = Part("lead-in", " ".join(self.text[start:end].split()), start, end)
        return tuple(self._parts[lead_in] for lead_in in ranges)

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def _margin(self, index: int) -> int:
        start = self.blocks[index].start
        line_start = self._line_starts[self._line(start)]
        if not index or self.blocks[index - 1].end <= line_start:
            return line_start
        marker = _OWN_MARKER.search(self.text, max(self.blocks[index - 1].end, start - 200), start)  # on a shared line
        return marker.start() if marker else start

    def _headings(self) -> Iterator[Parts]:
        """The headings above each block. On the way, it fills `headings`."""
        path: dict[int, Part] = {}  # by level
        opening, after_heading = 0, False
        for block, margin in zip(self.blocks, self.margins, strict=True):
            if block.kind != "heading":
                after_heading = False
                yield tuple(path.values())
                continue
            level = marked_level(self.text, block) or 1
            if not (after_heading and level > max(path)):
                opening = margin
            path = {above: heading for above, heading in path.items() if above < level}
            yield tuple(path.values())
            title = " ".join(self.text[start:end] for start, end in block.lines)
            path[level] = Part("heading", title, block.start, block.end)
            self.headings[opening] = tuple(heading.text for heading in path.values())
            after_heading = True

    def _headers(self) -> Iterator[Parts]:
        """For each row, its table's lead-in and, below the first row, that row."""
        parts: Parts = ()
        for index, (block, margin) in enumerate(zip(self.blocks, self.margins, strict=True)):
            if block.kind != "row":
                yield ()
            elif self._continues_table(index):
                yield parts
            else:
                is_led_in = index and self.blocks[index - 1].kind == "paragraph"
                introduction = self._lead_ins(self.lists.introduction(self.blocks[index - 1] if is_led_in else None))
                yield introduction
                parts = introduction + self._header(block, margin)

    def _header(self, row: TextBlock, margin: int) -> Parts:
        """A table's first row with its outer bars, unless it stands below the rule of an empty header."""
        line = self._line(row.start)
        if line and _HEADER_RULE.match(self.text, self._line_starts[line - 1], margin):
            return ()
        last_bar = _LAST_BAR.match(self.text, row.end)
        end = last_bar.end() if last_bar else row.end
        return (Part("header", self.text[margin:end].strip(), row.start, row.end),)

    def _continues_table(self, index: int) -> bool:
        """Whether the block before is a row, with no blank line between."""
        if not index or self.blocks[index - 1].kind != "row":
            return False
        gap = self.text[self.blocks[index - 1].end : self.blocks[index].start]
        return all(line.strip() for line in LINE_BREAK.split(gap)[1:-1])
