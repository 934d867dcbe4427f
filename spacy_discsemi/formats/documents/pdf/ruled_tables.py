"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from .aligned_tables import is_header, wraps
from .drawing import MOST_SHAPES, straightened
from .page import Box, Run, Slot, Table, rows, with_table

SLACK = 3.5  # lines that are nearer than this meet, or are one
LONGEST_CELL = 1500  # characters; a longer one only lays out a page

Place = tuple[int, int]  # a row and a column


def with_ruled_tables(runs: list[Run], rules: list[Box]) -> list[Run]:
    for grid in sorted(_grids(rules), key=lambda grid: grid.box.width * grid.box.height):
        inside = [run for run in runs if not run.table and grid.box.holds(*run.spot)]
        for table in grid.tables(inside):
            runs = with_table(runs, table)
    return runs


class _Edges:
    """The lines of one direction, seen as horizontal."""

    def __init__(self, rules: list[Box], crossing: list[Box]) -> None:
        ends = min(rule.left for rule in crossing), max(rule.right for rule in crossing)
        self.places: list[float] = []
        for place in sorted({*ends, *(rule.top for rule in rules)}):
            if not self.places or place - self.places[-1] > SLACK:
                self.places.append(place)
        self._rules: dict[int, list[Box]] = defaultdict(list)
        for rule in rules:
            self._rules[bisect(self.places, rule.top) - 1].append(rule)

    def index(self, place: float) -> int:
        return min(max(bisect(self.places, place) - 1, 0), len(self.places) - 2)

    def around(self, place: float, along: float) -> tuple[int, int]:
        """The nearest lines before and after a point."""
        start = self.index(place)
        before = (i for i in range(start, 0, -1) if self._passes(i, along))
        after = (i for i in range(start + 1, len(self.places)) if self._passes(i, along))
        return next(before, 0), next(after, len(self.places) - 1)

    def _passes(self, index: int, along: float) -> bool:
        return any(rule.left <= along <= rule.right for rule in self._rules[index])


class _Grid:
    def __init__(self, across: list[Box], down: list[Box]) -> None:
        self._rows, self._columns = _Edges(across, down), _Edges(down, across)
        xs, ys = self._columns.places, self._rows.places
        self.box = Box(xs[0], ys[0], xs[-1], ys[-1])

    def tables(self, runs: list[Run]) -> Iterator[Table]:
        if len(self._columns.places) < 3 or len(self._rows.places) < 2:
            return
        cells: dict[Place, list[Run]] = defaultdict(list)
        ends: dict[Place, Place] = {}
        for run in runs:
            x, y = run.spot
            (top, bottom), (left, right) = self._rows.around(y, x), self._columns.around(x, y)
            cells[top, left].append(run)
            ends.setdefault((top, left), (bottom, right))
        if any(map(self._is_undivided, cells.values())) or _lacks_rules_between_rows(cells):
            return
        for part in _parts(cells, ends):
            tops, lefts = (sorted({place[axis] for place in part}) for axis in (0, 1))
            right = max(ends[place][1] for place in part)
            columns = pairwise(self._columns.places[edge] for edge in (*lefts, right))
            yield Table(list(_slots(cells, ends, tops, lefts)), list(columns))

    def _is_undivided(self, cell: list[Run]) -> bool:
        """Whether it holds a page of prose, or values of several columns without a line between them."""
        is_split = any(len({self._columns.index(run.spot[0]) for run in line}) > 1 for line in rows(cell))
        return is_split or sum(len(run.text) for run in cell) > LONGEST_CELL


def _grids(rules: list[Box]) -> Iterator[_Grid]:
    """Sets of lines that meet."""
    across = straightened(rules)
    down = straightened([Box(rule.top, rule.left, rule.bottom, rule.right) for rule in rules])
    if not across or not down or max(len(across), len(down)) > MOST_SHAPES:
        return
    a, d = np.array(across)[:, None], np.array(down)[None]
    meets = (a[..., 0] - SLACK < d[..., 1]) & (d[..., 1] < a[..., 2] + SLACK)
    meets &= (d[..., 0] - SLACK < a[..., 1]) & (a[..., 1] < d[..., 2] + SLACK)
    unused = set(np.flatnonzero(meets.any(axis=1)))
    while unused:
        found, count = np.array([unused.pop()]), 0
        while len(found) > count:
            count, crossing = len(found), np.flatnonzero(meets[found].any(axis=0))
            found = np.flatnonzero(meets[:, crossing].any(axis=1))
        unused -= set(found)
        yield _Grid([across[i] for i in found], [down[i] for i in crossing])


def _lacks_rules_between_rows(cells: dict[Place, list[Run]]) -> bool:
    """Whether only the header and a total are ruled off, so that the lines of the text are the rows."""
    stacks = {place: [line[0] for line in rows(runs)] for place, runs in cells.items() if len(runs) > 1}
    lists = [row for (row, _), stack in stacks.items() if stack[1:] and not any(wraps(*two) for two in pairwise(stack))]
    return len({row for row, _ in cells}) <= 3 and len(lists) > len(set(lists))


def _parts(cells: dict[Place, list[Run]], ends: dict[Place, Place]) -> list[list[Place]]:
    """Tables that touch are one set of lines, but each has its header. A title across the top is no header."""
    parts: list[list[Place]] = []
    has_values, last = False, max(cells, default=(0, 0))[0]
    for top, group in groupby(sorted(cells), key=lambda place: place[0]):
        row = list(group)
        runs = [run for place in row for run in cells[place]]
        after_title = len(parts) == 1 == len(parts[0]) and ends[parts[0][0]][1] > row[-1][1] and parts[0][0][1] == 0
        if not parts or after_title or (has_values and top < last and len(row) > 1 and is_header(runs)):
            parts.append([])
        parts[-1] += row
        has_values = not all(run.bold for run in runs)
    return parts


def _slots(
    cells: dict[Place, list[Run]], ends: dict[Place, Place], tops: list[int], lefts: list[int]
) -> Iterable[list[Slot]]:
    """Rows and columns in which no text begins are passed over."""
    covered: set[Place] = set()
    for top in tops:
        row = []
        for left in lefts:
            bottom, right = ends.get((top, left), (top + 1, left + 1))
            if (top, left) in cells or (top, left) not in covered:
                down, across = [i for i in tops if top <= i < bottom], [i for i in lefts if left <= i < right]
                covered.update((i, j) for i in down for j in across)
                row.append(Slot(cells.get((top, left), []), len(across), len(down)))
        yield row
