"""Reading `.xlsx` workbooks as a spreadsheet shows them."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from defusedxml.ElementTree import iterparse
from openpyxl import Workbook, load_workbook
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape

from ... import limits
from ...errors import FileError
from ...files import read_bytes
from .grid import MOST_ROWS, Line, Place, Sheet

if TYPE_CHECKING:
    from openpyxl.cell import Cell as SheetCell
    from openpyxl.worksheet.worksheet import Worksheet

MOST_COLUMNS = 200  # that are read


def open_workbook(path: Path) -> "Workbook":
    """The workbook for reading, with saved values in place of formulas."""
    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= min(limits.WORKBOOK, limits.unpacked(len(data.getbuffer()))):
            with warnings.catch_warnings(action="ignore"):
                return load_workbook(data, read_only=True, data_only=True)
    except Exception as error:  # a damaged workbook fails in any of the layers under openpyxl
        raise _damaged(path, error) from None
    most = f"{limits.WORKBOOK >> 20} MiB or {limits.PACKING} times its size"
    raise FileError(path, f"unpacks to more than {most}. Save it as CSV.")


def _damaged(path: Path, error: Exception) -> FileError:
    return FileError(path, f"is no workbook, or is damaged or encrypted ({error}). Save it again as .xlsx or .csv.")


def read_worksheets(path: Path) -> list[Sheet]:
    worksheets = open_workbook(path).worksheets
    try:
        with warnings.catch_warnings(action="ignore"):
            return [_read(worksheet) for worksheet in worksheets]
    except Exception as error:
        raise _damaged(path, error) from None


def _read(worksheet: "Worksheet") -> Sheet:
    worksheet.reset_dimensions()
    rows = enumerate(worksheet.iter_rows(max_row=MOST_ROWS, max_col=MOST_COLUMNS, values_only=True), 1)
    lines = [(number, _shown(row)) for number, row in rows if row.count(None) < len(row)]
    formulas, merges = _formulas_and_merges(worksheet)
    merged = _fill_merged(lines, merges)
    unsaved = frozenset(place for place, saved in formulas.items() if not saved)
    return Sheet(lines, worksheet.title, fixed=frozenset(merged.union(formulas)), unsaved=unsaved)


def _shown(row: Sequence["SheetCell"]) -> list[str]:
    last = max(i for i, value in enumerate(row) if value is not None)
    return ["" if value is None else _unescaped(str(value)) for value in row[: last + 1]]


def _unescaped(text: str) -> str:
    """Excel spells a carriage return `_x000D_`. An emoji may be spelt as two such halves."""
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in text else text


def column_of(reference: str) -> int:
    """The index of the column in a reference such as `C7`."""
    return column_index_from_string(reference.rstrip("0123456789")) - 1


def _formulas_and_merges(worksheet: "Worksheet") -> tuple[dict[Place, bool], list[str]]:
    """Whether each formula has a saved value, and the merged ranges. openpyxl's streaming reader tells neither."""
    formulas, merges, number = {}, [], 0
    with worksheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                merges.append(element.get("ref"))
            elif element.tag.endswith("}row"):
                number = int(float(element.get("r", number + 1)))
                formulas.update({(number, column): saved for column, saved in _formulas(element)})
                element.clear()
    return formulas, merges


def _formulas(row: Any) -> Iterator[tuple[int, bool]]:
    column = -1
    for cell in row:
        column = column_of(cell.get("r")) if cell.get("r") else column + 1
        if cell.find("{*}f") is not None:
            yield column, bool(cell.findtext("{*}v")) or cell.get("t") in ("str", "inlineStr")


def _fill_merged(lines: list[Line], merges: list[str]) -> set[Place]:
    """Repeat each merged cell's value in the rows that it covers, and return the places that are merged."""
    opening = defaultdict(list)
    for left, top, right, bottom in map(range_boundaries, merges):
        opening[top].append((range(left - 1, min(right, MOST_COLUMNS)), bottom))
    tops = sorted(opening, reverse=True)
    covering: dict[int, tuple[int, str]] = {}  # for a column: the last row of its merged cell, and the value
    merged = set()
    for number, cells in lines:
        while tops and tops[-1] <= number:
            top = tops.pop()
            for columns, bottom in opening[top]:
                value = "".join(cells[columns.start : columns.start + 1]) if top == number else ""
                covering |= {column: (bottom, value if column == columns.start else "") for column in columns}
        covering = {column: (bottom, value) for column, (bottom, value) in covering.items() if bottom >= number}
        for column, (_, value) in covering.items():
            merged.add((number, column))
            if value:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
    return merged
