"""The documents of a run's files, one by one, so that a bad one spoils no other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .. import limits
from ..doc import annotations as ann
from ..errors import DiscsemiError, FileError, PipelineError, name_of
from ..layout.tokenizing import bound_words
from ..plugins import Source, Unread
from .arguments import without_faults
from .documents import jsonl, whole
from .json_text import Record
from .losses import skip
from .registry import input_format, reader_of


@dataclass(frozen=True)
class Inputs:
    """Files, and how to read their documents."""

    files: Sequence[Path]
    text_column: str = "text"
    root: Path | None = None  # a folder that is left out of the ids that are paths
    skipped: Sequence[Path] = ()  # what the folders hold besides the files

    def sources(self, get_nlp: Callable[[], Language]) -> Iterator[Source]:
        """Every document or fault. The pipeline is asked for only by formats whose annotations need tokens.

        A file that is one document stays unread until `to_doc`, which may run on a machine without the file.
        """
        for path in self.files:
            try:
                with _as_fault_of(path):
                    yield from self._sources_of(path, get_nlp)
            except FileError as error:
                yield Source(path, None, error)

    def records(self, report: Callable[[FileError], None] = skip) -> Iterator[tuple[Source, Record]]:
        """Each document's keys as in JSONL. It may have any length, and its annotations are not checked."""
        get_nlp = cache(lambda: bound_words(Language(max_length=limits.FILE)))
        for source in self.sources(get_nlp):
            try:
                source = _opened(source)
                is_doc = isinstance(source.content, bytes)
                record = jsonl.to_record(to_doc(source, get_nlp())) if is_doc else jsonl.record_of(source)
            except FileError as error:
                report(error)
            else:
                yield source, record

    def docs(self, nlp: Language) -> Iterator[Doc]:
        for path in self.files:
            has_labels = input_format(path).has_labels if self.text_column == "text" else None
            if (has_labels and has_labels(path)) or (found := self._raw_sources(path)) is None:
                yield from self._read(path, nlp)
            else:
                yield from without_faults(path, jsonl.documents(path, nlp, map(_opened, found)))

    def _sources_of(self, path: Path, get_nlp: Callable[[], Language]) -> Iterator[Source]:
        if (found := self._raw_sources(path)) is not None:
            return found
        with get_nlp().memory_zone():
            docs = [doc.to_bytes() for doc in self._read(path, get_nlp())]
        return (Source(path, None, doc) for doc in docs)

    def _raw_sources(self, path: Path) -> Iterator[Source] | None:
        sources = input_format(path).sources
        found = sources(path, self.text_column) if sources else None
        return None if found is None else map(self._renamed, found)

    def _read(self, path: Path, nlp: Language) -> Iterator[Doc]:
        for doc in reader_of(path)(path, nlp):
            if (name := self._short(ann.doc_id(doc), path)) != ann.doc_id(doc):
                ann.store(doc, id=name)
            yield doc

    def _renamed(self, source: Source) -> Source:
        content = source.content
        if isinstance(content, Unread):
            content = replace(content, id=self._short(content.id, source.path))
        elif isinstance(content, dict):
            content = content | {"id": self._short(content["id"], source.path)}
        return source._replace(content=content)

    def _short(self, name: Any, path: Path) -> Any:
        if not (self.root and path.is_relative_to(self.root) and str(name).startswith(name_of(path))):
            return name
        return name_of(path.relative_to(self.root)) + name.removeprefix(name_of(path))


def to_doc(source: Source, nlp: Language) -> Doc:
    if isinstance(source.content, bytes):
        return Doc(nlp.vocab).from_bytes(source.content)
    return jsonl.to_doc(_opened(source), nlp)


def size_of(source: Source) -> int:
    """About how much there is to read, in characters or bytes."""
    content = source.content.data if isinstance(source.content, Unread) else source.content
    return len(content) if isinstance(content, str | bytes) else len(str(content))


def _opened(source: Source) -> Source:
    """The source, with the record of an unread file in place of its bytes."""
    if not isinstance(source.content, Unread):
        return source
    with _as_fault_of(source.path):
        return source._replace(content=whole.record_of(source.content, source.path))


@contextmanager
def _as_fault_of(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileError, PipelineError, MemoryError):
        raise
    except Exception as error:  # one file must not end a run over millions
        cause = error if isinstance(error, DiscsemiError) else repr(error)
        raise FileError(path, f"cannot be read. {cause}") from error
