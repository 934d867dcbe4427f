"""`evaluate` on gold findings."""

import json

import pytest
import spacy
from rich.console import Console
from spacy.language import Language

from spacy_discsemi import DiscsemiError, Finding, evaluate
from spacy_discsemi.views.terminal import show_scores

TEXT = "If it rains , you must stay today . We may leave ."


class Duties:
    """Finds the duty without its deadline, and takes the right for a duty."""

    def __call__(self, doc):
        first = {"action": doc[5:7], "subject": doc[4:5], "condition": doc[:3]}
        second = {"action": doc[10:12], "subject": doc[9:10]}
        doc._.findings = [Finding("duty", roles, "norms", source="model") for roles in (first, second)]
        return doc


class DeclaredDuties(Duties):
    scheme, labels = "norms", ("duty", "right")


@Language.factory("toy_duties")
def make_duties(nlp, name, declared):
    return DeclaredDuties() if declared else Duties()


def write(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.fixture
def norms(tmp_path):
    duty = {"label": "duty", "roles": {"action": "must stay", "subject": "you", "condition": "it rains"}}
    right = {"label": "right", "roles": {"action": "may leave", "subject": "We"}}
    dated = duty | {"roles": duty["roles"] | {"deadline": "today"}}
    documents = [[duty, right], [dated, right | {"label": "Duty"}]]
    records = ({"text": TEXT, "findings": [item | {"scheme": "norms"} for item in items]} for items in documents)
    return write(tmp_path / "gold.jsonl", *records)


def test_any_number_of_roles_by_hand(norms):
    nlp = spacy.blank("en")
    nlp.add_pipe("toy_duties", config={"declared": True})
    nlp.disable_pipe("toy_duties")
    scores = evaluate(nlp, norms)
    findings = scores["findings"]
    assert (scores["scheme"], scores["counts"], nlp.disabled) == ("norms", {"duty": 3, "right": 1}, ["toy_duties"])
    assert [findings[key]["value"] for key in "prf"] == [0.75] * 3 and findings["heads"]["f"] == findings["f"]
    assert findings["labels"]["duty"] == pytest.approx({"p": 3 / 4, "r": 1, "f": 6 / 7, "count": 3})
    assert findings["complete"]["labels"]["duty"] == pytest.approx({"p": 2 / 4, "r": 2 / 3, "f": 4 / 7, "count": 3})
    assert {role: own["f"] for role, own in findings["roles"].items()} == {
        "action": 0.75,
        "subject": 0.75,
        "condition": 1,
        "deadline": 0,
    }
    console = Console(record=True, width=100)
    console.print(*show_scores(json.loads(json.dumps(scores))))
    assert all(part in console.export_text(clear=False) for part in ("half of its head", "deadline", "subject: We"))


def test_the_case_of_a_role_does_not_matter(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("toy_duties", config={"declared": True})
    roles = {"Action": "must stay", "SUBJECT": "you", "Condition": "If it", "condition": "rains"}
    gold = write(tmp_path / "gold.jsonl", {"text": TEXT, "findings": [{"label": "duty", "roles": roles}]})
    scores = evaluate(nlp, gold)
    findings = scores["findings"]
    assert findings["complete"]["r"]["value"] == 1
    assert {role: own["r"] for role, own in findings["roles"].items()} == {"action": 1, "subject": 1, "condition": 1}
    console = Console(record=True, width=100)
    console.print(*show_scores(json.loads(json.dumps(scores))))
    assert "2 findings for 1 gold one." in console.export_text()


def test_a_component_need_not_declare_its_scheme(norms):
    nlp = spacy.blank("en")
    nlp.add_pipe("toy_duties", config={"declared": False})
    assert evaluate(nlp, norms)["findings"]["labels"]["duty"]["r"] == 1


def test_the_golds_scheme_is_switched_on(nlp, tmp_path):
    roles = {"effect": "The ferry stayed in port", "cause": "the wind rose"}
    findings = [{"scheme": "causal", "label": "cause", "roles": roles}]
    path = write(
        tmp_path / "a.jsonl", {"text": "The ferry stayed in port because the wind rose.", "findings": findings}
    )
    scores = evaluate(nlp, path)
    assert scores["scheme"] == "causal" and "causal" in nlp.disabled
    assert {role: own["f"] for role, own in scores["findings"]["roles"].items()} == {"effect": 1, "cause": 1}


@pytest.mark.parametrize("scheme", [None, "causal"])
def test_labels_that_the_model_lacks(nlp, norms, scheme):
    with pytest.raises(DiscsemiError, match=r"gold labels \(Duty, duty, right, …\) are not those of the scheme"):
        evaluate(nlp, norms, scheme=scheme)
