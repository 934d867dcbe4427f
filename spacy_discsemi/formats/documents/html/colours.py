"""The colour of an element's text and of what lies behind it. In doubt, a colour is not known and the text shows."""

from functools import lru_cache
from typing import NamedTuple

import tinycss2
from lxml.etree import _Element as Node
from tinycss2.color3 import RGBA, parse_color

from ..runs import Colour, look_alike
from .css import Style

_OWN_COLOURS = frozenset("button dialog input mark select svg textarea".split())
_PAINTS = ("background-image", "box-shadow", "text-shadow", "color-scheme", "-webkit-text-fill-color")
_CLEAR = RGBA(0, 0, 0, 0)


class Colours(NamedTuple):
    ink: RGBA | None = RGBA(0, 0, 0, 1)
    paper: RGBA | None = RGBA(1, 1, 1, 1)

    def inside(self, node: Node, style: Style) -> "Colours":
        ink, paper = UNKNOWN if node.tag in _OWN_COLOURS else self
        if node.tag == "a":
            ink = None
        if style.get("position", "static") != "static":  # it may lie over a picture
            paper = None
        if written := style.get("color") or node.get({"font": "color", "body": "text"}.get(node.tag, "color")):
            ink = self.ink if written == "inherit" else _colour(written)
        if (behind := _colour(style.get("background") or node.get("bgcolor") or "none")) != _CLEAR:
            paper = behind if behind and behind.alpha == 1 else None
        is_painted = node.get("background") or any(style.get(name, "none") != "none" for name in _PAINTS)
        return Colours(ink, None if is_painted else paper)

    @property
    def hide_text(self) -> bool:
        return bool(self.ink and self.paper and (not self.ink.alpha or look_alike(_rgb(self.ink), _rgb(self.paper))))


UNKNOWN = Colours(None, None)


def _rgb(colour: RGBA) -> Colour:
    return [255 * share for share in colour[:3]]


@lru_cache(maxsize=256)
def _colour(value: str) -> RGBA | None:
    """None for anything but one plain colour."""
    colour = _CLEAR if value == "none" else parse_color(tinycss2.parse_one_component_value(value))
    return colour if isinstance(colour, RGBA) else None
