"""What a person adds, changes or deletes in an output survives annotating again."""

import json
from pathlib import Path

import pytest

from spacy_discsemi import formats

TEXT = "We left because it rained. The site went down due to a bad config."


@pytest.fixture
def again(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def annotate(record):
        Path("in.jsonl").write_text(json.dumps(record))
        result = cli("annotate", "in.jsonl", "--scheme", "causal", "-o", "-")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return annotate


def causes(record):
    """Both layers must agree."""
    found = [(f["roles"]["cause"]["text"], f["source"]) for f in record["findings"] if f["scheme"] == "causal"]
    linked = [(r[r["roles"]["cause"]]["text"], r["source"]) for r in record["relations"] if r["scheme"] == "causal"]
    assert found == linked
    return sorted(found)


def last_cause(record, layer):
    return [item for item in record[layer] if item["scheme"] == "causal"][-1]


def test_an_untouched_output_stays_the_models(again):
    record = again({"text": TEXT})
    for item in (*record["findings"], *record["relations"]):
        item["score"] = round(item["score"], 3)
    record = again(record)
    assert causes(record) == [("a bad config", "model"), ("it rained", "model")]
    assert "deleted" not in record["discsemi"] and {r["source"] for r in record["relations"]} == {"model"}


@pytest.mark.parametrize("layers", [["findings"], ["relations"], ["findings", "relations"]])
def test_a_deleted_finding_stays_away(again, layers):
    record = again({"text": TEXT})
    for layer in layers:
        record[layer].remove(last_cause(record, layer))
    assert causes(again(again(record))) == [("it rained", "model")]


def test_a_deleted_link_stays_away_in_a_docbin_too(again, cli, blank):
    record = again({"text": TEXT})
    assert record["relations"].pop(0)["arg2"]["text"] == "because it rained."
    Path("edited.jsonl").write_text(json.dumps(record))
    cli("convert", "edited.jsonl", "-o", "edited.spacy")
    cli("annotate", "edited.spacy", "-o", "out.spacy")
    (doc,) = formats.read("out.spacy", blank)
    assert [r.arg2.text for r in doc._.relations if r.scheme == "rst"] == ["The site went down due to a bad config."]


@pytest.mark.parametrize("layer", ["findings", "relations"])
def test_a_change_in_either_layer_is_the_persons_and_can_be_changed_again(again, layer):
    record = again({"text": TEXT})
    for words in ("bad config", "config"):
        item = next(item for item in record[layer] if item["scheme"] == "causal" and "config" in json.dumps(item))
        (item["roles"] if layer == "findings" else item)["cause" if layer == "findings" else "arg2"] = words
        record = again(record)
        assert causes(record) == [(words, "person"), ("it rained", "model")]


@pytest.mark.parametrize("change", [{"source": "person"}, {"note": "checked"}, {"score": 1}])
@pytest.mark.parametrize("layer", ["findings", "relations"])
def test_a_finding_is_confirmed(again, layer, change):
    record = again({"text": TEXT})
    last_cause(record, layer).update(change)
    record = again(again(record))
    assert causes(record) == [("a bad config", "person"), ("it rained", "model")]
    assert any(item == item | change for item in record[layer] if item["source"] == "person")


def test_added_findings_stay(again):
    record = again({"text": TEXT})
    record["findings"].append({"label": "move", "roles": {"act": "left", "who": "We", "why": "it rained"}})
    last_cause(record, "relations")["label"] = "outage"
    findings = again(again(record))["findings"]
    assert sorted((f["label"], f["source"]) for f in findings) == [
        ("cause", "model"),
        ("move", "person"),
        ("outage", "person"),
    ]


def test_without_its_layers_a_document_starts_afresh(again):
    first = again({"text": TEXT})
    record = again(first | {"findings": []})
    assert causes(record) == []
    del record["findings"], record["relations"]
    assert causes(again(record)) == causes(first)


def test_an_edited_output_in_the_input_folder_is_not_replaced(again, cli):
    Path("in").mkdir()
    Path("in/a.txt").write_text(TEXT)
    for _ in range(2):
        assert cli("annotate", "in", "--only", "causal", "-o", "in/out.jsonl", "--force").returncode == 0
    (record,) = map(json.loads, Path("in/out.jsonl").read_text().splitlines())
    Path("in/out.jsonl").write_text(json.dumps(record | {"findings": record["findings"][1:]}))
    assert "may hold labels" in cli("annotate", "in", "-o", "in/out.jsonl", "--force").stderr


@pytest.mark.parametrize("edit", ["delete", "confirm"])
def test_an_edit_leaves_a_finding_that_only_touches_it(again, edit):
    record = again({"text": "Smoking causes cancer and heart disease, which leads to early death."})
    first, second = record["findings"]
    record["findings"] = [second] if edit == "delete" else [first | {"source": "person"}, second]
    assert again(record)["findings"][-1]["roles"] == second["roles"]


def test_an_added_finding_joins_the_scheme_of_its_line(again, cli):
    record = again({"text": TEXT})
    record["findings"] += [
        {"label": "cause", "roles": {"effect": "We left", "cause": "a bad config"}},
        {"label": "place", "roles": {"where": "The site"}},
    ]
    Path("edited.jsonl").write_text(json.dumps(record))
    result = cli("annotate", "edited.jsonl", "--only", "causal", "-o", "out.jsonl")
    assert ("a bad config", "person") in causes(json.loads(Path("out.jsonl").read_text()))
    assert "of other schemes: 1" in result.stderr
