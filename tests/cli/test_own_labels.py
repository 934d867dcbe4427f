import csv
import json
import shutil

import openpyxl
import pytest

from spacy_discsemi.formats.tables import Table

TRAIN = ("train", "labels.csv", "--base", "none", "-o")


@pytest.fixture(autouse=True)
def folder(root, tmp_path, monkeypatch):
    shutil.copytree(root / "assets/examples/harbour", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_train_predict_and_evaluate_agree(cli, folder):
    result = cli(*TRAIN, "model")
    assert "fewer than five documents" in result.stdout and "Recall in raw text is unknown" in result.stdout
    assert (folder / "model/report.txt").read_text().split() == result.stdout.split()
    assert cli("predict", "labels.csv", "-m", "model", "-o", "copy.xlsx").returncode == 0
    gold, copy = Table(folder / "labels.csv").rows, Table(folder / "copy.xlsx", "predicted_label").rows
    assert [row.texts for row in copy] == [row.texts for row in gold]
    assert ("none",) in [row.labels for row in copy]
    scores = json.loads(cli("evaluate", "labels.csv", "-m", "model", "--json").stdout)
    assert scores["model"]["acc"] == sum(a.labels == b.labels for a, b in zip(gold, copy, strict=True)) / len(gold)
    assert scores["baseline"]["acc"] == 16 / 52


def test_an_untidy_sheet_in_two_files_trains_the_same_model(cli, folder):
    rows = [
        [label.upper() + " ", "note", b, a]
        for a, b, label in csv.reader((folder / "labels.csv").read_text().splitlines())
    ]
    for name, own in (("a.csv", rows[1:20]), ("b.csv", rows[20:])):
        with (folder / name).open("w", encoding="utf-16", newline="") as file:
            csv.writer(file, delimiter=";").writerows([["Title"], [], rows[0], *own])
    cli(*TRAIN, "clean")
    cli("train", "a.csv", "b.csv", "--base", "none", "-o", "untidy")
    assert len({(folder / name / "discsemi_finder/model").read_bytes() for name in ("clean", "untidy")}) == 1


def test_nothing_is_lost_to_an_output(cli, folder):
    with (folder / "labels.csv").open("a") as file:
        file.write("If so,go.,advise\n")
    assert "labels.csv, row 54: the label 'advise'" in cli(*TRAIN, "model").stderr
    (folder / "model/notes.txt").write_text("mine")
    assert "exists already" in cli(*TRAIN, "model").stderr
    assert cli(*TRAIN, "model", "--force", "--scheme", "new").returncode == 0
    assert (folder / "model/notes.txt").read_text() == "mine" and '"new"' in (folder / "model/config.cfg").read_text()
    assert "is not a saved pipeline" in cli(*TRAIN, ".", "--force").stderr
    assert "exists already" in cli("sample", "handbook.md", "-o", "labels.csv").stderr


def test_a_sheet_to_label(cli, folder):
    options = ("sample", "handbook.md", "-n", 8, "--seed", "Obligation=must", "--labels", "advice,risk", "-m", "none")
    assert cli(*options, "-o", "a.xlsx").returncode == cli(*options, "-o", "a.csv").returncode == 0
    book = openpyxl.load_workbook(folder / "a.xlsx")
    header, *rows = book.active.values
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert len({row["id"] for row in rows}) == 8 and {row["label"] for row in rows} == {None}
    assert all(f"⟦{row['arg2']}⟧" in row["context"] for row in rows)
    assert sum(row["hint"] == "obligation" for row in rows) >= 4
    assert [label for (label,) in book["labels"].values] == ["advice", "obligation", "risk", "none"]
    assert [str(menu.sqref) for menu in book.active.data_validations.dataValidation] == ["E2:E9"]
    assert Table(folder / "a.csv").rows == Table(folder / "a.xlsx").rows


def test_labelled_and_skipped_pairs_are_not_picked_again(cli, folder):
    cli(*TRAIN, "model")
    cli("sample", "handbook.md", "-m", "model", "-n", 5, "-o", "a.csv")
    result = cli("sample", "handbook.md", "-m", "model", "-n", 500, "--skip", "a.csv", "-o", "b.csv")
    assert "all that the text has" in result.stderr
    sheets = [[tuple(row.texts) for row in Table(folder / name).rows] for name in ("labels.csv", "a.csv", "b.csv")]
    assert all(sheets) and len(set().union(*sheets)) == sum(map(len, sheets))


def test_rels_with_another_label_column(cli, tiny_gum):
    rels = tiny_gum / "rst/gdtb/disrpt"
    assert cli("train", rels, "--label-column", "rel_type", "--base", "none", "-o", "model").returncode == 0
    scores = json.loads(cli("evaluate", rels, "--label-column", "rel_type", "-m", "model", "--json").stdout)
    assert set(scores["counts"]) == {"explicit", "implicit"}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_are_whole_arguments_with_their_head_and_place(cli, folder):
    text = "Intro.\n\n" * 1200 + "If the primary fails and the replica lags, you must page us.\n"
    (folder / "ops.txt").write_text(text)
    cli("sample", "ops.txt", "-n", 1, "--seed", "duty=must", "-o", "a.csv")
    (row,) = rows_of(folder / "a.csv")
    assert (row["arg1"], row["arg2"]) == ("If the primary fails and the replica lags", "you must page us")
    assert (row["head"], row["hint"]) == ("arg2", "duty")
    ((start, end),) = json.loads(row["spans2"])
    assert text[start:end] == row["arg2"]


@pytest.mark.parametrize(("unit", "row"), [("sentence", "If it rains, we stay in."), ("clause", "If it rains,")])
def test_rows_of_single_units(cli, folder, unit, row):
    (folder / "a.txt").write_text("If it rains, we stay in.")
    cli("sample", "a.txt", "--unit", unit, "-o", "a.csv")
    rows = rows_of(folder / "a.csv")
    assert row in [own["arg1"] for own in rows] and {own["arg2"] for own in rows} == {""}


def test_seed_words_alone_give_a_first_model_whose_findings_are_offered(cli, folder):
    result = cli("train", "--seed", "duty=must", "--seed", "right=may", "--roles", "duty=trigger,rule", "-o", "first")
    assert "unmeasured" in result.stdout
    shown = " ".join(cli("annotate", "handbook.md", "-m", "first").stdout.split())
    assert "custom: duty Fuel and repairs trigger When you sand old paint rule you must wear a mask" in shown
    cli("sample", "handbook.md", "-m", "first", "-n", 10, "-o", "a.csv")
    assert {"duty", "right"} <= {row["hint"] for row in rows_of(folder / "a.csv")}


def test_a_later_sheet_has_findings_that_are_not_labelled_yet(cli, folder):
    cli("train", "labels.csv", "-o", "model")
    (folder / "new.txt").write_text(
        "Gulls are loud. They nest in June. If you borrow a ladder, you must sign the book."
    )
    cli("sample", "new.txt", "-m", "model", "-n", 1, "-o", "a.csv")
    (row,) = rows_of(folder / "a.csv")
    assert (row["arg1"], row["hint"]) == ("If you borrow a ladder,", "obligation")


def test_a_row_is_not_offered_again_without_its_punctuation(cli, folder):
    (folder / "new.txt").write_text("If you borrow a ladder, you must sign the book.")
    (folder / "done.csv").write_text('arg1,arg2\n"If you borrow a ladder,",you must sign the book.\n')
    assert "no rows that are not labelled" in cli("sample", "new.txt", "--skip", "done.csv", "-o", "a.csv").stderr


def test_one_example_is_not_measured(cli, folder):
    (folder / "one.csv").write_text("arg1,arg2,label\nIf it rains,stay in,advice\n")
    assert cli("train", "one.csv", "--base", "none", "-o", "model").stdout.startswith("This model is unmeasured")
