"""The text of a page or a message, in the encoding that browsers take its label for."""

import codecs
from contextlib import suppress
from pathlib import Path

import webencodings

from ...errors import DiscsemiError
from ...files import codec_of, decode_text

_SUPERSETS = {"gbk": "gb18030", "euc_jp": "euc_jis_2004", "iso2022_jp": "iso2022_jp_ext"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def labelled_text(data: bytes, label: str | None, path: Path) -> str:
    """A label that says nothing or does not fit the bytes is passed over, and they are read as a text file is."""
    with suppress(DiscsemiError, UnicodeError):
        codec = _codec(label or "ascii")
        is_possible = codec.startswith("utf-16") == (b"\0" in data)
        if is_possible and not data.startswith(_BYTE_ORDER_MARKS) and not _is_clearly_utf8(data):
            return data.decode(codec)
    return decode_text(data, path)


def _codec(label: str) -> str:
    known = webencodings.lookup(label)
    if known is None or known.name in ("replacement", "x-user-defined") or "ascii" in label.lower():
        return codec_of(label)
    return _SUPERSETS.get(known.codec_info.name, known.codec_info.name)


def _is_clearly_utf8(data: bytes) -> bool:
    """A page that was saved again often keeps its old label."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data
