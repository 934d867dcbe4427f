"""A web page's main text as Markdown. Nothing is fetched, and no script or style sheet is run."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from bs4.dammit import EncodingDetector
from lxml.etree import _Element as Node

from ... import limits
from ...errors import DiscsemiError, FileError
from ...files import ENCODING, codec_of, decode_text, encoded_as
from .markdown import BULLET, Content, Element, numeral, table_row, tidy

_UNSEEN = frozenset(
    "annotation audio canvas datalist del dialog iframe noembed noframes rp rt script select style svg template "
    "textarea title video".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = frozenset(("ul", "ol", "menu"))
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main nav noscript p pre section summary table td th tr".split()
).union(_HEADINGS, _LISTS)
_CONTROLS = frozenset("menu menubar nav navigation noscript search toolbar".split())
_FRAME = frozenset("aside complementary contentinfo footer".split())
_FRAME_NAME = re.compile(r"(?:(?:site|page|main|top)[-_]?)?(?:footer|sidebar|nav|navbar|navigation|menu)|breadcrumbs?")
_COOKIE_NAME = re.compile(r"cookie[-_]?(?:banner|bar|consent|notice)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[?\w{1,3}\]?|[¶§#↩\ufe0e*†]+")
_SENTENCE_END = re.compile(r"[.!?;:…。！？]\W{0,3}$")

Zone = Literal["main", "body", "header", "frame"]  # the frame is a site's menus, sidebars and footer


def read(data: bytes, path: Path) -> Content:
    check_size(path, len(data))
    with encoded_as(web_codec(EncodingDetector.find_declared_encoding(data[:4096], is_html=True))):
        markup = decode_text(data, path)
    return Content(html_blocks(markup, path))


def web_codec(declared: str | None) -> str:
    """The codec that a page or message means, or else the user's. On the web, Latin-1 stands for Windows-1252."""
    try:
        codec = codec_of(declared or "ascii")
    except DiscsemiError:
        codec = "ascii"
    return {"ascii": ENCODING.get(), "iso8859-1": "cp1252"}.get(codec, codec)


def check_size(path: Path, size: int) -> None:
    if size > limits.MARKUP:
        raise FileError(path, f"has more than {limits.MARKUP >> 20} MiB of markup. Split it.")


def html_blocks(markup: str, path: Path) -> list[Element]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # The parser stops reading at the closing tags, where browsers go on.
    markup = re.sub(r"</(?:body|html)\s{0,9}>", "", markup, flags=re.IGNORECASE)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if errors := parser.error_log.filter_from_fatals():
        raise FileError(path, "the HTML is nested too deeply or damaged. Save it again from a browser.", errors[0].line)
    if root is None:
        return []
    page = _Page()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, node in walk:
        unseen = _is_unseen(node)
        if event == "start" and unseen:
            walk.skip_subtree()
        elif event == "start":
            page.enter(node)
        elif unseen:
            page.add(node.tail)
        else:
            page.leave(node)
    page.end_block()
    return list(_main_text(page.found))


def _is_unseen(node: Node) -> bool:
    """Whether a node is no part of the text: code, hidden content, or a link to a footnote or to a heading itself."""
    if node.tag in ("html", "body"):
        return False
    if node.tag in _UNSEEN or node.get("hidden") in ("", "hidden") or _HIDING_STYLE.search(node.get("style", "")):
        return True
    if node.tag == "button":
        return node.getparent().tag not in ("p", *_HEADINGS)
    if node.tag != "a" or not node.get("href", "").startswith("#"):
        return False
    raised = node.getparent().tag == "sup" or node.find("sup") is not None
    text = "".join(node.itertext()).strip()
    return bool(_NOTE_MARK.fullmatch(text)) and (raised or text[0] in "¶#↩")


@dataclass
class _Counter:
    style: str  # a numeral's style, or BULLET
    number: int = 1
    step: int = 1

    def marker(self, item: Node) -> str:
        if self.style == BULLET:
            return BULLET
        number = _integer(item.get("value"), self.number)
        self.number = number + self.step
        return numeral(number, item.get("type", self.style)) + "."


def _counter(node: Node) -> _Counter:
    if node.tag != "ol":
        return _Counter(BULLET)
    named = re.search(r"(lower|upper)-(alpha|latin|roman)", node.get("style", ""))
    style = node.get("type", "1")
    if named:
        style = "i" if named[2] == "roman" else "a"
        style = style.upper() if named[1] == "upper" else style
    if node.get("reversed") is None:
        return _Counter(style, _integer(node.get("start"), 1))
    return _Counter(style, _integer(node.get("start"), len(node.findall("li"))), -1)


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?\d{1,9}\s*", value) else default


@dataclass(frozen=True)
class _Context:
    """What the elements around a piece of text make of it."""

    zone: Zone = "body"
    sectioned: bool = False  # there a header, footer or aside belongs to the text, not to the site
    heading: int = 0
    counter: _Counter | None = None
    depth: int = 0
    quoted: bool = False
    linked: bool = False
    preformatted: bool = False
    code: bool = False


def _inside(node: Node, outer: _Context) -> _Context:
    tag, role = node.tag, node.get("role", "")
    if tag == "a":
        return replace(outer, linked=node.get("href") is not None)
    if tag not in _BLOCKS:
        return outer
    inner = replace(outer, zone=_zone(node, outer), heading=_HEADINGS.get(tag, 0 if tag == "p" else outer.heading))
    if tag in ("main", "article", "section") or role == "main":
        return replace(inner, sectioned=True)
    if tag in _LISTS:
        return replace(inner, counter=_counter(node), depth=outer.depth + 1)
    if tag == "pre":
        marked = node.find("code") is not None or "highlight" in node.getparent().get("class", "")
        return replace(inner, preformatted=True, code=marked)
    return replace(inner, quoted=True) if tag == "blockquote" else inner


