"""Running headers, footers, page numbers and watermarks. A line that may belong to the text stays."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from .page import HEADERS, PAGE_NUMBERS, RIM, Page, Run, rows, text_of, usual_size

MOST_ROWS = 3  # of a header or footer
MARGIN = 0.2  # the share of the page's height at either end in which they can lie
FEW_PAGES = 2

_NUMBER = r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_PAGE = r"(?:page|seite|página|pagina|p\.)"
_PAGE_NUMBER = re.compile(rf"[-–—\[( ]*(?:{_PAGE} ?)?{_NUMBER}(?: ?(?:/|of|von|de|sur) ?\d{{1,4}})?[-–—\]) ]*", re.I)
_NAMES_PAGE = re.compile(rf"\b(?:{_PAGE}|sheet|blatt) ?\d", re.I)
_NUMBERED_TITLE = re.compile(r"[^\W\d]+ \d{1,3}\b")
_SENTENCE = re.compile(r"(?:\S+ ){3}\S*(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<!\.\w)[.!?。][\"”’)]?(?: |$)")
_INSTRUCTION = re.compile(r"\b(?:not|never|must|shall|unless|if|keep|take|warning|caution|danger|nicht)\b.* \w", re.I)


class _Row(NamedTuple):
    """A line at the top or bottom of a page."""

    page: Page
    runs: list[Run]
    distance: float  # from its edge of the page
    at_top: bool
    inner: list[Run]  # the next line inwards
    apart: bool  # the gap to that is wider than between the page's lines

    @property
    def text(self) -> str:
        return text_of(self.runs)

    @property
    def gap(self) -> float:
        return abs(self.inner[0].baseline - self.runs[0].baseline) if self.inner else self.page.box.height


def drop_running_text(pages: list[Page]) -> None:
    """A sentence that heads or ends every page is kept at least once."""
    runs = [run for page in pages for run in page.runs]
    size = max(usual_size(runs), usual_size(run for run in runs if not run.table))
    blocks = list(_blocks(pages, size))
    flows = _flows(pages, blocks)
    running = {row.text for block in blocks for row in block if _is_running(row, block[-1], size, flows=flows)}
    seen: set[str] = set()
    for block in blocks:
        text = " ".join(row.text for row in block[:: 1 if block[0].at_top else -1])
        has_sentence = _SENTENCE.search(text) or _INSTRUCTION.search(text)
        for row in block:
            is_outside = flows or _is_small(row, size)
            if _is_page_number(row, size, len(pages)):
                row.page.drop(PAGE_NUMBERS if len(row.runs) == 1 else HEADERS, [row.runs])
            elif _has_page_number(row) or ((is_outside and row.text in seen) if has_sentence else row.text in running):
                row.page.drop(HEADERS, [row.runs])
            else:
                seen.add(row.text)
                for run in row.runs:
                    run.aside = True
    _drop_watermarks(pages)


def _blocks(pages: list[Page], size: float) -> Iterator[list[_Row]]:
    """The outermost lines of a page that recur or number it, and are set off from the rest."""
    edges = [edge for page in pages for edge in _edges(page)]
    places: dict[object, set[int]] = defaultdict(set)
    for row in (row for edge in edges for row in edge):
        for key in _keys(row, size):
            places[key].add(row.page.number)

    def may_run(row: _Row) -> bool:
        repeated = any(_recurs(places[key], row.page.number, len(pages)) for key in _keys(row, size))
        is_lone_header = len(pages) <= FEW_PAGES and _looks_running(row, size)
        return repeated or is_lone_header or _is_page_number(row, size, len(pages))

    for edge in edges:
        block = list(takewhile(may_run, edge))
        while block and (_heads_table(block[-1]) or not (block[-1].apart or _is_small(block[-1], size))):
            block.pop()
        if block:
            yield block


def _edges(page: Page) -> Iterator[list[_Row]]:
    """The outermost lines of the top, and those of the bottom, each from the edge inwards."""
    lines = rows(run for run in page.runs if not run.turns)
    steps = sorted(below[0].baseline - line[0].baseline for line, below in pairwise(lines))
    leading = steps[len(steps) // 4] if steps else 0.0
    for at_top, inwards in ((True, lines), (False, lines[::-1])):
        edge = []
        for runs, inner in zip(inwards[:MOST_ROWS], [*inwards[1 : MOST_ROWS + 1], []], strict=False):
            distance = runs[0].baseline - page.box.top if at_top else page.box.bottom - runs[0].baseline
            if distance < MARGIN * page.box.height:
                row = _Row(page, runs, distance, at_top, inner, apart=False)
                edge.append(row._replace(apart=row.gap > min(1.15 * leading, 2.2 * usual_size(runs))))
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


def _flows(pages: list[Page], blocks: list[list[_Row]]) -> bool:
    """Whether a sentence goes on from one page to the next, so that what recurs between them is no part of the text."""
    outer = {id(run) for block in blocks for row in block for run in row.runs}
    bodies = (rows(run for run in page.runs if not run.turns and id(run) not in outer) for page in pages)
    ends = [(lines[0][0].text, lines[-1][-1].text) for lines in bodies if lines]
    return any(last[-1] not in ".!?:;" and first[0].islower() for (_, last), (first, _) in pairwise(ends))


def _is_small(row: _Row, size: float) -> bool:
    return usual_size(row.runs) < 0.92 * size


def _heads_table(row: _Row) -> bool:
    return len(row.runs) > 1 and len(row.inner) > 1 and row.gap < 2.5 * row.runs[0].size and not _has_page_number(row)


def _has_page_number(row: _Row) -> bool:
    is_beside = any(_PAGE_NUMBER.fullmatch(run.text) for run in (row.runs[0], row.runs[-1])) and len(row.runs) > 1
    is_named = _NAMES_PAGE.search(row.text) and not row.text.endswith(".")
    return bool(is_named) or (is_beside and row.gap > 2 * row.runs[0].size and len(row.inner) != len(row.runs))


def _is_running(row: _Row, innermost: _Row, size: float, *, flows: bool) -> bool:
    """In the text's own type it must lie where no text would, or between the halves of a sentence."""
    if flows or _is_small(row, size):
        return True
    is_title = row.at_top and (usual_size(row.runs) > 1.1 * size or _NUMBERED_TITLE.match(row.text))
    return not is_title and innermost.gap > (2 if row.distance < 72 else 3.5) * size


