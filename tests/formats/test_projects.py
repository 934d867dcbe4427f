"""Spans and arrows mean the same in Label Studio, Prodigy and doccano."""

import json
import random

import pytest

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.formats.inputs import Inputs, to_doc

TEXT = "If it leaks, the tenant must call us and may leave, when it is cold. Do not smoke."
IF, TENANT, CALL, LEAVE, WHEN, SMOKE = WORDS = (
    "If it leaks",
    "the tenant",
    "must call us",
    "may leave",
    "when it is cold",
    "Do not smoke",
)
PLACES = {words: (TEXT.index(words), TEXT.index(words) + len(words)) for words in WORDS}


def label_studio(number, spans, arrows):
    regions = [
        {"id": words, "type": "labels", "value": dict(zip(("start", "end"), PLACES[words], strict=True)) | value}
        for words, label in spans.items()
        for value in [{"text": words, "labels": [label]}]
    ]
    links = [{"type": "relation", "from_id": a, "to_id": b, "labels": [name] if name else []} for a, b, name in arrows]
    return {"id": number, "data": {"text": TEXT}, "annotations": [{"result": regions + links}]}


def prodigy(number, spans, arrows):
    found = {words: {"start": PLACES[words][0], "end": PLACES[words][1], "label": spans[words]} for words in spans}
    links = [{"head_span": found[b], "child_span": found[a], "label": name} for a, b, name in arrows]
    return {"text": TEXT, "_task_hash": number, "answer": "accept", "spans": [*found.values()], "relations": links}


def doccano(number, spans, arrows):
    entities = [
        {"id": WORDS.index(words), "label": label, "start_offset": PLACES[words][0], "end_offset": PLACES[words][1]}
        for words, label in spans.items()
    ]
    links = [{"id": 9, "from_id": WORDS.index(a), "to_id": WORDS.index(b), "type": name} for a, b, name in arrows]
    return {"id": number, "text": TEXT, "entities": entities, "relations": links, "Comments": []}


