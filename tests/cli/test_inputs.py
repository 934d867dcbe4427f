"""What the commands read: folders, tables of documents, and files with bad lines."""

import csv
import json
from pathlib import Path

import pytest
from openpyxl import Workbook

from spacy_discsemi import formats
from spacy_discsemi.formats.tables import sheets

TEXT = "We left because it rained."
BAD_LINE = [{"id": 1, "text": f"{TEXT} Then we ate."}, {"id": 2, "text": None}, {"id": 3, "text": "If so, we stay."}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_each_file_of_a_folder_is_read_or_named(cli):
    record = json.dumps({"text": TEXT})
    read = {"a.txt": TEXT, "b.html": f"<p>{TEXT}</p>", "g.json": record, "j.ndjson": record, "k.csv": f"text\n{TEXT}"}
    read["s.srt"] = f"1\n00:00:01,000 --> 00:00:02,000\n{TEXT}\n"
    read["t.eml"] = f"From: a@example.org\n\n{TEXT}\n"
    skipped = {".h.txt": TEXT, "NOTES": TEXT, "e.rtf": "{\\rtf1 We left}", "f.rst": TEXT, "settings.json": '{"a": 1}'}
    skipped |= {"labels.csv": "arg1,arg2,label\na,b,c", "prices.csv": "item,price\na,1"}
    for name, content in (read | skipped).items():
        Path("in", name).write_text(content)
    result = cli("annotate", "in", "-o", "out.jsonl")
    assert result.returncode == 0
    assert [record["text"].strip() for record in read_lines("out.jsonl")] == [TEXT] * len(read)
    assert {line.split()[2] for line in result.stderr.splitlines()} == {f"in/{name}:" for name in skipped}


def test_earlier_outputs_in_a_folder_are_not_read_again(cli):
    write_lines("in/raw.jsonl", [{"id": 7, "text": TEXT}])
    for name in ("one.jsonl", "page.html", "table.csv", "brat.ann", "two.jsonl"):
        assert cli("annotate", "in", "-o", f"in/{name}").returncode == 0
    assert cli("coherence", "in", "-o", "in/scores.jsonl").returncode == 0
    result = cli("annotate", "in", "-o", "in/one.jsonl", "--force")
    assert "two.jsonl: is an earlier output" in result.stderr and "page.html: is a page of the viewer" in result.stderr
    assert [record["id"] for record in read_lines("in/one.jsonl")] == [7]
    assert "is a page of the viewer" in cli("annotate", "in/page.html").stderr


def test_an_earlier_output_is_known_after_its_source_was_edited(cli):
    for text in ("A first draft.", TEXT):
        Path("in/a.txt").write_text(text)
        assert cli("annotate", "in", "-o", "in/out.jsonl", "--force").returncode == 0
    assert [record["text"] for record in read_lines("in/out.jsonl")] == [TEXT]


def test_in_python_a_bad_file_of_a_folder_of_raw_text_is_logged(caplog):
    Path("in/a.pdf").write_text("%PDF-1.7")
    Path("in/b.txt").write_text(TEXT)
    assert list(formats.read_texts(Path("in"))) == [("in/b.txt", TEXT)]
    assert "Skipped in/a.pdf" in caplog.text


def test_a_folder_of_annotated_files_is_input(cli):
    Path("old").mkdir()
    Path("old/b.txt").write_text(TEXT)
    cli("annotate", "old", "-o", "in/a.jsonl")
    Path("in/b.txt").write_text("Another text.")
    cli("annotate", "in", "-o", "out.jsonl")
    assert [record["text"] for record in read_lines("out.jsonl")] == [TEXT, "Another text."]


@pytest.mark.parametrize(("command", "name"), [("annotate", "b.jsonl"), ("coherence", "b.jsonl"), ("sample", "c.csv")])
def test_force_never_replaces_a_raw_file_of_the_folder(cli, command, name):
    write_lines("in/a.jsonl", [{"text": TEXT}])
    write_lines("in/b.jsonl", [{"text": TEXT}])
    Path("in/c.csv").write_text(f"text\n{TEXT}")
    before = Path("in", name).read_text()
    assert "is also an input" in cli(command, "in", "-o", f"in/{name}", "--force").stderr
    assert Path("in", name).read_text() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["coherence", "bad.jsonl", "-o", "out.jsonl"],
        ["convert", "bad.jsonl", "-o", "out.jsonl"],
        ["sample", "bad.jsonl", "-o", "out.csv"],
        ["train", "--seed", "cause=because", "--raw", "bad.jsonl", "-o", "out"],
    ],
)
def test_a_bad_line_is_named_and_skipped(cli, arguments):
    write_lines("bad.jsonl", BAD_LINE)
    result = cli(*arguments)
    assert result.returncode == 3 and result.stderr.count("bad.jsonl, line 2: ") == 1 and "1 left out" in result.stderr
    assert Path(arguments[-1]).exists()
    if arguments[-1] == "out.jsonl":
        assert [record["id"] for record in read_lines("out.jsonl")] == [1, 3]


