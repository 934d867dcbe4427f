"""A Word document as Markdown, with its tracked changes accepted. Footnotes and endnotes follow the text."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..markdown import Content, Element
from ..omissions import Omission
from .body import Body
from .fonts import Fonts
from .package import Package
from .styles import Numbering, Styles, W, children, is_on, value


def read(data: bytes, path: Path) -> Content:
    return _content(Package(data, path, _content))


def _content(package: Package) -> Content:
    sheet = package.part("styles")
    styles = Styles(sheet)
    body = Body(package, styles, Fonts(sheet, package.page_colour()), Numbering(package.part("numbering"), styles))
    elements = body.elements(package.body)
    elements += _notes(body, "footnote") + _notes(body, "endnote")
    comments = [Omission("comments") for _ in children(package.part("comments"), "comment")]
    return Content(elements, left_out=[*body.left_out, *comments, *_headers_and_footers(body)])


def _notes(body: Body, kind: str) -> list[Element]:
    """A note shows only if its mark does."""
    notes = {note.get(W + "id"): note for note in children(body.package.part(f"{kind}s"), kind)}
    marked = dict.fromkeys(mark.get(W + "id") for mark in body.notes if mark.tag == f"{W}{kind}Reference")
    return [element for key in marked if key in notes for element in body.elements(notes[key])]


def _headers_and_footers(body: Body) -> Iterator[Omission]:
    """Those for first and even pages are kept in the file when they are switched off."""
    has_even = is_on(value(body.package.part("settings"), "evenAndOddHeaders"))
    for link in body.package.body.iter(W + "headerReference", W + "footerReference"):
        is_shown = {"first": is_on(value(link.getparent(), "titlePg")), "even": has_even}.get(
            link.get(W + "type"), True
        )
        if is_shown and (root := body.package.xml(link)) is not None:
            text = " ".join(element.text for element in replace(body, left_out=[], notes=[]).elements(root))
            yield from [Omission("headers and footers", text=text)] if text else []
