import pickle

import pytest
from spacy.tokens import Doc, DocBin

from spacy_discsemi import DiscsemiError, Pair, Relation, Unit
from spacy_discsemi.doc.annotations import edu_heads
from spacy_discsemi.store import STORE


@pytest.fixture
def doc(blank):
    doc = blank("New York, which floods, closed because it rained.")
    doc._.edus = [doc[0:3], doc[3:6], doc[6:7], doc[7:]]
    city = Unit.from_spans(doc[0:3], doc[6:7])
    doc._.relations = [
        Relation(city, doc[3:6], "elaboration-attribute", head="arg1", nuclearity="arg1"),
        Relation(city, doc[7:], "causal-cause", score=0.5, head="arg1", nuclearity="arg1"),
    ]
    return doc


def test_an_unannotated_doc_has_empty_layers(blank):
    doc = blank("Nothing here.")
    assert doc._.edus == doc._.pairs == doc._.relations == []


def test_relations_show_text_and_roles(doc):
    cause = doc._.relations[1]
    assert cause.nucleus.text == "New York, closed"
    assert [span.text for span in cause.arg1.spans] == ["New York,", "closed"]
    assert cause.satellite.text == "because it rained."
    assert repr(cause) == "Relation('causal-cause', 'New York, closed', 'because it rained.', score=0.50)"
    both = Relation(doc[0:3], doc[7:], "joint-list", nuclearity="both")
    assert both.nucleus is both.satellite is None


def test_the_store_survives_copies(doc, summary):
    copies = [
        doc.copy(),
        pickle.loads(pickle.dumps(doc)),
        Doc(doc.vocab).from_bytes(doc.to_bytes()),
        *DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab),
    ]
    assert [summary(copy) for copy in copies] == [summary(doc)] * 4
    copies[0]._.relations = []
    assert len(doc._.relations) == 2


def test_a_token_merged_across_a_boundary_goes_to_one_edu(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:4])
    assert [edu.text for edu in doc._.edus] == ["New York, which", "floods,", "closed", "because it rained."]
    assert doc._.relations[0].arg2.text == "which floods,"


def test_new_edus_drop_the_pairs_of_the_old(doc):
    doc._.pairs = [(doc[0:3], doc[3:6])]
    doc._.edus = doc._.edus
    assert len(doc._.pairs) == 1
    doc._.edus = [doc[:]]
    assert doc._.pairs == []


def test_invalid_annotations_are_refused(doc):
    for edus in ([(0, 9), (5, 12)], [(0, 500)], [(3, 3)]):
        with pytest.raises(DiscsemiError, match="EDUs must"):
            doc._.edus = edus
    with pytest.raises(DiscsemiError, match="Swap"):
        Pair(doc[7:], doc[0:3])


def test_a_newer_store_is_refused(doc):
    doc.spans[STORE].attrs["version"] = 99
    with pytest.raises(DiscsemiError, match="Upgrade"):
        _ = doc._.edus


def test_dependents_hang_on_the_nearest_piece(doc):
    edus = [(edu.start_char, edu.end_char) for edu in doc._.edus]
    assert edu_heads(edus, doc._.relations) == [None, (0, False), (0, True), (2, False)]
