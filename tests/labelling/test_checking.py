"""A random sample of whole documents, without a browser."""

import json

import pytest

from spacy_discsemi import DiscsemiError, count
from spacy_discsemi.formats.samples import chosen_by, draw
from spacy_discsemi.labelling.checking import open_sample
from spacy_discsemi.labelling.session import Session
from spacy_discsemi.labelling.storage import Storage

TEXT = "  # Report\r\n\r\nThe ladder slipped. \x07He fell. 🔑\n"


def report(name, label="slip", text=TEXT, scheme="falls"):
    finding = {"scheme": scheme, "label": label, "score": 0.7, "source": "model", "roles": {"cause": "ladder slipped"}}
    return {"id": name, "text": text, "findings": [finding] if label else []}


@pytest.fixture
def check(tmp_path):
    def run(records, size, only=None):
        (tmp_path / "found.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        session = Session(Storage(tmp_path / "sample.jsonl"), (), {}, is_sample=True)
        open_sample(session, tmp_path / "found.jsonl", size, only, None)
        return session

    return run


def act(session, do, **details):
    session.act({"do": do, "revision": session.state()["revision"], **details})


def confirm(session, documents):
    for _ in range(documents):
        act(session, "edit", findings=[f | {"status": "accepted"} for f in session.state()["passage"]["findings"]])
        act(session, "finish")


def lines(session):
    return [json.loads(line) for line in session.storage.path.read_text(encoding="utf-8").splitlines()]


def test_the_file_is_always_the_start_of_the_draw(check, tmp_path):
    reports = [report(number) for number in range(40)]
    session = check(reports, 3)
    confirm(session, 2)
    for do, problem in [("skip", "would bias the sample"), ("finish", "Accept or reject")]:
        with pytest.raises(DiscsemiError, match=problem):
            act(session, do)
    assert len(lines(session)) == 2
    session = check(reports[::-1], 5)
    confirm(session, 3)
    assert session.state()["passage"] is None
    assert [line["id"] for line in lines(session)] == [record["id"] for record in draw(tmp_path / "found.jsonl", 5)]
    assert {(line["text"], chosen_by(line), line["findings"][0]["source"]) for line in lines(session)} == {
        (TEXT, "lot", "person")
    }


def test_a_document_without_findings_or_words_counts_too(check):
    session = check([report("a"), report("b", None), report("c", None, ""), report("d", None, "Er fiel hin.")], 9)
    confirm(session, 4)
    assert sorted(line["id"] for line in lines(session) if line.get("relations") == []) == ["b", "c", "d"]


def test_count_reads_what_was_checked(check, tmp_path):
    pair = report("c", "trip")
    pair["findings"][0]["roles"] |= {"effect": "He fell"}
    session = check([report("a"), report("b", None), pair, report("d")], 4)
    confirm(session, 4)
    rows = count(tmp_path / "found.jsonl", checked=session.storage.path)
    assert [(row["label"], row["share"]) for row in rows] == [("slip", 0.5), ("trip", 0.25)]


def test_every_label_of_the_file_can_be_given(check):
    session = check([report(number, f"cause {number}") for number in range(10)], 1)
    assert [(label["name"], label["roles"]) for label in session.state()["labels"]] == [
        (f"cause {number}", ("cause",)) for number in range(10)
    ]


def test_one_scheme_is_checked(check):
    reports = [report("a"), report("b", "trip", scheme="other")]
    with pytest.raises(DiscsemiError, match="Choose one with --only"):
        check(reports, 2)
    assert list(check(reports, 2, "other").work.scheme.labels) == ["trip"]


def test_a_sample_is_not_mixed_with_other_documents(check):
    session = check([report("a")], 1)
    confirm(session, 1)
    for other in (report("b"), report("a", text=TEXT + "He got up.")):
        with pytest.raises(DiscsemiError, match=r"not among the 1 drawn .*: 'a'"):
            check([other], 1)
    with pytest.raises(DiscsemiError, match="holds a random sample"):
        Session(session.storage, ["slip"], {})
    session.storage.path.write_text(json.dumps(lines(session)[0] | {"chosen_by": "page"}))
    with pytest.raises(DiscsemiError, match="holds passages that the page chose"):
        check([report("a")], 1)
