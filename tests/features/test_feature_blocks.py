import pytest
from spacy.tokens import Doc

from spacy_discsemi import Pair, Unit
from spacy_discsemi.features.pair_features import views
from spacy_discsemi.plugins import supplied


@pytest.fixture
def parsed(blank):
    words = ["He", "declined", "comment", "when", "asked", ".", "We", "left", "."]
    return Doc(
        blank.vocab,
        words,
        heads=[1, 1, 1, 4, 1, 1, 7, 7, 7],
        deps=["nsubj", "ROOT", "dobj", "mark", "advcl", "punct", "nsubj", "ROOT", "punct"],
        tags=["PRP", "VBD", "NN", "WRB", "VBN", ".", "PRP", "VBD", "."],
        pos=["PRON", "VERB", "NOUN", "SCONJ", "VERB", "PUNCT", "PRON", "VERB", "PUNCT"],
        lemmas=["he", "decline", "comment", "when", "ask", ".", "we", "leave", "."],
    )


def features(block, doc, first, second, head=None):
    (view,) = views(doc, [Pair(Unit.from_spans(doc[first]), Unit.from_spans(doc[second]), head)], doc)
    return set(dict(supplied("discsemi_feature_blocks")[block].extract(view)))


def test_word_pairs_are_of_lemmas(parsed):
    assert features("word_pairs", parsed, slice(2), slice(3, 6)) == {"he when", "he ask", "decline when", "decline ask"}


def test_rules_stay_inside_each_argument(parsed):
    found = features("rules", parsed, slice(3), slice(3, 5))
    assert {rule for rule in found if rule.split()[-1].isupper()} == {"0 S -> PRP VBD NN", "1 SBAR -> WRB VBN"}
    assert "1 WRB -> when" in found


def test_border_nodes(parsed):
    expected = {"Nw tag NN", "Nw head comment", "Nr tag SBAR", "Nr head asked", "Np tag S", "Np head declined"}
    assert features("border", parsed, slice(3), slice(3, 6)) == expected


@pytest.mark.parametrize(("first", "second"), [(slice(2), slice(3, 6)), (slice(3, 6), slice(6, 9))])
def test_no_border_between_disjoint_arguments_or_sentences(parsed, first, second):
    assert features("border", parsed, first, second) == set()


def test_words_go_by_role_where_the_direction_is_known(parsed):
    assert features("words", parsed, slice(2), slice(3, 5), "arg2") == {"dependent declined", "head asked"}
    assert features("words", parsed, slice(2), slice(3, 5)) == {"arg1 declined", "arg2 asked"}
