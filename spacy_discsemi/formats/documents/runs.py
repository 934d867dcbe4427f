"""The text of a paragraph, from stretches that are raised, lowered, struck out or hidden."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from .omissions import STRUCK, UNSEEN, Omission
from .raised import subscript, superscript
from .symbols import UNKNOWN, UNKNOWN_SIGNS

APART = "\x01"  # becomes a space between two words, and nothing beside punctuation
MOST_RAISED = 4  # words; more are small print
FAINTEST = 8  # of 255, by which text must differ from its background in red, green or blue

_BETWEEN_WORDS = re.compile(rf"(?<=[^\s(\[“‘/{APART}]){APART}++(?=[\w(☐☒√])")

Colour = Sequence[float]


class Run(NamedTuple):
    text: str
    shift: int = 0  # 1 above the line, -1 below it
    reason: str = ""  # why it is left out


def joined(runs: Iterable[Run], place: str, left_out: list[Omission]) -> str:
    """The words that stand. The others are added to `left_out`, and quoted there only if they show, struck out."""
    parts = []
    for (reason, shift), group in groupby(runs, key=lambda run: (run.reason, 0 if run.reason else run.shift)):
        text = "".join(run.text for run in group)
        if not reason:
            parts.append(_shifted(spaced(text), shift) if shift else text)
        elif words := spaced(text).strip():
            left_out.append(Omission(reason, place, words if reason == STRUCK else ""))
            parts.append(APART if reason == STRUCK and text != text.strip() else "")
        parts.append(APART if reason == UNSEEN else "")  # it takes up room
    text = spaced("".join(parts))
    left_out += [Omission(UNKNOWN_SIGNS, place)] * text.count(UNKNOWN)
    return text


def look_alike(ink: Colour, paper: Colour) -> bool:
    return all(abs(one - other) < FAINTEST for one, other in zip(ink, paper, strict=True))


def spaced(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", text).replace(APART, "") if APART in text else text


def _shifted(text: str, shift: int) -> str:
    if len(text.split()) > MOST_RAISED:
        return APART + text
    return superscript(text) if shift > 0 else subscript(text)
