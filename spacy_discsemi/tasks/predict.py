"""Filling in a copy of a file: the labels of its pairs, or the marks on its words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from .. import formats
from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation
from ..errors import FileError, LanguageError, warn_of
from ..files import extension
from ..formats.losses import left_out
from ..formats.registry import input_format
from ..formats.treebanks.disrpt import shared_label
from ..pipeline.language_filter import LanguageFilter
from ..pipeline.loading import as_pipeline
from ..pipeline.running import run_before
from ..pipeline.schemes import SchemePipe, classifier_of, restoring_disabled
from ..plugins import PairFile, PairRow, Task
from ..progress import Track, untracked

LabelPairs = Callable[[Doc, Sequence[Pair]], list[Relation]]


def predict(
    model: Language | str | Path,
    file: str | Path,
    output: str | Path,
    *,
    scheme: str | None = None,
    task: Task | None = None,
    label_column: str = "label",
    shared_labels: bool = False,
    skipped: Callable[[LanguageError], object] = warn_of,
    track: Track = untracked,
) -> None:
    """Write a copy of `file` with the model's answers, as `discsemi predict` does.

    A table or `.rels` file gets a label for each pair, and a `.tok` or `.conllu` file marks for the `task`, "segments"
    or "connectives". In other formats but JSONL and DocBin, the documents' pairs are labelled anew. `skipped` is told
    of each document that is in a language which the model does not read.
    """
    source, target = Path(file), Path(output)
    if target.exists() and source.exists() and target.samefile(source):
        raise FileError(target, "is also an input. Write to another file.")
    found = input_format(source)
    if found.mark:
        _check_ending(source, target, [extension(source)])
        if shared_labels:
            raise FileError(source, "holds words, not pairs. Leave out --shared-labels.")
        nlp = as_pipeline(model)
        readable = LanguageFilter(nlp, skipped)

        def annotate(docs: Sequence[Doc]) -> Iterator[Doc | None]:
            kept = set(readable.docs(docs, source))
            return (nlp(doc) if doc in kept else None for doc in track(docs, "Marking"))

        found.mark(source, target, nlp, annotate, task)
        return
    if task:
        raise FileError(source, "--task is for .tok and .conllu files. Leave it out.")
    rows = found.pairs(source, label_column) if found.pairs else None
    if rows:
        _check_ending(source, target, rows.endings)
    elif found.extras:  # `annotate` keeps a person's relations in these
        raise FileError(source, "holds whole documents. To label them, use `discsemi annotate`.")
    nlp = as_pipeline(model)
    readable = LanguageFilter(nlp, skipped)
    with restoring_disabled(nlp):  # it labels though it is off
        classifier = classifier_of(nlp, scheme)

    def label(doc: Doc, pairs: Sequence[Pair]) -> list[Relation]:
        relations = label_pairs(nlp, doc.text, pairs, classifier)
        return [replace(r, label=shared_label(r.label)) for r in relations] if shared_labels else relations

    if rows:
        rows.write(_guesses(rows, source, readable, label, track), target)
    else:
        losses = formats.write(track(_relabelled(source, readable, label), "Labelling"), target)
        for what, count in losses.items():
            left_out(what, count)


def label_pairs(nlp: Language, text: str, pairs: Sequence[Pair], classifier: SchemePipe) -> list[Relation]:
    """A relation for each of these pairs. The pipeline sees the text and the pairs alone."""
    doc = nlp.make_doc(text)
    ann.set_edus(doc, [])
    ann.set_pairs(doc, [])
    doc = run_before(nlp, classifier.name, doc)
    return classifier.label(doc, ann.on_doc(pairs, doc))


def _check_ending(source: Path, target: Path, endings: Iterable[str]) -> None:
    if target.suffix.lower() not in endings:
        raise FileError(target, f"the copy of {source.name} must end in {' or '.join(endings)}.")


def _guesses(file: PairFile, source: Path, readable: LanguageFilter, label: LabelPairs, track: Track) -> dict[int, str]:
    """A label for each row, by its line."""
    rows: list[PairRow] = []  # of the Doc at hand

    def docs() -> Iterator[Doc]:
        for doc, doc_rows in groupby(file.rows(readable.nlp, labelled=False), lambda row: row.pair.arg1.doc):
            rows[:] = doc_rows
            yield doc

    guesses: dict[int, str] = {}
    for doc in track(readable.docs(docs(), source), "Labelling"):
        relations = label(doc, [row.pair for row in rows])
        guesses |= {row.line: relation.label for row, relation in zip(rows, relations, strict=True)}
    return guesses


def _relabelled(source: Path, readable: LanguageFilter, label: LabelPairs) -> list[Doc]:
    docs = list(formats.read(source, readable.nlp))
    if not any(map(ann.gold_pairs, docs)):
        raise FileError(source, "has no pairs for `predict` to label. For raw documents, use `discsemi annotate`.")
    kept = list(readable.docs(docs, source))
    for doc in kept:
        ann.set_relations(doc, label(doc, ann.gold_pairs(doc)))
    return kept
