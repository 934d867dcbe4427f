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
_LENGTH = re.compile(r"-?\d{0,9}\.?\d{1,9}(?=[a-z%]|$)")
_FAR_OFF = re.compile(r"-\d{3,}(?:\.\d+)?r?em|-(?:999|\d{4,})(?:\.\d+)?p[xt]")
_NO_AREA = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_NOTE_LINK = re.compile(r"footnote|endnote|noteref|fnref", re.IGNORECASE)
_SHIFTS = {"sup": 1, "super": 1, "sub": -1}
_EDGES = {"top": 1, "text-top": 1, "bottom": -1, "text-bottom": -1}


def shift(node: Node, style: Style) -> int:
    """1 for an element above the line, and -1 below it. Only a few digits count if they are merely moved there."""
    position = style.get("font-variant-position") or style.get("vertical-align", "")
    if named := _SHIFTS.get(node.tag) or _SHIFTS.get(position):
        return named
    if not style or len(node) or not re.fullmatch(r"[-−–+]?\d{1,2}", (node.text or "").strip()):
        return 0
    moved = _direction(style.get("bottom", "")) or -_direction(style.get("top", ""))
    is_small = "font-size" in style or node.tag == "small"
    return _direction(position) or _EDGES.get(position, 0) * is_small or moved * (style.get("position") == "relative")


def _direction(length: str) -> int:
    """A pixel or so only aligns two fonts."""
    if not (number := _LENGTH.match(length)):
        return 0
    least = 0.2 if length.endswith(("em", "ex")) else 20 if length.endswith("%") else 2
    return (float(number[0]) >= least) - (float(number[0]) <= -least)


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
    if _is_off_screen(style) and not _stands_for_a_sign(node):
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
    is_flat = any(is_zero(style.get(name, "")) for name in ("height", "max-height", "width", "max-width"))
    is_unseen = is_zero(style.get("opacity", "")) or (is_flat and style.get("overflow") == "hidden")
    return is_unseen and "animation" not in style


def _is_off_screen(style: Style) -> bool:
    is_placed = style.get("position") in ("absolute", "fixed")
    is_away = any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top"))
    is_clipped = any(_NO_AREA.fullmatch(style.get(name, "")) for name in ("clip", "clip-path"))
    return (is_placed and (is_away or is_clipped)) or bool(_FAR_OFF.fullmatch(style.get("text-indent", "")))


def _stands_for_a_sign(node: Node) -> bool:
    """Words for screen readers are all that a drawn formula, or the icon in a cell or button, has of text."""
    parent = node.getparent()
    is_alone = not ((parent.text or "") + (node.tail or "")).strip()
    return node.find("math") is not None or (is_alone and parent.tag in ("td", "th", "button", "a"))


def _is_note_mark(node: Node) -> bool:
    """A link to a footnote, back from one, or to the heading that holds it."""
    if node.tag != "a" or not node.get("href", "").startswith("#"):
        return False
    raised = node.getparent().tag == "sup" or node.find("sup") is not None
    raised = raised or bool(_NOTE_LINK.search(f"{node.get('class')} {node.get('role')} {node.get('id')}"))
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
    is_icon = node.tag == "svg" or not (len(node) or (node.text or "").strip())
    if is_icon and (in_cell or node.get("role") == "img"):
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
