"""Examples from any file or from Python, and the slips that are worth a warning."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.matcher import levenshtein
from spacy.tokens import Doc

from .. import formats
from ..doc import annotations as ann
from ..doc.examples import Example, finding_of, is_annotated, is_whole, marked, names_of, schemes_to_use
from ..doc.findings import Finding
from ..doc.rows import NONE, SEPARATOR, isolated, texts_of
from ..doc.spelling import role_spelling, with_roles_respelt
from ..errors import AnnotationError, FileError
from ..formats.arguments import Faults, excusing
from ..formats.documents import jsonl
from ..formats.losses import tallying
from ..formats.registry import input_format
from ..formats.tables import split_labels, tidy
from ..formats.tables.json_rows import is_missing
from ..formats.tables.labels import read_labels, split_lists
from ..pipeline.language_filter import LanguageFilter
from ..plugins import PairFile, PairRow

MOST_LABELS = 200

_UNLABELLED = "holds no labelled pairs. If it is raw text, give it with --raw"
_LISTS = list | tuple | set | frozenset | np.ndarray
_DOCUMENT_KEYS = ("text", "texts", "arg1", "label", "labels", "relations", "findings")
_VECTOR_ENTRY = re.compile(r"[01]|0\.\d+|true|false", re.IGNORECASE)

ExampleSource = str | Path | Doc | dict[str, Any] | Sequence[Any]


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
) -> tuple[list[Example], list[str]]:
    """The examples in files, folders, annotated Docs, dicts laid out as in JSONL, and `(arg1, arg2, label[, doc])`.

    A dict may also have a list for each label, or for each column.
    With them come warnings about what was passed over, which quote no text.
    """
    reader = _Reader(nlp, label_column, scheme)
    sources = (item for source in sources for item in _unpacked(source))
    with tallying() as losses:
        for are_documents, run in groupby(enumerate(sources, 1), lambda both: isinstance(both[1], Doc | dict)):
            if are_documents:
                reader.add_documents([reader.document(source, f"document {number}") for number, source in run])
            else:
                for number, source in run:
                    reader.add(source, f"example {number}")
    if losses:
        reader.notes.append("Not used: " + "; ".join(f"{what}: {count:,}" for what, count in losses.items()) + ".")
    examples = _without_blank_copies(reader.examples)
    if readable:
        docs = dict.fromkeys(example.doc for example in examples)
        kept = set(readable.docs(docs, reader.files[0] if len(reader.files) == 1 else Path("the examples")))
        examples = [example for example in examples if example.doc in kept]
    return _one_role_spelling(_one_spelling(_lists_split(examples))), reader.notes


def _unpacked(source: ExampleSource) -> Sequence[ExampleSource]:
    """A dict of lists as tuples, and any other source as it is. A label's list has texts, or pairs of them."""
    if not isinstance(source, dict) or not all(isinstance(items, _LISTS) for items in source.values()):
        return [source]
    if source.keys().isdisjoint(_DOCUMENT_KEYS):
        return [_labelled(item, label) for label, items in source.items() for item in items]
    texts = source.get("arg1", source.get("text"))
    if texts is None or "label" not in source or len(set(map(len, source.values()))) > 1:
        raise AnnotationError('A dict of columns needs "text" or "arg1", and "label", in lists of the same length.')
    return list(zip(texts, source.get("arg2", [None] * len(texts)), source["label"], strict=True))


def _labelled(item: object, label: object) -> tuple[object, ...]:
    return (*item, label) if isinstance(item, tuple | list) and len(item) == 2 else (item, None, label)


