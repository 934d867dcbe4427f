"""`predict` keeps what a person wrote, and leaves no gold where a scorer would take it for a guess."""

import csv
import json

import pytest

from spacy_discsemi import formats
from spacy_discsemi.formats.tables import Table
from spacy_discsemi.store import stored


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, nlp):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_discsemi.pipeline.loading.load_pipeline", lambda model, lang: nlp)
    return tmp_path


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_a_guess_for_a_labelled_row_gets_its_own_column(cli, folder):
    (folder / "a.csv").write_text("arg1,arg2,label\nWe left,because it rained.,Mine\nIf it rains,we stay.,\n")
    assert cli("predict", "a.csv", "-o", "b.csv").returncode == 0
    header, labelled, empty = (row[2:] for row in rows_of(folder / "b.csv"))
    assert (header, empty) == (["label", "predicted_label"], ["contingency-condition", ""])
    assert labelled[0] == "Mine" and labelled[1].startswith(("causal", "explanation"))
    assert cli("predict", "b.csv", "-o", "c.csv").returncode == 0
    assert [row[:4] for row in rows_of(folder / "c.csv")] == rows_of(folder / "b.csv")
    assert rows_of(folder / "c.csv")[0][4] == "predicted_label_2"


def test_labels_stay_in_a_copy_of_another_kind(folder):
    (folder / "a.jsonl").write_text('{"arg1": "a", "label": "Mine", "Checked by": "Jo"}\n{"arg1": "b"}\n')
    Table(folder / "a.jsonl").write({1: "x", 2: "y"}, folder / "b.csv")
    assert rows_of(folder / "b.csv") == [
        ["arg1", "label", "Checked by", "predicted_label"],
        ["a", "Mine", "Jo", "x"],
        ["b", "y", "", ""],
    ]


def test_annotated_documents_are_not_relabelled(cli, folder):
    relation = {"label": "mine", "arg1": "We left", "arg2": "because it rained"}
    (folder / "a.jsonl").write_text(json.dumps({"text": "We left because it rained.", "relations": [relation]}))
    assert "use `discsemi annotate`" in cli("predict", "a.jsonl", "-o", "b.jsonl").stderr
    assert not (folder / "b.jsonl").exists()


@pytest.mark.parametrize(
    ("gold", "options", "marks"),
    [
        ("Conn=B-conn", [], ["Conn=O"] * 3),
        ("Seg=B-Conn", [], ["Conn=O"] * 3),
        ("Conn=B-conn", ["--task", "segments"], ["Seg=B-seg", "Seg=O", "Seg=O"]),
        ("Conn=B-conn|Seg=B-seg|Discourse=ROOT:1", [], ["Seg=B-seg", "Seg=O", "Seg=O"]),
        ("_", [], ["Seg=B-seg", "Seg=O", "Seg=O"]),
    ],
)
def test_no_gold_mark_survives_and_the_task_follows_the_file(cli, folder, gold, options, marks):
    words = [("1", "We", "_"), ("2", "left", gold), ("3", ".", "_")]
    (folder / "a.tok").write_text("\n".join("\t".join([i, form, *"_" * 7, misc]) for i, form, misc in words))
    assert cli("predict", "a.tok", "-o", "b.tok", *options).returncode == 0
    assert [line.split("\t")[9] for line in (folder / "b.tok").read_text().splitlines()] == marks


def test_a_row_that_lacks_a_unit_keeps_its_place(cli, folder, tiny_gum):
    rels = (tiny_gum / "rst/gdtb/disrpt/GUM_news_bridge.rels").read_text()
    (folder / "a.rels").write_text(rels.replace("\t3-7\t", "\t_\t"))
    assert "rows that lack a unit: 1" in cli("predict", "a.rels", "-o", "b.rels").stderr
    labels = [line.split("\t")[-1] for line in (folder / "b.rels").read_text().splitlines()]
    assert labels[1:3] == ["_", "contingency-condition"] and len(labels) == 4


def test_the_sentences_of_conllu_are_kept_and_begin_units(cli, folder, blank):
    sentences = ["We saw him .", "And", "the crew of the boat ."]
    blocks = ["".join(f"{n}\t{w}" + "\t_" * 8 + "\n" for n, w in enumerate(s.split(), 1)) for s in sentences]
    (folder / "a.conllu").write_text("# newpar\n" + "\n".join(blocks))
    assert stored(next(formats.read(folder / "a.conllu", blank)))["sentence_starts"] == [0, 13, 17]
    assert cli("predict", folder / "a.conllu", "-o", folder / "b.conllu").returncode == 0
    rows = (folder / "b.conllu").read_text().splitlines()
    assert [row.split("\t")[1] for row in rows if row.endswith("B-seg")] == ["We", "And", "the"]
