"""Reading `.xlsx` workbooks as a spreadsheet shows them."""

import io
import warnings
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from defusedxml.ElementTree import iterparse
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles import Font
from openpyxl.utils import column_index_from_string, range_boundaries

from ... import limits
from ...errors import FileError
from ...files import read_bytes
from ..documents.omissions import Omission
from .cell_text import cell_text
from .grid import MOST_ROWS, Line, Place, Sheet

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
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
                return load_workbook(data, read_only=True, data_only=True, rich_text=True)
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
    marks = _Marks.of(worksheet)
    lines: list[Line] = []
    left_out: dict[int, list[Omission]] = defaultdict(list)
    changed, previous = set(), None
    for number, row in enumerate(worksheet.iter_rows(max_row=MOST_ROWS, max_col=MOST_COLUMNS), 1):
        if row is previous:  # one tuple stands for all rows that the file lacks
            continue
        texts, previous = {}, row
        for at, cell in enumerate(row):
            if cell.value is not None:
                lost: list[Omission] = []
                texts[at] = cell_text(marks.rich.get((number, at), cell.value), _font(cell), cell.coordinate, lost)
                if lost:
                    left_out[number] += [] if at in marks.hidden_columns else lost
                    changed.add((number, at))
        if texts:
            lines.append((number, [texts.get(at, "") for at in range(max(texts) + 1)]))
    merged = _fill_merged(lines, marks.merges)
    return Sheet(
        lines,
        worksheet.title,
        fixed=frozenset(merged.union(marks.formulas, changed)),
        unsaved=frozenset(place for place, saved in marks.formulas.items() if not saved),
        is_hidden=worksheet.sheet_state != "visible",
        hidden_rows=frozenset(marks.hidden_rows),
        hidden_columns=frozenset(marks.hidden_columns),
        left_out=dict(left_out),
    )


def _font(cell: "ReadOnlyCell") -> Font:
    try:
        return cell.font
    except IndexError:  # simple writers name styles that they do not define
        return Font()


def column_of(reference: str) -> int:
    """The index of the column in a reference such as `C7`."""
    return column_index_from_string(reference.rstrip("0123456789")) - 1


@dataclass
class _Marks:
    """What openpyxl's streaming reader does not tell of a worksheet."""

    formulas: dict[Place, bool] = field(default_factory=dict)  # whether each has a saved value
    rich: dict[Place, CellRichText] = field(default_factory=dict)  # texts in several fonts that stand in their cell
    merges: list[str] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # not those that a filter passes over
    hidden_columns: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, worksheet: "Worksheet") -> "_Marks":
        marks, number = cls(), 0
        with worksheet._get_source() as source:
            for _, element in iterparse(source):
                name, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
                if name == "mergeCell":
                    marks.merges.append(element.get("ref"))
                elif name == "col" and is_hidden:
                    last = min(int(element.get("max")), MOST_COLUMNS)
                    marks.hidden_columns.update(range(max(int(element.get("min")) - 1, 0), last))
                elif name == "row":
                    number = int(float(element.get("r", number + 1)))
                    marks.hidden_rows.update([number] * is_hidden)
                    marks._add_cells(element, number)
                    element.clear()
                elif name == "filterColumn":
                    marks.hidden_rows.clear()
        return marks

    def _add_cells(self, row: Any, number: int) -> None:
        column = -1
        for cell in row:
            column = column_of(cell.get("r")) if cell.get("r") else column + 1
            if cell.find("{*}f") is not None:
                self.formulas[number, column] = bool(cell.findtext("{*}v")) or cell.get("t") in ("str", "inlineStr")
            elif cell.find("{*}is/{*}r") is not None:
                self.rich[number, column] = CellRichText.from_tree(cell.find("{*}is"))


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