class _Reader:
    def __init__(self, nlp: Language, label_column: str, scheme: str) -> None:
        self.nlp, self.label_column, self.scheme = nlp, label_column, scheme
        self.names = DocumentNames()
        self.examples: list[Example] = []
        self.notes: list[str] = []
        self.files: list[Path] = []

    def add(self, source: ExampleSource, place: str) -> None:
        """A file, a folder or a tuple."""
        if not isinstance(source, str | Path):
            self.examples += _from_tuple(source, place, self.nlp)
            return
        self.files.append(Path(source))
        for path in formats.files_in(Path(source), raw=False):
            open_pairs = input_format(path).pairs
            if open_pairs and (file := open_pairs(path, self.label_column)):
                self._add_rows(file, path)
            else:
                self.add_documents(self._documents_in(path, is_named=path == Path(source)))

    def _add_rows(self, file: PairFile, path: Path) -> None:
        names: dict[Doc, str] = {}
        for row in sorted(file.rows(self.nlp, labelled=True), key=lambda row: row.line):
            doc, name = row.pair.arg1.doc, row.document
            if row.in_context:
                name = names[doc] = names.get(doc) or self.names.unique(name, doc.text)
            self.examples.append(_from_row(row._replace(document=name), f"{path.name}, row {row.line}"))
        self.notes += file.notes

    def document(self, source: Any, place: str) -> Example:
        """A Doc or a dict, as an example whose findings are still to be chosen."""
        if isinstance(source, Doc):
            return Example(source, place=place)
        if not isinstance(source.get("text"), str):
            raise AnnotationError(
                f'{place} must have a string under "text", and a list under "relations" or "findings".'
            )
        doc = self.nlp.make_doc(source["text"])
        ann.store(doc, id=source.get("id"))
        try:
            faults = jsonl.annotate(doc, source)
        except AnnotationError as error:
            raise AnnotationError(f"{place}: {error}") from None
        self._note(place, faults)
        return Example(doc, whole=not faults, place=place)

    def _documents_in(self, path: Path, *, is_named: bool) -> list[Example]:
        with excusing() as faults:
            docs = list(formats.read(path, self.nlp))
        if not any(map(is_annotated, docs)):
            if is_named:
                raise FileError(path, f"{_UNLABELLED}.")
            self.notes.append(f"{path.name} {_UNLABELLED}.")
        self._note(path.name, [fault for doc in docs for fault in faults.get(doc, [])])
        return [
            Example(doc, whole=doc not in faults, place=f"{path.name}, document {n}") for n, doc in enumerate(docs, 1)
        ]

    def _note(self, place: str, faults: Faults) -> None:
        effect = "It is skipped, and only the marked pairs of its document are learned."
        self.notes += [f"{place}, {fault}. {effect}" for fault in faults]

    def add_documents(self, documents: Sequence[Example]) -> None:
        """The scheme is chosen for all together, or one that has only the parser's links would teach those."""
        schemes = schemes_to_use((example.doc for example in documents), self.scheme)
        for example in (example for example in documents if is_annotated(example.doc)):
            doc, place = example.doc, example.place
            findings = [finding for finding in marked(doc) if finding.scheme in schemes]
            if len(own := sorted({finding.scheme for finding in findings})) > 1:
                raise AnnotationError(f"{place} has the schemes {', '.join(own)}. Choose one with --scheme.")
            findings = [replace(finding, label=label) for finding in findings for label in split_labels(finding.label)]
            name = place if ann.doc_id(doc) in (None, "") else str(ann.doc_id(doc))
            if ann.stored(doc)["rows"] and (ann.stored(doc)["columns"] or any(map(names_of, findings))):
                self.examples += _table_rows(replace(example, findings=findings, name=name))
            elif (whole := example.whole and is_whole(doc)) or findings:
                name = self.names.unique(name, doc.text)
                self.examples.append(replace(example, findings=findings, whole=whole, name=name))


def _without_blank_copies(examples: list[Example]) -> list[Example]:
    """A document that one annotator has marked is no negative example because another has left it blank."""
    marked = {example.name for example in examples if example.findings and example.whole}
    return [example for example in examples if example.findings or example.name not in marked]


def _table_rows(example: Example) -> list[Example]:
    """The rows of a table of findings. Their text is only their context, so they are still to be located."""
    rows: dict[object, list[Finding]] = defaultdict(list)
    for finding in example.findings:
        rows[frozenset(finding.roles.values())].append(finding)
    return [replace(example, findings=findings, whole=False, in_context=False) for findings in rows.values()]


def _from_row(row: PairRow, place: str) -> Example:
    findings = [finding_of(row.pair, label, row.roles) for label in row.labels]
    doc = row.pair.arg1.doc
    return Example(
        doc, findings, whole=False, name=row.document, place=place, in_context=row.in_context, spans=row.spans
    )


