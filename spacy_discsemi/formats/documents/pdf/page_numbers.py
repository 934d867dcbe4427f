"""Page numbers away from the margins, as in a file that was printed from pages of another size."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from .page import HEADERS, PAGE_NUMBERS, Page, Run, rows, text_of, usual_size

SHORTEST_PAGE = 600  # characters
LONGEST_PAGE = 9000
LONGEST_FOOTER = 100

_LABEL = re.compile(r"[-–—\[ ]*(?:[Pp]age |PAGE )?(?P<part>[A-Z]{1,2}-(?:\d{1,2}-)?)?(?P<number>\d{1,3})[-–—\] ]*")
_SPELLED_OUT = re.compile(r"page \d{1,4} of \d{1,4}", re.IGNORECASE)
_WORDED = re.compile(r"Page \d{1,4} of \d{1,4}\W+[A-Z][^.]{0,50}|[^.]{0,50}[^\W\d]\W+Page \d{1,4} of \d{1,4}")


class _Row(NamedTuple):
    runs: list[Run]
    page: int
    above: Run | None  # the end of the row above on its page
    below: Run | None  # the start of the row below

    @property
    def centre(self) -> float:
        return (self.runs[0].left + self.runs[-1].right) / 2

    @property
    def room(self) -> float:
        """To the nearer row, in font sizes."""
        run = self.runs[0]
        return min((abs(o.baseline - run.baseline) / run.size for o in (self.above, self.below) if o), default=9.0)


class _Label(NamedTuple):
    """A number on a line of its own."""

    row: _Row
    part: str  # "A-" in "A-3"
    number: int
    offset: int  # how many characters come before it
    rest: int  # and after it


def drop_page_numbers(pages: list[Page]) -> None:
    """The line after each one is marked, since its sentence may have begun before the number."""
    lines = [row for page in pages for row in _rows(page)]
    labels = list(_labels(lines, usual_size(run for page in pages for run in page.runs)))
    numbers = [label.row for series in _series(labels) if _counts_pages(series) for label in series]
    feet = {round(row.centre) + shift for row in numbers if not row.below for shift in (-1, 0, 1)}
    numbers += [row for row, *_ in labels if not row.below and row.room > 1.5 and round(row.centre) in feet]
    reasons = {id(row): HEADERS for row in _footers(lines)} | {id(row): PAGE_NUMBERS for row in numbers}
    for row, following in zip(lines, [*lines[1:], None], strict=False):
        if id(row) in reasons:
            pages[row.page - 1].drop(reasons[id(row)], [row.runs])
            if following:
                following.runs[0].resumes = True


def _rows(page: Page) -> Iterator[_Row]:
    lines = rows(run for run in page.runs if not run.turns)
    for i, runs in enumerate(lines):
        yield _Row(runs, page.number, lines[i - 1][-1] if i else None, lines[i + 1][0] if i + 1 < len(lines) else None)


def _labels(lines: list[_Row], size: float) -> Iterator[_Label]:
    """Not those in a heading's type, nor a cell's, which stand beside other text or halfway between its lines."""
    offset, total = 0, sum(len(run.text) for row in lines for run in row.runs)
    for row in lines:
        first = row.runs[0]
        found = _LABEL.fullmatch(first.text)
        if found and len(row.runs) == 1 and first.size <= 1.1 * size and not first.bold and row.room > 0.95:
            yield _Label(row, found["part"] or "", int(found["number"]), offset, total - offset)
        offset += sum(len(run.text) for run in row.runs)


def _series(labels: list[_Label]) -> list[list[_Label]]:
    """Labels that count up, one below the other. One may be missing."""
    found: list[list[_Label]] = []
    ending_in: dict[tuple[str, int], list[_Label]] = {}
    for label in labels:
        earlier = (ending_in.get((label.part, label.number - step)) for step in (1, 2))
        series = next((series for series in earlier if series and _follows(series[-1], label)), [])
        if not series:
            found.append(series)
        series.append(label)
        ending_in[label.part, label.number] = series
    return found


def _follows(before: _Label, label: _Label) -> bool:
    is_aligned = abs(label.row.centre - before.row.centre) < 2 * label.row.runs[0].size
    is_far = label.row.page > before.row.page or label.offset - before.offset > SHORTEST_PAGE / 2
    return is_aligned and is_far and label.number > before.number


def _counts_pages(series: list[_Label]) -> bool:
    """Whether they end or head the file's own pages, or else cut the text as only pages do."""
    steps = list(pairwise(series))
    if 2 * sum(_are_at_edges(*step) for step in steps) > len(steps):
        return True
    lengths = [(label.offset - before.offset) / (label.number - before.number) for before, label in steps]
    if not lengths or not SHORTEST_PAGE < (usual := median(lengths)) < LONGEST_PAGE:
        return False
    if any(_interrupts(label.row) for label in series):
        return True
    is_regular = len(lengths) > 1 and 3 * sum(0.75 < length / usual < 1.25 for length in lengths) >= 2 * len(lengths)
    has_first_page = series[0].offset > usual / 2  # unlike a first section's number
    ends_text = series[0].offset > SHORTEST_PAGE and series[-1].rest < LONGEST_FOOTER
    is_set_in = 2 * sum(_is_set_in(label.row) for label in series) > len(series)
    return is_set_in and (ends_text or (is_regular and has_first_page))


def _are_at_edges(before: _Label, label: _Label) -> bool:
    """At the top, a number may also open a chapter, but then it does not keep step with the pages."""
    in_step = label.number - before.number == label.row.page - before.row.page
    at_top = not before.row.above and not label.row.above
    at_foot = not before.row.below and not label.row.below
    return (in_step or at_foot) and (at_top or at_foot) and _is_set_in(label.row)


def _interrupts(row: _Row) -> bool:
    if not row.above or not row.below:
        return False
    is_prose = row.above.text.count(" ") > 3 and row.below.text.count(" ") > 3
    return is_prose and row.above.text[-1].isalpha() and row.below.text[0].islower()


def _is_set_in(row: _Row) -> bool:
    """A list's number stands at the left of its text, or above the start of it."""
    run = row.runs[0]
    return not row.below or run.left > row.below.left + 4 * run.size or row.below.left > run.right + 8 * run.size


def _footers(lines: list[_Row]) -> list[_Row]:
    """Lines that say "Page 2 of 3", with what stands beside that at the foot of pages, such as a place for initials."""
    numbered = [row for row in lines if any(_SPELLED_OUT.fullmatch(run.text) for run in row.runs)]
    numbered = [row for row in numbered if len(row.runs) == 1 or (not row.below and row.room > 1.5)]
    numbered += [row for row in lines if row.room > 1.5 and _WORDED.fullmatch(text_of(row.runs))]
    beside = {run.text for row in numbered for run in row.runs}
    return numbered + [row for row in lines if not row.below and all(run.text in beside for run in row.runs)]
