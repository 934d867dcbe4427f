"""A bounded, even sample of any amount of raw text."""

import hashlib
import heapq
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from .. import formats
from ..errors import AnnotationError

PASSAGE = 4000  # characters, after which a document is cut at the next paragraph
_CUTS = [re.compile(cut) for cut in (r"\n[ \t\r]*\n", r"\n", r"[.!?] |[。！？]", r"\s")]


class Passage(NamedTuple):
    document: str
    text: str
    start: int = 0  # the offset in its document


Text = str | Path | Doc | Passage


def documents(sources: Iterable[Text]) -> Iterator[Passage]:
    """Strings and Docs as they are; paths as the documents of those files or folders."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, Passage):
            yield source
        elif isinstance(source, Path):
            yield from (Passage(str(name), text) for name, text in formats.read_texts(source))
        elif isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113  (it takes any text)
            raise AnnotationError(f"Raw text given as a string is the text itself. To read {source!r}, give a Path.")
        elif isinstance(source, str | Doc):
            yield Passage(f"text {number}", source if isinstance(source, str) else source.text)
        else:
            raise AnnotationError(f"Raw text must be strings, Docs or pathlib.Path objects, not {source!r:.100}.")


def _passages(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > 2 * PASSAGE:
        found = (cut.search(text, start + PASSAGE, start + 2 * PASSAGE) for cut in _CUTS)
        end = next((match.end() for match in found if match), start + 2 * PASSAGE)
        yield text[start:end]
        start = end
    yield text[start:]


def passages(document: Passage) -> Iterator[Passage]:
    """A document in parts of bounded length, cut between paragraphs where it has any."""
    start = document.start
    for text in _passages(document.text):
        yield Passage(document.document, text, start)
        start += len(text)


class _Reservoir:
    """The distinct passages with the highest hashes: an even sample that does not depend on the order of the files."""

    def __init__(self, characters: int) -> None:
        self.room = characters
        self.keys: list[bytes] = []
        self.passages: dict[bytes, Passage] = {}

    def add(self, passage: Passage) -> None:
        key = hashlib.sha256(passage.text.encode(errors="replace")).digest()
        if key not in self.passages:
            heapq.heappush(self.keys, key)
            self.passages[key] = passage
            self.room -= len(passage.text)
        while self.keys and self.room + len(self.passages[self.keys[0]].text) <= 0:
            self.room += len(self.passages.pop(heapq.heappop(self.keys)).text)


class TextSampler:
    """Keeps passages of about that total length.

    As much again is shared among passages that match each of the `wanted` patterns, so that rare ones are found.
    """

    def __init__(self, characters: int, wanted: Sequence[re.Pattern[str]] = ()) -> None:
        self.length = 0  # of all the text
        self._general = _Reservoir(characters)
        self._special = {pattern: _Reservoir(characters // len(wanted)) for pattern in wanted}

    def add(self, document: Passage) -> Passage:
        """Returns the document, so that a stream can be sampled on its way to another reader."""
        self.length += len(document.text)
        for passage in passages(document):
            if passage.text.strip():
                self._general.add(passage)
            for pattern, reservoir in self._special.items():
                if pattern.search(passage.text):
                    reservoir.add(passage)
        return document

    @property
    def passages(self) -> list[Passage]:
        reservoirs = self._general, *self._special.values()
        kept = {key: passage for reservoir in reservoirs for key, passage in reservoir.passages.items()}
        return [kept[key] for key in sorted(kept)]


def sample_text(
    sources: Iterable[Text], characters: int, *, wanted: Sequence[re.Pattern[str]] = ()
) -> tuple[list[Passage], int]:
    """A `TextSampler`'s passages, and the length of all the text."""
    sampler = TextSampler(characters, wanted)
    for document in documents(sources):
        sampler.add(document)
    return sampler.passages, sampler.length
