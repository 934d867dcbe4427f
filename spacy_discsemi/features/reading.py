"""What a base makes of a text, as arrays with a row for each word. The readings of many documents can be joined."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Pair
from ..layout import KINDS, Outline, outline
from ..linear.matrices import unit_rows
from ..ml.syntax import COLUMNS, Parse
from .seeds import Seeds

HEADS = 3  # the likeliest syntactic heads of a word that are kept


class Breaks(NamedTuple):
    """Which kinds of break lie at some places between words."""

    edu: np.ndarray
    sentence: np.ndarray
    scope: np.ndarray
    block: np.ndarray
    punctuation: np.ndarray


@dataclass(frozen=True)
class Reading:
    """What the base lacks (an encoder, syntax or labels) has no columns. Words point to others by their distance."""

    opens_document: np.ndarray
    opens_block: np.ndarray
    opens_sentence: np.ndarray
    opens_edu: np.ndarray
    kind: np.ndarray  # of the block
    form: np.ndarray  # a hash of the word in lower case
    stem: np.ndarray
    lettered: np.ndarray  # False for punctuation
    seed: np.ndarray  # the index of the label whose seed word begins here, or -1
    states: np.ndarray
    vectors: np.ndarray
    tags: np.ndarray
    heads: np.ndarray  # the likeliest syntactic heads; a root is its own
    head_chances: np.ndarray
    link: np.ndarray  # the middle of the EDU that this word's EDU hangs on; 0 at the root
    link_chance: np.ndarray
    link_labels: np.ndarray  # the probability of each of the parser's labels for that link
    depth: np.ndarray  # of the word's EDU in the tree

    @classmethod
    def join(cls, parts: Sequence["Reading"]) -> "Reading":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.form)

    @cached_property
    def document(self) -> np.ndarray:
        return self.opens_document.cumsum() - 1

    @cached_property
    def block(self) -> np.ndarray:
        return self.opens_block.cumsum() - 1

    @cached_property
    def sentence(self) -> np.ndarray:
        return self.opens_sentence.cumsum() - 1

    @cached_property
    def edu(self) -> np.ndarray:
        return self.opens_edu.cumsum() - 1

    @cached_property
    def scope(self) -> np.ndarray:
        """Sentences, but one that ends in a colon takes in its list, as long as each item is one sentence."""
        opens_item = self.opens_block & (self.kind == KINDS.index("item")) & ~self.opens_document
        led_in = opens_item & (np.roll(self.form, 1) == hash_of(":"))
        decisive = led_in | (self.opens_sentence & ~opens_item)
        latest = np.maximum.accumulate(np.where(decisive, np.arange(len(self)), 0))
        return (self.opens_sentence & ~led_in[latest]).cumsum() - 1

    @cached_property
    def rank(self) -> np.ndarray:
        """How many words that are no punctuation come before each word, and before the end."""
        return np.append(0, self.lettered.cumsum())

    @cached_property
    def words(self) -> np.ndarray:
        """The words that are no punctuation. Arguments begin and end with these."""
        return np.flatnonzero(self.lettered)

    @cached_property
    def children(self) -> np.ndarray:
        """How many words that are no punctuation hang on each in the syntactic tree."""
        return self._passed_up(self.lettered)

    @cached_property
    def subtree_size(self) -> np.ndarray:
        """About how many words lie under each in the syntactic tree."""
        size = np.ones(len(self))
        for _ in range(6):
            size = 1 + self._passed_up(size)
        return size

    def _passed_up(self, values: np.ndarray) -> np.ndarray:
        heads = np.arange(len(self))[:, None] + self.heads
        return np.bincount(heads.ravel(), (self.head_chances * (self.heads != 0) * values[:, None]).ravel(), len(self))

    @cached_property
    def subjects(self) -> np.ndarray:
        """For each document, the direction of the vectors of its longer words."""
        totals = np.add.reduceat(self.vectors * (self.stem >= 0)[:, None], np.flatnonzero(self.opens_document))
        return unit_rows(totals)

    @cached_property
    def _breaks(self) -> np.ndarray:
        punctuation = np.arange(len(self)) - self.rank[:-1]
        counts = np.stack([self.edu, self.sentence, self.scope, self.block, punctuation])
        return np.diff(counts[:, self.words], prepend=-1, append=-1) != 0

    def breaks_before(self, words: np.ndarray) -> Breaks:
        """The breaks in the run of punctuation and spaces around the start of each word. The end counts as a word."""
        return Breaks(*self._breaks[:, self.rank[words]])

    def role_chances(self, words: np.ndarray, roles: Sequence[str]) -> np.ndarray:
        """The probability that each word has one of these syntactic roles."""
        columns = [COLUMNS.index(f"role {role}") for role in roles if self.tags.shape[1]]
        return self.tags[words[:, None], columns].sum(axis=1)


def hash_of(form: str) -> int:
    return crc32(form.lower().replace("’", "'").encode(errors="replace")) >> 1


def read(
    doc: Doc,
    seeds: Seeds,
    pairs: Sequence[Pair],
    states: np.ndarray | None = None,
    vectors: np.ndarray | None = None,
    parse: Parse | None = None,
    labels: np.ndarray | None = None,
) -> Reading:
    """The Doc must have words. `states` has a row a token, `vectors` a row a word, and `labels` a row a pair."""
    layout = outline(doc)
    count = len(layout.tokens)
    nothing = np.zeros((count, 0), dtype="float32")
    forms, index = np.unique(np.array([form[:100] for form in layout.forms], dtype=object), return_inverse=True)
    opens_edu = layout.opens_sentence.copy()
    opens_edu[layout.words_in(ann.edu_offsets(doc))[:, 0]] = True
    return Reading(
        np.arange(count) == 0,
        layout.opens_block,
        layout.opens_sentence,
        opens_edu,
        layout.kind,
        np.array([hash_of(form) for form in forms])[index],
        layout.stems,
        np.array([any(map(str.isalnum, form)) for form in forms])[index],
        seeds.mark(layout),
        nothing if states is None else states[layout.tokens],
        nothing if vectors is None else vectors,
        nothing if parse is None else parse.tags,
        *_likeliest_heads(layout, parse),
        *_links(layout, pairs, labels),
    )


def _likeliest_heads(layout: Outline, parse: Parse | None) -> tuple[np.ndarray, np.ndarray]:
    heads = np.zeros((len(layout.tokens), HEADS), dtype=int)
    chances = np.zeros(heads.shape, dtype="float32")
    for (first, end), arcs in zip(layout.sentences.tolist(), parse.arcs if parse else (), strict=False):
        words, best = np.arange(end - first)[:, None], np.argsort(-arcs, axis=1)[:, :HEADS]
        heads[first:end, : best.shape[1]] = best - words
        chances[first:end, : best.shape[1]] = arcs[words, best]
    return heads, chances


def _links(layout: Outline, pairs: Sequence[Pair], labels: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """For each word: where its unit's link leads, the link's probability and labels, and the unit's depth."""
    count = len(layout.tokens)
    labels = np.zeros((len(pairs), 0)) if labels is None else labels
    sides = [ann.dependent_and_head(pair) for pair in pairs]
    targets = layout.words_in([head.offsets[0] for _, head in sides]).sum(axis=1) // 2
    owners = [i for i, (dependent, _) in enumerate(sides) for _ in dependent.offsets]
    pieces = layout.words_in([piece for dependent, _ in sides for piece in dependent.offsets])
    pair_of = np.full(count, len(pairs))  # one past the last stands for no link
    for owner, (first, end) in zip(owners, pieces.tolist(), strict=True):
        pair_of[first:end] = owner
    linked = pair_of < len(pairs)
    above = np.where(linked, np.append(targets, 0)[pair_of], np.arange(count))
    chances = np.array([*(pair.score for pair in pairs), 0], dtype="float32")
    label_rows = np.vstack([labels, np.zeros(labels.shape[1])]).astype("float32")
    depth, ancestor = linked.astype(int), above
    for _ in range(len(pairs).bit_length()):
        depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
    return above - np.arange(count), chances[pair_of], label_rows[pair_of], depth
