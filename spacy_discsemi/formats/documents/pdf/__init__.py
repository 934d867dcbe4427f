"""The blocks of a PDF's text layer, with their pages."""

import logging
from pathlib import Path

from ....errors import FileError, name_of
from ..markdown import Content
from .margins import without_running_text
from .order import in_reading_order
from .page_numbers import without_page_numbers
from .paragraphs import find_paragraphs

logger = logging.getLogger("spacy_discsemi")


def read(data: bytes, path: Path) -> Content:
    from .text_layer import read_pages

    pages = without_page_numbers(without_running_text(read_pages(data, path)))
    if not any(page.runs for page in pages):
        raise FileError(
            path, "has no text layer: it is a scan, or blank. Run OCR on it first, with OCRmyPDF for example."
        )
    if scans := [str(page.number) for page in pages if page.has_picture and not page.runs]:
        logger.warning(f"{name_of(path)}: these pages are scans or pictures, and gave no text: {', '.join(scans)}.")
    lines = [line for page in pages for line in in_reading_order(page)]
    return Content(find_paragraphs(lines), len(pages))
