"""Words as a length limit counts them."""

import re

from .scripts import HAN_AND_KANA

WORD = re.compile(rf"[{HAN_AND_KANA}]|[^\s{HAN_AND_KANA}]+")  # in Chinese and Japanese each character counts


def count_words(text: str) -> int:
    return len(WORD.findall(text))
