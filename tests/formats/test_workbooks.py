import subprocess
import sys
import zipfile

import openpyxl
import pytest

from spacy_discsemi import DiscsemiError
from spacy_discsemi.formats.tables import Table, sheets


@pytest.fixture
def saved(root):
    return root / "tests/fixtures/workbooks"


@pytest.fixture
def workbook(tmp_path):
    def workbook(*rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


def values(path):
    return list(openpyxl.load_workbook(path, data_only=True, read_only=True).active.values)


def test_a_copy_keeps_formulas_with_their_values(saved, tmp_path):
    Table(saved / "formula.xlsx").write({2: "guess"}, tmp_path / "b.xlsx")
    assert Table(tmp_path / "b.xlsx").labelled() == Table(saved / "formula.xlsx").labelled()
    assert [row[::2] for row in values(tmp_path / "b.xlsx")] == [
        ("arg1", "label", "predicted_label"),
        ("We stayed in port", "cause", "guess"),
    ]
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["A2"].value == "=TRIM(D2)"


def test_a_copy_keeps_parts_that_it_does_not_know(workbook, tmp_path):
    path = workbook(["arg1", "label", "notes"], ["Go.", None, "x"])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/media/image1.png", "picture")
    Table(path).write({2: "<a> & b"}, tmp_path / "b.xlsx")
    assert values(tmp_path / "b.xlsx")[1] == ("Go.", "<a> & b", "x")
    assert zipfile.Path(tmp_path / "b.xlsx", "xl/media/image1.png").read_text() == "picture"


def test_a_formula_that_was_never_calculated_is_named(workbook):
    assert Table(workbook(["arg1", "label", "size"], ["Go.", "a", "=LEN(A2)"])).labelled()
    with pytest.raises(DiscsemiError, match="line 3: the formula under label has no saved value"):
        Table(workbook(["arg1", "label"], ["Go.", "a"], ["Stay.", "=B2"]))


def test_a_merged_cell_counts_in_each_of_its_rows(saved, workbook):
    labels = [row.labels[0] for row in Table(saved / "merged-labels.xlsx").labelled()]
    assert labels == ["obligation"] * 3 + ["advice"] * 3 + ["none"] * 3
    rows = [["Title"], ["arg1", "arg2", "label"], ["a", "b", "x"], [None, "c", "y"], ["d", None, "z"], [None] * 3]
    table = Table(workbook(*rows, merged=["A1:C1", "A3:A4", "A5:B5", "C5:C9"]))
    assert [(*row.texts, *row.labels) for row in table.rows] == [("a", "b", "x"), ("a", "c", "y"), ("d", "z")]


def test_no_guess_is_hidden_under_a_merged_cell(workbook, tmp_path):
    path = workbook(["arg1", "label"], ["a"], ["b"], ["c", None, "note"], merged=["B2:B3", "C4:D4"])
    Table(path).write({2: "x", 3: "y", 4: "z"}, tmp_path / "b.xlsx")
    assert [(row[1], row[4]) for row in values(tmp_path / "b.xlsx")[1:]] == [(None, "x"), (None, "y"), ("z", None)]


def test_escapes_are_read_as_their_characters(saved, tmp_path):
    assert Table(saved / "crlf.xlsx").rows[0].texts[0] == "We stayed in port"
    sheets.write_sheet(tmp_path / "a.xlsx", ["arg1"], [["Rename a_x0041_b."]])
    assert Table(tmp_path / "a.xlsx").rows[0].texts == ["Rename a_x0041_b."]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_gives_one_message(saved, tmp_path):
    script = f"""
import resource
from pathlib import Path
from spacy_discsemi import DiscsemiError
from spacy_discsemi.files import replacing
from spacy_discsemi.formats.tables import Table, sheets, workbook_copy

def new(path):
    with replacing(path) as scratch:
        sheets.write_sheet(scratch, ["arg1"], [[f"row {{i}}"] for i in range(500)])

def copy(path):
    Table(Path({str(saved / "formula.xlsx")!r})).write({{2: "x"}}, path)

resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for write in (new, copy):
    try:
        write(Path("out.xlsx"))
    except DiscsemiError as error:
        print(error)
"""
    result = subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (result.stdout.count("out.xlsx: cannot be written"), result.stderr) == (2, "")
    assert not list(tmp_path.iterdir())
