"""Findings as brat's events, and what a person does to them there."""

import re

import pytest

from spacy_discsemi import DiscsemiError, Finding, Relation, Unit, formats
from spacy_discsemi.doc.edits import Claim, get_deleted

TEXT = "The ferry stayed in port because the wind rose and the radar failed."
PORT, WIND, RADAR = "The ferry stayed in port", "the wind rose", "the radar failed"
SPANS = f"T1\tArg 0 24\t{PORT}\nT2\tArg 33 46\t{WIND}\nT3\tArg 51 67\t{RADAR}\nT4\tWhy 25 32\tbecause\n"


@pytest.fixture
def read(tmp_path, blank):
    def read(line):
        (tmp_path / "a.txt").write_text(TEXT)
        (tmp_path / "a.ann").write_text(SPANS + line + "\n")
        return next(formats.read(tmp_path / "a.ann", blank))

    return read


@pytest.mark.parametrize(
    ("event", "roles", "is_relation"),
    [
        ("Why:T4 Cause:T2 Effect:T1", {"effect": PORT, "cause": WIND}, True),
        ("Why:T4 Cause:T2 Cause2:T3 Effect:T1", {"effect": PORT, "cause": f"{WIND} {RADAR}"}, True),
        ("Why:T4 Arg1:T2 Arg2:T1", {"arg2": PORT, "arg1": WIND}, True),
        (
            "Why:T4 Cause:T2 Effect:T1 Also:T3",
            {"trigger": "because", "cause": WIND, "effect": PORT, "also": RADAR},
            False,
        ),
        ("Why:T4 Cause:T2 Cause2:T3", {"trigger": "because", "cause": f"{WIND} {RADAR}"}, False),
        ("Why:T4 Trigger:T2", {"head": "because", "trigger": WIND}, False),
        ("Why:T4 Who:T2 who2:T3", {"trigger": "because", "who": f"{WIND} {RADAR}"}, False),
        ("Why:T4", {"trigger": "because"}, False),
        ("obligation:T1 subject:T2 condition:T3", {"action": PORT, "subject": WIND, "condition": RADAR}, False),
    ],
)
def test_an_event_is_one_finding(read, event, roles, is_relation):
    doc = read(f"E1\t{event}")
    (finding,) = doc._.findings
    assert [(name, unit.text) for name, unit in finding.roles.items()] == list(roles.items())
    assert [relation.connective for relation in doc._.relations] == ["because"] * is_relation


@pytest.mark.parametrize("other", ["Who:T2", "Who:T2 When:T3 If:T4", "Who:T2 If:T3", ""])
def test_events_of_a_type_have_the_same_head(read, other):
    doc = read(f"E1\tDuty:T1 Who:T2 When:T3\nE2\tDuty:T1 {other}\nE3\tWhy:T4 From:T2 To:T1")
    assert [(f.head, f.roles[f.head].text) for f in doc._.findings] == [*[("trigger", PORT)] * 2, ("to", PORT)]
    assert [relation.label for relation in doc._.relations] == ["Why"]


def test_a_type_is_a_rule_in_all_its_events_or_in_none(read):
    doc = read("E1\tObligation:T1 Subject:T2\nE2\tObligation:T1 Subject:T2 Place:T3")
    assert [finding.head for finding in doc._.findings] == ["trigger"] * 2


def test_a_missing_side_leaves_the_other_events_relations(read):
    doc = read("E1\tWhy:T4 Cause:T2 Effect:T1\nE2\tWhy:T4 Effect:T3")
    assert [relation.sides for relation in doc._.relations] == [("cause", "effect")]


def test_a_symmetric_relation(read):
    relations = read("*\tJoint T3 T1 T2")._.relations
    assert [(r.arg1.text, r.arg2.text, r.head) for r in relations] == [(PORT, WIND, None), (WIND, RADAR, None)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("E1\tWhy:T4 Cause:T9", "line 5: E1: it refers to 'T9'"),
        ("E1\tWhy Cause:T1", "line 5: E1: it refers to ''"),
        ("*\tJoint T1", "line 5: .*two members"),
        ('E1\tWhy:T4\n#1\tAnnotatorNotes E1\t{"label": "Why", "score": "x"}', "line 5: E1: its note is damaged"),
        ("#1\tDiscsemi #1\t{", "line 5: #1: its note is damaged"),
    ],
)
def test_bad_events(read, line, message):
    with pytest.raises(DiscsemiError, match=message):
        read(line)


