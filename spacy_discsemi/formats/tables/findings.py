"""Reading tables with a row a finding and a column a role."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...analysis import guards
from ...analysis.rows import FINDING_COLUMNS, PREFIX, SPANS, column_name
from ...doc import annotations as ann
from ...doc.context import GAP
from ...doc.findings import Finding, set_findings, tabulate
from ...doc.roles import SCHEME_HEADS, SCHEME_ROLES
from ...doc.units import Unit
from ...errors import AnnotationError, FileError
from ...files import extension
from ...layout.quotations import Quotable, letters
from ..arguments import Faults, place_roles, without_faults
from ..documents.text import make_doc
from ..losses import left_out
from . import sheets
from .columns import column_names
from .grid import Sheet
from .labels import SPREADSHEET_ERROR, placeholder, read_labels, tidy

CONTEXTS = ("context", "text", "sentence", "passage")
_NO_ROLES = {*map(column_name, FINDING_COLUMNS), "id", "note", "notes", "comment", "comments", "head"}


class _Row(NamedTuple):
    line: int
    doc: str
    context: str
    scheme: str
    labels: tuple[str, ...]
    head: str
    roles: dict[str, str]


def tables_in(path: Path, label_column: str = "label") -> list["FindingsTable"]:
    if extension(path) not in sheets.EXTENSIONS:
        return []
    found = sheets.read_tables(path, lambda cells: column_name(label_column) in map(column_name, cells))
    return among(path, found, label_column)


def among(path: Path, tables: Sequence[Sheet], label_column: str = "label") -> list["FindingsTable"]:
    """Those of a file's tables that have columns for roles."""
    candidates = (FindingsTable(path, sheet, label_column) for sheet in tables)
    return [table for table in candidates if table.roles]


def read(tables: Sequence["FindingsTable"], nlp: Language) -> Iterator[Doc]:
    """A document for each context. A person hands a table back, so its findings are that person's."""
    path = tables[0].path
    return without_faults(path, (document for table in tables for document in table.documents(nlp)))


