import json
from pathlib import Path

import pytest

from spacy_discsemi import formats

TEXT = "If it is late, the Buyer must pay the Seller within ten days. The Seller may refuse the Buyer."
PAY = {"action": "must pay the Seller within ten days", "subject": "the Buyer", "deadline": "within ten days"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*records):
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return "in.jsonl"


def converted(cli, record):
    assert cli("convert", save(record), "-o", "out.jsonl", "--force").returncode == 0
    return json.loads(Path("out.jsonl").read_text())


def test_label_and_quotations_are_enough(cli):
    record = converted(cli, {"text": TEXT, "findings": [{"label": "obligation", "roles": PAY, "note": "ok"}]})
    assert record["findings"] == [
        {
            **{"scheme": "custom", "label": "obligation", "score": 1.0, "source": "person", "head": "action"},
            "roles": {
                "action": {"text": "must pay the Seller within ten days", "spans": [[25, 60]]},
                "subject": {"text": "the Buyer", "spans": [[15, 24]]},
                "deadline": {"text": "within ten days", "spans": [[45, 60]]},
            },
            "note": "ok",
        }
    ]
    assert "relations" not in record and converted(cli, record) == record


def test_a_role_is_the_occurrence_next_to_its_head(blank):
    text = "Customer shall back up Customer data within 30 days and shall report within 30 days."
    findings = [
        {"label": "x", "roles": {"action": "shall back up Customer data within 30 days", "subject": "Customer"}},
        {"label": "x", "roles": {"action": "shall report within 30 days", "deadline": "within 30 days"}},
        {"label": "x", "roles": {"action": "report", "part": ["back up", {"spans": [[0, 8]]}], "absent": None}},
    ]
    (doc,) = formats.read(save({"text": text, "findings": findings}), blank)
    offsets = [list(finding.roles.values())[1].offsets for finding in doc._.findings]
    assert offsets == [((0, 8),), ((69, 83),), ((0, 8), (15, 22))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"roles": {"action": {"spans": [[25, 600]]}}}, "25-600"),
        ({"roles": {"action": {"spans": [[25]]}}}, "[start, end]"),
        ({"roles": PAY | {"subject": {"spans": []}}}, "'subject' is empty"),
        ({"roles": PAY | {"subject": {"spans": [[14, 15]]}}}, "'subject' is empty"),
        ({"roles": PAY | {"subject": " "}}, "'subject' is empty"),
        ({"roles": {}}, "no role"),
        ({"head": "verb"}, "head 'verb' is none of its roles"),
        ({"roles": PAY | {"subject": "the Agent"}}, "words of 'subject'"),
        ({"roles": {"action": "the Seller"}}, "occurs 2 times"),
        ({"score": "high"}, "score"),
        ({"label": ""}, "names"),
    ],
)
def test_a_bad_finding_is_named_and_nothing_is_written_over(cli, change, message):
    good = {"label": "obligation", "roles": PAY}
    save({"text": TEXT, "findings": [good]}, {"text": TEXT, "findings": [good, good | change]})
    Path("out.jsonl").write_text("mine")
    result = cli("convert", "in.jsonl", "-o", "out.jsonl", "--force")
    assert result.returncode == 1 and Path("out.jsonl").read_text() == "mine"
    assert "in.jsonl" in result.stderr and "line 2, finding 2: " in result.stderr and message in result.stderr


@pytest.mark.parametrize("bad", [{"roles": {"action": ""}}, {"role": PAY}])
def test_annotate_writes_over_nothing_after_a_bad_finding(cli, bad):
    save({"text": TEXT}, {"text": TEXT, "findings": [{"label": "x"} | bad]})
    Path("out.jsonl").write_text("mine")
    result = cli("annotate", "in.jsonl", "-o", "out.jsonl", "--force")
    assert "line 2: finding 1" in result.stderr and Path("out.jsonl").read_text() == "mine"


@pytest.mark.parametrize("own", ["No fracture.", ["a", "b"], [{"label": "nodule"}], {"lungs": "clear"}, None])
def test_a_users_own_findings_pass_through(cli, own):
    save({"text": "It failed due to a leak.", "findings": own})
    assert json.loads(cli("annotate", "in.jsonl", "-o", "-").stdout)["findings"] == own
    record = json.loads(cli("annotate", "in.jsonl", "-o", "-", "--only", "causal").stdout)
    assert record["input_findings"] == own and record["findings"][0]["label"] == "cause"


def test_a_users_own_source_passes_through(cli):
    item = {"label": "x", "arg1": "it is late", "arg2": "must pay", "source": "batch 7"}
    (relation,) = converted(cli, {"text": TEXT, "relations": [item]})["relations"]
    assert (relation["source"], relation["input_source"]) == ("person", "batch 7")
