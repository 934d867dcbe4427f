"""What lies on top of a page: the values of a form, typed-in text, strokes and comments."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import pypdfium2 as pdfium
import pypdfium2.raw as api

from ..omissions import HIDDEN
from .drawing import Drawing
from .page import Box

TICKED, UNTICKED = "☒", "☐"

_UNSEEN = api.FPDF_ANNOT_FLAG_HIDDEN | api.FPDF_ANNOT_FLAG_NOVIEW
_WORDLESS = (api.FPDF_ANNOT_LINK, api.FPDF_ANNOT_POPUP)
_STAMPS = (api.FPDF_ANNOT_STAMP, api.FPDF_ANNOT_WATERMARK)
STAMPS = "stamps and signatures"

Annotation: TypeAlias = api.FPDF_ANNOTATION


class Entry(NamedTuple):
    text: str
    box: Box


class Annotations:
    def __init__(self, page: pdfium.PdfPage, drawing: Drawing) -> None:
        """Lines and filled boxes are added to the drawing."""
        self.entries: list[Entry] = []
        self.struck: list[Box] = []
        self.left_out: list[str] = []
        self._drawing, self._form = drawing, page.formenv
        for i in range(api.FPDFPage_GetAnnotCount(page.raw)):
            annotation = api.FPDFPage_GetAnnot(page.raw, i)
            self._add(annotation)
            api.FPDFPage_CloseAnnot(annotation)

    def _add(self, annotation: Annotation) -> None:
        kind, box = api.FPDFAnnot_GetSubtype(annotation), _box(annotation)
        note = _string(partial(api.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        if kind in _WORDLESS:
            return
        if api.FPDFAnnot_GetFlags(annotation) & _UNSEEN or not box.width:
            self.left_out += [HIDDEN] * bool(note or _own_value(annotation))
        elif kind == api.FPDF_ANNOT_WIDGET:
            self.entries.append(Entry(self._value(annotation), box))
        elif kind == api.FPDF_ANNOT_FREETEXT:
            self.entries.append(Entry(note, box))
        elif kind in _STAMPS:
            self.left_out.append(STAMPS)
        else:
            self.left_out += ["comments"] * bool(note)
            self._add_markup(annotation, kind, box)

    def _add_markup(self, annotation: Annotation, kind: int, box: Box) -> None:
        if kind == api.FPDF_ANNOT_STRIKEOUT:
            self.struck += list(_quadrilaterals(annotation)) or [box]
        elif kind in (api.FPDF_ANNOT_LINE, api.FPDF_ANNOT_INK) and box.height < min(box.width, 10):
            self._drawing.rules.append(box.middle_line)
        elif kind in (api.FPDF_ANNOT_SQUARE, api.FPDF_ANNOT_REDACT):
            self._drawing.covers.append((box, None))

    def _value(self, widget: Annotation) -> str:
        if not self._form:
            return _own_value(widget)
        kind = api.FPDFAnnot_GetFormFieldType(self._form, widget)
        if kind in (api.FPDF_FORMFIELD_CHECKBOX, api.FPDF_FORMFIELD_RADIOBUTTON):
            return TICKED if api.FPDFAnnot_IsChecked(self._form, widget) else UNTICKED
        if kind == api.FPDF_FORMFIELD_SIGNATURE:
            self.left_out += [STAMPS] * api.FPDFAnnot_HasKey(widget, b"V")
            return ""
        value = _string(partial(api.FPDFAnnot_GetFormFieldValue, self._form, widget))
        if kind == api.FPDF_FORMFIELD_TEXTFIELD:
            is_password = api.FPDFAnnot_GetFormFieldFlags(self._form, widget) & api.FPDF_FORMFLAG_TEXT_PASSWORD
            self.left_out += [HIDDEN] * bool(is_password and value)
            return "" if is_password else value
        options = range(api.FPDFAnnot_GetOptionCount(self._form, widget))
        chosen = (i for i in options if api.FPDFAnnot_IsOptionSelected(self._form, widget, i))
        labels = [_string(partial(api.FPDFAnnot_GetOptionLabel, self._form, widget, i)) for i in chosen]
        return ", ".join(labels) or value or _own_value(widget)


def _own_value(widget: Annotation) -> str:
    """A field's value where the file's list of fields lacks it, as after pages were merged."""
    if state := _string(partial(api.FPDFAnnot_GetStringValue, widget, b"AS")):
        return UNTICKED if state == "Off" else TICKED
    flags = ctypes.c_float()
    api.FPDFAnnot_GetNumberValue(widget, b"Ff", flags)
    is_password = int(flags.value) & api.FPDF_FORMFLAG_TEXT_PASSWORD
    return "" if is_password else _string(partial(api.FPDFAnnot_GetStringValue, widget, b"V"))


def _string(read: Callable[[object, int], int]) -> str:
    buffer = (ctypes.c_ushort * (read(None, 0) // 2))()
    read(buffer, ctypes.sizeof(buffer))
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())


def _box(annotation: Annotation) -> Box:
    box = api.FS_RECTF()
    api.FPDFAnnot_GetRect(annotation, box)
    return Box.of(box.left, box.bottom, box.right, box.top)


def _quadrilaterals(annotation: Annotation) -> Iterator[Box]:
    points = api.FS_QUADPOINTSF()
    for i in range(api.FPDFAnnot_CountAttachmentPoints(annotation)):
        api.FPDFAnnot_GetAttachmentPoints(annotation, i, points)
        xs, ys = (points.x1, points.x2, points.x3, points.x4), (points.y1, points.y2, points.y3, points.y4)
        yield Box.of(min(xs), min(ys), max(xs), max(ys))