@pytest.mark.parametrize("command", ["coherence", "convert"])
def test_only_bad_lines_give_no_output(cli, command):
    write_lines("bad.jsonl", BAD_LINE[1:2])
    assert cli(command, "bad.jsonl", "-o", "out.jsonl").returncode == 1
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize("name", ["MPL-2.0", "GPL-3.0-only", "draft.v2", "Dr. Who"])
def test_a_dot_in_a_name_makes_no_extension(blank, name):
    Path(name).write_text(TEXT)
    assert [doc.text for doc in formats.read(name, blank)] == [TEXT]


def test_a_named_encoding_is_for_the_files_that_are_not_utf8(cli):
    Path("in/a.txt").write_bytes("Мы ушли.".encode("cp1251"))
    Path("in/b.txt").write_bytes("Мы ушли.".encode())
    assert cli("annotate", "in", "-o", "out.jsonl", "--encoding", "windows-1251").returncode == 0
    assert [record["text"] for record in read_lines("out.jsonl")] == ["Мы ушли."] * 2
    assert "a.txt, line 1: a byte" in cli("annotate", "in").stderr
    assert "no encoding 'klingon'" in cli("annotate", "in", "--encoding", "klingon").stderr


ROWS = [["ID", "Body", "author", "relations"], ["007", 'He said "no",\nso we left.', "Zoë", "2"], ["8", TEXT, "", "0"]]


def save_rows(path):
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in [["Survey of May"], [], *ROWS]:
            book.active.append(row)
        book.save(path)
        return
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ";").writerows([["Survey of May"], [], *ROWS])


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_a_table_has_a_document_a_row(cli, name):
    save_rows(Path(name))
    assert "(there are ID, Body, author, relations)" in cli("annotate", name).stderr
    assert cli("annotate", name, "--text-column", "body", "-o", "out.jsonl").returncode == 0
    records = read_lines("out.jsonl")
    assert [[r["id"], r["text"], r["author"], r["input_relations"]] for r in records] == ROWS[1:]
    assert records[1]["relations"][0]["label"] == "causal-cause"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_other_columns_and_pages_reach_a_table(cli, name):
    Path("a.csv").write_text(f"text,author,Label\n{TEXT},Zoë,mine\n", encoding="utf-8")
    write_lines("b.jsonl", [{"text": TEXT, "page_starts": [0, 0]}])
    assert cli("annotate", "a.csv", "b.jsonl", "-o", name).returncode == 0
    (_, header), *rows = sheets.read_sheet(Path(name), lambda cells: "arg1" in cells).lines
    first, second = (dict(zip(header, cells, strict=False)) for _, cells in rows)
    assert (first["label"], first["author"], first["input_Label"]) == ("causal-cause", "Zoë", "mine")
    assert (first.get("page", ""), second["page"]) == ("", "2")


def test_a_row_with_too_many_or_too_few_cells_is_named(cli):
    Path("a.csv").write_text(f"id,text\n1,If it rains, we stay.\n2,{TEXT}\n```")
    result = cli("annotate", "a.csv", "-o", "-")
    assert result.returncode == 3 and "a.csv, line 2: the header has 2 columns" in result.stderr
    assert "a.csv, line 4: " in result.stderr
    assert json.loads(result.stdout)["id"] == "2"


