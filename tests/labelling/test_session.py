"""Passages, steps and the file of labels, without a browser or a model."""

import json
from dataclasses import asdict, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.formats.samples import chosen_by
from spacy_discsemi.labelling import run
from spacy_discsemi.labelling.cards import Card, CardFinding, Prediction
from spacy_discsemi.labelling.coach import Advice
from spacy_discsemi.labelling.cutting import MOST, WHOLE, cut, words_of
from spacy_discsemi.labelling.estimate import estimate
from spacy_discsemi.labelling.server import make_app
from spacy_discsemi.labelling.session import Session
from spacy_discsemi.labelling.storage import Storage
from spacy_discsemi.labelling.teacher import FileTeacher
from spacy_discsemi.training.raw import Passage

IF, YOU, PAY, SUM = ((0, 11),), ((13, 16),), ((17, 25),), ((26, 34),)
DUTY = CardFinding("duty", (("head", ((13, 25),)), ("dependent", IF)))
RULE = CardFinding("duty", (("action", ((17, 34),)), ("subject", YOU), ("condition", IF + SUM)))
ROLES = {"duty": ["subject", "condition", "action"]}


def card(number, *findings, prediction=None):
    return Card(Passage("a.txt", f"If it rains, you must pay {number} pounds.", 40 * number), (), findings, prediction)


def start(path, labels=("duty", "right"), roles=None):
    session = Session(Storage(path), labels, roles or {})
    session.advice = Advice([card(i, replace(DUTY, status="suggested", score=0.6)) for i in range(5)])
    session.state()
    return session


def act(session, do, **details):
    session.act({"do": do, "revision": session.revision, **details})
    return session.state()


def accept_and_finish(session, finding=DUTY):
    act(session, "edit", findings=[asdict(finding)])
    return act(session, "finish")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "labels.jsonl"


def test_only_finished_passages_are_in_the_file(path, blank):
    session = start(path)
    with pytest.raises(DiscsemiError, match="Accept or reject"):
        act(session, "finish")
    accept_and_finish(session)
    before = act(session, "edit", findings=[asdict(replace(DUTY, label="right"))])
    (doc,) = formats.read(path, blank)
    assert [(r.label, r.arg1.text, r.arg2.text, r.head, r.score) for r in doc._.relations] == [
        ("duty", "If it rains", "you must pay", "arg2", 1.0)
    ]
    assert start(path).state()["passage"] == before["passage"]


def roles_in(path, blank):
    findings = (finding for doc in formats.read(path, blank) for finding in doc._.findings)
    return [(f.label, f.source, {name: unit.text for name, unit in f.roles.items()}) for f in findings]


def test_roles_may_be_missing_filled_twice_or_inside_another(path, blank):
    session = start(path, roles=ROLES)
    accept_and_finish(session, RULE)
    accept_and_finish(session, CardFinding("right", (("unit", PAY),)))
    accept_and_finish(session, CardFinding("right", (("head", PAY), ("dependent", YOU))))
    assert roles_in(path, blank) == [
        ("duty", "person", {"action": "must pay 0 pounds", "subject": "you", "condition": "If it rains 0 pounds"}),
        ("right", "person", {"action": "must pay"}),
        ("right", "person", {"action": "must pay", "subject": "you"}),
    ]
    assert {chosen_by(json.loads(line)) for line in path.read_text().splitlines()} == {"page"}
    assert start(path).state()["labels"] == session.state()["labels"] and start(path).work.cards == session.work.cards
    session.storage.draft_path.unlink()
    assert start(path).work.scheme.roles_of("duty") == ("subject", "condition", "action")


@pytest.mark.parametrize("roles", [["action"], ["subject", "action"], ["who", "deed"], ["when", "who", "deed"]])
@pytest.mark.parametrize("finding", [DUTY, RULE], ids=["pair", "rule"])
def test_other_roles_or_a_merger_lose_no_marked_words(path, blank, finding, roles):
    def words():
        return [sorted(texts.values()) for *_, texts in roles_in(path, blank)]

    accept_and_finish(start(path, roles=ROLES if finding is RULE else None), finding)
    before = words()
    act(start(path, roles={"right": roles}), "rename", label="duty", name="right")
    assert words() == before
    act(start(path, roles={"right": roles}), "skip")
    assert words() == before


