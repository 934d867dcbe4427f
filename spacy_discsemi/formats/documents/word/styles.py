"""What styles and lists make of a paragraph. Word stores no numbers, so they are counted here."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from lxml.etree import _Element as Node

from ..markdown import BULLET, numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
LEVELS = 9  # of a list or an outline
LONGEST_ANCESTRY = 20  # of a style

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def children(node: Node, name: str) -> list[Node]:
    return [] if node is None else node.findall(W + name)


def value(node: Node, *names: str) -> str | None:
    """The `val` of the element at that path, which is "true" if it has none, or None without such an element."""
    for name in names:
        node = None if node is None else next(node.iterchildren(W + name), None)
    return None if node is None else node.get(W + "val", "true")


def is_on(setting: str | None) -> bool:
    return setting in ("true", "1", "on")


def integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


@dataclass(frozen=True)
class TextStyle:
    """A paragraph's properties, its own or inherited."""

    style: str = ""
    outline: int = LEVELS  # 0 for the highest heading, LEVELS for body text
    list_id: str | None = None
    list_level: int | None = None
    quoted: bool = False

    def under(self, node: Node) -> "TextStyle":
        """With the properties that a paragraph or a style sets."""
        level = value(node, "pPr", "numPr", "ilvl")
        return replace(
            self,
            outline=integer(value(node, "pPr", "outlineLvl"), self.outline),
            list_id=value(node, "pPr", "numPr", "numId") or self.list_id,
            list_level=self.list_level if level is None else min(integer(level, 0), LEVELS - 1),
        )


class Styles:
    def __init__(self, root: Node) -> None:
        self._nodes = {node.get(W + "styleId"): node for node in children(root, "style")}
        self._formats: dict[str, TextStyle] = {}

    def of(self, paragraph: Node) -> TextStyle:
        return self.named(value(paragraph, "pPr", "pStyle") or "").under(paragraph)

    def named(self, style: str, ancestry: int = 0) -> TextStyle:
        if style not in self._formats:
            node = self._nodes.get(style)
            parent = value(node, "basedOn")
            inherited = self.named(parent, ancestry + 1) if parent and ancestry < LONGEST_ANCESTRY else TextStyle()
            name = (value(node, "name") or style).lower()
            if heading := re.fullmatch(r"heading ?([1-9])|title", name):
                inherited = replace(inherited, outline=int(heading[1] or 1) - 1)
            quoted = inherited.quoted or name in ("quote", "intense quote", "quotations", "block quotation")
            self._formats[style] = replace(inherited, style=style, quoted=quoted).under(node)
        return self._formats[style]


@dataclass(frozen=True)
class _Level:
    form: str = "decimal"
    pattern: str = ""  # such as "%1.%2"
    start: int = 1
    style: str | None = None
    restart_after: int = LEVELS  # it starts again after an item of any of so many highest levels
    arabic: bool = False  # shows the higher levels in digits too


def _levels(parents: list[Node]) -> dict[int, _Level]:
    return {
        integer(node.get(W + "ilvl"), 0): _Level(
            value(node, "numFmt") or "decimal",
            (value(node, "lvlText") or "")[:200],
            integer(value(node, "start"), 0),
            value(node, "pStyle"),
            integer(value(node, "lvlRestart"), LEVELS),
            is_on(value(node, "isLgl")),
        )
        for parent in parents
        for node in children(parent, "lvl")[:LEVELS]
    }


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]  # lists of one definition count together
    restarts: dict[int, int]  # the numbers that this list sets when it first reaches a level


class Numbering:
    def __init__(self, root: Node, styles: Styles) -> None:
        definitions = {node.get(W + "abstractNumId"): node for node in children(root, "abstractNum")}
        lists = {node.get(W + "numId"): node for node in children(root, "num")}
        counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._lists: dict[str | None, _List] = {}
        for list_id, node in lists.items():
            key = value(node, "abstractNumId")
            if linked := value(definitions.get(key), "numStyleLink"):
                key = value(lists.get(styles.named(linked).list_id), "abstractNumId")
            overrides = children(node, "lvlOverride")
            starts = {integer(item.get(W + "ilvl"), 0): value(item, "startOverride") for item in overrides}
            restarts = {level: integer(start, 1) for level, start in starts.items() if start}
            self._lists[list_id] = _List(_levels([definitions.get(key), *overrides]), counts[key], restarts)

    def count(self, paragraph: TextStyle) -> tuple[str, int]:
        """Count a paragraph, and return its marker and its depth, which is 0 outside lists."""
        found = self._lists.get(paragraph.list_id)
        if found is None:
            return "", 0
        at = paragraph.list_level
        if at is None:
            at = next((i for i, level in found.levels.items() if level.style == paragraph.style), 0)
        if at not in found.levels:
            return "", 0
        for i, level in found.levels.items():
            if i < at:
                found.counts.setdefault(i, level.start)
            elif i == at:
                following = found.counts.get(i, level.start - 1) + 1
                found.counts[i] = found.restarts.pop(i, following)
            elif at < level.restart_after:
                found.counts.pop(i, None)
        return _marker(found, found.levels[at]), at + 1


def _marker(found: _List, level: _Level) -> str:
    def number(place: re.Match[str]) -> str:
        at = int(place[1]) - 1
        form = found.levels.get(at, level).form
        return _shown(found.counts.get(at, 1), "decimal" if level.arabic else form)

    return BULLET if level.form == "bullet" else " ".join(re.sub(r"%([1-9])", number, level.pattern).split())


def _shown(number: int, form: str) -> str:
    if form in ("none", "bullet"):
        return ""
    if form == "decimalZero":
        return f"{number:02}"
    if form.endswith("Letter") and 0 < number < 800:  # Word goes on from z with aa, bb, cc
        repeats, letter = divmod(number - 1, 26)
        return numeral(letter + 1, _NUMERALS.get(form, "a")) * (repeats + 1)
    return numeral(number, _NUMERALS.get(form, "1"))
