"""A table's rows as blocks. It goes on over columns and pages."""

from collections.abc import Iterator
from itertools import pairwise

from .. import grid
from ..markdown import Element, tidy
from .aligned_tables import met
from .hyphens import Hyphens
from .page import Run, Slot, Table, rows, text_of

REPEATED_HEADERS = "repeated headers of tables"


def continued(first: Table, table: Table) -> Table | None:
    """A table at the head of a page in the columns of the one before it, if it has no header of its own."""
    places = [met(left + 1, right - 1, first.columns) for left, right in table.columns]
    repeats = _header_rows(first)
    if _texts(table.rows[:repeats]) == _texts(first.rows[:repeats]):
        return Table(table.rows[repeats:], first.columns)
    columns = [found[0] for found in places if found]
    is_aligned = len(set(columns)) == len(places) and (
        len(places) < len(first.columns) or all(len(p) == 1 for p in places)
    )
    if not is_aligned or all(run.bold for slot in table.rows[0] for run in slot.runs):
        return None
    if len(columns) == len(first.columns):
        return table
    if any(len(row) != len(columns) for row in table.rows):
        return None
    by_column = (dict(zip(columns, row, strict=True)) for row in table.rows)
    return Table([[row.get(i, Slot([])) for i in range(len(first.columns))] for row in by_column], first.columns)


def elements(parts: list[tuple[int, Table]], hyphens: Hyphens) -> Iterator[Element]:
    """The parts of one table, each with its page. A single row is no table."""
    for i, (page, table) in enumerate(parts):
        cells = [[grid.Cell(_text(runs, hyphens), *spans) for runs, *spans in row] for row in table.rows]
        if len(parts) == len(cells) == 1:
            found = [Element(" ".join(cell.text for cell in cells[0] if cell.text))]
        else:
            found = grid.table(cells, 1 if i else _header_rows(table))
        for element in found:
            element.pages, element.opens_table = {page: 0}, element.opens_table and not i
            yield element


def _header_rows(table: Table) -> int:
    """Several where a header spans others."""
    first = table.rows[0]
    if len(first) < 2 or len(table.rows) < 3 or all(slot.columns == 1 for slot in first):
        return 1
    has_figures = any(text.isdecimal() for text in "".join(_texts(table.rows[1:2])))
    return max(*(slot.rows for slot in first), 1 if has_figures else 2)


def _texts(rows: list[list[Slot]]) -> list[str]:
    return [text_of(slot.runs) for row in rows for slot in row]


def _text(runs: list[Run], hyphens: Hyphens) -> str:
    lines = [text_of(line) for line in rows(runs)]
    return tidy("".join([*(hyphens.ending(*pair) for pair in pairwise(lines)), *lines[-1:]]))
