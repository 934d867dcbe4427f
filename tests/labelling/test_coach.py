"""Where suggestions come from, and which passages come first."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import spacy_discsemi
from spacy_discsemi.labelling.cards import ACCEPTED, SUGGESTED, Card, CardFinding
from spacy_discsemi.labelling.coach import Coach
from spacy_discsemi.labelling.scheme import Scheme
from spacy_discsemi.labelling.student import Student
from spacy_discsemi.training.raw import Passage

DEEDS = ["call the office", "slow down", "wear a jacket", "show a light", "wait outside", "pay the fee"]
PEOPLE = ["the crew", "each owner", "a visitor", "the pilot"]
PASSAGES = [Passage("a", f"If fog comes, {who} must {deed}.") for who in PEOPLE for deed in DEEDS]


def rule(passage, label="obligation", status=ACCEPTED):
    modal = passage.text.index("must")
    roles = {"action": (modal, len(passage.text) - 1), "subject": (14, modal - 1), "condition": (0, 12)}
    return CardFinding(label, tuple((name, (span,)) for name, span in roles.items()), status=status)


def suggested(cards):
    return {finding.label for card in cards for finding in card.findings}


@pytest.fixture(scope="module")
def coach():
    return Coach("rules", None)


def test_a_finder_suggests_at_once_and_gives_way_only_to_a_better_one(coach):
    scheme = coach.known.with_name("obligation", "duty").with_labels(["drill"])
    assert scheme.roles_of("drill") == ("subject", "condition", "exception", "deadline", "action")
    coach.offer(dict.fromkeys(PASSAGES), {})
    first = coach.advise([], (), scheme, {})
    assert first.learned == 0 and suggested(first.chosen) == {"duty"}

    def after(labels):
        finished = [Card(p, (), (rule(p, label),)) for p, label in zip(PASSAGES, labels, strict=False)]
        return coach.advise(finished, (), scheme, {})

    assert after(["duty"] * 16).learned == 0
    later = after(["duty"] * 15 + ["drill"])
    assert later.learned == 16 and suggested(later.chosen + later.random) == {"duty"}


def test_a_finder_that_does_better_on_the_later_labels_takes_over(coach, monkeypatch):
    def unconditional(text):
        finding = rule(Passage("a", text))
        return replace(finding, roles=finding.roles[:2])

    apt = SimpleNamespace(predict=lambda docs, threshold: [[unconditional(doc.text).on(doc)] for doc in docs])
    monkeypatch.setattr(coach.school, "teach", lambda examples, *_: Student(apt, 0.5, len(examples)))
    coach.offer(dict.fromkeys(PASSAGES), {})
    finished = [Card(passage, (), (unconditional(passage.text),)) for passage in PASSAGES[:20]]
    advice = coach.advise(finished, (), coach.known, {})
    shapes = {finding.names for card in advice.chosen + advice.random for finding in card.findings}
    assert (advice.learned, shapes) == (20, {("action", "subject")})


def test_passages_come_first_where_teacher_and_student_disagree(coach):
    coach.offer(dict.fromkeys(PASSAGES), {})
    taught = {card.passage: card.findings for card in coach.advise([], (), coach.known, {}).chosen}
    *_, missed, mislabelled = taught
    taught |= {missed: [], mislabelled: [rule(mislabelled, "permission", SUGGESTED)]}
    coach.offer(taught, {})
    first, second, *_ = coach.advise([], (), coach.known, {}).chosen
    assert (first.passage, suggested([first])) == (mislabelled, {"permission", "obligation"})
    assert (second.passage, suggested([second])) == (missed, {"obligation"})


def test_labelling_goes_on_where_no_finder_can_learn():
    coach, scheme = Coach("none", None), Scheme({"obligation": ("subject", "condition", "action")})
    coach.offer(dict.fromkeys(PASSAGES), {})
    finished = [Card(passage, (), (rule(passage),)) for passage in PASSAGES[:8]]
    advice = coach.advise(finished, (), scheme, {"obligation": ["must"]})
    assert "cannot learn" in advice.problem and suggested(advice.chosen + advice.random) == {"obligation"}


def test_a_saved_linear_finder_suggests(tmp_path):
    pairs = [{"label": "duty", "roles": {"deed": p.text[14:-1], "trigger": p.text[:12]}} for p in PASSAGES]
    examples = [{"text": passage.text, "findings": [pair]} for passage, pair in zip(PASSAGES, pairs, strict=True)]
    spacy_discsemi.train(examples, base="none").to_disk(tmp_path)
    coach = Coach(str(tmp_path), None)
    assert coach.known.labels == {"duty": ("trigger", "deed")}
    coach.offer(dict.fromkeys(PASSAGES), {})
    assert suggested(coach.advise([], (), coach.known, {}).chosen) == {"duty"}
    assert "duty" not in suggested(coach.advise([], (), replace(coach.known, labels={"ban": ()}), {}).chosen)
