"""A Doc's tokens as the layout sees them: which are words of prose, and their blocks and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from ..store import stored
from . import inline
from .block import KINDS, TextBlock
from .cues import Cues, cues_for
from .markers import inline_markers
from .reader import read_blocks
from .scripts import has_wide
from .sentences import is_ended, sentence_starts

LONGEST_SENTENCE = 160  # words; a longer one is read in equal parts
MOST_PARTS = 4  # that are put together again; the limit keeps text without punctuation cheap


@dataclass(frozen=True)
class Outline:
    """The words of a Doc. White space, code and markup are no words. Each array has an entry for each word."""

    text: str
    blocks: list[TextBlock]  # all but code
    code: list[TextBlock]
    forms: list[str]  # a word's characters, without markup
    tokens: np.ndarray  # its index in the Doc. A broken word or a formula has further tokens
    starts: np.ndarray  # character offsets
    ends: np.ndarray
    block: np.ndarray  # index into `blocks`
    kind: np.ndarray  # index into KINDS
    sentence: np.ndarray  # counted through the document
    bound: np.ndarray  # True where no unit may start
    marked: np.ndarray  # True after the marker of an item inside a block
    token_starts: np.ndarray  # the offsets of all tokens, words or not
    cues: Cues

    @cached_property
    def blocks_and_code(self) -> list[TextBlock]:
        return sorted(self.blocks + self.code, key=lambda block: block.start)

    @cached_property
    def opens_block(self) -> np.ndarray:
        return np.diff(self.block, prepend=-1) > 0

    @cached_property
    def opens_unit(self) -> np.ndarray:
        """Where a unit must start."""
        return self.opens_block | self.marked

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        return np.diff(self.sentence, prepend=-1) > 0

    @cached_property
    def sentences(self) -> np.ndarray:
        """For each sentence, its first word and the one after its last."""
        firsts = np.flatnonzero(self.opens_sentence)
        return np.stack([firsts, np.append(firsts, len(self.tokens))[1:]], axis=1)

    @cached_property
    def whole_sentences(self) -> list[tuple[int, int]]:
        """The characters of each sentence, with those that were cut for their length put together again."""
        opens, parts = self.opens_sentence.copy(), 1
        for first, stop in self.sentences.tolist():
            long = first > 0 and 2 * (stop - first) >= LONGEST_SENTENCE and not self.opens_block[first]
            cut = long and not is_ended("".join(self.forms[max(first - 3, 0) : first]))
            parts = parts + 1 if cut and parts < MOST_PARTS else 1
            opens[first] = parts == 1
        return self.units(opens)

    @cached_property
    def stems(self) -> np.ndarray:
        """A hash of each word's first six letters, negative for a word of under four, or of one Chinese character."""
        hashes = {}
        for form in set(self.forms):
            is_long = len(form) > (1 if has_wide(form[0]) else 3)
            hashes[form] = crc32(form[:6].lower().encode()) * (1 if is_long else -1)
        return np.array([hashes[form] for form in self.forms], dtype=int)

    def words_at(self, offsets: Sequence[int]) -> np.ndarray:
        """For each word, whether one of these characters lies in it or just before it."""
        return _words_at(self.ends, offsets)

    def with_sentences(self, starts: Sequence[int]) -> "Outline":
        """The outline with sentences that begin at these characters, and at every block."""
        return replace(self, sentence=_numbered(self.words_at(starts) | self.opens_block))

    def without_fragments(self, opens: np.ndarray) -> np.ndarray:
        """These starts of units, less those that would make a unit of punctuation alone. It joins a neighbour."""
        opens = opens | self.opens_unit
        firsts = np.flatnonzero(opens)
        for first, end in zip(firsts.tolist(), [*firsts[1:].tolist(), len(opens)], strict=False):
            if end - first < 4 and not any(map(str.isalnum, "".join(self.forms[first:end]))):
                leads = self.opens_unit[first] or self.forms[end - 1] in "([“‘（《「『"
                opens[end if leads and end < len(opens) and not self.opens_unit[end] else first] = False
        return opens | self.opens_unit

    def words_in(self, ranges: Sequence[tuple[int, int]]) -> np.ndarray:
        """For each range of characters, the first word that it touches and the one after the last.

        A range without words, such as a user's unit of code, stands for the next word or else the last.
        """
        starts, ends = np.array(ranges, dtype=int).reshape(-1, 2).T
        firsts = np.minimum(self.ends.searchsorted(starts, "right"), len(self.tokens) - 1)
        return np.stack([firsts, np.maximum(self.starts.searchsorted(ends), firsts + 1)], axis=1)

    def units(self, opens: np.ndarray) -> list[tuple[int, int]]:
        """The character ranges of units that begin at the words marked in `opens`, and at every block.

        Markup that touches a unit, such as the asterisks of emphasis, belongs to it.
        """
        firsts = np.flatnonzero(opens | self.opens_block)
        lasts = np.append(firsts[1:], len(self.tokens)) - 1
        ranges: list[tuple[int, int]] = []
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=False):
            floor = max(self.blocks[self.block[first]].start, ranges[-1][1] if ranges else 0)
            ceiling = self.blocks[self.block[last]].end
            if last + 1 < len(self.tokens):
                ceiling = min(ceiling, self.starts[last + 1])
            start, end = int(self.starts[first]), int(self.ends[last])
            while start > floor and not self.text[start - 1].isspace() and not self.marked[first]:
                start -= 1
            before_marker = last + 1 < len(self.tokens) and self.marked[last + 1]
            while end < ceiling and not self.text[end].isspace() and not before_marker:
                end += 1
            piece = self.text[start:end]
            ranges.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        return ranges


