"""The viewer in a real browser, and the picture."""

import csv
from xml.dom import minidom

import pytest

from spacy_discsemi import DiscsemiError, Relation, Unit, formats
from spacy_discsemi.doc.annotations import store
from spacy_discsemi.views.colours import COLOURS
from spacy_discsemi.views.page import render

HOSTILE = '</script><img/src=x onerror="document.title=1">{{7*7}}&amp;]]>\x01'


@pytest.fixture
def hostile(blank):
    doc = blank(f"{HOSTILE} because {'w' * 300}")
    doc._.edus = [(0, len(HOSTILE)), (len(HOSTILE) + 1, len(doc.text))]
    doc._.relations = [Relation(*doc._.edus, HOSTILE, "rst", 0.4, "arg1", "arg1", marker=doc[-2:-1])]
    store(doc, id=HOSTILE)
    return doc


def test_hostile_text_stays_text(show, hostile, blank):
    page, shown = show(hostile, blank("")), HOSTILE.replace("\x01", "\ufffd")
    assert page.locator("img").count() == 0 and page.title() == "Discourse analysis"
    words = shown.replace("&amp;", "&")  # in a document's text, an entity is markup
    assert [page.locator(part).first.inner_text() for part in (".text", "#tree h2", ".note b")] == [words, shown, shown]
    page.click("#show-sentences")
    assert [page.inner_text(".finding .side"), page.inner_text(".finding .label")] == [words, shown]
    assert page.locator("img").count() == 0
    page.click("#show-text")
    assert page.locator(".text mark").inner_text() == "because"
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("scroller.scrollWidth") <= 320


def test_filters_and_documents(show, gold, hostile):
    page = show(gold[1], hostile)
    assert page.inner_text("#status") == "8 of 8 relations, in 2 of 2 documents"
    page.select_option("#document", index=1)
    assert page.inner_text("#status") == "7 of 7 relations in this document"
    assert page.locator(".arc:visible").count() == 8
    assert sum(map(int, page.locator(".choices small").all_text_contents())) == 7
    page.click("summary")
    page.click("#none")
    page.check("input[value=causal-cause]")
    assert page.locator(".note:visible").all_inner_texts() == ["causal-cause ↑2"]
    assert page.locator(".arc:visible").count() == 1
    page.check("#only")
    assert page.locator(".text:visible").all_inner_texts() == ["The ferry stayed in port", "because the wind rose."]
    page.click("summary")
    page.click("#all")
    page.select_option("#document", index=0)
    page.locator("#score").fill("0.5")
    page.reload()
    assert page.inner_text("#status") == "7 of 8 relations, in 1 of 2 documents"
    assert page.locator("h2:visible").count() == 1 and page.is_checked("#only")


def test_by_keyboard(show, gold, hostile):
    page = show(gold[1], hostile)
    page.focus("#score")
    for key in ["ArrowRight"] + ["ArrowDown"] * 4:
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("aria-label") == "elaboration-attribute satellite of unit 4"
    page.keyboard.press("Enter")
    assert page.locator(":focus .number").inner_text() == "4" and page.input_value("#score") == "0.05"


@pytest.mark.parametrize("width", [320, 1200])
def test_a_long_document_fits_and_its_arcs_meet_their_rows(show, nlp, root, width):
    page = show(nlp("\n\n".join([(root / "assets/examples/ferry.md").read_text()] * 28)))
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("scroller.scrollWidth") <= width
    assert page.locator(".text").first.bounding_box()["width"] > width * 0.4
    misses = page.locator(".note").evaluate_all("""notes => notes.map(note => {
        const box = element => element.getBoundingClientRect();
        const arc = box(document.getElementById(note.dataset.arc));
        const rows = [note.closest(".row"), document.querySelector(note.hash)].map(row => box(row).top + 16);
        return Math.max(Math.abs(arc.top - Math.min(...rows)), Math.abs(arc.bottom - Math.max(...rows)));
    })""")
    assert len(misses) > 200 and max(misses) < 10


@pytest.fixture
def rules(blank):
    """Two documents with a finder's results. An emoji comes first, which JavaScript counts as two."""

    def finding(doc, dependent, head, label, score):
        units = [Unit(doc, ((doc.text.index(t), doc.text.index(t) + len(t)),)) for t in (dependent, head)]
        return Relation(*units, label, "custom", score, "arg2", sides=("trigger", "duty"))

    lease = blank("🔑 Keys are yours.\n\nAs a rule, if you leave early, you must pay, unless we agree. Thank you.")
    lease._.relations = [finding(lease, "if you leave early", "you must pay", "obligation", 0.496)]
    terms = blank("=1+1 is text when you ask, you may copy it.")
    terms._.relations = [finding(terms, "=1+1 is text when you ask", "you may copy it", "permission", 0.3)]
    store(lease, id="lease.txt")
    return lease, terms


def test_findings_are_listed_in_their_sentences(show, rules):
    page = show(*rules)
    assert page.inner_text("#status") == "2 of 2 findings, in 2 of 2 documents"
    first = page.locator(".finding").first
    assert first.locator(".quoted").inner_text() == "As a rule, if you leave early, you must pay, unless we agree."
    assert first.locator(".side").all_inner_texts() == ["if you leave early", "you must pay"]
    assert first.locator(".head").get_attribute("data-role") == "duty"
    assert first.locator(".about > *").all_inner_texts() == ["obligation", "0.50", "lease.txt, line 3"]
    colours = page.locator(".finding .label").evaluate_all("labels => labels.map(b => getComputedStyle(b).color)")
    assert len(set(colours)) == 2
    page.locator("#score").fill("0.5")
    assert page.locator(".finding .label").all_inner_texts() == ["obligation"]
    first.locator("a").click()
    assert page.locator("#prose .lit").all_inner_texts() == ["if you leave early", "you must pay"]
    page.go_back()
    assert page.locator(":focus").inner_text() == "lease.txt, line 3"


