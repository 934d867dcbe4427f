"""Findings and relations as flat rows. `records`, the tables and the viewer's export all take theirs from here."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TypedDict

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation, Unit
from ..doc.context import GAP, sentences, shown
from ..doc.extents import units_of_context
from ..doc.findings import Finding, get_findings, unpaired_findings
from ..doc.roles import SCHEME_ROLES, TREE_SCHEMES
from ..doc.spelling import role_spelling, with_roles_respelt

Cell = str | int | float | None
Row = dict[str, Cell]

LONGEST_ROLE, LONGEST_CONTEXT = 20_000, 2_000  # characters
NEAR = 200  # characters between a row's sentences that are shown, not left out
SPANS = "_spans"  # after a role's column, the name of that for its offsets
PREFIX = "role_"  # before a role whose name another column has

_BOUNDED = ("arg1", "arg2", "extent1", "extent2")
RELATION_COLUMNS = (
    *("doc", "arg1", "arg2", "label", "score", "scheme", "head", "nucleus", "connective", "spans1", "spans2"),
    *("extent1", "extent2", "role1", "role2", "context", "page", "section", "source", "kind"),
    *(f"{name}_{edge}" for name in _BOUNDED for edge in ("start", "end")),
)
BEFORE_ROLES, AFTER_ROLES = ("doc", "section", "page", "label", "score"), ("scheme", "head_role", "source")
FINDING_COLUMNS = (*BEFORE_ROLES, "context", *AFTER_ROLES)  # besides those of the roles


class DocRows(TypedDict):
    """A document's rows by scheme, as plain data. A finding that is also a relation has a row of each kind."""

    relations: list[Row]
    findings: list[Row]
    roles: dict[str, list[str]]  # for each scheme of findings, the columns of its roles
    tabulated: list[str]  # the schemes that a table of relations cannot or should not show
    own: Row  # the cells that the user gave the document


def doc_rows(doc: Doc, name: object, own: Row) -> DocRows:
    name = name if name is None or (isinstance(name, int) and abs(name) < 1e15) else str(name)
    relations, unpaired = ann.get_relations(doc), unpaired_findings(doc)
    findings = findings_in_order(doc)
    declared = ann.stored(doc)["columns"] or {}
    roles = {scheme: dict.fromkeys(names) for scheme, names in declared.items()}
    for finding in findings:
        roles.setdefault(finding.scheme, {}).update(dict.fromkeys(finding.roles))
    return DocRows(
        relations=[{"doc": name} | relation_row(relation) for relation in relations],
        findings=[{"doc": name} | finding_row(finding) for finding in findings],
        roles={scheme: list(map(role_column, names)) for scheme, names in roles.items()},
        tabulated=list(dict.fromkeys([*declared, *(finding.scheme for finding in unpaired)])),
        own=own,
    )


def findings_in_order(doc: Doc) -> list[Finding]:
    """As their rows come: by where their heads begin."""
    findings = sorted(get_findings(doc), key=lambda finding: finding.start_char)
    return [with_roles_respelt(finding, role_spelling([finding])) for finding in findings]


def relation_row(r: Relation) -> Row:
    doc, is_single = r.arg1.doc, r.arg1 == r.arg2
    roles = {side: role for role, side in r.role_sides.items()}
    row: Row = {
        "arg1": shown(doc, r.arg1.offsets, " "),
        "arg2": None if is_single else shown(doc, r.arg2.offsets, " "),
        "label": r.label,
        "score": r.score,
        "scheme": r.scheme,
        "head": r.head,
        "nucleus": r.nuclearity,
        "connective": shown(doc, r.marker.offsets, " ") if r.marker else None,
        "spans1": json.dumps(r.arg1.offsets),
        "spans2": json.dumps(r.arg2.offsets),
        "extent1": shown(doc, r.extent1.offsets, " ", LONGEST_ROLE),
        "extent2": None if is_single else shown(doc, r.extent2.offsets, " ", LONGEST_ROLE),
        "role1": roles.get("arg1"),
        "role2": roles.get("arg2"),
        "context": _context(doc, units_of_context(r)),
        "page": r.page,
        "section": r.section,
        "source": r.source,
        "kind": r.kind,
    }
    for name, unit in zip(_BOUNDED, units_of_context(r), strict=True):
        row |= {f"{name}_start": unit.start_char, f"{name}_end": unit.offsets[-1][1]}
    return row


def finding_row(f: Finding) -> Row:
    row: Row = {"section": f.section, "page": f.page, "label": f.label, "score": f.score}
    for name, unit in f.roles.items():
        row[role_column(name)] = shown(f.doc, unit.offsets, GAP, LONGEST_ROLE)
        row[role_column(name) + SPANS] = json.dumps(unit.offsets)
    context = _context(f.doc, list(f.roles.values()))
    return row | {"context": context, "scheme": f.scheme, "head_role": f.head, "source": f.source}


