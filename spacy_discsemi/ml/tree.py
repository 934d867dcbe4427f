"""One projective tree over a document's EDUs, built level by level in bounded windows.

The EDUs of each sentence form a tree; the sentences' roots are then linked within runs of paragraphs, and their
roots within longer and longer stretches until one is left. Training walks the same levels with the gold roots.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .eisner import best_trees
from .geometry import Placed, signed_bucket
from .heads import Links
from .layers import ranges

WINDOW = 56  # about the most nodes that are decoded together
SLACK = 6  # how far a cut between windows moves to fall between paragraphs
BATCH = 20_000  # about how many links are scored at once, which bounds memory

Head = tuple[int, bool]  # an EDU's head, and whether the EDU continues the head's unit


@dataclass(frozen=True)
class Level:
    """Windows of nodes. Each node may take any node of its window as its head, and itself if it is the root."""

    edus: Placed
    depth: int
    nodes: np.ndarray  # EDUs, in text order
    sizes: np.ndarray  # of the windows

    @classmethod
    def of(cls, edus: Placed, depth: int, nodes: np.ndarray) -> "Level":
        area = edus.sentence[nodes] if depth == 0 else np.zeros_like(nodes)
        opens = np.diff(edus.block[nodes], prepend=-1) > 0
        cuts = []
        for start, size in zip(
            *(a.tolist() for a in np.unique(area, return_index=True, return_counts=True)[1:]), strict=True
        ):
            cuts.append(start)
            parts = -(-size // WINDOW)
            for even in (start + i * size // parts for i in range(1, parts)):
                cuts.append(min(range(even - SLACK, even + SLACK + 1), key=lambda i: (not opens[i], abs(i - even))))
        return cls(edus, depth, nodes, np.diff([*cuts, len(nodes)]))

    def batches(self) -> list["Level"]:
        """The windows that hold a choice, in sets of like size."""
        starts = self.sizes.cumsum() - self.sizes
        order = np.argsort(self.sizes, kind="stable")
        order = order[self.sizes[order] > 1]
        sizes = self.sizes[order]
        keys = (sizes**2).cumsum() // BATCH + (sizes > 12)
        return [
            Level(self.edus, self.depth, self.nodes[ranges(starts[chosen], self.sizes[chosen])], self.sizes[chosen])
            for chosen in (order[keys == key] for key in np.unique(keys))
        ]

    @property
    def choices(self) -> np.ndarray:
        """How many heads each node can choose from."""
        return np.repeat(self.sizes, self.sizes)

    def candidates(self) -> tuple[Links, np.ndarray]:
        """Every choice of every node, and whether the choice could continue an interrupted unit."""
        starts = np.repeat(self.sizes.cumsum() - self.sizes, self.sizes)
        d, h = np.repeat(np.arange(len(self.nodes)), self.choices), ranges(starts, self.choices)
        dependents, heads = self.nodes[d], self.nodes[h]
        first, last = np.repeat(starts, self.choices), np.repeat(starts + self.choices - 1, self.choices)
        edges = 8 * (d == first) + 4 * (d == last) + 2 * (h == first) + (h == last)
        level = 2 * min(self.depth, 2) + (d == h)
        extra = signed_bucket(heads - dependents), signed_bucket(h - d), (16, edges), (6, level)
        return self.edus.links(dependents, heads, *extra), (self.depth == 0) & (heads < dependents - 1)


def log_probabilities(logits: np.ndarray, choices: np.ndarray, may_continue: np.ndarray) -> np.ndarray:
    """A softmax for each node over its choices, each of which is a relation or a continuation."""
    logits = logits.astype(float)
    logits[~may_continue, 1] = -np.inf
    starts = choices.cumsum() - choices
    logits -= np.repeat(np.maximum.reduceat(logits.max(axis=1), starts), choices)[:, None]
    return logits - np.repeat(np.log(np.add.reduceat(np.exp(logits).sum(axis=1), starts)), choices)[:, None]


def decode(edus: Placed, score: Callable[[Links], np.ndarray]) -> tuple[list[Head | None], np.ndarray]:
    """Each EDU's head (None at the root), and the probability of that link together with the choices below it."""
    heads: list[Head | None] = [None] * len(edus)
    certainty, as_root = np.ones(len(edus)), np.ones(len(edus))
    nodes, depth = np.arange(len(edus)), 0
    while len(nodes) > 1:
        for level in Level.of(edus, depth, nodes).batches():
            links, may_continue = level.candidates()
            scores = log_probabilities(score(links), level.choices, may_continue)
            inside = np.arange(level.sizes.max()) < level.sizes[:, None]
            padded = np.zeros((*inside.shape, inside.shape[1]))
            padded[inside[:, :, None] & inside[:, None, :]] = scores.max(axis=1)
            chosen = level.choices.cumsum() - level.choices + np.concatenate(best_trees(padded, level.sizes))
            targets, chances = links.heads[chosen], np.exp(scores[chosen].max(axis=1))
            roots = targets == level.nodes
            certainty[level.nodes] = chances * as_root[level.nodes] * as_root[targets]
            as_root[level.nodes[roots]] *= chances[roots]
            for node, head, kind in np.stack([level.nodes, targets, scores[chosen].argmax(axis=1)], 1)[~roots].tolist():
                heads[node] = (head, bool(kind))
        nodes, depth = np.array([node for node in nodes if heads[node] is None]), depth + 1
    return heads, certainty


def gold_choices(edus: Placed, gold: Sequence[Head | None]) -> list[tuple[Links, np.ndarray, np.ndarray, np.ndarray]]:
    """For each level: its candidates, which of them may continue a unit, each node's number of choices, and its answer.

    An answer is 2 × the choice + whether it continues a unit, or -1 where the gold has none. A head that an earlier
    level has linked is replaced by the root of its window.
    """
    parent = np.array([head[0] if head else -1 for head in gold])
    continues = np.array([bool(head and head[1]) for head in gold])
    known = (parent >= 0) | ((parent < 0).sum() == 1)  # of several EDUs without a head, any may be the root
    stands_for = np.arange(len(edus))
    nodes, depth, levels = np.arange(len(edus)), 0, []
    while len(nodes) > 1:
        level = Level.of(edus, depth, nodes)
        window = np.repeat(np.arange(len(level.sizes)), level.sizes)
        starts = (level.sizes.cumsum() - level.sizes)[window]
        position = np.arange(len(nodes))
        target = nodes.searchsorted(stands_for[parent[nodes]])
        inside = (parent[nodes] >= 0) & (window[target] == window) & (target != position)
        links, may_continue = level.candidates()
        choice = np.where(inside, target, position) - starts
        kind = continues[nodes] & may_continue[level.choices.cumsum() - level.choices + choice]
        levels.append((links, may_continue, level.choices, np.where(known[nodes], 2 * choice + kind, -1)))
        # A window's root links out of it, and is what the most links from other windows point to.
        pointed = Counter(target[~inside & (parent[nodes] >= 0)].tolist())
        rank = 2 * len(nodes) * ~inside + len(nodes) * (known & (parent < 0))[nodes] + [pointed[i] for i in position]
        roots = nodes[np.lexsort((-rank, window))[level.sizes.cumsum() - level.sizes]]
        stands_for = roots[window[nodes.searchsorted(stands_for)]]
        nodes, depth = roots, depth + 1
    return levels
