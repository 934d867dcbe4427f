"""Labelled rows and annotated documents, from any file or from Python, and the slips that are worth a warning."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.matcher import levenshtein
from spacy.tokens import Doc

from .. import formats
from ..doc import annotations as ann
from ..doc.annotations import Pair, Ranges
from ..doc.rows import NONE, SEPARATOR, isolated, labels_by_pair, texts_of
from ..errors import AnnotationError, FileError
from ..formats.arguments import Faults, excusing
from ..formats.documents import jsonl
from ..formats.losses import tallying
from ..formats.registry import input_format
from ..formats.tables import split_labels, tidy
from ..formats.tables.json_rows import is_missing
from ..formats.tables.labels import read_labels, split_lists
from ..pipeline.language_filter import LanguageFilter
from ..plugins import PairFile

MOST_LABELS = 200

ExampleSource = str | Path | Doc | dict[str, Any] | Sequence[Any]


@dataclass(frozen=True)
class Labelled:
    pair: Pair
    labels: tuple[str, ...]
    document: str  # empty if unknown
    place: str  # where the user finds the row
    context: bool  # whether the pair lies in its document
    spans: tuple[Ranges, ...] = ()  # where a sheet says that each argument lies in the document


@dataclass(frozen=True)
class Examples:
    """A row belongs to an annotated document if its pair lies on that very Doc. Other rows speak for themselves."""

    rows: list[Labelled]  # every labelled pair, those of the annotated documents included
    documents: list[Doc]  # annotated whole: whatever is not marked in them is no relation
    notes: list[str] = field(default_factory=list)  # warnings about what was passed over; they quote no text


class DocumentNames:
    """Keeps different texts apart where their ids repeat."""

    def __init__(self) -> None:
        self.texts: dict[str, dict[int, int]] = defaultdict(dict)

    def unique(self, name: str, text: str) -> str:
        texts = self.texts[name]
        number = texts.setdefault(hash(text), len(texts) + 1)
        return name if number == 1 else f"{name} ({number})"


def pair_id(texts: Sequence[str]) -> str:
    """A name for a pair or a unit that depends on its words alone. The letter keeps it from being a number."""
    return "p" + hashlib.sha256("\n".join(map(tidy, texts)).encode(errors="replace")).hexdigest()[:12]


def pair_key(texts: Sequence[str]) -> str:
    """The same for two rows that differ only in the punctuation at their arguments' edges."""
    return pair_id([text.strip(" .,;:!?…。，；：！？") for text in texts])


def read_examples(
    sources: Iterable[ExampleSource],
    nlp: Language,
    *,
    label_column: str = "label",
    scheme: str = "custom",
    readable: LanguageFilter | None = None,
) -> Examples:
    """The examples in files, folders, annotated Docs, dicts laid out as in JSONL, and `(arg1, arg2, label[, doc])`."""
    reader = _Reader(nlp, label_column, scheme)
    with tallying() as losses:
        for number, source in enumerate([sources] if isinstance(sources, dict) else sources, 1):
            reader.add(source, number)
    if losses:
        reader.notes.append("Not used: " + "; ".join(f"{what}: {count:,}" for what, count in losses.items()) + ".")
    rows, documents = reader.rows, reader.documents
    if readable:
        docs = dict.fromkeys([*documents, *(row.pair.arg1.doc for row in rows)])
        kept = set(readable.docs(docs, reader.files[0] if len(reader.files) == 1 else Path("the examples")))
        rows, documents = [row for row in rows if row.pair.arg1.doc in kept], [doc for doc in documents if doc in kept]
    return Examples(_one_spelling(_lists_split(rows)), documents, reader.notes)


def is_whole(doc: Doc) -> bool:
    """Whether all that is not marked in the Doc is no relation. Not so if it was made from rows, or marks `none`."""
    records = ann.stored(doc)["relations"]
    return records is not None and not ann.stored(doc)["rows"] and all(r["label"].lower() != NONE for r in records)


class _Reader:
    def __init__(self, nlp: Language, label_column: str, scheme: str) -> None:
        self.nlp, self.label_column, self.scheme = nlp, label_column, scheme
        self.names = DocumentNames()
        self.rows: list[Labelled] = []
        self.documents: list[Doc] = []
        self.notes: list[str] = []
        self.files: list[Path] = []

    def add(self, source: ExampleSource, number: int) -> None:
        if isinstance(source, str | Path):
            self.files.append(Path(source))
            for path in formats.files_in(Path(source), raw=False):
                self._add_file(path)
        elif isinstance(source, Doc):
            self._add_doc(source, f"document {number}")
        elif isinstance(source, dict):
            self._add_record(source, f"document {number}")
        else:
            self.rows += _from_tuple(source, f"example {number}", self.nlp)

    def _add_file(self, path: Path) -> None:
        open_pairs = input_format(path).pairs
        if open_pairs and (file := open_pairs(path, self.label_column)):
            self._add_rows(file, path)
        else:
            self._add_documents(path)

    def _add_doc(self, doc: Doc, place: str, *, whole: bool = True) -> None:
        if ann.stored(doc)["relations"] is None:
            return
        name = self.names.unique(place if ann.doc_id(doc) in (None, "") else str(ann.doc_id(doc)), doc.text)
        pairs = _labelled_pairs(doc, place, self.scheme)
        for number, (pair, labels) in enumerate(pairs.items(), 1):
            self.rows.append(Labelled(pair, labels, name, f"{place}, pair {number}", True))
        if whole and is_whole(doc):
            self.documents.append(doc)

    def _add_record(self, record: dict[str, Any], place: str) -> None:
        if not isinstance(record.get("text"), str):
            raise AnnotationError(f'{place} must have a string under "text", and a list under "relations".')
        doc = self.nlp.make_doc(record["text"])
        ann.store(doc, id=record.get("id"))
        try:
            faults = jsonl.annotate(doc, record)
        except AnnotationError as error:
            raise AnnotationError(f"{place}: {error}") from None
        self._note(place, faults)
        self._add_doc(doc, place, whole=not faults)

    def _note(self, place: str, faults: Faults) -> None:
        effect = "It is skipped, and only the marked pairs of its document are learned."
        self.notes += [f"{place}, {fault}. {effect}" for fault in faults]

    def _add_rows(self, file: PairFile, path: Path) -> None:
        names: dict[Doc, str] = {}
        for row in sorted(file.rows(self.nlp, labelled=True), key=lambda row: row.line):
            doc, name = row.pair.arg1.doc, row.document
            if row.in_context:
                name = names[doc] = names.get(doc) or self.names.unique(name, doc.text)
            place = f"{path.name}, row {row.line}"
            self.rows.append(Labelled(row.pair, row.labels, name, place, row.in_context, row.spans))
        self.notes += file.notes

    def _add_documents(self, path: Path) -> None:
        with excusing() as faults:
            docs = list(formats.read(path, self.nlp))
        if all(ann.stored(doc)["relations"] is None for doc in docs):
            raise FileError(path, "holds no labelled pairs. If it is raw text, give it with --raw.")
        for number, doc in enumerate(docs, 1):
            self._note(path.name, faults.get(doc, []))
            self._add_doc(doc, f"{path.name}, document {number}", whole=doc not in faults)


