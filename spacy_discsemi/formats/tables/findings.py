"""Reading tables with a row a finding and a column a role."""

import logging
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.guards import unguarded
from ...analysis.rows import SPANS, column_name
from ...doc import annotations as ann
from ...doc.context import GAP
from ...doc.findings import Finding, set_findings, tabulate
from ...doc.rows import NONE
from ...doc.units import Unit
from ...errors import AnnotationError, FileError, name_of
from ...files import extension
from ...layout.quotations import Quotable
from ..arguments import Faults, Turn, place_roles, turns, without_faults
from ..documents.jsonl.keys import LAYERS
from ..documents.text import make_doc
from ..json_text import to_json
from ..losses import left_out
from . import sheets
from .grid import Sheet
from .groups import with_group_labels
from .labels import SPREADSHEET_ERROR, placeholder, read_labels, scheme_named, tidy
from .role_columns import RoleColumns
from .table import read_spans

logger = logging.getLogger("spacy_discsemi")


class _Row(NamedTuple):
    line: int
    doc: str
    context: str
    scheme: str
    labels: tuple[str, ...]
    head: str
    roles: dict[str, str]  # the words of those that are filled
    starts: dict[str, list[int]]  # of each role's pieces in the original document
    others: dict[str, str]

    @property
    def is_negative(self) -> bool:
        """Whether it says that its context holds no finding."""
        return self.labels == (NONE,) and not self.roles


def tables_in(path: Path, label_column: str = "label") -> list["FindingsTable"]:
    if extension(path) not in sheets.EXTENSIONS:
        return []
    found = sheets.read_tables(path, lambda cells: column_name(label_column) in map(column_name, cells))
    return among(path, with_group_labels(path, found), label_column)


def among(path: Path, tables: Sequence[Sheet], label_column: str = "label") -> list["FindingsTable"]:
    """Those of a file's tables that have columns for roles."""
    candidates = (FindingsTable(path, sheet, label_column) for sheet in tables)
    return [table for table in candidates if table.columns.roles]


def read(tables: Sequence["FindingsTable"], nlp: Language) -> Iterator[Doc]:
    """A document for each context. A person hands a table back, so its findings are that person's."""
    return without_faults(tables[0].path, (document for table in tables for document in table.documents(nlp)))


