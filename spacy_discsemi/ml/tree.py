"""One tree over a document's EDUs, decoded level by level."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .eisner import best_trees
from .forest import Join, best_joins, grow
from .geometry import Placed
from .heads import LinkBatch
from .levels import Level, link_scores
from .splits import FLAT, RIGHT, Splits

WINDOW = 96  # about the most nodes that are decoded together
LINKS_WINDOW = 56  # the same without splits, where Eisner's algorithm takes cubic time


class Head(NamedTuple):
    edu: int
    continues: bool  # whether the dependent is a later piece of the head's unit
    height: int | None = None  # of a head's links, the lower ones are joined first


def decode(
    edus: Placed, score_links: Callable[[LinkBatch], np.ndarray], score_splits: Callable[[Splits], np.ndarray] | None
) -> tuple[list[Head | None], np.ndarray]:
    """Each EDU's head (None at the root), and the probability of that link together with the choices below it.

    Without `score_splits`, the links alone choose the tree, and it has no heights.
    """
    heads: list[Head | None] = [None] * len(edus)
    certainty, as_root, heights = np.ones(len(edus)), np.ones(len(edus)), [0] * len(edus)
    may_list = [False] * len(edus)  # whether a head's last dependent follows it, as a list's member would
    level: Level | None = Level.lowest(edus, WINDOW if score_splits else LINKS_WINDOW)
    while level:
        for batch in level.batches():
            links, may_continue = batch.candidates()
            scores = link_scores(score_links(links), batch.choices, may_continue)
            joins = _by_spans(batch, scores.max(axis=1), score_splits) if score_splits else _by_links(batch, scores)
            targets = np.arange(len(batch.nodes))
            targets[[join.dependent for join in joins]] = [join.head for join in joins]
            chosen = scores[batch.link_index(targets)]
            chances, roots = np.exp(chosen.max(axis=1)), targets == np.arange(len(targets))
            certainty[batch.nodes] = chances * as_root[batch.nodes] * as_root[batch.nodes[targets]]
            as_root[batch.nodes[roots]] *= chances[roots]
            nodes, continues = batch.nodes.tolist(), chosen.argmax(axis=1).astype(bool).tolist()
            for dependent, head, kind in joins:
                heights[nodes[head]] += not (kind == FLAT and may_list[nodes[head]])
                may_list[nodes[head]] = kind != RIGHT
                height = heights[nodes[head]] if score_splits else None
                heads[nodes[dependent]] = Head(nodes[head], continues[dependent], height)
        level = level.above(np.array([node for node in level.nodes.tolist() if heads[node] is None]))
    return heads, certainty


def _by_spans(level: Level, scores: np.ndarray, score_splits: Callable[[Splits], np.ndarray]) -> list[Join]:
    forest = grow(level, score_splits)
    windows = zip(
        level.starts.tolist(), level.sizes.tolist(), np.split(scores, (level.sizes**2).cumsum()), strict=False
    )
    return [join for start, size, links in windows for join in best_joins(forest, start, links.reshape(size, size))]


def _by_links(level: Level, scores: np.ndarray) -> list[Join]:
    inside = np.arange(level.sizes.max()) < level.sizes[:, None]
    padded = np.zeros((*inside.shape, inside.shape[1]))
    padded[inside[:, :, None] & inside[:, None, :]] = scores.max(axis=1)
    targets = np.repeat(level.starts, level.sizes) + np.concatenate(best_trees(padded, level.sizes))
    return [Join(node, head, 0) for node, head in enumerate(targets.tolist()) if head != node]
