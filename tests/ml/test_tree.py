from itertools import product

import numpy as np
import pytest

from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.doc import trees
from spacy_discsemi.doc.siblings import lists, siblings
from spacy_discsemi.doc.trees import Link
from spacy_discsemi.layout import outline
from spacy_discsemi.ml import forest, oracle, tree
from spacy_discsemi.ml.forest import Cut, best_joins
from spacy_discsemi.ml.geometry import Placed
from spacy_discsemi.ml.splits import FLAT, LEFT, RIGHT


def all_trees(cuts, links, first, end):
    """Each tree over the span as its score, its head and its links."""
    if end - first == 1:
        yield 0.0, first, frozenset()
    for cut in cuts.get((first, end), ()):
        halves = all_trees(cuts, links, first, cut.middle), all_trees(cuts, links, cut.middle, end)
        for (a, left, lower), (b, right, upper) in product(*halves):
            yield a + b + cut.left + links[right, left], left, lower | upper | {(right, left)}
            yield a + b + cut.right + links[left, right], right, lower | upper | {(left, right)}


@pytest.mark.parametrize("size", [2, 3, 4, 5] * 3)
def test_the_best_tree_of_a_forest_is_the_best_of_all(size, monkeypatch, request):
    monkeypatch.setattr(forest, "HEADS", size)
    random = np.random.default_rng(request.node.callspec.indices["size"])
    links = random.normal(size=(size, size))
    spans = [(first, end) for first in range(size) for end in range(first + 2, size + 1)]
    cuts = {
        span: [Cut(middle, *random.normal(size=2), False) for middle in range(span[0] + 1, span[1])] for span in spans
    }
    weighted = forest.LINK_WEIGHT * links
    best = max(all_trees(cuts, weighted, 0, size), key=lambda found: found[0] + weighted[found[1], found[1]])
    assert {(join.dependent, join.head) for join in best_joins(cuts, 0, links)} == best[2]


@pytest.fixture
def rule(blank):
    """The condition covers a list of three, and the last sentence comments on all of it."""
    doc = blank("If it rains, stay in, read, and sleep. That is all.")
    doc._.edus = [(0, 12), (13, 21), (22, 27), (28, 38), (39, 51)]
    member = Link(1, "joint-list", True, 1)
    trees.set_links(doc, [Link(1, "condition", False, 2), None, member, member, Link(1, "comment", False, 3)])
    return doc


def test_gold_splits_grow_a_list_to_the_right(rule):
    depth, kind = oracle.boundaries(rule._.discourse_tree)
    assert (depth[1:].tolist(), kind[1:].tolist()) == ([1, 3, 2, 0], [RIGHT, LEFT, FLAT, LEFT])


def test_perfect_splits_give_the_gold_nesting_without_links(rule):
    depth, kind = oracle.boundaries(rule._.discourse_tree)

    def score_splits(splits):
        return -20.0 * (depth[splits.middle, None] + (np.arange(3) != kind[splits.middle, None]) / 2)

    edus = Placed(outline(rule), [(edu,) for edu in ann.edu_offsets(rule)])
    heads, _ = tree.decode(edus, lambda links: np.tile([0.0, -9.0], (len(links.heads), 1)), score_splits)
    assert [head and [head.edu, head.height] for head in heads] == ann.stored(rule)["nesting"]


def test_a_list_is_not_continued_over_a_dependent_before_its_head(blank):
    doc = blank("If it rains, stay in and read.")
    doc._.edus = [(0, 12), (13, 20), (21, 30)]

    def score_splits(splits):
        kind = np.where(splits.middle == 1, RIGHT, FLAT)
        return -20.0 * (splits.middle == 1)[:, None] - 20.0 * (np.arange(3) != kind[:, None])

    edus = Placed(outline(doc), [(edu,) for edu in ann.edu_offsets(doc)])
    heads, _ = tree.decode(edus, lambda links: np.tile([0.0, -9.0], (len(links.heads), 1)), score_splits)
    assert [head and (head.edu, head.height) for head in heads] == [(1, 1), None, (1, 2)]


def test_siblings(rule):
    found = {i: [side.size for side in sides] for i, sides in siblings(rule, rule._.relations).items()}
    assert found == {0: [1, 3], 2: [1, 1], 3: [4, 1]}
    assert siblings(rule, rule._.relations)[2][0].sample == ((22, 27),)
    assert lists(rule, rule._.relations) == [[1, 2]]


def test_the_work_is_linear_though_no_split_stands_out(blank):
    def splits_scored(sentences):
        layout, counts = outline(blank("We sail. " * sentences)), []

        def score_splits(splits):
            counts.append(len(splits.first))
            return np.zeros((len(splits.first), 3))

        heads, _ = tree.decode(Placed.sentences(layout), lambda links: np.zeros((len(links.heads), 2)), score_splits)
        assert heads.count(None) == 1
        return sum(counts)

    assert splits_scored(8 * tree.WINDOW) < 4.2 * splits_scored(2 * tree.WINDOW)
