import json
import shutil
import subprocess
import sys

import pytest

from spacy_discsemi import formats

TEXT = "The ferry stayed in port because the wind rose."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)
    return tmp_path


@pytest.fixture
def rels(folder, tiny_gum):
    text = (tiny_gum / "rst/gdtb/disrpt/GUM_news_bridge.rels").read_text()
    for sense, label in [
        ("contingency.cause\n", "causal-cause\n"),
        ("contingency.condition\n", "contingency-condition\n"),
    ]:
        text = text.replace(sense, label)
    (folder / "pairs.rels").write_text(text)
    return folder / "pairs.rels"


def test_annotate_from_standard_input_to_jsonl():
    command = [sys.executable, "-m", "spacy_discsemi", "annotate", "-", "-o", "-"]
    result = subprocess.run(command, input=TEXT, capture_output=True, text=True, check=True)
    record = json.loads(result.stdout)
    assert result.stderr == ""
    assert record["edus"] == [{"start": 0, "end": 24}, {"start": 25, "end": 47}]
    (relation,) = record["relations"]
    assert (relation["label"], relation["nucleus"], relation["head"]) == ("causal-cause", "arg1", "arg1")
    assert relation["arg2"] == {"text": "because the wind rose.", "spans": [[25, 47]]}


def test_the_terminal_view_shows_text_as_text(cli, folder):
    (folder / "b.md").write_text("Red \x1b[31m [bold]text[/bold] :smile:")
    (folder / "c.txt").write_text("")
    out = cli("annotate", ".").stdout
    assert "causal-cause ↑1" in out and "c.txt  0 units" in out
    assert "\x1b" not in out and "bold]" in out and "smile" in out


def test_jobs_and_convert_change_nothing(cli, folder):
    assert cli("annotate", "a.txt", "-o", "one.jsonl").returncode == 0
    assert cli("annotate", "a.txt", "-o", "two.spacy", "--jobs", 2).returncode == 0
    assert cli("convert", "two.spacy", "-o", "two.jsonl").returncode == 0
    assert (folder / "one.jsonl").read_text() == (folder / "two.jsonl").read_text()


def test_nothing_is_overwritten_unasked(cli, folder, rels):
    (folder / "mine.jsonl").write_text("my labels")
    assert "--force" in cli("annotate", "a.txt", "-o", "mine.jsonl").stderr
    assert (folder / "mine.jsonl").read_text() == "my labels"
    assert cli("annotate", "a.txt", "-o", "mine.jsonl", "--force").returncode == 0
    assert "also an input" in cli("predict", rels, "-o", rels.name, "--force").stderr


def test_predict_fills_in_labels_without_reading_them(cli, folder, rels):
    header, *rows = [line.split("\t") for line in rels.read_text().splitlines()]
    (folder / "blind.rels").write_text(
        "\n".join("\t".join(row) for row in [header, *([*row[:-3], "_", "_", ""] for row in rows)])
    )
    for name in ("pairs", "blind"):
        assert cli("predict", f"{name}.rels", "-o", f"{name}.out.rels").returncode == 0
    seen, blind = (
        [line.split("\t") for line in (folder / f"{name}.out.rels").read_text().splitlines()]
        for name in ("pairs", "blind")
    )
    assert [row[:-1] for row in seen] == [row[:-1] for row in [header, *rows]]
    assert [row[-1] for row in seen] == [row[-1] for row in blind]
    assert seen[2][-1] == "contingency-condition"


def test_evaluate(cli, folder, rels, nlp, tiny_gum):
    scores = json.loads(cli("evaluate", rels, "--json", "--scheme", "rst").stdout)
    assert (scores["model"]["acc"], scores["baseline"]["acc"], scores["model"]["edus_f"]) == (2 / 3, 1 / 3, None)
    formats.write([nlp((tiny_gum.parents[1] / "examples/ferry.md").read_text())], folder / "own.jsonl")
    scores = json.loads(cli("evaluate", "own.jsonl", "--json").stdout)
    assert [scores["model"][key] for key in ("edus_f", "attachment", "labelled_f", "acc")] == pytest.approx([1] * 4)
    assert "Attachment over gold EDUs" in cli("evaluate", tiny_gum / "dep").stdout
    shutil.copy(tiny_gum / "rst/gdtb/disrpt/GUM_news_bridge.rels", rels)
    assert json.loads(cli("evaluate", rels, "--json").stdout)["scheme"] == "pdtb"
    assert "are not those of the scheme" in cli("evaluate", rels, "--scheme", "rst").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["annotate", "a.txt", "gone.txt", "-o", "out.jsonl"], "gone.txt: no such file"),
        (["annotate", "a.txt", "-o", "out.doc"], "cannot write '.doc' files"),
        (["annotate", "a.txt", "-m", "nowhere"], "no pipeline 'nowhere'"),
        (["annotate", "a.txt", "-o", "a.txt/out.jsonl"], "cannot be written"),
        (["evaluate", "a.txt"], "no gold"),
        (["convert", "a.txt", "-o", "out.jsonl", "--lang", "qq"], "'qq'"),
    ],
)
def test_mistakes_give_one_message(cli, folder, arguments, message):
    result = cli(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert [path.name for path in folder.iterdir()] == ["a.txt"]


def test_causes_are_listed_under_the_units(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The site went down due to a bad config.")
    shown = " ".join(cli("annotate", tmp_path / "a.txt", "--scheme", "causal").stdout.split())
    assert "1 The site went down" in shown and "causal: cause effect The site went down cause a bad config" in shown
