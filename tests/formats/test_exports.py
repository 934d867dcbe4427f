"""The exports of Label Studio and Prodigy."""

import json
from pathlib import Path

import pytest

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.training.examples import read_examples

TEXT = "If the pump fails, call us."


def region(name, start, end, text, label="part"):
    return {"id": name, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": [label]}}


def arrow(**fields):
    return {"type": "relation", "from_id": "a", "to_id": "b", "direction": "right", "labels": ["rule"], **fields}


def task(*results, text=TEXT):
    data = {"note": "A remark that is longer than the text itself.", "body": text}
    return {"id": 7, "data": data, "annotations": [{"result": list(results)}]}


REGIONS = region("a", 0, 17, "If the pump fails", "trigger"), region("b", 18, 26, " call us", "duty")


@pytest.fixture
def found(tmp_path, blank):
    """Each document's relations, from tasks that are saved under that name."""

    def found(name, tasks):
        (tmp_path / name).write_text(json.dumps(tasks) if name.endswith("json") else "\n".join(map(json.dumps, tasks)))
        docs = formats.read(tmp_path / name, blank)
        return [[(r.label, r.arg1.text, r.arg2.text, r.head) for r in doc._.relations] for doc in docs]

    return found


@pytest.mark.parametrize(
    ("fields", "head"),
    [
        ({}, "arg2"),
        ({"direction": "left"}, "arg1"),
        ({"direction": "bi"}, None),
        ({"from_id": "b", "to_id": "a"}, "arg1"),
    ],
)
def test_label_studios_arrow_points_at_the_head(found, fields, head):
    assert found("a.json", [task(arrow(**fields), *REGIONS)]) == [[("rule", "If the pump fails", "call us", head)]]


@pytest.mark.parametrize(("before", "shift"), [("", 0.0), ("🌧🌧 ", 3), ("🌧🌧 ", 5), ("Hi.\r\n\r\n", 5)])
def test_offsets_may_count_characters_utf16_units_or_line_ends(found, before, shift):
    regions = region("a", shift, shift + 17, "If the\\npump fails"), region("b", shift + 19, shift + 26, "call us")
    tasks = [task(*regions, arrow(), text=before + TEXT.replace(" pump", "\npump"))]
    assert found("a.json", tasks) == [[("rule", "If the\npump fails", "call us", "arg2")]]


def test_utf16_offsets_are_not_taken_for_a_nearer_occurrence(blank, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([task(region("a", 7, 9, "go"), text="🌧🌧🌧 go, go")]))
    (doc,) = formats.read(tmp_path / "a.json", blank)
    assert doc._.relations[0].arg1.offsets == ((4, 6),)


def test_which_annotation_of_a_task_counts(found):
    def annotated(*annotations):
        return task() | {"annotations": annotations}

    old, new = ({"result": [*REGIONS, arrow(labels=[year])], "updated_at": year} for year in ("2020", "2021"))
    cancelled = {"was_cancelled": True}
    tasks = [annotated(new, old), annotated(old | {"ground_truth": True}, new), annotated(old, new | cancelled)]
    documents = found("a.json", [*tasks, annotated(), annotated(new | cancelled), task(*REGIONS)])
    assert [[label for label, *_ in doc] for doc in documents] == [["2021"], ["2020"], ["2020"], []]


def test_a_region_without_a_place_is_a_fault_only_where_it_would_be_read(found):
    lost = region("c", 0, 4, "gone")
    assert len(found("a.json", [task(*REGIONS, lost, arrow())])[0]) == 1
    with pytest.raises(DiscsemiError, match="task 7, region 3: "):
        found("a.json", [task(*REGIONS, lost)])


def test_regions_alone_are_single_units(found):
    (units,) = found("a.json", [task(*REGIONS)])
    assert units == [("trigger", *["If the pump fails"] * 2, None), ("duty", "call us", "call us", None)]


def test_an_arrow_needs_a_label_only_where_others_have_one(found, tmp_path, blank):
    bare = task(*REGIONS, arrow(labels=[]))
    assert found("a.json", [bare])[0][0][0] == "related"
    with pytest.raises(DiscsemiError, match="task 8, relation 1: it has no label"):
        found("a.json", [task(*REGIONS, arrow()), bare | {"id": 8}])
    examples, notes = read_examples([tmp_path / "a.json"], blank)
    assert (sum(len(e.pairs) for e in examples), sum(e.whole for e in examples)) == (1, 1)
    assert "it has no label" in notes[0]
    assert notes[1:] == ["Not used: labels of spans: 4."]


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ([{"text": TEXT, "annotation_id": 1, "annotator": 1}], "JSON-MIN"),
        ([{"body": TEXT, "relations": []}], "no object with a string under"),
        ([{"data": {"text": TEXT}}], "no annotated task"),
        ([{"data": {"text": TEXT}, "annotations": [3]}], "not laid out as Label Studio"),
        ([task(*REGIONS, arrow(to_id="c"))], "task 7, relation 1: one of its ends"),
        ([task(*REGIONS, arrow(), text="/data/upload/1.txt")], "behind a URL"),
    ],
)
def test_other_json_is_refused_with_its_cause(found, export, message):
    with pytest.raises(DiscsemiError, match=message):
        found("a.json", export)


