"""Tables of pairs: the columns `arg1`, `arg2`, `label` and a few optional ones, found by their names."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Relation
from ...doc.extents import excerpts
from ...doc.rows import isolated, texts_of
from ...files import extension
from ..documents.jsonl import extra_keys
from ..losses import left_out, left_out_extras
from . import sheets
from .columns import column_name
from .grid import LONGEST_CELL, Cell
from .labels import split_labels, tidy
from .table import Table, is_table

__all__ = ["Table", "is_table", "read", "split_labels", "tidy", "write"]

COLUMNS = (
    *("doc", "arg1", "arg2", "label", "score", "scheme", "head", "nucleus", "connective", "spans1", "spans2"),
    *("extent1", "extent2", "role1", "role2", "context"),
)


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    for row in Table(path, label_column).labelled():
        doc, pair = isolated(nlp, row.texts)
        origin = f"{path.name} {row.doc} {row.spans}"  # the same for rows that may speak of one pair
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True, origin=origin)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc


def write(docs: Iterable[Doc], path: Path) -> None:
    """A relation a row, with its page and its document's other keys. Rows wait on disk until the columns are known."""
    longest = LONGEST_CELL if extension(path) == ".xlsx" else math.inf
    further: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for doc in docs:
            for cells, named in _rows(doc, longest):
                further |= dict.fromkeys(named)
                print(json.dumps([cells, named]), file=spool)
        spool.seek(0)
        rows = ([*cells, *(named.get(name, "") for name in further)] for cells, named in map(json.loads, spool))
        sheets.write_sheet(path, [*COLUMNS, *further], rows)


def _rows(doc: Doc, longest: float) -> list[tuple[list[Cell], dict[str, Cell]]]:
    """Each relation's cells under `COLUMNS`, and its further cells by name."""
    left_out("documents' whole texts and lists of EDUs")
    left_out_extras(doc, columns=True)
    passed = _passed_on(doc, longest)
    rows = [
        ([*_cells(doc, r), *_reading_cells(r)], {"page": r.page, **passed} if r.page else passed)
        for r in ann.get_relations(doc)
    ]
    fitting = [row for row in rows if all(len(str(cell)) <= longest for cell in row[0])]
    left_out(f"relations too long for a cell ({ann.doc_id(doc)})", len(rows) - len(fitting))
    return fitting


def _passed_on(doc: Doc, longest: float) -> dict[str, Cell]:
    """The document's other keys that fit a cell, under names that the table's own columns do not have."""
    extra = extra_keys(doc)
    taken = (*COLUMNS, "page") if ann.stored(doc)["pages"] else COLUMNS
    cells: dict[str, Cell] = {}
    for key, value in extra.items():
        if not isinstance(value, list | dict) and len(str(value)) <= longest:
            name = f"input_{key}" if column_name(key) in taken else key
            is_number = type(value) in (int, float) and abs(value) < 1e15  # a spreadsheet keeps 15 digits
            cells[name] = value if is_number else "" if value is None else str(value)
    left_out("documents' other JSONL keys", len(cells) < len(extra))
    return cells


def _cells(doc: Doc, r: Relation) -> Sequence[Cell]:
    name, texts = ann.doc_id(doc), [*texts_of(r), ""][:2]
    roles = (str(role or "") for role in (r.head, r.nuclearity, r.connective))
    spans = (json.dumps(unit.offsets) for unit in (r.arg1, r.arg2))
    return ["" if name is None else str(name), *texts, r.label, r.score, r.scheme, *roles, *spans]


def _reading_cells(r: Relation) -> list[str]:
    """The extents, their roles and the context, each on one line."""
    extent1, extent2, context = (" ".join(text.split()) for text in excerpts(r))
    roles = {side: role for role, side in r.role_sides.items()}
    return [extent1, "" if r.arg1 == r.arg2 else extent2, roles.get("arg1", ""), roles.get("arg2", ""), context]
