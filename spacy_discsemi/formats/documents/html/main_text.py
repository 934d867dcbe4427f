"""Telling a page's text from the site around it. In doubt, a block is text."""

import re
from collections import Counter
from itertools import groupby
from typing import Literal, NamedTuple

from lxml.etree import _Element as Node

from ..markdown import Element
from ..omissions import Omission

MENUS = "menus"
FRAME = "headers, sidebars and footers of a site"
HEADINGS = {f"h{level}": level for level in range(1, 7)}

_CONTROLS = frozenset("menubar nav navigation noscript search toolbar".split())
_FRAME = frozenset("complementary contentinfo footer".split())
_FRAME_NAME = re.compile(r"(?:(?:site|page|main|top)[-_]?)?(?:footer|sidebar|nav|navbar|navigation|menu)|breadcrumbs?")
_COOKIE_NAME = re.compile(r"cookie[-_]?(?:banner|bar|consent|notice)")
_NOTICE_NAME = re.compile(r"warn|caution|danger|alert|note|notice|important|admonition|callout")
_SENTENCE_END = re.compile(r"[.!?;:…。！？：]\W{0,3}$")

Zone = Literal["main", "body", "header", "aside", "frame", "menu"]


class Found(NamedTuple):
    element: Element
    zone: Zone
    is_link: bool  # all its words are in links or buttons
    line: int


def zone_of(node: Node, outer: Zone, *, sectioned: bool) -> Zone:
    """In a section, a header, footer or aside belongs to the text, not to the site."""
    kinds = {node.tag, node.get("role", "")}
    names = f"{node.get('id', '')} {node.get('class', '')}".lower().split()
    if "main" in kinds:
        return "main"
    if node.tag == "body" or node.tag in HEADINGS:
        return outer
    if kinds & _CONTROLS or node.get("role") == "menu" or any(map(_COOKIE_NAME.fullmatch, names)):
        return "menu"
    if sectioned or node.tag == "section" or _is_between_paragraphs(node):
        return outer
    if kinds & _FRAME or any(map(_FRAME_NAME.fullmatch, names)):
        return "frame"
    if outer != "body" or any(map(_NOTICE_NAME.search, [*names, *kinds])):
        return outer
    return "header" if kinds & {"header", "banner"} else "aside" if node.tag == "aside" else outer


def _is_between_paragraphs(node: Node) -> bool:
    return all(other is not None and other.tag in ("p", *HEADINGS) for other in (node.getprevious(), node.getnext()))


def main_text(found: list[Found]) -> tuple[list[Element], list[Omission]]:
    reasons = _by_zone(found)
    for at in _outer_links(found, [at for at, reason in enumerate(reasons) if not reason]):
        reasons[at] = MENUS
    blocks, left_out = [], []
    for reason, run in groupby(zip(reasons, found, strict=True), key=lambda pair: pair[0]):
        group = [block for _, block in run]
        if reason:
            left_out.append(Omission(reason, f"line {group[0].line}", " ".join(block.element.text for block in group)))
        else:
            blocks += [block.element for block in group]
    return blocks, left_out


def _by_zone(found: list[Found]) -> list[str]:
    """Why each block is left out. A page's marks are believed only while they leave most of its prose."""
    prose: Counter[Zone] = Counter()
    for block in found:
        prose[block.zone] += len(block.element.text) if _is_prose(block) else 0
    inner = prose["main"] + prose["body"]
    marks_mislead = not inner or prose.total() - inner > max(3 * inner, 1000)

    def is_text(block: Found) -> bool:
        if block.zone in ("main", "body") or (block.zone in ("header", "aside") and not prose["main"]):
            return True
        is_title = block.element.kind == "heading" and block.element.level == 1 and not block.is_link
        return is_title or (_is_prose(block) and (marks_mislead or block.zone == "header"))

    return ["" if is_text(block) else MENUS if block.zone == "menu" else FRAME for block in found]


def _outer_links(found: list[Found], kept: list[int]) -> list[int]:
    """The bare links before all text, and those after it unless they are a list or something leads up to them."""
    texts = [at for at in kept if found[at].zone == "main" or not _is_bare_link(found[at])]
    if not texts:
        return []
    last = found[texts[-1]].element
    is_led_in = last.kind in ("heading", "row") or last.text.endswith((":", "："))
    after = [at for at in kept if at > texts[-1] and not (is_led_in or found[at].element.marker)]
    return [at for at in kept if at < texts[0]] + after


def _is_prose(block: Found) -> bool:
    return not block.is_link and (len(block.element.text) > 200 or bool(_SENTENCE_END.search(block.element.text[-4:])))


def _is_bare_link(block: Found) -> bool:
    return block.is_link and block.element.kind != "heading" and not _SENTENCE_END.search(block.element.text[-4:])
