"""What a gold tree answers to the choices of decoding. Training walks the same levels, with the gold roots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..doc.trees import SAME_UNIT, UNLINKED, Link, Tree
from .geometry import Placed
from .heads import LinkBatch
from .levels import Level
from .splits import FLAT, KINDS, LEFT, RIGHT, Splits

NOISE = 1.5  # on the depths of the gold splits, for a second tree whose spans teach what to do after a mistake


class Decisions(NamedTuple):
    """Runs of candidates. An answer is the candidate's place in its run × its kinds + the kind, or -1 for none."""

    choices: np.ndarray
    answers: np.ndarray


class Boundaries(NamedTuple):
    """For the boundary before each EDU: how deep in the tree it is cut, and the kind of that split or -1."""

    depth: np.ndarray
    kind: np.ndarray


def gold_levels(edus: Placed, gold: Sequence[Link | None], widest: int) -> Iterator[tuple[Level, np.ndarray]]:
    """Each level, with the node that each of its nodes should choose, or -1.

    A head that an earlier level has linked is replaced by the root of its window.
    """
    parent = np.array([link.head if link else -1 for link in gold])
    known = (parent >= 0) | ((parent < 0).sum() == 1)  # of several EDUs without a head, any may be the root
    stands_for = np.arange(len(edus))
    level: Level | None = Level.lowest(edus, widest)
    while level:
        nodes, position = level.nodes, np.arange(len(level.nodes))
        window = np.repeat(np.arange(len(level.sizes)), level.sizes)
        target = nodes.searchsorted(stands_for[parent[nodes]])
        inside = (parent[nodes] >= 0) & (window[target] == window) & (target != position)
        yield level, np.where(known[nodes], np.where(inside, target, position), -1)
        # A window's root links out of it, and is what the most links from other windows point to.
        pointed = Counter(target[~inside & (parent[nodes] >= 0)].tolist())
        rank = 2 * len(nodes) * ~inside + len(nodes) * (known & (parent < 0))[nodes] + [pointed[i] for i in position]
        roots = nodes[np.lexsort((-rank, window))[level.starts]]
        stands_for = roots[window[nodes.searchsorted(stands_for)]]
        level = level.above(roots)


def gold_links(
    level: Level, targets: np.ndarray, gold: Sequence[Link | None]
) -> tuple[LinkBatch, np.ndarray, Decisions]:
    """The level's candidates, which of them may continue a unit, and the answers."""
    links, may_continue = level.candidates()
    starts = np.repeat(level.starts, level.sizes)
    continues = np.array([bool(link and link.label == SAME_UNIT) for link in gold])[level.nodes]
    kind = continues & may_continue[level.link_index(np.maximum(targets, starts))]
    return links, may_continue, Decisions(level.choices, np.where(targets >= 0, 2 * (targets - starts) + kind, -1))


def boundaries(tree: Tree) -> Boundaries:
    """The tree made binary. A list grows to the right, so that each member joins the first, as its link does."""
    depth, kind = np.zeros((2, len(tree.edus)), dtype=int)
    depths = {tree: 0}
    for node in tree.walk():
        cuts = len(node.children) - 1
        depths |= dict.fromkeys(node.children, depths[node] + cuts)
        for place, child in enumerate(node.children[1:]):
            depth[child.edus.start] = depths[node] + cuts - 1 - place
            side = RIGHT if node.nuclearity == "SN" else FLAT if place else LEFT
            kind[child.edus.start] = -1 if node.relation == UNLINKED else side
    return Boundaries(depth, kind)


def gold_splits(level: Level, gold: Boundaries) -> tuple[Splits, Decisions]:
    """The splits of the gold spans and of some others. Any span is best cut where the gold tree is cut first."""
    depth, kind = (column[level.covered[:, 0]].tolist() for column in gold)
    noisy = (depth + np.random.normal(0, NOISE, len(depth))).tolist()
    spans = sorted({*_spans(level, depth), *_spans(level, noisy)})
    middles = [min(range(first + 1, end), key=depth.__getitem__) for first, end in spans]
    answers = [
        len(KINDS) * (middle - first - 1) + kind[middle] if kind[middle] >= 0 else -1
        for (first, _), middle in zip(spans, middles, strict=True)
    ]
    edges = np.array(spans, dtype=int).reshape(-1, 2)
    return level.splits(edges), Decisions(edges[:, 1] - edges[:, 0] - 1, np.array(answers, dtype=int))


def _spans(level: Level, depth: Sequence[float]) -> Iterator[tuple[int, int]]:
    """The spans of each window's tree, if each is cut at its shallowest boundary."""
    waiting = list(zip(level.starts.tolist(), (level.starts + level.sizes).tolist(), strict=True))
    for first, end in waiting:
        if end - first > 1:
            yield first, end
            middle = min(range(first + 1, end), key=depth.__getitem__)
            waiting += [(first, middle), (middle, end)]


def cross_entropy(scores: np.ndarray, decisions: Decisions) -> tuple[float, np.ndarray]:
    """From the candidates' log-probabilities: the loss, and its gradient for their logits."""
    choices, answers = decisions
    right = (scores.shape[1] * (choices.cumsum() - choices) + answers)[answers >= 0]
    gradient = np.exp(scores) * np.repeat(answers >= 0, choices)[:, None]
    gradient.ravel()[right] -= 1
    return -float(scores.ravel()[right].sum()), gradient
