"""Nothing that a person wrote is lost or misread, in an input or at the output's path."""

import json
import shutil
from pathlib import Path

import pytest

from spacy_discsemi import DiscsemiError, files, formats, train
from spacy_discsemi.tasks import annotate as annotating
from spacy_discsemi.training.saving import save

TEXT = "We left because it rained. Then we ate."
HAND = {
    "text": TEXT,
    "edus": [{"start": 0, "end": 7, "speaker": "A"}, {"start": 8, "end": 26}, {"start": 27, "end": 39}],
    "relations": [
        {"label": "mine", "note": "checked", "arg1": {"spans": [[0, 7]], "sure": True}, "arg2": {"spans": [[8, 26]]}}
    ],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)


def run(cli, command, record, *options):
    Path("in.jsonl").write_text(record if isinstance(record, str) else json.dumps(record))
    assert cli(command, "in.jsonl", "-o", "out.jsonl", "--force", *options).returncode == 0
    return Path("out.jsonl").read_text()


def labels(line):
    return [(r["label"], r["arg2"]["spans"][0][0]) for r in json.loads(line)["relations"]]


@pytest.mark.parametrize("name", ["hand.jsonl", "hand.spacy", "hand.ann"])
def test_a_persons_relation_stays_and_the_model_adds_the_rest(cli, name):
    Path("in.jsonl").write_text(json.dumps(HAND))
    cli("convert", "in.jsonl", "-o", name)
    mine, added = labels(cli("annotate", name, "-o", "-").stdout)
    assert mine == ("mine", 8) and added[1] == 27


@pytest.mark.parametrize(
    "change", [{"label": "purpose-goal"}, {"label": "purpose-goal", "source": "person", "note": "ok"}]
)
def test_a_corrected_relation_stays(cli, change):
    record = json.loads(run(cli, "annotate", {"text": TEXT}))
    record["relations"][0] |= change
    assert [label for label in labels(run(cli, "annotate", record)) if label[1] == 8] == [("purpose-goal", 8)]


def test_a_models_relation_is_replaced(cli):
    first = run(cli, "annotate", {"text": TEXT})
    record = json.loads(first)
    record["relations"][0] |= {"label": "topic-question", "roles": {}}
    record = json.loads(run(cli, "convert", record | {"discsemi": None}))  # as if another model had written it
    assert labels(run(cli, "annotate", record)) == labels(first)


@pytest.mark.parametrize(
    "change",
    [
        {"head": "arg2", "nucleus": "arg2"},
        {"nucleus": "both"},
        {"arg2": {"text": "it rained.", "spans": [[16, 26]]}},
        {"roles": {"deed": "arg1", "excuse": "arg2"}},
    ],
)
def test_any_correction_stays(cli, change):
    record = json.loads(run(cli, "annotate", {"text": TEXT[:26]}))
    record["relations"][0] |= change
    for _ in range(2):
        record = json.loads(run(cli, "annotate", record))
        (relation,) = record["relations"]
        assert relation == relation | change | {"score": 1}


@pytest.mark.parametrize(
    ("change", "roles"),
    [
        ({"label": "purpose-goal"}, {"action": "arg1", "goal": "arg2"}),
        ({"label": "mine"}, {}),
        ({"head": "arg2", "nucleus": "arg2"}, {"cause": "arg1", "effect": "arg2"}),
        ({"label": "mine", "roles": {"a": "arg1", "b": "arg2"}}, {"a": "arg1", "b": "arg2"}),
    ],
)
def test_roles_follow_a_correction(cli, change, roles):
    given = {"label": "causal-cause", "score": 0.5, "head": "arg1", "nucleus": "arg1"}
    line = run(cli, "convert", {"text": TEXT, "relations": [given | {"arg1": "We left", "arg2": "because it rained"}]})
    record = json.loads(line)
    record["relations"][0] |= change
    assert json.loads(run(cli, "convert", record))["relations"][0]["roles"] == roles


def test_a_note_on_a_pair_stays(cli):
    pair = {"arg1": {"spans": [[0, 7]]}, "arg2": {"spans": [[8, 26]]}, "note": "why?"}
    record = json.loads(run(cli, "annotate", run(cli, "annotate", {"text": TEXT, "pairs": [pair]})))
    assert record["pairs"][0]["note"] == "why?" and record["relations"]


