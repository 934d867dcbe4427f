"""The cells of an HTML table."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile

from lxml.etree import _Element as Node

from ..boxes import Box, arranged
from .css import Style
from .main_text import Found

WIDEST = 1000  # columns that a cell can span

_ORDER = {"thead": -1, "tfoot": 1}
_ROLES = {"table": "table", "grid": "table", "row": "tr", "cell": "td", "gridcell": "td", "rowheader": "th"}
_ROLES |= {"columnheader": "th", "table-row": "tr", "table-cell": "td"}


def integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?\d{1,9}\s*", value) else default


def name_parts(root: Node, styles: dict[Node, Style]) -> None:
    """Give a table's tags to the elements that make one by their roles or their style."""

    def tag(node: Node) -> str | None:
        part = _ROLES.get(node.get("role") or styles.get(node, {}).get("display", ""))
        return part if node.tag in ("div", "span", part) else None

    for row in [node for node in root.iter("div", "span") if tag(node) == "tr"]:
        table = next((node for node in islice(row.iterancestors(), 2) if tag(node) == "table"), None)
        if table is not None and len(row) and all(tag(cell) in ("td", "th") for cell in row):
            for node in (table, row, *row):
                node.tag = tag(node)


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
        boxes, elements = _boxes(rows, found), []
        for start, stop in pairwise([0, *_new_headers(rows, boxes), len(rows)]):
            elements += arranged(boxes[start:stop], len(list(takewhile(lambda row: row.is_header, rows[start:stop]))))
        known = {id(block.element): block for block in held}
        whole = held[0]._replace(is_link=all(block.is_link for block in held))
        found[self.start :] = loose + [known.get(id(each)) or whole._replace(element=each) for each in elements]


def _new_headers(rows: list[_Row], boxes: list[list[Box]]) -> list[int]:
    """The rows that name the columns anew for those below. A total or a title between the rows does not."""
    found, merged_until = [], 0
    for at, row in enumerate(boxes[:-1]):
        has_names = len(row) > 1 and all(box.blocks and box.blocks[0].text[:1].isalpha() for box in row)
        is_between = at and rows[at].is_header and not (rows[at - 1].is_header or rows[at + 1].is_header)
        if has_names and is_between and at >= merged_until:
            found.append(at)
        merged_until = max([merged_until, *(at + box.rows for box in row)])
    return found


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
