"""A Doc's tokens as the layout sees them: which are words of prose, and their blocks and sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from .blocks import KINDS, Block, read_blocks
from .sentences import sentence_starts

LONGEST_SENTENCE = 160  # words; a longer one is read in equal parts

_INLINE_MARKUP = re.compile(
    r"!?\[(?=[^\[\]]{1,300}\]\([^\s()])|\]\([^\s()]{1,2000}(?: \"[^\"\n]{0,200}\")?\)"
    r"|</?(?:a|b|i|u|p|em|strong|span|div|br|img|li|ul|ol|h[1-6]|code|kbd|sub|sup)(?:\s[^<>]{0,500})?/?>"
    r"|`+|(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)"
    r"|[\ufeff\u200b]"
)
_UNBREAKABLE = re.compile(
    r"(?<!`)(`{1,3})[^`]{1,500}\1|(?:https?://|www\.)\S++|(?<![\w.+-])[\w.+-]++@\S++|(?<=\w)[-\xad][ \t]*+\r?\n\s*+\w"
)
_CELL = re.compile(r"[^|\t]+")


@dataclass(frozen=True)
class Outline:
    """The words of a Doc. White space, code and markup are no words. Each array has an entry for each word."""

    text: str
    blocks: list[Block]  # all but code
    forms: list[str]  # a word's characters, without markup
    tokens: np.ndarray  # its index in the Doc
    starts: np.ndarray  # character offsets
    ends: np.ndarray
    block: np.ndarray  # index into `blocks`
    kind: np.ndarray  # index into KINDS
    sentence: np.ndarray  # counted through the document
    bound: np.ndarray  # True where no unit may start
    token_starts: np.ndarray  # the offsets of all tokens, words or not

    @cached_property
    def opens_block(self) -> np.ndarray:
        return np.diff(self.block, prepend=-1) > 0

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        return np.diff(self.sentence, prepend=-1) > 0

    @cached_property
    def sentences(self) -> np.ndarray:
        """For each sentence, its first word and the one after its last."""
        firsts = np.flatnonzero(self.opens_sentence)
        return np.stack([firsts, np.append(firsts, len(self.tokens))[1:]], axis=1)

    @cached_property
    def stems(self) -> np.ndarray:
        """A hash of each word's first six letters, negative for a word of under four."""
        hashes = {form: crc32(form[:6].lower().encode()) * (1 if len(form) > 3 else -1) for form in set(self.forms)}
        return np.array([hashes[form] for form in self.forms], dtype=int)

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
            while start > floor and not self.text[start - 1].isspace():
                start -= 1
            while end < ceiling and not self.text[end].isspace():
                end += 1
            piece = self.text[start:end]
            ranges.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        return ranges


_outlines: WeakKeyDictionary[Doc, Outline] = WeakKeyDictionary()


def outline(doc: Doc) -> Outline:
    """The Doc's outline, worked out once for all components."""
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(int).reshape(-1, 2).T
    known = _outlines.get(doc)
    if known is None or not np.array_equal(known.token_starts, starts):
        known = _outlines[doc] = _read_outline(doc.text, starts, starts + lengths)
    return known


def _read_outline(text: str, token_starts: np.ndarray, token_ends: np.ndarray) -> Outline:
    blocks = [block for block in read_blocks(text) if block.kind != "code"]
    content = _content(text, blocks)
    prose = _INLINE_MARKUP.sub(lambda match: " " * len(match[0]), content)
    pieces = [prose[start:end].strip() for start, end in zip(token_starts.tolist(), token_ends.tolist(), strict=True)]
    tokens = np.array([i for i, piece in enumerate(pieces) if piece], dtype=int)
    starts, ends = token_starts[tokens], token_ends[tokens]
    block = np.array([b.end for b in blocks], dtype=int).searchsorted(starts, "right")
    bound = np.zeros(len(tokens), dtype=bool)
    openings = []
    for b in blocks:
        openings += [b.start] if b.kind == "row" else sentence_starts(prose, b.start, b.end)
        for start, end in _unbreakable(content, b):
            bound[starts.searchsorted(start + 1, "right") : starts.searchsorted(end)] = True
    opens = np.zeros(len(tokens) + 1, dtype=bool)
    opens[ends.searchsorted(openings, "right")] = True
    opens = opens[:-1] & ~bound | (np.diff(block, prepend=-1) > 0)
    kind = np.array([KINDS.index(b.kind) for b in blocks], dtype=int)[block]
    forms = [piece for piece in pieces if piece]
    sentence = _cut_long(opens).cumsum() - 1
    return Outline(text, blocks, forms, tokens, starts, ends, block, kind, sentence, bound, token_starts)


def _content(text: str, blocks: list[Block]) -> str:
    """The text with everything but the blocks' lines and line ends blanked out."""
    parts, position = [], 0
    for start, end in (line for block in blocks for line in block.lines):
        parts += ["\n".ljust(start - position)[: start - position], text[start:end]]
        position = end
    return "".join(parts).ljust(len(text))


def _unbreakable(content: str, block: Block) -> list[tuple[int, int]]:
    """Stretches in which no unit starts after the first word: inline code, addresses, broken words, short cells."""
    found = [match.span() for match in _UNBREAKABLE.finditer(content, block.start, block.end)]
    if block.kind == "row":
        for cell in _CELL.finditer(content, block.start, block.end):
            short = len(cell[0].split()) < 8
            found.append((cell.start() - 3, cell.end() if short else cell.end() - len(cell[0].lstrip()) + 1))
    return found


def _cut_long(opens: np.ndarray) -> np.ndarray:
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(opens))
    for first, length in zip(firsts[lengths > LONGEST_SENTENCE], lengths[lengths > LONGEST_SENTENCE], strict=True):
        parts = -(-length // LONGEST_SENTENCE)
        opens[first + np.arange(parts) * length // parts] = True
    return opens
