"""The words that each page shows and where they stand, from PDFium."""

import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as api

from .... import limits
from ....errors import FileError
from ....files import PART
from ..omissions import Omission
from . import right_to_left
from .annotations import Annotations
from .characters import Characters
from .drawing import MOST_SHAPES, Drawing, straightened
from .lines import Lines, in_lines
from .page import Box, Page, Piece, usual_size
from .ruled_tables import with_ruled_tables
from .runs import add_runs
from .signs import mark_unnamed
from .strikes import with_struck_marked
from .visibility import with_hidden_marked

_PDFIUM = threading.Lock()  # PDFium crashes if two threads call it, even on different files
_LAYER = re.compile(rb"/OC\s+\d")  # PDFium does not tell which of a page's forms lie in one
_STREAM = re.compile(rb"(?<!end)stream\r?\n")


def read_pages(data: bytes, path: Path) -> list[Page]:
    _check_unpacking(path, data)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > limits.PAGES:
                raise FileError(path, f"has {len(pdf):,} pages; the limit is {limits.PAGES:,}. Split it.")
            if pdf.get_formtype() == api.FORMTYPE_XFA_FULL:
                raise FileError(
                    path, "is an XFA form, whose pages only its own viewer can build. Print it to PDF there."
                )
            if pdf.get_formtype() != api.FORMTYPE_NONE:
                pdf.init_forms()
            pages = list(_pages(pdf, path, has_layers=bool(_LAYER.search(data))))
            pages[0].left_out += [Omission("attachments")] * pdf.count_attachments()
            return pages
    except pdfium.PdfiumError as error:
        if error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
            raise FileError(path, "is locked with a password. Save a copy without one.") from None
        raise FileError(path, "is no PDF, or is damaged. Save or download it again.") from None


def _check_unpacking(path: Path, data: bytes) -> None:
    """PDFium unpacks a stream whole, so the streams are measured first. Pictures are measured in pixels."""
    room, end = min(limits.FILE, limits.unpacked(len(data))), 0
    while room >= 0 and (stream := _STREAM.search(data, end)):
        description = data[end : stream.start()].rpartition(b" obj")[2]
        closed = data.find(b"endstream", stream.end())
        end = len(data) if closed < 0 else closed
        if not re.search(rb"/Subtype\s*/Image", description):
            room -= _unpacked_size(data[stream.end() : end], room)
    if room < 0:
        raise FileError(path, f"unpacks to more than {limits.FILE >> 20} MiB or {limits.PACKING} times its size.")


def _unpacked_size(packed: bytes, most: int) -> int:
    unpacker, size = zlib.decompressobj(), 0
    try:
        for start in range(0, len(packed), PART >> 6):
            size += len(unpacker.decompress(packed[start : start + (PART >> 6)]))
            if size > most or unpacker.eof:
                break
    except zlib.error:  # packed in another way, or not at all
        pass
    return size


def _pages(pdf: pdfium.PdfDocument, path: Path, *, has_layers: bool) -> Iterator[Page]:
    characters = 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
                if layer.count_chars() > limits.PAGE:
                    raise FileError(path, f"page {number} has more than {limits.PAGE:,} characters.")
                if (characters := characters + layer.count_chars()) > limits.FILE:
                    raise FileError(path, f"the text has more than {limits.FILE:,} characters. Split it.")
                yield _page(number, page, Characters(layer), Drawing(page, has_layers=has_layers))
        except pdfium.PdfiumError:
            raise FileError(path, f"page {number} is damaged. Save or download the file again.") from None


def _page(number: int, source: pdfium.PdfPage, characters: Characters, drawing: Drawing) -> Page:
    annotations = Annotations(source, drawing)
    pieces = list(characters.pieces())
    mark_unnamed(pieces, characters.is_unnamed)
    pieces = with_hidden_marked(pieces, source, characters, drawing)
    shown = [piece for piece in pieces if not piece.left_out]
    turns = Counter(piece.turns for piece in shown).most_common(1)[0][0] if shown else 0
    mirrored = right_to_left.is_mostly(piece.text for piece in shown)
    view = Box.of(*source.get_bbox())
    page = Page(number, view.turned(turns), [], [], [picture.turned(turns) for picture in drawing.pictures])
    page.is_drawn = len(drawing.marks) > MOST_SHAPES / 20
    for reason in annotations.left_out:
        page.leave_out(reason)
    lines = Lines(_lines(pieces, characters, drawing, annotations, turns, mirrored=mirrored))
    size = usual_size(shown) or 10.0
    entries = [entry._replace(box=entry.box.turned(turns)) for entry in annotations.entries if entry.box.share_of(view)]
    for entry in entries:
        lines.add_entry(entry, size)
    marks = (mark._replace(box=mark.box.turned(turns)) for mark in drawing.marks)
    lines.add_marks([mark for mark in marks if not any(entry.box.holds(*mark.box.centre) for entry in entries)])
    rules = [rule.turned(turns) for rule in drawing.rules]
    add_runs(page, lines.lines, sorted(rule for rule in rules if rule.height > rule.width), mirrored=mirrored)
    page.runs = with_ruled_tables(page.runs, [rule.mirrored() for rule in rules] if mirrored else rules)
    return page


def _lines(
    pieces: list[Piece], characters: Characters, drawing: Drawing, notes: Annotations, turns: int, *, mirrored: bool
) -> Iterator[list[Piece]]:
    """Each from left to right, with its struck words marked and its turns counted from the page's."""
    directions = {piece.turns for piece in pieces}
    rules = {way: straightened([rule.turned(way) for rule in drawing.rules]) for way in directions}
    struck = {way: [box.turned(way) for box in notes.struck] for way in directions}
    has_right_to_left = bool(right_to_left.LETTER.search(characters.text))
    for line in in_lines(pieces, both_ways=has_right_to_left):
        way = line[0].turns
        if has_right_to_left and right_to_left.applies("".join(piece.text for piece in line), mirrored=mirrored):
            letters = [letter for piece in line for letter in characters.split(piece)]
            line = right_to_left.from_the_left(letters, characters.spaces(line))
        line = with_struck_marked(line, rules[way], struck[way], characters.split)
        for piece in line:
            piece.turns = (way - turns) % 4
        yield line
