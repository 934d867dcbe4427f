"""Seed words: the words that a user expects with each label."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..layout import Outline


class Seeds:
    """Whole words or phrases in any case. Where two begin at one word, the longer counts: "must not" before "must"."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self.labels = list(words)
        entries = [(phrase, number) for number, phrases in enumerate(words.values()) for phrase in phrases]
        entries.sort(key=lambda entry: -len(entry[0]))
        self._numbers = [number for _, number in entries]
        self._pattern = pattern(phrase for phrase, _ in entries)

    def mark(self, layout: Outline) -> np.ndarray:
        """For each word, the index of the label whose seed begins in it, or -1."""
        marks = np.full(len(layout.tokens), -1)
        for match in self._pattern.finditer(layout.text) if self._numbers else ():
            word = layout.ends.searchsorted(match.start(), "right")
            if word < len(layout.tokens) and layout.starts[word] <= match.start():
                marks[word] = self._numbers[(match.lastindex or 1) - 1]
        return marks


def pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """A group for each phrase. Scripts from Thai onwards in Unicode mostly put no spaces between words."""
    groups = ("(" + r"\s+".join(map(re.escape, phrase.split())) + ")" for phrase in phrases)
    letter = r"[^\W\u0e00-\U0010ffff]"
    either = re.sub("['’]", "['’]", "|".join(groups))
    return re.compile(f"(?<!{letter})(?:{either})(?!{letter})", re.IGNORECASE)
