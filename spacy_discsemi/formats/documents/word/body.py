"""The paragraphs and tables of a Word document's XML."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Node

from ..boxes import Box, arranged
from ..markdown import BULLET, Element, tidy
from ..omissions import HIDDEN, PICTURES, UNREAD, Omission
from ..runs import joined
from .fonts import Fonts
from .inline import DELETED, Inline, shown_children
from .package import Package, R
from .styles import LEVELS, Numbering, Styles, W, integer, is_on, value

WIDEST = 1000  # columns that a cell can span

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_OTHER_CONTENT = ("{*}chart", "{*}OLEObject", "{*}contentPart", W + "control")


@dataclass
class Body:
    package: Package
    styles: Styles
    fonts: Fonts
    numbering: Numbering
    left_out: list[Omission] = field(default_factory=list)
    notes: list[Node] = field(default_factory=list)  # the references that show
    paragraphs: int = 0  # so far

    def elements(self, container: Node) -> list[Element]:
        """The blocks of the body, a cell, a note or a text box. A text box follows the paragraph that holds it."""
        elements: list[Element] = []
        inline = Inline(self.fonts)
        nodes = list(self._outermost(container, "p", "tbl", "altChunk"))
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            if node.tag == W + "tbl":
                elements += self._table(node)
            elif node.tag == W + "altChunk":
                elements += self._embedded(node)
            else:
                self.paragraphs += 1
                inline.read(node)
                if not (_is_end_deleted(node) and following is not None and following.tag == node.tag):
                    elements += self._paragraph(node, inline, in_cell=container.tag == W + "tc")
                    inline = Inline(self.fonts)
        return elements

    def _leave_out(self, reason: str) -> None:
        self.left_out.append(Omission(reason, self._place))

    @property
    def _place(self) -> str:
        return f"paragraph {max(self.paragraphs, 1)}"

    def _outermost(self, node: Node, *names: str) -> Iterator[Node]:
        """The elements of those names, through whatever wraps them: content controls, insertions, custom XML."""
        for child in shown_children(node):
            if child.tag in (W + "del", W + "moveFrom"):
                self._leave_out(DELETED)
            elif child.tag in [W + name for name in names]:
                yield child
            elif not child.tag.endswith("Pr"):
                yield from self._outermost(child, *names)

    def _paragraph(self, paragraph: Node, inline: Inline, *, in_cell: bool) -> list[Element]:
        text = tidy(joined(inline.runs, self._place, self.left_out))
        self.notes += inline.notes
        properties = self.styles.of(paragraph)
        is_gone = _is_end_deleted(paragraph) and not text
        marker, depth = ("", 0) if is_gone else self.numbering.count(properties)
        anchored = [block for node in inline.anchored for block in self._anchored(node, in_cell and not text)]
        if not text:
            is_cut = any(run.reason for run in inline.runs) or self._is_end_hidden(paragraph)
            shows_marker = any(map(str.isalpha, marker)) or (in_cell and marker not in ("", BULLET))
            return [Element(marker)] * (shows_marker and not is_cut) + anchored
        if properties.outline < LEVELS and not _is_clause(text):
            return [Element(text, "heading", properties.outline + 1, marker), *anchored]
        return [Element(text, marker=marker, depth=depth, quoted=properties.quoted), *anchored]

    def _is_end_hidden(self, paragraph: Node) -> bool:
        return bool(self.fonts.look(paragraph.find(W + "pPr"), self.fonts.around(paragraph)).reason)

    def _anchored(self, node: Node, fills_cell: bool) -> list[Element]:
        """The words of text boxes, diagrams and WordArt. A picture that is a cell's value gives its description."""
        if boxes := [node] if node.tag == W + "txbxContent" else list(self._outermost(node, "txbxContent")):
            return [element for box in boxes for element in self.elements(box)]
        diagrams = [self.package.xml(link, R + "dm") for link in node.iter("{*}relIds")]
        lines = [line for root in (node, *diagrams) if root is not None for line in root.iter(_DRAWING + "p")]
        texts = ["".join(part.text or " " for part in line.iter(_DRAWING + "t", _DRAWING + "br")) for line in lines]
        texts += [art.get("string", "") for art in node.iter("{*}textpath")]
        if fills_cell and not any(texts):
            texts = [name.get("descr", "") for name in node.iter("{*}docPr")]
        if next(node.iter(*_OTHER_CONTENT), None) is not None:
            self._leave_out(UNREAD)
        elif not any(texts) and next(node.iter("{*}blip", "{*}imagedata"), None) is not None:
            self._leave_out(PICTURES)
        return [Element(text) for text in map(tidy, texts) if text]

    def _embedded(self, node: Node) -> list[Element]:
        content = self.package.embedded(node)
        self.left_out += [omission._replace(place=f"after {self._place}") for omission in content.left_out]
        return [block for block in content.blocks if isinstance(block, Element)]

    def _table(self, table: Node) -> list[Element]:
        rows: list[list[Box]] = []
        merging: dict[int, tuple[int, int]] = {}  # by column, the row and the place in it of a cell that may go on
        headers = 0
        for row in self._outermost(table, "tr"):
            if value(row, "trPr", "del"):
                self._leave_out(DELETED)
                continue
            headers += headers == len(rows) and is_on(value(row, "trPr", "tblHeader"))
            merging = self._add_row(row, rows, merging)
        return arranged(rows, headers)

    def _add_row(
        self, row: Node, rows: list[list[Box]], above: dict[int, tuple[int, int]]
    ) -> dict[int, tuple[int, int]]:
        """Add a row, and lengthen the cells above that go on in it. Return those that may go on below."""
        column = min(integer(value(row, "trPr", "gridBefore"), 0), WIDEST)
        boxes, merging = [Box([], column)] * bool(column), {}
        rows.append(boxes)
        for cell in self._outermost(row, "tc"):
            width = min(integer(value(cell, "tcPr", "gridSpan"), 1) or 1, WIDEST)
            down, across = value(cell, "tcPr", "vMerge"), value(cell, "tcPr", "hMerge")
            if down not in (None, "restart") and column in above:
                number, place = merging[column] = above[column]
                rows[number][place] = rows[number][place]._replace(rows=len(rows) - number)
                self._cover(cell)
            elif across not in (None, "restart") and boxes:
                boxes[-1] = boxes[-1]._replace(columns=boxes[-1].columns + width)
                self._cover(cell)
            else:
                merging |= {column: (len(rows) - 1, len(boxes))} if down else {}
                boxes.append(Box(self._cell(cell), width))
            column += width
        return merging

    def _cell(self, cell: Node) -> list[Element]:
        if value(cell, "tcPr", "cellDel"):
            self._leave_out(DELETED)
            return []
        return self.elements(cell)

    def _cover(self, cell: Node) -> None:
        """Word does not show the text of a cell that is merged into another."""
        if any(text.text for text in cell.iter(W + "t")):
            self._leave_out(HIDDEN)


def _is_clause(text: str) -> bool:
    """Contracts give their clauses the styles of headings, to have them numbered."""
    return len(text) > 200 or (text.count(" ") > 6 and text.endswith((".", ";", ":", "; and", "; or")))


def _is_end_deleted(paragraph: Node) -> bool:
    """Whether a tracked change took the paragraph's end away, which joins it to the next."""
    return any(value(paragraph, "pPr", "rPr", change) for change in ("del", "moveFrom"))
