"""Finding a user's relations in raw text."""

import json
import random
from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Pair, Relation, Unit, formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.features.reading import read
from spacy_discsemi.features.seeds import Seeds
from spacy_discsemi.layout import outline
from spacy_discsemi.pipeline.finder.arguments import to_arguments, to_pairs
from spacy_discsemi.pipeline.finder.decision import Findings, choose, overlaps
from spacy_discsemi.tasks.evaluate import evaluate
from spacy_discsemi.training.assembly import Recipe, add_finder, load_base
from spacy_discsemi.training.examples import read_examples

EVENTS = ["the pump fails", "the tide turns", "a rope breaks", "the fog thickens", "the alarm sounds", "a guest falls"]
ACTS = ["call the office", "stop the engine", "close the gate", "log the time", "wear a vest", "tell the crew"]
FILLERS = ["The harbour is old.", "Gulls nest here because the cliff is high.", "The cafe, which is small, opens late."]


def rule(chance):
    """A sentence, and its relation with quoted arguments."""
    trigger = " and ".join(chance.sample(EVENTS, chance.choice([1, 2])))
    label, modal = chance.choice([("duty", "must"), ("right", "may")])
    acts, shape = chance.sample(ACTS, 2), chance.random()
    if shape < 0.3:
        first, second, head = f"You {modal} {acts[0]}", f"if {trigger}", "arg1"
        return f"{first} {second}.", {"label": label, "arg1": first, "arg2": second, "head": head}
    second = f"you {modal} {acts[0]}" if shape < 0.75 else f"you {modal}:\n\n- {acts[0]}; and\n- {acts[1]}"
    return f"If {trigger}, {second}.", {"label": label, "arg1": f"If {trigger}", "arg2": second, "head": "arg2"}


def documents(count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        sentence, relation = rule(chance)
        before, after = chance.sample(FILLERS, 2)
        yield {"text": f"{before} {sentence}\n\n{after}", "relations": [relation]}


def found(doc):
    return [(r.label, r.arg1.text, r.arg2.text) for r in doc._.relations]


@pytest.fixture(scope="module")
def shown():
    return []


@pytest.fixture(scope="module")
def rules(shown):
    odd = {
        "text": "Zebediah left. Quill stayed.",
        "relations": [{"label": "duty", "arg1": "Zebediah", "arg2": "stayed"}],
    }
    return spacy_discsemi.train([*documents(40), odd], roles={"duty": ("trigger", "rule")}, show=shown.append)


def test_arguments_are_whole_and_have_roles(rules):
    text = "The boat is red. If the primary fails and the replica lags, you must page us. It rains because it is May."
    (relation,) = rules(text)._.relations
    assert (relation.label, relation.head, relation.extent1) == ("duty", "arg2", relation.arg1)
    assert {role: unit.text for role, unit in relation.roles.items()} == {
        "trigger": "If the primary fails and the replica lags",
        "rule": "you must page us",
    }
    assert "discsemi_finder" in rules.pipe_names


def test_a_lead_in_takes_its_list(rules):
    duties = "you may:\n\n- leave the shed; and\n- lock the door"
    assert found(rules(f"If the light fades, {duties}.\n\nThe shed is new.")) == [
        ("right", "If the light fades", duties)
    ]


def test_the_report_measures_findings_and_keeps_no_text(rules, shown):
    findings = rules.meta["report"]["findings"]
    assert findings["relations"] == 41 and findings["uncovered"] == pytest.approx(1 / 41, abs=1e-4)
    assert findings["f"]["low"] < findings["f"]["value"] and 0.85 < findings["f"]["value"] < 1
    assert "Zebediah" in [miss["arg1"] for miss in shown[0]["findings"]["misses"]]
    assert b"Zebediah" not in rules.to_bytes()


def test_evaluate_scores_findings_by_hand(rules, blank):
    def marked(text, *relations):
        doc = blank(text)
        doc._.relations = [Relation(doc[a:b], doc[b:c], label, "custom") for a, b, c, label in relations]
        return doc

    sentence = "If the pump fails, you must call the office."
    gold = [marked(sentence, (0, 5, 11, "duty")), marked(sentence, (0, 5, 11, "right")), marked(sentence)]
    scores = evaluate(rules, gold)["findings"]
    assert [scores[key]["value"] for key in "prf"] == pytest.approx([1 / 3, 1 / 2, 2 / 5], abs=1e-4)
    assert [miss["label"] for miss in scores["misses"]] == ["right"] and len(scores["false"]) == 2
    assert scores["uncovered"] == 0
    assert scores["complete"]["f"] == scores["f"] and list(scores["roles"]) == ["arg1", "arg2"]


def test_rows_of_a_table_are_not_taken_for_whole_documents(rules, tmp_path):
    (tmp_path / "a.csv").write_text("arg1,arg2,label\nIf it rains,you must stay,duty\n")
    assert evaluate(rules, formats.read(tmp_path / "a.csv", rules))["findings"] is None


def test_the_threshold_can_be_set(rules, tmp_path):
    rules.to_disk(tmp_path)
    strict = spacy.load(tmp_path, config={"components.discsemi_finder.threshold": 1.0})
    text = "If the pump fails, you must call the office."
    assert found(spacy.load(tmp_path)(text)) == found(rules(text)) != found(strict(text)) == []


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*EVENTS, "If", "you must", ":\n- ", "\n\n", ", ", ". ", "(", "`x`", "?", "雨", "**"])))
def test_any_text_gives_arguments_that_do_not_overlap(rules, parts):
    doc = rules.get_pipe("discsemi_finder").base.parse(" ".join(parts))
    for r in rules.get_pipe("discsemi_finder").find(doc, 0.0):
        assert r.arg1.offsets[-1][1] <= r.arg2.start_char and r.arg1.text.strip() == r.arg1.text


