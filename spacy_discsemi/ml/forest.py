"""The tree of a window that splits and links like best together.

Splits nest better, and links attach better. So the likely splits are followed from the top into a forest of trees
that share their spans, and the best tree in it is found from the bottom, with a few possible heads for each span.
"""

from collections.abc import Callable
from heapq import nlargest
from math import log
from typing import NamedTuple

import numpy as np

from .levels import Level, log_probabilities
from .splits import FLAT, LEFT, RIGHT, Splits

BEAM = log(0.1)  # how much less likely than the greedy choices a path through the forest may be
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


class _Tree(NamedTuple):
    score: float
    head: int
    halves: "tuple[_Tree, _Tree] | None" = None
    kind: int = LEFT


def best_joins(forest: Forest, start: int, links: np.ndarray) -> list[Join]:
    """The links of the best tree over the window that begins at that node, the lower ones first.

    `links[d, h]` scores head `h` for dependent `d`, and `links[d, d]` scores `d` as the root.
    """
    size, links = len(links), LINK_WEIGHT * links
    as_root = links.diagonal()[:, None]
    # What a node can still get for its own link, to the left of each position or from that position on.
    leftward = np.maximum.accumulate(np.hstack([as_root, links]), axis=1).tolist()
    rightward = np.maximum.accumulate(np.hstack([links, as_root])[:, ::-1], axis=1)[:, ::-1].tolist()
    link = links.tolist()
    chart = {(node, node + 1): [_Tree(0.0, node)] for node in range(size)}

    def best(first: int, end: int) -> list[_Tree]:
        if (first, end) in chart:
            return chart[first, end]
        found: dict[int, _Tree] = {}
        for middle, left_score, right_score, flat in forest[start + first, start + end]:
            rights = best(middle - start, end)
            for left in best(first, middle - start):
                for right in rights:
                    below = left.score + right.score
                    score = below + left_score + link[right.head][left.head]
                    if left.head not in found or score > found[left.head].score:
                        found[left.head] = _Tree(score, left.head, (left, right), FLAT if flat else LEFT)
                    score = below + right_score + link[left.head][right.head]
                    if right.head not in found or score > found[right.head].score:
                        found[right.head] = _Tree(score, right.head, (left, right), RIGHT)
        chart[first, end] = nlargest(
            HEADS, found.values(), lambda tree: tree.score + max(leftward[tree.head][first], rightward[tree.head][end])
        )
        return chart[first, end]

    joins, trees = [], best(0, size)[:1]
    for tree in trees:
        if tree.halves:
            dependent = tree.halves[tree.kind != RIGHT]
            joins.append(Join(start + dependent.head, start + tree.head, tree.kind))
            trees += tree.halves
    return joins[::-1]