@pytest.mark.parametrize(("score", "source"), [(0.5, "model"), (1, "person")])
def test_an_old_note_says_by_its_score_who_made_it(read, score, source):
    doc = read(f'R1\tx Arg1:T2 Arg2:T1\n#1\tAnnotatorNotes R1\t{{"label": "x", "score": {score}}}')
    assert doc._.relations[0].source == source


@pytest.fixture
def found(blank):
    doc = blank("If it leaks  \n    at night, the tenant must call us, when it is cold. Do not smoke.")
    leaks, tenant, call, cold, smoke = (0, 26), (28, 38), (39, 51), (53, 68), (70, 82)
    roles = {"action": Unit(doc, (call,)), "subject": Unit(doc, (tenant,)), "condition": Unit(doc, (leaks, cold))}
    odd = {"Käse 1": Unit(doc, (tenant, cold)), "arg1": Unit(doc, (leaks,)), "arg 1": Unit(doc, (call, smoke))}
    doc._.relations = [Relation(Unit(doc, (leaks,)), Unit(doc, (call,)), "if", head="arg2", source="model")]
    doc._.findings = [
        Finding("obligation", roles, "rules", 0.75, source="model"),
        Finding("prohibition", {"action": Unit(doc, (smoke,))}, "rules", 1.0, source="model"),
        Finding("my label", odd, "mine", 0.5, "Käse 1"),
    ]
    return doc


def test_findings_come_back_whole(found, blank, tmp_path):
    assert not formats.write([found], tmp_path / "a.ann")
    (back,) = formats.read(tmp_path / "a.ann", blank)
    assert (back._.findings, back._.relations, get_deleted(back)) == (found._.findings, found._.relations, [])
    assert not formats.write(formats.read(tmp_path / "a.ann", blank), tmp_path / "a.jsonl")
    assert "T1\tArgument 0 11;18 26\tIf it leaks at night\n" in (tmp_path / "a.ann").read_text()
    assert re.search(r"\npermission\tcondition\*:.*deadline\*:", (tmp_path / "annotation.conf").read_text())


@pytest.mark.parametrize(
    ("pattern", "new", "sources", "deleted"),
    [
        (r"(?<=\t)obligation", "permission", ["person", "model", "model"], [0]),
        (r" subject:T\d+", "", ["person", "model", "model"], [0]),
        (r" subject:", " exception:", ["person", "model", "model"], [0]),
        ("prohibition 70 82\tDo not smoke", "prohibition 70 76\tDo not", ["model", "person", "model"], [1]),
        (r".*\bE2\b.*\n", "", ["model", "model"], [1]),
        (r"Arg1:(T\d+) Arg2:(T\d+)", r"Arg1:\2 Arg2:\1", ["model", "model", "person"], [2]),
        (r".*\bR1\b.*\n", "", ["model", "model"], [2]),
    ],
)
def test_what_is_changed_in_brat_is_the_persons(found, blank, tmp_path, pattern, new, sources, deleted):
    def items(doc):
        return [item for item in (*doc._.findings, *doc._.relations) if item.scheme != "mine"]

    formats.write([found], path := tmp_path / "a.ann")
    path.write_text(re.sub(pattern, new, path.read_text()))
    formats.write(formats.read(path, blank), tmp_path / "b.ann")
    (back,) = formats.read(tmp_path / "b.ann", blank)
    assert [item.source for item in items(back)] == sources
    assert all(item.score == 1 for item in items(back) if item.source == "person")
    assert get_deleted(back) == [Claim.of(items(found)[at]) for at in deleted]


def test_an_event_drawn_in_brat_takes_after_the_others(found, blank, tmp_path):
    formats.write([found], path := tmp_path / "a.ann")
    path.write_text(path.read_text() + "T90\tpermission 39 43\tmust\nE9\tpermission:T90 deadline:T1 deadline2:T2\n")
    drawn = next(formats.read(path, blank))._.findings[-1]
    assert (drawn.scheme, drawn.source, list(drawn.roles)) == ("rules", "person", ["action", "deadline"])


def test_a_tree_counts_the_findings_that_it_cannot_hold(found, tmp_path):
    relations = found._.relations
    found._.edus = [relations[0].arg1.offsets[0], relations[0].arg2.offsets[0]]
    assert formats.write([found], tmp_path / "a.rs3")["findings that are no relations"] == 3
