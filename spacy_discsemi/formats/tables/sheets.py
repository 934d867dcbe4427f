"""The cells of `.csv`, `.tsv` and `.xlsx` files, as text. What is written stays text when a spreadsheet opens it."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ... import limits
from ...errors import FileError
from ...files import extension, read_bytes, read_text

EXTENSIONS = (".csv", ".tsv", ".xlsx")
MOST_COLUMNS = 200  # of a workbook that are read
MOST_ROWS, LONGEST_CELL = 1_048_576, 32_767  # that a workbook can hold
LAST_HEADER = 50  # the header is among so many first rows that are not empty

_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.,]*$))")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}+"
_VALUE = re.compile(
    rf"'*\s*(?:true|false|(?=\D*\d)(?:{_MONTH}|[ap]m|[\d\s.,:/%$€£¥()et+-])++)\s*$|'*[+-]", re.IGNORECASE
)
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Line = tuple[int, list[str]]  # a row's number as an editor shows it, and its cells
Cell = str | float


class Sheet(NamedTuple):
    lines: list[Line]  # from the header on, without empty rows
    where: str  # the separator, or the name of the worksheet


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The table that begins at a header, under whichever separator or in whichever worksheet one is found."""
    found = []
    for where, lines in _worksheets(path) if extension(path) == ".xlsx" else _separated(path, is_header):
        filled = [(number, cells) for number, cells in lines if any(cell.strip() for cell in cells)]
        if headers := [i for i, (_, cells) in enumerate(filled[:LAST_HEADER]) if is_header(cells)]:
            found.append(Sheet(filled[headers[0] :], where))
    found = [sheet for sheet in found if len(sheet.lines) > 1] or found[:1]
    if len(found) > 1:
        names = " and ".join(repr(sheet.where) for sheet in found)
        raise FileError(path, f"has tables on the worksheets {names}. Save each as a file of its own.")
    return found[0] if found else None


def _separated(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[tuple[str, list[Line]]]:
    text = read_text(path)
    top = [line[:10_000] for line in re.split(r"\s*[\r\n]", text[:100_000]) if line.strip(",;\t ")][:LAST_HEADER]
    for separator in "\t,;|" if extension(path) == ".tsv" else ",;\t|":
        if any(is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in top):
            yield separator, _parse(path, text, separator)
            return


def _parse(path: Path, text: str, separator: str) -> list[Line]:
    """Tab-separated files are often written without quoting, so there a quotation mark may be plain text."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[Line] = []
    number = 1
    try:
        for cells in reader:
            lines.append((number, cells))
            number = reader.line_num + 1
        if separator != "\t" or not any("\t" in cell.strip() for _, cells in lines for cell in cells):
            return lines
    except csv.Error as error:
        if separator != "\t":
            problem = (
                f"a quotation mark is unbalanced or a cell is too long ({error}). Inside a quoted cell, double it."
            )
            raise FileError(path, problem, number) from None
    plain = [(i, line.split("\t")) for i, line in enumerate(re.split("\r\n|\r|\n", text), 1)]
    even = len({len(cells) for _, cells in lines if len(cells) > 1}) == 1
    return lines if even and number > reader.line_num else plain


def open_workbook(path: Path, **options: bool) -> Any:
    from openpyxl import load_workbook

    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= min(limits.WORKBOOK, limits.unpacked(len(data.getbuffer()))):
            with warnings.catch_warnings(action="ignore"):
                return load_workbook(data, **options)
    except Exception as error:  # a damaged workbook fails in any of the layers under openpyxl
        raise _damaged(path, error) from None
    most = f"{limits.WORKBOOK >> 20} MiB or {limits.PACKING} times its size"
    raise FileError(path, f"unpacks to more than {most}. Save it as CSV.")


def _damaged(path: Path, error: Exception) -> FileError:
    return FileError(path, f"is no workbook, or is damaged or encrypted ({error}). Save it again as .xlsx or .csv.")


def _worksheets(path: Path) -> Iterator[tuple[str, list[Line]]]:
    for sheet in open_workbook(path, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        try:
            with warnings.catch_warnings(action="ignore"):
                rows = enumerate(sheet.iter_rows(max_row=MOST_ROWS, max_col=MOST_COLUMNS, values_only=True), 1)
                lines = [(number, _shown(row)) for number, row in rows if row.count(None) < len(row)]
        except Exception as error:
            raise _damaged(path, error) from None
        yield sheet.title, lines


def _shown(row: Sequence[Any]) -> list[str]:
    last = max(i for i, value in enumerate(row) if value is not None)
    return ["" if value is None else str(value) for value in row[: last + 1]]


def guarded(text: str, *, values: bool = True) -> str:
    """Text for a CSV cell, behind an apostrophe if it could pass for a formula or, with `values`, a date or number."""
    return "'" + text if _FORMULA.match(text) or (values and _VALUE.match(text)) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and guarded(text[1:]) == text else text


def write_separated(path: Path, rows: Iterable[Sequence[Cell]], separator: str) -> None:
    """Cells as they are. The byte-order mark tells Excel that the file is UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def set_text(cell: Any, text: str) -> None:
    cell.value = _ILLEGAL.sub("\ufffd", text) or None
    cell.data_type, cell.number_format = "s" if text else "n", "@"


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], choices: Sequence[str] = ()) -> None:
    """A new table. In a workbook, `choices` are offered in a drop-down in the column `label`."""
    if extension(path) == ".xlsx":
        _write_workbook(path, header, rows, choices)
        return
    safe = (
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for part in ([header], rows) for row in part
    )
    write_separated(path, safe, "\t" if extension(path) == ".tsv" else ",")


def _write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], choices: Sequence[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "pairs", "A2"
    for column, name in enumerate(header, 1):
        set_text(sheet.cell(1, column), name)
        sheet.cell(1, column).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = {"arg1": 45, "arg2": 45, "context": 70}.get(name, 18)
    number = 1
    for number, row in enumerate(rows, 2):
        if number > MOST_ROWS or any(len(str(value)) > LONGEST_CELL for value in row):
            raise FileError(
                Path(path.name), "a workbook cannot hold so many rows or so long a cell. Write CSV.", number
            )
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, None if isinstance(value, str) else value)
            cell.alignment = wrapped
            if isinstance(value, str):
                set_text(cell, value)
    if choices and number > 1:
        listed = book.create_sheet("labels")
        for i, choice in enumerate(choices, 1):
            set_text(listed.cell(i, 1), choice)
        # It offers the labels but refuses nothing, so that a new label or several can be typed.
        menu = DataValidation("list", formula1=f"labels!$A$1:$A${len(choices)}", allow_blank=True)
        letter = get_column_letter(header.index("label") + 1)
        menu.add(f"{letter}2:{letter}{number}")
        sheet.add_data_validation(menu)
    book.save(path)