def save(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture(params=[label_studio, prodigy, doccano])
def export(request, tmp_path):
    """The file of a tool, with a text for each pair of spans and arrows."""

    def export(*drawings):
        tasks = [request.param(number, *drawing) for number, drawing in enumerate(drawings, 1)]
        is_list = request.param is label_studio
        return save(tmp_path / ("a.json" if is_list else "a.jsonl"), [tasks] if is_list else tasks)

    return export


def findings(docs):
    return [
        [(f.label, f.head, {name: unit.text for name, unit in f.roles.items()}) for f in d._.findings] for d in docs
    ]


HEADS = {CALL: "obligation", LEAVE: "permission", SMOKE: "prohibition"}
ROLES = {IF: "condition", TENANT: "subject", WHEN: "condition"}
LINKS = [(IF, CALL), (TENANT, CALL), (TENANT, LEAVE), (IF, LEAVE), (WHEN, LEAVE)]
RULES = [
    ("obligation", "action", {"action": CALL, "condition": IF, "subject": TENANT}),
    ("permission", "action", {"action": LEAVE, "condition": f"{IF} {WHEN}", "subject": TENANT}),
    ("prohibition", "action", {"action": SMOKE}),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("named", ["arrows", "spans", "both"])
def test_arrows_that_share_a_head_are_one_finding(export, blank, tmp_path, named, seed):
    turn = random.Random(seed)
    spans = HEADS | (dict.fromkeys(ROLES, "Argument") if named == "arrows" else ROLES)
    arrows = [(*turn.sample([a, b], 2), None if named == "spans" else ROLES[a]) for a, b in LINKS]
    path = export(({SMOKE: "recommendation", IF: spans[IF]}, []), ({}, []), (spans, arrows))
    expected = [[("recommendation", "action", {"action": SMOKE})], [], RULES]
    assert findings(formats.read(path, blank)) == expected
    assert findings(to_doc(source, blank) for source in Inputs([path]).sources(lambda: blank)) == expected
    assert formats.write(formats.read(path, blank), tmp_path / "b.jsonl") == {"spans in no relation": 1}
    assert findings(formats.read(tmp_path / "b.jsonl", blank)) == expected


@pytest.mark.parametrize("has_labels", [True, False])
def test_labels_of_ones_own(export, blank, has_labels):
    spans = {CALL: "order", IF: "occasion", TENANT: "party"}
    first = [(CALL, IF, "occasion" * has_labels), (TENANT, CALL, "party" * has_labels)]
    path = export((spans, first), ({LEAVE: "offer", TENANT: "party"}, [(LEAVE, TENANT, "party" * has_labels)]))
    assert findings(formats.read(path, blank)) == [
        [("order", "head", {"head": CALL, "occasion": IF, "party": TENANT})],
        [("offer", "head", {"head": LEAVE, "party": TENANT})],
    ]


@pytest.mark.parametrize("turned", [(), (IF,), (IF, TENANT, WHEN)])
@pytest.mark.parametrize(
    ("labels", "roles", "unread"),
    [
        ("Duty Party Trigger Time", "who if when", 3),
        ("Action Subject Condition Deadline", "subject condition deadline", 0),
        ("Action Subject Condition Deadline", "Who If When", 3),
        ("Action Subject Condition Deadline", "", 0),
        ("Action Party Occasion Time", "who if when", 3),
        ("Action Argument Argument Argument", "who if when", 0),
        ("Rule Party Trigger Time", "who if when", 3),
        ("Duty SUBJECT Trigger Time", "", 0),
    ],
)
def test_one_shared_head_is_enough(export, blank, tmp_path, labels, roles, unread, turned):
    label, *others = labels.split()
    ends = TENANT, IF, WHEN
    named = zip(ends, roles.split() or [""] * 3, strict=True)
    arrows = [(CALL, end, name) if end in turned else (end, CALL, name) for end, name in named]
    path = export(({CALL: label} | dict(zip(ends, others, strict=True)), arrows))
    expected = {"head": CALL} | dict(zip(map(str.lower, roles.split() or others), ends, strict=True))
    assert findings(formats.read(path, blank)) == [[(label, "head", expected)]]
    losses = formats.write(formats.read(path, blank), tmp_path / "b.jsonl")
    assert losses == ({"labels of spans": unread} if unread else {})


def test_a_span_that_plays_two_roles_is_no_head(export, blank):
    spans = {CALL: "order", LEAVE: "offer", TENANT: "Subject"}
    assert findings(formats.read(export((spans, [(TENANT, CALL, "who"), (TENANT, LEAVE, "whom")])), blank)) == [
        [("order", "head", {"head": CALL, "who": TENANT}), ("offer", "head", {"head": LEAVE, "whom": TENANT})]
    ]


def test_roles_that_differ_in_case_are_one(export, blank):
    spans = {CALL: "OBLIGATION", IF: "Argument", WHEN: "Argument"}
    path = export((spans, [(IF, CALL, "CONDITION"), (WHEN, CALL, "Condition")]))
    assert findings(formats.read(path, blank)) == [
        [("OBLIGATION", "action", {"action": CALL, "condition": f"{IF} {WHEN}"})]
    ]


@pytest.mark.parametrize("labels", [("condition", "exception"), ("rule", "rule"), ("", "")])
@pytest.mark.parametrize(
    ("dependent", "head"),
    [
        *(("Argument", "Argument"), ("Trigger", "Rule"), ("Argument", "Rule"), ("trigger", "duty")),
        *(("Cause", "Effect"), ("Condition", "Consequence")),
    ],
)
def test_mere_arguments_give_relations_though_they_share_a_head(export, blank, dependent, head, labels):
    path = export(({IF: dependent, CALL: head, WHEN: dependent}, [(IF, CALL, labels[0]), (WHEN, CALL, labels[1])]))
    (doc,) = formats.read(path, blank)
    assert [(r.label, r.arg1.text, r.arg2.text, r.head, r.sides) for r in doc._.relations] == [
        (labels[0] or "related", IF, CALL, "arg2", None),
        (labels[1] or "related", CALL, WHEN, "arg1", None),
    ]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ((CALL, LEAVE, "condition"), "it joins two heads"),
        ((IF, TENANT, "subject"), "it joins no head"),
    ],
)
def test_a_slip_is_named_and_spoils_nothing_else(export, blank, slip, message):
    arrows = [(a, b, ROLES[a]) for a, b in LINKS]
    with pytest.raises(DiscsemiError, match=rf"a\.json.*:\n  (task|line) 2, relation 6: {message}[^\n]*$"):
        list(formats.read(export((HEADS | ROLES, arrows), (HEADS | ROLES, [*arrows, slip])), blank))


def test_where_nothing_shows_the_head(export, blank):
    path = export(*(({CALL: label, TENANT: "party"}, [(CALL, TENANT, "")]) for label in ("order", "offer")))
    with pytest.raises(DiscsemiError, match=r"(task|line) 1, relation 1: the file does not show whether"):
        list(formats.read(path, blank))


def marked(path, blank):
    return [[(f.label, f.roles[f.head].text) for f in doc._.findings] for doc in formats.read(path, blank)]