def _looks_running(row: _Row, size: float) -> bool:
    """Whether a line at the rim, well away from the text, has the page's number or is a later page's small title."""
    if row.distance > RIM * row.page.box.height or row.gap < 2 * size or row.text.endswith((".", ",", ";", ":")):
        return False
    is_title = row.at_top and row.page.number > 1 and _is_small(row, size)
    return is_title or row.runs[-1].text == str(row.page.number) or bool(re.search(r"(?i)\bpage \d+ of \d", row.text))


def _is_page_number(row: _Row, size: float, count: int) -> bool:
    numbers = [run.text for run in row.runs if _PAGE_NUMBER.fullmatch(run.text)]
    alone = len(numbers) == len(row.runs) == 1 and not re.fullmatch(r"\d{4}", numbers[0])
    if alone and numbers[0].isdecimal() and int(numbers[0]) > count:  # an amount, unless it is far from the text
        alone = row.distance < RIM * row.page.box.height and row.gap > 2 * size
    spelled_out = any(re.search(r"\d", number) and re.search("[a-zA-Z]", number) for number in numbers)
    return row.apart and usual_size(row.runs) <= 1.1 * size and (alone or spelled_out)


def _drop_watermarks(pages: list[Page]) -> None:
    """Turned runs that recur."""
    places: dict[str, set[int]] = defaultdict(set)
    for page in pages:
        for run in (run for run in page.runs if run.turns):
            places[run.text].add(page.number)
    for page in pages:
        marks = [[run] for run in page.runs if run.turns and _recurs(places[run.text], page.number, len(pages))]
        page.drop("watermarks", marks)
