"""Tables with a row a pair or a finding. Their columns are found by name."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Relation
from ...doc.rows import isolated
from ..losses import left_out
from . import findings
from .labels import split_labels, tidy
from .table import Table, is_table, sheets_of_links

__all__ = ["Table", "is_table", "read", "split_labels", "tidy"]


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    links = sheets_of_links(path)
    if of_findings := findings.tables_in(path, label_column):
        left_out("rows of links beside findings", sum(len(sheet.lines) - 1 for sheet in links))
        return findings.read(of_findings, nlp)
    tables = [Table(path, label_column, sheet) for sheet in links] if len(links) > 1 else [Table(path, label_column)]
    return (doc for table in tables for doc in _pair_docs(table, nlp))


def _pair_docs(table: Table, nlp: Language) -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    path = table.path
    for row in table.labelled():
        doc, pair = isolated(nlp, row.texts)
        origin = f"{path.name} {row.doc} {row.spans}"  # the same for rows that may speak of one pair
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True, origin=origin)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc
