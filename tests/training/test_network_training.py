import csv
import json
from dataclasses import replace
from itertools import islice, product
from random import Random

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import DiscsemiError
from spacy_discsemi.errors import LanguageWarning
from spacy_discsemi.finder.calibration import Calibration
from spacy_discsemi.metrics.outcomes import Compared
from spacy_discsemi.training import network, passages, tuning
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.holding_out import count, folds_of, others
from spacy_discsemi.training.network import fit_quickly
from spacy_discsemi.training.passages import passages_of
from spacy_discsemi.training.saving import save
from spacy_discsemi.training.starts import named_start, network_of
from spacy_discsemi.training.tuning import Plan, Quality
from spacy_discsemi.views.report import show_report

WHO = ["The board", "The Quillfeather trust", "Our council", "The crew"]
WHAT = ["close the pier", "buy a crane", "hire two pilots", "paint the shed", "raise the fees", "sell the tug"]
WHY = ["because trade fell", "because the roof leaks", None]
FILLER = ["The tide was low.", "Nobody asked a question.", "Tea came at four.", "The hall was cold."]
QUESTION = "The hall was warm. The club decided to mend the gate because it rusts."
ANSWER = {"decision": "mend the gate", "who": "The club", "why": "because it rusts"}


def decisions(n=24, source="person"):
    random = Random(0)
    for number, (who, what, why) in enumerate(islice(random.sample(list(product(WHO, WHAT, WHY)), 72), n)):
        roles = {"decision": what, "who": who} | ({"why": why} if why else {})
        text = f"{random.choice(FILLER)} {who} decided to {what}{f' {why}' if why else ''}."
        yield {"id": f"m{number}", "text": text, "findings": [{"label": "agreed", "roles": roles, "source": source}]}


def joined(records):
    """One document, whose paragraphs are those of the records."""
    text, findings = "", []
    for record in records:
        for finding in record["findings"]:
            starts = {name: len(text) + record["text"].index(words) for name, words in finding["roles"].items()}
            roles = {name: {"spans": [[at, at + len(finding["roles"][name])]]} for name, at in starts.items()}
            findings.append(finding | {"roles": roles})
        text += record["text"] + "\n\n"
    return {"id": "long", "text": text, "findings": findings}


def roles_of(findings):
    return [{name: unit.text for name, unit in finding.roles.items()} for finding in findings]


def cut(records, blank):
    return passages_of(read_examples(records, blank)[0], blank)


def printed(report):
    return " ".join(str(part) for part in show_report(report))


@pytest.fixture(scope="module", autouse=True)
def short_plans():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "NEW", Plan(rounds=1, words=700, batch_words=100, tested=1))
        patch.setattr(network, "EXTENDING", Plan(rounds=1, words=500, batch_words=100, tested=1))
        yield


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    save(spacy_discsemi.train(decisions(), scheme="minutes"), folder)
    return folder


@pytest.mark.parametrize("load", [spacy.load, lambda path: spacy_discsemi.load(path, only="minutes")])
def test_three_roles_are_learned_and_nothing_of_the_start_is_given(saved, load):
    nlp = load(saved)
    assert roles_of(nlp(QUESTION)._.findings) == [ANSWER]
    assert network_of(nlp).finder.scheme.labels == {"agreed": ["decision", "who", "why"]}
    with pytest.warns(LanguageWarning):
        nlp("Der Rat hat gestern beschlossen, den Steg zu schließen, weil das Dach seit dem Winter undicht ist.")


def test_the_pipeline_has_its_licence_and_report_and_none_of_the_text(saved):
    meta = json.loads((saved / "meta.json").read_text())
    assert meta["license"] == "CC BY-SA 4.0" and "CUAD" in [source["name"] for source in meta["sources"]]
    report = meta["report"]
    assert (report["rows"], report["held_out"]["findings"], report["by_document"]) == (24, 6, True)
    assert set(report["findings"]["roles"]) == set(ANSWER) and report["findings"]["labels"]["agreed"]["count"] == 6
    assert not any(b"quillfeather" in path.read_bytes().lower() for path in saved.rglob("*") if path.is_file())