_ruled: WeakKeyDictionary[Doc, Outline] = WeakKeyDictionary()
_found: WeakKeyDictionary[Doc, tuple[Outline, Sequence[int], Outline]] = WeakKeyDictionary()


def outline(doc: Doc) -> Outline:
    """The Doc's outline, with the sentences that a segmenter or a treebank gave it, or else with those of the rules."""
    ruled, starts = ruled_outline(doc), stored(doc)["sentence_starts"]
    if starts is None:
        return ruled
    known = _found.get(doc)
    if known is None or known[0] is not ruled or known[1] is not starts:
        known = _found[doc] = ruled, starts, ruled.with_sentences(starts)
    return known[2]


def ruled_outline(doc: Doc) -> Outline:
    """The outline that follows from the text alone, worked out once for all components."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(int).reshape(-1, 2).T
    known = _ruled.get(doc)
    if known is None or not np.array_equal(known.token_starts, starts):
        known = _ruled[doc] = _read_outline(doc.text, doc.lang_, starts, starts + lengths)
    return known


def _read_outline(text: str, lang: str, token_starts: np.ndarray, token_ends: np.ndarray) -> Outline:
    cues = cues_for(text, lang)
    found = read_blocks(text, cues)
    blocks, code = [b for b in found if b.kind != "code"], [b for b in found if b.kind == "code"]
    content = _content(text, blocks)
    markers = [span for b in blocks if b.kind != "row" for span in inline_markers(text, b.start, b.end)]
    prose = _blanked(inline.without_markup(content), markers)
    joined = sorted(word for block in blocks for word in inline.joined_words(content, block))
    forms, tokens, starts, ends = _words(prose, token_starts, token_ends, joined)
    block = np.array([b.end for b in blocks], dtype=int).searchsorted(starts, "right")
    kind = np.array([KINDS.index(b.kind) for b in blocks], dtype=int)[block]
    opens_block = np.diff(block, prepend=-1) > 0
    bound = np.zeros(len(tokens), dtype=bool)
    openings = [end for start, end in markers if not any(map(str.isalnum, text[start:end]))]  # after bullets
    for b in blocks:
        openings += [b.start] if b.kind == "row" else sentence_starts(prose, b.start, b.end)
        for start, end in inline.unbreakable(content, b):
            bound[starts.searchsorted(start + 1, "right") : starts.searchsorted(end)] = True
    marked = _words_at(ends, [end for _, end in markers]) & ~bound & ~opens_block
    for word in np.flatnonzero(np.roll(marked | opens_block, -1)).tolist():
        bound[word] |= cues.may_join_items(forms[word]) and not (marked[word] or opens_block[word])
    sentence = _numbered(_words_at(ends, openings) & ~bound | opens_block)
    return Outline(
        text, blocks, code, forms, tokens, starts, ends, block, kind, sentence, bound, marked, token_starts, cues
    )


def _words(
    prose: str, token_starts: np.ndarray, token_ends: np.ndarray, joined: Sequence[tuple[int, int, str]]
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Each word's form, first token and offsets. A stretch of `joined` is one word."""
    padded = [prose[start:end] for start, end in zip(token_starts.tolist(), token_ends.tolist(), strict=True)]
    pieces = [piece.strip() for piece in padded]
    starts, ends, taken = token_starts.copy(), token_ends.copy(), 0
    for i in [i for i, piece in enumerate(pieces) if piece and piece != padded[i]]:  # part of the token is markup
        starts[i] += padded[i].index(pieces[i])
        ends[i] = starts[i] + len(pieces[i])
    for start, end, form in joined:
        first, after = int(token_ends.searchsorted(start, "right")), int(token_starts.searchsorted(end))
        if first >= taken and pieces[first]:
            pieces[first:after] = [form] + [""] * (after - first - 1)
            ends[first], taken = token_ends[after - 1], after
    tokens = np.array([i for i, piece in enumerate(pieces) if piece], dtype=int)
    return [piece for piece in pieces if piece], tokens, starts[tokens], ends[tokens]


def _content(text: str, blocks: list[TextBlock]) -> str:
    """The text with everything but the blocks' lines and line ends blanked out."""
    parts, position = [], 0
    for start, end in (line for block in blocks for line in block.lines):
        parts += ["\n".ljust(start - position)[: start - position], text[start:end]]
        position = end
    return "".join(parts).ljust(len(text))


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], " " * (end - max(start, position))]
        position = end
    return "".join(parts) + text[position:]


def _words_at(ends: np.ndarray, offsets: Sequence[int]) -> np.ndarray:
    """For each word, whether it is the first that ends after one of the offsets."""
    chosen = np.zeros(len(ends) + 1, dtype=bool)
    chosen[ends.searchsorted(offsets, "right")] = True
    return chosen[:-1]


def _numbered(opens: np.ndarray) -> np.ndarray:
    """The sentence of each word, once the longest are cut."""
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(opens))
    for first, length in zip(firsts[lengths > LONGEST_SENTENCE], lengths[lengths > LONGEST_SENTENCE], strict=True):
        parts = -(-length // LONGEST_SENTENCE)
        opens[first + np.arange(parts) * length // parts] = True
    return opens.cumsum() - 1
