"""How a run is drawn, by the document's defaults, its styles and its own properties."""

import re
from typing import NamedTuple

from lxml.etree import _Element as Node

from ..omissions import HIDDEN, STRUCK, UNSEEN
from . import colours
from .styles import LONGEST_ANCESTRY, W, children, is_on, value

RAISED = 4  # half points by which a few digits are moved off the line to make an exponent or an index

_TOGGLES = ("vanish", "strike")  # each kind of style that sets one of these turns it round
_NAMES = {W + name: name for name in (*_TOGGLES, "dstrike", "vertAlign", "position", "color", "highlight", "sz")}
_EFFECTS = ("}outline", "}shadow", "}emboss", "}imprint", "}textOutline", "}textFill", "}glow")
_SPECKS = ("0", "1", "2")  # sizes in half points
_PROPERTIES = {W + "p": "pPr", W + "tc": "tcPr", W + "tr": "tblPrEx", W + "tbl": "tblPr"}
_SHIFTS = {"superscript": 1, "subscript": -1}

Settings = dict[str, str]


class Look(NamedTuple):
    reason: str = ""  # why the run is left out
    shift: int = 0
    font: str = ""


class Around(NamedTuple):
    """What a paragraph gives its runs."""

    styles: tuple[str | None, ...] = ()  # of its table, and its own
    paper: str = colours.UNKNOWN


class Fonts:
    def __init__(self, root: Node, page_colour: str) -> None:
        self._page_colour = page_colour
        styles = children(root, "style")
        self._nodes = {node.get(W + "styleId"): node for node in styles}
        self._paints = {key for key, node in self._nodes.items() if node.find(f".//{W}shd") is not None}
        defaults = {node.get(W + "type"): node.get(W + "styleId") for node in styles if is_on(node.get(W + "default"))}
        self._default_style = defaults.get("paragraph")
        self._defaults = _settings(None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault"))
        self._styled: dict[tuple[str | None, ...], Settings] = {}
        self._ancestries: dict[str | None, list[str]] = {}

    def around(self, paragraph: Node) -> Around:
        table = next(paragraph.iterancestors(W + "tbl"), None)
        style = value(paragraph, "pPr", "pStyle") or self._default_style
        return Around((value(table, "tblPr", "tblStyle"), style), self._paper(paragraph, style))

    def _paper(self, paragraph: Node, style: str | None) -> str:
        """The colour behind a paragraph. That of a text box, or one that a style may give, counts as unknown."""
        holders = [paragraph, *paragraph.iterancestors(*_PROPERTIES, W + "txbxContent")]
        styles = [style, *(value(node, "tblPr", "tblStyle") for node in holders if node.tag == W + "tbl")]
        if any(name in self._paints for each in styles for name in self._ancestry(each)):
            return colours.UNKNOWN
        for node in holders:
            if node.tag not in _PROPERTIES:
                return colours.UNKNOWN
            if colour := colours.shading(node.find(f"{W}{_PROPERTIES[node.tag]}/{W}shd")):
                return colour
        return self._page_colour

    def look(self, run: Node, around: Around) -> Look:
        settings = self._of_styles((*around.styles, value(run, "rPr", "rStyle"))) | _settings(run)
        is_struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
        reason = HIDDEN if is_on(settings.get("vanish")) else UNSEEN * _is_unseen(settings, around.paper)
        shift = _SHIFTS.get(settings.get("vertAlign", "")) or _moved(run, settings.get("position", ""))
        is_ascii = run is None or run.findtext(W + "t", "")[:1].isascii()
        return Look(reason or STRUCK * is_struck, shift, settings.get("ascii" if is_ascii else "hAnsi", ""))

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
        nodes = (self._nodes[name] for name in reversed(self._ancestry(style)))
        return {name: setting for node in nodes for name, setting in _settings(node).items()}

    def _ancestry(self, style: str | None) -> list[str]:
        """A style and those that it is based on."""
        if style not in self._ancestries:
            names: list[str] = []
            name = style
            while name is not None and name in self._nodes and len(names) < LONGEST_ANCESTRY:
                names.append(name)
                name = value(self._nodes[name], "basedOn")
            self._ancestries[style] = names
        return self._ancestries[style]


def _is_unseen(settings: Settings, paper: str) -> bool:
    highlight = colours.HIGHLIGHTS.get(settings.get("highlight", "none"), colours.UNKNOWN)
    behind = highlight or settings.get("shd") or paper
    is_pale = "effect" not in settings and colours.are_alike(settings.get("color", ""), behind)
    return is_pale or settings.get("sz") in _SPECKS


def _settings(node: Node) -> Settings:
    settings = {}
    for setting in (setting for properties in children(node, "rPr") for setting in properties):
        if setting.tag in _NAMES:
            settings[_NAMES[setting.tag]] = setting.get(W + "val", "on")
        elif setting.tag == W + "shd":
            settings["shd"] = colours.shading(setting)
        elif setting.tag.endswith(_EFFECTS) and is_on(setting.get(W + "val", "on")):
            settings["effect"] = "on"
        elif setting.tag == W + "rFonts":
            low, high = (setting.get(f"{W}{name}Theme") or setting.get(W + name) for name in ("ascii", "hAnsi"))
            settings |= {name: font for name, font in (("ascii", low), ("hAnsi", high or low)) if font}
    return settings


def _moved(run: Node, position: str) -> int:
    distance = re.fullmatch(r"-?(\d{1,4}(?:\.\d+)?)(pt)?", position)
    if run is None or not distance or float(distance[1]) * (2 if distance[2] else 1) < RAISED:
        return 0
    digits = run.findtext(W + "t", "").strip().lstrip("-−–")
    return 0 if len(digits) > 2 or digits.strip("0123456789") else -1 if position.startswith("-") else 1
