"""Reading `.xlsx` workbooks as a spreadsheet shows them, and writing new ones whose text stays text."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from defusedxml.ElementTree import iterparse
from openpyxl import Workbook, load_workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Font
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.writer.excel import ExcelWriter

from ... import limits
from ...errors import FileError
from ...files import read_bytes
from .grid import LONGEST_CELL, MOST_ROWS, Cell, Line, Place, Sheet

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.cell import Cell as SheetCell
    from openpyxl.worksheet.worksheet import Worksheet

MOST_COLUMNS = 200  # that are read

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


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


def escaped(text: str) -> str:
    """Text as a workbook can hold it."""
    return _LIKE_AN_ESCAPE.sub("_x005F_", _ILLEGAL.sub("\ufffd", text))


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


def write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], choices: Sequence[str]) -> None:
    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "pairs", "A2"
    for column, name in enumerate(header, 1):
        _set_text(sheet.cell(1, column), name)
        sheet.cell(1, column).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = {"arg1": 45, "arg2": 45, "context": 70}.get(name, 18)
    number = 1
    for number, row in enumerate(rows, 2):
        if number > MOST_ROWS or any(len(str(value)) > LONGEST_CELL for value in row):
            problem = "a workbook cannot hold so many rows or so long a cell. Write CSV."
            raise FileError(Path(path.name), problem, number)
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, None if isinstance(value, str) else value)
            cell.alignment = wrapped
            if isinstance(value, str):
                _set_text(cell, value)
    if choices and number > 1:
        letter = get_column_letter(header.index("label") + 1)
        _offer(book, choices, f"{letter}2:{letter}{number}")
    data = io.BytesIO()
    _MemoryWriter(book, zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED)).save()
    path.write_bytes(data.getvalue())


def _set_text(cell: "SheetCell", text: str) -> None:
    cell.value = escaped(text) or None
    cell.data_type, cell.number_format = "s" if text else "n", "@"


def _offer(book: "Workbook", choices: Sequence[str], cells: str) -> None:
    """A drop-down that refuses nothing, so that a new label or several can be typed."""
    listed = book.create_sheet("labels")
    for i, choice in enumerate(choices, 1):
        _set_text(listed.cell(i, 1), choice)
    menu = DataValidation("list", formula1=f"labels!$A$1:$A${len(choices)}", allow_blank=True)
    menu.add(cells)
    book.worksheets[0].add_data_validation(menu)


class _MemoryWriter(ExcelWriter):
    """openpyxl's own goes through temporary files, and on a full disk they print tracebacks as they are collected."""

    def write_worksheet(self, ws: "Worksheet") -> None:
        writer = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._drawing, ws._rels = SpreadsheetDrawing(), writer._rels
        self._archive.writestr(ws.path[1:], writer.read())
        self.manifest.append(ws)