def test_one_label_with_edges_inside_a_clause():
    nouns = ["the delay", "a leak", "the fire", "a strike", "the flood", "a fault", "the crash", "a storm"]
    examples = [{"text": filler, "relations": []} for filler in FILLERS]
    for effect, cause in zip(nouns * 2, [*nouns[1:], *nouns, nouns[0]][::-1], strict=True):
        if effect != cause:
            relation = {"label": "cause", "arg1": effect.capitalize(), "arg2": cause, "head": "arg1"}
            examples.append({"text": f"{effect.capitalize()} was caused by {cause}.", "relations": [relation]})
    doc = spacy_discsemi.train(examples)("The outage was caused by a bad config.")
    assert found(doc) == [("cause", "The outage", "a bad config")]


def test_sentences_far_apart_in_one_document_without_a_base(blank):
    chance, parts, relations = random.Random(0), [], []
    for i in range(15):
        claim, reason = f"We should build pier {i}.", f"The reason is that {chance.choice(EVENTS)} {i} times."
        parts.append(f"{claim} {chance.choice(FILLERS)} {reason}")
        relations.append({"label": "support", "arg1": claim, "arg2": reason, "head": "arg1"})
    nlp = spacy_discsemi.train([{"text": "\n\n".join(parts), "relations": relations}], base="none")
    assert nlp.meta["report"]["findings"]["f"]["value"] > 0.9 and not nlp.meta["report"]["by_document"]
    doc = nlp("We should sail. The harbour is old. The reason is that it is warm.")
    assert found(doc) == [("support", "We should sail.", "The reason is that it is warm.")]


def test_seed_words_reach_words_that_no_example_has():
    rows = [(f"If {event},", f"you {modal} {act}.", label) for event, act in zip(EVENTS, ACTS, strict=True)
            for modal, label in (("must", "a"), ("may", "b"))]  # fmt: skip
    for label in "ab":
        seeds = {"a": ["must"], "b": ["may"]}
        seeds[label].append("zork")
        nlp = spacy_discsemi.train(rows, seeds=seeds, base="none")
        assert [r.label for r in nlp("If the pump fails, you zork log the time.")._.relations] == [label]


def test_the_longer_seed_counts(blank):
    seeds = Seeds({"duty": ["must"], "ban": ["must not", "don't"]})
    assert seeds.mark(outline(blank("Mustard must\nnot, MUST, don’t"))).tolist() == [-1, 1, -1, -1, 0, -1, 1, -1]


def test_initialize_fits_a_finder_in_a_pipeline_of_ones_own(tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in documents(12)))
    nlp = spacy_discsemi.load()
    finder = nlp.add_pipe("discsemi_finder", config={"scheme": "mine"})
    with pytest.raises(DiscsemiError, match="is not trained"):
        nlp("Text.")
    examples = [make_example(nlp, doc) for doc in formats.read(tmp_path / "a.jsonl", nlp)]
    for doc in (example.reference for example in examples):
        doc._.relations = [Relation(r.arg1, r.arg2, r.label, "mine", head=r.head) for r in doc._.relations]
    finder.initialize(lambda: examples)
    assert nlp.evaluate(examples)["mine_f"] == 1


def causes(*names):
    """Documents whose finding has these roles. A name says which words fill it."""
    for event, act in product(EVENTS, ACTS[:3]):
        words = {"cause": event, "effect": f"we {act}", "day": "Today"}
        finding = {"label": "cause", "roles": {name: words[name] for name in names}}
        yield {"text": f"Today is calm. When {event}, we {act}.", "findings": [finding]}


def roles_of(findings):
    return [{name: unit.text for name, unit in finding.roles.items()} for finding in findings]


QUESTION = "Today is calm. When the fog thickens, we tell the crew."
CAUSE = {"effect": "we tell the crew", "cause": "the fog thickens"}


