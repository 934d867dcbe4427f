"""The order in which a page is read: column by column between the lines that span them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from statistics import median

from .aligned_tables import LABEL, with_aligned_tables
from .page import CELL_GAP, Page, Run, joined, rows, usual_size

NARROWEST_COLUMN = 8  # times the font size
MOST_CUTS = 4  # within one another


@dataclass(frozen=True, eq=False)
class Column:
    page: int
    left: float
    right: float


@dataclass
class Line:
    run: Run
    column: Column


def in_reading_order(page: Page) -> Iterator[Line]:
    on_page = with_aligned_tables(page.runs, only_terse=True)
    for turns in range(4):
        for runs in _columns([run for run in on_page if run.turns == turns], MOST_CUTS):
            column = Column(page.number, min(run.left for run in runs), _right_margin(runs))
            yield from (Line(run, column) for run in _lines(with_aligned_tables(runs), column))


def _right_margin(runs: list[Run]) -> float:
    """The end of the longest line, unless it is one of a few that stick out."""
    ends = sorted((row[-1].right for row in rows(runs)), reverse=True)
    shared = (end for end, third in zip(ends[:3], ends[2:], strict=False) if end - third < 1)
    return next(shared, ends[0])


def _columns(runs: list[Run], cuts: int) -> Iterator[list[Run]]:
    """Groups of runs that are each read from the top down. They keep the order in which they were drawn."""
    for gutter in _gutters(runs) if cuts else ():
        parts = _cut(runs, gutter)
        if len(parts) > 1:
            for part in parts:
                yield from _columns(part, cuts - 1)
            return
    if runs:
        yield runs


def _gutters(runs: list[Run]) -> list[float]:
    """Places just left of where much text begins, far from the left margin."""
    size = usual_size(runs)
    margin = min((run.left for run in runs), default=0.0)
    starts: Counter[int] = Counter()
    for run in runs:
        if run.left - margin > NARROWEST_COLUMN * size:
            starts[round(run.left)] += len(run.text)
    likeliest = starts.most_common(6)
    leftmost = [min(other for other, _ in likeliest if 0 <= start - other < 3 * size) for start, _ in likeliest]
    return [start - 0.4 * size for start in dict.fromkeys(leftmost + [start for start, _ in likeliest])]


def _cut(runs: list[Run], gutter: float) -> list[list[Run]]:
    """The parts that a gutter gives: left and right where it lies between columns, and whole lines elsewhere."""
    drawn = {id(run): i for i, run in enumerate(runs)}
    parts: list[list[Run]] = [[]]
    for crossed, lines in groupby(rows(runs), key=lambda row: any(_crosses(run, gutter) for run in row)):
        for section in _sections(list(lines), drawn):
            band = sorted(section, key=lambda run: drawn[id(run)])
            if not crossed and _are_columns(band, gutter):
                parts += [*_sides(band, gutter), []]
            else:
                parts[-1] += band
    return [sorted(part, key=lambda run: drawn[id(run)]) for part in parts if part]


def _sections(lines: list[list[Run]], drawn: dict[int, int]) -> Iterator[list[Run]]:
    """Lines, cut below each set of columns or cells that was drawn to its end before anything under it."""
    turns = [[drawn[id(run)] for run in line] for line in lines]
    first_below = list(accumulate(map(min, reversed(turns)), min))[::-1]
    section: list[Run] = []
    latest, went_back_up = -1, False
    for i, line in enumerate(lines):
        has_gap = i > 0 and line[0].baseline - lines[i - 1][0].baseline > 1.5 * lines[i - 1][0].size
        if went_back_up and has_gap and latest < first_below[i]:
            yield section
            section, went_back_up = [], False
        went_back_up |= min(turns[i]) < latest
        latest = max(latest, *turns[i])
        section += line
    yield section


def _crosses(run: Run, gutter: float) -> bool:
    """An address that is too long for its column does not count."""
    overflows = " " not in run.text and gutter - run.left > NARROWEST_COLUMN * run.size
    return run.left < gutter < run.right and not overflows


def _sides(runs: list[Run], gutter: float) -> tuple[list[Run], list[Run]]:
    return [run for run in runs if run.left < gutter], [run for run in runs if run.left >= gutter]


def _flat(lines: list[list[Run]]) -> list[Run]:
    return [run for line in lines for run in line]


def _are_columns(band: list[Run], gutter: float) -> bool:
    """Most programs draw one column after the other. Where the sides alternate, both must look like prose."""
    left, right = map(rows, _sides(band, gutter))
    if len(left) < 2 or not right or right[0][0].baseline > left[-1][0].baseline:
        return False
    if not _stand_side_by_side(band, gutter):
        return False
    crossings = sum(run.left < gutter <= following.left for run, following in pairwise(band))
    if crossings <= 1 + len(left) // 15 and not _is_split_line(band, gutter):
        return True
    size = usual_size(band)
    room = gutter - min(run.left for run in band)
    is_prose = min(map(_usual_width, (left, right))) > max(NARROWEST_COLUMN * size, 0.6 * room)
    aligned = sum(line[0].left < gutter + 3 * size for line in right)
    return is_prose and aligned >= max(3, len(right) / 2) and not _is_table(left, right)


def _stand_side_by_side(band: list[Run], gutter: float) -> bool:
    """A centred heading between two short lines is no column, since nothing is beside it."""
    downwards = pairwise(sorted(band, key=lambda run: run.baseline))
    return any((a.left < gutter) != (b.left < gutter) and b.baseline - a.baseline < b.size for a, b in downwards)


def _is_split_line(band: list[Run], gutter: float) -> bool:
    """Whether the drawing passes the gutter within a line, as at a wide space."""
    return any(run.left < gutter <= after.left and run.is_level_with(after) for run, after in pairwise(band))


def _usual_width(lines: list[list[Run]]) -> float:
    widths = sorted(sum(run.width for run in line) for line in lines)
    return widths[2 * len(widths) // 3]


def _is_table(left: list[list[Run]], right: list[list[Run]]) -> bool:
    """Whether the sides keep starting anew at the same height, as cells do."""
    starts = [_starts(side) for side in (left, right)]
    shared = len(starts[0] & starts[1])
    return shared >= 2 and shared > 0.8 * max(map(len, starts)) and len(left) < 4 * (shared + 1)


def _starts(lines: list[list[Run]]) -> set[int]:
    """The heights of lines that have room above them and begin like a sentence."""
    steps = [(line[0].baseline - above[0].baseline, line[0]) for above, line in pairwise(lines)]
    size = median(line[0].size for line in lines)
    return {round(run.baseline) for step, run in steps if step > 1.35 * size and not run.text[0].islower()}


def _lines(runs: list[Run], column: Column) -> Iterator[Run]:
    """From the top down, but what was drawn in one go stays together, as the lines of a table's cell do."""
    chains: list[list[Run]] = []
    for run in _with_labels_in_place(runs):
        if not chains or not _goes_on(chains[-1][-1], run):
            chains.append([])
        chains[-1].append(run)
    lines: list[list[Run]] = []
    for run in _flat(_arranged(chains)):
        if not lines or not _is_beside(lines[-1][-1], run):
            lines.append([])
        lines[-1].append(run)
    return (joined(line, _text(line, column)) if line[1:] else line[0] for line in lines)


