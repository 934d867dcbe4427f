"""DISRPT's tasks and Parseval on the command line, and the package's exports."""

import json

import spacy_discsemi
from spacy_discsemi import formats


def test_predict_marks_segments(cli, tiny_gum, tmp_path, nlp):
    source = tiny_gum / "dep/GUM_news_ferry.conllu"
    assert cli("predict", source, "--task", "segments", "-o", tmp_path / "out.conllu").returncode == 0
    (doc,) = formats.read(tmp_path / "out.conllu", nlp)
    assert [edu.text for edu in doc._.edus] == [edu.text for edu in nlp(doc.text)._.edus]
    assert "must end in .conllu" in cli("predict", source, "-o", tmp_path / "out.rels").stderr


def test_predict_writes_shared_labels(cli, tiny_gum, tmp_path):
    source = tiny_gum / "rst/gdtb/disrpt/GUM_news_bridge.rels"
    assert cli("predict", source, "--shared-labels", "-o", tmp_path / "out.rels").returncode == 0
    assert (tmp_path / "out.rels").read_text().splitlines()[2].endswith("\tcondition")
    assert "--task is for" in cli("predict", source, "--task", "segments", "-o", tmp_path / "x.rels").stderr


def test_evaluate_gives_parseval(cli, nlp, root, tmp_path):
    formats.write([nlp((root / "assets/examples/ferry.md").read_text())], tmp_path / "own.jsonl")
    scores = json.loads(cli("evaluate", tmp_path / "own.jsonl", "--json").stdout)
    assert scores["model"]["parseval_raw_full"] == 1 > scores["baseline"]["parseval_gold_span"] > 0
    formats.write(formats.read(tmp_path / "own.jsonl", nlp), tmp_path / "own.rs3")
    assert "Parseval on gold EDUs, nuclearity" in cli("evaluate", tmp_path / "own.rs3").stdout


def test_exports(gold):
    assert all(callable(getattr(spacy_discsemi, name)) for name in spacy_discsemi.__all__)
    assert gold[1]._.discourse_tree.relation == "organization-heading"
