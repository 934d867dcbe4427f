import pytest
from causal_sentences import labelled

import spacy_discsemi
from spacy_discsemi.doc.annotations import dependent_and_head


@pytest.fixture(scope="module")
def base():
    return spacy_discsemi.load("en_open")


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("The infection can result from a bite.", [("a bite", "The infection")]),
        ("The infection can result in a fever.", [("The infection", "a fever")]),
        ("If it spreads, the infection can result in a fever.", None),
    ],
)
def test_a_sentence_is_labelled_by_its_verb_unless_it_may_hold_more(base, text, causes):
    doc = labelled(text, base)
    assert (doc and [tuple(unit.text for unit in dependent_and_head(r)) for r in doc._.relations]) == causes
