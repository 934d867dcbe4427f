"""Tables of pairs: the columns `arg1`, `arg2`, `label` and a few optional ones, found by their names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...analysis.rows import Header, doc_rows, own_cells
from ...doc import annotations as ann
from ...doc.annotations import Relation
from ...doc.rows import isolated
from ..documents.jsonl.keys import extra_keys
from . import sheets
from .labels import split_labels, tidy
from .table import Table, is_table

__all__ = ["Table", "is_table", "read", "split_labels", "tidy", "write"]


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    for row in Table(path, label_column).labelled():
        doc, pair = isolated(nlp, row.texts)
        origin = f"{path.name} {row.doc} {row.spans}"  # the same for rows that may speak of one pair
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True, origin=origin)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc


def write(docs: Iterable[Doc], path: Path) -> None:
    header, parts = Header(), [doc_rows(doc, ann.doc_id(doc), own_cells(extra_keys(doc))) for doc in docs]
    for part in parts:
        header.add(part)
    table = header.single_table()
    rows = (["" if v is None else v for v in row.values()] for part in parts for row in table.rows(part))
    sheets.write_sheet(path, table.columns, rows)
