"""The blocks of the text that a PDF shows, with their pages."""

import logging
from pathlib import Path

from ....errors import FileError, name_of
from ..markdown import Content
from ..omissions import PICTURES
from ..symbols import UNKNOWN, UNKNOWN_SIGNS
from .line_numbers import drop_line_numbers
from .margins import drop_running_text
from .order import in_reading_order
from .page import Page, cover
from .page_numbers import drop_page_numbers
from .paragraphs import find_paragraphs
from .signs import UNNAMED

SCANS = "scanned pages"
LONGEST_STAMP = 100  # characters

logger = logging.getLogger("spacy_discsemi")


def read(data: bytes, path: Path) -> Content:
    from .text_layer import read_pages

    pages = read_pages(data, path)
    drop_line_numbers(pages)
    drop_running_text(pages)
    drop_page_numbers(pages)
    for page in pages:
        _name_unread(page)
    _report(pages, path)
    blocks, repeats = find_paragraphs([line for page in pages for line in in_reading_order(page)])
    return Content(blocks, len(pages), [*(omission for page in pages for omission in page.left_out), *repeats])


def _name_unread(page: Page) -> None:
    """A scan may bear a stamp, or a line that the scanner added."""
    length = sum(len(run.text) for run in page.runs if not page.is_at_rim(run))
    if (cover(page.pictures, page.box) > 0.5 and length < LONGEST_STAMP) or (
        (page.pictures or page.is_drawn) and not page.runs
    ):
        page.leave_out(SCANS)
    else:
        for _ in (picture for picture in page.pictures if picture.share_of(page.box) > 0.01):
            page.leave_out(PICTURES)
    for _ in range(sum(run.text.count(UNKNOWN) for run in page.runs if not run.text.startswith(f"{UNKNOWN} "))):
        page.leave_out(UNKNOWN_SIGNS)


def _report(pages: list[Page], path: Path) -> None:
    """Refuse a file of which nothing could be read, and warn of single pages."""
    causes = {SCANS: "is a scan or a picture", UNNAMED: "has a font that does not say which letters it shows"}
    unread = {reason: [page for page in pages if any(o.reason == reason for o in page.left_out)] for reason in causes}
    faults = [f"{_numbers(found)} {causes[reason]}" for reason, found in unread.items() if found]
    message = f"{'; '.join(faults)}. Run OCR on it first, with OCRmyPDF for example."
    failed = {page.number for found in unread.values() for page in found}
    if all(page.number in failed and page.is_at_rim(run) for page in pages for run in page.runs):
        raise FileError(path, f"has no text to read: {message}" if faults else "shows no text.")
    if faults:
        logger.warning(f"{name_of(path)}: some text was not read: {message}")


def _numbers(pages: list[Page]) -> str:
    numbers = [str(page.number) for page in pages]
    shown = ", ".join(numbers[:20]) + (f" and {len(numbers) - 20:,} more" if numbers[20:] else "")
    return f"each of pages {shown}" if numbers[1:] else f"page {shown}"
