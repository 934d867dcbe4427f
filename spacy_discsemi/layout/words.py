"""Words as a length limit counts them."""

import re

from .scripts import HAN_AND_KANA

WORD = re.compile(rf"[{HAN_AND_KANA}]|[^\s{HAN_AND_KANA}]+")  # in Chinese and Japanese each character counts
LONGEST, USUAL = 30, 8  # characters of a word


def count_words(text: str) -> int:
    """A run that is too long to be a word, such as an address or JSON, counts by its length."""
    return sum(1 if len(word) <= LONGEST else len(word) // USUAL for word in WORD.findall(text))
