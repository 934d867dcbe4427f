"""Tables whose cells are known only because they stand below one another."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .numbering import MARKER
from .page import Run, Slot, Table, rows, with_table

WIDE_GAP = 1.5  # font sizes
MOST_COLUMNS = 100

LABEL = re.compile(rf"{MARKER}|\d{{1,3}}|(?i:section|article|clause|sec\.|art\.|§) [\d.]+")
_SENTENCE = re.compile(r"^[A-Z].* .*[.:]$")

Span = tuple[float, float]


def with_aligned_tables(runs: list[Run], *, only_terse: bool = False) -> list[Run]:
    """With `only_terse`, those of short values, which cannot be taken for columns of prose."""
    lines = rows(run for run in runs if not run.turns)
    start = 0
    while start < len(lines):
        found, spans = _stretch(lines, start)
        if _is_table(found, spans) and (not only_terse or _is_terse(found, spans)):
            spans = _with_headers_over_values(spans, found)
            table = Table([_slots(row, spans) for row in _rows(found, spans)], spans)
            runs = runs if _is_hanging_text(table) else with_table(runs, table)
        start += max(len(found), 1)
    return runs


def wraps(above: Run, run: Run) -> bool:
    """Whether a line may go on with the one above it in a cell."""
    is_long = " " in above.text and above.width > 7 * above.size and above.width + run.first_word > run.width
    return run.text[0].islower() or above.text.endswith(("-", ",")) or (is_long and above.text[-1] != ".")


def is_header(runs: list[Run]) -> bool:
    """A total is bold too, but has figures."""
    return len(runs) > 1 and all(run.bold and any(map(str.isalpha, run.text)) for run in runs)


def met(left: float, right: float, spans: list[Span]) -> list[int]:
    return [i for i, (start, end) in enumerate(spans) if left < end and start < right]


def _stretch(lines: list[list[Run]], start: int) -> tuple[list[list[Run]], list[Span]]:
    """The lines that keep to the columns of the first, and those columns."""
    found = [lines[start]]
    if not _may_open(lines[start]):
        return [], []
    spans = [(run.left, run.right) for run in lines[start]]
    length, pitch, kept = 1, 0.0, spans
    for i in range(start + 1, len(lines)):
        line, above = lines[i], lines[i - 1]
        step = (line[0].baseline - above[0].baseline) / line[0].size
        within = [run for run in line if len(met(run.left, run.right, spans)) < 2]
        is_merged = len(within) < len(line)
        if _breaks_off(above, line, step, pitch) or (is_merged and (length < 2 or not within)):
            break
        if length > 2 and _is_text_below(line, spans):
            break
        if crowded := _crowded(within, spans):
            if length > 1:
                break
            spans = [span for i, span in enumerate(spans) if i not in crowded]  # below a header that spans them
        found.append(line)
        spans, pitch = _widened(spans, within), max(pitch, step)
        if len(line) > 1 or (length == len(found) - 1 and _is_last_cell(above, line[0], step, spans)):
            length, kept = len(found), spans
        elif len(found) - length > 8 or len(spans) > MOST_COLUMNS:
            break
    strays = [run for line in found[:length] for run in line if not met(run.left, run.right, kept)]
    return found[:length], _widened(kept, strays)


def _may_open(line: list[Run]) -> bool:
    """Not a clause or a list's item, nor a justified line."""
    if not 1 < len(line) < MOST_COLUMNS or any(run.table for run in line):
        return False
    if LABEL.fullmatch(line[0].text) and (len(line) < 3 or re.fullmatch(MARKER, line[1].text) or _is_prose(line[-1])):
        return False
    return not (_is_stretched(line) and len(line) > 2 and 2 * sum(run.text.islower() for run in line) >= len(line))


def _is_stretched(line: list[Run]) -> bool:
    gaps = _gaps(line)
    return 0.75 < min(gaps) <= max(gaps) < 1.1 or (
        max(gaps) - min(gaps) < 0.3 and all(" " not in run.text for run in line)
    )


def _is_justified(lines: list[list[Run]]) -> bool:
    """Wide spaces in a narrow column line up by chance. Figures may be set against the right edge too."""
    flush = [line for line in lines if abs(line[-1].right - lines[0][-1].right) < 0.3 * line[-1].size]
    words = [line for line in flush if _is_stretched(line) and not re.search(r"\d\W*$", line[-1].text)]
    return len(flush) >= max(len(lines) - 1, 2) and 2 * len(words) > len(flush)


def _is_prose(run: Run) -> bool:
    return run.width > 20 * run.size


def _gaps(line: list[Run]) -> list[float]:
    return [(run.left - before.right) / run.size for before, run in pairwise(line)]


def _breaks_off(above: list[Run], line: list[Run], step: float, pitch: float) -> bool:
    if any(run.table for run in line) or step > 4:
        return True
    if len(line) == 1 and step > 1.45 and _SENTENCE.search(line[0].text) and line[0].left < above[0].right:
        return True
    return (is_header(line) and not is_header(above)) or (pitch > 1 and step > (1.9 if pitch < 1.45 else 1.4) * pitch)


