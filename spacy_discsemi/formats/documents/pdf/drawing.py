"""What a page draws: its lines, shapes and pictures, and the text that these may hide."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as api

from .page import Box

THICKEST_RULE = 3.0
LARGEST_MARK = 20.0  # a bullet, a check box or its tick
MOST_SHAPES = 2000  # on a page, or segments in a path; more are a chart or a map
_WHITE = (255, 255, 255)

Handle: TypeAlias = api.FPDF_PAGEOBJECT
Colour = tuple[int, int, int]


class Mark(NamedTuple):
    box: Box
    outlined: bool
    corners: int


class Text(NamedTuple):
    handle: Handle
    box: Box
    colour: Colour
    order: int  # how many fills and pictures lie below it


class Drawing:
    """Text is known by the bytes of its handle. Whether doubtful text shows is only known once it is rendered."""

    def __init__(self, page: pdfium.PdfPage, *, has_layers: bool) -> None:
        self._has_layers = has_layers
        self.rules: list[Box] = []
        self.marks: list[Mark] = []
        self.pictures: list[Box] = []
        self.invisible: set[bytes] = set()
        self.doubtful: dict[bytes, Handle] = {}
        self.pixels = 0  # of all its pictures
        self.covers: list[tuple[Box, Colour | None]] = []  # fills with their colour, and pictures
        self._texts: list[Text] = []
        for i in range(api.FPDFPage_CountObjects(page.raw)):
            self._add(api.FPDFPage_GetObject(page.raw, i), pdfium.PdfMatrix(), [], doubtful=False)

    def doubt_covered_text(self) -> None:
        """Text that lies below a fill or a picture, or on a fill of its own colour."""
        boxes = np.array([text.box for text in self._texts]).reshape(-1, 4)
        colours = np.array([text.colour for text in self._texts]).reshape(-1, 3)
        orders = np.array([text.order for text in self._texts])
        doubted = np.full(len(boxes), len(self.covers) > MOST_SHAPES)
        for order, (box, colour) in enumerate(self.covers[:MOST_SHAPES]):
            meets = (boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1)
            doubted |= meets & ((orders <= order) | (colour is not None and abs(colours - colour).max(axis=1) < 20))
        self.doubtful |= {bytes(self._texts[i].handle): self._texts[i].handle for i in np.flatnonzero(doubted)}

    def _add(self, handle: Handle, matrix: pdfium.PdfMatrix, clips: list[Box], *, doubtful: bool) -> None:
        kind, box = api.FPDFPageObj_GetType(handle), _bounds(handle, matrix)
        if kind == api.FPDF_PAGEOBJ_TEXT:
            is_clipped = any(clip.share_of(box) < 0.9 for clip in (*clips, *_clips(handle, matrix)))
            self._add_text(handle, box, doubtful=doubtful or is_clipped or _may_not_show(handle))
        elif kind == api.FPDF_PAGEOBJ_PATH:
            self._add_path(handle, box, matrix)
        elif kind == api.FPDF_PAGEOBJ_IMAGE:
            self._add_picture(handle, box)
        elif kind == api.FPDF_PAGEOBJ_FORM:
            inner, doubtful = _matrix(handle).multiply(matrix), doubtful or self._has_layers or _may_not_show(handle)
            clips = [*clips, *_clips(handle, matrix)]
            for i in range(api.FPDFFormObj_CountObjects(handle)):
                self._add(api.FPDFFormObj_GetObject(handle, i), inner, clips, doubtful=doubtful)

    def _add_text(self, handle: Handle, box: Box, *, doubtful: bool) -> None:
        colour, _ = _paint(handle)
        self._texts.append(Text(handle, box, colour, len(self.covers)))
        if api.FPDFTextObj_GetTextRenderMode(handle) == api.FPDF_TEXTRENDERMODE_INVISIBLE:
            self.invisible.add(bytes(handle))
        elif doubtful or min(colour) > 235:
            self.doubtful[bytes(handle)] = handle

    def _add_picture(self, handle: Handle, box: Box) -> None:
        width, height = ctypes.c_uint(), ctypes.c_uint()
        api.FPDFImageObj_GetImagePixelSize(handle, width, height)
        self.pixels += width.value * height.value
        if _is_rule(box):
            self.rules.append(box)
        else:
            self.pictures.append(box)
            self.covers.append((box, None))

    def _add_path(self, handle: Handle, box: Box, matrix: pdfium.PdfMatrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        api.FPDFPath_GetDrawMode(handle, filled, stroked)
        colour, opacity = _paint(handle, stroke=bool(stroked))
        is_inked = colour != _WHITE and opacity > 0
        segments = api.FPDFPath_CountSegments(handle)
        if _is_rule(box):
            self.rules += [box] * is_inked
            return
        if segments == 2 and box.height < min(box.width / 1.5, 12):  # a stroke at a slant
            self.rules += [box.middle_line] * is_inked
        if max(box.width, box.height) < LARGEST_MARK:
            self.marks.append(Mark(box, bool(stroked), segments))
        if min(box.width, box.height) < 4:
            return
        outlines = _outlines(handle, matrix) if segments < MOST_SHAPES else []
        parts = [_around(pair) for line in outlines for pair in pairwise(line)] if stroked else map(_around, outlines)
        rules = [part for part in parts if _is_rule(part) and (not stroked or min(part.width, part.height) < 1)]
        self.rules += rules * is_inked
        if filled and (stroked or not rules):
            self.covers.append((box, _paint(handle)[0]))


def straightened(rules: list[Box]) -> list[Box]:
    """The horizontal ones, without thickness and from the top down. Those that meet end to end are one."""
    levels: list[list[Box]] = []
    for rule in sorted((rule for rule in rules if rule.width > rule.height), key=lambda rule: rule.centre[1]):
        if not levels or rule.centre[1] - levels[-1][0].centre[1] > 0.6:
            levels.append([])
        levels[-1].append(rule)
    found: list[Box] = []
    for level in levels:
        y = level[0].centre[1]
        for rule in sorted(level):
            if found and found[-1].top == y and rule.left < found[-1].right + 1.5:
                found[-1] = found[-1]._replace(right=max(rule.right, found[-1].right))
            else:
                found.append(Box(rule.left, y, rule.right, y))
    return found


def _is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= min(THICKEST_RULE, max(box.width, box.height) / 1.5)


def _may_not_show(handle: Handle) -> bool:
    """Whether it is nearly transparent, or in a layer that can be switched off."""
    name, length = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for i in range(api.FPDFPageObj_CountMarks(handle)):
        api.FPDFPageObjMark_GetName(api.FPDFPageObj_GetMark(handle, i), name, ctypes.sizeof(name), length)
    return _paint(handle)[1] < 20 or bytes(name) == "OC\0".encode("utf-16-le")


def _clips(handle: Handle, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    clip = api.FPDFPageObj_GetClipPath(handle)
    for path in range(api.FPDFClipPath_CountPaths(clip)):
        if 0 < (count := api.FPDFClipPath_CountPathSegments(clip, path)) < 20:
            yield _around([_point(api.FPDFClipPath_GetPathSegment(clip, path, i), matrix) for i in range(count)])


def _paint(handle: Handle, *, stroke: bool = False) -> tuple[Colour, int]:
    red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
    (api.FPDFPageObj_GetStrokeColor if stroke else api.FPDFPageObj_GetFillColor)(handle, red, green, blue, opacity)
    return (red.value, green.value, blue.value), opacity.value


def _matrix(handle: Handle) -> pdfium.PdfMatrix:
    matrix = api.FS_MATRIX()
    api.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(handle: Handle, matrix: pdfium.PdfMatrix) -> Box:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    api.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    return Box.of(*matrix.on_point(left.value, bottom.value), *matrix.on_point(right.value, top.value))


def _outlines(handle: Handle, outer: pdfium.PdfMatrix) -> list[list[tuple[float, float]]]:
    """The points of each stroke of the pen."""
    outlines: list[list[tuple[float, float]]] = []
    matrix = _matrix(handle).multiply(outer)
    for i in range(api.FPDFPath_CountSegments(handle)):
        segment = api.FPDFPath_GetPathSegment(handle, i)
        if not outlines or api.FPDFPathSegment_GetType(segment) == api.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(_point(segment, matrix))
    return outlines


def _point(segment: api.FPDF_PATHSEGMENT, matrix: pdfium.PdfMatrix) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    api.FPDFPathSegment_GetPoint(segment, x, y)
    return matrix.on_point(x.value, y.value)


def _around(points: Sequence[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box.of(min(xs), min(ys), max(xs), max(ys))
