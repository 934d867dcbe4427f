"""From lines in reading order to paragraphs, headings, list items and tables. A paragraph goes on over columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from ..markdown import BULLET, Element, tidy
from ..omissions import Omission
from . import tables
from .hyphens import Hyphens
from .numbering import BULLETS, NUMBER, Numbering, is_wrapped_reference
from .order import NARROWEST_COLUMN, Line
from .page import CELL_GAP, Run, Table, usual_size

LONGEST_HEADING = 150  # characters
HEADING_LINES = 4

_BULLET = re.compile(rf"[{BULLETS}]\s*(?=\S)|[-–*]\s+(?=\S)")
_NUMBER = re.compile(rf"({NUMBER})\s+")
_SENTENCE_END = re.compile(r"[.!?:…。！？][\"'”’»)\]]{0,3}$")
_ITEM_END = re.compile(r"(?:[;,]|[;,] and|[;,] or)$")
_HEADING_LABEL = re.compile(
    r"(?:article|section|chapter|part|clause|exhibit|schedule|annex|appendix) (?:[\d.-]+|[ivxl]+|[a-z][\d-]*)[.:]?",
    re.I,
)
_BROKEN_OFF = re.compile(r"(?:\b[a-z]+|,)$")
_RAISED = re.compile("[¹²³\u2070-\u208e]")  # such a line takes more room
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d{1,3}[.:]")


@dataclass(frozen=True)
class _Typography:
    """How the document sets its body text."""

    size: float
    bold: bool
    leading: float  # from one baseline to the next, in font sizes
    wraps: frozenset[tuple[bool, int, int]]  # the ways in which its sentences go on from one line to the next


def find_paragraphs(lines: list[Line]) -> tuple[list[Element], list[Omission]]:
    """With the headers that tables repeat."""
    body = _typography(lines)
    groups: list[list[Line]] = []
    numbering = Numbering()
    for line in lines:
        is_next = numbering.expects(line.run.text)
        if not groups or not _continues(groups[-1], line, body, is_next=is_next):
            groups.append([])
            numbering.add(line.run.text)
        groups[-1].append(line)
    groups = _rejoin_interrupted(groups, body)
    hyphens = Hyphens([line.run.text for group in groups for line in group])
    heading_sizes = sorted({round(group[0].run.size) for group in groups if _is_heading(group, body)}, reverse=True)
    paragraphs: list[Element] = []
    indents: list[float] = []  # of the open list items
    parts, repeats = _tables(groups, body)
    for i, group in enumerate(groups):
        if group[0].run.table:
            paragraphs += tables.elements(parts.get(i, []), hyphens)
            continue
        element, first = _paragraph(group, hyphens), group[0]
        if _is_heading(group, body):
            element.kind, element.level = "heading", heading_sizes.index(round(first.run.size)) + 1
        else:
            _take_marker(element)
        indent = first.run.left - first.column.left
        indents = [*(outer for outer in indents if outer < indent - body.size), indent] if element.marker else []
        element.depth = len(indents)
        paragraphs.append(element)
    return [paragraph for paragraph in paragraphs if paragraph.text], repeats


def _tables(groups: list[list[Line]], body: _Typography) -> tuple[dict[int, list[tuple[int, Table]]], list[Omission]]:
    """Each table's parts with their pages, by the index of the first. Only footnotes may lie between them."""
    found: dict[int, list[tuple[int, Table]]] = {}
    parts: list[tuple[int, Table]] = []
    repeats = []
    for i, (line, *_) in enumerate(groups):
        table, page = line.run.table, line.column.page
        if not table:
            parts = parts if _is_aside(line.run, body) and not _CAPTION.match(line.run.text) else []
        elif parts and page > parts[-1][0] and (rest := tables.continued(parts[0][1], table)):
            parts.append((page, rest))
            repeats += [Omission(tables.REPEATED_HEADERS, f"page {page}")] * (len(rest.rows) < len(table.rows))
        else:
            parts = found[i] = [(page, table)]
    return found, repeats


def _typography(lines: list[Line]) -> _Typography:
    size = usual_size(line.run for line in lines if not line.run.table) or usual_size(line.run for line in lines)
    bold = 2 * sum(line.run.bold for line in lines) > len(lines)
    steps: Counter[float] = Counter()
    wraps: Counter[tuple[bool, int, int]] = Counter()
    for above, line in pairwise(lines):
        step = (line.run.baseline - above.run.baseline) / size
        if line.run.size == size and 0.8 < step < 3 and line.run.text[0].islower() and not _marker(line.run):
            steps[round(step, 1)] += 1
            wraps[_wrap(above, line)] += 1
    leading = steps.most_common(1)[0][0] if steps else 1.3
    return _Typography(size, bold, leading, frozenset(wrap for wrap, count in wraps.items() if count > 1))


