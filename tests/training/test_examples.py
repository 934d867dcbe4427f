import json

import numpy as np
import pytest

from spacy_discsemi import DiscsemiError, Finding, formats
from spacy_discsemi.pipeline.finder.roles import learnable_roles, with_heads
from spacy_discsemi.store import store
from spacy_discsemi.training.examples import check, read_examples
from spacy_discsemi.training.locating import locate

TEXT = "If the pump fails, call us."
RULE = {"label": "rule", "arg1": "If the pump fails", "arg2": "call us"}
CAUSE = {"label": "cause", "roles": {"effect": "call us", "cause": "the pump fails"}}


@pytest.fixture
def table(tmp_path):
    def table(*lines):
        (tmp_path / "a.csv").write_text("\n".join(lines))
        return tmp_path / "a.csv"

    return table


def test_roles_that_differ_in_case_are_one(blank):
    capitals = CAUSE | {"roles": {"Cause": "the pump fails", "EFFECT": "call us"}}
    examples, _ = read_examples([{"text": TEXT, "findings": [item]} for item in (capitals, CAUSE, CAUSE)], blank)
    assert [list(example.findings[0].roles) for example in examples] == [
        ["cause", "effect"],
        *[["effect", "cause"]] * 2,
    ]
    assert learnable_roles(examples) == {"cause": ["cause", "effect"]}
    assert with_heads(examples[0], {"cause": ["Cause", "Effect"]}).findings[0].head == "effect"


def test_what_is_annotated_whole(blank):
    records = [
        {"text": TEXT, "relations": [RULE]},
        {"text": "Nothing here.", "relations": []},
        {"text": "Not read yet."},
        {"text": TEXT + " Thanks.", "relations": [RULE, {**RULE, "label": "None", "arg1": "Thanks"}]},
    ]
    records.append({"text": TEXT, "findings": [CAUSE]})
    examples, _ = read_examples([*records, blank("Unmarked."), ("It rained", "so we left", "cause")], blank)
    assert [(len(e.findings), e.whole) for e in examples] == [(1, True), (0, True), (2, False), (1, True), (1, False)]


