"""Copying a workbook with some cells filled in.

Only one worksheet's XML is edited. Saving through openpyxl would drop the values of formulas, and charts and pictures.
"""

import io
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from defusedxml import minidom
from lxml.etree import _Element as Node
from openpyxl.utils import get_column_letter, range_boundaries

from ...files import read_bytes
from .grid import Place, storable
from .workbooks import column_of, open_workbook

_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\b(?![^>]*fullCalcOnLoad)")


def copy_workbook(source: Path, worksheet: str, texts: dict[Place, str], path: Path) -> None:
    """The rows of these places exist already."""
    part = open_workbook(source)[worksheet]._worksheet_path
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(read_bytes(source))) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == part:
                data = _filled(data, texts)
            elif name == "xl/workbook.xml":  # formulas may count the labels
                data = _CALCULATION.sub(rb'\g<0> fullCalcOnLoad="1"', data)
            new.writestr(name, data, zipfile.ZIP_DEFLATED)
    path.write_bytes(copy.getvalue())


def _filled(xml: bytes, texts: dict[Place, str]) -> bytes:
    by_row: dict[int, dict[int, str]] = defaultdict(dict)
    for (number, column), text in texts.items():
        by_row[number][column] = text
    document = minidom.parseString(xml)  # unlike ElementTree, it keeps the prefixes that Excel relies on
    number = 0
    for row in _children(_children(document.documentElement, "sheetData")[0], "row"):
        number = int(float(row.getAttribute("r") or number + 1))
        for column, text in by_row[number].items():
            _set_text(_cell(row, number, column), text)
    for dimension in _children(document.documentElement, "dimension"):
        _widen(dimension, texts)
    return document.toxml("utf-8")


def _children(parent: Node, name: str) -> list[Node]:
    return [child for child in parent.childNodes if child.localName == name]


def _new(parent: Node, name: str) -> Node:
    qualified = f"{parent.prefix}:{name}" if parent.prefix else name
    return parent.ownerDocument.createElementNS(parent.namespaceURI, qualified)


def _cell(row: Node, number: int, column: int) -> Node:
    """The row's cell in this column, which is added if it is missing."""
    at, following = -1, None
    for cell in _children(row, "c"):
        at = column_of(cell.getAttribute("r")) if cell.getAttribute("r") else at + 1
        if at == column:
            return cell
        if at > column:
            following = cell
            break
    cell = _new(row, "c")
    cell.setAttribute("r", f"{get_column_letter(column + 1)}{number}")
    if row.hasAttribute("spans"):
        row.removeAttribute("spans")
    return row.insertBefore(cell, following)


def _set_text(cell: Node, text: str) -> None:
    for child in list(cell.childNodes):
        cell.removeChild(child)
    cell.setAttribute("t", "inlineStr")
    string = cell.appendChild(_new(cell, "is"))
    string.appendChild(_new(cell, "t")).appendChild(
        cell.ownerDocument.createTextNode(_LIKE_AN_ESCAPE.sub("_x005F_", storable(text)))
    )


def _widen(dimension: Node, texts: dict[Place, str]) -> None:
    """Some readers stop at the worksheet's stated size."""
    *_, right, bottom = range_boundaries(dimension.getAttribute("ref") or "A1")
    right = max([right or 1, *(column + 1 for _, column in texts)])
    bottom = max([bottom or 1, *(number for number, _ in texts)])
    dimension.setAttribute("ref", f"A1:{get_column_letter(right)}{bottom}")
