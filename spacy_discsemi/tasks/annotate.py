"""`annotate` in shards. A worker reads each document, makes one Doc of it, and hands back what the writer needs."""

import hashlib
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from .. import formats
from ..analysis.central import central
from ..analysis.chunks import chunks
from ..doc.annotations import doc_id
from ..errors import BadLabelsError, DiscsemiError, FileError, LanguageError, PipelineError
from ..formats.documents.jsonl.keys import add_passages
from ..formats.documents.jsonl.stale import check_coverage
from ..formats.inputs import Inputs, size_of, to_doc
from ..formats.losses import tallying
from ..formats.selection import Selection
from ..layout import ruled_outline
from ..pipeline.classifier import Classifier
from ..pipeline.language_filter import check_language
from ..pipeline.languages import is_english_only
from ..pipeline.loading import fingerprint, load_pipeline
from ..pipeline.schemes import classifier_of, labels_by_scheme, run_only
from ..plugins import Source
from ..store import store
from ..views.terminal import Line, show_doc, show_uses, to_line
from ..workers import collecting_warnings, in_shards


class Results(NamedTuple):
    documents: list[Any]  # what the output's writer needs of each, or its lines for the terminal
    faults: list[str]
    skipped: list[str]  # the documents in a language that the model does not read
    warnings: list[str]
    losses: dict[str, int]  # what the output cannot hold
    lost_labels: int = 0  # documents that were left out for a bad finding or relation


class ModelChoice(NamedTuple):
    name: str
    fingerprint: str
    schemes: tuple[str, ...] = ()  # that are switched on
    lang: str | None = None


@dataclass(frozen=True)
class Job:
    """All that the results depend on, besides the documents."""

    model: ModelChoice
    ending: str | None  # of the output; None for the terminal
    selection: Selection = field(default_factory=Selection)
    central: int | None = None
    chunks: int | None = None
    width: int = 0  # of the terminal

    def __call__(self, shard: list[Source]) -> Results:
        nlp, results = self.nlp, Results([], [], [], [], {})
        lost_labels = 0
        with nlp.memory_zone(), collecting_warnings(results.warnings), tallying() as losses:
            for source in shard:
                try:
                    results.documents.append(self._prepared(self._annotated(source, nlp), nlp))
                except PipelineError:
                    raise
                except LanguageError as error:
                    results.skipped.append(str(error))
                except FileError as error:
                    results.faults.append(str(error))
                    lost_labels += isinstance(error, BadLabelsError)
                except Exception as error:  # one document must not end a run over millions
                    cause = error if isinstance(error, DiscsemiError) else repr(error)
                    results.faults.append(str(FileError(source.path, f"cannot be annotated. {cause}", source.line)))
        return results._replace(losses=dict(losses), lost_labels=lost_labels)

    @property
    def nlp(self) -> Language:
        return _load(self.model, self.selection, bool(self.central or self.chunks), threading.get_ident())

    def _annotated(self, source: Source, nlp: Language) -> Doc:
        doc = to_doc(source, nlp)
        if is_english_only(nlp):
            check_language(ruled_outline(doc).text, source.path, source.line, doc_id(doc))
        check_coverage(doc)
        store(doc, annotated=True)
        doc = nlp(doc)
        if self.central:
            summary = [{"text": unit.text, "spans": unit.offsets} for unit in central(doc, self.central)]
            add_passages(doc, "central", summary)
        if self.chunks:
            add_passages(doc, "chunks", [asdict(chunk) for chunk in chunks(doc, self.chunks)])
        return self.selection.narrow(doc)

    def _prepared(self, doc: Doc, nlp: Language) -> object:
        return formats.prepare(doc, self.ending) if self.ending else self._lines(doc, nlp)

    def _lines(self, doc: Doc, nlp: Language) -> list[Line]:
        trees = [pipe.scheme for _, pipe in nlp.pipeline if isinstance(pipe, Classifier)]
        drawn = [scheme for scheme in trees if self.selection.only in (None, scheme) and not self.selection.is_partial]
        shown = show_doc(doc, self.width, drawn, units=bool(drawn) or not labels_by_scheme(nlp))
        return list(map(to_line, [*shown, *show_uses(doc, central=bool(self.central), chunks=bool(self.chunks))]))

    def shards(self, inputs: Inputs) -> Iterator[list[Source]]:
        return in_shards(inputs.sources(lambda: self.nlp), size_of)

    def key(self, shard: list[Source]) -> str:
        """A name that the shard has in every run that would give it the same results."""
        return hashlib.sha256(repr((self, shard)).encode(errors="replace")).hexdigest()[:32]


@lru_cache(maxsize=16)
def _load(model: ModelChoice, selection: Selection, needs_tree: bool, thread: int) -> Language:
    """Each thread has a pipeline of its own, because a memory zone cannot be shared."""
    if fingerprint(model.name) != model.fingerprint:
        raise PipelineError(f"A worker has another version of the pipeline {model.name!r} or of spacy-discsemi.")
    nlp = load_pipeline(model.name, model.lang)
    for scheme in filter(None, (*model.schemes, selection.only)):
        classifier_of(nlp, scheme)
    if selection.only and not needs_tree:
        run_only(nlp, selection.only)
    selection.check(labels_by_scheme(nlp), "The pipeline")
    return nlp
