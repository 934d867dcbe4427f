"""`annotate` in shards: files are cut into documents here, and a worker tokenises, annotates and serialises them."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..analysis.central import central
from ..analysis.chunks import chunks
from ..doc.annotations import doc_id
from ..errors import DiscsemiError, FileError, LanguageError, PipelineError
from ..formats.documents import jsonl
from ..formats.documents.jsonl.keys import add_passages
from ..formats.inputs import Inputs, to_doc
from ..layout import ruled_outline
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..pipeline.language_filter import check_language
from ..pipeline.languages import is_english_only
from ..pipeline.loading import fingerprint, load_pipeline
from ..pipeline.schemes import classifier_of
from ..plugins import Source
from ..workers import in_shards
from .merging import annotate_around


class Results(NamedTuple):
    documents: list[bytes]  # lines of JSONL, or serialised Docs
    faults: list[str]
    finder_schemes: Sequence[str]
    has_tree: bool  # whether the pipeline has more to show than its finders' relations
    skipped: list[str]  # the documents in a language that the model does not read


@dataclass(frozen=True)
class Job:
    """All that the results depend on, besides the documents."""

    model: str
    fingerprint: str
    schemes: tuple[str, ...]
    central: int | None
    chunks: int | None
    as_lines: bool
    lang: str | None = None

    def __call__(self, shard: list[Source]) -> Results:
        nlp = self.nlp
        found = [pipe.scheme for _, pipe in nlp.pipeline if isinstance(pipe, Finder)]
        has_tree = not found or any(isinstance(pipe, Classifier) for _, pipe in nlp.pipeline)
        results = Results([], [], found, has_tree, [])
        with nlp.memory_zone():
            for source in shard:
                try:
                    results.documents.append(self._annotate(source, nlp))
                except PipelineError:
                    raise
                except LanguageError as error:
                    results.skipped.append(str(error))
                except FileError as error:
                    results.faults.append(str(error))
                except Exception as error:  # one document must not end a run over millions
                    cause = error if isinstance(error, DiscsemiError) else repr(error)
                    results.faults.append(str(FileError(source.path, f"cannot be annotated. {cause}", source.line)))
        return results

    @property
    def nlp(self) -> Language:
        return _load(replace(self, central=None, chunks=None, as_lines=True), threading.get_ident())

    def _annotate(self, source: Source, nlp: Language) -> bytes:
        doc = to_doc(source, nlp)
        if is_english_only(nlp):
            check_language(ruled_outline(doc).text, source.path, source.line, doc_id(doc))
        doc = annotate_around(doc, nlp)
        if self.central:
            summary = [{"text": unit.text, "spans": unit.offsets} for unit in central(doc, self.central)]
            add_passages(doc, "central", summary)
        if self.chunks:
            add_passages(doc, "chunks", [asdict(chunk) for chunk in chunks(doc, self.chunks)])
        return jsonl.to_line(doc).encode() if self.as_lines else doc.to_bytes(exclude=["tensor"])

    def shards(self, inputs: Inputs) -> Iterator[list[Source]]:
        return in_shards(inputs.sources(lambda: self.nlp), _size)

    def key(self, shard: list[Source]) -> str:
        """A name that the shard has in every run that would give it the same results."""
        return hashlib.sha256(repr((self, shard)).encode(errors="replace")).hexdigest()[:32]


def _size(source: Source) -> int:
    content = source.content
    return len(content) if isinstance(content, str | bytes) else len(str(content))


@lru_cache(maxsize=16)
def _load(job: Job, thread: int) -> Language:
    """Each thread has a pipeline of its own, because a memory zone cannot be shared."""
    if fingerprint(job.model) != job.fingerprint:
        raise PipelineError(f"A worker has another version of the pipeline {job.model!r} or of spacy-discsemi.")
    nlp = load_pipeline(job.model, job.lang)
    for scheme in job.schemes:
        classifier_of(nlp, scheme)
    return nlp


def to_docs(documents: Iterable[bytes]) -> Iterator[Doc]:
    """Each Doc has a vocabulary of its own, which is freed with it."""
    return (Doc(Vocab(lex_attr_getters=LEX_ATTRS)).from_bytes(data) for data in documents)
