"""The cells of an HTML table."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from lxml.etree import _Element as Node

from ..boxes import Box, arranged
from .main_text import Found

WIDEST = 1000  # columns that a cell can span

_ORDER = {"thead": -1, "tfoot": 1}


def integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?\d{1,9}\s*", value) else default


@dataclass
class _Cell:
    node: Node
    start: int  # of its blocks, among all that were found
    stop: int


@dataclass
class _Row:
    group: Node
    cells: list[_Cell] = field(default_factory=list)

    @property
    def is_header(self) -> bool:
        filled = [cell.node for cell in self.cells if cell.stop > cell.start]
        return self.group.tag == "thead" or all(node.tag == "th" for node in filled)


@dataclass
class Table:
    node: Node
    start: int
    rows: list[_Row] = field(default_factory=list)
    open_cell: Node | None = None

    def enter(self, node: Node, position: int) -> None:
        is_cell = node.tag in ("td", "th")
        if self.open_cell is None and (node.tag == "tr" or (is_cell and not self.rows)):
            self.rows.append(_Row(node.getparent()))
        if self.open_cell is None and is_cell:
            self.rows[-1].cells.append(_Cell(node, position, position))
            self.open_cell = node

    def leave(self, node: Node, position: int) -> None:
        if node is self.open_cell:
            self.rows[-1].cells[-1].stop = position
            self.open_cell = None

    def arrange(self, found: list[Found]) -> None:
        """Put rows in place of the cells' blocks. What lies in no cell, such as the caption, comes first."""
        held = found[self.start :]
        is_layout = self.node.get("role") in ("presentation", "none") and len(self.rows) < 2
        if is_layout or len({block.zone for block in held}) != 1:
            return
        rows = sorted(self.rows, key=lambda row: _ORDER.get(row.group.tag, 0))
        in_cells = {at for row in rows for cell in row.cells for at in range(cell.start, cell.stop)}
        loose = [block for at, block in enumerate(held, self.start) if at not in in_cells]
        headers = list(takewhile(lambda row: row.is_header, rows))
        elements = arranged(_boxes(rows, found), len(headers))
        known = {id(block.element): block for block in held}
        whole = held[0]._replace(is_link=all(block.is_link for block in held))
        found[self.start :] = loose + [known.get(id(each)) or whole._replace(element=each) for each in elements]


def _boxes(rows: list[_Row], found: list[Found]) -> list[list[Box]]:
    """A cell reaches no further down than its group of rows, and with a `rowspan` of 0 that far."""
    remaining = Counter(row.group for row in rows)
    boxes: list[list[Box]] = []
    for row in rows:
        boxes.append([])
        for cell in row.cells:
            width = min(max(integer(cell.node.get("colspan"), 1), 1), WIDEST)
            height = integer(cell.node.get("rowspan"), 1) or remaining[row.group]
            blocks = [block.element for block in found[cell.start : cell.stop]]
            boxes[-1].append(Box(blocks, width, min(max(height, 1), remaining[row.group])))
        remaining[row.group] -= 1
    return boxes
