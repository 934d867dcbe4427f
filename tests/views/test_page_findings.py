"""Findings with any number of roles on the page and in the picture."""

from xml.dom import minidom

import pytest
import srsly

from spacy_discsemi import Finding, Unit, formats, render
from spacy_discsemi.doc.annotations import store
from spacy_discsemi.doc.findings import tabulate
from spacy_discsemi.views.page import assemble, prepare

TERMS = """# 5\\. Data &amp; *fees*

If it is asked, the **Customer** must pay within ten days
of the `invoice` and may object, when the sum is wrong.

A Subcustomer must sign. The Provider must tell the Customer.

Customer's staff shall not:

- sell the data
- copy the [software](https://example.com/a)
"""
ODD = '</script><img/src=x onerror="document.title=1">{{7*7}}'


def finding(doc, label, scheme="rules", score=1.0, **roles):
    """A role is a quotation, or several."""

    def unit(quotations):
        listed = [quotations] if isinstance(quotations, str) else quotations
        return Unit(doc, tuple((doc.text.index(words), doc.text.index(words) + len(words)) for words in listed))

    return Finding(label, {name: unit(words) for name, words in roles.items()}, scheme, score)


@pytest.fixture
def terms(blank):
    doc, customer = blank(TERMS), "the **Customer**"
    pay, conditions = "must pay within ten days\nof the `invoice`", ["If it is asked", "when the sum is wrong"]
    doc._.findings = [
        finding(doc, "permission", action="may object", subject=customer, condition=conditions),
        finding(doc, "obligation", action=pay, subject=customer, deadline="within ten days"),
        finding(doc, "obligation", action="must sign", subject="A Subcustomer"),
        finding(doc, "obligation", action="must tell the Customer", subject="The Provider"),
        finding(doc, "prohibition", action="copy the [software](https://example.com/a)", subject="Customer's staff"),
    ]
    store(doc, id="terms.md", pages=[0, TERMS.index("A Sub")])
    return doc


def roles_in(part):
    return part.locator(".side").evaluate_all("runs => runs.map(run => [run.dataset.role ?? '', run.textContent])")


def offered(page):
    return page.locator("form [id]:is(select, input, button, details):visible").evaluate_all("a => a.map(c => c.id)")


def test_roles_are_named_where_they_nest_repeat_or_are_shared(show, terms):
    page = show(terms)
    pay, complain = (page.locator(".finding").nth(number) for number in range(2))
    sentence = (
        "If it is asked, the Customer must pay within ten days of the invoice and may object, when the sum is wrong."
    )
    assert pay.locator(".quoted").inner_text() == sentence
    assert pay.locator("a").inner_text() == "5. Data & fees, page 1"
    assert roles_in(pay.locator(".head")) == [["deadline", "within ten days"]]
    assert roles_in(complain) == [
        ["condition", "If it is asked"],
        ["subject", "the Customer"],
        ["action", "may object"],
        ["condition", "when the sum is wrong"],
    ]
    complain.locator("a").click()
    assert page.locator("#prose [data-role=subject]").all_inner_texts().count("the Customer") == 1
    assert page.locator("#prose .lit").count() == 4
    assert page.locator(":focus").get_attribute("data-role") == "permission: action"
    assert not set(page.inner_text("#prose")) & set("#*`\\[]")
    page.click("#back")
    page.wait_for_selector(".finding:nth-child(2) a:focus")


def test_roles_that_cross_or_coincide_keep_the_text_whole(show, blank):
    doc = blank("one two three four five")
    doc._.findings = [finding(doc, "x", "own", a="one two three", b="three four", c="one two three")]
    page = show(doc)
    assert page.inner_text(".quoted") == doc.text
    assert roles_in(page) == [["a", "one two three"], ["c", "one two three"], ["b", "three"], ["", " four"]]


def test_the_table_has_a_column_for_each_role_that_is_filled(show, terms):
    page = show(terms)
    page.click("#show-table")
    titles = ["section", "page", "label", "subject", "action", "condition", "deadline"]
    assert page.locator("thead th").all_text_contents() == titles
    conditions = "If it is asked […] when the sum is wrong"
    cells = ["5. Data & fees", "1", "permission", "the Customer", "may object", conditions, ""]
    assert page.locator("tbody tr:nth-child(2) > *").all_inner_texts() == cells


@pytest.mark.parametrize(("view", "heads"), [("sentences", ".head"), ("table", "td.head"), ("text", ".head")])
def test_all_that_customer_must_do(show, terms, view, heads):
    page = show(terms)
    page.click(f"#show-{view}")
    page.select_option("#role", "subject")
    page.fill("#filler", "customer")
    assert page.inner_text("#status") == "3 of 5 findings"
    page.click("summary")
    page.click("#none")
    page.check("input[value=obligation]")
    page.reload()
    assert page.locator(heads).all_inner_texts() == ["must pay within ten days of the invoice"]
    page.select_option("#role", "action")
    assert page.locator(heads).all_inner_texts() == ["must tell the Customer"]
    page.fill("#filler", "(*")
    assert page.inner_text("#status") == "0 of 5 findings"


