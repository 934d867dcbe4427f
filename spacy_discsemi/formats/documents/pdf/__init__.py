"""A PDF's text layer as Markdown. The Doc's store gets `pages`, the offset at which each page begins."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ....doc import annotations as ann
from ....errors import FileError, name_of
from ..markdown import to_markdown
from ..text import make_doc
from .margins import without_running_text
from .order import in_reading_order
from .paragraphs import Paragraph, count_letters, find_paragraphs

logger = logging.getLogger("spacy_discsemi")

_LETTER = re.compile(r"[^\W_]")


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    from .text_layer import read_pages

    pages = without_running_text(read_pages(path, nlp.max_length))
    if not any(page.runs for page in pages):
        raise FileError(
            path, "has no text layer: it is a scan, or blank. Run OCR on it first, with OCRmyPDF for example."
        )
    if scans := [str(page.number) for page in pages if page.has_picture and not page.runs]:
        logger.warning(f"{name_of(path)}: these pages are scans or pictures, and gave no text: {', '.join(scans)}.")
    paragraphs = find_paragraphs([line for page in pages for line in in_reading_order(page)])
    text = to_markdown(paragraph.element for paragraph in paragraphs)
    doc = make_doc(nlp, text, name_of(path), path)
    ann.store(doc, pages=_page_offsets(text, paragraphs, len(pages)))
    yield doc


def _page_offsets(text: str, paragraphs: list[Paragraph], count: int) -> list[int]:
    """Markup adds no letters, so a page begins at the same letter before and after it is written."""
    sizes = (count_letters(paragraph.element.marker + paragraph.element.text) for paragraph in paragraphs)
    first_letters: dict[int, int] = {}
    for paragraph, before in zip(paragraphs, accumulate(sizes, initial=0), strict=False):
        for page, letters in paragraph.pages.items():
            first_letters.setdefault(page, before + letters)
    places = [letter.start() for letter in _LETTER.finditer(text)]
    offsets = [len(text)]
    for page in range(count, 0, -1):
        letter = first_letters.get(page, len(places))
        start = _before_markup(text, places[letter]) if letter < len(places) else len(text)
        offsets.append(min(start, offsets[-1]))
    return [0, *reversed(offsets[1:-1])]


def _before_markup(text: str, at: int) -> int:
    """The start of the word at that offset, or of the line if the word is its first."""
    line = text.rfind("\n", 0, at) + 1
    return max(text.rfind(" ", line, at) + 1, line) if _LETTER.search(text, line, at) else line
