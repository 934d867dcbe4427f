"""Tables whose cells hold blocks. Some hold data, and some only lay a page out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .grid import Cell, joined_headers, spread
from .markdown import BULLET, Element

LONGEST_HEADER = 100  # characters of one cell
LONGEST_VALUE = 300  # characters of several paragraphs that count as one value even without a header


class Box(NamedTuple):
    blocks: Sequence[Element]
    columns: int = 1
    rows: int = 1


Row = Sequence[Box]


def arranged(rows: Sequence[Row], marked: int = 0) -> list[Element]:
    """A table's rows, or the blocks in them. `marked` is how many rows the document calls headers."""
    first = next((number for number, row in enumerate(rows) if _has_columns(row)), len(rows))
    titles, body = rows[:first], rows[first:]
    grid = spread([[Cell(_text(box), box.columns, box.rows) for box in row] for row in body])
    if marked <= first and sum(map(any, zip(*grid, strict=True))) < 2:
        return blocks_in(rows)
    return blocks_in(titles) + list(_rows(body, grid, marked - first))


def blocks_in(rows: Sequence[Row]) -> list[Element]:
    return [block for row in rows for box in row for block in box.blocks]


def _rows(rows: Sequence[Row], grid: list[list[str]], marked: int) -> Iterator[Element]:
    """Where a table within the table or a stretch of prose interrupts the rows, their header is written again."""
    depth = _header_depth(rows, marked)
    header = joined_headers(grid[:depth])
    is_open = bool(depth)
    if depth:
        yield _row(header, opens_table=True)
    for row, cells in zip(rows[depth:], grid[depth:], strict=True):
        if _is_layout(row, has_header=bool(depth), is_marked=marked > 0, is_alone=len(rows) == 1):
            between = blocks_in([row])
        else:
            between = [block for box in row for block in _inner_rows(box)]
            if any(cells):
                yield from [_row(header, opens_table=True)] if depth and not is_open else []
                yield _row(cells, opens_table=not (is_open or depth))
                is_open = True
        yield from between
        is_open = is_open and not between


def _row(cells: list[str], *, opens_table: bool) -> Element:
    return Element(" ".join(cells), "row", cells=cells, opens_table=opens_table)


def _has_columns(row: Row) -> bool:
    return any(box.blocks for box in row) and (len(row) > 1 or row[0].rows > 1)


def _header_depth(rows: Sequence[Row], marked: int) -> int:
    """Unless they are marked, headers are short. One that spans columns beside a tall one has others below it."""
    if len(rows) < 2 or any(map(_inner_rows, rows[0])):
        return 0
    texts = [_text(box) for box in rows[0]]
    if marked < 1 and (sum(map(bool, texts)) < 2 or max(map(len, texts)) > LONGEST_HEADER):
        return 0
    is_divided = any(box.columns > 1 and box.rows == 1 for box in rows[0])
    depth = max(marked, max(box.rows for box in rows[0]) if is_divided else 1)
    is_plain = not any(_inner_rows(box) for row in rows[:depth] for box in row)
    return depth if depth < len(rows) and is_plain else 1


def _is_layout(row: Row, *, has_header: bool, is_marked: bool, is_alone: bool) -> bool:
    structured = [box for box in row if len(box.blocks) > 1 or any(map(_is_special, box.blocks))]
    if not structured or is_alone or (len(row) == 1 and row[0].columns > 1):
        return bool(structured)
    if is_marked:
        return False
    if all(block.kind == "heading" for block in blocks_in([row])) or any(map(_is_page, structured)):
        return True
    return not has_header and any(_inner_rows(box) or len(_text(box)) > LONGEST_VALUE for box in structured)


def _is_special(block: Element) -> bool:
    return block.kind != "paragraph" or bool(block.marker)


def _is_page(box: Box) -> bool:
    return len(box.blocks) > 1 and any(block.kind in ("heading", "code") for block in box.blocks)


def _inner_rows(box: Box) -> list[Element]:
    """A table in a cell. A single row only sets the cell's words side by side."""
    rows = [block for block in box.blocks if block.kind == "row"]
    return rows if len(rows) > 1 else []


def _text(box: Box) -> str:
    has_table = bool(_inner_rows(box))
    blocks = [block for block in box.blocks if not (has_table and block.kind == "row")]
    return " ".join(f"{'•' if block.marker == BULLET else block.marker} {block.text}".strip() for block in blocks)
