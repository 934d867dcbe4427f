"""The tree of a window that splits and links like best together.

Splits nest better, and links attach better. So the likely splits are followed from the top into a forest of trees
that share their spans, and the best tree in it is found from the bottom, with a few possible heads for each span.
"""

from collections.abc import Callable
from itertools import product
from math import log
from typing import Any, NamedTuple

import numpy as np

from .levels import Level, log_probabilities
from .splits import FLAT, LEFT, RIGHT, Splits

BEAM = log(0.2)  # how much less likely than the greedy choices a path through the forest may be
DETOUR = log(0.6)  # what leaving the likeliest split costs at the least, which bounds the forest
CUTS = 3  # the most splits of a span that are followed
HEADS = 3  # that are kept for each span
LINK_WEIGHT = 1.5  # beside that of the splits

Span = tuple[int, int]  # a first node and the one after the last


class Cut(NamedTuple):
    middle: int
    left: float  # the log-probability of this split with the head on the left
    right: float
    flat: bool  # whether, headed on the left, it adds a member to a list


class Join(NamedTuple):
    dependent: int
    head: int
    kind: int


Forest = dict[Span, list[Cut]]


def grow(level: Level, score: Callable[[Splits], np.ndarray]) -> Forest:
    """The likely splits of each window, and of the halves that they make."""
    forest: Forest = {}
    waiting = {
        (start, start + size): 0.0 for start, size in zip(level.starts.tolist(), level.sizes.tolist(), strict=True)
    }
    while waiting:
        spans = np.array(list(waiting))
        counts = spans[:, 1] - spans[:, 0] - 1
        scores = log_probabilities(score(level.splits(spans)), counts)
        left = np.logaddexp(scores[:, LEFT], scores[:, FLAT])
        total = np.logaddexp(left, scores[:, RIGHT])
        starts, owner = counts.cumsum() - counts, np.repeat(np.arange(len(spans)), counts)
        order = np.lexsort((-total, owner))
        rank = np.arange(len(order)) - starts[owner]
        behind = np.minimum(total[order] - total[order[starts]][owner], DETOUR) * (rank > 0)
        reach = np.array(list(waiting.values()))[owner] + behind
        kept = (rank == 0) | ((rank < CUTS) & (reach > BEAM))
        rows, owner = order[kept], owner[kept]
        middles = spans[owner, 0] + 1 + rows - starts[owner]
        columns = middles, left[rows], scores[rows, RIGHT], scores[rows, FLAT] > scores[rows, LEFT]
        cuts = map(Cut, *(column.tolist() for column in columns))
        forest |= {span: [] for span in waiting}
        waiting = {}
        for (first, end), cut, chance in zip(spans[owner].tolist(), cuts, reach[kept].tolist(), strict=True):
            forest[first, end].append(cut)
            for half in ((first, cut.middle), (cut.middle, end)):
                if half[1] - half[0] > 1 and half not in forest:
                    waiting[half] = max(chance, waiting.get(half, chance))
    return forest


# A tree over a span: its score, its head, the kind of its top split, and its halves. Plain tuples are much quicker.
_Tree = tuple[float, int, int, Any, Any]


def best_joins(forest: Forest, start: int, links: np.ndarray) -> list[Join]:
    """The links of the best tree over the window that begins at that node, the lower ones first.

    `links[d, h]` scores head `h` for dependent `d`, and `links[d, d]` scores `d` as the root.
    """
    link = (LINK_WEIGHT * links).tolist()
    chart: dict[Span, list[_Tree]] = {(node, node + 1): [(0.0, node, LEFT, None, None)] for node in range(len(link))}

    def promise(tree: _Tree, first: int, end: int) -> float:
        """The tree's score with the best that its head can still get, outside the span or as the root."""
        choices = link[tree[1]]
        return tree[0] + max([choices[tree[1]], *choices[:first], *choices[end:]])

    def fill(first: int, end: int) -> list[_Tree]:
        found: dict[int, _Tree] = {}
        for middle, left_cut, right_cut, flat in forest[start + first, start + end]:
            lefts = chart.get((first, middle - start)) or fill(first, middle - start)
            rights = chart.get((middle - start, end)) or fill(middle - start, end)
            for left, right in product(lefts, rights):
                below, left_head, right_head = left[0] + right[0], left[1], right[1]
                score = below + left_cut + link[right_head][left_head]
                if left_head not in found or score > found[left_head][0]:
                    found[left_head] = score, left_head, FLAT if flat else LEFT, left, right
                score = below + right_cut + link[left_head][right_head]
                if right_head not in found or score > found[right_head][0]:
                    found[right_head] = score, right_head, RIGHT, left, right
        trees = list(found.values())
        if len(trees) > HEADS:
            trees = sorted(trees, key=lambda tree: -promise(tree, first, end))[:HEADS]
        chart[first, end] = trees
        return trees

    joins, trees = [], [max(fill(0, len(link)), key=lambda tree: promise(tree, 0, len(link)))]
    for _, head, kind, left, right in trees:
        if left:
            dependent = left if kind == RIGHT else right
            joins.append(Join(start + dependent[1], start + head, kind))
            trees += left, right
    chart.clear()  # `fill` refers to itself, so the chart would wait for the garbage collector
    return joins[::-1]
