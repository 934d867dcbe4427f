"""Labelled rows, from any file or from Python, and the slips that are worth a warning."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.matcher import levenshtein
from spacy.tokens import Doc

from .. import formats
from ..doc import annotations as ann
from ..doc.annotations import Pair
from ..errors import AnnotationError, FileError
from ..features.evidence import isolated, texts_of
from ..files import extension
from ..formats import tables
from ..formats.tables import Table, is_table, rels, split_labels, tidy
from ..formats.tables.rels import Rels
from ..pipeline.linear import NONE, SEPARATOR

MOST_LABELS = 200

Source = str | Path | Doc | Sequence[Any]


@dataclass(frozen=True)
class Labelled:
    pair: Pair
    labels: tuple[str, ...]
    document: str  # empty if unknown
    place: str  # where the user finds the row
    context: bool  # whether the pair lies in its document


def pair_id(texts: Sequence[str]) -> str:
    """A name for a pair or a unit that depends on its words alone. The letter keeps it from being a number."""
    return "p" + hashlib.sha256("\n".join(map(tidy, texts)).encode(errors="replace")).hexdigest()[:12]


def read_labelled(
    sources: Iterable[Source], nlp: Language, *, label_column: str = "label", scheme: str = "custom"
) -> list[Labelled]:
    """The labelled rows of files, folders, annotated Docs and tuples `(arg1, arg2, label[, doc])`."""
    rows: list[Labelled] = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | Path):
            for path in formats.files_in(Path(source), raw=False):
                rows += _from_file(path, nlp, label_column, scheme)
        elif isinstance(source, Doc):
            rows += _from_doc(source, f"document {number}", scheme)
        else:
            rows += _from_tuple(source, f"example {number}", nlp)
    return _one_spelling(rows)


def read_gold(path: Path, nlp: Language, label_column: str = "label") -> Iterator[Doc]:
    """The annotated documents of a file or folder. A table gives one for each labelled row."""
    for file in formats.files_in(path, raw=False):
        reader = tables.read if is_table(file) else rels.read if extension(file) == ".rels" else None
        yield from reader(file, nlp, label_column=label_column.strip().lower()) if reader else formats.read(file, nlp)


def _from_file(path: Path, nlp: Language, column: str, scheme: str) -> Iterator[Labelled]:
    if is_table(path):
        for row in Table(path, column).labelled():
            yield Labelled(isolated(nlp, row.texts)[1], row.labels, row.doc, f"{path.name}, row {row.line}", False)
    elif extension(path) == ".rels":
        table, column = Rels(path), column.strip().lower()
        table.require(column)
        found = [both for _, rows, pairs in table.documents(nlp) for both in zip(rows, pairs, strict=True)]
        for line, pair in sorted(found, key=lambda both: both[0].line):
            if labels := split_labels(line[column].strip("_")):
                yield Labelled(pair, labels, line["doc"], f"{path.name}, row {line.line}", True)
    else:
        docs = list(formats.read(path, nlp))
        if not any(ann.stored(doc, "relations") for doc in docs):
            raise FileError(path, "holds no labelled pairs. If it is raw text, give it with --raw.")
        for number, doc in enumerate(docs, 1):
            yield from _from_doc(doc, f"{path.name}, document {number}", scheme)


def _from_doc(doc: Doc, place: str, scheme: str) -> Iterator[Labelled]:
    relations = ann.get_relations(doc)
    schemes = sorted({relation.scheme for relation in relations})
    if len(schemes) > 1 and scheme not in schemes:
        raise AnnotationError(f"{place} has the schemes {', '.join(schemes)}. Choose one with --scheme.")
    labels = defaultdict(list)
    for r in relations:
        if len(schemes) == 1 or r.scheme == scheme:
            labels[Pair(r.arg1, r.arg2, r.head)].append(r.label)
    for number, (pair, own) in enumerate(labels.items(), 1):
        yield Labelled(
            pair, split_labels(";".join(own)), str(ann.doc_id(doc) or place), f"{place}, pair {number}", True
        )


def _from_tuple(example: Any, place: str, nlp: Language) -> Iterator[Labelled]:
    fields: list[Any] = (
        [*example, ""][:4] if isinstance(example, tuple | list) and len(example) in (3, 4) else [None] * 4
    )
    arg1, arg2, label, document = fields
    labels = (
        [label or ""] if isinstance(label, str | None) else label if isinstance(label, list | tuple | set) else [label]
    )
    if not (all(isinstance(text, str) for text in (arg1, arg2 or "", *labels)) and tidy(arg1)):
        raise AnnotationError(
            f"{place} must be the strings (arg1, arg2, label), with None as arg2 for a single unit, "
            f"not {example!r:.200}."
        )
    if own := split_labels(";".join(labels)):
        texts = [tidy(text) for text in (arg1, arg2 or "") if tidy(text)]
        yield Labelled(isolated(nlp, texts)[1], own, "" if document is None else str(document), place, False)


def _one_spelling(rows: list[Labelled]) -> list[Labelled]:
    """Labels that differ in case alone get their commonest spelling."""
    counts = Counter(label for row in rows for label in row.labels)
    spelling = {label.lower(): label for label, _ in reversed(counts.most_common())} | {NONE: NONE}
    return [replace(row, labels=tuple(sorted({spelling[label.lower()] for label in row.labels}))) for row in rows]


def check(rows: Sequence[Labelled]) -> list[str]:
    """Refuse rows that cannot train a classifier, and list what the user should know of those that can."""
    counts = Counter(label for row in rows for label in row.labels)
    if not counts:
        raise AnnotationError("There are no labelled rows. Fill in the label column for some pairs.")
    if len({row.labels for row in rows}) == 1:
        raise AnnotationError(
            f"Every row has the label {SEPARATOR.join(rows[0].labels)!r}, and a classifier needs at least two labels. "
            f"Add rows with another label, such as {NONE!r} for pairs without a relation."
        )
    if len(counts) > MOST_LABELS:
        raise AnnotationError(
            f"There are {len(counts):,} different labels; the limit is {MOST_LABELS}. Check the label column."
        )
    notes = []
    earlier: dict[Any, Labelled] = {}
    for row in rows:
        if NONE in row.labels and len(row.labels) > 1:
            raise AnnotationError(f"{row.place}: {NONE!r} means no relation, so it cannot stand beside another label.")
        for label in (label for label in row.labels if counts[label] == 1):
            if near := [other for other, count in counts.most_common() if count > 1 and _is_slip(label, other)]:
                notes.append(f"{row.place}: the label {label!r} is used only here. Did you mean {near[0]!r}?")
        key = (row.document, row.pair) if row.context else pair_id(texts_of(row.pair))
        if (first := earlier.setdefault(key, row)).labels != row.labels:
            here, there = (SEPARATOR.join(own.labels) for own in (row, first))
            notes.append(f"{row.place}: the same pair is {here!r} here and {there!r} in {first.place}.")
    if NONE not in counts:
        notes.append(f"No row has the label {NONE!r}, so every pair will get a label. Label unrelated pairs {NONE!r}.")
    return notes


def _is_slip(label: str, other: str) -> bool:
    """Whether one letter is added, missing or wrong, or two have changed places."""
    distance = levenshtein(label, other)
    return distance == 1 or (distance == 2 and sorted(label) == sorted(other))
