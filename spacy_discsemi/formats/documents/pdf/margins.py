"""Running headers, footers, page numbers and watermarks, which are left out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .page import Page, Run, rows, usual_size

MOST_ROWS = 3  # of a header or footer
MARGIN = 0.2  # the share of the page's height at either end in which they can lie
RIM = 0.1  # the share in which a short file's small print is taken for one, though it does not recur
FEW_PAGES = 2

_NUMBER = r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*(?:(?:page|seite|página|pagina|p\.) ?)?{_NUMBER}(?: ?(?:/|of|von|de|sur) ?\d{{1,4}})?[-–—\]) ]*", re.I
)


class _Row(NamedTuple):
    """A line at the top or bottom of a page."""

    page: Page
    runs: list[Run]
    distance: float  # from its edge of the page
    at_top: bool
    gap: float  # to the next line inwards
    apart: bool  # the gap is wider than between the page's lines

    @property
    def text(self) -> str:
        return " ".join(run.text for run in self.runs)


def without_running_text(pages: list[Page]) -> list[Page]:
    size = usual_size(run for page in pages for run in page.runs)
    edges = [edge for page in pages for edge in _edges(page)]
    places: dict[object, set[int]] = defaultdict(set)
    for row in (row for edge in edges for row in edge):
        for key in _keys(row, size):
            places[key].add(row.page.number)
    dropped = _watermarks(pages)
    for edge in edges:
        running = []
        for row in edge:
            repeated = any(_recurs(places[key], row.page.number, len(pages)) for key in _keys(row, size))
            is_lone_header = len(pages) <= FEW_PAGES and _looks_running(row, size)
            if not (repeated or is_lone_header or _is_page_number(row, size, len(pages))):
                break
            running += row.runs
            if row.apart or usual_size(row.runs) < 0.92 * size:
                dropped.update(map(id, running))
    return [replace(page, runs=[run for run in page.runs if id(run) not in dropped]) for page in pages]


def _edges(page: Page) -> Iterator[list[_Row]]:
    """The outermost lines of the top, and those of the bottom, each from the edge inwards."""
    lines = rows(run for run in page.runs if not run.turns)
    steps = sorted(below[0].baseline - line[0].baseline for line, below in pairwise(lines))
    leading = steps[len(steps) // 4] if steps else 0.0
    for at_top, inwards in ((True, lines), (False, lines[::-1])):
        edge = []
        for i, runs in enumerate(inwards[:MOST_ROWS]):
            baseline = runs[0].baseline
            distance = baseline if at_top else page.height - baseline
            gap = abs(inwards[i + 1][0].baseline - baseline) if i + 1 < len(inwards) else page.height
            if distance < MARGIN * page.height:
                apart = gap > min(1.15 * leading, 2.2 * usual_size(runs))
                edge.append(_Row(page, runs, distance, at_top, gap, apart))
        yield edge


def _keys(row: _Row, size: float) -> Iterator[object]:
    """What stays the same from page to page: the place and the words, with any one number that counts the pages."""
    text = row.text
    place = row.at_top, round(row.distance / 4)
    yield place, text
    if usual_size(row.runs) > 1.1 * size:  # a heading, such as "Chapter 2" on page 2
        return
    for number in list(re.finditer(r"\d{1,4}", text))[-6:]:
        yield place, text[: number.start()], int(number[0]) - row.page.number, text[number.end() :]
        if number[0] in (row.runs[0].text, row.runs[-1].text):  # beside a title that changes with the chapter
            yield place, int(number[0]) - row.page.number, len(row.runs)


def _recurs(pages: set[int], page: int, count: int) -> bool:
    """Whether something is on the pages around, or on every second one."""
    near = sum(other in pages for other in range(page - 4, page + 5))
    return near >= 3 or (near == 2 and count <= 5)


def _looks_running(row: _Row, size: float) -> bool:
    """Whether a line at the rim, well away from the text, is small print or has the page's number, and no sentence."""
    if row.distance > RIM * row.page.height or row.gap < 2 * size or row.text.endswith((".", ",", ";", ":")):
        return False
    return usual_size(row.runs) < 0.92 * size or row.runs[-1].text == str(row.page.number)


def _is_page_number(row: _Row, size: float, count: int) -> bool:
    numbers = [run.text for run in row.runs if _PAGE_NUMBER.fullmatch(run.text)]
    alone = len(numbers) == len(row.runs) == 1 and not re.fullmatch(r"\d{4}", numbers[0])
    if alone and numbers[0].isdecimal() and int(numbers[0]) > count:  # an amount, unless it is far from the text
        alone = row.distance < RIM * row.page.height and row.gap > 2 * size
    spelled_out = any(re.search(r"\d", number) and re.search("[a-zA-Z]", number) for number in numbers)
    return row.apart and usual_size(row.runs) <= 1.1 * size and (alone or spelled_out)


def _watermarks(pages: list[Page]) -> set[int]:
    """The ids of turned runs that recur."""
    turned = [(page.number, run) for page in pages for run in page.runs if run.turns]
    places: dict[str, set[int]] = defaultdict(set)
    for number, run in turned:
        places[run.text].add(number)
    return {id(run) for number, run in turned if _recurs(places[run.text], number, len(pages))}
