"""Constituency trees and Parseval, on hand-worked cases."""

import random

import pytest

from spacy_discsemi import Relation, formats
from spacy_discsemi.doc.annotations import store
from spacy_discsemi.doc.trees import UNLINKED, Link, discourse_tree, projective, set_links
from spacy_discsemi.metrics.parseval import parseval


@pytest.fixture
def make(blank):
    """A Doc with a word an EDU. Each link is the arguments of a Link, or None."""

    def doc_with(text, *links):
        doc = blank(text)
        doc._.edus = [doc[token.i : token.i + 1] for token in doc if token.is_alpha]
        set_links(doc, [link and Link(*link) for link in links])
        return doc

    return doc_with


def shape(tree):
    return tree.text if not tree.children else (tree.relation, tree.nuclearity, *map(shape, tree.children))


def test_a_gum_document(gold):
    tree = discourse_tree(gold[1])
    assert (tree.relation, tree.nuclearity, tree.role, tree.edus) == ("organization-heading", "SN", "root", range(9))
    assert [node.text for node in tree.walk() if not node.children] == [edu.text for edu in gold[1]._.edus]
    assert shape(tree.children[1].children[0].children[1]) == (
        "same-unit",
        "NN",
        ("elaboration-attribute", "NS", "The captain,", "who knows the sound well,"),
        "didn't argue.",
    )
    assert str(tree).startswith("organization-heading\n  S 'Ferry held in port'\n  N elaboration-additional\n")


def test_layout_decides_the_nesting_unless_it_is_stored(make):
    links = (1, "if"), None, (1, "why")
    assert shape(discourse_tree(make("a b c", *links))) == ("if", "SN", "a", ("why", "NS", "b", "c"))
    assert shape(discourse_tree(make("a b\n\nc", *links))) == ("why", "NS", ("if", "SN", "a", "b"), "c")
    doc = make("a b c", (1, "if", False, 0), None, (1, "why", False, 1))
    assert discourse_tree(doc).relation == "why"
    doc._.relations = [Relation(doc[0:1], doc[i : i + 1], "new", head="arg1") for i in (1, 2)]
    assert shape(discourse_tree(doc)) == ("new", "NS", ("new", "NS", "a", "b"), "c")


def test_a_condition_inside_a_unit_goes_with_the_piece_after_it(make):
    doc = make("a b c", None, (0, "contingency-condition"), (0, "same-unit", True))
    assert shape(discourse_tree(doc)) == ("same-unit", "NN", "a", ("contingency-condition", "SN", "b", "c"))


def test_documents_without_a_tree(make):
    assert discourse_tree(make("")) is None and discourse_tree(make("a b", None, None)) is None
    assert shape(discourse_tree(make("a", None))) == "a"


def test_the_rst_scheme_wins(make):
    doc = make("a b", None, (0, "why"))
    other = Relation(doc[:1], doc[1:], "mine", "custom", head="arg2")
    doc._.relations = [other, *doc._.relations]
    assert discourse_tree(doc).relation == "why"
    doc._.relations = [Relation(doc[:1], doc[1:], "sense", "pdtb"), other]
    assert shape(discourse_tree(doc)) == ("mine", "SN", "a", "b")


def test_a_heading_without_a_head_costs_no_link():
    assert projective([None, None, Link(0, "x")]) == [None, Link(0, UNLINKED), Link(0, "x")]


def test_any_links_give_one_tree_over_all_edus(make):
    rng = random.Random(0)
    for _ in range(300):
        size = rng.randint(2, 9)
        heads = [rng.choice([None, *(j for j in range(size) if j != i)]) for i in range(size)]
        doc = make(" ".join("abcdefghi"[:size]), *[None] * size)
        doc._.relations = [
            Relation(doc[min(i, j) :][:1], doc[max(i, j) :][:1], "x", head="arg1" if j < i else "arg2")
            for i, j in enumerate(heads)
            if j is not None
        ]
        if doc._.relations:
            assert [node.edus[0] for node in discourse_tree(doc).walk() if not node.children] == list(range(size))


def test_a_very_deep_tree(make, blank, tmp_path):
    doc = make("a " * 3000, None, *((i, "x") for i in range(2999)))
    formats.write([doc], tmp_path / "deep.rs3")
    assert parseval([(next(formats.read(tmp_path / "deep.rs3", blank)), doc)])["full"] == 1


def test_parseval_by_hand(make):
    # Gold: abcd NS cause, ab SN condition, cd NN joint.
    gold = make("a b c d", (1, "condition", False, 0), None, (1, "cause-x", False, 1), (2, "joint", True, 0))
    # Found: the root has another label of its class, ab another nucleus, and cd another class and nuclearity.
    labels = make("a b c d", None, (0, "condition"), (0, "cause-y"), (2, "list"))
    assert parseval([(labels, gold)]) == pytest.approx(
        {"span": 1, "nuclearity": 1 / 3, "relation": 2 / 3, "full": 1 / 3}
    )
    # A flat list of four is abcd, bcd and cd, each NN joint.
    flat = make("a b c d", None, *[(0, "joint", True)] * 3)
    assert list(parseval([(flat, gold)]).values()) == pytest.approx([2 / 3, 1 / 3, 1 / 3, 1 / 3])
    # Micro-averaged: 2 of 3 and 1 of 1 spans make 3 of 4.
    small = make("a b", None, (0, "x"))
    assert parseval([(flat, gold), (small, small)])["span"] == pytest.approx(3 / 4)


def test_parseval_over_other_edus(make, blank):
    gold, found = make("a b c", None, (0, "x"), (1, "y")), blank("a b c")
    found._.edus = [found[:1], found[1:]]
    found._.relations = [Relation(found[:1], found[1:], "x", head="arg1", nuclearity="arg1")]
    assert parseval([(found, gold)])["full"] == pytest.approx(2 / 3)  # precision 1, recall 1/2
    assert parseval([(blank("a b c"), gold)])["span"] == 0
    store(gold, relations=None)
    assert parseval([(found, gold)])["span"] is None