@pytest.mark.parametrize(
    ("before", "length"),
    [("", 0), ("🌧🌧 ", 5), ("🌧🌧 ", 3), ("Hi.\r\n\r\n", 7), ("Hi.\r\n\r\n", 5), ("👩‍👩‍👧 🇩🇪 e\u0301\r\n", 6)],
)
def test_doccano_counts_utf16_units_characters_or_graphemes(tmp_path, blank, before, length):
    spans = [[PLACES[words][0] + length, PLACES[words][1] + length, label] for words, label in HEADS.items()]
    path = save(tmp_path / "a.jsonl", [{"text": before + TEXT, "label": spans}, {"text": TEXT, "label": []}])
    assert marked(path, blank) == [[(label, words) for words, label in HEADS.items()], []]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"relations": [{"from_id": 0, "to_id": 77, "type": "x"}]}, "line 1, relation 1: no entity has the id 77"),
        ({"text": "If it leaks"}, "line 1: span 2: 24-36 is empty or outside"),
        ({"entities": [{"id": 0}]}, "line 1: .*not laid out as doccano"),
    ],
)
def test_a_bad_line_of_doccano(tmp_path, blank, change, message):
    line = doccano(1, {IF: "Cause", CALL: "Effect"}, [(IF, CALL, "cause")]) | change
    with pytest.raises(DiscsemiError, match=message):
        marked(save(tmp_path / "a.jsonl", [line]), blank)


@pytest.mark.parametrize(
    "own",
    [
        *({"label": label} for label in ("spam", 1, [], ["a", "b"], [[1, 2, 3]], [["a", "b", "c"]], None)),
        *({"entities": items} for items in ([], ["Paris"], [[0, 2, "X"]], [{"start_offset": 0}], {"a": 1})),
        {"entities": [{"name": "Paris"}], "relations": []},
    ],
)
def test_keys_of_ones_own_pass_through(tmp_path, blank, own):
    line = {"id": 1, "text": TEXT, **own}
    assert not formats.write(formats.read(save(tmp_path / "a.jsonl", [line]), blank), tmp_path / "b.jsonl")
    assert json.loads((tmp_path / "b.jsonl").read_text()) == line


def test_spans_in_no_relation_do_not_become_units_after_converting(export, blank, tmp_path):
    spans = {IF: "Argument", CALL: "Argument"}
    formats.write(formats.read(export((spans, []), (spans, [(IF, CALL, "rule")])), blank), tmp_path / "b.jsonl")
    assert marked(tmp_path / "b.jsonl", blank) == [[], [("rule", CALL)]]


def test_a_file_whose_every_span_is_bad_is_refused(tmp_path, blank):
    with pytest.raises(DiscsemiError, match="line 1: span 1: 5-99 is empty or outside"):
        marked(save(tmp_path / "a.jsonl", [{"text": TEXT, "label": [[5, 99, "x"]]}]), blank)


def test_a_span_of_prodigy_must_have_the_words_that_it_quotes(tmp_path, blank):
    task = prodigy(1, {CALL: "obligation"}, [])
    task["spans"][0]["text"] = CALL
    assert marked(save(tmp_path / "a.jsonl", [task]), blank) == [[("obligation", CALL)]]
    with pytest.raises(DiscsemiError, match="line 1: span 1: the text no longer has its words"):
        marked(save(tmp_path / "b.jsonl", [task | {"text": "So: " + TEXT}]), blank)


def test_a_rejected_span_of_prodigy_is_no_example(tmp_path, blank):
    task = prodigy(1, HEADS, [])
    task["spans"][1]["answer"] = "reject"
    assert marked(save(tmp_path / "a.jsonl", [task]), blank) == [[("obligation", CALL), ("prohibition", SMOKE)]]


def test_each_label_stays_in_its_field_and_each_control_counts(tmp_path, blank):
    def result(name, tag, start, label):
        value = {"start": start, "end": start + 7, "text": "call us", "labels": [label]}
        return {"id": name, "type": "labels", "to_name": tag, "value": value}

    results = [result("a", "question", 0, "duty"), result("a", "question", 0, "urgent"), result("b", "answer", 3, "x")]
    task = {"id": 7, "data": {"question": "call us now", "answer": "Do call us."}, "annotations": [{"result": results}]}
    path = save(tmp_path / "a.json", [[task]])
    assert marked(path, blank) == [[("duty", "call us"), ("urgent", "call us")], [("x", "call us")]]
    assert [doc.text for doc in formats.read(path, blank)] == [*task["data"].values()]


@pytest.mark.parametrize(
    ("later", "expected", "warns"),
    [
        ({"completed_by": 2, "result": []}, [("obligation", CALL)], True),
        ({"completed_by": 2, "result": [], "ground_truth": True}, [], False),
        ({"completed_by": 1, "result": []}, [], False),
        ({"completed_by": 2}, [("obligation", CALL)], False),
    ],
)
def test_people_who_disagree(tmp_path, blank, caplog, later, expected, warns):
    task = label_studio(7, {CALL: "obligation"}, [])
    first = task["annotations"][0] | {"completed_by": 1, "updated_at": "2020"}
    task["annotations"] = [first, first | {"updated_at": "2021"} | later]
    assert marked(save(tmp_path / "a.json", [[task]]), blank) == [expected]
    assert ("people disagree on task 7" in caplog.text) == warns
