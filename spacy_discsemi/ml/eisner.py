"""Eisner's algorithm: the best projective tree with a single root, for many windows at once."""

import numpy as np


def best_trees(scores: np.ndarray, lengths: np.ndarray) -> list[list[int]]:
    """For each window, each node's head; the root's is itself.

    `scores[w, d, h]` scores head `h` for dependent `d`, and `scores[w, d, d]` scores `d` as the root.
    Entries past a window's length are ignored.
    """
    count, n, _ = scores.shape
    # Charts are indexed [head, far end]. A complete span is a head with all its dependents on that side;
    # an incomplete one is a link from the head to the far end, with everything between.
    complete, incomplete = np.zeros((2, count, n, n))
    complete_at, incomplete_at = np.zeros((2, count, n, n), dtype=int)
    window, row, column = complete.strides

    def stripe(chart: np.ndarray, i: int, j: int, width: int, along: int) -> np.ndarray:
        """For each span of that width, `width` cells from (start + i, start + j) along a row or down a column."""
        return np.ndarray((count, n - width, width), float, chart, i * row + j * column, (window, row + column, along))

    for width in range(1, n):
        starts = np.arange(n - width)
        ends = starts + width
        inside = stripe(complete, 0, 0, width, column) + stripe(complete, width, 1, width, column)
        incomplete_at[:, starts, ends] = starts + inside.argmax(axis=2)
        best = inside.max(axis=2)
        incomplete[:, starts, ends] = best + scores[:, ends, starts]
        incomplete[:, ends, starts] = best + scores[:, starts, ends]
        right = stripe(incomplete, 0, 1, width, column) + stripe(complete, 1, width, width, row)
        complete[:, starts, ends], complete_at[:, starts, ends] = right.max(axis=2), starts + 1 + right.argmax(axis=2)
        left = stripe(incomplete, width, 0, width, column) + stripe(complete, 0, 0, width, row)
        complete[:, ends, starts], complete_at[:, ends, starts] = left.max(axis=2), starts + left.argmax(axis=2)
    trees = []
    for w, length in enumerate(lengths.tolist()):
        root = int(
            (complete[w, :length, 0] + complete[w, :length, length - 1] + scores[w].diagonal()[:length]).argmax()
        )
        trees.append(_trace(root, length, complete_at[w], incomplete_at[w]))
    return trees


def _trace(root: int, length: int, complete_at: np.ndarray, incomplete_at: np.ndarray) -> list[int]:
    heads = [root] * length
    spans = [(root, 0), (root, length - 1)]
    while spans:
        head, far = spans.pop()
        if head != far:
            dependent = int(complete_at[head, far])
            heads[dependent] = head
            left, right = sorted((head, dependent))
            split = int(incomplete_at[left, right])
            spans += [(dependent, far), (left, split), (right, split + 1)]
    return heads
