import random
import shlex

import pytest
import srsly
from convert_gum import is_open, read_document
from editing import Edit, edited
from listing import with_lists
from roughening import roughen
from unquote import unquoted

from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.doc import trees
from spacy_discsemi.doc.trees import Link
from spacy_discsemi.layout import outline
from spacy_discsemi.store import store, stored


def texts(doc):
    return [outline(doc).text[start:end] for start, end in ann.edu_offsets(doc)]


@pytest.fixture
def rule(blank):
    doc = blank("If it rains, you must close the door, or call us. Thanks.")
    doc._.edus = [(0, 12), (13, 37), (38, 49), (50, 57)]
    links = [Link(1, "contingency-condition", False, 2), None, Link(1, "joint-disjunction", True, 1)]
    trees.set_links(doc, [*links, Link(1, "organization-phatic", False, 3)])
    store(doc, sentence_starts=[0, 50])
    return doc


def test_annotations_follow_edits(blank, rule):
    doc = edited(
        blank, rule, [Edit(0, 0, "- ", False), Edit(48, 49, " 🙂"), Edit(57, 57, "3"), Edit(12, 13, "\n\n", False)]
    )
    assert texts(doc) == ["If it rains,", "you must close the door,", "or call us 🙂", "Thanks.3"]
    assert [doc.text[start:][:2] for start in stored(doc)["sentence_starts"]] == ["If", "Th"]
    assert doc._.relations[0].arg2.text == "you must close the door,"


def test_a_coordination_becomes_a_list_under_its_lead_in(blank, rule):
    shapes = set()
    for seed in range(20):
        doc = with_lists(blank, rule, random.Random(seed))
        if doc is not rule:
            condition, lead, first, second, _ = (text.replace(";", ",").rstrip(":") for text in texts(doc))
            assert (condition, lead, first, second) == ("If it rains,", "you must", "close the door, or", "call us.")
            assert doc._.relations[0].arg2.text.startswith("you must")
            shapes.add(("\n" in doc.text, len(doc._.relations)))
    assert shapes == {(False, 3), (True, 4)}


@pytest.mark.parametrize("seed", range(12))
def test_roughening_keeps_the_tree_and_its_units_at_words(blank, tiny_gum, seed):
    doc = read_document(tiny_gum, "GUM_whow_bread", blank)
    rough = roughen(blank, doc, random.Random(seed))
    assert {r.label for r in doc._.relations} <= {r.label for r in rough._.relations}
    assert trees.get_links(rough).count(None) == 1
    assert set(stored(rough)["sentence_starts"]) <= {start for start, _ in ann.edu_offsets(rough)}
    assert {text[:2] for text in texts(doc) if text[0].isupper()} <= {text[:2] for text in texts(rough)}


def test_restricted_documents_are_not_open():
    assert list(filter(is_open, ["GUM_court_carpet", "GUM_court_loan", "GUM_whow_bread"])) == ["GUM_court_loan"]


def test_the_workflows_give_the_same_arguments_on_windows(root):
    for command in srsly.read_yaml(root / "project.yml")["commands"]:
        for line in (line.replace("${vars.work}", "My Work") for line in command["script"]):
            assert line.startswith("python scripts/unquote.py ")
            assert list(map(unquoted, shlex.split(line, posix=False))) == shlex.split(line)
