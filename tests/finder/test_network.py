import re
from dataclasses import replace

import numpy as np
import pytest
from thinc.api import fix_random_seed

from spacy_discsemi import Finding, Unit
from spacy_discsemi.doc.examples import Example
from spacy_discsemi.errors import PipelineError
from spacy_discsemi.finder import NetworkFinder, Schedule, decoding
from spacy_discsemi.finder.calibration import calibrate
from spacy_discsemi.finder.loss import backpropagate, lesson
from spacy_discsemi.finder.network import Network
from spacy_discsemi.finder.reading import read
from spacy_discsemi.finder.scheme import scheme_of
from spacy_discsemi.layout import ruled_outline
from spacy_discsemi.ml.layers import Dense
from spacy_discsemi.pipeline.encoder import build_encoder

QUICK = Schedule(epochs=120, rate=0.01, dropout=0.0)
# A text, and its findings: a label, then each role's name and quotations, with the head first.
RULES = {
    "If it rains, the crew must stop and may leave, unless the roof holds.": [
        ("duty", {"action": ["must stop"], "who": ["the crew"], "if": ["If it rains"]}),
        (
            "right",
            {"action": ["may leave"], "who": ["the crew"], "if": ["If it rains"], "but": ["unless the roof holds"]},
        ),
    ],
    "When it snows, drivers must wait if the pass is shut.": [
        ("duty", {"action": ["must wait"], "who": ["drivers"], "if": ["When it snows", "if the pass is shut"]}),
    ],
    "The tenant shall:\n\n(a) pay the rent; and\n\n(b) mow the lawn.\n\nThis does not hold in May. Birds sing.": [
        (
            "duty",
            {
                "action": ["shall:\n\n(a) pay the rent; and\n\n(b) mow the lawn"],
                "who": ["The tenant"],
                "but": ["This does not hold in May"],
            },
        ),
    ],
    "Turn the key, as we said, to the left.": [("step", {"move": ["Turn the key", "to the left"]})],
    "Nothing is asked of anyone here.": [],
}
CAUSES = {
    "Because of the ice, he fell, owing to his haste too.": [
        ("cause", {"effect": ["he fell"], "cause": ["the ice"]}),
        ("cause", {"effect": ["he fell"], "cause": ["his haste"]}),
    ],
    "Rain caused floods.": [("cause", {"effect": ["floods"], "cause": ["Rain"]})],
}


def examples(nlp, marked):
    def finding(doc, label, roles):
        spans = {role: [re.search(re.escape(words), doc.text).span() for words in roles[role]] for role in roles}
        return Finding(label, {role: Unit(doc, offsets) for role, offsets in spans.items()})

    return [Example(doc, [finding(doc, *found) for found in marked[doc.text]]) for doc in map(nlp, marked)]


def encoder():
    fix_random_seed(0)
    return build_encoder(32, 1, 500, None).initialize()


def unscored(findings):
    return [replace(finding, score=1.0, source="person") for finding in findings]


@pytest.fixture(scope="module")
def finder(blank):
    return NetworkFinder(encoder()).fit(examples(blank, RULES), QUICK)


def test_it_learns_shared_repeated_and_distant_roles(blank, finder):
    for example in examples(blank, RULES):
        assert unscored(finder.predict([example.doc])[0]) == example.findings


def test_two_causes_of_one_effect_are_two_findings(blank):
    taught = examples(blank, CAUSES)
    finder = NetworkFinder(encoder()).fit(taught, QUICK)
    assert [unscored(found) for found in finder.predict(e.doc for e in taught)] == [e.findings for e in taught]


def test_a_student_learns_from_its_teacher_alone(blank, finder):
    gold = examples(blank, RULES)
    student = NetworkFinder(encoder()).fit([finder.teach(example.doc) for example in gold], QUICK)
    assert [unscored(found) for found in student.predict(e.doc for e in gold)] == [e.findings for e in gold]


