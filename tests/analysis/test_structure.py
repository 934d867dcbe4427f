"""Summaries, chunks and flat records."""

import json
import random

import pytest

from spacy_discsemi import DiscsemiError, Relation
from spacy_discsemi.analysis.central import central
from spacy_discsemi.analysis.chunks import chunks
from spacy_discsemi.analysis.records import records

MANUAL = """Read this first.

# Pump

## Start

Open the valve. Press the button.

```sh
# not a heading
pump --on
```

## Stop

- Close the valve.
- Wait a minute.

Care
====

Oil it.
"""


def test_central_takes_nuclei_first_and_keeps_units_whole(gold):
    doc = gold[1]
    assert [unit.text for unit in central(doc, 5)] == ["The ferry stayed in port"]
    assert len(central(doc, 999)) == 8 and "The captain, didn't argue." in [unit.text for unit in central(doc, 999)]
    for limit in range(1, 50):
        texts = [unit.text for unit in central(doc, limit)]
        assert len(" ".join(texts).split()) <= limit
        assert "because the wind rose." not in texts or "The ferry stayed in port" in texts


def test_a_condition_stays_with_its_instruction(blank):
    doc = blank("Rest today. The rash may spread. Then call a doctor. Drink water.")
    doc._.edus = first, condition, instruction, last = doc[:3], doc[3:8], doc[8:13], doc[13:]
    assert [chunk.text for chunk in chunks(doc, 8)] == [doc[:8].text, doc[8:].text]
    doc._.relations = [Relation(condition, instruction, "contingency-condition", head="arg2")]
    assert [chunk.text for chunk in chunks(doc, 8)] == [first.text, doc[3:13].text, last.text]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_heading_paths(nlp, newline):
    found = chunks(nlp(MANUAL.replace("\n", newline)), 100)
    assert [(chunk.text.split()[:2], chunk.headings) for chunk in found] == [
        (["Read", "this"], ()),
        (["#", "Pump"], ("Pump", "Start")),
        (["##", "Stop"], ("Pump", "Stop")),
        (["Care", "===="], ("Care",)),
    ]


def test_chunks_hold_every_word_once_and_keep_the_limit(nlp):
    rng = random.Random(0)
    shuffled = ["\n".join(rng.sample(MANUAL.split("\n"), 15)) for _ in range(20)]
    for doc in nlp.pipe([MANUAL, "", " \n", "```\nx = 1\n```", "word " * 50, *shuffled]):
        for limit in (1, 4, 12):
            found = chunks(doc, limit)
            assert [word for chunk in found for word in chunk.text.split()] == doc.text.split()
            assert all(doc.text[c.start : c.end] == c.text and len(c.text.split()) <= limit for c in found)
            assert sum(len(unit.text.split()) for unit in central(doc, limit)) <= limit


@pytest.mark.parametrize("use", [central, chunks])
def test_mistakes(use, blank, gold):
    with pytest.raises(DiscsemiError, match="no EDUs"):
        use(blank("Some text."), 10)
    with pytest.raises(DiscsemiError, match="at least 1"):
        use(gold[0], 0)


def test_records_are_flat(gold):
    rows = records(gold)
    assert len(rows) == sum(len(doc._.relations) for doc in gold)
    assert all(isinstance(value, str | int | float | None) for row in rows for value in row.values())
    row = records(gold[1])[1]
    assert (row["doc"], row["label"], row["nucleus"]) == ("GUM_news_ferry", "causal-cause", "arg1")
    assert gold[1].text[row["arg2_start"] : row["arg2_end"]] == row["arg2"] == "because the wind rose."
    assert gold[1].text[row["extent2_start"] : row["extent2_end"]] == row["extent2"] == "because the wind rose"
    assert (row["role1"], row["role2"]) == ("effect", "cause")
    assert row["context"] == f"{row['extent1']} because the wind rose."


def test_on_the_command_line(cli, tmp_path):
    (path := tmp_path / "a.md").write_text(MANUAL)
    record = json.loads(cli("annotate", path, "--central", 9, "--chunks", 100, "-o", "-").stdout)
    assert record["chunks"][-1]["headings"] == ["Care"] and record["central"][0]["text"] in MANUAL
    assert "chunks" not in json.loads(cli("annotate", path, "-o", "-").stdout)
    shown = cli("annotate", path, "--central", 9, "--chunks", 100).stdout
    assert "Central units" in shown and "Pump > Stop" in shown
    assert "cannot hold" in cli("annotate", path, "--chunks", 9, "-o", tmp_path / "a.rs3").stderr