def test_a_folder_gives_only_the_json_that_is_an_export(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps([task(*REGIONS)]), encoding="utf-16")
    (tmp_path / "meta.json").write_text('{"data": {}, "annotations": []}')
    (tmp_path / "broken.json").write_bytes(b"\xff\x00{")
    assert formats.files_in(tmp_path, raw=False) == [tmp_path / "export.json"]


SPANS = [{"start": 0, "end": 17, "label": "trigger"}, {"start": 19, "end": 26, "label": "duty"}]
LINK = {"head": 6, "child": 3, "head_span": SPANS[1], "child_span": SPANS[0], "label": "rule"}


def answer(verdict="accept", **fields):
    return {"text": TEXT, "_task_hash": 1, "spans": SPANS, "answer": verdict, **fields}


def test_prodigys_accepted_tasks_are_read_and_converted(found, blank, tmp_path):
    tasks = [answer(relations=[]), *(answer(verdict, relations=[LINK]) for verdict in ("accept", "reject", "ignore"))]
    assert found("a.jsonl", tasks) == [[], [("rule", "If the pump fails", "call us", "arg2")]]
    losses = formats.write(formats.read(tmp_path / "a.jsonl", blank), tmp_path / "b.jsonl")
    assert losses == {"tasks that were rejected or ignored": 2, "spans in no relation": 2, "labels of spans": 2}
    examples, _ = read_examples([tmp_path / "b.jsonl"], blank)
    assert ([pair.head for e in examples for pair in e.pairs], sum(e.whole for e in examples)) == (["arg2"], 2)


def test_a_text_that_was_edited_after_prodigy_is_refused(found):
    annotated = answer("Accept", relations=[LINK], tokens=[{"text": "fails", "start": 12, "end": 17}])
    assert len(found("a.jsonl", [annotated])[0]) == 1
    with pytest.raises(DiscsemiError, match="line 1: the text no longer has its token 'fails'"):
        found("a.jsonl", [annotated | {"text": "So: " + TEXT}])


@pytest.mark.parametrize("fields", [{}, {"relations": []}])
def test_prodigys_spans_alone_are_single_units(found, fields):
    assert found("a.jsonl", [answer(**fields)])[0][1] == ("duty", "call us", "call us", None)


# Label Studio 1.23.2 and doccano 1.8.4 exported these files. Their text is model-written and model-labelled.
EXPORTS = Path(__file__).parents[1] / "fixtures/exports"
RULES = [
    [
        ("obligation", {"action": "must call the office", "subject": "the crew", "condition": "If the pump fails 🚰"}),
        ("prohibition", {"action": "must not restart it", "subject": "They"}),
    ],
    [("permission", {"action": "may smoke outside", "subject": "Guests", "exception": "unless it rains"})],
    [],
    [("obligation", {"action": "must wear boots", "subject": "Staff", "condition": "when the floor is wet"})],
]


def taught(path, blank):
    examples, _ = read_examples([path], blank)
    return [[(f.label, {name: unit.text for name, unit in f.roles.items()}) for f in e.findings] for e in examples]


@pytest.mark.parametrize("name", ["label-studio.json", "doccano"])
def test_what_the_programs_export(blank, name):
    assert taught(EXPORTS / name, blank) == RULES


def test_doccanos_export_of_spans(blank):
    units = [[(label, {"unit": roles["action"]}) for label, roles in rules] for rules in RULES]
    assert taught(EXPORTS / "doccano-spans.jsonl", blank) == units


def test_what_a_member_of_doccano_has_not_read_is_no_negative_example(blank, tmp_path):
    marked, unmarked = ((EXPORTS / f"doccano/{name}.jsonl").read_bytes().splitlines() for name in ("admin", "second"))
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(marked[:1] + unmarked[1:]))
    (tmp_path / "b.jsonl").write_bytes(b"\n".join(unmarked[:1] + marked[1:2] + unmarked[2:]))
    assert taught(tmp_path, blank) == RULES[:2]