def test_a_cause_is_not_also_read_backwards(blank):
    forwards, backwards = ({"effect": [a], "cause": [b]} for a, b in (("floods", "Rain"), ("Rain", "floods")))
    (example,) = examples(blank, {"Rain caused floods.": [("cause", forwards), ("cause", backwards)]})
    finder = NetworkFinder(encoder()).fit([replace(example, weights=[0.9, 0.7])], QUICK)
    assert unscored(finder.predict([example.doc])[0]) == example.findings[:1]


def test_nothing_causes_itself(blank):
    taught = examples(blank, {"Rain caused floods.": [("cause", {"effect": ["floods"], "cause": ["floods"]})]})
    finder = NetworkFinder(encoder()).fit(taught, QUICK)
    assert finder.use_scheme(replace(finder.scheme, nested=[])).predict([taught[0].doc]) == [[]]


def test_a_role_that_every_finding_has_may_open_its_head(blank):
    taught = examples(blank, {"The board met. We agreed.": [("decision", {"what": ["We agreed"], "who": ["We"]})]})
    assert unscored(NetworkFinder(encoder()).fit(taught, QUICK).predict([taught[0].doc])[0]) == taught[0].findings


def test_several_far_ends_outvote_one_near_one():
    ends = np.zeros(100)
    ends[[9, 69, 89, 99]] = 0.35, 0.2, 0.25, 0.2
    assert decoding._likeliest_length(ends) == 90
    ends[[9, 69]] = 0.55, 0
    assert decoding._likeliest_length(ends) == 10


def test_the_gradient_meets_finite_differences(blank):
    taught = examples(blank, RULES)
    taught[:2] = replace(taught[0], weights=[0.6, 1.0]), replace(taught[1], whole=False)
    words = len(ruled_outline(taught[2].doc).forms)
    taught[2] = replace(taught[2], states=np.random.default_rng(0).normal(size=(words, 8)))
    scheme, imitator = scheme_of(taught), Dense(8).initialize(X=np.zeros((1, 32), dtype="float32"))
    network, lessons = Network(encoder(), scheme), [lesson(example, scheme) for example in taught]
    network.initialize()
    backpropagate(network, lessons, imitator)
    for weights, gradient in [(node.get_param(name), node.get_grad(name).copy()) for node, name in network.params()]:
        size, original, losses = np.linalg.norm(gradient), weights.copy(), []
        for step in (0.01, -0.01):
            weights[...] = original + step * gradient / size
            losses.append(backpropagate(network, lessons, imitator))
        weights[...] = original
        assert (losses[0] - losses[1]) / 0.02 == pytest.approx(size, rel=0.03, abs=1e-5)


def test_the_words_that_a_row_does_not_mark_count_for_little(blank):
    (example,) = examples(blank, {text: RULES[text] for text in list(RULES)[:1]})
    duty, right = example.findings
    row = Example(example.doc, [duty, replace(right, label="none")], whole=False)
    taught = lesson(row, scheme_of([row]))
    words = ruled_outline(example.doc).forms
    known = {words[i]: row for i, row in enumerate(taught.labels.tolist()) if row != [0.25, 0]}
    assert known == {"must": [0, 1], "may": [1, 0]}
    slight = lesson(replace(row, importance=0.5), scheme_of([row]))
    assert (slight.labels == taught.labels / 2).all() and (slight.weights == taught.weights / 2).all()
    assert {words[query.anchor] for query in taught.queries} == {"must"}


def test_a_label_may_later_gain_a_known_role(blank):
    taught = examples(blank, RULES)
    finder = NetworkFinder(encoder()).fit(taught[:2], Schedule(epochs=1))
    assert "but" not in finder.scheme.labels["duty"]
    assert "but" in finder.fit(taught[:3], Schedule(epochs=1)).scheme.labels["duty"]