def test_the_export_is_the_csv_of_the_same_documents(show, terms, gold, tmp_path, pytestconfig):
    if pytestconfig.getoption("firefox"):
        pytest.skip("the driver reports no downloads from Firefox")
    for doc in (terms, gold[1]):
        page = show(doc)
        page.click("#show-table")
        with page.expect_download() as download:
            page.click("#export")
        formats.write([doc], tmp_path / "table.csv")
        assert download.value.path().read_bytes() == (tmp_path / "table.csv").read_bytes()


def test_only_what_has_something_to_show_is_offered(show, terms, blank):
    views = ["show-sentences", "show-table", "show-text"]
    assert offered(show(terms)) == [*views, "export", "labels", "role", "filler", "search"]
    doc = blank("Nothing follows.")
    tabulate(doc, "causal")
    page = show(doc)
    assert offered(page) == []
    assert page.locator("main > p:visible").inner_text() == "Nothing was found in the scheme causal."
    assert page.inner_text(".text") == "Nothing follows."


def test_each_scheme_has_its_table_and_the_links_come_last(show, gold):
    doc = gold[1].copy()
    doc._.findings = [
        finding(doc, "delay", "causal", effect="The ferry stayed in port", cause="the wind rose"),
        finding(doc, "weather", "topics", unit="the wind"),
    ]
    page = show(doc)
    assert page.inner_text("#status") == "1 of 1 finding"
    page.click("#show-table")
    titles = []
    for name in ("Findings: causal", "Findings: topics", "Parser's links"):
        page.select_option("#scheme", label=name)
        titles.append(page.locator("thead th").all_text_contents())
    assert titles[:2] == [["section", "label", "cause", "effect"], ["section", "label", "unit"]]
    assert titles[2][:4] == ["section", "label", "first", "second"]
    page.click("#show-text")
    assert page.locator(".note[id]:visible").count() == 7


def test_odd_names_stay_text(show, blank):
    doc = blank("You must pay now.")
    roles = {ODD: "must pay", "constructor": "You", "label": "now"}
    doc._.findings = [Finding(ODD, finding(doc, "x", a="You").roles, ODD + "!")]
    doc._.findings += [
        Finding(ODD, {name: finding(doc, "x", a=words).roles["a"] for name, words in roles.items()}, ODD)
    ]
    page = show(doc)
    page.select_option("#scheme", label=f"Findings: {ODD}")
    assert roles_in(page) == [["constructor", "You"], [ODD, "must pay"], ["label", "now"]]
    page.click("#show-table")
    assert page.locator("tbody tr > *").all_inner_texts() == [ODD, "must pay", "You", "now"]
    assert page.locator("img").count() == 0
    assert ODD in minidom.parseString(render(doc).svg).getElementsByTagName("tspan")[0].firstChild.data


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 1200), ("light", 320), ("dark", 320)])
def test_each_view_is_accessible_and_fits(show, terms, violations, scheme, width):
    page = show(terms)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    for step in ("#show-sentences", "#show-table", "tbody a"):
        page.locator(step).first.click()
        assert violations(page) == [] and page.evaluate("scroller.scrollWidth") <= width


def test_the_table_by_keyboard(show, terms):
    page = show(terms)
    page.focus("#show-table")
    for key in ("Enter", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text(":focus") == "may object"


def test_a_page_is_assembled_from_plain_data(terms, nlp, tmp_path):
    narrowed = nlp("If it rains, we stay because the deck is wet. The ferry, which is old, waits.")
    narrowed._.relations = narrowed._.relations[::2]
    docs = [terms, narrowed]
    assemble([srsly.msgpack_loads(srsly.msgpack_dumps(prepare(doc))) for doc in docs], tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == render(docs).html


def test_many_findings_are_drawn_a_page_at_a_time(show, blank):
    doc = blank("".join(f"Firm {number:04} must pay.\n\n" for number in range(1_000)))
    starts = range(0, len(doc.text), 21)
    roles = ({"action": Unit(doc, ((at + 10, at + 18),)), "subject": Unit(doc, ((at, at + 9),))} for at in starts)
    doc._.findings = [Finding("obligation", filled, "rules") for filled in roles]
    page = show(doc)
    page.click("#more")
    assert page.locator(".finding").count() == 400
    page.click(".finding:last-child a")
    assert page.locator("#prose .lit").all_inner_texts() == ["Firm 0399", "must pay"]
    assert page.locator("#prose > *").count() == 400
    page.click("#earlier")
    assert page.inner_text(":focus") == "Firm 0199 must pay." and page.is_hidden("#earlier")
    page.go_back()
    page.wait_for_selector(".finding:nth-child(400) a:focus")


def test_an_item_comes_with_its_lead_in(show, blank):
    doc = blank("Staff shall not:\n\n- sell the data\n- copy the software\n")
    doc._.findings = [finding(doc, "prohibition", "own", action="copy the software")]
    page = show(doc)
    assert page.inner_text(".quoted") == "Staff shall not: […] copy the software"
    page.click("#show-table")
    assert page.inner_text("td.head") == "Staff shall not:\ncopy the software"
    assert "lead-in</tspan><tspan" in render(doc).svg


def test_the_picture_has_the_findings(terms):
    texts = minidom.parseString(render(terms).svg).getElementsByTagName("text")
    lines = [[span.firstChild.data for span in text.getElementsByTagName("tspan")] for text in texts]
    at = lines.index(["obligation"])
    action = "must pay within ten days of the invoice"
    assert lines[at + 1 : at + 4] == [["subject", "the Customer"], ["action", action], ["deadline", "within ten days"]]
