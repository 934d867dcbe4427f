"""The rows of a table of pairs, checked, and its copy with a model's guesses."""

import re
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from ...analysis import guards
from ...analysis.rows import column_name
from ...doc.annotations import Ranges, Side
from ...doc.roles import TREE_SCHEMES
from ...errors import FileError
from ...files import extension, replacing
from . import sheets
from .columns import column_names, is_header, misnamed_arg2
from .grid import Place, Sheet
from .json_rows import first_keys, read_json_rows
from .labels import SPREADSHEET_ERROR, Labels, placeholder, read_labels, split_lists, tidy
from .shifts import shifted_row

LONGEST_ARGUMENT = 20_000  # characters

_HEADS: dict[str, Side] = {"arg1": "arg1", "1": "arg1", "1.0": "arg1", "arg2": "arg2", "2": "arg2", "2.0": "arg2"}


class Row(NamedTuple):
    line: int
    texts: list[str]  # of the two arguments, or of a single unit
    labels: Labels  # none if the row is not labelled yet
    doc: str
    head: Side | None = None
    spans: tuple[Ranges, ...] = ()  # where each text lay in the document; none if unknown


def is_table(path: Path) -> bool:
    """Whether it is a spreadsheet, or JSON Lines with a pair a line in place of a document a line."""
    if extension(path) != ".jsonl":
        return extension(path) in sheets.EXTENSIONS
    keys = first_keys(path)
    return "arg1" in map(column_name, keys) or (is_header(keys) and "text" not in keys)


def sheets_of_links(path: Path) -> list[Sheet]:
    """The worksheets in which a written workbook has the parser's schemes."""
    found = sheets.read_tables(path, is_header) if extension(path) == ".xlsx" else []
    return [sheet for sheet in found if sheet.where in TREE_SCHEMES]


