"""A stored labelling session goes on where it ended, through the real command."""

import json
import shutil
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import spacy_discsemi
from spacy_discsemi import formats

SKIPPED = ["p29", "p36", "p47", "p49", "p50", "p57", "p58"]
OPEN, UNSEEN = "p22", "new"


class Page:
    """The two calls that the page makes."""

    def __init__(self, address):
        self.address = address
        self.open = build_opener(ProxyHandler({})).open

    def state(self):
        """Once the finder has caught up."""
        while True:
            with self.open(self.address + "state") as response:
                state = json.load(response)
            if not state["waiting"]:
                return state
            time.sleep(0.1)

    def step(self, do, **details):
        body = json.dumps({"do": do, "revision": self.state()["revision"], **details}).encode()
        self.open(Request(self.address + "step", body, {"Content-Type": "application/json"})).close()
        return self.state()


@pytest.fixture
def labels(fixtures, tmp_path):
    return shutil.copytree(fixtures / "format-2/session", tmp_path / "session") / "labels.jsonl"


@pytest.fixture
def page(fixtures, labels, read_records):
    """The first command again, with the label that was renamed since. Of the untouched passages, one is left."""
    touched = {*SKIPPED, OPEN, *(record["labelling"]["document"] for record in read_records(labels))}
    texts = [record for record in read_records(fixtures / "format-2/texts.jsonl") if record["id"] in touched]
    texts.append({"id": UNSEEN, "text": "If the lamp is out, you must tell the watch. The watch sleeps by day."})
    labels.with_name("texts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in texts))
    options = ["-o", labels.name, "--labels", "duty,permission,advice", "--no-browser"]
    command = [sys.executable, "-m", "spacy_discsemi", "label", "texts.jsonl", *options]
    with subprocess.Popen(command, cwd=labels.parent, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Page(process.stdout.readline().strip())
        finally:
            process.kill()


def statuses(state):
    return {found["label"]: found["status"] for found in state["passage"]["findings"]}


def marked(doc):
    return [(r.label, r.head, r.arg1.text, r.arg2.text) for r in doc._.relations]


def as_marked(record):
    return [(r["label"], r["head"], r["arg1"]["text"], r["arg2"]["text"]) for r in record["relations"]]


def test_the_session_resumes_with_its_work(fixtures, page, labels, blank, read_records):
    state = page.state()
    counts = {label["name"]: label["count"] for label in state["labels"]}
    assert counts == {"obligation": 10, "permission": 14, "advice": 8, "ban": 0}
    assert len(state["finished"]) == 21
    assert state["passage"]["document"] == OPEN
    assert statuses(state) == {"obligation": "accepted", "permission": "rejected"}

    estimate = state["estimate"]  # from the stored predictions: 17 of 18 were right
    assert (estimate["passages"], estimate["findings"]) == (11, 18)
    assert [estimate[name]["value"] for name in ("precision", "recall")] == pytest.approx([17 / 18] * 2, abs=1e-3)

    state = page.step("finish")
    assert state["passage"]["document"] == UNSEEN
    assert page.step("skip")["passage"] is None
    assert state["estimate"] == estimate

    reopened = page.step("reopen", key=state["finished"][-1]["key"])
    assert statuses(reopened).items() >= {"advice": "accepted", "permission": "rejected"}.items()

    *earlier, latest = map(marked, formats.read(labels, blank))
    assert earlier == list(map(as_marked, read_records(fixtures / "format-2/session/labels.jsonl")))
    assert latest == [("obligation", "arg2", "When the berth is free", "the crew must move the boat")]


def test_its_labels_train(labels):
    nlp = spacy_discsemi.train(labels, base="en")
    assert marked(nlp("The harbour is small. When the pump fails, owners may use the slipway.")) == [
        ("permission", "arg2", "When the pump fails", "owners may use the slipway")
    ]