def _labelled_pairs(doc: Doc, place: str, scheme: str) -> dict[Pair, tuple[str, ...]]:
    relations = ann.get_relations(doc)
    schemes = sorted({relation.scheme for relation in relations})
    if len(schemes) > 1 and scheme not in schemes:
        raise AnnotationError(f"{place} has the schemes {', '.join(schemes)}. Choose one with --scheme.")
    labels = labels_by_pair(r for r in relations if len(schemes) == 1 or r.scheme == scheme)
    return {pair: split_labels(";".join(names)) for pair, names in labels.items()}


def _from_tuple(example: Any, place: str, nlp: Language) -> Iterator[Labelled]:
    is_row = isinstance(example, tuple | list | np.ndarray) and len(example) in (3, 4)
    fields: list[Any] = [*example, None][:4] if is_row else [None] * 4
    fields = ["" if is_missing(value) else value for value in fields]
    arg1, arg2, label, document = fields
    labels = list(label) if isinstance(label, list | tuple | set | frozenset | np.ndarray) else [label]
    has_texts = isinstance(arg1, str) and tidy(arg1) and isinstance(arg2 or "", str)
    if not (has_texts and all(isinstance(name, str | Real | np.bool_) for name in labels)):
        raise AnnotationError(
            f"{place} must be the strings (arg1, arg2, label), with None as arg2 for a single unit, "
            f"not {example!r:.200}."
        )
    names = [name if isinstance(name, str) else str(name) for name in labels if not is_missing(name)]
    if row_labels := read_labels(";".join(names)):
        texts = [tidy(text) for text in (arg1, arg2 or "") if tidy(text)]
        yield Labelled(isolated(nlp, texts)[1], row_labels, str(document), place, False)


def _lists_split(rows: list[Labelled]) -> list[Labelled]:
    """`a, b` in a sheet is two labels if another source has one of them. A document's labels stay as they are."""
    labels = split_lists([row.labels for row in rows])
    return [row if row.context else replace(row, labels=split) for row, split in zip(rows, labels, strict=True)]


def _one_spelling(rows: list[Labelled]) -> list[Labelled]:
    """Labels that differ in case alone get their commonest spelling."""
    counts = Counter(label for row in rows for label in row.labels)
    spelling = {label.lower(): label for label, _ in reversed(counts.most_common())} | {NONE: NONE}
    return [replace(row, labels=tuple(sorted({spelling[label.lower()] for label in row.labels}))) for row in rows]


def check(rows: Sequence[Labelled]) -> list[str]:
    """Refuse rows that cannot train a model, and list what the user should know of those that can."""
    counts = Counter(label for row in rows for label in row.labels)
    if set(counts) == {NONE}:
        raise AnnotationError(f"Every row has the label {NONE!r}. Add rows with the relations that you want found.")
    if len(counts) > MOST_LABELS:
        raise AnnotationError(
            f"There are {len(counts):,} different labels; the limit is {MOST_LABELS}. Check the label column."
        )
    notes = []
    earlier: dict[object, Labelled] = {}
    for row in rows:
        if NONE in row.labels and len(row.labels) > 1:
            raise AnnotationError(f"{row.place}: {NONE!r} means no relation, so it cannot stand beside another label.")
        for label in (label for label in row.labels if counts[label] == 1):
            if near := [other for other, count in counts.most_common() if count > 1 and _is_slip(label, other)]:
                notes.append(f"{row.place}: the label {label!r} is used only here. Did you mean {near[0]!r}?")
        key = (row.pair.arg1.doc, row.pair) if row.context else pair_id(texts_of(row.pair))
        if (first := earlier.setdefault(key, row)).labels != row.labels:
            here, there = (SEPARATOR.join(either.labels) for either in (row, first))
            notes.append(f"{row.place}: the same pair is {here!r} here and {there!r} in {first.place}.")
    return notes


def _is_slip(label: str, other: str) -> bool:
    """Whether one letter is added, missing or wrong, or two have changed places."""
    distance = levenshtein(label, other)
    return distance == 1 or (distance == 2 and sorted(label) == sorted(other))
