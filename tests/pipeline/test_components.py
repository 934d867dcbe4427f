"""The trainable components: learning, saving, and their errors."""

import numpy as np
import pytest
import spacy

from spacy_discsemi import DiscsemiError, Pair, Relation, formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.layout import outline, ruled_outline
from spacy_discsemi.metrics.parseval import parseval
from spacy_discsemi.pipeline.segmenter import gold_starts
from spacy_discsemi.store import store, stored

NAMES = ["discsemi_segmenter", "discsemi_pairs", "discsemi_classifier"]
STOCK = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 96, "depth": 2, "embed_size": 300, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}
LISTENER = {"model": {"tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}}}
TEXT = "The ferry stayed in port because the wind rose."


@pytest.fixture(scope="module")
def embedded(fit, gold):
    return fit(dict.fromkeys(NAMES), gold)


@pytest.fixture(scope="module")
def listening(fit, gold):
    return fit({"tok2vec": {"model": STOCK}, **dict.fromkeys(NAMES, LISTENER)}, gold)


@pytest.mark.parametrize("kind", ["embedded", "listening"])
def test_overfitting_and_reloading(kind, request, tmp_path, summary):
    nlp, examples = request.getfixturevalue(kind)
    scores = nlp.evaluate(examples)
    assert [scores[key] for key in ("edus_f", "attachment", "links_f", "rst_acc", "rst_f")] == pytest.approx([1] * 5)
    doc = nlp(examples[1].text)
    assert "The captain, didn't argue." in [relation.arg2.text for relation in doc._.relations]
    assert {r.nuclearity for r in doc._.relations if r.label == "joint-list"} == {"both"}
    nlp.to_disk(tmp_path)
    assert summary(spacy.load(tmp_path)(doc.text)) == summary(doc)


@pytest.mark.parametrize("name", NAMES)
def test_loss_gradients(embedded, name):
    nlp, examples = embedded
    pipe = nlp.get_pipe(name)
    query, loss = pipe.query_and_loss(examples[:2], [0, len(examples[0].x)])
    random = np.random.default_rng(0)
    logits, direction = random.normal(size=(2, *pipe.model.predict(([eg.x for eg in examples[:2]], query)).shape))
    slope = (loss(logits + 1e-5 * direction)[0] - loss(logits - 1e-5 * direction)[0]) / 2e-5
    assert slope == pytest.approx((loss(logits)[1] * direction).sum(), rel=1e-4)


def test_a_batch_without_gold_teaches_nothing(listening):
    nlp, _ = listening
    losses = nlp.update([make_example(nlp, nlp.make_doc(text)) for text in (TEXT, "", " ")], sgd=False)
    assert set(losses.values()) == {0}


def test_a_classifier_alone_learns_from_given_pairs(fit, gold):
    nlp, examples = fit({"discsemi_pairs": {"strategy": "given"}, "discsemi_classifier": None}, gold, given=["pairs"])
    assert nlp.evaluate(examples)["rst_f"] == pytest.approx(1)


def test_a_scheme_without_direction_or_nuclearity(fit, blank):
    docs = [blank("If it rains, stay in."), blank("It rained today, we left.")]
    for doc, label in zip(docs, ["advice", "story"], strict=True):
        doc._.relations = [Relation(doc[:4], doc[4:], label, "mine")]
    config = {"scheme": "mine", "model": {"tok2vec": STOCK}}
    nlp, examples = fit({"discsemi_classifier": config}, docs, given=["pairs"], steps=15)
    found = [relation for example in examples for relation in nlp(example.x)._.relations]
    assert [(r.label, r.scheme, r.head, r.nucleus) for r in found] == [
        ("advice", "mine", None, None),
        ("story", "mine", None, None),
    ]


def test_german(fit, disrpt):
    german = spacy.blank("de")
    train, dev = (
        list(formats.read(disrpt / f"data/deu.rst.pcc/deu.rst.pcc_{split}.rels", german)) for split in ("train", "dev")
    )
    nlp, _ = fit(dict.fromkeys(NAMES), train, steps=100, lang="de")
    scores = nlp.evaluate([make_example(nlp, doc) for doc in dev])
    assert scores["edus_f"] > 0.8 and scores["attachment"] > 0.35 and scores["rst_acc"] > 0.15


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("adjacent", [("We left", "as it rained."), ("as it rained.", "Then we slept.")]),
        ("sentences", [("We left as it rained.", "Then we slept.")]),
    ],
)
def test_strategies_that_need_no_training(strategy, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("discsemi_pairs", config={"strategy": strategy})
    doc = nlp.make_doc("We left as it rained. Then we slept.")
    doc._.edus = [doc[:2], doc[2:6], doc[6:]]
    assert [(pair.arg1.text, pair.arg2.text) for pair in nlp(doc)._.pairs] == expected


def test_gold_that_does_not_align_is_masked(blank):
    opens, known = gold_starts(outline(blank("We left whenever it rained hard")), [(0, 12), (12, 19), (20, 26)])
    assert opens[known].tolist() == [True, False, False, True]
    assert known.tolist() == [True, True, False, True, True, False]


@pytest.mark.parametrize("name", NAMES)
def test_untrained(name):
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    with pytest.raises(DiscsemiError, match=f"'{name}' is not trained"):
        nlp(TEXT)


@pytest.mark.parametrize("name", NAMES)
def test_a_corpus_that_lost_its_store(name, blank):
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    with pytest.raises(DiscsemiError, match="gold_preproc"):
        nlp.initialize(lambda: [make_example(nlp, blank(TEXT))])


@pytest.mark.parametrize("missing", NAMES[:2])
def test_missing_upstream(nlp, missing):
    with pytest.raises(DiscsemiError, match=f"Add '{missing}' ahead"):
        nlp(TEXT, disable=[missing])


@pytest.mark.parametrize("host_encoder", [False, True])
def test_a_listener_without_its_encoder(listening, host_encoder):
    host = spacy.blank("en")
    if host_encoder:
        host.add_pipe("tok2vec", config={"model": STOCK})
        host.initialize()
    host.add_pipe("discsemi_segmenter", source=listening[0])
    with pytest.raises(DiscsemiError, match="replace_listeners"):
        host(TEXT)


def test_sourcing_with_a_copy_of_the_encoder(nlp):
    source, host = spacy.load("spacy_discsemi"), spacy.blank("en")
    source.replace_listeners("tok2vec", "discsemi_segmenter", ["model.tok2vec"])
    host.add_pipe("discsemi_segmenter", source=source)
    assert [edu.text for edu in host(TEXT)._.edus] == [edu.text for edu in nlp(TEXT)._.edus]


def test_a_pair_without_direction_gets_one(nlp):
    doc = nlp.make_doc("If the rash spreads, call your doctor.")
    doc._.pairs = [Pair(doc[:5], doc[5:])]
    (relation,) = nlp(doc)._.relations
    assert (relation.label, relation.nucleus.text) == ("contingency-condition", "call your doctor.")


def test_a_trained_tree_keeps_the_gold_nesting(embedded, gold):
    nlp, _ = embedded
    parsed = [nlp(doc.text) for doc in gold]
    assert all(stored(doc)["nesting"] for doc in parsed)
    assert parseval(zip(parsed, gold, strict=True))["full"] == 1


def test_a_tree_is_learned_from_bare_dependencies_over_a_users_edus(fit, gold):
    references = [doc.copy() for doc in gold]
    for doc in references:
        doc._.pairs = [Pair(r.arg1, r.arg2, r.head) for r in doc._.relations]
        store(doc, relations=None, nesting=None)
    nlp, examples = fit({"discsemi_pairs": None}, references, given=["edus"])
    assert nlp.evaluate(examples)["attachment"] == 1


def test_the_segmenter_learns_sentences_that_the_rules_get_wrong(fit, blank):
    doc = blank("Ask Supt. Ames about the tide we sail when it turns.")
    doc._.edus = [(0, 29), (30, 37), (38, 52)]
    store(doc, sentence_starts=[0, 30])
    nlp, _ = fit({"discsemi_segmenter": None}, [doc], steps=30)
    assert ruled_outline(doc).starts[ruled_outline(doc).opens_sentence].tolist() == [0, 10]
    assert stored(nlp(doc.text))["sentence_starts"] == [0, 30]
    given = nlp.make_doc(doc.text)
    given._.edus = [(0, 37), (38, 52)]
    assert stored(nlp(given))["sentence_starts"] == [0]