def test_the_sides_of_earlier_pairs_take_the_names_that_are_given_later(path, blank):
    accept_and_finish(start(path))
    accept_and_finish(start(path, roles={"duty": ["trigger", "rule"]}))
    assert roles_in(path, blank) == [("duty", "person", {"rule": "you must pay", "trigger": "If it rains"})] * 2


def test_a_documents_findings_go_with_its_passages():
    text = "\n\n".join(f"{f'Berth {i} is open. ' * 20}Owner {i} must pay." for i in range(4))
    rule = {"label": "duty", "roles": {"action": "2 must pay", "subject": "Owner 2", "condition": "Owner 0"}}
    teacher = FileTeacher(None)
    (offered,) = run._samples(
        [{"id": "a", "text": text, "findings": [rule]}, {"id": "b", "text": "Raw text."}], teacher
    )
    assert teacher.scheme.labels == {"duty": ("subject", "condition", "action")}
    assert sorted(-1 if found is None else len(found) for found in offered.values()) == [-1, 0, 0, 0, 1]
    ((passage, (finding,)),) = (both for both in offered.items() if both[1])
    assert {name: passage.text[slice(*spans[0])] for name, spans in finding.roles} == {
        "action": "2 must pay",
        "subject": "Owner 2",
    }


def test_every_step_is_undone(path):
    session, seen = start(path), []
    steps = [("edit", {"findings": [asdict(DUTY)]}), ("finish", {}), ("skip", {}), ("add", {"name": "ban"})]
    for do, details in [*steps, ("rename", {"label": "duty", "name": "Right"}), ("reopen", {"key": card(0).key})]:
        seen.append((session.work, path.read_text()))
        act(session, do, **details)
    assert list(session.work.scheme.labels) == ["right", "ban"] and '"duty"' not in path.read_text()
    while seen:
        act(session, "undo")
        assert (session.work, path.read_text()) == seen.pop()


def test_the_same_command_continues_after_a_renaming(path):
    session = start(path)
    accept_and_finish(session)
    act(session, "rename", label="duty", name="obligation")
    again = start(path)
    assert list(again.work.scheme.labels) == ["obligation", "right"]
    assert again.by_present_name({"duty": ["must"]}) == {"obligation": ["must"]}
    assert act(again, "skip")["passage"]["findings"][0]["label"] == "obligation"


def test_a_reopened_passage_stays_in_the_file_and_the_draft_waits(path):
    session = start(path)
    accept_and_finish(session)
    draft, saved = act(session, "edit", findings=[])["passage"], path.read_text()
    doubt = replace(DUTY, label="right", status="suggested")
    session.advice = replace(session.advice, disputes={card(0).key: [doubt]})
    state = act(session, "reopen", key=card(0).key)
    assert state["finished"][0]["disputed"] and [found["label"] for found in state["passage"]["findings"]] == [
        "right",
        "duty",
    ]
    act(session, "edit", findings=[asdict(replace(doubt, status="rejected")), asdict(DUTY)])
    assert path.read_text() == saved
    state = act(session, "finish")
    assert state["passage"] == draft and not state["finished"][0]["disputed"]


def test_edits_by_another_program_are_kept(path):
    session = start(path)
    accept_and_finish(session)
    record = json.loads(path.read_text())
    record["checked"], record["relations"][0]["note"] = True, "see clause 4"
    path.write_text(json.dumps(record) + "\r\n\r\n", encoding="utf-8-sig")
    with pytest.raises(DiscsemiError, match="another tab or program"):
        act(session, "skip")
    accept_and_finish(session)
    act(session, "rename", label="duty", name="obligation")
    first, _ = map(json.loads, path.read_text().splitlines())
    assert first["relations"][0]["source"] == "person"
    assert first["checked"] and first["relations"][0].items() >= {"note": "see clause 4", "label": "obligation"}.items()


