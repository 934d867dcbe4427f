import pickle

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Pair, Unit
from spacy_discsemi.errors import LanguageWarning

DISPUTE = "If an invoice is disputed, the Buyer must say so within ten days."


@pytest.fixture(scope="module")
def rules():
    return spacy_discsemi.load("en_open", only="rules")


@pytest.fixture(scope="module")
def causal():
    return spacy_discsemi.load("en_open", only="causal")


def quoted(doc):
    return [(f.label, {role: unit.text for role, unit in f.roles.items()}) for f in doc._.findings]


def test_a_rule_with_its_roles(rules, nlp):
    doc = rules(DISPUTE)
    roles = {"action": "must say so within ten days", "subject": "the Buyer"}
    roles |= {"condition": "If an invoice is disputed", "deadline": "within ten days"}
    assert rules.pipe_names == ["rules"] and quoted(doc) == [("obligation", roles)]
    (finding,) = doc._.findings
    assert (finding.scheme, finding.head, finding.source) == ("rules", "action", "model") and 0.5 < finding.score < 1
    assert nlp.get_pipe("rules")(nlp(DISPUTE))._.findings == doc._.findings


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The tickets may be sold to a third party.", "permission"),
        ("The tickets MAY NOT be sold to a third party.", "prohibition"),
        ("THE TICKETS MAY NOT BE SOLD TO A THIRD PARTY.", "prohibition"),
        ("Neither party may\nassign this lease.", "prohibition"),
    ],
)
def test_negation_reverses_a_rule(rules, text, label):
    assert [finding.label for finding in rules(text)._.findings] == [label]


def test_a_list_has_the_subject_of_its_lead_in(rules):
    action = "shall:\n\n(a) promote the Products;\n\n(b) keep full records; and\n\n(c) obey all laws"
    first, second = quoted(rules(f"The Distributor {action}.\n\nThe Company may audit it."))
    assert first == ("obligation", {"action": action, "subject": "The Distributor"}) and second[0] == "permission"


def test_a_lead_ins_condition_holds_for_its_items_alone(rules):
    text = (
        "5. Where the Customer pays late:\n\n5.1 the Supplier may stop work;\n\n5.2 the Customer shall pay interest."
        "\n\n6. The Supplier shall keep records."
    )
    assert [roles.get("condition") for _, roles in quoted(rules(text))] == 2 * ["Where the Customer pays late"] + [None]


def test_a_long_document_loses_no_finding(rules):
    assert quoted(rules("\n\n".join([DISPUTE] * 700))) == quoted(rules(DISPUTE)) * 700


def test_brackets_and_quotation_marks_are_closed(rules):
    for action in ("shall pay the fee (plus tax)", 'shall mark each copy "Draft"'):
        assert quoted(rules(f"The Buyer {action}.")) == [("obligation", {"action": action, "subject": "The Buyer"})]


def test_other_languages_are_left_alone(rules):
    text = (
        "Der Mieter muss die Miete bis zum dritten Tag des Monats zahlen, und er darf die Wohnung nicht vermieten. " * 4
    )
    with pytest.warns(LanguageWarning, match="German"):
        assert rules(text)._.findings == []
    assert rules("")._.findings == []


def test_saved_pickled_and_sourced(rules, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("rules", source=rules)
    host.to_disk(tmp_path)
    for copy in (spacy_discsemi.load(tmp_path), pickle.loads(pickle.dumps(host))):
        assert copy(DISPUTE)._.findings == rules(DISPUTE)._.findings


def test_the_threshold_is_a_setting():
    strict = spacy_discsemi.load(only="rules", config={"components.rules.threshold": 1.0})
    assert strict(DISPUTE)._.findings == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Seizures can be triggered by flashing lights.", [{"effect": "Seizures", "cause": "flashing lights"}]),
        ("There was no evidence that he fell because he lost his balance.", []),
        ("He climbed the ladder to reach the roof.", []),
        ("If the river rises, the bridge will close.", []),
    ],
)
def test_what_is_a_cause(causal, text, found):
    assert [roles for _, roles in quoted(causal(text))] == found


def test_this_comes_with_the_sentence_that_it_points_to(causal):
    (finding,) = causal("It was noon. The pump stopped at once. This caused a flood. We left.")._.findings
    assert finding.roles["cause"].text == "This"
    assert finding.context.text == "The pump stopped at once. This caused a flood."


def test_given_pairs_are_labelled(causal, rules):
    doc = causal.make_doc("Heavy rain caused flooding. The shop is red, the bus is blue.")
    pairs = [Pair(Unit.from_spans(a), Unit.from_spans(b)) for a, b in ((doc[:2], doc[3:4]), (doc[5:9], doc[10:14]))]
    assert [relation.label for relation in causal.get_pipe("causal").label(doc, pairs)] == ["cause", "none"]
    doc._.pairs = pairs[1:]
    assert causal(doc)._.findings == []
    with pytest.raises(DiscsemiError, match="no pairs"):
        rules.get_pipe("rules").label(doc, pairs)