class FindingsTable:
    def __init__(self, path: Path, sheet: Sheet, label_column: str) -> None:
        self.path, self.sheet = path, sheet
        self.is_separated = extension(path) != ".xlsx"
        (self.header_line, header), *lines = sheet.lines
        self.lines = [(line, cells) for line, cells in lines if cells != header]  # pasted tables repeat their header
        self.columns = RoleColumns(header, [cells for _, cells in self.lines], column_name(label_column))

    def documents(self, nlp: Language) -> Iterator[tuple[Doc, Faults]]:
        self._check_header()
        usual_head = self.columns.head
        others = self.columns.others
        by_context: dict[tuple[str, ...], list[_Row]] = {}
        for line, cells in self.lines:
            if row := self._row(line, self._named(line, cells), usual_head, others):
                by_context.setdefault((row.doc, _text(row), *row.others.values()), []).append(row)
        return (self._document(rows, text, nlp) for (_, text, *_), rows in by_context.items())

    def _check_header(self) -> None:
        columns = self.columns
        for name in (columns.label, *columns.roles):
            if columns.names.count(name) > 1:
                raise FileError(self.path, f"two columns are called {name}. Rename one.", self.header_line)
        if doubtful := ", ".join(columns.titles[name] for name in columns.doubtful):
            advice = "Put a role before the column context." if columns.is_written else "A role must quote the context."
            logger.warning("%s: these columns are not read as roles: %s. %s", name_of(self.path), doubtful, advice)

    def _named(self, line: int, cells: list[str]) -> dict[str, str]:
        names = self.columns.names
        if self.is_separated and any(cell.strip() for cell in cells[len(names) :]):
            problem = f"the header has {len(names)} columns, but this row has {len(cells)}."
            raise FileError(self.path, f"{problem} Put quotation marks around a cell with {self.sheet.where!r}.", line)
        texts = (tidy(unguarded(cell) if self.is_separated else cell) for cell in cells)
        return dict.fromkeys(names, "") | dict(zip(names, texts, strict=False))

    def _row(self, line: int, cells: dict[str, str], usual_head: str, others: list[str]) -> _Row | None:
        columns = self.columns
        roles = {role: cells[name] for name, role in columns.roles.items() if cells[name]}
        labels = read_labels(cells[columns.label].lower())
        if spoilt := placeholder(labels) or next(filter(SPREADSHEET_ERROR.fullmatch, roles.values()), None):
            raise FileError(self.path, f"{spoilt!r} stands for a missing value. Type the cell again.", line)
        is_link = bool(cells.get("arg1")) and not roles
        left_out("rows without a label", not labels)
        left_out("rows of links beside findings", is_link)
        if is_link or not labels:
            return None
        head = cells.get("headrole" if columns.is_written else "head") or usual_head
        spans = {role: read_spans(cells.get(column_name(name + SPANS), "")) for name, role in columns.roles.items()}
        return _Row(
            line=line,
            doc=cells.get("doc") or cells.get("id", ""),
            context=cells.get(columns.context, ""),
            scheme=scheme_named(cells.get("scheme") or "custom"),
            labels=labels,
            head=columns.roles.get(column_name(head), head),
            roles=roles,
            starts={role: [start for start, _ in pieces] for role, pieces in spans.items()},
            others={columns.titles[name]: cells[name] for name in others},
        )

    def _document(self, rows: list[_Row], text: str, nlp: Language) -> tuple[Doc, Faults]:
        first = rows[0]
        doc = make_doc(nlp, text, first.doc or f"{self.path.name}:{first.line}", self.path, first.line)
        quotable, findings, faults = Quotable(text), [], []
        marked = [row for row in rows if not row.is_negative]
        for row, turn in zip(marked, turns([(row.labels, *row.roles.items()) for row in marked]), strict=True):
            try:
                findings += _findings(row, doc, quotable, turn)
            except AnnotationError as error:
                sheet = "" if self.is_separated else f"sheet {self.sheet.where}, "
                faults.append(f"{sheet}row {row.line}: {str(error).removesuffix('.')}")
        others = {f"input_{title}" if title in LAYERS else title: cell for title, cell in first.others.items()}
        ann.store(doc, rows=not all(row.is_negative for row in rows), extra=to_json(others) if others else None)
        set_findings(doc, findings)
        for scheme in dict.fromkeys(row.scheme for row in rows):
            tabulate(doc, scheme)
        return doc, faults


def _text(row: _Row) -> str:
    """The context. Where there is none, or it was shortened and lacks a role, the role's words are added."""
    if not row.context:
        return " ".join(row.roles.values())
    text = row.context
    for words in sorted(row.roles.values(), key=len, reverse=True) if GAP.strip() in text else ():
        if not Quotable(text).find(words):
            text = f"{text} {words}"
    return text


def _findings(row: _Row, doc: Doc, quotable: Quotable, turn: Turn) -> list[Finding]:
    if row.head not in row.roles:
        raise AnnotationError(f"its head {row.head!r} is empty, or is no column" if row.roles else "it has no role")
    fillers = {role: words.split(GAP) for role, words in row.roles.items()}
    starts = row.starts if row.context else _starts_in_turn(row.roles)
    placed = place_roles(quotable, fillers, row.head, starts, turn)
    roles = {role: Unit(doc, offsets) for role, offsets in placed.items()}
    return [Finding(label, roles, row.scheme, head=row.head) for label in row.labels]


def _starts_in_turn(roles: dict[str, str]) -> dict[str, list[int]]:
    """Where each role begins in a text that is made of them."""
    starts = accumulate((len(words) + 1 for words in roles.values()), initial=0)
    return {role: [start] for role, start in zip(roles, starts, strict=False)}
