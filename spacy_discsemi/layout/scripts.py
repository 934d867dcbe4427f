"""Scripts that are written without spaces between words."""

import re

HAN_AND_KANA = "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
WIDE_PUNCTUATION = "\u3001-\u3004\u3008-\u301f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
UNSPACED = HAN_AND_KANA + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # with Thai, Lao, Burmese and Khmer

_FIRST_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]*")
_WIDE = re.compile(f"[{HAN_AND_KANA}{WIDE_PUNCTUATION}]")
_NARROW = str.maketrans("。，、；：！？（）।؟،", ".,,;:!?().?,")


def has_wide(text: str) -> bool:
    """Whether it has Chinese or Japanese characters. A space beside one comes from a tokenizer or a line break."""
    return bool(_WIDE.search(text))


def width_of(line: str) -> int:
    """In columns, of which a Chinese or Japanese character takes two."""
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def first_word(line: str) -> str:
    """What stands before the first place where the line could be broken."""
    match = _FIRST_WORD.match(line)
    return match[0] if match else ""


def narrowed(text: str) -> str:
    """The text with the punctuation of other scripts as its Latin equivalent."""
    return text if text.isascii() else text.translate(_NARROW)
