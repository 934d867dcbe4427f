"""What the layout tells the network: which words are read together, and how far a finding may reach."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..layout import KINDS, Outline
from ..layout.structure import Structure

REACH = 800  # the most words between a finding's anchor and an edge of one of its roles
PASSAGE = 400  # a longer passage is read in parts, which are cut between sentences
FEATURE_ROWS = 4 * len(KINDS) + 16
COUNTS = ("word", "sentence", "block", "item", "comma", "semicolon", "bracket")

_STOPS = frozenset(".!?…。！？")
_CLOSERS = frozenset("\"'”’)]")
_ITEM = KINDS.index("item")


class Reading(NamedTuple):
    """Each array has a row a word."""

    features: np.ndarray  # rows in a learned table
    opens_passage: np.ndarray  # a passage is a block, with its list if it has one
    window: np.ndarray  # the first word that a finding anchored here may hold, and the one after the last
    counts: np.ndarray  # a running total of each of COUNTS


def read(layout: Outline) -> Reading:
    forms, size = np.array([form[:2] for form in layout.forms], dtype="U2"), len(layout.forms)
    goes_on, listed = _joins(layout)
    opens_statement = layout.opens_sentence & ~goes_on[layout.sentence]
    capitals = np.array([form.isupper() and len(form) > 1 for form in layout.forms], dtype=bool)
    place = 4 * layout.kind + 2 * listed[layout.sentence] + layout.opens_unit
    look = 8 * opens_statement + 4 * np.roll(opens_statement, -1) + 2 * layout.marked + capitals
    steps = [
        np.ones(size, dtype=int),
        layout.opens_sentence,
        layout.opens_block,
        layout.marked | (layout.opens_block & (layout.kind == _ITEM)),
        forms == ",",
        (forms == ";") | (forms == ":"),
        (forms == "(").astype(int) - np.roll(forms == ")", 1),
    ]
    return Reading(
        np.stack([place, 4 * len(KINDS) + look], axis=1),
        _bounded(opens_statement & layout.opens_block, layout),
        _windows(opens_statement, layout),
        np.stack(steps, axis=1).cumsum(axis=0),
    )


def joined(readings: Sequence[Reading]) -> Reading:
    """Several documents as one, in which no passage or window leaves its own document."""
    offsets = np.cumsum([0, *(len(reading.window) for reading in readings)])
    moved = [reading._replace(window=reading.window + at) for reading, at in zip(readings, offsets, strict=False)]
    return Reading(*map(np.concatenate, zip(*moved, strict=True)))


def _joins(layout: Outline) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, whether it continues the statement before it, and whether it is in a list under a lead-in."""
    goes_on, listed = np.zeros((2, len(layout.sentences)), dtype=bool)
    unfinished = leads_in = in_list = was_led = False
    structure = Structure(layout)
    for number, (first, end) in enumerate(layout.sentences.tolist()):
        kind = layout.kind[first]
        if layout.opens_block[first]:
            is_led = any(part.kind == "lead-in" for part in structure.parts_at(int(layout.starts[first])))
            is_next_item = kind == _ITEM and (is_led or not was_led)  # and not the clause after the list's own
            in_list, was_led = leads_in or (in_list and (is_next_item or unfinished)), is_led
        goes_on[number], listed[number] = unfinished or in_list, in_list
        last = next((form for form in reversed(layout.forms[first:end]) if form not in _CLOSERS), ".")
        leads_in = last[-1] in ":—"
        unfinished = last[-1] not in _STOPS
    return goes_on, listed


def _bounded(opens: np.ndarray, layout: Outline) -> np.ndarray:
    start = 0
    for first, end in layout.sentences.tolist():
        if opens[first] or end - start > PASSAGE:
            opens[first], start = True, first
    return opens


def _windows(opens_statement: np.ndarray, layout: Outline) -> np.ndarray:
    """A word's statement, and a sentence on either side of that."""
    words, bounds = np.arange(len(opens_statement)), np.flatnonzero(np.append(opens_statement, True))
    statement = opens_statement.cumsum() - 1
    before = layout.sentence[np.maximum(bounds[statement] - 1, 0)]
    after = layout.sentence[np.minimum(bounds[statement + 1], len(words) - 1)]
    low = np.maximum(layout.sentences[before, 0], words - REACH)
    return np.stack([low, np.minimum(layout.sentences[after, 1], words + REACH + 1)], axis=1)
