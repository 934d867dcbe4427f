"""Cutting a document into chunks for retrieval, where its links are weakest."""

import re
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..layout import Block, outline, read_blocks
from ..layout.words import WORD
from .central import require_edus

# What a cut costs, by what it separates. A link that it breaks costs LINK more, times its score.
BLOCKS, SENTENCES, UNITS, LINES_OF_CODE, HEADING_AND_TEXT, WORDS = 1, 3, 40, 40, 60, 1000
LINK, CONDITION = 3, 100

_CONDITIONAL = re.compile(r"condition|unless|otherwise|hypothetical", re.IGNORECASE)
_UNDERLINE = re.compile(r"[ \t]*\r?\n[ \t]*-+[ \t]*(?:\r?\n|$)")


@dataclass(frozen=True)
class Chunk:
    """`text` is `doc.text[start:end]`. `headings` are those that it stands under, outermost first."""

    text: str
    start: int
    end: int
    headings: tuple[str, ...]


def chunks(doc: Doc, max_words: int) -> list[Chunk]:
    """The whole text in pieces of at most `max_words` words. Each section opens a chunk."""
    require_edus(doc, max_words)
    text = outline(doc).text
    starts, ends = np.array([word.span() for word in WORD.finditer(text)], dtype=int).reshape(-1, 2).T
    if not len(starts):
        return []
    blocks = read_blocks(text)
    # A block's first word is the first of its line, so that it keeps its marker.
    lines = np.array([0, *(match.end() for match in re.finditer(r"[\n\r\f\v\x85\u2028\u2029]", text))])
    margins = lines[lines.searchsorted([block.start for block in blocks], "right") - 1]
    firsts = starts.searchsorted(margins).tolist()
    costs = _layout_costs(doc, blocks, firsts, starts, ends) + _link_costs(doc, ends, max_words)
    sections: dict[int, tuple[str, ...]] = {0: ()}
    path: list[tuple[int, str]] = []
    for i, block in enumerate(blocks):
        if block.kind == "heading":
            level = text[margins[i] : block.start].count("#") or (2 if _UNDERLINE.match(text, block.end) else 1)
            nested = bool(i and blocks[i - 1].kind == "heading" and level > path[-1][0])
            path = [*(above for above in path if above[0] < level), (level, _words(text, block))]
            sections[next(reversed(sections)) if nested else firsts[i]] = tuple(title for _, title in path)
    openings = list(sections)
    cuts = [cut for a, b in pairwise([*openings, len(starts)]) for cut in _cheapest(costs, a, b, max_words)]
    found = []
    for first, stop in pairwise([*cuts, len(starts)]):
        start, end = int(starts[first]), int(ends[stop - 1])
        found.append(Chunk(text[start:end], start, end, sections[openings[bisect_right(openings, first) - 1]]))
    return found


def _words(text: str, block: Block) -> str:
    return " ".join(text[start:end] for start, end in block.lines)


def _layout_costs(doc: Doc, blocks: list[Block], firsts: list[int], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The cost of a cut before each word."""
    layout, costs = outline(doc), np.full(len(starts) + 1, float(WORDS))
    code = [start for block in blocks if block.kind == "code" for start, _ in block.lines]
    costs[ends.searchsorted(code, "right")] = LINES_OF_CODE
    units = ends.searchsorted([start for start, _ in ann.edu_offsets(doc)], "right")
    costs[units] = UNITS
    sentences = ends.searchsorted(layout.starts[layout.opens_sentence], "right")
    costs[sentences] = np.where(costs[sentences] == UNITS, SENTENCES, UNITS)
    costs[ends.searchsorted([block.start for block in blocks], "right")] = WORDS
    costs[firsts] = [HEADING_AND_TEXT if i and blocks[i - 1].kind == "heading" else BLOCKS for i in range(len(blocks))]
    return costs


def _link_costs(doc: Doc, ends: np.ndarray, max_words: int) -> np.ndarray:
    """What the links over each gap add. A link that no chunk could hold adds nothing."""
    steps = np.zeros(len(ends) + 2)
    for relation in ann.get_relations(doc):
        end = max(relation.arg1.offsets[-1][1], relation.arg2.offsets[-1][1])
        first, last = ends.searchsorted([relation.arg1.start_char, end - 1], "right")
        if last - first < max_words:
            weight = relation.score * (CONDITION if _CONDITIONAL.search(relation.label) else LINK)
            steps[first + 1] += weight
            steps[last + 1] -= weight
    return steps.cumsum()[:-1]


def _cheapest(costs: np.ndarray, first: int, stop: int, max_words: int) -> list[int]:
    """The first words of the chunks of a section, with the least sum of costs. Linear, by a sliding minimum."""
    reachable = deque([(0.0, first)])
    before = {}
    for word, cost in enumerate(costs[first + 1 : stop + 1].tolist(), first + 1):
        if reachable[0][1] < word - max_words:
            reachable.popleft()
        total, before[word] = reachable[0]
        while reachable and reachable[-1][0] >= total + cost:
            reachable.pop()
        reachable.append((total + cost, word))
    cuts = [stop]
    while cuts[-1] != first:
        cuts.append(before[cuts[-1]])
    return cuts[:0:-1]
