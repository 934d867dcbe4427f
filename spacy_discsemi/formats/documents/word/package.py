"""The parts of a Word file."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree
from lxml.etree import _Element as Node

from .... import limits
from ....errors import FileError
from ....files import decode_text
from .. import html, mail
from ..markdown import Content, Element, tidy
from ..omissions import UNREAD, Omission
from . import colours
from .styles import W

if TYPE_CHECKING:
    from docx.opc.part import Part

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
DEEPEST = 4  # Word files within one another

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how a .doc file begins, and a .docx file with a password
_BEHIND_TEXT = re.compile(rb'behindDoc="(?:1|true)"|z-index:-')
_STRICT = b"purl.oclc.org/ooxml/officeDocument/relationships/officeDocument"


class Package:
    """`read` gives the content of another Word file that lies in this one."""

    def __init__(self, data: bytes, path: Path, read: Callable[["Package"], Content], outer: "Package | None" = None):
        from docx.package import Package as Archive

        self._path, self._read = path, read
        self._depth: int = outer._depth + 1 if outer else 0
        self._outermost: Package = outer._outermost if outer else self
        self._embedded = 0  # bytes that were merged in
        if data.startswith(_COMPOUND_FILE):
            raise FileError(
                path, "is locked with a password, or is an old .doc file. Save it as .docx without a password."
            )
        with self._as_damage():
            self._check(data)
            self._main: Part = Archive.open(io.BytesIO(data)).main_document_part
            self.body: Node = _without_comments(self._main.element).body
        if self.body is None:
            raise FileError(path, "is a Word document without a body. Save it again as .docx.")
        self._unread = {key: link.target_part for key, link in self._main.rels.items() if not link.is_external}

    def part(self, kind: str) -> Node | None:
        """The styles, numbering, footnotes or the like."""
        keys = [key for key, link in self._main.rels.items() if link.reltype.endswith(f"/{kind}")]
        return self._parsed(keys[0]) if keys else None

    def page_colour(self) -> str:
        """It is unknown if the page has a background, or the body or a header sets a picture behind the text."""
        parts = [self._main, *(part for part in self._main.related_parts.values() if "header" in part.content_type)]
        has_background = self.body.getparent().find(W + "background") is not None
        is_painted = has_background or any(_BEHIND_TEXT.search(part.blob) for part in parts)
        return colours.UNKNOWN if is_painted else colours.WHITE

    def xml(self, link: Node, attribute: str = R + "id") -> Node | None:
        """The part that an element of the body points at. A part is given only once."""
        return self._parsed(link.get(attribute)) if self._is_in_body(link) else None

    def embedded(self, link: Node) -> Content:
        """A page, a text or another Word file that Word merges in when it opens this one."""
        part = self._main.related_parts.get(link.get(R + "id")) if self._is_in_body(link) else None
        if part is None:
            return Content([], left_out=[Omission(UNREAD)])
        self._count(len(part.blob))
        match part.content_type:
            case "text/html" | "application/xhtml+xml":
                return html.read_whole(part.blob, self._path)
            case "message/rfc822" | "multipart/related":
                return mail.read(part.blob, self._path)
            case "text/plain":
                lines = map(tidy, decode_text(part.blob, self._path).splitlines())
                return Content([Element(line) for line in lines if line])
            case _ if part.blob.startswith(b"PK") and self._depth < DEEPEST:
                return self._read(Package(part.blob, self._path, self._read, self))
        return Content([], left_out=[Omission(UNREAD)])

    def _is_in_body(self, link: Node) -> bool:
        """The keys of a note's or header's links name other parts."""
        return link.getroottree().getroot() is self.body.getparent()

    def _parsed(self, key: str) -> Node | None:
        from docx.oxml import parse_xml

        with self._as_damage():
            return _without_comments(parse_xml(self._unread.pop(key).blob)) if key in self._unread else None

    @contextmanager
    def _as_damage(self) -> Iterator[None]:
        try:
            yield
        except FileError:
            raise
        except Exception as error:  # a damaged file fails in any of the layers under python-docx
            problem = f"is no Word document, or is damaged ({error}). Save it again as .docx."
            raise FileError(self._path, problem) from None

    def _check(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            whole = sum(member.file_size for member in members)
            markup = sum(member.file_size for member in members if "/media/" not in member.filename)
            if markup > limits.MARKUP or whole > min(limits.FILE, limits.unpacked(len(data))):
                most = f"{limits.MARKUP >> 20} MiB without its pictures, or {limits.PACKING} times its size"
                raise FileError(self._path, f"unpacks to more than {most}. Split it.")
            if _STRICT in archive.read("_rels/.rels"):
                raise FileError(self._path, "is a Strict Open XML document. Save it as an ordinary Word document.")
        self._count(whole if self._depth else 0)

    def _count(self, size: int) -> None:
        self._outermost._embedded += size
        html.check_size(self._path, self._outermost._embedded)


def _without_comments(root: Node) -> Node:
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    return root
