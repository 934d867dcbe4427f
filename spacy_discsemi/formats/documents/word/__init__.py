"""A Word document as Markdown, with its tracked changes accepted. Footnotes and endnotes follow the text."""

import io
import zipfile
from pathlib import Path
from typing import Any

from .... import limits
from ....errors import FileError
from ..markdown import Content
from .body import Body
from .styles import Numbering, Styles

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how a .doc file begins, and a .docx file with a password


def read(data: bytes, path: Path) -> Content:
    parts = _open_parts(data, path)
    styles = Styles(parts.get("styles"))
    body = Body(styles, Numbering(parts.get("numbering"), styles))
    elements = body.elements(parts["document"])
    elements += body.notes(parts.get("footnotes")) + body.notes(parts.get("endnotes"))
    return Content(elements)


def _open_parts(data: bytes, path: Path) -> dict[str, Any]:
    """The XML of the document, and of the parts that it needs, by their kinds."""
    from docx.oxml import parse_xml
    from docx.package import Package

    if data.startswith(_COMPOUND_FILE):
        raise FileError(path, "is locked with a password, or is an old .doc file. Save it as .docx without a password.")
    try:
        _check_size(path, data)
        document: Any = Package.open(io.BytesIO(data)).main_document_part
        parts = {"document": document.element.body}
        for relationship in document.rels.values():
            kind = relationship.reltype.rpartition("/")[2]
            if kind in ("styles", "numbering", "footnotes", "endnotes"):
                parts[kind] = parse_xml(relationship.target_part.blob)
    except FileError:
        raise
    except Exception as error:  # a damaged file fails in any of the layers under python-docx
        raise FileError(path, f"is no Word document, or is damaged ({error}). Save it again as .docx.") from None
    if parts["document"] is None:
        raise FileError(path, "is a Word document without a body. Save it again as .docx.")
    return parts


def _check_size(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    whole = sum(member.file_size for member in members)
    markup = sum(member.file_size for member in members if "/media/" not in member.filename)
    if markup > limits.MARKUP or whole > min(limits.FILE, limits.unpacked(len(data))):
        most = f"{limits.MARKUP >> 20} MiB without its pictures, or {limits.PACKING} times its size"
        raise FileError(path, f"unpacks to more than {most}. Split it.")
