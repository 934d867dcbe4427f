"""The blocks of a page, gathered in one walk over its tree."""

import re
from dataclasses import dataclass, field, replace

from lxml.etree import _Element as Node
from lxml.etree import iterwalk

from ..markdown import BULLET, Element, numeral, tidy
from ..omissions import HIDDEN, PICTURES, STRUCK, UNREAD, UNSEEN, Omission
from ..runs import APART, Run, joined
from ..symbols import in_font
from . import shown
from .colours import UNKNOWN, Colours
from .css import Style, is_styled_elsewhere, styles
from .main_text import HEADINGS, Found, Zone, zone_of
from .tables import Table, integer, name_parts

_LISTS = frozenset(("ul", "ol", "menu"))
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main nav noscript p pre section summary table td th tr".split()
).union(HEADINGS, _LISTS)
_SET_APART = frozenset("button label text textarea".split())
_SPECK = re.compile(r"(?:0?\.\d+|1(?:\.0+)?)p[xt]")


@dataclass
class _Counter:
    style: str  # a numeral's style, or BULLET
    number: int = 1
    step: int = 1

    def marker(self, item: Node) -> str:
        if self.style == BULLET:
            return BULLET
        number = integer(item.get("value"), self.number)
        self.number = number + self.step
        return numeral(number, item.get("type", self.style)) + "."


def _counter(node: Node, css: Style) -> _Counter:
    if node.tag != "ol":
        return _Counter(BULLET)
    style = node.get("type", "1")
    if named := re.search(r"(lower|upper)-(alpha|latin|roman)", css.get("list-style-type", "")):
        style = "i" if named[2] == "roman" else "a"
        style = style.upper() if named[1] == "upper" else style
    if node.get("reversed") is None:
        return _Counter(style, integer(node.get("start"), 1))
    return _Counter(style, integer(node.get("start"), len(node.findall("li"))), -1)


@dataclass(frozen=True)
class _Look:
    """How the elements around a piece of text draw it."""

    struck: bool = False
    invisible: bool = False
    too_small: str = ""  # the reason, if it is
    shift: int = 0
    font: str = ""
    colours: Colours = field(default_factory=Colours)

    def inside(self, node: Node, style: Style, *, is_styled_elsewhere: bool) -> "_Look":
        may_differ = is_styled_elsewhere and (node.tag in _BLOCKS or node.get("class") or node.get("id"))
        size, visibility = style.get("font-size", "inherit"), style.get("visibility", "inherit")
        is_relative = size == "inherit" or re.fullmatch(r"[\d.]+(?:em|%)", size) is not None
        too_small = HIDDEN if shown.is_zero(size) else UNSEEN if _SPECK.fullmatch(size) and node.tag != "html" else ""
        return _Look(
            self.struck or node.tag == "del" or "line-through" in style.get("text-decoration", ""),
            self.invisible if visibility == "inherit" or node.tag in ("html", "body") else visibility != "visible",
            too_small or (self.too_small if is_relative and node.tag != "table" else ""),
            0 if node.tag in _BLOCKS else shown.shift(node, style) or self.shift,
            (style.get("font-family") or node.get("face") or self.font).split(",")[0].strip("'\" "),
            (UNKNOWN if may_differ else self.colours).inside(node, style),
        )

    def run(self, text: str) -> Run:
        unseen = HIDDEN if self.invisible else self.too_small or UNSEEN * self.colours.hide_text
        reason = unseen or STRUCK * self.struck
        return Run(in_font(text, self.font), self.shift, reason)


@dataclass(frozen=True)
class _Context:
    """What the elements around a piece of text make of it."""

    zone: Zone = "body"
    sectioned: bool = False
    heading: int = 0
    counter: _Counter | None = None
    depth: int = 0
    quoted: bool = False
    linked: bool = False
    preformatted: bool = False
    code: bool = False

    def inside(self, node: Node, style: Style) -> "_Context":
        tag = node.tag
        if tag == "button" or (tag == "a" and node.get("href") is not None):
            return replace(self, linked=True)
        if tag not in _BLOCKS:
            return self
        zone = zone_of(node, self.zone, sectioned=self.sectioned)
        inner = replace(self, zone=zone, heading=HEADINGS.get(tag, 0 if tag == "p" else self.heading))
        if tag in ("main", "article", "section") or node.get("role") == "main":
            return replace(inner, sectioned=True)
        if tag in _LISTS:
            return replace(inner, counter=_counter(node, style), depth=self.depth + 1)
        if tag == "pre":
            marked = node.find("code") is not None or "highlight" in node.getparent().get("class", "")
            return replace(inner, preformatted=True, code=marked)
        return replace(inner, quoted=True) if tag == "blockquote" else inner


