"""What lies behind Word's text. A colour is six hexadecimal digits, empty where nothing is painted, or `UNKNOWN`."""

import re

from lxml.etree import _Element as Node

from ..runs import look_alike
from .styles import W

UNKNOWN = "?"
WHITE = "FFFFFF"
HIGHLIGHTS = {"none": "", "white": WHITE, "black": "000000", "yellow": "FFFF00", "red": "FF0000"}


def shading(node: Node | None) -> str:
    """The colour of a `w:shd`."""
    if node is None or (pattern := node.get(W + "val", "clear")) == "nil":
        return ""
    if pattern == "clear":
        return node.get(W + "fill", "").replace("auto", "")
    return node.get(W + "color", UNKNOWN) if pattern == "solid" else UNKNOWN


def are_alike(ink: str, paper: str) -> bool:
    are_plain = all(re.fullmatch("[0-9a-fA-F]{6}", colour) for colour in (ink, paper))
    return are_plain and look_alike(bytes.fromhex(ink), bytes.fromhex(paper))
