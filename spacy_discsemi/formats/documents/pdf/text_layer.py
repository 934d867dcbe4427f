"""The words of each page and where they stand, from PDFium."""

import ctypes
import math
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
from .page import Page, Run, joined

WIDEST_SPACE = 0.8  # times the font size; a wider gap may lie between columns or cells

_PDFIUM = threading.Lock()  # PDFium crashes if two threads call it, even on different files
_LINE_END_HYPHENS = "\x02\ufffe"  # what PDFium puts for one, in place of the line break too
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHENS}]+[{_LINE_END_HYPHENS}]?")
_NOTE_NUMBER = re.compile(r"(?:(?<=\D[.,;:!?”’)])|(?<=[a-z]{4}))\d{1,3}$")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|-medi[A-Z]|cmbx|sfbx", re.IGNORECASE)
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_LOOK_ALIKES = {"\u037e": ";"}  # a font has one shape for both, and some programs name the Greek question mark
_SPELLING = str.maketrans(_LIGATURES | _LOOK_ALIKES | dict.fromkeys(_LINE_END_HYPHENS, "-"))


def read_pages(data: bytes, path: Path) -> list[Page]:
    _check_unpacking(path, data)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > limits.PAGES:
                raise FileError(path, f"has {len(pdf):,} pages; the limit is {limits.PAGES:,}. Split it.")
            pages = list(_pages(pdf, path))
    except pdfium.PdfiumError as error:
        if error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
            raise FileError(path, "is locked with a password. Save a copy without one.") from None
        raise FileError(path, "is no PDF, or is damaged. Save or download it again.") from None
    text = "".join(run.text for page in pages for run in page.runs)
    if 2 * len(_UNMAPPED.findall(text)) > len(text):
        raise FileError(path, "its fonts do not say which letters they show. Run OCR on it, as on a scan.")
    return pages


def _check_unpacking(path: Path, data: bytes) -> None:
    """PDFium unpacks a stream whole, so the streams are measured first. It never unpacks the pictures here."""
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


def _pages(pdf: pdfium.PdfDocument, path: Path) -> Iterator[Page]:
    characters = 0
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
            if layer.count_chars() > limits.PAGE:
                raise FileError(path, f"page {number} has more than {limits.PAGE:,} characters.")
            if (characters := characters + layer.count_chars()) > limits.FILE:
                raise FileError(path, f"the text has more than {limits.FILE:,} characters. Split it.")
            yield _page(number, page, layer.raw)


def _page(number: int, page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> Page:
    words = list(_words(layer))
    turns = Counter(word.turns for word in words).most_common(1)[0][0] if words else 0
    _, top, _, bottom = _turned(page.get_bbox(), turns)
    drawn = list(page.get_objects(filter=[api.FPDF_PAGEOBJ_PATH, api.FPDF_PAGEOBJ_IMAGE]))
    runs = _runs(words)
    _add_bullets(runs, [_turned(shape.get_bounds(), turns) for shape in drawn])
    for run in runs:
        run.baseline, run.turns = run.baseline - top, (run.turns - turns) % 4
    return Page(number, bottom - top, runs, any(shape.type == api.FPDF_PAGEOBJ_IMAGE for shape in drawn))


def _turned(box: tuple[float, float, float, float], turns: int) -> tuple[float, float, float, float]:
    """PDF's left, bottom, right and top, as the left, top, right and bottom of text that is turned so often."""
    left, bottom, right, top = box
    for _ in range(turns):
        left, bottom, right, top = bottom, -right, top, -left
    return left, -top, right, -bottom


def _words(layer: pdfium.PdfTextPage) -> Iterator[Run]:
    codes = (api.FPDFText_GetUnicode(layer, i) for i in range(api.FPDFText_CountChars(layer)))
    characters = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    for word in _WORD.finditer(characters):
        yield _word(layer, word[0], word.start())


def _word(layer: pdfium.PdfTextPage, text: str, start: int) -> Run:
    """A word with its place, and without the raised number of a footnote."""
    first, last = _character(layer, start), _character(layer, start + len(text) - 1)
    if last.size < 0.85 * first.size and last.baseline < first.baseline - 0.2 * first.size:
        text = _NOTE_NUMBER.sub("", text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLING)
    left, right = min(first.left, last.left), max(first.right, last.right)
    main = max(first, last, key=lambda character: character.size)
    return Run(text, left, right, main.baseline, main.size, _is_bold(layer, start), right - left, first.turns)


def _character(layer: pdfium.PdfTextPage, index: int) -> Run:
    matrix, box, x, y = api.FS_MATRIX(), api.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    api.FPDFText_GetMatrix(layer, index, matrix)
    api.FPDFText_GetLooseCharBox(layer, index, box)
    api.FPDFText_GetCharOrigin(layer, index, x, y)
    angle = math.degrees(math.atan2(matrix.b, matrix.a))
    turns = 0 if abs(angle) < 15 else round(angle / 90) % 4 or 1  # a slanted watermark is no part of a line
    size = abs(api.FPDFText_GetFontSize(layer, index)) * math.hypot(matrix.c, matrix.d)
    left, _, right, _ = _turned((box.left, box.bottom, box.right, box.top), turns)
    baseline = _turned((x.value, y.value, x.value, y.value), turns)[1]
    return Run("", left, right, baseline, max(round(size, 1), 1.0), turns=turns)


def _is_bold(layer: pdfium.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    api.FPDFText_GetFontInfo(layer, index, name, len(name), None)
    return bool(_BOLD.search(name.value))


def _runs(words: list[Run]) -> list[Run]:
    groups: list[list[Run]] = []
    for word in words:
        if not groups or not _follows(groups[-1][-1], word):
            groups.append([])
        groups[-1].append(word)
    return [joined(group, " ".join(word.text for word in group)) for group in groups]


def _follows(before: Run, word: Run) -> bool:
    size = max(before.size, word.size)
    return word.is_level_with(before) and -size < word.left - before.right < WIDEST_SPACE * size


def _add_bullets(runs: list[Run], shapes: list[tuple[float, float, float, float]]) -> None:
    """Browsers draw a list's bullets as small shapes, not as characters."""
    dots: dict[int, float] = {}  # from a height to the left edge of the last dot there
    for left, top, right, bottom in shapes:
        if 2 < right - left < 7 and abs(right - left - (bottom - top)) < 0.5:
            dots[round(bottom)] = left
    for run in runs if dots else ():
        heights = range(round(run.baseline - 0.4 * min(run.size, 50)), round(run.baseline) + 1)
        beside = [dots[y] for y in heights if y in dots and 0.5 * run.size < run.left - dots[y] < 2 * run.size]
        if beside:
            run.text, run.left = f"• {run.text}", beside[0]
