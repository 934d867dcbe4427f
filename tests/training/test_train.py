import csv
import json
import pickle
import random
import re

import numpy as np
import pytest
import spacy
from spacy.language import Language
from spacy.training import Example

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Relation, formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.features import Block
from spacy_discsemi.pipeline.finder import report
from spacy_discsemi.pipeline.schemes import classifier_of
from spacy_discsemi.plugins import Problem, hookimpl, manager
from spacy_discsemi.tasks.evaluate import evaluate
from spacy_discsemi.training import assembly
from spacy_discsemi.training.assembly import PAPER, Recipe
from spacy_discsemi.training.raw import sample_text

THINGS = "door gate tap lid valve hatch box tin".split()
RULES = [
    (f"If the {thing} is open,", f"{verb} it.", label)
    for thing in THINGS
    for verb, label in (("you must close", "must-do"), ("you may leave", "may-do"), ("rain gets into", "none"))
]
RAW = [
    f"The {a} is red, which pleases the {b}. If the {a} is open, you {modal} the {b}."
    for a in THINGS
    for b in THINGS
    for modal in ("must close", "may leave")
]
TEXT = "The boat is old, which nobody minds. If the window is open, you must close it."


def found(doc, scheme="custom"):
    return [(r.label, r.arg1.text, r.arg2.text) for r in doc._.relations if r.scheme == scheme]


@pytest.fixture(scope="module")
def mine():
    return spacy_discsemi.train(RULES)


@pytest.fixture(scope="module")
def ruled():
    return spacy_discsemi.train(RULES, raw=[*RAW, "Zebediah Quill has gout, and it hurts."], base="none")


@pytest.mark.parametrize("name", ["mine", "ruled"])
def test_a_trained_pipeline_annotates_raw_text_and_reloads(request, name, summary, tmp_path):
    nlp = request.getfixturevalue(name)
    doc = nlp(TEXT)
    assert [(r.label, r.head, r.nucleus) for r in doc._.relations] == [("must-do", None, None)]
    assert found(doc) == [("must-do", "If the window is open,", "you must close it.")]
    nlp.to_disk(tmp_path)
    again = spacy.load(tmp_path)
    assert summary(again(TEXT)) == summary(doc) == summary(again.from_bytes(nlp.to_bytes())(TEXT))
    assert summary(pickle.loads(pickle.dumps(again))(TEXT)) == summary(doc)
    assert again.meta["report"]["accuracy"] == pytest.approx(nlp.meta["report"]["accuracy"])
    assert [found(own) for own in again.pipe(["", "```\ncode\n```", TEXT], n_process=2)] == [[], [], found(doc)]


def test_beside_the_rst_scheme(mine, nlp, tmp_path):
    mine.to_disk(tmp_path)
    host = spacy.blank("en")
    host.add_pipe("discsemi")
    host.add_pipe("discsemi", name="mine", config={"model": str(tmp_path)})
    both = spacy.load(tmp_path)
    both.enable_pipe("discsemi_classifier")
    for doc in (host(TEXT), both(TEXT)):
        assert (found(doc), found(doc, "rst")) == (found(mine(TEXT)), found(nlp(TEXT), "rst"))
    assert mine.meta["license"] == nlp.meta["license"]
    assert "discsemi_structural" not in mine.component_names


def test_given_pairs_are_labelled_and_nothing_else_is_looked_for(mine):
    doc = mine.make_doc("If the tin is open, you must close it. If the jar is open, you may leave it.")
    doc._.pairs = [(doc[11:17], doc[17:])]
    assert found(mine(doc)) == [("may-do", "If the jar is open,", "you may leave it.")]


def test_training_is_deterministic_and_saves_no_text(tmp_path):
    rows = [*RULES, ("If Ozymandias calls,", "you must close it.", "may-do")]
    raw = [*RAW, "Zebediah has gout, and it hurts."]
    first, second = (spacy_discsemi.train(rows, raw=own, base="none") for own in (raw, raw[::-1]))
    assert first.to_bytes() == second.to_bytes()
    assert first.meta["report"]["doubtful"][0]["row"] == "example 25"
    assert b"Ozymandias" not in first.to_bytes() and b"Zebediah" not in first.to_bytes()


