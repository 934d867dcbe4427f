import pytest
from spacy.training import Example

from spacy_discsemi import Pair, Relation, Unit
from spacy_discsemi.metrics import scoring


def annotated(blank, starts, links):
    doc = blank("a b c d")
    doc._.edus = [doc[i:j] for i, j in zip(starts, [*starts[1:], 4], strict=True)]
    doc._.relations = [Relation(doc[i : i + 1], doc[j : j + 1], label, head=head) for i, j, head, label in links]
    doc._.pairs = [Pair(r.arg1, r.arg2, r.head) for r in doc._.relations]
    return doc


def test_parsing_scores_by_hand(blank):
    gold = annotated(blank, [0, 1, 2, 3], [(0, 1, "arg1", "x-a"), (0, 2, "arg1", "y"), (2, 3, "arg2", "y")])
    found = annotated(blank, [0, 1, 2], [(0, 1, "arg1", "x-b"), (0, 2, "arg2", "y")])
    examples = [Example(found, gold), Example(found, blank("a b c d"))]
    assert scoring.score_edus(examples) == pytest.approx({"edus_p": 1, "edus_r": 3 / 4, "edus_f": 6 / 7})
    links = scoring.score_links(examples)
    assert [links[key] for key in ("links_p", "links_r", "links_f", "directed_f")] == pytest.approx(
        [1, 2 / 3, 4 / 5, 2 / 5]
    )
    labelled = scoring.score_relations(examples)
    assert (labelled["rst_f"], labelled["rst_coarse_f"]) == pytest.approx((2 / 5, 4 / 5))
    assert scoring.score_edus(examples[1:])["edus_f"] is None


def test_attachment_counts_the_root_and_later_pieces(blank):
    doc = blank("a b c d")
    edus = [(0, 1), (2, 3), (4, 5), (6, 7)]
    whole = Unit(doc, (edus[0], edus[2]))
    gold = [Pair(whole, doc[1:2], "arg1"), Pair(whole, doc[3:4], "arg1")]
    chain = [Pair(doc[i : i + 1], doc[i + 1 : i + 2], "arg1") for i in range(3)]
    assert scoring.attachment([(edus, gold, gold)]) == 1
    assert scoring.attachment([(edus, gold, chain)]) == 2 / 4


def test_label_scores_by_hand():
    scores = scoring.label_scores(["a-1", "a-1", "a-2", "b"], ["a-1", "a-2", "a-2", "c"])
    assert (scores["acc"], scores["coarse_acc"]) == (2 / 4, 3 / 4)
    assert (scores["macro_f"], scores["coarse_macro_f"]) == pytest.approx(((2 / 3 + 2 / 3 + 0) / 3, 1 / 2))


def test_reliability_by_hand():
    assert scoring.reliability([0.1, 0.78, 0.82], [False, True, False]) == [(0.1, 0, 1), (pytest.approx(0.8), 0.5, 2)]


def test_either_sense_by_hand():
    scores = scoring.either_sense_scores([["a.1", "b.1"], ["a.1", "b.1"], ["b.1"]], ["b.1", "b.2", "a.1"])
    assert (scores["acc"], scores["coarse_acc"]) == (1 / 3, 2 / 3)
    assert scores["per_type"] == {"a.1": {"p": 0, "r": 0, "f": 0}, "b.1": {"p": 1, "r": 0.5, "f": 2 / 3}}


def test_a_link_with_two_senses_is_one_decision(blank):
    found = annotated(blank, [0, 1, 2], [(0, 1, None, "y"), (1, 2, None, "z")])
    gold = annotated(blank, [0, 1, 2], [(0, 1, None, "x"), (0, 1, None, "y"), (1, 2, None, "x"), (1, 2, None, "y")])
    recalls = [scoring.score_relations([Example(found, gold)], either=either)["rst_r"] for either in (False, True)]
    assert recalls == pytest.approx([1 / 4, 1 / 2])


def test_label_sets_by_hand():
    gold, guesses = [{"a", "b"}, {"a"}], [{"a"}, {"a"}]
    assert scoring.per_label("ab", gold, guesses)["b"] == {"p": 0, "r": 0, "f": 0, "count": 1}
    assert [scoring.label_set_scores(gold, guesses)[key] for key in ("acc", "macro_f")] == [0.5, 0.5]
