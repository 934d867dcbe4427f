"""`annotate` in shards: files are cut into documents here, and a worker tokenises, annotates and serialises them."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .. import formats
from ..analysis.central import central
from ..analysis.chunks import chunks
from ..errors import DiscsemiError, FileError, PipelineError, name_of
from ..files import read_text, stream_lines, too_long
from ..formats.documents import jsonl, text
from ..formats.treebanks import pdtb
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..pipeline.loading import fingerprint, load_pipeline
from ..pipeline.schemes import classifier_of
from ..workers import in_shards


class Source(NamedTuple):
    """A document as it was read: a line of JSONL, a file's text, a serialised Doc, or why there is none."""

    path: Path
    line: int | None
    content: str | bytes | FileError


class Results(NamedTuple):
    documents: list[bytes]  # lines of JSONL, or serialised Docs
    faults: list[str]


@dataclass(frozen=True)
class Job:
    """All that the results depend on, besides the documents."""

    model: str
    fingerprint: str
    schemes: tuple[str, ...]
    central: int | None
    chunks: int | None
    as_lines: bool

    def __call__(self, shard: list[Source]) -> Results:
        nlp, results = self.nlp, Results([], [])
        with nlp.memory_zone():
            for source in shard:
                try:
                    results.documents.append(self._annotate(source, nlp))
                except PipelineError:
                    raise
                except FileError as error:
                    results.faults.append(str(error))
                except Exception as error:  # one document must not end a run over millions
                    cause = error if isinstance(error, DiscsemiError) else repr(error)
                    results.faults.append(str(FileError(source.path, f"cannot be annotated. {cause}", source.line)))
        return results

    @property
    def nlp(self) -> Language:
        return _load(replace(self, central=None, chunks=None, as_lines=True), threading.get_ident())

    def schemes_shown(self) -> tuple[set[str], bool]:
        """The schemes of the pipeline's finders, and whether it has more to show than those."""
        pipes = [pipe for _, pipe in self.nlp.pipeline]
        found = {pipe.scheme for pipe in pipes if isinstance(pipe, Finder)}
        return found, not found or any(isinstance(pipe, Classifier) for pipe in pipes)

    def _annotate(self, source: Source, nlp: Language) -> bytes:
        path, line, content = source
        if isinstance(content, FileError):
            raise content
        if isinstance(content, bytes):
            doc = Doc(nlp.vocab).from_bytes(content)
        elif line:
            doc = jsonl.from_line(content, nlp, path, line)
        else:
            doc = text.make_doc(nlp, content, name_of(path), path)
        doc = nlp(doc)
        if self.central:
            jsonl.add_keys(doc, central=[{"text": u.text, "spans": u.offsets} for u in central(doc, self.central)])
        if self.chunks:
            jsonl.add_keys(doc, chunks=[asdict(chunk) for chunk in chunks(doc, self.chunks)])
        return jsonl.to_line(doc).encode() if self.as_lines else doc.to_bytes(exclude=["tensor"])

    def shards(self, files: Iterable[Path]) -> Iterator[list[Source]]:
        sources = (source for file in files for source in self._sources(file))
        return in_shards(sources, lambda source: 0 if isinstance(source.content, FileError) else len(source.content))

    def _sources(self, path: Path) -> Iterator[Source]:
        number = 0
        try:
            if (reader := formats.reader_of(path)) is jsonl.read:
                for number, line in stream_lines(path):
                    if line is None or line.strip():
                        yield Source(path, number, line or too_long(path, number))
            elif reader is text.read or (reader is pdtb.read_or_text and not pdtb.is_annotation(path)):
                yield Source(path, None, read_text(path))
            else:
                with self.nlp.memory_zone():
                    docs = [doc.to_bytes() for doc in reader(path, self.nlp)]
                yield from (Source(path, None, doc) for doc in docs)
        except FileError as error:
            rest = FileError(path, f"{error.problem} No later line was read.", number + 1)
            yield Source(path, None, rest if number else error)

    def key(self, shard: list[Source]) -> str:
        """A name that the shard has in every run that would give it the same results."""
        return hashlib.sha256(repr((self, shard)).encode(errors="replace")).hexdigest()[:32]


@lru_cache(maxsize=16)
def _load(job: Job, thread: int) -> Language:
    """Each thread has a pipeline of its own, because a memory zone cannot be shared."""
    if fingerprint(job.model) != job.fingerprint:
        raise PipelineError(f"A worker has another version of the pipeline {job.model!r} or of spacy-discsemi.")
    nlp = load_pipeline(job.model)
    for scheme in job.schemes:
        classifier_of(nlp, scheme)
    return nlp


def to_docs(documents: Iterable[bytes]) -> Iterator[Doc]:
    """Each Doc has a vocabulary of its own, which is freed with it."""
    return (Doc(Vocab(lex_attr_getters=LEX_ATTRS)).from_bytes(data) for data in documents)
