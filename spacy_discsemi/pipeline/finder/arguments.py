"""Between pairs of units, which are characters, and a detector's arguments, which are a first and a last word."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...doc.annotations import Pair, Range, Side, Unit, dependent_and_head
from ...features.reading import Reading
from ...layout import Outline, outline

_OPENERS = {
    ")": "(",
    "]": "[",
    "}": "{",
    "”": "“",
    "’": "‘",
    "»": "«",
    '"': '"',
    "'": "'",
    "*": "*",
    "_": "_",
    "`": "`",
}
_CLOSERS = {opener: closer for closer, opener in _OPENERS.items()}
_PREFIXES, _SUFFIXES = "$€£¥#@§¿¡", "%°+"
_LONGEST_TAIL = 2000  # characters, which may be the target of a link


def to_arguments(pairs: Sequence[Pair], reading: Reading | None) -> np.ndarray:
    """Each dependent and head without punctuation at its edges, or -1 if a detector could not find such a pair."""
    arguments = np.full((len(pairs), 2, 2), -1)
    if pairs and reading:
        layout = outline(pairs[0].arg1.doc)
        for row, pair in zip(arguments, pairs, strict=True):
            row[:] = _arguments(pair, layout, reading)
    return arguments


def _arguments(pair: Pair, layout: Outline, reading: Reading) -> np.ndarray | int:
    """Gaps in a unit are closed, but where one unit interrupts the other, each is its longest piece."""
    units = dependent_and_head(pair)
    ranges = [(unit.start_char, unit.offsets[-1][1]) for unit in units]
    single = pair.arg1 == pair.arg2
    if not single and _overlap(*ranges):
        ranges = [max(unit.offsets, key=lambda piece: piece[1] - piece[0]) for unit in units]
    ranks = reading.rank[layout.words_in(ranges)]
    if (ranks[:, 0] == ranks[:, 1]).any() or (not single and _overlap(*ranks)):
        return -1
    return reading.words[ranks - [0, 1]]


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def to_pairs(doc: Doc, reading: Reading, arguments: np.ndarray, *, punctuated: bool, directed: bool) -> list[Pair]:
    """With `punctuated`, each argument keeps the punctuation that closes it."""
    layout, pairs = outline(doc), []
    for dependent, head in arguments.tolist():
        earlier = _characters(layout, reading, min(dependent, head), 0, punctuated)
        if dependent == head:
            pairs.append(Pair(Unit(doc, (earlier,)), Unit(doc, (earlier,))))
            continue
        later = _characters(layout, reading, max(dependent, head), earlier[1], punctuated)
        side: Side = "arg1" if head < dependent else "arg2"
        pairs.append(Pair(Unit(doc, (earlier,)), Unit(doc, (later,)), side if directed else None))
    return pairs


def _characters(layout: Outline, reading: Reading, words: list[int], floor: int, punctuated: bool) -> Range:
    """The words with the signs that touch them and belong to them, such as a bracket that closes one of theirs."""
    first, last = words
    text, start, end = layout.text, int(layout.starts[first]), int(layout.ends[last])
    following = reading.words[reading.rank[last + 1] :][:1]
    ceiling = min([end + _LONGEST_TAIL, len(text), *layout.starts[following].tolist()])
    tail = text[end:ceiling].split(None, 1)[0] if text[end : min(end + 1, ceiling)].strip() else ""
    while start > floor and _opens(text[start - 1], text[start:end] + tail):
        start -= 1
    if punctuated:
        return start, end + len(tail.rstrip("([{“‘«"))
    closing = (end + i + 1 for i, sign in enumerate(tail) if _closes(sign, text, start, end + i))
    return start, max(closing, default=end)


def _opens(sign: str, rest: str) -> bool:
    return sign in _PREFIXES or (sign in _CLOSERS and _CLOSERS[sign] in rest)


def _closes(sign: str, text: str, start: int, end: int) -> bool:
    if sign not in _OPENERS:
        return sign in _SUFFIXES
    opened, closed = text.count(_OPENERS[sign], start, end), text.count(sign, start, end)
    return opened % 2 == 1 if _OPENERS[sign] == sign else opened > closed


def is_punctuated(unit: Unit, text: str) -> bool | None:
    """Whether the unit keeps the stop or comma that closes it; None if there is none."""
    end = unit.offsets[-1][1]
    stops = ".,;:!?…。，；：！？"
    if text[max(end - 3, 0) : end].rstrip("\"'”’»)")[-1:] in tuple(stops):
        return True
    return False if text[end : end + 1] in tuple(stops) else None