def test_the_commands_take_it(saved, cli, tmp_path):
    (tmp_path / "new.txt").write_text(QUESTION)
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, decisions(4))))
    assert cli("annotate", tmp_path / "new.txt", "-m", saved, "-o", tmp_path / "found.csv").returncode == 0
    (row,) = csv.DictReader((tmp_path / "found.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {name: row[name] for name in ANSWER} == ANSWER
    scores = json.loads(cli("evaluate", tmp_path / "gold.jsonl", "-m", saved, "--json").stdout)
    assert scores["findings"]["complete"]["f"]["value"] == 1


def test_rows_alone_do_not_make_every_word_a_finding(tmp_path):
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, ["label", "decision", "who", "why", "context"])
        table.writeheader()
        for record in decisions():
            table.writerow(record["findings"][0]["roles"] | {"label": "agreed", "context": record["text"]})
    notes = []
    nlp = spacy_discsemi.train(tmp_path / "rows.csv", teacher="en_trf", warn=notes.append)
    assert roles_of(nlp(QUESTION)._.findings) == [ANSWER]
    assert "when to stay silent" in notes[0] and notes[1].startswith("--teacher is not used")
    assert "Precision in other text is unknown" in printed(nlp.meta["report"])


def test_adapting_keeps_the_labels_and_adds_a_label_and_a_role():
    rule = {"label": "Obligation", "roles": {"subject": "Pilots", "Action": "must sign in"}}
    nlp = spacy_discsemi.train([*decisions(), {"text": "Pilots must sign in.", "findings": [rule]}], base="rules")
    pipe = network_of(nlp)
    assert pipe.scheme == "rules" and set(pipe.labels) == {"agreed", *named_start("rules").labels}
    assert ANSWER in roles_of(nlp(QUESTION)._.findings)
    start = nlp.meta["report"]["start"]
    assert not start["kept"] and start["after"]["complete"] > start["before"]["complete"]


def test_the_bundled_weights_stay_where_adapting_does_harm(monkeypatch):
    monkeypatch.setattr(network, "ADAPTING", Plan(rounds=1, words=100, rate=0.5, batch_words=50, tested=1))
    bundled = spacy_discsemi.load("en_open", only="causal")
    texts = [f"{who} had to {what} because trade fell." for who, what in product(WHO, WHAT)]
    nlp = spacy_discsemi.train(bundled.pipe(texts), base="causal")
    assert network_of(nlp).to_bytes() == bundled.get_pipe("causal").to_bytes()
    report = nlp.meta["report"]
    assert report["findings"]["f"]["value"] == 1 and report["held_out"]["by_model"] == report["held_out"]["findings"]
    assert "Adapting did not clearly help" in printed(report)


def test_too_few_examples_of_rules_leave_it_as_it_is():
    roles = {"action": "must sign in", "subject": "Pilots", "deadline": "by noon"}
    rule = {"scheme": "rules", "label": "obligation", "roles": roles}
    nlp = spacy_discsemi.train({"text": "Pilots must sign in by noon.", "findings": [rule]})
    assert network_of(nlp).to_bytes() == named_start("rules").weights
    assert "unmeasured" in printed(nlp.meta["report"]) and "'rules' unchanged" in printed(nlp.meta["report"])


def test_rows_hardly_move_the_calibration_of_an_adapted_finder(blank):
    documents = cut(decisions(50), blank)
    rows = [replace(passage, example=replace(passage.example, whole=False)) for passage in documents]
    texts = [Compared("", p.findings, [replace(p.findings[0], score=0.1)]) for p in documents]
    plan = Plan(prior=Calibration(1, 0, 0.4), trust=200)
    by_rows, by_documents = (tuning.calibration_of(texts, held, plan).threshold for held in (rows, documents))
    assert (by_rows, by_documents) == pytest.approx((0.4 + 0.1 * 5 / 205, 0.4 + 0.1 * 50 / 250))


def test_a_round_that_does_harm_is_not_repeated_on_all_examples(monkeypatch, blank):
    scores, learned = iter([0.5, 0.6, 0.4]), []
    monkeypatch.setattr(tuning, "PER_ROUND", 1)
    monkeypatch.setattr(tuning, "quality", lambda texts: Quality(*[next(scores)] * 2))
    monkeypatch.setattr(tuning, "learn_round", lambda finder, given, plan, number: learned.append(count(given)))
    given, finder = cut(decisions(), blank), network_of(named_start("rules").pipeline("x", None)).finder
    assert tuning.tune(finder, given, folds_of(given), Plan(rounds=5, tested=1), lambda items, what: items).rounds == 2
    assert learned == [18, 18, 18, 24, 24]


def test_a_quick_finder_is_fitted_and_calibrated(blank):
    finder = fit_quickly(read_examples(decisions(), blank)[0])
    assert roles_of(finder.predict([blank(QUESTION)])[0]) == [ANSWER]
    assert finder.calibration.slope != 1


def test_a_long_document_is_cut_between_findings_and_held_out_in_parts(blank):
    record = joined(decisions(72))
    parts = cut([record], blank)
    assert "".join(part.example.doc.text for part in parts) == record["text"] and max(p.size for p in parts) < 70
    heads = [part.start + finding.start_char for part in parts for finding in part.findings]
    assert heads == [finding["roles"]["decision"]["spans"][0][0] for finding in record["findings"]]
    folds = folds_of(parts)
    assert not folds.by_document and sum(map(count, folds.parts)) == 72
    assert all(count(held) + count(others(parts, held, by_document=False)) == 72 for held in folds.parts)


def test_a_finding_that_spans_a_document_does_not_make_it_one_passage(blank, monkeypatch):
    monkeypatch.setattr(passages, "LONGEST", 100)
    record = joined(decisions(72))
    record["findings"][-1]["roles"]["who"] = record["findings"][0]["roles"]["who"]
    parts = cut([record], blank)
    assert max(part.size for part in parts) < 130 and count(parts) == 71 and not parts[-1].example.whole


def test_a_models_labels_count_less_and_test_nothing_beside_a_persons(blank):
    corrected, unchecked = list(decisions(24)), list(decisions(60, "model"))
    parts = cut([*unchecked, *corrected, {"text": "Nothing happened.", "findings": []}], blank)
    assert [part.example.importance for part in parts] == [1.0] * 24 + [0.3] * 36 + [pytest.approx(0.58)]
    assert all(part.example.weights is None for part in parts)
    assert {f.source for held in folds_of(parts).parts for part in held for f in part.findings} == {"person"}


def test_the_commonest_head_is_the_head_of_all(blank):
    examples = read_examples(decisions(3), blank)[0]
    examples[0] = replace(examples[0], findings=[replace(examples[0].findings[0], head="who")])
    assert [example.findings[0].head for example in network.in_terms_of(examples, {}, {})] == ["decision"] * 3


@pytest.mark.parametrize(
    ("examples", "options", "problem"),
    [
        (list(decisions(2)), {"base": "none"}, "the base 'none' has none. Leave out --base"),
        ([("It rained", "we left", "cause")], {"base": "causal"}, "example 1: .* does not say which side is which"),
        ([], {"base": "rules"}, "no findings to learn from"),
        (
            [*decisions(2), {"text": "At noon.", "findings": [{"label": "agreed", "roles": {"when": "At noon"}}]}],
            {},
            "document 3: .* need one role in common",
        ),
    ],
)
def test_what_cannot_be_learned_is_explained(examples, options, problem):
    with pytest.raises(DiscsemiError, match=problem):
        spacy_discsemi.train(examples, **options)