def test_the_report(ruled):
    own = ruled.meta["report"]
    assert (own["rows"], own["by_document"], own["majority"]["accuracy"]) == (24, False, 0.3333)
    assert own["accuracy"]["low"] < own["accuracy"]["value"] == 1
    assert own["labels"]["none"] == {"p": 1, "r": 1, "f": 1, "count": 8}
    assert own["findings"] is None and own["raw_text"]["pairs"] == 0


def test_theta_is_learned_on_request():
    nlp = spacy_discsemi.train(RULES, raw=RAW, base="none", recipe=Recipe(problems=("connectives",)))
    raw_text = nlp.meta["report"]["raw_text"]
    assert raw_text["pairs"] > 200 and raw_text["macro_f"]["value"] == 0
    assert nlp.get_pipe("discsemi_structural").theta


def test_cross_validation_cannot_learn_labels_that_only_documents_share():
    labels = random.Random(1).sample("ab" * 10, 20)
    rows = [(f"Topic{d} came up,", f"and row {i} ended.", labels[d], d) for d in range(20) for i in range(4)]
    own = spacy_discsemi.train(rows, base="none").meta["report"]
    assert own["by_document"] and own["accuracy"]["value"] < 0.75


def test_measures_by_hand():
    Y, guesses = np.eye(3, dtype=bool)[[0, 0, 1, 1]], np.eye(3, dtype=bool)[[0, 1, 1, 2]]
    assert report.measures(Y, guesses, np.ones((1, 4)))[0] == pytest.approx([0.5, (2 / 3 + 1 / 2) / 2])


def test_several_labels(tmp_path):
    both = [(f"If the {thing} is open,", "you must close it or rot follows.", "must-do; risk") for thing in THINGS]
    risks = [(f"If the {thing} is open,", "rot follows.", "risk") for thing in THINGS]
    nlp = spacy_discsemi.train([*RULES, *both, *risks], base="none")
    assert [r.label for r in nlp("If the jar is open, you must close it or rot follows.")._.relations] == [
        "must-do",
        "risk",
    ]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("arg1", "arg2", "label"), both[0], (*risks[0][:2], "risk; may-do")])
    scores = evaluate(nlp, formats.read(tmp_path / "a.csv", nlp))
    assert (scores["model"]["acc"], scores["model"]["coarse_acc"], scores["counts"]["risk"]) == (0.5, None, 2)


def test_single_units_and_whole_sentences():
    rows = [(f"{a} {b}", None, label) for a, b, label in RULES]
    sentence = "If the window is open, you must close it."
    assert found(spacy_discsemi.train(rows, base="none")(TEXT)) == [("must-do", sentence, sentence)]
    rows = [(f"Well, the {a[7:-1]}.", b.capitalize(), label) for a, b, label in RULES]
    doc = spacy_discsemi.train(rows, base="none")("Well, the jar is open. You may leave it.")
    assert found(doc) == [("may-do", "Well, the jar is open.", "You may leave it.")]


def test_another_language_learns_where_its_clauses_open():
    nouns = ["Tür", "Kiste", "Dose", "Luke"]
    rows = [(f"Wir schließen die {n}", f"{word} es regnet.", word) for n in nouns for word in ("weil", "obwohl")]
    notes = []
    nlp = spacy_discsemi.train(rows, lang="de", base="none", scheme="mein", warn=notes.append)
    assert found(nlp("Wir öffnen das Tor obwohl es schneit."), "mein") == [
        ("obwohl", "Wir öffnen das Tor", "obwohl es schneit.")
    ]
    assert ["when to stay silent" in note for note in notes] == [True]


def test_documents_keep_their_direction(gold, tmp_path):
    formats.write(gold, tmp_path / "a.spacy")
    nlp = spacy_discsemi.train(tmp_path / "a.spacy", base="none")
    assert evaluate(nlp, gold)["model"]["acc"] > 0.9
    heads = [relation.head for doc in gold for relation in nlp(doc.text)._.relations]
    assert set(heads) == {"arg1", "arg2"}


def test_slips_are_reported_and_kept():
    notes = []
    rows = [*RULES, ("If so,", "go.", "msut-do"), (*RULES[0][:2], "May-Do"), ("Later,", "perhaps.", "")]
    nlp = spacy_discsemi.train(rows, base="none", warn=notes.append)
    assert notes == [
        "example 25: the label 'msut-do' is used only here. Did you mean 'must-do'?",
        "example 26: the same pair is 'may-do' here and 'must-do' in example 1.",
    ]
    assert classifier_of(nlp).labels == ("may-do", "msut-do", "must-do", "none")