@pytest.mark.parametrize("given", [None, {"cause": ("effect", "cause")}])
def test_the_examples_roles_are_kept_whichever_is_their_head(given):
    examples = [*causes("effect", "cause"), *list(causes("cause", "effect"))[:12]]
    doc = spacy_discsemi.train(examples, base="none", roles=given)(QUESTION)
    assert roles_of(doc._.findings) == roles_of(doc._.relations) == [CAUSE]
    assert doc._.findings[0].head == ("cause" if given else "effect")


def test_findings_of_one_role_keep_its_name(tmp_path, blank):
    spacy_discsemi.train(causes("effect"), base="none").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert roles_of(nlp(nlp(QUESTION))._.findings) == [{"effect": "we tell the crew"}]
    gold = [example.doc for example in read_examples(causes("effect"), blank)[0]]
    assert evaluate(nlp, gold)["findings"]["roles"] == {"effect": {"p": 1, "r": 1, "f": 1, "count": 18}}


@pytest.mark.parametrize(
    ("examples", "problem"),
    [
        ([*causes("effect", "cause", "day")], "document 1: .* has the roles effect, cause, day"),
        ([*causes("effect", "cause"), *causes("effect")], "document 19: .* effect, and an earlier one effect, cause"),
    ],
)
def test_other_sets_of_roles_are_refused(examples, problem, blank):
    with pytest.raises(DiscsemiError, match=f"{problem}. This finder learns one or two roles"):
        add_finder(load_base("none", None), Recipe()).fit(read_examples(examples, blank)[0])


def test_fit_predict_and_save(blank, tmp_path):
    finder = add_finder(load_base("none", None), Recipe())
    examples, _ = read_examples(causes("effect", "cause"), blank)
    held_out = finder.fit(examples).found()
    assert all(held_out[example.doc][0].roles["head"] == example.findings[0].roles["effect"] for example in examples)
    doc = finder.base.parse(QUESTION)
    (findings,) = finder.predict([doc])
    assert roles_of(findings) == [CAUSE] and not doc._.findings
    finder.save(tmp_path)
    assert spacy.load(tmp_path)(QUESTION)._.findings == findings


def test_near_candidates_pool_their_probability_and_rivals_give_way(blank):
    reading = read(blank("a b c d e f g h i j k l"), Seeds({}), [])
    whole, shorter, other_head, apart = [[0, 3], [4, 7]], [[0, 3], [4, 6]], [[0, 3], [9, 11]], [[8, 9], [10, 11]]
    findings = choose(reading, Findings(np.array([shorter, whole, other_head, apart]), np.array([0.2, 0.3, 0.35, 0.1])))
    assert findings.arguments.tolist() == [whole, apart]
    assert findings.chances == pytest.approx([0.5, 0.1])


@pytest.mark.parametrize(("chance", "last"), [(0.3, 18), (0.1, 3)])
def test_a_lead_in_is_found_once(blank, chance, last):
    reading = read(blank("Call us at if:\n- a b c d e f g\n- h i j k l m n"), Seeds({}), [])
    findings = choose(reading, Findings(np.array([[[3, 3], [0, 2]], [[3, 18], [0, 2]]]), np.array([0.8, chance])))
    assert (findings.arguments.tolist(), findings.chances.tolist()) == ([[[3, last], [0, 2]]], [0.8])


@pytest.mark.parametrize(
    ("punctuated", "texts"),
    [
        (False, ["If it costs $5 (net)", '"see [this](http://a.b)"']),
        (True, ["If it costs $5 (net),", '"see [this](http://a.b)".']),
    ],
)
def test_edges_keep_the_signs_that_belong_to_them(blank, punctuated, texts):
    doc = blank('If it costs $5 (net), "see [this](http://a.b)".')
    reading = read(doc, Seeds({}), [])
    arguments = to_arguments([Pair(Unit(doc, ((0, 21),)), Unit(doc, ((22, len(doc.text)),)), "arg2")], reading)
    (pair,) = to_pairs(doc, reading, arguments, punctuated=punctuated, directed=True)
    assert ([pair.arg1.text, pair.arg2.text], pair.head) == (texts, "arg2")


def test_overlaps_agree_with_comparing_every_two_pairs(blank):
    reading = read(blank("a b c. " * 6), Seeds({}), [])
    some, others = reading.words[np.sort(np.random.default_rng(0).integers(18, size=(2, 40, 2, 2)), axis=-1)]

    def share(a, b):
        ours, theirs = ({word for word in reading.words if first <= word <= last} for first, last in (a, b))
        return len(ours & theirs) / len(ours | theirs)

    expected = {(i, j) for i in range(40) for j in range(40) if min(map(share, some[i], others[j])) >= 0.5}
    assert expected and sorted(zip(*overlaps(reading, some, others, 0.5)[:2], strict=True)) == sorted(expected)
