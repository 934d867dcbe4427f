"""`evaluate` on PDTB senses, as corpora and tables hold them."""

import json

import pytest
import spacy

TEXT = "We left early because the road was icy"
CAUSE, OTHER = "Contingency.Cause.Reason", "Temporal.Synchronous"
HEADER = "doc unit1_toks unit2_toks s1_toks s2_toks unit1_sent unit2_sent dir orig_label label".replace(" ", "\t")


@pytest.fixture(scope="module")
def pipeline():
    return spacy.load("spacy_discsemi")


@pytest.fixture
def evaluate(cli, tmp_path, monkeypatch, pipeline):
    pipeline.disable_pipe("pdtb")
    monkeypatch.setattr("spacy_discsemi.pipeline.loading.load_pipeline", lambda model, lang: pipeline)

    def evaluate(name, text, *options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        result = cli("evaluate", tmp_path / name, "--json", *options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return evaluate


def rels(*labels, unit="1-3"):
    rows = (["d", unit, "4-8", "1-8", "1-8", TEXT, TEXT, "1<2", original, label] for original, label in labels)
    return "\n".join([HEADER, *map("\t".join, rows)])


def table(*labels):
    return "\n".join(["arg1,arg2,label", *(f"We left early,because the road was icy,{label}" for label in labels)])


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.rels", rels((CAUSE, "causal")), []),
        ("a.rels", rels((CAUSE, "causal")), ["--label-column", "orig_label"]),
        ("a.rels", rels(("_", CAUSE)), []),
        ("a.csv", table(CAUSE), []),
    ],
)
def test_third_levels_are_scored_at_the_second(evaluate, name, text, options):
    scores = evaluate(name, text, *options)
    assert (scores["scheme"], scores["counts"], scores["model"]["acc"]) == ("pdtb", {"contingency.cause": 1}, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rels", rels(("_", OTHER), ("_", CAUSE))),
        ("a.rels", rels(("_", f"{OTHER};{CAUSE}"))),
        ("a.csv", table(OTHER, CAUSE)),
        ("a.csv", table(f"{OTHER}; {CAUSE}")),
        ("gold/wsj_1", "Implicit" + "|" * 8 + f"{OTHER}|{CAUSE}" + "|" * 5 + "0..13" + "|" * 6 + "14..38" + "|" * 13),
    ],
)
def test_either_sense_is_right(evaluate, tmp_path, name, text):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/wsj_1").write_text(TEXT)
    scores = evaluate(name, text)
    assert scores["counts"] == {"contingency.cause": 1, "temporal.synchronous": 1}
    assert (scores["model"]["acc"], scores["model"]["macro_f"], scores["baseline"]["acc"]) == (1, 1, 1)


def test_other_schemes_score_each_row(evaluate):
    assert evaluate("a.csv", table("causal-cause", "mode-means"))["baseline"]["acc"] == 0.5


def test_a_row_that_lacks_a_unit_is_not_scored(evaluate):
    text = rels(("_", CAUSE)) + rels(("_", OTHER), unit="_").removeprefix(HEADER)
    assert evaluate("a.rels", text)["counts"] == {"contingency.cause": 1}
