"""What single elements show: nothing, or something other than the text in them."""

import re

from lxml.etree import _Element as Node

from .. import formulas
from ..omissions import HIDDEN, NOTE_MARKS, PICTURES, READINGS, UNREAD
from .css import Style

_NO_TEXT = frozenset("datalist defs desc metadata noembed noframes rp script style symbol template title".split())
_EMBEDDED = frozenset("audio canvas embed iframe object video".split())
_NOTE_MARK = re.compile(r"\[?\w{1,3}\]?|[¶§#↩\ufe0e*†]+")
_FILE_NAME = re.compile(r"\S+\.(?:png|jpe?g|gif|svg|webp)", re.IGNORECASE)
_ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")


def is_zero(length: str) -> bool:
    return bool(_ZERO.fullmatch(length))


def has_no_words(node: Node) -> bool:
    """Code, or KaTeX's drawing of the formula that stands before it."""
    return node.tag in _NO_TEXT or node.get("class") == "katex-html"


def why_left_out(node: Node, style: Style, *, has_scripts: bool) -> str:
    """The reason why an element is left out with all that it holds, if it is."""
    if node.tag in ("html", "body"):  # hidden only until a script has run
        return ""
    if _is_hidden(node, style) or (_is_faded(style) and not has_scripts):
        return HIDDEN
    if node.tag in _EMBEDDED:
        return UNREAD
    if node.tag == "img" and node.get("alt") != "" and not _alt(node):
        return PICTURES
    return READINGS if node.tag == "rt" else NOTE_MARKS if _is_note_mark(node) else ""


def _is_hidden(node: Node, style: Style) -> bool:
    is_closed = node.tag == "dialog" and node.get("open") is None
    is_hidden = is_closed or node.get("hidden") not in (None, "until-found")
    return style.get("display", "none" if is_hidden else "") == "none"


def _is_faded(style: Style) -> bool:
    """Transparent, or folded to no height. A script would most likely bring such text in."""
    is_flat = any(is_zero(style.get(name, "")) for name in ("height", "max-height"))
    is_unseen = is_zero(style.get("opacity", "")) or (is_flat and style.get("overflow") == "hidden")
    return is_unseen and "animation" not in style


def _is_note_mark(node: Node) -> bool:
    """A link to a footnote, back from one, or to the heading that holds it."""
    if node.tag != "a" or not node.get("href", "").startswith("#"):
        return False
    raised = node.getparent().tag == "sup" or node.find("sup") is not None
    text = "".join(node.itertext()).strip()
    return bool(_NOTE_MARK.fullmatch(text)) and (raised or (text[0] in "¶#↩" and not text[-1].isalnum()))


def replacement(node: Node, *, in_cell: bool) -> str | None:
    """The words of a picture, a form's field or a formula. None for an element that shows its own text."""
    if node.tag == "img":
        return _alt(node)
    if node.tag == "input":
        return _entered(node)
    if node.tag == "select":
        options = list(node.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        shown = chosen if node.get("multiple") is not None else chosen[-1:] or options[:1]
        return ", ".join(option.get("label") or "".join(option.itertext()) for option in shown)
    if node.tag == "math":
        return _formula(node)
    if in_cell and (node.tag == "svg" or not (len(node) or (node.text or "").strip())):  # an icon
        return node.get("aria-label") or node.findtext("title") or (node.tag != "td" and node.get("title")) or None
    return None


def _alt(node: Node) -> str:
    words = node.get("alt", "").strip()
    return "" if _FILE_NAME.fullmatch(words) else words


def _entered(field: Node) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if field.get("checked") is None else "☒"
    if kind == "image":
        return _alt(field)
    return "" if kind in ("hidden", "password", "file", "range", "color") else field.get("value", "")


def _formula(node: Node) -> str:
    """MathML on one line."""
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if node.tag == "mtable":
        return formulas.matrix(map(_formula, row) for row in node)
    parts = [_formula(child) for child in node]
    match node.tag, parts:
        case "mfrac", [above, below]:
            return f"{above}; {below}" if is_zero(node.get("linethickness", "")) else formulas.fraction(above, below)
        case "msup" | "mover", [base, above]:
            return formulas.scripted(base, above=above)
        case "msub" | "munder" | "msubsup" | "munderover", [base, *scripts]:
            return formulas.scripted(base, *scripts[:2])
        case "mroot", [base, degree]:
            return formulas.root(base, degree)
        case "msqrt", _:
            return formulas.root("".join(parts))
        case "mfenced", _:
            return node.get("open", "(") + node.get("separators", ",")[:1].join(parts) + node.get("close", ")")
        case "mspace", _:
            return " "
    own = re.sub("[\u2061-\u2064]", " ", (node.text or "").strip(" \t\r\n"))  # operators that show as a gap
    return own + "".join(part + (child.tail or "").strip() for part, child in zip(parts, node, strict=True))
