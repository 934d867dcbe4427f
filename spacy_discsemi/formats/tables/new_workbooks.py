"""Writing `.xlsx` workbooks that are easy to read, and whose text stays text."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, count, islice
from math import ceil
from pathlib import Path

from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ...analysis.rows import Cell
from ...errors import FileError
from .grid import LONGEST_CELL, MOST_ROWS, storable

NARROWEST, WIDEST, CONTEXT = 6, 45, 90  # columns, in characters
LINE, PADDING, HIGHEST = 15, 3, 409  # rows, in points
SAMPLE = 500  # rows that set the widths
LONGEST_TITLE = 31

_NOT_IN_TITLES = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_OFFSETS = re.compile(r"spans[12]|.*_spans")


class NewWorkbook:
    def __init__(self, path: Path, scratch: str) -> None:
        """Rows go to the folder `scratch` as they come."""
        self.path, self.data = path, io.BytesIO()
        self.book = Workbook(self.data, {"constant_memory": True, "tmpdir": scratch})
        self.book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal tables give equal bytes
        self.text = self.book.add_format({"valign": "top", "num_format": "@", "text_wrap": True})
        self.offsets = self.book.add_format({"valign": "top", "num_format": "@", "font_color": "#666666"})
        self.number = self.book.add_format({"valign": "top", "align": "center"})
        self.score = self.book.add_format({"valign": "top", "align": "center", "num_format": "0.00"})
        self.share = self.book.add_format({"valign": "top", "align": "center", "num_format": "0.0%"})
        self.title = self.book.add_format({"bold": True, "num_format": "@", "bg_color": "#e8ecf1", "bottom": 1})

    def add_table(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[Cell]],
        choices: Sequence[str] = (),
        shares: Sequence[str] = (),
    ) -> None:
        """A worksheet with a frozen header and filters. `choices` are offered in a drop-down in the column `label`.

        The columns named in `shares` are shown as percentages.
        """
        numbers = {"score": self.score} | dict.fromkeys(shares, self.share)
        sheet = self.book.add_worksheet(self._free_title(name))
        rows = iter(rows)
        first = list(islice(rows, SAMPLE))
        styles = [self.offsets if _OFFSETS.fullmatch(title) else self.text for title in header]
        widths = [_width(title, [*(row[at] for row in first), *choices]) for at, title in enumerate(header)]
        for column, title in enumerate(header):
            sheet.set_column(column, column, widths[column], styles[column])
            sheet.write_string(0, column, plain(title), self.title)
        last = 0
        for last, row in enumerate(chain(first, rows), 1):
            if last >= MOST_ROWS or any(isinstance(cell, str) and len(cell) >= LONGEST_CELL for cell in row):
                problem = "a workbook cannot hold so many rows or so long a cell. Write CSV."
                raise FileError(Path(self.path.name), problem, last + 1)
            sheet.set_row(last, _height(row, widths))
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(last, column, cell, numbers.get(header[column], self.number))
                elif cell:
                    sheet.write_string(last, column, plain(cell), styles[column])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(header) - 1)
        if choices and last:
            column = header.index("label")
            sheet.data_validation(1, column, last, column, self._menu(choices))

    def _free_title(self, name: str) -> str:
        stem = _NOT_IN_TITLES.sub("_", storable(name))
        taken = {"history", *(sheet.name.lower() for sheet in self.book.worksheets())}  # Excel keeps the first
        endings = (f" {number}" * (number > 1) for number in count(1))
        titles = (stem[: LONGEST_TITLE - len(ending)] + ending for ending in endings)
        return next(title for title in titles if title.lower() not in taken)

    def _menu(self, choices: Sequence[str]) -> dict[str, object]:
        """A drop-down that refuses nothing, so that a new label or several can be typed."""
        listed = self.book.add_worksheet("labels")
        for row, choice in enumerate(choices):
            listed.write_string(row, 0, plain(choice), self.text)
        return {"validate": "list", "source": f"=labels!$A$1:$A${len(choices)}", "show_error": False}


@contextmanager
def new_workbook(path: Path) -> Iterator[NewWorkbook]:
    with tempfile.TemporaryDirectory() as scratch:
        workbook = NewWorkbook(path, scratch)
        yield workbook
        try:
            workbook.book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the system's own error, such as a full disk
    path.write_bytes(workbook.data.getvalue())


def plain(text: str) -> str:
    """XlsxWriter takes a string between these tags for XML of its own, unless something follows them."""
    return storable(text) + " " * (text.startswith("<r>") and text.endswith("</r>"))


def _width(title: str, cells: Sequence[Cell]) -> int:
    """Room for the title with its filter's button, and for most cells on one line or, if they are long, a few."""
    lengths = sorted(len(cell) for cell in cells if isinstance(cell, str) and cell)
    usual = lengths[len(lengths) * 9 // 10] if lengths else 0
    wrapped = usual if usual <= 20 else 20 + (usual - 20) // 6
    return max(NARROWEST, min(max(len(title) + 4, wrapped + 2), CONTEXT if title == "context" else WIDEST))


def _height(row: Sequence[Cell], widths: Sequence[int]) -> int:
    """Room for the longest cell. Excel would work that out, but LibreOffice does not."""
    texts = ((cell, width) for cell, width in zip(row, widths, strict=False) if isinstance(cell, str))
    lines = (ceil(cell_len(text) / (width - 1)) for text, width in texts)
    return min(LINE * max([1, *lines]) + PADDING, HIGHEST)
