"""Relations in JSONL whose arguments are quotations, and the roles and extents that are written."""

import csv
import json
from itertools import product

import pytest

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.doc.annotations import Relation, Unit
from spacy_discsemi.layout.quotations import Quotable

RULE = "If the pump fails, call us."


@pytest.fixture
def read(tmp_path, blank):
    def read(text, **relation):
        (tmp_path / "a.jsonl").write_text(json.dumps({"text": text, "relations": [{"label": "rule", **relation}]}))
        (doc,) = formats.read(tmp_path / "a.jsonl", blank)
        return doc._.relations[0]

    return read


@pytest.mark.parametrize(
    ("text", "quotation", "pieces"),
    [
        ("So we\r\n  LEFT early.", "we left early", ["we\r\n  LEFT early"]),
        ("So we left, and ran.", "We left.", ["we left"]),
        ("Then “it’s over” – he said.", '"it\'s over" - he said.', ["“it’s over” – he said."]),
        ("We do n't go .", "We don't go.", ["We do n't go ."]),
        ("You *must* read [it](a.md) now.", "You must read it now", ["You *must* read [it](a.md) now"]),
        ("You must:\n1. page us\n2. stop", "must: page us stop", ["must:\n1. page us\n2. stop"]),
        ("The ferry sank. The ferry, all new, left.", "The ferry ... left", ["The ferry", "left"]),
        ("We waited... and left.", "waited… and left", ["waited... and left"]),
        ("Im cafe\u0301 an der Straße.", "café an der STRASSE", ["cafe\u0301 an der Straße"]),
        ("Fill if < 40. Drain if > 40.", "if <40", ["if < 40"]),
        ("Give 1.5 mg, then 5 mg.", "5 mg", ["5 mg"]),
        ("Pay $1,000 in 1 – 2 days if ≥ 5%.", "$1000 in 1-2 days if >= 5 %", ["$1,000 in 1 – 2 days if ≥ 5%"]),
        ("Keep 10⁵ cells at −18 °C.", "10^5 cells at -18°C", ["10⁵ cells at −18 °C"]),
        ("> Stop if\n> it is &lt; 4 now.", "if it is < 4 now", ["if\n> it is &lt; 4 now"]),
        ("See <https://a.org> or <b>ask</b>.", "See https://a.org or", ["See <https://a.org> or"]),
        ("因为下雨，我们没走。", "我们没走", ["我们没走"]),
    ],
)
def test_a_quotation_is_found(text, quotation, pieces):
    (place,) = Quotable(text).find(quotation)
    assert [text[start:end] for start, end in place] == pieces


@pytest.mark.parametrize("quotation", ["ump fails", "the pump fail", "If the fails", "call us ... pump", "", "..."])
def test_other_words_are_not_found(quotation):
    assert Quotable(RULE).find(quotation) == []


@pytest.mark.parametrize(
    "forms",
    [
        ["1.5", "15", "1-5", "1/5", ".15", "-15", "15%", "$15", "€15", "1⁵", "±15"],
        ["1,5", "15", "1 5"],
        ["< 40", "> 40", "≤ 40", "= 40", "≠ 40", "40"],
    ],
)
def test_numbers_and_signs_count(forms):
    for written, quoted in product(forms, repeat=2):
        assert bool(Quotable(f"Take {written} now.").find(f"take {quoted} now")) == (written == quoted)


@pytest.mark.parametrize(
    ("layer", "item"),
    [
        ("relations", {"scheme": "custom", "arg1": "call us", "arg2": "if the pump fails", "head": "arg1"}),
        ("relations", {"scheme": "custom", "arg1": "call us"}),
        ("findings", {"roles": {"action": "call us", "condition": "if the pump fails"}}),
    ],
)
def test_equal_items_take_the_occurrences_in_order(tmp_path, blank, layer, item):
    def starts(sentences):
        (tmp_path / "a.jsonl").write_text(
            json.dumps({"text": f"{RULE} " * sentences, layer: [item | {"label": "a"}] * 2})
        )
        (doc,) = formats.read(tmp_path / "a.jsonl", blank)
        return [finding.start_char for finding in doc._.findings]

    assert starts(2) == [19, 47]
    with pytest.raises(DiscsemiError, match="occurs 3 times"):
        starts(3)


