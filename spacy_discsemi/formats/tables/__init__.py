"""Tables with a row a pair or a finding. Their columns are found by name."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Relation
from ...doc.rows import isolated
from . import findings
from .labels import split_labels, tidy
from .table import Table, is_table

__all__ = ["Table", "is_table", "read", "split_labels", "tidy"]


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    of_findings = findings.tables_in(path, label_column)
    return findings.read(of_findings, nlp) if of_findings else _read_pairs(path, nlp, label_column)


def _read_pairs(path: Path, nlp: Language, label_column: str) -> Iterator[Doc]:
    """A document for each labelled row, with a relation for each of its labels."""
    for row in Table(path, label_column).labelled():
        doc, pair = isolated(nlp, row.texts)
        origin = f"{path.name} {row.doc} {row.spans}"  # the same for rows that may speak of one pair
        ann.store(doc, id=row.doc or f"{path.name}:{row.line}", rows=True, origin=origin)
        ann.set_relations(doc, [Relation(pair.arg1, pair.arg2, label, "custom", head=row.head) for label in row.labels])
        yield doc
