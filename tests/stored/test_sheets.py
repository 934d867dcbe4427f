"""Stored sheets are read row for row, and train."""

import csv

import pytest

import spacy_discsemi
from spacy_discsemi import formats


@pytest.fixture
def sheets(fixtures):
    return fixtures / "format-2/sheets"


def rows_read(path, nlp):
    relations = [relation for doc in formats.read(path, nlp) for relation in doc._.relations]
    return [(relation.arg1.text, relation.arg2.text, relation.label, relation.head) for relation in relations]


def labelled_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row["arg1"], row["arg2"], row["label"], row["head"]) for row in csv.DictReader(file) if row["label"]]


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_sheet_of_two_rows(fixtures, version, blank):
    assert [row[:3] for row in rows_read(fixtures / version / "sheet.xlsx", blank)] == [
        ("If the alarm sounds,", "you must leave the harbour.", "obligation"),
        ("you must leave the harbour.", "We stayed because the wind rose.", "none"),
    ]


@pytest.mark.parametrize("name", ["sample.csv", "sample.xlsx", "output.csv", "output.xlsx"])
def test_every_labelled_row_is_read(sheets, name, blank):
    assert sorted(rows_read(sheets / name, blank)) == sorted(labelled_rows((sheets / name).with_suffix(".csv")))


@pytest.mark.parametrize("name", ["sample.csv", "sample.xlsx"])
def test_a_labelled_sample_trains(sheets, name):
    nlp = spacy_discsemi.train(sheets / name, raw=sheets.parent / "texts.jsonl", base="en")
    found = nlp("If the pump fails, visitors must call the office. The harbour is small.")._.relations
    assert [(r.label, r.arg1.text, r.arg2.text, r.head) for r in found] == [
        ("obligation", "If the pump fails", "visitors must call the office", "arg2")
    ]


@pytest.mark.parametrize("name", ["output.csv", "output.xlsx"])
def test_a_sheet_of_results_trains(sheets, name, cli, tmp_path):
    run = cli("train", sheets / name, "--scheme", "rst", "--base", "none", "-o", tmp_path / "model")
    assert run.returncode == 0, run.stderr
    labels = spacy_discsemi.load(tmp_path / "model").get_pipe("discsemi_finder").labels
    assert {"causal-cause", "contingency-condition", "context-circumstance"} <= set(labels)