def _zone(node: Node, outer: _Context) -> Zone:
    kinds = {node.tag, node.get("role", "")}
    names = f"{node.get('id', '')} {node.get('class', '')}".lower().split()
    if "main" in kinds:
        return "main"
    if node.tag == "body" or node.tag in _HEADINGS:
        return outer.zone
    if kinds & _CONTROLS or any(_COOKIE_NAME.fullmatch(name) for name in names):
        return "frame"
    if outer.sectioned or node.tag == "section" or _is_between_paragraphs(node):
        return outer.zone
    if kinds & _FRAME or any(_FRAME_NAME.fullmatch(name) for name in names):
        return "frame"
    return "header" if kinds & {"header", "banner"} and outer.zone == "body" else outer.zone


def _is_between_paragraphs(node: Node) -> bool:
    return all(other is not None and other.tag in ("p", *_HEADINGS) for other in (node.getprevious(), node.getnext()))


class _Found(NamedTuple):
    element: Element
    zone: Zone
    is_link: bool  # all its words are in links


@dataclass
class _Page:
    """Gathers blocks during one walk over the tree."""

    found: list[_Found] = field(default_factory=list)
    contexts: list[_Context] = field(default_factory=lambda: [_Context()])
    pieces: list[str] = field(default_factory=list)
    linked: int = 0  # letters of the open block in links
    unlinked: int = 0
    marker: str = ""  # waits for the item's first block
    rows: list[list[int]] = field(default_factory=list)  # for each open row, where in `found` its cells begin

    def enter(self, node: Node) -> None:
        context = self.contexts[-1]
        if node.tag in _BLOCKS:
            self.end_block()
        if node.tag == "br":
            self.pieces.append("\n")
        elif node.tag == "li":
            self.marker = context.counter.marker(node) if context.counter else BULLET
        elif node.tag == "tr":
            self.rows.append([])
        elif node.tag in ("td", "th") and self.rows:
            self.rows[-1].append(len(self.found))
        self.contexts.append(_inside(node, context))
        self.add(node.text)

    def leave(self, node: Node) -> None:
        if node.tag in _BLOCKS:
            self.end_block()
        if node.tag == "li":
            self.marker = ""
        elif node.tag == "tr":
            self._end_row(self.rows.pop())
        self.contexts.pop()
        self.add(node.tail)

    def add(self, text: str | None) -> None:
        context = self.contexts[-1]
        if text:
            self.pieces.append(text if context.preformatted else text.replace("\n", " "))
            letters = sum(map(str.isalnum, text))
            self.linked += letters if context.linked else 0
            self.unlinked += 0 if context.linked else letters

    def end_block(self) -> None:
        context, text = self.contexts[-1], "".join(self.pieces)
        parts = [text.strip("\n").rstrip()] if context.code else map(tidy, re.split(r"\n\s*\n", text))
        for part in filter(None, parts):
            element = Element(part, marker=self.marker, depth=context.depth, quoted=context.quoted)
            if context.code:
                element.kind = "code"
            elif context.heading:
                element.kind, element.level = "heading", context.heading
            self.found.append(_Found(element, context.zone, is_link=self.linked > 0 and not self.unlinked))
            self.marker = ""
        self.pieces, self.linked, self.unlinked = [], 0, 0

    def _end_row(self, starts: list[int]) -> None:
        if not starts or not 0 < len(self.found) - starts[0] <= len(starts):
            return
        held = self.found[starts[0] :]
        bounds = zip(starts, [*starts[1:], len(self.found)], strict=True)
        row = table_row([[found.element for found in self.found[start:end]] for start, end in bounds])
        if len(row) == 1 and all(found.zone == held[0].zone for found in held):
            self.found[starts[0] :] = [_Found(row[0], held[0].zone, all(found.is_link for found in held))]


def _main_text(found: list[_Found]) -> Iterator[Element]:
    """A page's marks are believed only while they leave most of its prose, for a tag may be left open or misused."""
    prose: Counter[Zone] = Counter()
    for block in found:
        prose[block.zone] += len(block.element.text) if _is_prose(block) else 0
    zones = {"main"} if prose["main"] > 4 * prose["body"] else {"main", "body"}
    inner, outer = prose["main"] + prose["body"], prose["header"] + prose["frame"]
    marks_mislead = not inner or outer > max(3 * inner, 1000)
    for i, block in enumerate(found):
        is_title = block.element.kind == "heading" and block.element.level == 1 and not block.is_link
        if block.zone in zones:
            wanted = not _is_menu(found, i)
        else:
            wanted = is_title or (_is_prose(block) and (marks_mislead or block.zone != "frame"))
        if wanted:
            yield block.element


def _is_prose(block: _Found) -> bool:
    return not block.is_link and (len(block.element.text) > 200 or bool(_SENTENCE_END.search(block.element.text[-4:])))


def _is_menu(found: list[_Found], at: int) -> bool:
    """Whether a block is a bare link among others, at the edge of the page, or a row of them."""
    if not _is_bare_link(found[at]):
        return False
    if at in (0, len(found) - 1) or "|" in found[at].element.text:
        return True
    return found[at].zone != "main" and (_is_bare_link(found[at - 1]) or _is_bare_link(found[at + 1]))


def _is_bare_link(block: _Found) -> bool:
    return block.is_link and block.element.kind != "heading" and not _SENTENCE_END.search(block.element.text[-4:])
