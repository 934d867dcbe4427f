"""Tables that are easily misread give what was meant, or a message with the row."""

import csv

import pytest

from spacy_discsemi import DiscsemiError
from spacy_discsemi.formats.tables import Table
from spacy_discsemi.formats.tables.rels import Rels

SOUND = ['"If it slips,",tighten it.,advice,', "Go,now.,advice,", "It is red,and round.,none,", "Hi.,Bye.,none,"]


@pytest.fixture
def table(tmp_path):
    def table(*lines, name="a.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return Table(tmp_path / name)

    return table


@pytest.mark.parametrize(
    "row",
    [
        "If it rains, snows or hails,stay at home.,advice",
        "If it rains, snows or hails,stay at home.,",
        "If it rains, snows, stay at home., advice",
        "If it rains, snows,stay,urgent",
        "Above 1,000 euros,ask first,advice",
    ],
)
def test_shifted_cells_are_named(table, row):
    with pytest.raises(DiscsemiError, match="line 6: the cells seem shifted"):
        table("arg1,arg2,label,notes", *SOUND, row)


def test_a_shift_is_found_when_the_label_comes_first(table):
    with pytest.raises(DiscsemiError, match="line 3: the cells seem shifted"):
        table("label,arg1,arg2,notes", "advice,Go,now.,", "advice,If it rains, snows or hails,stay at home.")


@pytest.mark.parametrize(
    "row",
    [
        "Go,now.,request for more information,",
        "Go, now., cause and effect, a note",
        "Go, now.,advice,",
        "Go,now.,warning,advice",
        "Go,now.,misc.,",
        '"Go, run, fly\nor swim, if you like",now.,advice,',
    ],
)
def test_rare_labels_and_loose_typing_are_no_shift(table, row):
    assert len(table("arg1,arg2,label,notes", *SOUND, row).labelled()) == 5


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ";"), ("a.csv", ",")])
def test_a_stray_quotation_mark_joins_no_rows(table, name, separator):
    rows = ["arg1|arg2|label", '"If it rains|we stay.|condition', 'We stay"|because it rained.|cause', "a|b|none"]
    with pytest.raises(DiscsemiError, match="line 2: a quotation mark opens here and closes in line 3"):
        table(*(row.replace("|", separator) for row in rows), name=name)


@pytest.mark.parametrize("header", ["arg1,argument 2", "Argument 1,Arg.2", "sentence1,sentence2", "text_a,text_b"])
def test_usual_names_of_the_arguments(table, header):
    assert table(f"{header},label", "a,b,x").rows[0].texts == ["a", "b"]


def test_other_names_do_not_displace_ours(table):
    assert table("sentence1,sentence2,arg1,arg2", "s,t,a,b").rows[0].texts == ["a", "b"]
    assert table("arg1,note2,spans2", "a,b,c").rows[0].texts == ["a"]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("arg1;agr2;label", r"no column is called arg2 \(there are arg1, agr2, label\)"),
        ("arg1;Second argument;label", "Rename Second argument to arg2"),
        ("left;right;label", r"columns arg1, arg2 and label \(its first row has left, right, label\)"),
    ],
)
def test_unknown_names_are_listed_with_those_wanted(table, header, message):
    with pytest.raises(DiscsemiError, match=message):
        table(header, "a;b;x")


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["advice", "Advice, urgent", "urgent|advice"], ["advice", "advice+urgent", "advice+urgent"]),
        (["a, b", "a, c"], ["a+b", "a+c"]),
        (["terms, conditions", "risk", "risk (high, low)"], ["terms, conditions", "risk", "risk (high, low)"]),
        (["['a']", '["a", "b c"]', "('a',)", "['a' 'b']", "[a, b]", "[]"], ["a", "a+b c", "a", "a+b", "a+b"]),
        (["1", "1.0", "0.00", "1.10", "[1.0, 2]"], ["1", "1", "0", "1.10", "1+2"]),
        (["a", "a\nb", "very\nurgent"], ["a", "a+b", "very urgent"]),
    ],
)
def test_labels_as_they_were_meant(tmp_path, cells, meant):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["arg1", "label"], *(["Go.", cell] for cell in cells)])
    assert ["+".join(row.labels) for row in Table(tmp_path / "a.csv").labelled()] == meant


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "#WERT!", "Err:502", "nan", "<NA>", "N/A", "NULL", "?"])
def test_a_missing_value_is_no_label(table, cell):
    with pytest.raises(DiscsemiError, match=r"line 3: .* stands for a missing value"):
        table("arg1,label", "Go.,advice", f"Stay.,{cell}").labelled()


def test_a_data_frames_rows(table):
    rows = table('{"arg1": "a", "arg2": NaN, "label": 0.0}', '{"arg1": "b", "label": NaN}', name="a.jsonl").labelled()
    assert [(row.texts, row.labels) for row in rows] == [(["a"], ("0",))]


def test_a_nul_does_not_make_a_copy_binary(table, tmp_path):
    table('{"arg1": "a\\u0000"}', name="a.jsonl").write({1: "x"}, tmp_path / "b.csv")
    assert Table(tmp_path / "b.csv").rows[0].texts == ["a\ufffd"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_rels_saved_by_a_spreadsheet(tmp_path, quoting):
    rows = [["doc", "unit1_toks", "unit2_toks", "dir", "unit1_txt"], ["d", "1-3", "4", "1<2", '" Go "']]
    (tmp_path / "plain.rels").write_text("\n".join(map("\t".join, rows)))
    with (tmp_path / "saved.rels").open("w", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows(rows)
    assert Rels(tmp_path / "saved.rels").rows[0].cells == Rels(tmp_path / "plain.rels").rows[0].cells == rows[1]