def _wrap(above: Line, line: Line) -> tuple[bool, int, int]:
    """Whether the upper line opens an item, and both indents in font sizes."""
    return bool(_marker(above.run)), round(_indent(above) / line.run.size), round(_indent(line) / line.run.size)


def _marker(run: Run) -> re.Match[str] | None:
    return _BULLET.match(run.text) or _NUMBER.match(run.text)


def _is_closed(run: Run) -> bool:
    return bool(_SENTENCE_END.search(run.text[-4:]))


def _is_row(run: Run) -> bool:
    marker = _marker(run)
    return CELL_GAP in run.text[marker.end() if marker else 0 :]


def _stands_out(run: Run, body: _Typography) -> bool:
    return run.size > 1.12 * body.size or (run.bold and not body.bold and run.size > 0.95 * body.size)


def _is_heading(group: list[Line], body: _Typography) -> bool:
    last = group[-1].run
    is_short = sum(len(line.run.text) for line in group) <= LONGEST_HEADING
    is_sentence = last.text.endswith((".", ",", ";")) and last.size <= 1.12 * body.size
    stands_out = all(_stands_out(line.run, body) for line in group)
    return is_short and not last.table and stands_out and not is_sentence and not _BULLET.match(group[0].run.text)


def _continues(group: list[Line], line: Line, body: _Typography, *, is_next: bool = False) -> bool:
    """Whether a line belongs to the paragraph before it. It `is_next` if it opens with a number that is due."""
    above, run = group[-1].run, line.run
    same_column = line.column is group[-1].column and not run.resumes
    mid_sentence = not _is_closed(above) and run.text[0].islower()
    if run.table or above.table or run.aside != above.aside or (run.aside and not same_column) or run.text[0] in "☐☑☒":
        return False
    is_cut = same_column and not _is_closed(above) and not _stands_out(above, body) and _is_full(group, line)
    if abs(run.size - above.size) > (0.13 if is_cut else 0.08) * above.size or run.turns != above.turns:
        return False
    if len(group) == 1 and _is_title_of(group[0], line, body):
        return True
    leading = body.leading + (0.6 if is_cut and (mid_sentence or _RAISED.search(above.text + run.text)) else 0.2)
    if same_column and not 0 < run.baseline - above.baseline < leading * max(run.size, body.size):
        return False
    if (is_next or _marker(run)) and _opens_item(group, line, is_next=is_next):
        return False
    if mid_sentence or (_marker(run) and is_wrapped_reference(above.text, run.text)):
        return not _is_row(run) or not _is_row(above)
    if _is_row(run) or _is_row(above) or _CAPTION.match(run.text):
        return False
    if run.baseline > above.baseline and above.left - run.left > NARROWEST_COLUMN * run.size:  # below a row's last cell
        return False
    after_heading = len(group) <= HEADING_LINES and _is_heading(group, body)
    if after_heading and line.column.page != group[-1].column.page:
        return False
    if _stands_out(above, body) != _stands_out(run, body) and (_is_closed(above) or len(group) == 1 or after_heading):
        return False
    if above.size > 1.12 * body.size:
        return same_column
    if run.resumes and len(group) > 1 and _BROKEN_OFF.search(above.text[-30:]) and not _stands_out(run, body):
        return True
    is_usual = len(group) == 1 and _wrap(group[0], line) in body.wraps
    return _is_full(group, line) and (is_usual or not (_is_closed(above) and _is_indented(group, line)))


def _is_title_of(label: Line, line: Line, body: _Typography) -> bool:
    """Whether the line is the rest of a heading, below a bare "Article 1"."""
    above, run = label.run, line.run
    if not _HEADING_LABEL.fullmatch(above.text) or _HEADING_LABEL.match(run.text) or _marker(run) or _is_row(run):
        return False
    is_aligned = min(abs(run.left - above.left), abs(run.left + run.right - above.left - above.right) / 2) < run.size
    is_close = line.column is label.column and 0 < run.baseline - above.baseline < 3 * run.size
    return is_aligned and is_close and _is_heading([label, line], body)


