"""Tables of pairs: the columns `arg1`, `arg2`, `label` and a few optional ones, found by their names. A plugin."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Ranges, Relation, Side
from ...doc.extents import excerpts
from ...errors import FileError
from ...features.evidence import isolated, texts_of
from ...files import extension, read_lines, replacing
from ...plugins import Format, hookimpl
from ..losses import left_out, left_out_extras
from . import sheets

LONGEST_ARGUMENT = 20_000  # characters
COLUMNS = (
    *("doc", "arg1", "arg2", "label", "score", "scheme", "head", "nucleus", "connective", "spans1", "spans2"),
    *("extent1", "extent2", "role1", "role2", "context"),
)

_SPOILT = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")
_HEADS: dict[str, Side] = {"arg1": "arg1", "1": "arg1", "1.0": "arg1", "arg2": "arg2", "2": "arg2", "2.0": "arg2"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))


@hookimpl
def discsemi_formats() -> dict[str, Format]:
    return dict.fromkeys(sheets.EXTENSIONS, Format(read, write))


class Row(NamedTuple):
    line: int
    texts: list[str]  # of the two arguments, or of a single unit
    labels: tuple[str, ...]  # none if the row is not labelled yet
    doc: str
    head: Side | None = None
    spans: tuple[Ranges, ...] = ()  # where each text lay in the document; none if unknown


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def split_labels(cell: str) -> tuple[str, ...]:
    return tuple(sorted({tidy(label) for label in cell.split(";")} - {""}))


def _name(cell: str) -> str:
    return re.sub(r"[\s_-]", "", tidy(cell).lower())


def _spans(cell: str) -> Ranges:
    """Offsets such as `[[0, 24], [31, 40]]`. They only help to find a row, so a spoilt cell counts as empty."""
    numbers = [int(number) for number in re.findall(r"\d{1,12}", cell)]
    spans = tuple(zip(numbers[::2], numbers[1::2], strict=False))
    ordered = all(a <= b for a, b in pairwise(numbers)) and all(start < end for start, end in spans)
    return spans if ordered and len(numbers) % 2 == 0 else ()


def is_table(path: Path) -> bool:
    """Whether it is a spreadsheet, or JSON Lines with a pair a line in place of a document a line."""
    if extension(path) != ".jsonl":
        return extension(path) in sheets.EXTENSIONS
    first = next((_record(path, number, line) for number, line in read_lines(path, streamed=True) if line.strip()), {})
    return "arg1" in map(_name, first)


def _record(path: Path, number: int, line: str) -> dict[str, str]:
    try:
        record = json.loads(line)
        lists = {key: value if isinstance(value, list) else [value] for key, value in record.items()}
        cells = {key: "; ".join(str(value) for value in own if value is not None) for key, own in lists.items()}
        json.dumps(cells, ensure_ascii=False).encode()
    except RecursionError:
        raise FileError(path, "the JSON is nested too deeply.", number) from None
    except (ValueError, AttributeError):
        raise FileError(path, "each line must be one whole JSON object.", number) from None
    return cells


def _json_sheet(path: Path) -> sheets.Sheet:
    records = [(number, _record(path, number, line)) for number, line in read_lines(path) if line.strip()]
    named = [(number, {_name(key): value for key, value in record.items()}) for number, record in records]
    header = list(dict.fromkeys(key for _, record in named for key in record))
    return sheets.Sheet([(1, header), *((n, [record.get(key, "") for key in header]) for n, record in named)], ",")


class Table:
    """The rows of a table. Labels are put in lower case."""

    def __init__(self, path: Path, label_column: str = "label") -> None:
        self.path, self.label_column = path, label_column
        json_lines = extension(path) == ".jsonl"
        sheet = _json_sheet(path) if json_lines else sheets.read_sheet(path, lambda cells: "arg1" in map(_name, cells))
        if sheet is None:
            raise FileError(path, f"has no header. Name the columns arg1, arg2 and {label_column} in a row at the top.")
        self.where = sheet.where
        (self.header_line, self.header), *lines = sheet.lines
        self.names = [_name(cell) for cell in self.header]
        for name in ("arg1", "arg2", "doc", "head", _name(label_column)):
            if self.names.count(name) > 1:
                raise FileError(path, f"two columns are called {name}. Rename one.", self.header_line)
        # Sheets that were pasted together repeat their header.
        self.cells = {n: cells for n, cells in lines if [_name(cell[:50]) for cell in cells] != self.names}
        self.rows = [row for number, cells in self.cells.items() if (row := self._row(number, cells))]

    def _plain(self, cell: str) -> str:
        return sheets.unguarded(cell) if extension(self.path) in (".csv", ".tsv") else cell

    def _row(self, line: int, cells: list[str]) -> Row | None:
        if extension(self.path) != ".xlsx" and any(cell.strip() for cell in cells[len(self.header) :]):
            problem = f"the header has {len(self.header)} columns, but this row has {len(cells)}. "
            raise FileError(self.path, problem + f"Put quotation marks around a cell that holds {self.where!r}.", line)
        named = dict(zip(self.names, cells, strict=False))
        wanted = ("arg1", "arg2", _name(self.label_column), "doc")
        arg1, arg2, label, doc = (self._plain(tidy(named.get(name, ""))) for name in wanted)
        if not arg1 and (arg2 or label):
            raise FileError(self.path, "arg1 is empty. Fill it in, or delete the row.", line)
        if spoilt := [text for text in (arg1, arg2, label) if text in _SPOILT]:
            raise FileError(self.path, f"a spreadsheet has turned a cell into {spoilt[0]}. Type its text again.", line)
        if max(len(arg1), len(arg2)) > LONGEST_ARGUMENT:
            raise FileError(self.path, f"an argument has more than {LONGEST_ARGUMENT:,} characters.", line)
        texts = [arg1, arg2] if arg2 else [arg1]
        head = _HEADS.get(self._head_cell(cells)) if arg2 else None
        spans = tuple(_spans(named.get(name, "")) for name in ("spans1", "spans2")[: len(texts)])
        return Row(line, texts, split_labels(label.lower()), doc, head, spans if all(spans) else ()) if arg1 else None

    def _head_cell(self, cells: list[str]) -> str:
        cell = dict(zip(self.names, cells, strict=False)).get("head", "")
        return "" if _name(self.label_column) == "head" else _name(self._plain(cell))

    @property
    def has_unrelated_head(self) -> bool:
        """Whether `head` is the user's own column: it never names an argument, and the table is not one of ours."""
        values = {self._head_cell(cells) for cells in self.cells.values()} - {""}
        return bool(values) and values.isdisjoint(_HEADS) and "spans1" not in self.names

    def _check_heads(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if (value := self._head_cell(self.cells[row.line])) and value not in _HEADS:
                problem = f"head must be arg1, arg2 or empty, not {value[:40]!r}."
                raise FileError(self.path, f"{problem} If the column means something else, rename it.", row.line)

    def labelled(self) -> list[Row]:
        if _name(self.label_column) not in self.names:
            found = ", ".join(filter(None, map(tidy, self.header)))
            problem = f"no column is called {self.label_column} (there are {found}). Name it with --label-column."
            raise FileError(self.path, problem, self.header_line)
        rows = [row for row in self.rows if row.labels]
        if not self.has_unrelated_head:
            self._check_heads(rows)
        return rows

    def write(self, labels: dict[int, str], path: Path) -> None:
        """Write a copy whose label column has these labels, by line number. The other cells stay what they were."""
        width = max(map(len, [self.header, *self.cells.values()]))
        at = self.names.index(name) if (name := _name(self.label_column)) in self.names else width
        title = [*self.header, *[""] * width][at] or self.label_column
        alike = extension(path) == extension(self.path)

        def copy(cells: list[str], label: str) -> list[str]:
            plain = [*map(self._plain, cells), *[""] * (width - len(cells))]
            if alike:
                kept = (cell if cell[:1] == "'" else sheets.guarded(cell, values=False) for cell in cells)
                plain[: len(cells)], label = kept, sheets.guarded(label)
            return [*plain[:at], label, *plain[at + 1 :]]

        rows = [copy(cells, labels.get(line, "")) for line, cells in self.cells.items()]
        with replacing(path) as scratch:
            if not alike:
                sheets.write_sheet(scratch, copy(self.header, title), rows)
            elif extension(path) == ".xlsx":
                book = sheets.open_workbook(self.path)
                for line, label in {self.header_line: title, **labels}.items():
                    sheets.set_text(book[self.where].cell(line, at + 1), label)
                book.save(scratch)
            else:
                sheets.write_separated(scratch, [copy(self.header, title), *rows], self.where)


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    for row in Table(path, label_column).labelled():
        doc, pair = isolated(nlp, row.texts)
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc


def write(docs: Iterable[Doc], path: Path) -> None:
    """A relation a row."""
    longest = sheets.LONGEST_CELL if extension(path) == ".xlsx" else math.inf
    sheets.write_sheet(path, COLUMNS, (row for doc in docs for row in _rows(doc, longest)))


def _rows(doc: Doc, longest: float) -> list[list[sheets.Cell]]:
    left_out("documents' whole texts and lists of EDUs")
    left_out_extras(doc)
    rows = [[*_cells(doc, relation), *_reading_cells(relation)] for relation in ann.get_relations(doc)]
    fitting = [row for row in rows if all(len(str(cell)) <= longest for cell in row)]
    left_out(f"relations too long for a cell ({ann.doc_id(doc)})", len(rows) - len(fitting))
    return fitting


def _cells(doc: Doc, r: Relation) -> Sequence[sheets.Cell]:
    name, texts = ann.doc_id(doc), [*texts_of(r), ""][:2]
    roles = (str(role or "") for role in (r.head, r.nuclearity, r.connective))
    spans = (json.dumps(unit.offsets) for unit in (r.arg1, r.arg2))
    return ["" if name is None else str(name), *texts, r.label, r.score, r.scheme, *roles, *spans]


def _reading_cells(r: Relation) -> list[str]:
    """The extents, their roles and the context, each on one line."""
    extent1, extent2, context = (" ".join(text.split()) for text in excerpts(r))
    roles = {side: role for role, side in r.role_sides.items()}
    return [extent1, "" if r.arg1 == r.arg2 else extent2, roles.get("arg1", ""), roles.get("arg2", ""), context]
