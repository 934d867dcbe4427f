"""Tables in which every value stands under its own header, whatever cells are merged."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ... import limits
from ...errors import DiscsemiError
from .markdown import Element

LONGEST_REPEAT = 200  # characters of a merged cell that are written in each place that it covers
DITTO = "〃"

_SENTENCE = re.compile(r"(?:\S+\s+){3}.*[.;!]|.{6,}。", re.DOTALL)


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def table(rows: Sequence[Sequence[Cell]], header_rows: int = 1) -> list[Element]:
    """The rows of one table. Markdown has one row of headers, so several are joined, column by column."""
    grid = spread(rows)
    if 1 < header_rows < len(grid):
        grid[:header_rows] = [joined_headers(grid[:header_rows])]
    elements = [Element(" ".join(cells), "row", cells=cells) for cells in grid if any(cells)]
    if elements:
        elements[0].opens_table = True
    return elements


def spread(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """A merged cell's text is repeated in each place, unless it is long or has a row to itself.

    A sentence gets ditto marks, lest what it says be found twice.
    """
    above: dict[int, tuple[str, int]] = {}  # by column, a text and the row before which it ends
    grid: list[dict[int, str]] = []
    starts: set[int] = set()  # the columns in which a cell begins
    size = 0
    for number, row in enumerate(rows):
        above = {column: held for column, held in above.items() if held[1] > number}
        texts = {column: text for column, (text, _) in above.items()}
        is_alone, column = len(row) == 1 and not above, 0
        for cell in row:
            while column in texts:
                column += 1
            repeat = "" if is_alone or len(cell.text) > LONGEST_REPEAT else cell.text
            if cell.columns * cell.rows > 1 and _SENTENCE.fullmatch(repeat):
                repeat = DITTO
            covered = range(column, column + cell.columns)
            texts |= dict.fromkeys(covered, repeat) | {column: cell.text}
            above |= dict.fromkeys(covered, (repeat, number + cell.rows))
            starts.add(column)
            column += cell.columns
            _check_size(size + column)
        grid.append(texts)
        size += len(texts) + sum(map(len, texts.values()))
        _check_size(max(size, len(grid) * len(starts)))
    columns = sorted(starts)
    return [[texts.get(column, "") for column in columns] for texts in grid]


def _check_size(size: int) -> None:
    if size > limits.DOCUMENT:
        raise DiscsemiError(f"A table has more than {limits.DOCUMENT:,} cells and characters. Split it.")


def joined_headers(rows: list[list[str]]) -> list[str]:
    return [
        " ".join(text for text in dict.fromkeys(texts) if text not in ("", DITTO)) for texts in zip(*rows, strict=True)
    ]