def _context(doc: Doc, units: list[Unit]) -> str:
    return shown(doc, sentences(doc, units, NEAR), GAP, LONGEST_CONTEXT)


def role_column(role: str) -> str:
    name = role.strip().lower()
    is_taken = name in (*FINDING_COLUMNS, "text", "arg1", "arg2") or name.startswith(PREFIX) or name.endswith(SPANS)
    return PREFIX + role if is_taken else role


class Header:
    """The columns of the tables for some documents, which are known only once all are seen."""

    def __init__(self) -> None:
        self.roles: dict[str, dict[str, None]] = {}
        self.tabulated: set[str] = set()
        self.related: dict[str, None] = {}  # the schemes that have relations
        self.own: dict[str, None] = {}

    def add(self, rows: DocRows) -> None:
        for scheme, names in rows["roles"].items():
            self.roles.setdefault(scheme, {}).update(dict.fromkeys(names))
        self.tabulated.update(rows["tabulated"])
        self.related |= dict.fromkeys(str(row["scheme"]) for row in rows["relations"])
        self.own |= dict.fromkeys(rows["own"])

    def single_table(self) -> "Table":
        """All schemes together. Findings that are relations too get the columns of relations, unless tabulated."""
        by_role = [scheme for scheme in self.roles if scheme in self.tabulated]
        return Table(self, by_role, [scheme for scheme in self.related if scheme not in self.tabulated])

    def table_of(self, scheme: str) -> "Table":
        return Table(self, [], [scheme]) if scheme in TREE_SCHEMES else Table(self, [scheme], [])

    def tables_by_scheme(self) -> dict[str, "Table"]:
        """Findings first, then the parser's links."""
        findings = {scheme: Table(self, [scheme], []) for scheme in self.roles}
        links = {scheme: Table(self, [], [scheme]) for scheme in TREE_SCHEMES if scheme in self.related}
        return findings | {f"{name} links" if name in findings else name: table for name, table in links.items()}


class Table:
    """The findings of some schemes with a column a role, and the relations of others."""

    def __init__(self, header: Header, by_role: list[str], by_argument: list[str]) -> None:
        self.by_role, self.by_argument = by_role, by_argument
        self._spelling: dict[str, str] = {}  # roles that differ in case alone share the column of the first
        for name in (name for s in by_role for name in _in_reading_order(s, header.roles.get(s, ()))):
            self._spelling.setdefault(name.lower(), name)
        self.roles = list(self._spelling.values())
        self._spelling |= {name + SPANS: role + SPANS for name, role in self._spelling.items()}
        offsets = [role + SPANS for role in self.roles]
        of_findings = [*BEFORE_ROLES, *self.roles, "context", *offsets, *AFTER_ROLES] if by_role else []
        of_relations = RELATION_COLUMNS if by_argument or not by_role else ()
        self.columns = list(dict.fromkeys([*of_findings, *of_relations]))
        self._own = {key: _free_name(key, [*self.columns, *header.own.keys() - {key}]) for key in header.own}
        self.columns += self._own.values()

    def rows(self, rows: DocRows) -> list[Row]:
        """A document's rows, each with every column."""
        blank = dict.fromkeys(self.columns) | {self._own[key]: value for key, value in rows["own"].items()}
        findings = [blank | self._respelt(row) for row in rows["findings"] if row["scheme"] in self.by_role]
        return findings + [blank | row for row in rows["relations"] if row["scheme"] in self.by_argument]

    def _respelt(self, row: Row) -> Row:
        head = str(row["head_role"])
        cells = {self._spelling.get(name.lower(), name): cell for name, cell in row.items()}
        return cells | {"head_role": self._spelling.get(head.lower(), head)}


def _in_reading_order(scheme: str, roles: Iterable[str]) -> list[str]:
    """A bundled scheme has all its columns, as long as the findings have its roles."""
    usual = SCHEME_ROLES.get(scheme, ())
    return list(usual if usual and set(map(str.lower, roles)) <= set(usual) else roles)


def _free_name(key: str, columns: Iterable[str]) -> str:
    taken = set(map(column_name, columns))
    while column_name(key) in taken:
        key = f"input_{key}"
    return key


def column_name(title: str) -> str:
    """What two titles have in common if they name one column."""
    return re.sub(r"[\s_.\ufeff\u200b-]", "", title[:100].lower())


def own_cells(keys: Mapping[str, object]) -> Row:
    """Those of a document's keys that fit a cell. A spreadsheet keeps 15 digits of a number."""
    cells: Row = {}
    for key, value in keys.items():
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
            cells[str(key)] = value
        elif not isinstance(value, list | dict):
            cells[str(key)] = None if value is None else str(value)
    return cells
