"""What a page's own style sheets say of each element, as far as that changes its words."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import cssselect2
import tinycss2
from lxml.etree import _Element as Node
from tinycss2.ast import Node as Rule

Style = dict[str, str]  # values in lower case. The words of `::before` and `::after` stand under those names

ANCESTORS = 20

_PROPERTIES = frozenset(
    "animation display font-family font-size font-variant-position height list-style-type max-height opacity overflow "
    "text-decoration vertical-align visibility color background background-image box-shadow text-shadow color-scheme "
    "-webkit-text-fill-color position top bottom left text-indent clip clip-path width max-width font".split()
)
_SAME = {"text-decoration-line": "text-decoration", "list-style": "list-style-type"}
_SAME |= {"overflow-y": "overflow", "animation-name": "animation", "background-color": "background"}
_FONT = re.compile(r"(?<!\S)(0|[\d.]+(?:[a-z]+|%))(?:\s*/\s*\S+)?\s+(.+)")
_WIDE_SCREEN = re.compile(r"(?:only |screen|all|and|\(min-width:[^()]*\)|\s)*")
_SLOW_SELECTOR = re.compile(r"~(?!=)|:has\(|-of-type")  # these take quadratic time


class _Declaration(NamedTuple):
    name: str
    value: str
    important: bool


class _Element(cssselect2.ElementWrapper):
    """Selectors see only the outermost and the nearest of very many ancestors, which keeps matching quick."""

    ancestors: tuple["_Element", ...] = ()

    def iter_children(self) -> Iterator["_Element"]:
        ancestors = (*self.ancestors[:ANCESTORS], *self.ancestors[ANCESTORS:][-ANCESTORS:], self)
        for child in super().iter_children():
            child.ancestors = ancestors
            yield child


def styles(root: Node) -> dict[Node, Style]:
    """The style of each element that has one, without what it inherits."""
    matcher = _matcher(root)
    found = {}
    for element in _Element.from_html_root(root).iter_subtree():
        node = element.etree_element
        declared = [item for *_, items in matcher.match(element) for item in items] + _inline(node.get("style", ""))
        if declared:
            found[node] = {item.name: item.value for item in sorted(declared, key=lambda item: item.important)}
    return found


def is_styled_elsewhere(root: Node) -> bool:
    """Whether linked style sheets or scripts may give the page colours that it does not name."""
    is_linked = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
    is_imported = any("@import" in (sheet.text or "") for sheet in root.iter("style"))
    return is_linked or is_imported or root.xpath("boolean(//script | //meta[@name='color-scheme'])")


def _matcher(root: Node) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for sheet in root.iter("style"):
        is_inert = next(sheet.iterancestors("noscript", "template"), None) is not None
        if is_inert or not _is_for_screen(sheet.get("media", "")):
            continue
        for rule in _rules(tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True)):
            content = tinycss2.parse_blocks_contents(rule.content, skip_comments=True)
            declared, words = _declarations(content), _generated_words(content)
            for selector in _selectors(rule) if declared or words else ():
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, declared)
                elif words and selector.pseudo_element in ("before", "after"):
                    matcher.add_selector(selector, [_Declaration(selector.pseudo_element, words, False)])
    return matcher


def _rules(rules: Iterable[Rule]) -> Iterator[Rule]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            is_met = rule.lower_at_keyword == "media" and _is_for_screen(tinycss2.serialize(rule.prelude))
            if is_met or rule.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True))


def _is_for_screen(media: str) -> bool:
    return any(_WIDE_SCREEN.fullmatch(query) for query in media.lower().split(","))


def _selectors(rule: Rule) -> list[cssselect2.compiler.CompiledSelector]:
    if _SLOW_SELECTOR.search(tinycss2.serialize(rule.prelude)):
        return []
    try:
        return cssselect2.compile_selector_list(rule.prelude)
    except cssselect2.SelectorError:
        return []


@lru_cache(maxsize=256)
def _inline(style: str) -> list[_Declaration]:
    return _declarations(tinycss2.parse_blocks_contents(style, skip_comments=True))


def _declarations(content: list[Rule]) -> list[_Declaration]:
    named = ((_SAME.get(item.lower_name, item.lower_name), item) for item in content if item.type == "declaration")
    return [
        _Declaration(*part, item.important)
        for name, item in named
        if name in _PROPERTIES
        for part in _parts(name, tinycss2.serialize(item.value).strip().lower())
    ]


def _parts(name: str, value: str) -> list[tuple[str, str]]:
    if name != "font":
        return [(name, value)]
    font = _FONT.search(value[:200])
    return [("font-size", font[1]), ("font-family", font[2])] if font else [("font-size", value)]


def _generated_words(content: list[Rule]) -> str:
    """Those of `content: "Note: "`. Ornaments, counters and the like are no words of the text."""
    values = [item.value for item in content if item.type == "declaration" and item.lower_name == "content"]
    tokens = [token for value in values[-1:] for token in value if token.type != "whitespace"]
    words = "".join(token.value for token in tokens) if all(token.type == "string" for token in tokens) else ""
    return words if sum(map(str.isalnum, words)) > 1 else ""