def test_arguments_are_swapped_with_head_nucleus_and_roles(read):
    roles = {"duty": "arg1", "trigger": "arg2"}
    r = read(RULE, arg1="call us", arg2={"text": "if the pump fails"}, head="arg1", nucleus="arg1", roles=roles)
    assert (r.arg2.text, r.head, r.nuclearity, r.sides) == ("call us", "arg2", "arg2", ("trigger", "duty"))


@pytest.mark.parametrize("arg1", ["If it leaks", {"spans": [[28, 39]]}])
def test_the_occurrence_in_the_same_sentence_wins(read, arg1):
    r = read(f"{RULE} If it leaks, call us.", arg1=arg1, arg2="call us", connective="if")
    assert (r.arg2.offsets, r.marker.offsets) == (((41, 48),), ((28, 30),))


def test_one_quotation_is_a_single_unit(read):
    r = read(RULE, arg1="call us.")
    assert r.arg1.offsets == r.arg2.offsets == ((19, 27),)


def test_every_missing_or_ambiguous_quotation_is_named(tmp_path, cli):
    good, missing = ({"label": "a", "arg1": arg1, "arg2": "call us"} for arg1 in ("If the pump fails", "If it snows"))
    records = [{"text": RULE, "relations": [good, missing]}, {"text": f"{RULE} {RULE}", "relations": [good]}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = cli("convert", tmp_path / "a.jsonl", "-o", tmp_path / "b.jsonl")
    assert result.returncode and not (tmp_path / "b.jsonl").exists()
    assert "line 1, relation 2: the text does not have the words of arg1" in result.stderr
    assert "line 2, relation 1: arg1 occurs 2 times" in result.stderr
    assert len(list(formats.read_texts(tmp_path / "a.jsonl"))) == 2


@pytest.mark.parametrize(
    ("relation", "message"),
    [({"arg1": 3}, "must be a quotation"), ({}, '"arg1"'), ({"arg1": "us", "roles": {"a": "us"}}, '"roles" must')],
)
def test_a_malformed_relation_is_named(read, relation, message):
    with pytest.raises(DiscsemiError, match=f"line 1: relation 1: .*{message}"):
        read(RULE, **relation)


@pytest.mark.parametrize("name", ["a.jsonl", "a.ann"])
@pytest.mark.parametrize("head", ["arg1", "arg2", None])
def test_own_role_names_come_back(blank, tmp_path, name, head):
    doc = blank(RULE)
    arguments = Unit(doc, ((0, 17),)), Unit(doc, ((19, 26),))
    doc._.relations = [
        Relation(*arguments, "rule", "custom", head=head, sides=("trigger", "duty")),
        Relation(*arguments, "contingency-condition", head="arg2", nuclearity="arg2"),
    ]
    formats.write([doc], tmp_path / name)
    (back,) = formats.read(tmp_path / name, blank)
    assert back._.relations == doc._.relations


def test_extents_roles_and_context_are_written(nlp, tmp_path):
    doc = nlp("Read on. If the primary fails and the replica lags, you must page us.")
    at, r = next((i, r) for i, r in enumerate(doc._.relations) if r.label == "contingency-condition")
    for name in ("a.jsonl", "a.csv"):
        formats.write([doc], tmp_path / name)
    item = json.loads((tmp_path / "a.jsonl").read_text())["relations"][at]
    row = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))[at]
    assert item["extent1"] == {"text": r.extent1.text, "spans": [list(piece) for piece in r.extent1.offsets]}
    assert item["roles"] == {"condition": "arg1", "consequence": "arg2"}
    assert list(row.values())[11:16] == [r.extent1.text, r.extent2.text, "condition", "consequence", doc.text[9:]]


def test_a_long_context_loses_its_middle(blank, tmp_path):
    doc = blank("We left. " + "Time passed. " * 3000 + "We came back.")
    doc._.relations = [Relation(doc[:3], doc[-4:], "return", "custom")]
    formats.write([doc], tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert row["context"].startswith("We left.") and row["context"].endswith("We came back.")
    assert " […] " in row["context"] and len(row["context"]) < 2100
