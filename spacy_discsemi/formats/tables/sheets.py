"""The cells of `.csv`, `.tsv` and `.xlsx` files, as text. What is written stays text when a spreadsheet opens it."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ...analysis.guards import guarded
from ...analysis.rows import Cell
from ...errors import FileError
from ...files import extension
from .grid import Line, Sheet
from .new_workbooks import new_workbook
from .separated import read_separated

EXTENSIONS = (".csv", ".tsv", ".xlsx")
LAST_HEADER = 50  # the header is among so many first rows that are not empty


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    return sole_table(path, read_tables(path, is_header))


def sole_table(path: Path, tables: Sequence[Sheet]) -> Sheet | None:
    found = [sheet for sheet in tables if len(sheet.lines) > 1] or tables[:1]
    if len(found) > 1:
        names = " and ".join(repr(sheet.where) for sheet in found)
        raise FileError(path, f"has tables on the worksheets {names}. Save each as a file of its own.")
    return found[0] if found else None


def first_row(path: Path) -> list[str]:
    """The first row of several cells, to show in a message about a header that was not found."""
    found = read_tables(path, lambda cells: sum(bool(cell.strip()) for cell in cells) > 1)
    return found[0].lines[0][1] if found else []


def read_tables(path: Path, is_header: Callable[[list[str]], bool]) -> list[Sheet]:
    """The tables that begin at a header, under whichever separator or in whichever worksheets one is found.

    Their lines run from the header on, without empty rows.
    """
    if extension(path) == ".xlsx":
        from .workbooks import read_worksheets  # late, because openpyxl is slow to import

        sheets = read_worksheets(path)
    else:
        sheets = read_separated(path, is_header, LAST_HEADER)
    found = []
    for sheet in sheets:
        filled: list[Line] = [(number, cells) for number, cells in sheet.lines if any(cell.strip() for cell in cells)]
        if headers := [i for i, (_, cells) in enumerate(filled[:LAST_HEADER]) if is_header(cells)]:
            found.append(sheet._replace(lines=filled[headers[0] :]))
    return found


def write_separated(path: Path, rows: Iterable[Sequence[Cell]], separator: str) -> None:
    """Cells as they are. The byte-order mark tells Excel that the file is UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        for row in rows:  # a NUL would make the file a binary one
            writer.writerow(cell.replace("\0", "\ufffd") if isinstance(cell, str) else cell for cell in row)


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], choices: Sequence[str] = ()) -> None:
    """A new table. In a workbook, `choices` are offered in a drop-down in the column `label`."""
    if extension(path) == ".xlsx":
        with new_workbook(path) as workbook:
            workbook.add_table("pairs", header, rows, choices)
        return
    safe = (
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for part in ([header], rows) for row in part
    )
    write_separated(path, safe, "\t" if extension(path) == ".tsv" else ",")
