"""The viewer in a real browser, and the picture."""

import shutil
from xml.dom import minidom

import pytest

from spacy_discsemi import DiscsemiError, Relation, formats
from spacy_discsemi.doc.annotations import store
from spacy_discsemi.views.page import render

HOSTILE = '</script><img/src=x onerror="document.title=1">{{7*7}}&amp;]]>\x01'
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page of the documents. It may raise no error and fetch nothing."""
    page, seen = browser.new_page(), []
    page.on("pageerror", lambda error: seen.append(error))
    page.on("console", lambda message: seen.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or seen.append(request.url))

    def open_page(*docs):
        formats.write(docs, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_page
    page.close()
    assert seen == []


@pytest.fixture
def hostile(blank):
    doc = blank(f"{HOSTILE} because {'w' * 300}")
    doc._.edus = [(0, len(HOSTILE)), (len(HOSTILE) + 1, len(doc.text))]
    doc._.relations = [Relation(*doc._.edus, HOSTILE, HOSTILE, 0.4, "arg1", "arg1", marker=doc[-2:-1])]
    store(doc, id=HOSTILE)
    return doc


def test_hostile_text_stays_text(show, hostile, blank):
    page, shown = show(hostile, blank("")), HOSTILE.replace("\x01", "\ufffd")
    assert page.locator("img").count() == 0 and page.title() == "Discourse analysis"
    assert [page.locator(part).first.inner_text() for part in (".text", "h1", ".note b")] == [shown] * 3
    assert page.locator(".text mark").inner_text() == "because"
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_filters_and_documents(show, gold, hostile):
    page = show(gold[1], hostile)
    assert page.inner_text("#status") == "7 of 7 relations" and page.locator(".arc:visible").count() == 8
    page.click("summary")
    page.click("#none")
    page.check("input[value=causal-cause]")
    assert page.locator(".note:visible").all_inner_texts() == ["causal-cause ↑2"]
    assert page.locator(".arc:visible").count() == 1
    page.check("#only")
    assert page.locator(".text:visible").all_inner_texts() == ["The ferry stayed in port", "because the wind rose."]
    page.click("summary")
    page.click("#all")
    page.select_option("#document", index=2)
    page.locator("#score").fill("0.5")
    assert page.inner_text("#status") == "7 of 8 relations"


def test_by_keyboard(show, gold):
    page = show(gold[1])
    for key in ["Tab"] * 4 + ["ArrowDown"] * 3:
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("aria-label") == "elaboration-attribute satellite of unit 4"
    page.keyboard.press("Enter")
    assert page.locator(":focus").inner_text() == "elaboration-additional ↑2"
    page.wait_for_selector("#d1r1.lit")


@pytest.mark.parametrize("width", [320, 1200])
def test_a_long_document_fits_and_its_arcs_meet_their_rows(show, nlp, root, width):
    page = show(nlp("\n\n".join([(root / "assets/examples/ferry.md").read_text()] * 28)))
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".text").first.bounding_box()["width"] > width * 0.4
    misses = page.locator(".note").evaluate_all("""notes => notes.map(note => {
        const box = element => element.getBoundingClientRect();
        const arc = box(document.getElementById(note.dataset.arc));
        const rows = [note.closest(".row"), document.querySelector(note.hash)].map(row => box(row).top + 16);
        return Math.max(Math.abs(arc.top - Math.min(...rows)), Math.abs(arc.bottom - Math.max(...rows)));
    })""")
    assert len(misses) > 200 and max(misses) < 10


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
