"""How a run is drawn, by the document's defaults, its styles and its own properties."""

from typing import NamedTuple

from lxml.etree import _Element as Node

from ..omissions import HIDDEN, STRUCK
from .styles import LONGEST_ANCESTRY, W, children, is_on, value

RAISED = 4  # half points by which a few digits are moved off the line to make an exponent or an index

_TOGGLES = ("vanish", "strike")  # each kind of style that sets one of these turns it round
_NAMES = {W + name: name for name in (*_TOGGLES, "dstrike", "vertAlign", "position")}
_SHIFTS = {"superscript": 1, "subscript": -1}

Settings = dict[str, str]


class Look(NamedTuple):
    reason: str = ""  # why the run is left out
    shift: int = 0
    font: str = ""


class Fonts:
    def __init__(self, root: Node) -> None:
        styles = children(root, "style")
        self._nodes = {node.get(W + "styleId"): node for node in styles}
        defaults = {node.get(W + "type"): node.get(W + "styleId") for node in styles if is_on(node.get(W + "default"))}
        self._default_style = defaults.get("paragraph")
        self._defaults = _settings(None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault"))
        self._styled: dict[tuple[str | None, ...], Settings] = {}

    def around(self, paragraph: Node) -> tuple[str | None, ...]:
        """The styles of a paragraph's table and of the paragraph."""
        table = next(paragraph.iterancestors(W + "tbl"), None)
        return value(table, "tblPr", "tblStyle"), value(paragraph, "pPr", "pStyle") or self._default_style

    def look(self, run: Node, around: tuple[str | None, ...]) -> Look:
        settings = self._of_styles((*around, value(run, "rPr", "rStyle"))) | _settings(run)
        is_struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
        reason = HIDDEN if is_on(settings.get("vanish")) else STRUCK if is_struck else ""
        shift = _SHIFTS.get(settings.get("vertAlign", "")) or _moved(run, settings.get("position", ""))
        return Look(reason, shift, settings.get("font", ""))

    def _of_styles(self, styles: tuple[str | None, ...]) -> Settings:
        if styles not in self._styled:
            levels = [self._inherited(style) for style in styles]
            settings = {name: setting for level in (self._defaults, *levels) for name, setting in level.items()}
            for name in _TOGGLES:
                turns = sum(is_on(level.get(name)) for level in levels)
                settings[name] = "on" if turns % 2 or is_on(self._defaults.get(name)) else "off"
            self._styled[styles] = settings
        return self._styled[styles]

    def _inherited(self, style: str | None) -> Settings:
        settings: Settings = {}
        for _ in range(LONGEST_ANCESTRY):
            if style is None or style not in self._nodes:
                break
            settings = _settings(self._nodes[style]) | settings
            style = value(self._nodes[style], "basedOn")
        return settings


def _settings(node: Node) -> Settings:
    settings = {}
    for setting in (setting for properties in children(node, "rPr") for setting in properties):
        if setting.tag in _NAMES:
            settings[_NAMES[setting.tag]] = setting.get(W + "val", "on")
        elif setting.tag == W + "rFonts" and (font := setting.get(W + "asciiTheme") or setting.get(W + "ascii")):
            settings["font"] = font
    return settings


def _moved(run: Node, position: str) -> int:
    distance = position.removeprefix("-")
    if run is None or not (distance.isdecimal() and len(distance) < 5 and int(distance) >= RAISED):
        return 0
    digits = run.findtext(W + "t", "").strip().lstrip("-−–")
    return 0 if len(digits) > 2 or digits.strip("0123456789") else -1 if position.startswith("-") else 1