@pytest.mark.parametrize(
    "rows", [RULES[:2], [("a", "b", "x"), ("a", "b", "y")], [("```", "#", "x"), ("*", None, "none")]]
)
def test_the_fewest_and_oddest_rows_still_train(rows):
    nlp = spacy_discsemi.train(rows, raw=["", "Short."])
    json.dumps(nlp.meta["report"], allow_nan=False)
    assert {r.label for r in nlp(TEXT)._.relations} <= {label for *_, label in rows}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no labelled rows"),
        (RULES[2::3], {}, "Every row has the label 'none'"),
        (RULES, {"roles": {"must-do": ["a", "b"]}}, "Without a base, --roles needs"),
        (RULES, {"teacher": "en"}, "A teacher needs"),
        (RULES, {"seeds": {"must-do": []}}, "Seed words must be a list"),
        (RULES, {"roles": {"must-do": "ab"}}, "must be two names"),
        (RULES, {"roles": {"duty": ["a", "b"]}}, "roles for 'duty', but the labels are may-do, must-do"),
        ([("a", "b")], {}, "example 1 must be the strings"),
        ([*RULES, ("a", "b", "none; x")], {}, "example 25: 'none' means no relation"),
        (RULES, {"raw": __file__}, "give a Path"),
        (RULES, {"lang": "de", "base": "en"}, "is for the language 'en'"),
        (RULES, {"syntax": "no_such_pipeline"}, "no spaCy pipeline 'no_such_pipeline'"),
        (RULES, {"syntax": "blank:en"}, "needs the annotation LEMMA"),
    ],
)
def test_mistakes(rows, options, message):
    with pytest.raises(DiscsemiError, match=message):
        spacy_discsemi.train(rows, **{"base": "none"} | options)


def test_raw_text_is_sampled_evenly_within_a_bound():
    texts = (f"Text {i}. " + "word " * 30 for i in range(2000))
    passages, total = sample_text(texts, 10_000)
    assert total > 300_000 and 10_000 <= sum(len(passage.text) for passage in passages) < 10_200
    assert 700 < np.mean([int(passage.text.split()[1][:-1]) for passage in passages]) < 1300
    assert max(len(passage.text) for passage in sample_text(["x" * 50_000], 10**6)[0]) == 8000


@Language.component("toy_syntax")
def toy_syntax(doc):
    for token in doc:
        token.lemma_, token.pos_, token.dep_, token.head = token.lower_, "NOUN", "dep", doc[0]
    return doc


def test_the_papers_method_saves_its_parser(tmp_path):
    syntax = spacy.blank("en")
    syntax.add_pipe("toy_syntax")
    syntax.to_disk(tmp_path / "syntax")
    nlp = spacy_discsemi.train(RULES, raw=RAW, base="none", syntax=str(tmp_path / "syntax"), recipe=PAPER)
    assert b"pleases" not in nlp.to_bytes()
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "syntax").rename(tmp_path / "gone")
    again = spacy.load(tmp_path / "model")
    assert {name: W.shape[1] for name, (_, W) in again.get_pipe("discsemi_structural").theta.items()} == {
        "rules": 50,
        "border": 50,
    }
    assert again.meta["report"]["accuracy"]["value"] > 0.6
    assert found(again(TEXT)) == found(nlp(TEXT))


