"""What the views show of a document: its text as it is, its name and its pages."""

import pytest

from spacy_discsemi import formats, records, render
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.formats.documents.jsonl import to_record
from spacy_discsemi.views.terminal import show_doc


def views(doc):
    view = render(doc)
    drawn = [text.replace("&gt;", ">") for text in (view.html.partition("<main>")[2], view.svg)]
    return [*drawn, "\n".join(map(str, show_doc(doc, 130)))]


def one_unit(blank, text, start=0):
    doc = blank(text)
    ann.set_edus(doc, [(start, len(text))])
    return doc


def test_a_sign_at_the_start_of_a_line_is_shown(blank):
    doc = one_unit(blank, "Call us if the temperature is\n>38.5 degrees for two days.")
    assert all(">38.5" in shown.replace('">38.5', "") for shown in views(doc))


def test_the_markers_of_a_quoted_block_are_not(blank):
    doc = one_unit(blank, "> Call us if the level is\n> high for two days.", 2)
    assert all("level is high for" in shown for shown in views(doc))


def test_signs_in_no_unit_are_drawn(blank):
    doc = blank("We left.\n\n❌ $")
    ann.set_edus(doc, [(0, 8)])
    assert all("❌ $" in shown for shown in views(doc)[:2])


def test_a_page_does_not_hold_a_documents_other_keys(nlp):
    doc = nlp("We left because it rained.")
    ann.store(doc, extra='{"patient": "P-4711"}')
    assert "P-4711" not in render(doc).html


@pytest.mark.parametrize("name", ["/home/kim/secret/a.txt", "C:\\Users\\kim\\secret\\a.txt"])
def test_an_absolute_path_is_not_shown(blank, name):
    doc = one_unit(blank, "We left.")
    ann.store(doc, id=name)
    assert all("a.txt" in shown and "secret" not in shown for shown in (render(doc).html, render(doc).svg))


@pytest.mark.parametrize("name", ["a.jsonl", "a.spacy"])
def test_each_relation_knows_its_page(nlp, tmp_path, name):
    doc = nlp("We left because it rained.\n\nIf it snows, we stay.")
    assert doc._.relations[0].page is None and records(doc)[0]["page"] is None
    ann.store(doc, pages=[0, 28, 28])  # the second page is blank
    formats.write([doc], tmp_path / name)
    (doc,) = formats.read(tmp_path / name, nlp)
    pages = [1 if r.arg1.start_char < 28 else 3 for r in doc._.relations]
    assert set(pages) == {1, 3} and [r.page for r in doc._.relations] == pages
    assert [row["page"] for row in records(doc)] == [r["page"] for r in to_record(doc)["relations"]] == pages
    html, svg, terminal = views(doc)
    assert "p. 3" in html and "p. 3" in svg and "Page 3" in terminal
