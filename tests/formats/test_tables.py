import csv
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discsemi import DiscsemiError, Relation, formats
from spacy_discsemi.analysis import guards
from spacy_discsemi.formats.tables import Table, sheets

ROWS = [(["If it rains,", "stay in the café."], ("advice",)), (["Go."], ("advice", "risk"))]
CLEAN = 'arg1,arg2,label\n"If it rains,",stay in the café.,advice\nGo.,,advice; risk\n'
SAVED = {
    "clean.csv": CLEAN.encode(),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "tabs.csv": "arg1\targ2\tlabel\nIf it rains,\tstay in the café.\tadvice\nGo.\t\trisk;advice\n".encode("utf-16"),
    "semicolons.csv": 'sep=;\narg1;arg2;label\nIf it rains,;stay in the café.;advice\nGo.;;"advice; risk"'.encode(),
    "typed.csv": (
        'My 5" labels,,,\n\n LABEL ,notes,Arg 2, Arg1\n,,,\n Advice ,x,stay in  the café., "If it rains,"\n'
        ",,later,Not yet\n LABEL ,notes,Arg 2, Arg1\nRISK ;advice;,,,Go.\n"
    ).encode(),
    "rows.jsonl": (
        '{"arg1": "If it rains,", "arg2": "stay in the café.", "label": "advice"}\n\n'
        '{"Arg1": "Go.", "arg2": null, "label": ["risk", "advice"]}\n'
    ).encode(),
}
RISKY = ["=1+1", "+49 30", "- item", "@home", "1/2", "March 5", "007", "1e5", "TRUE", "10:30 pm", "(5)", "'=x"]


def content(path):
    return [(row.texts, row.labels) for row in Table(path).labelled()]


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert content(tmp_path / name) == ROWS


def test_a_workbook_is_found_on_any_sheet_and_copied_whole(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in (
        ["Title"],
        [],
        ["n", "ARG1", "arg2", "Label"],
        [1, *ROWS[0][0], "Advice"],
        [2, "Go.", None, "risk;advice"],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert content(tmp_path / "a.xlsx") == ROWS
    Table(tmp_path / "a.xlsx").write({4: "=x", 5: "y"}, tmp_path / "b.xlsx")
    copy = openpyxl.load_workbook(tmp_path / "b.xlsx")["data"]
    assert (copy["A1"].value, copy["A4"].value, copy["E4"].value, copy["E4"].data_type) == ("Title", 1, "=x", "s")
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DiscsemiError, match="tables on the worksheets 'data' and 'data Copy'"):
        Table(tmp_path / "a.xlsx")


def test_quotation_marks_are_text_in_an_unquoted_tsv(tmp_path):
    (tmp_path / "a.tsv").write_text('arg1\targ2\tlabel\n"If it rains,\tstay."\tadvice\n')
    assert content(tmp_path / "a.tsv") == [(['"If it rains,', 'stay."'], ("advice",))]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "has no header"),
        ("a.csv", "arg1,arg2,tag\na,b,c", "line 1: no column is called label"),
        ("a.csv", "arg1,label,Label\na,b,c", "two columns are called label"),
        ("a.csv", "arg1,arg2,label\nIf so, go,now,advice", "line 2: the header has 3 columns, but this row has 4"),
        ("a.csv", 'arg1,arg2,label\na,b,c\n"d,e,f\ng,h,i', "line 3: a quotation mark is unbalanced"),
        ("a.csv", "arg1,arg2,label\n,b,c", "line 2: arg1 is empty"),
        ("a.csv", "arg1,arg2,label\n#NAME?,b,c", "line 2: a spreadsheet has turned a cell"),
        ("a.jsonl", '{"arg1": "a"}\n[', "line 2: each line must be"),
        ("a.xlsx", "arg1,arg2,label", "is no workbook"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DiscsemiError, match=message):
        content(tmp_path / name)


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_discsemi.limits.WORKBOOK", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * (2 << 20))
    with pytest.raises(DiscsemiError, match="unpacks to more than 1 MiB"):
        Table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("ending", sheets.EXTENSIONS)
def test_written_cells_stay_text_and_read_back(tmp_path, ending):
    path = tmp_path / f"a{ending}"
    sheets.write_sheet(path, ["arg1", "arg2", "label"], [[text, "in May", "x"] for text in RISKY])
    assert [texts for texts, _ in content(path)] == [[text, "in May"] for text in RISKY]
    if ending == ".xlsx":
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    else:
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter="\t" if ending == ".tsv" else ","))
        assert rows[1:] == [["'" + text, "in May", "x"] for text in RISKY]


@settings(derandomize=True, max_examples=200)
@given(st.text("'=-+1a .", max_size=5))
def test_the_guard_comes_off_again(text):
    assert guards.unguarded(guards.guarded(text)) == text


def test_a_copy_keeps_the_separator_and_the_other_cells(tmp_path):
    (tmp_path / "a.csv").write_text("n;arg1;arg2\n-1.5;a, b;=c\n")
    Table(tmp_path / "a.csv").write({2: "x; y"}, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8-sig") == 'n;arg1;arg2;label\n-1.5;a, b;\'=c;"x; y"\n'


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_relations_are_written_a_row_each(blank, tmp_path, ending):
    doc = blank("=We left because it\x0b rained.")
    doc._.relations = [Relation(doc[:2], doc[2:], "cause", score=0.5), Relation(doc[:2], doc[:2], "event")]
    formats.write([doc], tmp_path / f"a{ending}")
    back = [
        (r.arg1.text, r.arg2.text, r.label) for d in formats.read(tmp_path / f"a{ending}", blank) for r in d._.relations
    ]
    first = doc[:2].text
    assert back == [(first, " ".join(doc[2:].text.split()), "cause"), (first, first, "event")]