RECORDS = [{"body": TEXT, "n": 1}, {"body": "Fine.", "n": 2}]


@pytest.mark.parametrize(
    "content",
    [json.dumps(RECORDS, indent=2), json.dumps({"count": 2, "data": RECORDS}), "\n".join(map(json.dumps, RECORDS))],
)
def test_json_has_a_document_an_object(cli, content):
    Path("a.json").write_text(content)
    assert cli("convert", "a.json", "--text-column", "body", "-o", "out.jsonl").returncode == 0
    assert read_lines("out.jsonl") == [
        {"id": "a.json:1", "text": TEXT, "n": 1},
        {"id": "a.json:2", "text": "Fine.", "n": 2},
    ]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("annotate", "a.jsonl"),
        ("annotate", "a.html"),
        ("annotate", "a.csv"),
        ("coherence", "a.jsonl"),
        ("sample", "a.csv"),
    ],
)
def test_no_output_tells_where_the_input_is_kept(cli, tmp_path, command, name):
    Path("in/notes.txt").write_text(TEXT)
    assert cli(command, tmp_path / "in", "-o", name).returncode == 0
    written = Path(name).read_text(encoding="utf-8")
    assert "in/notes.txt" in written and tmp_path.name not in written


@pytest.mark.parametrize(("command", "name"), [("sample", "l.csv"), ("annotate", "l.csv"), ("coherence", ".l.jsonl")])
def test_force_never_replaces_a_skipped_file_of_the_folder(cli, command, name):
    Path("in/a.txt").write_text(TEXT)
    Path("in", name).write_text(labelled := "arg1,arg2,label\na,b,c\n")
    assert "is also an input" in cli(command, "in", "-o", f"in/{name}", "--force").stderr
    assert Path("in", name).read_text() == labelled


@pytest.mark.parametrize(
    ("change", "added"),
    [({"label": "mine"}, ""), ({"nucleus": None}, ""), ({"note": "ok"}, ""), ({}, '{"text": "New."}'), ({}, "{")],
)
def test_force_never_replaces_an_output_that_was_worked_on(cli, change, added):
    write_lines("in/a.jsonl", [{"text": TEXT}] * 2)
    cli("annotate", "in", "-o", "in/out.jsonl")
    records = read_lines("in/out.jsonl")
    records[1]["relations"][0] |= change
    Path("in/out.jsonl").write_text(edited := "\n".join([*map(json.dumps, records), added]))
    assert "is also an input" in cli("annotate", "in", "-o", "in/out.jsonl", "--force").stderr
    assert Path("in/out.jsonl").read_text() == edited


def test_force_replaces_a_page_of_the_viewer_in_the_folder(cli):
    Path("in/a.txt").write_text(TEXT)
    assert [cli("annotate", "in", "-o", "in/page.html", "--force").returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("key", ["nesting", "sentence_starts", "page_starts"])
@pytest.mark.parametrize("value", [[10**30], [-1], ["a"], "12", 3, [1.5], [True], [[0, 10**30]], [[0]], [[1, 0]]])
def test_a_bad_layer_is_named(cli, key, value):
    write_lines("a.jsonl", [{"text": TEXT, key: value}])
    result = cli("convert", "a.jsonl", "-o", "a.spacy")
    assert result.returncode == 1 and f'line 1: "{key}" must' in result.stderr


def test_what_a_reader_leaves_out_is_counted_and_listed(cli):
    Path("a.html").write_text("<p>We <s>never</s> left <b hidden>secretly</b> because it rained.")
    assert "struck-out passages: 1" in cli("annotate", "a.html").stderr
    assert "hidden passages: 1" in cli("annotate", "a.html", "-o", "a.jsonl").stderr
    [record] = read_lines("a.jsonl")
    assert record["text"] == TEXT + "\n"
    assert [entry.get("text") for entry in record["left_out"]] == [None, "never"]