@pytest.mark.parametrize("text", [TEXT, "We left."])
def test_text_that_was_added_to_an_output_is_refused(cli, text):
    record = json.loads(run(cli, "annotate", {"text": text}))
    run(cli, "annotate", record | {"text": f"{text}\n\n```\nx = 1\n```\n"})
    Path("edited.jsonl").write_text(json.dumps(record | {"text": f"{text} Nobody paid."}))
    result = cli("annotate", "edited.jsonl")
    assert result.returncode == 1 and "line 1: " in result.stderr and "No EDU holds 'Nobody paid.'" in result.stderr


def test_a_persons_edus_may_leave_prose_out(cli):
    once = run(cli, "annotate", {"text": TEXT, "edus": HAND["edus"][:2]})
    assert run(cli, "annotate", once) == once


def test_a_whole_gold_tree_gains_no_link(cli, gold, summary, blank):
    formats.write(gold, "gold.spacy")
    cli("annotate", "gold.spacy", "-o", "out.spacy")
    assert list(map(summary, formats.read("out.spacy", blank))) == list(map(summary, gold))


@pytest.mark.parametrize("command", ["annotate", "coherence", "convert"])
def test_other_keys_pass_through(cli, command):
    metadata = '"meta": {"url": "u", "price": 1.10}, "big": 1E+400, "n": 12345678901234567890.5, "pages": "3-4"'
    line = run(cli, command, f"{json.dumps(HAND)[:-1]}, {metadata}}}")
    record = json.loads(line)
    assert metadata in line
    assert record["edus"] == HAND["edus"]
    assert (record["relations"][0]["note"], record["relations"][0]["arg1"]["sure"]) == ("checked", True)


@pytest.mark.parametrize(("command", "key"), [(["annotate", "--chunks", 30], "chunks"), (["coherence"], "sentences")])
def test_results_replace_earlier_ones_but_no_key_of_the_users(cli, command, key):
    once = run(cli, command[0], {"text": TEXT, key: ["mine"]}, *command[1:])
    twice = json.loads(run(cli, command[0], once, *command[1:]))
    assert twice[f"input_{key}"] == ["mine"] and twice[key][0]["start"] == 0
    assert twice.keys() == json.loads(once).keys()


@pytest.mark.parametrize(
    ("layer", "text"),
    [("edus", f"On Monday {TEXT}"), ("relations", TEXT.replace("left", "slid")), ("connectives", f"So. {TEXT}")],
)
def test_offsets_for_another_text_are_refused(cli, layer, text):
    record = json.loads(run(cli, "annotate", {"text": TEXT}))
    Path("edited.jsonl").write_text("\n" + json.dumps({"text": text, layer: record[layer]}))
    result = cli("annotate", "edited.jsonl")
    assert result.returncode == 1 and "edited.jsonl, line 2: " in result.stderr and "was edited" in result.stderr


def test_a_file_that_appears_during_a_run_stays(cli, monkeypatch):
    annotate = annotating.Job.__call__
    monkeypatch.setattr(
        annotating.Job, "__call__", lambda job, shard: Path(output).write_text("mine") and annotate(job, shard)
    )
    for output in ("out.jsonl", "out.ann"):
        result = cli("annotate", "a.txt", "-o", output)
        assert result.returncode == 1 and "appeared during the run" in result.stderr
        assert Path(output).read_text() == "mine"
        assert "causal-cause" in next(Path().glob(f"out-new-*/{output}")).read_text()


def test_an_empty_folder_is_replaced_where_nothing_is_renamed_onto_one(monkeypatch):
    replace = Path.replace

    def as_on_windows(source, target):
        if target.is_dir():
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Path("out").mkdir()
    with files.replacing(Path("out")) as scratch:
        scratch.mkdir()
        (scratch / "a").write_text("new")
    assert Path("out/a").read_text() == "new"
    with pytest.raises(DiscsemiError, match="cannot be written"), files.replacing(Path("out")) as scratch:
        scratch.mkdir()


def test_a_users_files_move_on_to_the_new_pipeline(root):
    shutil.copytree(root / "tests/fixtures/format-1/pipeline", "model")
    mine = ["labels.csv", "vocab/notes.txt", "discsemi_custom/why.md", "trial/cfg", "trial/model", "old/vocab/vectors"]
    for name in mine:
        Path("model", name).parent.mkdir(parents=True, exist_ok=True)
        Path("model", name).write_text("mine")
    save(train(seeds={"duty": ["must"]}, base="none"), Path("model"))
    assert [Path("model", name).read_text() for name in mine] == ["mine"] * len(mine)
    assert not Path("model/tok2vec").exists() and not Path("model/discsemi_custom/model").exists()
