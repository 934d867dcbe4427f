"""The bounded windows in which a document's tree is built, and the links and splits that each offers.

The EDUs of each sentence form a tree; the sentences' roots are then joined within runs of paragraphs, and their
roots within longer and longer stretches until one is left. So time is linear in the document's length.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .geometry import Placed, signed_bucket
from .heads import LinkBatch
from .layers import ranges
from .splits import Splits

SLACK = 6  # how far a cut between windows moves to fall between paragraphs
BATCH = 20_000  # about how many links are scored at once, which bounds memory


@dataclass(frozen=True)
class Level:
    """Windows of nodes. Each node may take any node of its window as its head, and itself if it is the root."""

    edus: Placed
    depth: int
    widest: int  # about the most nodes in a window
    nodes: np.ndarray  # EDUs, in text order
    covered: np.ndarray  # for each node, the first EDU under it and the one after the last
    sizes: np.ndarray  # of the windows

    @classmethod
    def lowest(cls, edus: Placed, widest: int) -> "Level":
        nodes = np.arange(len(edus))
        sizes = _windows(edus.sentence, edus.block, widest)
        return cls(edus, 0, widest, nodes, np.stack([nodes, nodes + 1], axis=1), sizes)

    def above(self, roots: np.ndarray) -> "Level | None":
        """The level whose nodes are these, one from each window. None above a single window."""
        if len(roots) < 2:
            return None
        covered = np.stack([self.covered[self.starts, 0], self.covered[self.starts + self.sizes - 1, 1]], axis=1)
        sizes = _windows(np.zeros_like(roots), self.edus.block[roots], self.widest)
        return replace(self, depth=self.depth + 1, nodes=roots, covered=covered, sizes=sizes)

    def batches(self) -> list["Level"]:
        """The windows that hold a choice, in sets of like size."""
        order = np.argsort(self.sizes, kind="stable")
        order = order[self.sizes[order] > 1]
        keys = (self.sizes[order] ** 2).cumsum() // BATCH + (self.sizes[order] > 12)
        batches = []
        for chosen in (order[keys == key] for key in np.unique(keys)):
            kept = ranges(self.starts[chosen], self.sizes[chosen])
            batches.append(replace(self, nodes=self.nodes[kept], covered=self.covered[kept], sizes=self.sizes[chosen]))
        return batches

    @cached_property
    def starts(self) -> np.ndarray:
        """Each window's first node."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def choices(self) -> np.ndarray:
        """How many heads each node can choose from."""
        return np.repeat(self.sizes, self.sizes)

    def link_index(self, targets: np.ndarray) -> np.ndarray:
        """Where, among the candidates, each node has its link to that node of its window."""
        return self.choices.cumsum() - self.choices + targets - np.repeat(self.starts, self.sizes)

    def candidates(self) -> tuple[LinkBatch, np.ndarray]:
        """Every choice of every node, and whether the choice could continue an interrupted unit."""
        starts = np.repeat(self.starts, self.sizes)
        d, h = np.repeat(np.arange(len(self.nodes)), self.choices), ranges(starts, self.choices)
        dependents, heads = self.nodes[d], self.nodes[h]
        first, last = np.repeat(starts, self.choices), np.repeat(starts + self.choices - 1, self.choices)
        edges = 8 * (d == first) + 4 * (d == last) + 2 * (h == first) + (h == last)
        level = 2 * min(self.depth, 2) + (d == h)
        extra = signed_bucket(heads - dependents), signed_bucket(h - d), (16, edges), (6, level)
        interrupted = heads < dependents - 1 + self.edus.marked[dependents]  # by another EDU, or by an item's marker
        return self.edus.links(dependents, heads, *extra), (self.depth == 0) & interrupted

    def splits(self, spans: np.ndarray) -> Splits:
        """Every way to cut each span, which is given by its first node and the one after its last."""
        counts = spans[:, 1] - spans[:, 0] - 1
        first, end = (
            np.repeat(self.covered[spans[:, 0], 0], counts),
            np.repeat(self.covered[spans[:, 1] - 1, 1], counts),
        )
        return self.edus.splits(first, self.covered[ranges(spans[:, 0] + 1, counts), 0], end)


def _windows(area: np.ndarray, block: np.ndarray, widest: int) -> np.ndarray:
    """The sizes of the windows: an area each, or even parts of one that is too long, cut between blocks if possible."""
    opens, cuts = np.diff(block, prepend=-1) > 0, []
    _, starts, sizes = np.unique(area, return_index=True, return_counts=True)
    for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
        cuts.append(start)
        parts = -(-size // widest)
        for even in (start + i * size // parts for i in range(1, parts)):
            cuts.append(min(range(even - SLACK, even + SLACK + 1), key=lambda i: (not opens[i], abs(i - even))))
    return np.diff([*cuts, len(area)])


def log_probabilities(logits: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """A softmax over all columns of each run of rows. `choices` are the runs' lengths."""
    starts = choices.cumsum() - choices
    logits = logits.astype(float) - np.repeat(np.maximum.reduceat(logits.max(axis=1), starts), choices)[:, None]
    return logits - np.repeat(np.log(np.add.reduceat(np.exp(logits).sum(axis=1), starts)), choices)[:, None]


def link_scores(logits: np.ndarray, choices: np.ndarray, may_continue: np.ndarray) -> np.ndarray:
    """For each node, the log-probability of each of its choices as a relation and as a continuation."""
    return log_probabilities(np.where(may_continue[:, None] | [True, False], logits, -np.inf), choices)