def _opens_item(group: list[Line], line: Line, *, is_next: bool) -> bool:
    """A line of prose may begin with "(a)" or "3." by chance; then the one above is full and breaks off."""
    above = group[-1].run
    if line.run.text[0] not in "-–*" and _BULLET.match(line.run.text):
        return True
    is_sibling = bool(_marker(group[0].run)) and abs(_indent(line) - _indent(group[0])) < 0.6 * above.size
    if is_sibling and _indent(group[-1]) > _indent(line) + 0.6 * above.size:  # the item above hangs
        return True
    if is_wrapped_reference(above.text, line.run.text) and (line.run.resumes or _is_full(group, line)):
        return False
    if _is_closed(above) or not _is_full(group, line):
        return True
    if _ITEM_END.search(above.text[-6:]):
        is_shifted = abs(_indent(line) - _indent(group[-1])) > 0.6 * above.size
        return is_next or is_shifted or (is_sibling and bool(_BULLET.match(line.run.text)))
    return is_sibling and len(group) == 1 and (is_next or bool(_BULLET.match(line.run.text)))


def _indent(line: Line) -> float:
    return line.run.left - line.column.left


def _is_full(group: list[Line], line: Line) -> bool:
    """Whether the line's first word had no room at the end of the paragraph so far."""
    last = group[-1]
    margin = last.column.right
    if line.column.page != last.column.page and margin - last.column.left < (line.column.right - line.column.left) / 2:
        margin = max(margin, line.column.right)  # a page of short lines does not show its margin
    if len(group) > 1 and not _marker(group[0].run) and _indent(last) > last.run.size:  # a quotation, or a cell
        margin = max(other.run.right for other in group[-4:] if other.column is last.column)
    if margin - last.column.left < NARROWEST_COLUMN * last.run.size:
        return False
    if len(group) == 1 and _indent(last) > 2 * last.run.width:  # set against the right margin
        return False
    slack = 0.6 if _is_closed(last.run) else 3
    return last.run.right + line.run.first_word + slack * last.run.size > margin


def _is_indented(group: list[Line], line: Line) -> bool:
    """Whether the line is set in like a paragraph's first, or set out like the text after a list."""
    shift = (_indent(line) - _indent(group[-1])) / line.run.size
    if len(group) > 1:
        return abs(shift) > 0.6
    return shift < 0.6 if _marker(group[0].run) else shift > -0.6 and _indent(line) > 0.6 * line.run.size


def _rejoin_interrupted(groups: list[list[Line]], body: _Typography) -> list[list[Line]]:
    """Join the halves of a sentence around footnotes and captions, which then stand before its paragraph."""
    result: list[list[Line]] = []
    asides: list[list[Line]] = []
    for group in groups:
        first = group[0]
        if _is_aside(first.run, body):
            asides.append(group)
            continue
        is_headed = any(aside[0].run.aside and _is_heading(aside, body) for aside in asides)
        if asides and result and (first.run.text[0].islower() or not is_headed) and _resumes(result[-1], first, body):
            interrupted = result.pop()
            page = interrupted[0].column.page
            result += [aside for aside in asides if aside[0].column.page == page]
            asides = [aside for aside in asides if aside[0].column.page != page]
            interrupted += group
            result.append(interrupted)
        else:
            result += [*asides, group]
            asides = []
    return result + asides


def _is_aside(run: Run, body: _Typography) -> bool:
    return run.aside or run.size < 0.93 * body.size or bool(run.turns or _CAPTION.match(run.text))


def _resumes(group: list[Line], line: Line, body: _Typography) -> bool:
    last = group[-1]
    return not _is_closed(last.run) and line.column is not last.column and _continues(group, line, body)


def _paragraph(group: list[Line], hyphens: Hyphens) -> Element:
    pieces = [hyphens.ending(line.run.text, following.run.text) for line, following in pairwise(group)]
    pieces.append(group[-1].run.text)
    text, pages = "", {}
    for page, on_page in groupby(zip(group, pieces, strict=True), key=lambda pair: pair[0].column.page):
        pages[page] = len(text)
        joined = "".join(piece for _, piece in on_page)
        text += tidy(joined) + " " * joined.endswith(" ")
    return Element(text.strip(), pages=pages)


def _take_marker(element: Element) -> None:
    bullet = _BULLET.match(element.text)
    if found := bullet or _NUMBER.match(element.text):
        element.marker, element.text = BULLET if bullet else found[1], element.text[found.end() :]
        element.pages = {page: max(start - found.end(), 0) for page, start in element.pages.items()}
