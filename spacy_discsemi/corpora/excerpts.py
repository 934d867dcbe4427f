"""Raw text for pretraining: streamed, cut into excerpts between paragraphs, and split by article."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .. import formats
from ..doc.annotations import store
from ..errors import AnnotationError
from ..layout.sentences import sentence_starts

HELD_OUT = 25  # one article in this many is held out
BUFFER = 5000  # excerpts that are shuffled together


class Excerpt(NamedTuple):
    text: str
    opens: bool  # whether its article begins with it
    closes: bool

    def to_doc(self, nlp: Language) -> Doc:
        doc = nlp.make_doc(self.text)
        store(doc, excerpt=[self.opens, self.closes])
        return doc

    def reflowed(self, *, judged: bool = False) -> "Excerpt":
        """With paragraph breaks at random. The encoder sees them, so true ones give a shuffle away.

        For text that a scorer is `judged` on, every sentence is a paragraph, so that not even the first stands out.
        """
        chance = random.Random(self.text)
        share = 1.0 if judged else chance.choice([0.1, 0.4, 1.0])
        parts = [sentence for paragraph in self.text.split("\n\n") for sentence in sentences(paragraph)]
        gaps = ["\n\n" if chance.random() < share or sentence[-1:].isalnum() else " " for sentence in parts]
        return self._replace(text="".join(map(str.__add__, parts, gaps)).rstrip())


def sentences(paragraph: str) -> list[str]:
    starts = sentence_starts(paragraph, 0, len(paragraph))
    return [paragraph[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


@registry.readers("discsemi.RawCorpus.v1")
def read_raw(
    path: str | None, held_out: bool, words: int = 300, limit: int = 0
) -> Callable[[Language], Iterator[Example]]:
    """Excerpts of about `words` words, from the training or the held-out articles; at most `limit` if that is not 0.

    Training excerpts repeat without end, from where a resumed `discsemi_coherence` stopped.
    """

    def examples(nlp: Language) -> Iterator[Example]:
        if not path:
            raise AnnotationError("The corpus has no path. Set --paths.raw.")
        pipes = [pipe for _, pipe in nlp.components]
        skip = 0 if held_out else max(getattr(pipe, "cfg", {}).get("seen", 0) for pipe in pipes)
        stream = excerpts(Path(path), words, held_out=held_out, limit=limit)
        for excerpt in islice(stream if held_out else _endless(Path(path), words, limit), skip, None):
            doc = excerpt.reflowed(judged=held_out).to_doc(nlp)
            yield Example(doc, doc)

    return examples


def _endless(path: Path, words: int, limit: int) -> Iterator[Excerpt]:
    order = random.Random(0)
    while True:
        yield from _shuffled(excerpts(path, words, limit=limit), order)


def excerpts(path: Path, words: int, *, held_out: bool = False, limit: int = 0) -> Iterator[Excerpt]:
    """The excerpts of a file or folder, in an order that mixes files and articles and is the same each time."""
    order, files = random.Random(0), formats.files_in(path, raw=True)
    streams = {file: _of_file(file, words, held_out) for file in files}
    mixed = _shuffled(_interleaved(streams, order), order)
    if (first := next(mixed, None)) is None:
        raise AnnotationError(
            f"{path} has too little raw text: one article in {HELD_OUT} is held out, and there is none to "
            f"{'hold out' if held_out else 'train on'}. Give a hundred documents or more."
        )
    yield first
    yield from islice(mixed, limit - 1 if limit else None)


def _of_file(file: Path, words: int, held_out: bool) -> Iterator[Excerpt]:
    for _, text in formats.read_texts(file):
        if (crc32(text.encode()) % HELD_OUT == 0) == held_out:
            yield from cut(text, words)


def _interleaved(streams: dict[Path, Any], order: random.Random) -> Iterator[Excerpt]:
    """Items of up to a hundred files at a time, drawn by the root of their size so that small ones are heard."""
    waiting = order.sample(list(streams), len(streams))
    sizes: dict[Path, int] = {}
    while waiting or sizes:
        while waiting and len(sizes) < 100:
            file = waiting.pop()
            sizes[file] = math.isqrt(file.stat().st_size) + 1
        (file,) = order.choices(list(sizes), list(sizes.values()))
        if item := next(streams[file], None):
            yield item
        else:
            del sizes[file]


def _shuffled(items: Iterable[Excerpt], order: random.Random) -> Iterator[Excerpt]:
    stream = iter(items)
    buffer = list(islice(stream, BUFFER))
    for item in stream:
        at = order.randrange(BUFFER)
        yield buffer[at]
        buffer[at] = item
    yield from order.sample(buffer, len(buffer))


def cut(text: str, words: int) -> list[Excerpt]:
    """The article in runs of whole paragraphs, of like length and about `words` words."""
    paragraphs = [paragraph for paragraph in text.replace("\r\n", "\n").split("\n\n") if paragraph.strip()]
    sizes = [len(paragraph.split()) for paragraph in paragraphs]
    total = sum(sizes)
    count, seen = max(round(total / words), 1), 0
    runs: dict[int, list[str]] = {}
    for paragraph, size in zip(paragraphs, sizes, strict=True):
        runs.setdefault(seen * count // total, []).append(paragraph)
        seen += size
    return [Excerpt("\n\n".join(run), i == 0, i == len(runs) - 1) for i, run in enumerate(runs.values())]