class FindingsTable:
    def __init__(self, path: Path, sheet: Sheet, label_column: str) -> None:
        self.path, self.sheet, self.label_name = path, sheet, column_name(label_column)
        self.is_separated = extension(path) != ".xlsx"
        (_, header), *lines = sheet.lines
        self.titles, self.names = list(map(tidy, header)), column_names(header)
        self.lines = [(line, cells) for line, cells in lines if list(map(tidy, cells)) != self.titles]
        self.context_name = next((name for name in CONTEXTS if self._filled(name)), "")
        self.roles = self._role_columns() if self.label_name in self.names else {}  # by column

    def _role_columns(self) -> dict[int, str]:
        """In a written table, those with offsets. Otherwise those that quote the context, or a bundled scheme's."""
        names = dict(enumerate(self.names))
        if marked := [at for at, name in names.items() if column_name(name + SPANS) in self.names]:
            added = range(marked[0], self.names.index("context")) if "context" in self.names else ()
            return {at: self.titles[at].removeprefix(PREFIX) for at in sorted({*marked, *added})}
        if "arg1" in self.names:
            return {}
        others = [at for at, name in names.items() if name and name not in (*_NO_ROLES, *CONTEXTS, self.label_name)]
        bundled = ([at for at in others if names[at] in roles] for roles in SCHEME_ROLES.values())
        quoting = list(filter(self._quotes_context, others)) if self.context_name else max(bundled, key=len)
        if self.context_name != "context" and len(quoting) < 2:
            return {}
        unexplained = [at for at in others if at not in quoting and self._filled(names[at])]
        if self.context_name == "text" and unexplained:  # a table of documents, with their titles and the like
            return {}
        return {at: self.titles[at].lower() for at in quoting}

    def _filled(self, name: str) -> list[list[str]]:
        """The rows that have something in that column."""
        column = self.names.index(name) if name in self.names else None
        return [cells for _, cells in self.lines if column is not None and "".join(cells[column : column + 1]).strip()]

    def _quotes_context(self, column: int) -> bool:
        """Whether most of its first cells do. An empty column counts if a bundled scheme has such a role."""
        name, context = self.names[column], self.names.index(self.context_name)
        rows = [cells for cells in self._filled(name)[:50] if context < len(cells)]
        if not rows:
            return any(name in roles for roles in SCHEME_ROLES.values())
        return 2 * sum(bool(Quotable(cells[context]).find(cells[column])) for cells in rows) >= len(rows)

    def documents(self, nlp: Language) -> Iterator[tuple[Doc, Faults]]:
        if repeated := [
            name for name in (self.label_name, *map(column_name, self.roles.values())) if self.names.count(name) > 1
        ]:
            raise FileError(self.path, f"two columns are called {repeated[0]}. Rename one.", self.sheet.lines[0][0])
        by_context: dict[tuple[str, str], list[_Row]] = {}
        for line, cells in self.lines:
            if row := self._row(line, cells):
                by_context.setdefault((row.doc, _text(row)), []).append(row)
        for (name, text), rows in by_context.items():
            doc = make_doc(nlp, text, name or f"{self.path.name}:{rows[0].line}", self.path, rows[0].line)
            quotable, findings, faults = Quotable(text), [], []
            for row in rows:
                try:
                    findings += _findings(row, doc, quotable)
                except AnnotationError as error:
                    where = "" if self.is_separated else f"sheet {self.sheet.where}, "
                    faults.append(f"{where}row {row.line}: {str(error).removesuffix('.')}")
            ann.store(doc, rows=True)
            set_findings(doc, findings)
            for scheme in dict.fromkeys(row.scheme for row in rows):
                tabulate(doc, scheme)
            yield doc, faults

    def _row(self, line: int, cells: list[str]) -> _Row | None:
        if self.is_separated and any(cell.strip() for cell in cells[len(self.names) :]):
            problem = f"the header has {len(self.names)} columns, but this row has {len(cells)}."
            raise FileError(self.path, f"{problem} Put quotation marks around a cell with {self.sheet.where!r}.", line)
        texts = [tidy(guards.unguarded(cell) if self.is_separated else cell) for cell in cells]
        named = dict(zip(self.names, texts, strict=False))
        roles = {role: texts[at] for at, role in self.roles.items() if at < len(texts) and texts[at]}
        labels = read_labels(named.get(self.label_name, "").lower())
        if spoilt := placeholder(labels) or next(filter(SPREADSHEET_ERROR.fullmatch, roles.values()), None):
            raise FileError(self.path, f"{spoilt!r} stands for a missing value. Type the cell again.", line)
        is_link = bool(named.get("arg1")) and not roles
        left_out("rows without a label", not labels)
        left_out("rows of links beside findings", is_link)
        if is_link or not labels:
            return None
        scheme = named.get("scheme") or "custom"
        head = self._head(
            named.get("headrole") or ("" if "head" in roles or "arg1" in named else named.get("head", "")), roles
        )
        return _Row(
            line, named.get("doc") or named.get("id", ""), named.get(self.context_name, ""), scheme, labels, head, roles
        )

    def _head(self, given: str, roles: dict[str, str]) -> str:
        """Unless the row names one, a bundled scheme's head, or else the first role."""
        spelt = {column_name(role): role for role in self.roles.values()}
        usual = [SCHEME_HEADS[scheme] for scheme, known in SCHEME_ROLES.items() if spelt.keys() <= set(known)]
        head = given or next((role for role in usual if role in spelt), next(iter(roles), ""))
        return spelt.get(column_name(head), head)


def _text(row: _Row) -> str:
    """The context. Where there is none, or it was shortened and lacks a role, the roles stand for it."""
    if row.context and GAP not in row.context:
        return row.context
    text = row.context
    for words in sorted(row.roles.values(), key=len, reverse=True) if row.context else row.roles.values():
        if not (row.context and letters(words) and Quotable(text).find(words)):
            text = f"{text} {words}".lstrip()
    return text


def _findings(row: _Row, doc: Doc, quotable: Quotable) -> list[Finding]:
    if row.head not in row.roles:
        raise AnnotationError(f"its head {row.head!r} is empty, or is no column" if row.roles else "it has no role")
    fillers = {role: words.split(GAP) for role, words in row.roles.items()}
    placed = place_roles(quotable, fillers, row.head, sure=False)
    roles = {role: Unit(doc, offsets) for role, offsets in placed.items()}
    return [Finding(label, roles, row.scheme, head=row.head) for label in row.labels]