def test_the_filtered_list_is_exported(show, rules, pytestconfig):
    if pytestconfig.getoption("firefox"):
        pytest.skip("the driver reports no downloads from Firefox")
    page = show(*rules)
    page.fill("#search", "COPY ask")
    with page.expect_download() as download:
        page.click("#export")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["label"], row["score"], row["duty"]) == ("permission", "0.3", "you may copy it")
    assert row["trigger"] == "'=1+1 is text when you ask" and row["duty_spans"] == "[[27, 42]]"


def test_hiding_keeps_whole_sentences_and_the_place(show, nlp):
    sentence = "If the wind rises, the ferry, which is old, stays in port because the captain is careful."
    page = show(nlp("\n\n".join([f"{sentence} Tickets are sold on board."] * 40)))
    page.fill("#search", "captain")
    page.locator("#score").fill("0.6")
    page.check("#only")
    assert " ".join(page.locator(".text:visible").all_inner_texts()).count(sentence) == 40
    assert page.locator(".apart:visible").count() >= 40 and page.locator(".row:not(:visible)").count() > 0
    note = page.locator(".note:visible").nth(30)
    note.focus()
    page.wait_for_selector(".lit")
    before = note.bounding_box()["y"]
    box = page.locator("#only").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)  # `uncheck` would scroll first
    assert not page.is_checked("#only") and abs(note.bounding_box()["y"] - before) < 40


def test_a_long_link_is_followed_and_back(show, blank):
    lines = ["The ferry", "which is old", "stayed in port", *(f"Line {i}" for i in range(80)), "That was wise"]
    doc = blank("\n\n".join(lines))
    doc._.edus = edus = [(doc.text.index(line), doc.text.index(line) + len(line)) for line in lines]
    head, comment = Unit(doc, (edus[0], edus[2])), Unit(doc, (edus[-1],))
    doc._.relations = [Relation(head, comment, "evaluation-comment", head="arg1", nuclearity="arg1")]
    page = show(doc)
    page.focus("#d1n0")
    page.wait_for_selector(".lit")
    assert page.inner_text("#peek") == "1. The ferry 3. stayed in port"
    assert page.locator("#foot").bounding_box()["y"] >= page.locator("#scroller").bounding_box()["height"]
    page.click("#d1n0")
    page.mouse.move(300, 400)
    assert page.locator(".row.lit .number").all_inner_texts() == ["1", "3", "84"]
    assert page.inner_text("#peek") == "84. That was wise"
    page.click("#back")
    page.wait_for_selector("#d1n0:focus")
    assert 0 < page.locator("#d1n0").bounding_box()["y"] < page.viewport_size["height"]


@pytest.fixture
def two_schemes(nlp):
    doc = nlp("مرحبا is how the crew greets you when you board, although few of them speak Arabic.")
    return nlp.get_pipe("pdtb")(doc)


def test_two_schemes_have_arcs_of_their_own(show, two_schemes):
    page = show(two_schemes)
    boxes = [tuple(arc.bounding_box().values()) for arc in page.locator(".arc").all()]
    assert page.locator(".arc.later").count() > 0 and len(set(boxes)) == len(boxes)
    assert {text.get_attribute("dir") for text in page.locator(".text").all()} == {"ltr"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_accessibility(show, two_schemes, rules, violations, scheme):
    page = show(two_schemes, *rules)
    page.emulate_media(color_scheme=scheme)
    assert violations(page) == []
    page.select_option("#scheme", label="Parser's links")
    page.click("#show-text")
    page.locator("#score").fill("0.45")
    page.locator(".note:visible").first.focus()
    page.click("summary")
    assert violations(page) == []


def test_every_colour_can_be_read():
    def luminance(colour):
        channels = [int(colour[i : i + 2], 16) / 255 for i in (1, 3, 5)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for light, dark in COLOURS.values():  # on a row that is lit
        assert min(luminance("#eaf2ff") / luminance(light), luminance(dark) / luminance("#1f3048")) >= 4.5


def test_in_a_notebook(show, gold):
    page = show()
    page.goto("about:blank")
    page.set_content(render(gold[1])._repr_html_())
    assert page.frame_locator("iframe").locator("#status").inner_text() == "7 of 7 relations"


def test_the_picture(gold, hostile, blank, tiny_gum):
    def words(doc):
        texts = minidom.parseString(render(doc).svg).getElementsByTagName("text")
        return " ".join(text.toxml() for text in texts)

    assert "because the wind rose." in words(gold[1]) and "causal-cause" in words(gold[1])
    assert "&lt;/script&gt;" in words(hostile) and words(blank("")) == ""
    (without_edus,) = formats.read(tiny_gum / "rst/gdtb/disrpt/GUM_news_bridge.rels", blank)
    assert "contingency.condition" in words(without_edus)
    with pytest.raises(DiscsemiError, match="one document"):
        _ = render(gold).svg
