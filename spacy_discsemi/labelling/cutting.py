"""Documents cut into passages that are read at a glance, and passages into the words and clauses that edges move by."""

import re
from collections.abc import Iterable, Iterator

from ..doc.annotations import Range
from ..layout import TextBlock, read_blocks
from ..layout.words import WORD, count_words
from ..training.raw import Passage

ENOUGH = 60  # words, after which a passage ends at the next paragraph
WHOLE = 200  # words of a document that is not cut at all
MOST = 400  # words, after which a passage ends even inside a list or a paragraph

_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*\s+(?![a-z\d])|[。！？]")
_UNDASHED = re.compile(r"[^—]+")
_STOPS = ".,;:!?…。，；：！？"


def cut(document: Passage) -> Iterator[Passage]:
    """A lead-in stays with its list, and a heading with its paragraph. Text without prose gives no passage."""
    text = document.text
    blocks = read_blocks(text)
    groups = [blocks] if count_words(text) <= WHOLE else _groups(text, blocks)
    for group in groups:
        if any(block.kind not in ("code", "heading") for block in group):
            for start, end in _parts(text, text.rfind("\n", 0, group[0].start) + 1, group[-1].end):
                if len(words_of(text[start:end])) > 1:
                    yield Passage(document.document, text[start:end], document.start + start)


def _groups(text: str, blocks: Iterable[TextBlock]) -> Iterator[list[TextBlock]]:
    group: list[TextBlock] = []
    words = 0
    for block in blocks:
        if block.kind == "code" or (group and _may_end(text, group[-1], block, words)):
            yield group
            group, words = [], 0
        if block.kind != "code":
            group.append(block)
            words += count_words(text[block.start : block.end])
    yield group


def _may_end(text: str, last: TextBlock, following: TextBlock, words: int) -> bool:
    if last.kind == "heading" or text[last.end - 1] in ":：":
        return words >= MOST
    if following.kind in ("item", "row"):
        return words >= (WHOLE if text[last.end - 1] in ".!?。" else MOST)
    return following.kind == "heading" or words >= ENOUGH


def _parts(text: str, start: int, end: int) -> Iterator[Range]:
    """A very long stretch is cut between sentences, or else between words."""
    starts = [word.start() for word in WORD.finditer(text, start, end)]
    first = 0
    while len(starts) - first > MOST + WHOLE:
        stop = _SENTENCE_END.search(text, starts[first + WHOLE], starts[first + MOST])
        limit = stop.end() if stop else starts[first + MOST]
        yield start, start + len(text[start:limit].rstrip())
        while starts[first] < limit:
            first += 1
        start = starts[first]
    yield start, end


def words_of(text: str) -> list[Range]:
    """Words without the punctuation that closes them. A bullet is no word."""
    pieces = (piece for word in WORD.finditer(text) for piece in _UNDASHED.finditer(text, *word.span()))
    lettered = (piece for piece in pieces if any(map(str.isalnum, piece[0])))
    return [(piece.start(), piece.start() + len(piece[0].rstrip(_STOPS))) for piece in lettered]


def clauses_of(text: str, edus: Iterable[Range]) -> tuple[Range, ...]:
    """The EDUs, each from its first word to its last."""
    found = ((start, words_of(text[start:end])) for start, end in edus)
    return tuple((start + words[0][0], start + words[-1][1]) for start, words in found if words)
