import numpy as np
import pytest

from spacy_discsemi import Relation, Unit
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.layout import outline
from spacy_discsemi.pipeline.connectives import gold_tags


@pytest.fixture(scope="module")
def trained(fit, blank):
    split, plain, other = map(
        blank, ["But if it rains, then we stay.", "We left as soon as it rained.", "We left as a team."]
    )
    split._.connectives = [split[:1], Unit.from_spans(split[1:2], split[5:6])]
    split._.relations = [Relation(split[:5], split[5:], "condition", head="arg2", marker=split._.connectives[1])]
    plain._.connectives = [plain[2:5]]
    plain._.relations = [Relation(plain[:2], plain[2:], "time", head="arg1", marker=plain[2:5])]
    other._.connectives = []
    return fit({"discsemi_connectives": None}, [split, plain, other])


def test_split_and_multi_word_connectives_are_found_and_tied(trained):
    nlp, examples = trained
    found = [[unit.text for unit in nlp(example.text)._.connectives] for example in examples]
    assert found == [["But", "if then"], ["as soon as"], []]
    assert nlp.evaluate(examples)["connectives_f"] == pytest.approx(1)
    doc = nlp.make_doc(examples[0].text)
    doc._.relations = [Relation(doc[:5], doc[5:], label, scheme, head="arg2") for label, scheme in ("ab", "cd")]
    assert [relation.connective for relation in nlp(doc)._.relations] == ["if then", "if then"]


def test_loss_gradient(trained):
    nlp, examples = trained
    query, loss = nlp.get_pipe("discsemi_connectives").query_and_loss([make_example(nlp, examples[0].y)], [0])
    logits, direction = np.random.default_rng(0).normal(size=(2, len(query), 4))
    slope = (loss(logits + 1e-5 * direction)[0] - loss(logits - 1e-5 * direction)[0]) / 2e-5
    assert slope == pytest.approx((loss(logits)[1] * direction).sum(), rel=1e-4)


def test_gold_that_does_not_align_is_masked(blank):
    assert gold_tags(outline(blank("so that whenever it")), [((0, 7),), ((8, 12),)]).tolist() == [1, 2, -1, 0]
