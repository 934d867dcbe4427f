from itertools import product

import numpy as np

from spacy_discsemi.ml.eisner import best_trees


def is_projective_tree(heads):
    def ancestors(node):
        found = [node]
        while len(found) <= len(heads):
            found.append(heads[found[-1]])
        return found

    roots = [node for node, head in enumerate(heads) if node == head]
    return (
        len(roots) == 1
        and all(roots[0] in ancestors(node) for node in range(len(heads)))
        and all(h in ancestors(between) for d, h in enumerate(heads) for between in range(min(d, h), max(d, h)))
    )


def test_it_finds_what_exhaustive_search_finds():
    lengths = np.array([1, 2, 3, 4, 5] * 8)
    scores = np.random.normal(size=(len(lengths), 5, 5))
    trees = {n: list(filter(is_projective_tree, product(range(n), repeat=n))) for n in range(1, 6)}
    for window, n, found in zip(scores, lengths, best_trees(scores, lengths), strict=True):
        assert tuple(found) == max(
            trees[n], key=lambda heads, window=window: sum(window[d, h] for d, h in enumerate(heads))
        )