@pytest.mark.parametrize(
    ("line", "problem"),
    [('{"text": "Mine."}', "not written by"), ('{"text": "Cut', "not JSON"), ('{"labelling": 1}', "damaged")],
)
def test_another_file_is_left_alone(path, line, problem):
    path.write_text(line)
    with pytest.raises(DiscsemiError, match=f"labels.jsonl, line 1.*{problem}"):
        start(path)
    assert path.read_text() == line


def test_one_run_at_a_time(path):
    with Storage(path).locked(), pytest.raises(DiscsemiError, match="another run"), Storage(path).locked():
        pass


@pytest.mark.parametrize("name", ["", "none", "a;b", "x" * 61, "\x1b[2J"])
def test_a_name_that_train_would_misread_is_refused(path, name):
    with pytest.raises(DiscsemiError, match="A label has"):
        act(start(path), "add", name=name)


def test_the_server_answers_only_its_own_page(path):
    session = start(path)
    client, step = make_app(session, "key").test_client(), {"do": "skip", "revision": session.revision}
    assert client.get("/key/state").json["passage"]["document"] == "a.txt"
    assert [client.get(address).status_code for address in ("/", "/state", "/kez/state", "/é/")] == [403] * 4
    assert client.get("/key/state", headers={"Host": "elsewhere.example"}).status_code == 400
    assert client.post("/key/step", json=step, headers={"Origin": "http://localhost:9"}).status_code == 403
    assert client.post("/key/step", data=json.dumps(step), content_type="text/plain").status_code == 415
    slips = [replace(DUTY, roles=roles) for roles in [(), (("head", ((13, 99),)),), (("head", YOU + IF),)]]
    for finding in [{}, *map(asdict, slips), asdict(replace(DUTY, label="other"))]:
        assert client.post("/key/step", json=step | {"do": "edit", "findings": [finding]}).status_code == 400
    assert not session.work.skipped and not session.history
    assert [client.post("/key/step", json=step).status_code for _ in range(2)] == [200, 409]


def test_the_estimate_counts_random_passages_alone():
    wrong = replace(DUTY, label="right")
    predictions = [(DUTY,)] * 12 + [(wrong,)] * 3 + [()] * 5
    cards = [card(i, DUTY, prediction=Prediction(50, found, ())) for i, found in enumerate(predictions)]
    found = estimate([*cards, card(99, DUTY, wrong)])
    assert (found["passages"], found["precision"]["value"], found["recall"]["value"]) == (20, 0.8, 0.6)
    assert found["recall"]["low"] < 0.45 and found["recall"]["high"] > 0.75
    assert found["gain"]["value"] == pytest.approx(24 / 35, abs=1e-3) and found["pays"] is True
    level, useless = (
        [card(i, DUTY, prediction=Prediction(50, both, both)) for i in range(20)] for both in [(DUTY,), ()]
    )
    assert estimate(level)["pays"] is False and estimate(useless)["pays"] is None and estimate(cards[:4]) is None


def test_a_lead_in_stays_with_its_list():
    prose = "The harbour is open. " * 20
    rule = f"{prose}You must:\n\n(a) pay; and\n\n(b) leave."
    passages = list(cut(Passage("a", f"# Rules\n\n{prose}\n\n{rule}\n\n```\ncode\n```\n\n{prose}".strip())))
    assert [passage.text.strip() for passage in passages] == [f"# Rules\n\n{prose}".strip(), rule, prose.strip()]


def test_so_it_does_in_a_long_document():
    text = "".join(f"{f'Berth {i} is open. ' * 20}You must:\n\n(a) pay; and\n\n(b) leave.\n\n" for i in range(60))
    *_, passages = run._samples([{"id": "a", "text": text}], FileTeacher(None))
    assert len(passages) == 60 and all(text.startswith(p.text, p.start) and p.text.endswith("leave.") for p in passages)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["We pay. ", "and so on ", "支付。"]), st.integers(2, 400)), max_size=4))
def test_passages_cover_the_prose_and_are_short(paragraphs):
    text = "\n\n".join(piece * count for piece, count in paragraphs)
    passages = list(cut(Passage("a", text)))
    assert all(text.startswith(passage.text, passage.start) for passage in passages)
    lengths = [len(words_of(passage.text)) for passage in passages]
    assert sum(lengths) == len(words_of(text)) and max(lengths, default=0) <= MOST + WHOLE
