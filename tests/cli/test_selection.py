"""`--only`, `--label` and `--min-score` narrow every kind of output."""

import csv
import json
from pathlib import Path

import pytest

from spacy_discsemi import formats

TEXT = "If the server that holds the data fails, you must page us. The site went down due to a bad config."
CONDITION = "contingency-condition"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)


def rows(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_a_link_keeps_its_whole_arguments_without_the_other_links(cli, name):
    assert cli("annotate", "a.txt", "--label", CONDITION.upper(), "-o", name).returncode == 0
    cli("convert", name, "-o", "out.csv")
    (row,) = rows("out.csv")
    assert row["extent1"] == "If the server that holds the data fails" and "holds" not in row["arg1"]


@pytest.mark.parametrize("name", ["out.html", "out.svg", "out.ann", "out.csv", None])
def test_other_labels_are_in_no_output(cli, name):
    result = cli("annotate", "a.txt", "--label", CONDITION, *(["-o", name] if name else []))
    output = Path(name).read_text() if name else result.stdout
    assert CONDITION in output and "elaboration-attribute" not in output
    assert "elaboration-attribute" in cli("annotate", "a.txt").stdout


def test_min_score(cli, blank):
    cli("annotate", "a.txt", "--scheme", "causal", "-o", "all.jsonl")
    scores = sorted(r["score"] for r in json.loads(Path("all.jsonl").read_text())["relations"])
    for command in (["annotate", "a.txt", "--scheme", "causal"], ["convert", "all.jsonl"]):
        cli(*command, "--min-score", scores[-2], "-o", "best.jsonl", "--force")
        (doc,) = formats.read("best.jsonl", blank)
        assert sorted(r.score for r in doc._.relations) == scores[-2:]


@pytest.mark.parametrize("text", [TEXT, "Hello."])
def test_only_gives_a_column_a_role_even_with_no_rows(cli, text):
    Path("a.txt").write_text(text)
    assert cli("annotate", "a.txt", "--only", "causal", "-o", "out.csv").stderr == ""
    header = "doc,section,page,label,score,cause,effect,context,cause_spans,effect_spans,scheme,head_role,source"
    assert Path("out.csv").read_text(encoding="utf-8-sig").splitlines()[0] == header
    assert ("a bad config" in [row["cause"] for row in rows("out.csv")]) == (text == TEXT)


@pytest.mark.parametrize("command", ["annotate", "convert"])
@pytest.mark.parametrize("option", [["--label", "condition"], ["--only", "rts"]])
def test_a_slip_is_refused_and_gives_no_empty_result(cli, command, option):
    cli("annotate", "a.txt", "-o", "all.jsonl")
    result = cli(command, "all.jsonl", *option, "-o", "out.csv")
    assert result.returncode == 1 and repr(option[1]) in result.stderr and not Path("out.csv").exists()
