"""Text that is in the file, but that a viewer does not show."""

import math

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as api
from numpy.typing import NDArray

from ..omissions import HIDDEN
from .characters import Characters
from .drawing import Drawing
from .page import RIM, Box, Piece, cover, usual_size

FAINTEST = 8  # of 255 steps between a letter's colour and its ground
LONGEST_SIDE = 3000  # pixels
MOST_PIXELS = 60e6  # in the pictures of a page that is rendered; with more, doubtful text is kept


def with_hidden_marked(
    pieces: list[Piece], page: pdfium.PdfPage, characters: Characters, drawing: Drawing
) -> list[Piece]:
    """Text is hidden if the page looks the same without it. What OCR read is kept, since the picture shows it."""
    view = Box.of(*page.get_bbox())
    drawing.doubt_covered_text()
    recognised = _recognised(pieces, view, drawing)
    _level_sizes([piece for piece in pieces if id(piece) in recognised and piece.owner in drawing.invisible])
    doubted: dict[int, list[Piece]] = {}  # the characters of each doubtful piece
    for piece in pieces:
        is_speck = piece.size <= 1 and characters.ink(piece.place[0]).height < 1
        is_invisible = piece.owner in drawing.invisible and id(piece) not in recognised
        if is_speck or is_invisible or not view.holds(*piece.spot):
            piece.left_out = HIDDEN
        elif piece.owner in drawing.doubtful and id(piece) not in recognised:
            doubted[id(piece)] = characters.split(piece)
    if doubted and drawing.pixels < MOST_PIXELS:
        _mark_unseen([part for parts in doubted.values() for part in parts], page, characters, drawing)
    hidden = {key: parts for key, parts in doubted.items() if any(part.left_out == HIDDEN for part in parts)}
    return [part for piece in pieces for part in hidden.get(id(piece), [piece])]


def _recognised(pieces: list[Piece], view: Box, drawing: Drawing) -> set[int]:
    """The ids of an OCR layer's pieces: invisible on a picture, or below a scan, where little else is written.

    The pictures that they transcribe are taken off the drawing's list.
    """
    is_scan = cover(drawing.pictures, view) > 0.5
    if not is_scan and not drawing.invisible:
        return set()
    places = np.array([piece.spot for piece in pieces]).reshape(-1, 2)
    owners = drawing.invisible | drawing.doubtful.keys() if is_scan else drawing.invisible
    unseen = np.array([piece.owner in owners for piece in pieces], bool)
    in_body = abs(places[:, 1] - view.centre[1]) < (0.5 - RIM) * view.height
    found, untranscribed = np.zeros(len(pieces), bool), []
    for picture in drawing.pictures:
        inside = (places >= picture[:2]).all(axis=1) & (places <= picture[2:]).all(axis=1)
        if (inside & unseen).sum() > (inside & in_body & ~unseen).sum():
            found |= inside & unseen
        else:
            untranscribed.append(picture)
    drawing.pictures = [] if is_scan and found.any() else untranscribed
    for box in (box for box, colour in drawing.covers if colour is not None and max(colour) < 60):  # blacked out
        found &= ~((places >= box[:2]).all(axis=1) & (places <= box[2:]).all(axis=1))
    return {id(pieces[i]) for i in np.flatnonzero(found)}


def _level_sizes(recognised: list[Piece]) -> None:
    """OCR guesses each line's size anew, which would make headings of some."""
    size = usual_size(recognised)
    for piece in recognised:
        if 0.7 < piece.size / size < 1.4:
            piece.size = size


def _mark_unseen(doubted: list[Piece], page: pdfium.PdfPage, characters: Characters, drawing: Drawing) -> None:
    view = Box.of(*page.get_bbox())
    scale = min(2.0, LONGEST_SIDE / max(view.width, view.height, 1))
    page.set_rotation(0)
    shown = _rendered(page, scale)
    for handle in drawing.doubtful.values():
        api.FPDFPageObj_SetIsActive(handle, False)
    without = _rendered(page, scale)
    for piece in doubted:
        ink = characters.ink(piece.place[0])
        down = slice(max(int((ink.top - view.top) * scale), 0), math.ceil((ink.bottom - view.top) * scale) + 1)
        across = slice(max(int((ink.left - view.left) * scale), 0), math.ceil((ink.right - view.left) * scale) + 1)
        ys, xs, _ = np.nonzero(abs(shown[down, across].astype(int) - without[down, across]) > FAINTEST)
        is_seen = len(ys) and ys[-1] - ys[0] + 1 > ink.height * scale / 3 and np.ptp(xs) + 1 > ink.width * scale / 3
        if not is_seen and ink.width and ink.height:
            piece.left_out = HIDDEN


def _rendered(page: pdfium.PdfPage, scale: float) -> NDArray[np.uint8]:
    pixels: NDArray[np.uint8] = page.render(scale=scale, may_draw_forms=False).to_numpy()
    return pixels
