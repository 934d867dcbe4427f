"""What it costs to cut a text before each of its words."""

import re
from bisect import bisect_left
from operator import neg
from unicodedata import category

import numpy as np
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...layout import outline
from ...layout.sentences import sentence_starts
from ...layout.structure import Structure
from .words import Floats, Integers, Words

# What a cut costs, by what it separates. A link that it breaks costs LINK more, times its score.
BLOCKS, SENTENCES, LEAD_IN_AND_ITEM, UNITS, LINES_OF_CODE, HEADING_AND_TEXT = 1, 3, 10, 40, 40, 60
WORDS, LETTER_AND_ACCENT = 1000, 5000
LINK, CONDITION = 3, 100

_CONDITIONAL = re.compile(r"condition|unless|otherwise|hypothetical", re.IGNORECASE)


def layout_costs(doc: Doc, structure: Structure, words: Words) -> Floats:
    """The cost of a cut before each word, and after the last, by the layout and the units alone."""
    layout, blocks = outline(doc), structure.blocks
    costs = np.full(len(words) + 1, float(WORDS))
    accents = [start for start in words.starts.tolist() if category(words.text[start])[0] == "M"]
    costs[words.at(accents)] = LETTER_AND_ACCENT
    costs[words.at(start for block in blocks if block.kind == "code" for start, _ in block.lines)] = LINES_OF_CODE
    costs[words.at(start for start, _ in ann.edu_offsets(doc))] = UNITS
    sentences = words.at(layout.starts[layout.opens_sentence])
    costs[sentences] = np.where(costs[sentences] == UNITS, SENTENCES, UNITS)
    if ann.stored(doc)["foreign"]:  # it has no units, and its tokens may hold several sentences
        for block in layout.blocks:
            costs[words.at(sentence_starts(layout.text, block.start, block.end))] = SENTENCES
    _keep_markers(costs, words, structure.lists.markers)
    _keep_markers(costs, words, list(zip(structure.margins, (block.start for block in blocks), strict=True)))
    costs[words.at(structure.margins)] = [_block_cost(structure, index) for index in range(len(blocks))]
    return costs


def _keep_markers(costs: Floats, words: Words, markers: list[tuple[int, int]]) -> None:
    """Move the cut before an item to before its marker."""
    firsts = words.at(start for start, _ in markers)
    items = words.at(end for _, end in markers)
    moved = np.minimum(costs[items], costs[firsts])
    costs[items] = WORDS
    costs[firsts] = moved


def _block_cost(structure: Structure, index: int) -> int:
    if not index:
        return BLOCKS
    before = structure.blocks[index - 1]
    if before.kind == "heading":
        return HEADING_AND_TEXT
    parts = structure.scopes[structure.margins[index]]
    return LEAD_IN_AND_ITEM if parts and parts[-1].start >= before.start else BLOCKS


def link_costs(doc: Doc, words: Words) -> Floats:
    """What the links over each gap add. A link that no chunk could hold adds nothing."""
    reach = words.reach()
    steps = np.zeros(len(words) + 2)
    for relation in doc._.relations:
        end = max(relation.arg1.offsets[-1][1], relation.arg2.offsets[-1][1])
        first, last = words.at([relation.arg1.start_char, end - 1])
        if first < last < reach[first]:
            weight = relation.score * (CONDITION if _CONDITIONAL.search(relation.label) else LINK)
            steps[first + 1] += weight
            steps[last + 1] -= weight
    return steps.cumsum()[:-1]


def total_costs(costs: Floats, reach: Integers) -> Floats:
    """For each word, the least that a cut before it and all later cuts cost. No chunk goes past its `reach`."""
    totals = costs.tolist()
    rising = [len(reach)]  # the stops that cost no more than any nearer one, furthest and cheapest first
    for first, furthest in reversed(list(enumerate(reach.tolist()))):
        cheapest = rising[bisect_left(rising, -furthest, key=neg)]
        totals[first] += totals[cheapest]
        while rising and totals[rising[-1]] > totals[first]:
            rising.pop()
        rising.append(first)
    return np.array(totals)
