"""A model's layers give way to the next model's, and a user's stay."""

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import Relation
from spacy_discsemi.formats.documents.jsonl import annotate, to_record
from spacy_discsemi.store import store, stored

TEXT = "The ferry stayed in port because the wind rose. We waited, but nobody came."


@pytest.fixture(scope="module")
def other():
    return spacy_discsemi.load("en_open")


def test_another_model_replaces_all_that_the_first_found(nlp, other, root):
    text = (root / "assets/examples/ferry.md").read_text()
    first, alone = nlp(text), other(text)
    assert first._.pairs != alone._.pairs
    assert to_record(other(first)) == to_record(alone)


def test_a_model_replaces_units_sentences_and_connectives_but_no_relation_of_a_user(nlp):
    rules = spacy.blank("en")
    rules.add_pipe("discsemi_clauses")
    rules.add_pipe("discsemi_pairs", config={"strategy": "adjacent"})
    doc, alone = rules(TEXT), nlp(TEXT)
    store(doc, sentence_starts=[0, 4], proposed_sentences=True, connectives=[[[0, 3]]], proposed_connectives=True)
    old = doc._.pairs[0]
    mine = [Relation(old.arg1, old.arg2, "odd", "mine", 0.5), Relation(old.arg1, old.arg2, "gold", "pdtb", 0.5)]
    doc._.relations = [*mine, Relation(old.arg1, old.arg2, "stale", "pdtb", 0.5, source="model")]
    doc = nlp(doc)
    for layer in ("edus", "pairs", "sentence_starts", "connectives"):
        assert stored(doc)[layer] == stored(alone)[layer]
    assert [r.label for r in doc._.relations if r.scheme != "rst"] == ["odd", "gold"]


def test_pairs_that_a_user_chose_stay_with_their_units(nlp):
    doc = nlp(TEXT)
    doc._.pairs = chosen = doc._.pairs[:1]
    edus = stored(doc)["edus"]
    rules = spacy.blank("en")
    rules.add_pipe("discsemi_clauses")
    assert nlp(rules(doc))._.pairs == chosen and stored(doc)["edus"] == edus


def test_new_edus_drop_the_old_relations_and_stay(nlp):
    doc = nlp(TEXT)
    doc._.edus = [doc[:10], doc[10:]]
    assert doc._.pairs == doc._.relations == []
    assert [(r.arg1.text, r.arg2.text) for r in nlp(doc)._.relations] == [(doc[:10].text, doc[10:].text)]


@pytest.mark.parametrize("layer", ["edus", "pairs", "relations", "connectives"])
def test_assigning_a_layer_to_itself_changes_nothing(nlp, layer):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
    before = doc.spans["discsemi"].attrs
    doc._.set(layer, doc._.get(layer))
    assert doc.spans["discsemi"].attrs == before


@pytest.mark.parametrize(("given", "label"), [(1, "1"), (0, "0"), (2.0, "2"), (0.5, "0.5")])
def test_a_number_is_a_label(blank, given, label):
    doc = blank(TEXT)
    annotate(doc, {"text": TEXT, "relations": [{"arg1": "We waited,", "arg2": "but nobody came.", "label": given}]})
    assert doc._.relations[0].label == label
