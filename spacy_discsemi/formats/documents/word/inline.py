"""What one paragraph shows: its runs, symbols, fields and equations, and what is anchored in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Node

from ..omissions import HIDDEN, NOTE_MARKS, READINGS, UNSEEN
from ..runs import APART, Run
from ..symbols import UNKNOWN, in_font, symbol
from .equations import STRUCTURES, M, equation
from .fonts import Around, Fonts, Look
from .styles import W, children, is_on, value

DELETED = "tracked deletions"
VERSIONS = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"

_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_TEXT = frozenset((W + "t", W + "delText", M + "t"))
_REASONS = {W + "del": DELETED, W + "moveFrom": DELETED, W + "rt": READINGS}
_PROPERTIES = frozenset((W + "pPr", W + "rPr", W + "sdtPr"))
_SIGNS = {W + "tab": " ", W + "ptab": " ", W + "cr": "\n", W + "noBreakHyphen": "-"}
_ANCHORED = frozenset((W + "drawing", W + "pict", W + "object", W + "txbxContent"))
_NOTES = frozenset((W + "footnoteReference", W + "endnoteReference"))
_SYMBOL_FIELD = re.compile(r'SYMBOL\s+(\d{1,6}|0x[\dA-F]{1,5})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_BUTTON_FIELD = re.compile(r"(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.IGNORECASE)
_DRAWN_FIELD = re.compile(r"(?:EQ|LISTNUM|AUTONUM(?:LGL|OUT)?)\b", re.IGNORECASE)


@dataclass
class _Field:
    start: Node
    code: list[str] = field(default_factory=list)
    result: int | None = None  # where it begins among the runs


@dataclass
class Inline:
    fonts: Fonts
    runs: list[Run] = field(default_factory=list)
    anchored: list[Node] = field(default_factory=list)  # text boxes, pictures and other objects
    notes: list[Node] = field(default_factory=list)  # the references that show
    _fields: list[_Field] = field(default_factory=list)
    _around: Around = field(default_factory=Around)

    def read(self, paragraph: Node) -> None:
        self._around = self.fonts.around(paragraph)
        self._read(paragraph, Look())

    def _read(self, node: Node, look: Look) -> None:
        for child in shown_children(node):
            tag = child.tag
            if tag in (W + "r", M + "r"):
                own = self.fonts.look(child, self._around)
                self._read(child, own._replace(reason=look.reason or own.reason))
            elif tag in _REASONS:
                self._read(child, look._replace(reason=_REASONS[tag]))
            elif tag in STRUCTURES:
                self._add(equation(child, lambda part: self._text_in(part, look)), look._replace(shift=0))
            elif tag in (W + "fldChar", W + "instrText", W + "fldSimple"):
                self._field(child, look)
            elif tag in _ANCHORED or tag in _NOTES:
                self._anchor(child, look)
            elif (text := _text(child, look.font)) is not None:
                self._add(text, look)
            elif tag not in _PROPERTIES:
                self._read(child, look)

    def _add(self, text: str, look: Look) -> None:
        if not self._fields or self._fields[-1].result is not None:
            self.runs.append(Run(text, look.shift, look.reason))
        else:
            self._fields[-1].code.append(text)

    def _text_in(self, part: Node, look: Look) -> str:
        """Of an equation. Only what is left out stays among the runs."""
        start = len(self.runs)
        self._read(part, look)
        inner = self.runs[start:]
        self.runs[start:] = [run for run in inner if run.reason]
        return "".join(run.text for run in inner if not run.reason)

    def _anchor(self, node: Node, look: Look) -> None:
        is_hidden = any(is_on(name.get("hidden")) for name in node.iterfind("*/{*}docPr"))
        if look.reason not in ("", UNSEEN) or is_hidden:  # the colour and size of its run do not touch it
            self.runs.append(Run("…", reason=look.reason or HIDDEN))
        elif node.tag in _NOTES:
            self.notes.append(node)
            self.runs.append(Run("…", reason=NOTE_MARKS))
        else:
            self.anchored.append(node)

    def _field(self, node: Node, look: Look) -> None:
        """A field is its code, which does not show, and mostly a result. Either may hold other fields."""
        step = node.get(W + "fldCharType")
        if node.tag == W + "fldSimple":
            start = len(self.runs)
            self._read(node, look)
            if len(self.runs) == start:
                self._add(_drawn(_Field(node, [node.get(W + "instr", "")]), look.font), look)
        elif step == "begin":
            self._fields.append(_Field(node))
        elif self._fields and step is None:
            self._fields[-1].code.append(node.text or "")
        elif self._fields and step == "separate":
            is_in_code = len(self._fields) > 1 and self._fields[-2].result is None
            self._fields[-1].result = None if is_in_code else len(self.runs)
        elif self._fields:
            ended = self._fields.pop()
            if ended.result in (None, len(self.runs)):
                self._add(_drawn(ended, look.font), look)


def shown_children(node: Node) -> Iterator[Node]:
    """Of several versions for different programs, the first."""
    return iter(node[:1] if node.tag == VERSIONS else node)


def _text(node: Node, font: str) -> str | None:
    if node.tag in _TEXT:
        return in_font((node.text or "").replace("\n", " "), font)
    if node.tag == W + "br":
        return "\n" if node.get(W + "type", "textWrapping") == "textWrapping" else " "
    if node.tag in (W + "sym", _EMOJI + "symEx"):
        code = node.get(W + "char") or node.get(_EMOJI + "char", "")
        return symbol(int(code, 16), node.get(W + "font", font)) if re.fullmatch(r"[\da-fA-F]{1,8}", code) else UNKNOWN
    return _SIGNS.get(node.tag)


def _drawn(found: _Field, font: str) -> str:
    """What Word draws for a field that stores no result."""
    code = "".join(found.code).strip()
    if (box := found.start.find(f"{W}ffData/{W}checkBox")) is not None:
        return ("☒" if is_on(value(box, "checked") or value(box, "default")) else "☐") + APART
    if (menu := found.start.find(f"{W}ffData/{W}ddList")) is not None:
        entries = {str(number): entry.get(W + "val", "") for number, entry in enumerate(children(menu, "listEntry"))}
        return entries.get(value(menu, "result") or value(menu, "default") or "0", "")
    if sign := _SYMBOL_FIELD.match(code):
        return symbol(int(sign[1], 10 if sign[1].isdecimal() else 16), sign[2] or font)
    if button := _BUTTON_FIELD.match(code):
        return button[1]
    return UNKNOWN if _DRAWN_FIELD.match(code) else ""