class Page:
    def __init__(self, root: Node) -> None:
        self.found: list[Found] = []
        self.left_out: list[Omission] = []
        self._styles = styles(root)
        name_parts(root, self._styles)
        self._is_styled_elsewhere = is_styled_elsewhere(root)
        self._has_scripts = root.find(".//script") is not None
        self._contexts, self._looks = [_Context()], [_Look()]
        self._tables: list[Table] = []
        self._runs: list[Run] = []
        self._linked: set[bool] = set()  # whether the open block has words in links, and words outside them
        self._marker = ""  # waits for the item's first block
        self._line = 1
        self._walk(root)

    def _walk(self, root: Node) -> None:
        walk, skipped = iterwalk(root, events=("start", "end")), None
        for event, node in walk:
            style = self._styles.get(node, {})
            if event == "end":
                if node is not skipped:
                    self._leave(node, style)
                self._add(node.tail)
            elif self._is_left_out(node, style):
                skipped = node
                walk.skip_subtree()
            else:
                self._enter(node, style)
                words = shown.replacement(node, in_cell=bool(self._tables))
                self._add(node.text if words is None else APART + words + APART)
                if words is not None:
                    walk.skip_subtree()
        self._end_block()

    def _is_left_out(self, node: Node, style: Style) -> bool:
        if shown.has_no_words(node):
            return True
        reason = shown.why_left_out(node, style, has_scripts=self._has_scripts)
        if reason and (reason in (PICTURES, UNREAD) or any(map(_has_words, node.itertext()))):
            self.left_out.append(Omission(reason, f"line {node.sourceline}"))
        return bool(reason)

    def _enter(self, node: Node, style: Style) -> None:
        context = self._contexts[-1]
        if node.tag in _BLOCKS:
            self._end_block()
            self._line = node.sourceline
        if node.tag == "br":
            self._runs.append(Run("\n"))
        elif node.tag == "li":
            self._marker = context.counter.marker(node) if context.counter else BULLET
        elif node.tag == "table":
            self._tables.append(Table(node, len(self.found)))
        elif self._tables:
            self._tables[-1].enter(node, len(self.found))
        self._contexts.append(context.inside(node, style))
        self._looks.append(self._looks[-1].inside(node, style, is_styled_elsewhere=self._is_styled_elsewhere))
        self._add(self._edge(node, style) + "“" * (node.tag == "q") + style.get("before", ""))

    def _leave(self, node: Node, style: Style) -> None:
        self._add(style.get("after", "") + "”" * (node.tag == "q") + self._edge(node, style))
        if node.tag in _BLOCKS:
            self._end_block()
        if node.tag == "li":
            self._marker = ""
        elif node.tag == "table":
            self._tables.pop().arrange(self.found)
        elif self._tables:
            self._tables[-1].leave(node, len(self.found))
        self._contexts.pop()
        self._looks.pop()

    def _edge(self, node: Node, style: Style) -> str:
        """A gap around an element that is drawn as a box of its own."""
        around = self._styles.get(node.getparent(), {}).get("display", "")
        is_box = style.get("display", "").startswith(("block", "flex", "grid", "list", "table"))
        return APART if is_box or node.tag in _SET_APART or around.endswith(("flex", "grid")) else ""

    def _add(self, text: str | None) -> None:
        if not text:
            return
        context = self._contexts[-1]
        run = self._looks[-1].run(text if context.preformatted else text.replace("\n", " "))
        self._runs.append(run)
        if not run.reason and _has_words(text):
            self._linked.add(context.linked)

    def _end_block(self) -> None:
        context, text = self._contexts[-1], joined(self._runs, f"line {self._line}", self.left_out)
        parts = [text.strip("\n").rstrip()] if context.code else map(tidy, re.split(r"\n\s*\n", text))
        for part in filter(None, parts):
            element = Element(part, marker=self._marker, depth=context.depth, quoted=context.quoted)
            if context.code:
                element.kind = "code"
            elif context.heading:
                element.kind, element.level = "heading", context.heading
            self.found.append(Found(element, context.zone, self._linked == {True}, self._line))
            self._marker = ""
        self._runs, self._linked = [], set()


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