def test_a_new_label_and_role_leave_what_is_known(blank, finder):
    marked = {"Ann must ask why.": [("duty", {"action": ["must ask"], "about": ["why"]}), ("aside", {"a": ["why"]})]}
    wider = NetworkFinder(encoder()).from_bytes(finder.to_bytes()).fit(examples(blank, marked), Schedule(epochs=0))
    assert set(wider.labels) == {*finder.labels, "aside"} and "about" in wider.scheme.labels["duty"]
    for example in examples(blank, RULES):
        found = [
            replace(f, roles={r: u for r, u in f.roles.items() if r != "about"})
            for f in wider.predict([example.doc])[0]
        ]
        assert unscored(found) == example.findings


def test_a_scheme_with_no_known_label_takes_the_place_of_the_first(blank, finder):
    taught = examples(blank, CAUSES)
    other = NetworkFinder(encoder()).from_bytes(finder.to_bytes()).fit(taught, QUICK)
    assert other.labels == ("cause",)
    assert [unscored(found) for found in other.predict(e.doc for e in taught)] == [e.findings for e in taught]


def test_slices_lose_nothing(blank, finder, monkeypatch):
    doc = blank("\n\n".join(list(RULES) * 20))
    (whole,) = finder.predict([doc])
    monkeypatch.setattr(decoding, "SLICE", 30)
    monkeypatch.setattr(decoding, "QUERIES", 3)
    (sliced,) = finder.predict([doc])
    assert len(whole) == 100 and unscored(sliced) == unscored(whole)


def test_a_finding_may_span_a_sentence_of_500_words_or_a_list(blank):
    long = "The crew must load " + "crates, " * 250 + "and sails."
    layout = ruled_outline(blank(f"We came. They saw. {long} We left. They slept."))
    first, end = read(layout).window[layout.forms.index("must")]
    assert (layout.forms[first], layout.forms[end - 2]) == ("They", "left")
    layout = ruled_outline(blank("If it rains:\n\n- Stop. Rest.\n- Wait. Sit.\n- Leave.\n\nThen go. Later on."))
    first, end = read(layout).window[layout.forms.index("Leave")]
    assert (layout.forms[first], layout.forms[end - 2]) == ("If", "go")


def test_texts_without_words(blank, finder):
    assert finder.predict(map(blank, ["", " \n", "```\ncode\n```"])) == [[], [], []]
    NetworkFinder(encoder()).fit([*examples(blank, CAUSES), Example(blank(""), [])], Schedule(epochs=1))


def test_saving_keeps_findings_and_calibration(blank, finder):
    taught = examples(blank, RULES)
    calibrated = NetworkFinder(encoder()).from_bytes(finder.to_bytes()).calibrate(taught)
    loaded = NetworkFinder(build_encoder(32, 1, 500, None)).from_bytes(calibrated.to_bytes())
    assert loaded.calibration == calibrated.calibration != finder.calibration
    docs = [example.doc for example in taught]
    assert loaded.predict(docs) == calibrated.predict(docs)
    assert [unscored(found) for found in loaded.predict(docs)] == [example.findings for example in taught]


def test_misuse_is_explained(blank, finder):
    with pytest.raises(PipelineError, match="learned nothing"):
        NetworkFinder(encoder()).predict([blank("A text.")])
    with pytest.raises(PipelineError, match="another encoder"):
        NetworkFinder(build_encoder(32, 2, 500, None)).from_bytes(finder.to_bytes())
    with pytest.raises(PipelineError, match="no finding"):
        NetworkFinder(encoder()).fit([Example(blank("A text."), [])])


def test_calibration_recovers_the_true_chances():
    random = np.random.default_rng(0)
    true = random.uniform(0.05, 0.95, 5000)
    too_sure = true**2 / (true**2 + (1 - true) ** 2)
    right = random.random(5000) < true
    calibration = calibrate(too_sure.tolist(), right.tolist(), int(right.sum()))
    assert [calibration(chance) for chance in too_sure[:50]] == pytest.approx(true[:50], abs=0.03)
    assert 0.3 < calibration.threshold < 0.45
