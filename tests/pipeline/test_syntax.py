import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_discsemi import DiscsemiError
from spacy_discsemi.features.seeds import Seeds
from spacy_discsemi.features.spans import Spans
from spacy_discsemi.ml import syntax
from spacy_discsemi.pipeline.base_reader import BaseReader
from spacy_discsemi.pipeline.syntax import gold_syntax


@pytest.fixture(scope="module")
def example(blank):
    words = "If it rains , you must not sail .".split()
    deps = "mark nsubj advcl punct nsubj aux neg ROOT punct".split()
    classes = "SCONJ PRON VERB PUNCT PRON AUX PART VERB PUNCT".split()
    reference = Doc(blank.vocab, words, heads=[2, 2, 7, 2, 7, 7, 7, 7, 7], deps=deps, pos=classes)
    return Example(Doc(blank.vocab, words), reference)


def test_gold_tags(example):
    tags, heads = gold_syntax(example)
    named = [[names[i] for i, names in zip(row, syntax.TAGS.values(), strict=True)] for row in tags]
    assert heads.tolist() == [2, 2, 7, 2, 7, 7, 7, 7, 7]
    assert (named[0], named[2]) == (["SCONJ", "mark", "root", "none"], ["VERB", "advcl", "none", "advcl"])


def test_the_loss_has_the_right_gradient(example):
    random, (tags, heads) = np.random.default_rng(0), gold_syntax(example)
    outputs, direction = random.normal(size=(2, 9, syntax.WIDTH)) / 3
    sentences = np.array([[0, 4], [4, 9]])  # one head lies outside its sentence
    losses = [syntax.get_loss(tags, heads, sentences, outputs + step * direction) for step in (1e-5, -1e-5, 0)]
    assert (losses[0][0] - losses[1][0]) / 2e-5 == pytest.approx((losses[2][1] * direction).sum(), rel=1e-4)


def test_it_overfits_a_tree(example):
    nlp = spacy.blank("en")
    reader = nlp.add_pipe("discsemi_syntax", config={"model": {"hidden": 32}})
    with pytest.raises(DiscsemiError, match="learns from dependency trees"):
        nlp.initialize()
    optimizer = nlp.initialize(lambda: [example])
    optimizer.learn_rate = 0.005
    for _ in range(60):
        nlp.update([example], sgd=optimizer)
    assert reader.parse(example.predicted).arcs[0].argmax(axis=1).tolist() == gold_syntax(example)[1].tolist()


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("Owners who can swim must not leave the boat that they have hired.", "must not leave"),
        ("If you have paid twice, the fee will be returned.", "will be returned"),
    ],
)
def test_the_bundled_head_finds_the_main_verb_group(nlp, text, group):
    base = BaseReader(nlp, "test", "discsemi_classifier", "discsemi_syntax")
    doc = base.parse(text)
    sentence = Spans(base.read(doc, Seeds({})), np.array([0]), np.array([len(doc) - 1]))
    assert " ".join(doc[i].text for i in sentence.words[sentence.verb_group]) == group