def _with_labels_in_place(runs: list[Run]) -> list[Run]:
    """A list's numbers may be drawn all before its items, or after them."""
    pairs = (row[:2] for row in rows(runs) if len(row) > 1 and LABEL.fullmatch(row[0].text))
    labels = {id(item): label for label, item in pairs if item.left - label.right < 4 * item.size}
    moved = set(map(id, labels.values()))
    return [part for run in runs if id(run) not in moved for part in (labels.get(id(run)), run) if part]


def _arranged(chains: list[list[Run]]) -> list[list[Run]]:
    """By their first lines, but from the left where they stand side by side, for a cell may be centred in its row."""
    by_head = {id(chain[0]): chain for chain in chains}
    tiers: list[list[list[Run]]] = []
    bottom = 0.0
    for head in _flat(rows(chain[0] for chain in chains)):
        if not tiers or head.baseline > bottom + 0.5 * head.size:
            tiers.append([])
        tiers[-1].append(by_head[id(head)])
        bottom = max(bottom, by_head[id(head)][-1].baseline)
    arranged = []
    for tier in tiers:
        across = sorted(tier, key=lambda chain: chain[0].left)
        side_by_side = all(max(run.right for run in left) <= right[0].left for left, right in pairwise(across))
        arranged += across if side_by_side else tier
    return arranged


def _is_beside(before: Run, run: Run) -> bool:
    return run.is_level_with(before) and run.left > before.left and not (run.table or before.table)


def _goes_on(before: Run, run: Run) -> bool:
    below = 0 < run.baseline - before.baseline < 1.7 * before.size and run.left < before.right
    return below or _is_beside(before, run)


def _text(line: list[Run], column: Column) -> str:
    """Justified lines have wide spaces too, but those are alike, or narrow."""
    gaps = [(run.left - before.right) / run.size for before, run in pairwise(line)]
    fills_column = abs(column.right - line[-1].right) < 0.3 * line[-1].size
    alike = bool(gaps) and max(gaps) - min(gaps) < 0.3 and all(" " not in run.text for run in line)
    stretched = alike and (len(gaps) > 1 or (fills_column and gaps[0] < NARROWEST_COLUMN))
    spaces = [" " if stretched or gap < 1.5 else CELL_GAP for gap in gaps]
    return "".join(space + run.text for space, run in zip(["", *spaces], line, strict=True))
