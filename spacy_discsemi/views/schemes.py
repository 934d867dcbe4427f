"""What the page shows at one time: the findings of one scheme in all documents, or the parser's links."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from ..analysis.guards import guarded
from ..analysis.rows import BEFORE_ROLES, Cell, Header, Row, Table, role_column
from ..doc.roles import TREE_SCHEMES
from .diagram import Diagram
from .listing import Entry, Part
from .texts import drawable

LINK_COLUMNS = ("extent1", "extent2", "connective")  # shown of a link, in place of a finding's roles


class Listed(Entry):
    """An entry with its row."""

    index: int  # of its document
    id: str
    hue: str
    head: str  # the column of its head
    cells: dict[str, str]  # those that the page shows, unless they are empty
    csv: str  # the whole row


class Selection(TypedDict):
    name: str
    is_tree: bool
    columns: list[str]  # those that the page shows
    csv: str  # the header
    entries: list[Listed]


def selections(parts: Sequence[Part], drawings: Sequence[Diagram], hues: Mapping[str, str]) -> list[Selection]:
    """One for each scheme that has findings. The tree follows if it has links, or if nothing else is to be seen."""
    header = Header()
    for part in parts:
        header.add(part["rows"])
    of_findings = (_findings(scheme, Table(header, [scheme], []), parts, hues) for scheme in header.roles)
    found = [selection for selection in of_findings if selection["entries"]]
    tree = _links(Table(header, [], list(TREE_SCHEMES)), parts, drawings)
    return [*found, tree] if tree["entries"] or not found else found


def _findings(scheme: str, table: Table, parts: Sequence[Part], hues: Mapping[str, str]) -> Selection:
    columns = [*BEFORE_ROLES, *table.roles]
    entries = []
    for index, part in enumerate(parts):
        pairs = zip(part["findings"], part["rows"]["findings"], strict=True)
        own = [entry for entry, row in pairs if row["scheme"] == scheme]
        for number, (entry, row) in enumerate(zip(own, table.rows(part["rows"]), strict=True)):
            entries.append(_listed(entry, row, columns, (index, number), hues[entry["label"]]))
    return _selection(drawable(scheme), table, columns, entries, is_tree=False)


def _links(table: Table, parts: Sequence[Part], drawings: Sequence[Diagram]) -> Selection:
    """A link has the name and colour of its arc."""
    columns = [*BEFORE_ROLES, *LINK_COLUMNS]
    entries = []
    for index, (part, drawn) in enumerate(zip(parts, drawings, strict=True)):
        rows = table.rows(part["rows"])
        for arc in drawn.arcs:
            if (number := arc.number) is not None:
                entry = part["links"][number] | {"label": arc.label}
                entries.append(_listed(entry, rows[number], columns, (index, number), arc.hue))
    return _selection("Parser's links", table, columns, entries, is_tree=True)


def _listed(entry: Entry, row: Row, columns: Sequence[str], place: tuple[int, int], hue: str) -> Listed:
    index, number = place
    shown = row | {"score": f"{row['score']:.2f}", "label": entry["label"]}
    cells = {drawable(name): drawable(str(shown[name])) for name in columns if shown[name] not in (None, "")}
    head = drawable(role_column(str(row.get("head_role", ""))))
    anchor = f"d{index + 1}n{number}"
    return Listed(**entry, index=index, id=anchor, hue=hue, head=head, cells=cells, csv=_line(row.values()))


def _selection(name: str, table: Table, columns: Sequence[str], entries: list[Listed], *, is_tree: bool) -> Selection:
    """A column that says nothing is left out: an empty one, a single document's name, scores that are all 1."""
    telling = {column for entry in entries for column in entry["cells"]} - {"doc"}
    if any(entry["index"] for entry in entries):
        telling.add("doc")
    if all(entry["cells"]["score"] == "1.00" for entry in entries):
        telling.discard("score")
    shown = [column for column in map(drawable, columns) if column in telling]
    return Selection(name=name, is_tree=is_tree, columns=shown, csv=_line(table.columns), entries=entries)


def _line(cells: Iterable[Cell]) -> str:
    """A row as in a CSV file. A NUL would make that a binary one."""
    line = io.StringIO()
    csv.writer(line).writerow(
        guarded(cell).replace("\0", "\ufffd") if isinstance(cell, str) else cell for cell in cells
    )
    return line.getvalue()
