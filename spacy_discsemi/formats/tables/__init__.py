"""Tables of pairs: the columns `arg1`, `arg2`, `label` and a few optional ones, found by their names. A plugin."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Relation
from ...doc.extents import excerpts
from ...features.evidence import isolated, texts_of
from ...files import extension
from ...plugins import Format, hookimpl
from ..losses import left_out, left_out_extras
from . import sheets
from .grid import LONGEST_CELL, Cell
from .labels import split_labels, tidy
from .table import Table, is_table

__all__ = ["Table", "is_table", "read", "split_labels", "tidy", "write"]

COLUMNS = (
    *("doc", "arg1", "arg2", "label", "score", "scheme", "head", "nucleus", "connective", "spans1", "spans2"),
    *("extent1", "extent2", "role1", "role2", "context"),
)


@hookimpl
def discsemi_formats() -> dict[str, Format]:
    return dict.fromkeys(sheets.EXTENSIONS, Format(read, write))


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    for row in Table(path, label_column).labelled():
        doc, pair = isolated(nlp, row.texts)
        origin = f"{path.name} {row.doc} {row.spans}"  # the same for rows that may speak of one pair
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True, origin=origin)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc


def write(docs: Iterable[Doc], path: Path) -> None:
    """A relation a row."""
    longest = LONGEST_CELL if extension(path) == ".xlsx" else math.inf
    sheets.write_sheet(path, COLUMNS, (row for doc in docs for row in _rows(doc, longest)))


def _rows(doc: Doc, longest: float) -> list[list[Cell]]:
    left_out("documents' whole texts and lists of EDUs")
    left_out_extras(doc)
    rows = [[*_cells(doc, relation), *_reading_cells(relation)] for relation in ann.get_relations(doc)]
    fitting = [row for row in rows if all(len(str(cell)) <= longest for cell in row)]
    left_out(f"relations too long for a cell ({ann.doc_id(doc)})", len(rows) - len(fitting))
    return fitting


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
