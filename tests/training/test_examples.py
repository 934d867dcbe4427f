import json

import numpy as np
import pytest

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.training.examples import check, read_examples

TEXT = "If the pump fails, call us."
RULE = {"label": "rule", "arg1": "If the pump fails", "arg2": "call us"}


@pytest.fixture
def table(tmp_path):
    def table(*lines):
        (tmp_path / "a.csv").write_text("\n".join(lines))
        return tmp_path / "a.csv"

    return table


def test_what_is_annotated_whole(blank):
    records = [
        {"text": TEXT, "relations": [RULE]},
        {"text": "Nothing here.", "relations": []},
        {"text": "Not read yet."},
        {"text": TEXT + " Thanks.", "relations": [RULE, {**RULE, "label": "None", "arg1": "Thanks"}]},
    ]
    examples = read_examples([*records, blank("Unmarked."), ("It rained", "so we left", "cause")], blank)
    assert [doc.text for doc in examples.documents] == [TEXT, "Nothing here."]
    assert [row.pair.arg1.doc in examples.documents for row in examples.rows] == [True, False, False, False]


def test_documents_with_one_id_stay_apart(blank, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": 1, "text": f"{TEXT} {name}", "relations": [RULE]}))
    assert [row.document for row in read_examples([tmp_path], blank).rows] == ["1", "1 (2)"]


@pytest.mark.parametrize("saved", [True, False])
def test_a_lost_quotation_costs_its_relation_and_teaches_no_silence(blank, tmp_path, saved):
    records = [{"text": TEXT, "relations": [RULE]}, {"text": TEXT, "relations": [{**RULE, "arg2": "secret"}, RULE]}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    examples = read_examples([tmp_path / "a.jsonl"] if saved else records, blank)
    assert [row.pair.arg1.doc in examples.documents for row in examples.rows] == [True, False]
    (note,) = examples.notes
    assert note.startswith("a.jsonl, line 2, relation 1: " if saved else "document 2, relation 1: ")
    assert "secret" not in note


def test_heads_and_spans_of_a_table(blank, table):
    path = table("arg1,arg2,label,Head,spans1,spans2", 'a,b,x,ARG2,"[[0, 1], [3, 4]]","[[5, 6]]"', "c,d,x,1,?", "e,f,x")
    rows = read_examples([path], blank).rows
    assert [row.spans for row in rows] == [(((0, 1), (3, 4)), ((5, 6),)), (), ()]
    assert [row.pair.head for row in rows] == ["arg2", "arg1", None]
    assert [doc._.relations[0].head for doc in formats.read(path, blank)] == ["arg2", "arg1", None]


@pytest.mark.parametrize("lines", [("head", "a,b,x,arg1", "c,d,x,left"), ("head,spans1", "a,b,x", "c,d,x,left")])
def test_another_head_is_an_error(blank, table, lines):
    with pytest.raises(DiscsemiError, match="line 3: head must be arg1, arg2 or empty, not 'left'"):
        read_examples([table(f"arg1,arg2,label,{lines[0]}", *lines[1:])], blank)


def test_a_users_own_column_called_head_is_passed_over(blank, table):
    examples = read_examples([table("arg1,arg2,label,head", "a,b,x,Payments", "c,d,x,Privacy")], blank)
    assert [row.pair.head for row in examples.rows] == [None, None]
    assert examples.notes == ["a.csv: the column head never says arg1 or arg2, so it is not used."]


def test_one_label_is_enough_unless_it_is_none(blank):
    assert check([]) == check(read_examples([("a", "b", "rule")], blank).rows) == []
    with pytest.raises(DiscsemiError, match="Every row has the label 'none'"):
        check(read_examples([("a", "b", "none")], blank).rows)


def test_tuples_from_a_data_frame(blank):
    labels = [1, 0, 1.0, np.int64(2), np.float32(0), [1, 2], np.array(["a"]), True, float("nan"), None]
    rows = read_examples([("Go.", float("nan"), label) for label in labels], blank).rows
    assert ["+".join(row.labels) for row in rows] == ["1", "0", "1", "2", "0", "1+2", "a", "True"]
    assert {row.pair.arg2.text for row in rows} == {"Go."}


def test_a_list_of_labels_is_known_by_another_source(blank, table):
    rows = read_examples([table("arg1,label", 'Go.,"advice, urgent"'), ("Stay.", None, "advice")], blank).rows
    assert rows[0].labels == ("advice", "urgent")
