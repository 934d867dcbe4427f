"""The paragraphs and tables of a Word document's XML."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml.etree import _Element as Node

from ..markdown import Element, table_row, tidy
from .styles import LEVELS, Numbering, Styles, W, children, is_on, value

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # repeats what stands before it
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_UNSEEN = frozenset((W + "del", W + "moveFrom", W + "pPr", W + "rPr", W + "rt", _FALLBACK))
_SIGNS = {W + "tab": " ", W + "ptab": " ", W + "cr": "\n", W + "noBreakHyphen": "-"}


@dataclass
class Body:
    styles: Styles
    numbering: Numbering

    def elements(self, container: Node) -> list[Element]:
        """The blocks of the body, a cell, a note or a text box. A text box follows the paragraph that holds it."""
        elements: list[Element] = []
        pieces: list[str] = []
        boxes: list[Node] = []
        nodes = list(_outermost(container, "p", "tr"))
        for node in nodes:
            if node.tag == W + "tr":
                elements += self._row(node)
                continue
            pieces += _pieces(node, boxes)
            if _runs_on(node) and (node is not nodes[-1] or not any(pieces)):
                continue
            elements += self._paragraph(node, "".join(pieces))
            for box in boxes:
                elements += self.elements(box)
            pieces, boxes = [], []
        return elements

    def notes(self, root: Node) -> list[Element]:
        """Footnotes or endnotes. Those that have a type are Word's own separators."""
        notes = children(root, "footnote") + children(root, "endnote")
        written = [note for note in notes if note.get(W + "type", "normal") == "normal"]
        return [element for note in written for element in self.elements(note)]

    def _row(self, row: Node) -> list[Element]:
        if value(row, "trPr", "del"):
            return []
        return table_row([self.elements(cell) for cell in _outermost(row, "tc")])

    def _paragraph(self, paragraph: Node, text: str) -> list[Element]:
        properties = self.styles.of(paragraph)
        marker, depth = self.numbering.count(properties)
        text = tidy(text)
        if not text:
            return [Element(marker)] if any(map(str.isalpha, marker)) else []
        if properties.outline < LEVELS and not _is_clause(text):
            return [Element(text, "heading", properties.outline + 1, marker)]
        return [Element(text, marker=marker, depth=depth, quoted=properties.quoted)]


def _is_clause(text: str) -> bool:
    """Contracts give their clauses the styles of headings, to have them numbered."""
    return len(text) > 200 or (text.count(" ") > 6 and text.endswith((".", ";", ":", "; and", "; or")))


def _outermost(node: Node, *names: str) -> Iterator[Node]:
    """The elements of those names, through whatever wraps them: tables, content controls, insertions."""
    for child in node:
        if child.tag in [W + name for name in names]:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _outermost(child, *names)


def _runs_on(paragraph: Node) -> bool:
    """Whether a tracked change took the paragraph's end away, which joins it to the next."""
    return any(value(paragraph, "pPr", "rPr", change) for change in ("del", "moveFrom"))


def _pieces(node: Node, boxes: list[Node]) -> Iterator[str]:
    """The text that a paragraph shows, in links and fields too. Its text boxes are added to `boxes`."""
    for child in node:
        tag = child.tag
        if tag in (W + "t", _MATH_TEXT):
            yield (child.text or "").replace("\n", " ")
        elif tag == W + "br":
            yield "\n" if child.get(W + "type", "textWrapping") == "textWrapping" else " "
        elif tag in _SIGNS:
            yield _SIGNS[tag]
        elif tag == W + "txbxContent":
            boxes.append(child)
        elif tag not in _UNSEEN and not is_on(value(child, "rPr", "vanish")):
            yield from _pieces(child, boxes)
