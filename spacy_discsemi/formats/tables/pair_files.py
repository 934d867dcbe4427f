"""Tables and `.rels` files as `train`, `predict` and `evaluate` use them: a pair a row."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.rows import isolated
from ...errors import FileError
from ...plugins import PairRow
from ...store import store
from ..treebanks.senses import second_level
from . import findings, read, rels, sheets
from .labels import split_labels
from .rels import Rels
from .table import Row, Table, is_table, sheets_of_links


class TablePairs:
    endings: Collection[str] = sheets.EXTENSIONS

    def __init__(self, path: Path, label_column: str) -> None:
        self.table = Table(path, label_column)
        unrelated = f"{path.name}: the column head never says arg1 or arg2, so it is not used."
        self.notes = [unrelated] if self.table.has_unrelated_head else []

    def rows(self, nlp: Language, *, labelled: bool) -> Iterator[PairRow]:
        return (_alone(row, nlp) for row in (self.table.labelled() if labelled else self.table.rows))

    def write(self, guesses: dict[int, str], path: Path) -> None:
        self.table.write(guesses, path)


def _alone(row: Row, nlp: Language) -> PairRow:
    doc, pair = isolated(nlp, row.texts)
    store(doc, id=f"in row {row.line}")
    return PairRow(row.line, replace(pair, head=row.head), row.labels, row.doc, in_context=False, spans=row.spans)


def table_pairs(path: Path, label_column: str) -> TablePairs | None:
    """None for findings, and for several worksheets of links: those are read as documents."""
    if not is_table(path) or findings.tables_in(path, label_column) or len(sheets_of_links(path)) > 1:
        return None
    return TablePairs(path, label_column)


class RelsPairs:
    endings: Collection[str] = (".rels",)

    def __init__(self, path: Path, label_column: str) -> None:
        self.file, self.column = Rels(path), label_column.strip().lower()
        self.notes: list[str] = []

    def rows(self, nlp: Language, *, labelled: bool) -> Iterator[PairRow]:
        if labelled:
            self.file.require(self.column)
        elif self.column != "label":
            raise FileError(
                self.file.path, "`predict` fills the column `label` of a .rels file. Leave out --label-column."
            )
        for _, rows, pairs in self.file.documents(nlp):
            for row, pair in zip(rows, pairs, strict=True):
                labels = split_labels(row[self.column].strip("_")) if labelled else ()
                if labels or not labelled:
                    yield PairRow(row.line, pair, labels, row["doc"])

    def write(self, guesses: dict[int, str], path: Path) -> None:
        self.file.write(guesses, path)


def table_gold(path: Path, nlp: Language, label_column: str, known: Collection[str]) -> Iterator[Doc] | None:
    return read(path, nlp, label_column=label_column) if is_table(path) else None


def rels_gold(path: Path, nlp: Language, label_column: str, known: Collection[str]) -> Iterator[Doc]:
    return rels.read(path, nlp, label_column=_gold_column(path, known) if label_column == "label" else label_column)


def _gold_column(path: Path, known: Collection[str]) -> str:
    """Since 2025, `label` has DISRPT's shared labels. A model that knows only the corpus' own is scored on those."""
    table, names = Rels(path), {label.lower() for label in known}
    for column in (column for column in ("label", "orig_label") if column in table.columns):
        labels = {label.lower() for row in table.rows for label in split_labels(row[column])}
        if names & (labels | set(map(second_level, labels))):
            return column
    return "label"
