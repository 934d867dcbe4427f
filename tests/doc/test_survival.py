"""Annotations come along when spaCy makes a Doc from others, or reading them says that they did not."""

import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_discsemi import DiscsemiError, formats, records
from spacy_discsemi.formats.documents.jsonl import to_record
from spacy_discsemi.store import store, stored

TEXTS = ["New York closed because it rained. We waited, and nobody came.", "", "If the belt slips, tighten it."]
LAYERS = ("edus", "pairs", "relations", "connectives", "coherence", "sentence_coherence", "discourse_tree")


@pytest.fixture
def docs(nlp):
    return [nlp.get_pipe("discsemi_coherence")(nlp(text)) for text in TEXTS]


def restored(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab))


def in_words(doc):
    return [
        [edu.text for edu in doc._.edus],
        [(pair.arg1.text, pair.arg2.text, pair.score) for pair in doc._.pairs],
        [(r.label, r.score, r.arg1.text, r.arg2.text, r.connective) for r in doc._.relations],
        [unit.text for unit in doc._.connectives],
        [(sentence.text, score) for sentence, score in doc._.sentence_coherence],
    ]


def test_json_keeps_everything(docs):
    for doc in docs:
        store(doc, id=7, pages=[0, 9] if len(doc) else None)
        again = Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json())), validate=True)
        assert in_words(again) == in_words(doc)
        assert not len(doc) or to_record(again) == to_record(doc)


@pytest.mark.parametrize("later", [lambda doc: doc, restored, Doc.copy])
def test_joined_docs_keep_each_layer(docs, later):
    joined = later(Doc.from_docs(docs))
    expected = [[item for part in parts for item in part] for parts in zip(*map(in_words, docs), strict=True)]
    assert all(expected) and in_words(joined) == expected


def test_joining_moves_sentences_pages_and_nesting(blank):
    parts = [blank("Go. Stop."), blank("Run. Hide.")]
    for number, doc in enumerate(parts):
        doc._.edus = [doc[:2], doc[2:]]
        store(doc, id=number, sentence_starts=[0, doc[2].idx], pages=[0, doc[2].idx], nesting=[None, [0, 1]])
    joined = Doc.from_docs(parts)
    assert stored(joined)["sentence_starts"] == stored(joined)["pages"] == [0, 4, 10, 15]
    assert stored(joined)["nesting"] == [None, [0, 1], None, [2, 1]]
    assert stored(joined)["id"] is None


def test_merged_tokens_are_no_obstacle(docs):
    with docs[0].retokenize() as retokenizer:
        retokenizer.merge(docs[0][:2])
    assert len(Doc.from_docs(docs)._.relations) == sum(len(doc._.relations) for doc in docs)


def test_a_stored_doc_comes_along_once_it_was_read(docs):
    again = restored(docs[0])
    expected = in_words(again)
    assert in_words(Doc.from_docs([again])) == expected


def test_saving_adds_nothing_to_the_vocabulary(nlp):
    doc = nlp("We sailed although the glass was falling.")
    assert max(map(len, DocBin(docs=[doc]).strings)) < 20
    assert pickle.loads(pickle.dumps(doc))._.relations == doc._.relations


@pytest.mark.parametrize(
    "derive",
    [
        lambda doc: Doc.from_docs([doc, restored(doc)], exclude=["tensor"]),
        lambda doc: Doc.from_docs([Doc(doc.vocab, ["Not", "annotated"]), doc], exclude=["tensor"]),
        lambda doc: Doc(doc.vocab).from_json(restored(doc).to_json()),
    ],
)
def test_lost_annotations_are_not_taken_for_none(nlp, docs, derive, tmp_path):
    doc = derive(docs[0])
    for layer in LAYERS:
        with pytest.raises(DiscsemiError, match="Run the pipeline on"):
            doc._.get(layer)
    for use in (records, lambda doc: formats.write([doc], tmp_path / "out.jsonl")):
        with pytest.raises(DiscsemiError, match="Run the pipeline on"):
            use(doc)
    assert nlp(doc)._.relations


def test_a_doc_of_a_span_has_no_annotations_and_can_get_its_own(nlp, docs):
    doc = docs[0][3:].as_doc()
    assert not any(doc._.get(layer) for layer in LAYERS)
    assert nlp(doc)._.relations


def test_a_host_is_scored_on_references_that_were_cut(docs):
    host = spacy.blank("en")
    host.add_pipe("discsemi")
    reference = docs[0][:7].as_doc()
    assert host.evaluate([spacy.training.Example(host.make_doc(reference.text), reference)])["rst_f"] is None