def _is_text_below(line: list[Run], spans: list[Span]) -> bool:
    """A line of prose with narrow gaps, as around a form's fields, that is far too long for the first column."""
    is_long = line[0].width > max(2 * (spans[0][1] - spans[0][0]), 12 * line[0].size)
    return len(line) > 1 and is_long and max(_gaps(line)) < WIDE_GAP


def _crowded(runs: list[Run], spans: list[Span]) -> set[int]:
    """The columns in which two runs stand far apart."""
    apart = (pair for pair, gap in zip(pairwise(runs), _gaps(runs), strict=True) if gap > WIDE_GAP)
    return {i for a, b in apart for i in set(met(a.left, a.right, spans)) & set(met(b.left, b.right, spans))}


def _is_last_cell(above: list[Run], run: Run, step: float, spans: list[Span]) -> bool:
    """Whether a run on a line of its own belongs to the table, though no row may follow."""
    is_set_in = met(run.left, run.right, spans) != [0]
    return step < 0.95 or (is_set_in and step < 2.2) or (step < 1.45 and wraps(above[0], run))


def _widened(spans: list[Span], runs: list[Run]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((run.left, run.right) for run in runs)]):
        if merged and left < merged[-1][1]:
            left, right = merged[-1][0], max(right, merged.pop()[1])
        merged.append((left, right))
    return merged


def _is_table(lines: list[list[Run]], spans: list[Span]) -> bool:
    gaps = [_gaps(line) for line in lines if len(line) > 1]
    merged = [run for line in lines for run in line if len(met(run.left, run.right, spans)) > 1]
    if len(gaps) < 2 or 3 * len(merged) > len(lines) or (merged and merged[0] is lines[0][0]):
        return False
    if _is_justified([line for line in lines if len(line) > 1]):
        return False
    return len(spans) > 1 and (len(gaps) > 2 or max(map(max, gaps)) > WIDE_GAP)


def _is_terse(lines: list[list[Run]], spans: list[Span]) -> bool:
    values = [run for line in lines for run in line[1:]]
    is_short = all(run.width < 12 * run.size for line in lines for run in line)
    has_figures = 2 * sum(bool(re.match(r"\W?\d", run.text)) for run in values) > len(values)
    return len(lines) > 2 and is_short and (has_figures or len(spans) > 2)


def _is_hanging_text(table: Table) -> bool:
    """Paragraphs with a label in the margin, such as "Section 2" or a defined term."""
    has_header = all(run.bold for slot in table.rows[0] for run in slot.runs)
    is_prose = any(len(row[-1].runs) > 1 and _is_prose(row[-1].runs[0]) for row in table.rows)
    return len(table.columns) == 2 and is_prose and not has_header


def _with_headers_over_values(spans: list[Span], lines: list[list[Run]]) -> list[Span]:
    """A centred header may stand clear of its values, and then has seemed a column of its own."""
    headed = {i for run in lines[0] for i in met(run.left, run.right, spans)}
    filled = {i for line in lines[1:] for run in line for i in met(run.left, run.right, spans)}
    free, merged = filled - headed, dict(enumerate(spans))
    for i in sorted(headed - filled):
        if beside := [j for j in (i - 1, i + 1) if j in free]:
            free.remove(beside[0])
            first, last = sorted((i, beside[0]))
            merged[first] = spans[first][0], merged.pop(last)[1]
    return list(merged.values())


def _rows(lines: list[list[Run]], spans: list[Span]) -> Iterator[list[Run]]:
    """A line goes on with a row if it lies between that row's lines, or close below them with their words wrapped."""
    steps = [(line[0].baseline - above[0].baseline) / line[0].size for above, line in pairwise(lines)]
    row, widest = list(lines[0]), max(steps)
    for line, step in zip(lines[1:], steps, strict=True):
        last = {met(run.left, run.right, spans)[0]: run for run in row}
        pairs = [(last.get(met(run.left, run.right, spans)[0]), run) for run in line]
        wrapped = [wraps(above, run) for above, run in pairs if above]
        is_close = step < 1.45 and (len(wrapped) == len(line) < len(last) or step < 0.87 * widest)
        if not (step < 0.95 or (is_close and wrapped and all(wrapped))):
            yield row
            row = []
        row += line
    yield row


def _slots(row: list[Run], spans: list[Span]) -> list[Slot]:
    slots: list[Slot] = []
    end = 0
    for columns, run in sorted(((met(run.left, run.right, spans), run) for run in row), key=lambda pair: pair[0][0]):
        if columns[0] >= end:
            slots += [*(Slot([]) for _ in range(columns[0] - end)), Slot([], len(columns))]
            end = columns[-1] + 1
        slots[-1].runs.append(run)
    return slots + [Slot([]) for _ in spans[end:]]