def test_theta_is_learned_in_initialize_and_can_be_sourced(blank, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("discsemi_clauses")
    nlp.add_pipe("discsemi_pairs", config={"strategy": "adjacent"})
    nlp.add_pipe("discsemi_structural")
    with pytest.raises(DiscsemiError, match="too few pairs"):
        nlp.initialize()
    (tmp_path / "raw.txt").write_text("\n\n".join(RAW))
    corpus = {"@readers": "discsemi.Corpus.v1", "path": str(tmp_path / "raw.txt")}
    nlp.config["initialize"]["components"]["discsemi_structural"] = {"raw": corpus}
    nlp.initialize()
    nlp.to_disk(tmp_path / "theta")
    host, source = spacy.blank("en"), spacy.load(tmp_path / "theta")
    for name in source.pipe_names:
        host.add_pipe(name, source=source)
    doc = host(TEXT)
    theta = host.get_pipe("discsemi_structural").features(doc, doc._.pairs)["theta"]
    assert theta.shape == (3, 50) and theta.any()

    classifier = host.add_pipe(
        "discsemi_classifier", config={"scheme": "custom", "model": {"@architectures": "discsemi.LinearClassifier.v1"}}
    )
    with pytest.raises(DiscsemiError, match="is not trained"):
        host(TEXT)
    examples: list[Example] = []
    for first, second, label in RULES:
        reference = blank(f"{first} {second}")
        reference._.relations = [Relation(reference[:6], reference[6:], label, "custom")]
        examples.append(make_example(host, reference))
    classifier.initialize(lambda: examples)
    assert host.evaluate(examples)["custom_acc"] == 1
    host.remove_pipe("discsemi_structural")
    with pytest.raises(DiscsemiError, match="takes its features from 'discsemi_structural'"):
        host(TEXT)


class Plugin:
    @hookimpl
    def discsemi_feature_blocks(self):
        return {"second": Block(lambda view: [(view.words[-1][1], 1.0)])}

    @hookimpl
    def discsemi_auxiliary_problems(self):
        return {"ending": Problem(lambda view: [(view.words[-1][-1], 1.0)], masks=("edges",))}


def test_a_model_uses_and_names_its_plugins(tmp_path):
    manager().register(plugin := Plugin(), "my-blocks:second")
    try:
        nlp = spacy_discsemi.train(RULES, raw=RAW, base="none")
        nlp.to_disk(tmp_path)
    finally:
        manager().unregister(plugin)
    assert "second" in nlp.meta["report"]["shares"]
    assert "ending" in nlp.get_pipe_config("discsemi_structural")["problems"]
    with pytest.raises(DiscsemiError, match="feature block 'second' from the package my-blocks"):
        spacy.load(tmp_path)


def test_a_plugins_block_reaches_train_without_a_problem():
    class Blocks:
        discsemi_feature_blocks = Plugin.discsemi_feature_blocks

    manager().register(plugin := Blocks(), "my-blocks:second")
    try:
        assert "second" in spacy_discsemi.train(RULES, base="none").meta["report"]["shares"]
    finally:
        manager().unregister(plugin)


def test_the_base_is_loaded_once_and_keeps_none_of_the_words(monkeypatch, tmp_path):
    loaded, load = [], assembly.load_pipeline
    monkeypatch.setattr(assembly, "load_pipeline", lambda *given: loaded.append(given) or load(*given))
    doc = spacy.blank("en")("If Quetzalcoatl calls, you must go.")
    doc._.relations = [Relation(doc[:4], doc[4:], "must-do")]
    formats.write([doc], tmp_path / "a.spacy")
    recipe = Recipe(problems=("connectives",))
    nlp = spacy_discsemi.train([*RULES, tmp_path / "a.spacy"], raw=[*RAW, "Zebediah has gout."], recipe=recipe)
    assert len(loaded) == 1
    assert not re.search(rb"uetzalcoatl|ebediah", nlp.to_bytes())


def test_clause_rows_without_their_context_give_clauses():
    rows = [(a, None, "condition") for a, _, _ in RULES[::3]] + [(b, None, "none") for _, b, _ in RULES]
    assert found(spacy_discsemi.train(rows)(TEXT)) == [("condition", *["If the window is open,"] * 2)]


def test_a_seed_that_opens_a_clause_does_not_link_its_sentence():
    notes = []
    nlp = spacy_discsemi.train(seeds={"advice": ["if"], "other": ["if"]}, warn=notes.append)
    assert found(nlp("The pump failed. If the leg swells, call a nurse.")) == [
        ("advice", "If the leg swells", "call a nurse")
    ]
    assert ["counts only for the first" in note for note in notes] == [True]


def test_examples_that_cannot_be_found_are_named(blank):
    doc, notes = blank("It rains and we stay."), []
    doc._.relations = [Relation(doc[:], doc[1:3], "inside")]
    spacy_discsemi.train(doc, base="none", warn=notes.append)
    assert ["only label pairs that you give" in note for note in notes] == [True]


def test_a_teacher_annotates_the_raw_text_and_passes_on_its_licence():
    raw = [f"If the {thing} is {state}, you must close it." for thing in THINGS for state in ("wet", "loose")]
    nlp = spacy_discsemi.train(RULES, raw=raw, base="none", teacher="en")
    assert 10 < nlp.meta["report"]["raw_text"]["taught"] <= 16 and "NC" in nlp.meta["license"]
    assert found(nlp(TEXT)) == [("must-do", "If the window is open,", "you must close it.")]