class Table:
    """The rows of a table. Labels are put in lower case."""

    def __init__(self, path: Path, label_column: str = "label", sheet: Sheet | None = None) -> None:
        self.path, self.label_column = path, label_column
        self.is_separated = extension(path) in (".csv", ".tsv")
        self.sheet = sheet or self._read_sheet()
        (self.header_line, self.header), *lines = self.sheet.lines
        self.names, self.label_name = column_names(self.header), column_name(label_column)
        self._check_header()
        # Sheets that were pasted together repeat their header.
        titles = _titles(self.header)
        self.cells = {line: cells for line, cells in lines if _titles(cells) != titles}
        self._check_cells()
        self.rows = [row for line in self.cells if (row := self._row(line))]

    def _read_sheet(self) -> Sheet:
        if extension(self.path) == ".jsonl":
            return read_json_rows(self.path)
        if sheet := sheets.read_sheet(self.path, is_header):
            return sheet
        found = _listed(sheets.first_row(self.path))
        problem = f"has no header with the columns arg1, arg2 and {self.label_column}"
        problem += f" (its first row has {found})" if found else ""
        advice = "Name the columns so in a row at the top. A table with a column a role needs a column context."
        raise FileError(self.path, f"{problem}. {advice}")

    def _check_header(self) -> None:
        for name in ("arg1", "arg2", "doc", "head", self.label_name):
            if self.names.count(name) > 1:
                raise FileError(self.path, f"two columns are called {name}. Rename one.", self.header_line)
        if (column := misnamed_arg2(self.names)) is not None:
            problem = f"no column is called arg2 (there are {_listed(self.header)}). "
            advice = f"Rename {tidy(self.header[column])} to arg2, or add an empty column arg2 for single units."
            raise FileError(self.path, problem + advice, self.header_line)

    def _check_cells(self) -> None:
        read = ("arg1", "arg2", self.label_name)
        for line, column in sorted(self.sheet.unsaved):
            if line > self.header_line and column < len(self.names) and self.names[column] in read:
                problem = f"the formula under {self.names[column]} has no saved value. "
                raise FileError(self.path, problem + "Open the workbook in a spreadsheet and save it.", line)
        if not self.is_separated:
            return
        advice = f"Put quotation marks around a cell that holds {self.sheet.where!r}."
        for line, cells in self.cells.items():
            if any(cell.strip() for cell in cells[len(self.header) :]):
                problem = f"the header has {len(self.header)} columns, but this row has {len(cells)}."
                raise FileError(self.path, f"{problem} {advice}", line)
        if self.label_name not in self.names:
            return
        if shifted := shifted_row(self.cells, self.names.index(self.label_name), self.sheet.uneven):
            arg1, label = (self._text(shifted, name)[:40] for name in ("arg1", self.label_name))
            problem = f"the cells seem shifted: arg1 is {arg1!r} and the label is {label!r}."
            raise FileError(self.path, f"{problem} {advice}", shifted)

    def _plain(self, cell: str) -> str:
        return guards.unguarded(cell) if self.is_separated else cell

    def _text(self, line: int, name: str) -> str:
        cells = self.cells[line]
        column = self.names.index(name) if name in self.names else len(cells)
        return self._plain(tidy(cells[column])) if column < len(cells) else ""

    def _row(self, line: int) -> Row | None:
        arg1, arg2, label, doc = (self._text(line, name) for name in ("arg1", "arg2", self.label_name, "doc"))
        if not arg1:
            if arg2 or label:
                raise FileError(self.path, "arg1 is empty. Fill it in, or delete the row.", line)
            return None
        texts = [arg1, arg2] if arg2 else [arg1]
        if spoilt := [text for text in texts if SPREADSHEET_ERROR.fullmatch(text)]:
            raise FileError(self.path, f"a spreadsheet has turned a cell into {spoilt[0]}. Type its text again.", line)
        if max(map(len, texts)) > LONGEST_ARGUMENT:
            raise FileError(self.path, f"an argument has more than {LONGEST_ARGUMENT:,} characters.", line)
        head = _HEADS.get(self._head_cell(line)) if arg2 else None
        spans = tuple(read_spans(self._text(line, name)) for name in ("spans1", "spans2")[: len(texts)])
        return Row(line, texts, read_labels(label.lower()), doc, head, spans if all(spans) else ())

    def _head_cell(self, line: int) -> str:
        return "" if self.label_name == "head" else re.sub(r"[\s_-]", "", self._text(line, "head").lower())

    @property
    def has_unrelated_head(self) -> bool:
        """Whether `head` is the user's own column: it never names an argument, and the table is not one of ours."""
        values = set(map(self._head_cell, self.cells)) - {""}
        return bool(values) and values.isdisjoint(_HEADS) and "spans1" not in self.names

    def labelled(self) -> list[Row]:
        if self.label_name not in self.names:
            problem = f"no column is called {self.label_column} (there are {_listed(self.header)}). "
            raise FileError(self.path, problem + "Name it with --label-column.", self.header_line)
        rows = [row for row in self.rows if row.labels]
        has_heads = not self.has_unrelated_head
        for row in rows:
            if placeholder(row.labels):
                problem = f"{self._text(row.line, self.label_name)[:40]!r} stands for a missing value. "
                advice = "Type the label, or none for no relation, or leave the cell empty."
                raise FileError(self.path, problem + advice, row.line)
            if has_heads and (value := self._head_cell(row.line)) and value not in _HEADS:
                problem = f"head must be arg1, arg2 or empty, not {value[:40]!r}."
                raise FileError(self.path, f"{problem} If the column means something else, rename it.", row.line)
        known = {label for row in rows for label in row.labels}
        labels = split_lists([self._labels_by_line(row, known) for row in rows])
        return [row._replace(labels=row_labels) for row, row_labels in zip(rows, labels, strict=True)]

    def _labels_by_line(self, row: Row, known: set[str]) -> Labels:
        """A cell may have a label on each of its lines. If none of them is known, its label is only wrapped."""
        lines = self.cells[row.line][self.names.index(self.label_name)].lower().strip().splitlines()
        labels = read_labels(";".join(lines))
        return labels if len(lines) > 1 and not known.isdisjoint(labels) else row.labels

    def write(self, guesses: dict[int, str], path: Path) -> None:
        """Write a copy with these guesses, by line number. Only empty cells are filled."""
        additions = self._additions(guesses)
        alike = extension(path) == extension(self.path)
        with replacing(path) as scratch:
            if alike and not self.is_separated:
                from .workbook_copy import copy_workbook  # late, because openpyxl is slow to import

                copy_workbook(self.path, self.sheet.where, additions, scratch)
            elif alike:
                guarded = {place: guards.guarded(text) for place, text in additions.items()}
                sheets.write_separated(scratch, self._copied(guarded, guard=True), self.sheet.where)
            else:
                header, *rows = self._copied(additions, guard=False)
                sheets.write_sheet(scratch, header, rows)

    def _additions(self, guesses: dict[int, str]) -> dict[Place, str]:
        """A guess goes under the label column. Where that cell is taken, it goes to a new column."""
        fixed_widths = (column + 1 for line, column in self.sheet.fixed if line >= self.header_line)
        free = max([len(self.header), *map(len, self.cells.values()), *fixed_widths])
        if self.label_name not in self.names:
            return {(line, free): text for line, text in {self.header_line: self.label_column, **guesses}.items()}
        column = self.names.index(self.label_name)
        taken = {line for line in guesses if self._text(line, self.label_name) or (line, column) in self.sheet.fixed}
        additions = {(line, free if line in taken else column): guess for line, guess in guesses.items()}
        if taken:
            titles = (f"predicted_{self.label_column}" + f"_{number}" * (number > 1) for number in count(1))
            additions[self.header_line, free] = next(title for title in titles if column_name(title) not in self.names)
        return additions

    def _copied(self, additions: dict[Place, str], *, guard: bool) -> list[list[str]]:
        """The header and the rows. With `guard` they are CSV again, in which the user's numbers and dates stay so."""
        copied = _still_guarded if guard else self._plain
        originals = {self.header_line: self.header, **self.cells}
        lines = {line: list(map(copied, cells)) for line, cells in originals.items()}
        width = max([*map(len, lines.values()), *(column + 1 for _, column in additions)])
        for cells in lines.values():
            cells += [""] * (width - len(cells))
        for (line, column), text in additions.items():
            lines[line][column] = text
        return list(lines.values())


def _still_guarded(cell: str) -> str:
    return cell if cell.startswith("'") else guards.guarded(cell, values=False)


def _titles(cells: list[str]) -> list[str]:
    return [column_name(cell) for cell in cells if cell.strip()]


def _listed(cells: list[str]) -> str:
    return ", ".join(tidy(cell)[:40] for cell in cells[:30] if cell.strip())


def read_spans(cell: str) -> Ranges:
    """Offsets such as `[[0, 24], [31, 40]]`. They only help to find a row, so a spoilt cell counts as empty."""
    numbers = [int(number) for number in re.findall(r"\d{1,12}", cell)]
    spans = tuple(zip(numbers[::2], numbers[1::2], strict=False))
    ordered = all(a <= b for a, b in pairwise(numbers)) and all(start < end for start, end in spans)
    return spans if ordered and len(numbers) % 2 == 0 else ()
