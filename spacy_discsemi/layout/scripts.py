"""Scripts that are written without spaces between words."""

import re

HAN_AND_KANA = "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
WIDE_PUNCTUATION = "\u3001-\u3004\u3008-\u301f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
UNSPACED = HAN_AND_KANA + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # with Thai, Lao, Burmese and Khmer

_WIDE = re.compile(f"[{HAN_AND_KANA}{WIDE_PUNCTUATION}]")


def is_wide(character: str) -> bool:
    """Whether it is Chinese or Japanese. A space beside such a character comes from a tokenizer or a line break."""
    return bool(_WIDE.match(character))