def _from_tuple(example: Any, place: str, nlp: Language) -> Iterator[Example]:
    is_row = isinstance(example, tuple | list | np.ndarray) and len(example) in (3, 4)
    fields: list[Any] = [*example, None][:4] if is_row else [None] * 4
    fields = ["" if is_missing(value) else value for value in fields]
    arg1, arg2, label, document = fields
    labels = list(label) if isinstance(label, _LISTS) else [label]
    has_texts = isinstance(arg1, str) and tidy(arg1) and isinstance(arg2 or "", str)
    if not (has_texts and all(isinstance(name, str | Real | np.bool_) for name in labels)):
        raise AnnotationError(
            f"{place} must be the strings (arg1, arg2, label), with None as arg2 for a single unit, "
            f"not {example!r:.200}."
        )
    names = [name if isinstance(name, str) else str(name) for name in labels if not is_missing(name)]
    if row_labels := read_labels(";".join(names)):
        texts = [tidy(text) for text in (arg1, arg2 or "") if tidy(text)]
        yield _from_row(PairRow(0, isolated(nlp, texts)[1], row_labels, str(document), in_context=False), place)


def _relabelled(example: Example, labels: Mapping[str, Sequence[str]]) -> Example:
    findings = [replace(finding, label=label) for finding in example.findings for label in labels[finding.label]]
    return replace(example, findings=findings)


def _lists_split(examples: list[Example]) -> list[Example]:
    """`a, b` in a sheet is two labels if another source has one of them. A document's labels stay as they are."""
    labels = list({finding.label for example in examples for finding in example.findings})
    parts = dict(zip(labels, split_lists([(label,) for label in labels]), strict=True))
    return [example if example.in_context else _relabelled(example, parts) for example in examples]


def _one_spelling(examples: list[Example]) -> list[Example]:
    """Labels that differ in case alone get their commonest spelling."""
    counts = Counter(finding.label for example in examples for finding in example.findings)
    spelling = {label.lower(): label for label, _ in reversed(counts.most_common())} | {NONE: NONE}
    respelt = {label: [spelling[label.lower()]] for label in counts}
    return [_relabelled(example, respelt) for example in examples]


def _one_role_spelling(examples: list[Example]) -> list[Example]:
    spelling = role_spelling(finding for example in examples for finding in example.findings)
    return [replace(e, findings=[with_roles_respelt(f, spelling) for f in e.findings]) for e in examples]


def check(examples: Sequence[Example]) -> list[str]:
    """Refuse examples that cannot train a model, and list what the user should know of those that can."""
    counts = Counter(label for example in examples for labels in example.pairs.values() for label in labels)
    if set(counts) == {NONE}:
        raise AnnotationError(f"Every row has the label {NONE!r}. Add rows with the relations that you want found.")
    if len(counts) > MOST_LABELS:
        raise AnnotationError(
            f"There are {len(counts):,} different labels; the limit is {MOST_LABELS}. Check the label column."
        )
    notes = []
    are_entries = all(map(_VECTOR_ENTRY.fullmatch, counts))
    earlier: dict[object, tuple[tuple[str, ...], str]] = {}
    for example in examples:
        for (pair, labels), place in zip(example.pairs.items(), example.places, strict=True):
            if NONE in labels and len(labels) > 1:
                raise AnnotationError(f"{place}: {NONE!r} means no relation, so it cannot stand beside another label.")
            if are_entries and len(labels) > 1:
                raise AnnotationError(
                    f"{place}: the labels {', '.join(labels)} look like a vector with an entry for each class. "
                    "Give the name or the number of the class instead, or a list of names."
                )
            for label in (label for label in labels if counts[label] == 1):
                if near := [other for other, count in counts.most_common() if count > 1 and _is_slip(label, other)]:
                    notes.append(f"{place}: the label {label!r} is used only here. Did you mean {near[0]!r}?")
            key = (example.doc, pair) if example.in_context else pair_id(texts_of(pair))
            first_labels, first_place = earlier.setdefault(key, (labels, place))
            if first_labels != labels:
                here, there = map(SEPARATOR.join, (labels, first_labels))
                notes.append(f"{place}: the same pair is {here!r} here and {there!r} in {first_place}.")
    return notes


def _is_slip(label: str, other: str) -> bool:
    """Whether one letter is added, missing or wrong, or two have changed places."""
    distance = levenshtein(label, other)
    return distance == 1 or (distance == 2 and sorted(label) == sorted(other))