def test_documents_with_one_id_stay_apart(blank, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": 1, "text": f"{TEXT} {name}", "relations": [RULE]}))
    assert [example.name for example in read_examples([tmp_path], blank)[0]] == ["1", "1 (2)"]


@pytest.mark.parametrize("saved", [True, False])
def test_a_lost_quotation_costs_its_relation_and_teaches_no_silence(blank, tmp_path, saved):
    records = [{"text": TEXT, "relations": [RULE]}, {"text": TEXT, "relations": [{**RULE, "arg2": "secret"}, RULE]}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    examples, notes = read_examples([tmp_path / "a.jsonl"] if saved else records, blank)
    assert [example.whole for example in examples] == [True, False]
    (note,) = notes
    assert note.startswith("a.jsonl, line 2, relation 1: " if saved else "document 2, relation 1: ")
    assert "secret" not in note


def test_heads_and_spans_of_a_table(blank, table):
    path = table("arg1,arg2,label,Head,spans1,spans2", 'a,b,x,ARG2,"[[0, 1], [3, 4]]","[[5, 6]]"', "c,d,x,1,?", "e,f,x")
    rows = read_examples([path], blank)[0]
    assert [row.spans for row in rows] == [(((0, 1), (3, 4)), ((5, 6),)), (), ()]
    assert [pair.head for row in rows for pair in row.pairs] == ["arg2", "arg1", None]
    assert [doc._.relations[0].head for doc in formats.read(path, blank)] == ["arg2", "arg1", None]


@pytest.mark.parametrize("lines", [("head", "a,b,x,arg1", "c,d,x,left"), ("head,spans1", "a,b,x", "c,d,x,left")])
def test_another_head_is_an_error(blank, table, lines):
    with pytest.raises(DiscsemiError, match="line 3: head must be arg1, arg2 or empty, not 'left'"):
        read_examples([table(f"arg1,arg2,label,{lines[0]}", *lines[1:])], blank)


def test_a_users_own_column_called_head_is_passed_over(blank, table):
    examples, notes = read_examples([table("arg1,arg2,label,head", "a,b,x,Payments", "c,d,x,Privacy")], blank)
    assert [pair.head for row in examples for pair in row.pairs] == [None, None]
    assert notes == ["a.csv: the column head never says arg1 or arg2, so it is not used."]


def test_one_label_is_enough_unless_it_is_none(blank):
    assert check([]) == check(read_examples([("a", "b", "rule")], blank)[0]) == []
    with pytest.raises(DiscsemiError, match="Every row has the label 'none'"):
        check(read_examples([("a", "b", "none")], blank)[0])


def test_tuples_from_a_data_frame(blank):
    labels = [1, 0, 1.0, np.int64(2), np.float32(0), [1, 2], np.array(["a"]), True, float("nan"), None]
    rows = read_examples([("Go.", float("nan"), label) for label in labels], blank)[0]
    assert ["+".join(labels) for row in rows for labels in row.pairs.values()] == [
        "1",
        "0",
        "1",
        "2",
        "0",
        "1+2",
        "a",
        "True",
    ]
    assert {pair.arg2.text for row in rows for pair in row.pairs} == {"Go."}


def test_a_list_of_labels_is_known_by_another_source(blank, table):
    rows = read_examples([table("arg1,label", 'Go.,"advice, urgent"'), ("Stay.", None, "advice")], blank)[0]
    assert list(rows[0].pairs.values()) == [("advice", "urgent")]


@pytest.mark.parametrize(("scheme", "labels"), [("custom", [["cause"], []]), ("rst", [["rule"], ["rule"]])])
@pytest.mark.parametrize("saved", [True, False])
def test_findings_are_chosen_over_the_parsers_links(blank, tmp_path, saved, scheme, labels):
    links = {"text": TEXT, "relations": [RULE | {"scheme": "rst"}]}
    records = [links | {"findings": [CAUSE | {"scheme": "causal"}]}, links]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    examples, _ = read_examples([tmp_path / "a.jsonl"] if saved else records, blank, scheme=scheme)
    assert [[finding.label for finding in example.findings] for example in examples] == labels
    assert all(example.whole for example in examples)


def test_two_schemes_of_findings_need_a_choice(blank):
    record = {"text": TEXT, "findings": [CAUSE | {"scheme": "a"}, CAUSE | {"scheme": "b"}]}
    with pytest.raises(DiscsemiError, match=r"document 1 has the schemes a, b\. Choose one with --scheme"):
        read_examples([record], blank)
    assert [finding.scheme for finding in read_examples([record], blank, scheme="b")[0][0].findings] == ["b"]


def test_a_row_of_a_table_of_findings_is_located_with_its_roles(blank):
    doc = blank(TEXT)
    doc._.findings = [Finding("cause", {"effect": doc[5:7], "cause": doc[1:4]})]
    store(doc, rows=True)
    rows, _ = read_examples([doc], blank)
    assert [(row.whole, row.in_context) for row in rows] == [(False, False)]
    (row,), _ = locate(rows, [f"Read this. {TEXT}"], blank)
    assert (row.whole, row.in_context, row.findings[0].head) == (False, True, "effect")
    assert {name: unit.offsets for name, unit in row.findings[0].roles.items()} == {
        "effect": ((30, 37),),
        "cause": ((14, 28),),
    }


@pytest.mark.parametrize(
    "given",
    [
        {"duty": ["You must sign in.", ("If it rains,", "wear boots.")], "advice": ("A hat helps.",)},
        {
            "arg1": ["You must sign in.", "If it rains,", "A hat helps."],
            "arg2": [None, "wear boots.", None],
            "label": ["duty", "duty", "advice"],
        },
    ],
)
def test_a_dict_has_a_list_for_each_label_or_each_column(blank, given):
    examples, _ = read_examples([given], blank)
    assert [(example.doc.text, example.findings[0].label, len(example.findings[0].roles)) for example in examples] == [
        ("You must sign in.", "duty", 1),
        ("If it rains, wear boots.", "duty", 2),
        ("A hat helps.", "advice", 1),
    ]


def test_the_names_of_columns_never_become_labels(blank):
    with pytest.raises(DiscsemiError, match="dict of columns"):
        read_examples([{"text": ["You must sign in."], "class": ["duty"]}], blank)


@pytest.mark.parametrize(
    "labels", [([1, 0], [0, 1]), ([1, 1, 1], [0, 0, 1]), ([0.9, 0.1], [0.2, 0.8]), ("[1, 0]", "[0, 1]")]
)
def test_vectors_are_not_taken_for_lists_of_labels(blank, labels):
    rows = zip(["If it fails,", "It stopped"], ["call us.", "because it broke."], labels, strict=True)
    with pytest.raises(DiscsemiError, match=r"example \d: .* a vector"):
        check(read_examples(rows, blank)[0])
    assert not check(read_examples([("It stopped.", None, [0, 1]), ("It ran.", None, [2])], blank)[0])
