"""A page gives the words that a browser shows of its main text, and lists the rest."""

from pathlib import Path

import pytest

from spacy_discsemi.formats.documents import html
from spacy_discsemi.formats.documents.markdown import to_record

PROSE = "The ferry stayed in port because the wind rose."


def record(markup):
    return to_record(html.read(markup.encode(), Path("a.html")), "a")


def lines(markup):
    return [line for line in record(markup)["text"].splitlines() if not line.startswith("| ---")]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("may <s>not </s>pay <strike>200</strike>350", "may pay 350"),
        ("by <b style='TEXT-DECORATION: underline line-through'>t<i>en</i></b>eleven", "by eleven"),
        ("<style>p .old { text-decoration-line: line-through }</style><p>a <b class=old>b</b>", "a"),
        ("<s><p>Old.</p><p>Older.</p></s><p>New.", "New."),
        ("10<sup>5</sup> H<sub>2</sub>O 2<span style='vertical-align: super'>3</span>", "10⁵ H₂O 2³"),
        ("<sub>Small print is not an index.</sub>", "Small print is not an index."),
        ("50 <font face=Symbol>m</font>g <b style='font-family: \"Wingdings\"'>J</b>", "50 µg ☺"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msup><mi>c</mi><mn>2</mn></msup></mfrac></math>",
            "(a+1)/c²",
        ),
        ("Press <b><button>Stop</button></b> or <img alt=Reset>.", "Press Stop or Reset."),
        ("You <select><option>may<option selected>may not</select> pay <input value=5>.", "You may not pay 5."),
        ("<input type=checkbox checked>Cats <input type=radio>Dogs<input type=hidden value=x>", "☒ Cats ☐ Dogs"),
        ("<style>b { display: block }</style><b>12</b><b>5</b><i>0</i><i>0</i>", "12 5 00"),
        ("<style>p::before { content: 'Never: ' }</style><p>say <q>yes</q>", "Never: say “yes”"),
        ("<style>b { display: none } #a { display: inline }</style><b id=a>Shown</b><b>not</b>", "Shown"),
        (
            "<style>@media print { p { display: none } } @media (max-width: 9em) { p { display: none } }</style><p>a",
            "a",
        ),
        ("<p style='visibility: hidden'>not <b style='visibility: visible'>Shown</b>", "Shown"),
        ("<div style='font-size: 0'>not <b style='font-size: 12px'>Shown</b></div>", "Shown"),
        ("<script></script><p style='opacity: 0'>Fades in", "Fades in"),
        pytest.param(
            "<style>.a b { display: none }</style><div class=a>" + "<i>" * 1500 + "Deep<b>not", "Deep", id="deep"
        ),
        ("<dialog open>Shown</dialog><dialog>not</dialog>", "Shown"),
        ("<svg><title>not</title><text>Open</text><text>Shut</text></svg>", "Open Shut"),
    ],
)
def test_inline_text(markup, expected):
    assert lines(markup) == [expected]


@pytest.mark.parametrize(
    "markup",
    [
        "<div><p>{}</p><ol><li>Open it.</ol><aside>Words</aside></div>",
        "<main>{}</main><aside class=warning>Words</aside>",
        "<main>{}</main><div>Words</div>",
        "<header><h1>Terms</h1>Words</header><p>{}",
        "<p>{}<p>Do not bring:<ul><li><a href=a>Words</a><li><a href=b>knives</a></ul>",
        "<p>{0}<p><a href=a>Words</a><p><a href=b>knives</a><p>{0}",
        "<dl><dt><button>Is it Words?</button><dd>{}</dl>",
    ],
)
def test_words_of_the_main_text_are_kept(markup):
    assert "Words" in record(markup.format(PROSE))["text"]


def test_what_is_left_out_is_listed_and_hidden_words_are_not():
    found = record(f"""<style>.x {{ display: none !important }}</style><nav>Home<b class=x>SECRET</b></nav>
    <p>{PROSE} <del>Old<b hidden=true>SECRET</b></del><img src=a.png><iframe src=a></iframe>
    <p class=x style="display: block">SECRET<p style="max-height: 0; overflow: hidden">SECRET
    <p style="opacity: 0"><img alt=SECRET></p><footer>Ours.</footer>""")
    assert found["text"] == PROSE + "\n" and "SECRET" not in str(found)
    assert {entry["reason"]: entry.get("text", entry["count"]) for entry in found["left_out"]} == {
        "hidden passages": 4,
        "struck-out passages": "Old",
        "pictures": 1,
        "embedded parts that cannot be read": 1,
        "menus": "Home",
        "headers, sidebars and footers of a site": "Ours.",
    }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<tr><th>Route<th>Ticket<th>Fare<tr><td rowspan=2>North<td>Single<td>6"
            "<tr><td>Return<td>10<tr><td colspan=2>Pass<td>14",
            "| Route | Ticket | Fare |;| North | Single | 6 |;| North | Return | 10 |;| Pass | Pass | 14 |",
        ),
        (
            "<caption>Doses</caption><tr><td><th colspan=2>Dose<tr><th>Drug<th>Child<th>Adult<tr><td>A<td>1<td>2",
            "Doses;;| Drug | Dose Child | Dose Adult |;| A | 1 | 2 |",
        ),
        (
            "<thead><tr><td>a<td>b</thead><tfoot><tr><td>Sum<td>3</tfoot>"
            "<tbody><tr><td rowspan=0>c<td>1<tr><td>2</tbody>",
            "| a | b |;| c | 1 |;| c | 2 |;| Sum | 3 |",
        ),
        (
            "<tr><td>Plan<td>Refund<tr><td><p>Basic<ul><li>5 days</ul><td><img alt=No>"
            "<tr><td>Plus<td><i aria-label=Yes></i>",
            "| Plan | Refund |;| Basic • 5 days | No |;| Plus | Yes |",
        ),
        (
            "<tr><th>a<th>b<tr><td>c<td><table><tr><td>Age<td>Dose<tr><td>2<td>5</table><tr><td>d<td>e",
            "| a | b |;| c |  |;;| Age | Dose |;| 2 | 5 |;;| a | b |;| d | e |",
        ),
        ("<tr><td>Age<td>Dose</table><table><tr><td>Weight<td>Fee", "| Age | Dose |;;| Weight | Fee |"),
        ("<tr><td><td>Dear tenant,<td><tr><td><td>Pay.<td>", "Dear tenant,;;Pay."),
    ],
    ids=["spans", "headers", "groups", "blocks", "nested", "adjacent", "layout"],
)
def test_each_value_stands_under_its_header(rows, expected):
    assert lines(f"<table>{rows}</table>") == expected.split(";")


@pytest.mark.parametrize(
    "style",
    [
        "color: #fff",
        "color: #FEFEFE; background: none",
        "color: transparent",
        "color: navy; background-color: rgb(0, 0, 128)",
        "font-size: 1px",
        "font: 0/0 a",
        "position: absolute; left: -9999px",
        "position: absolute; clip: rect(0, 0, 0, 0)",
        "width: 0; overflow: hidden",
    ],
)
def test_words_that_nobody_sees_are_left_out(style):
    found = record(f"<p>Pay <span style='{style}'>our <b>secret</b></span> now.")
    assert found["text"] == "Pay now.\n"
    assert found["left_out"] and "secret" not in str(found)


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='background: #003'><p style='color: white'>Pay now.</div>",
        "<table bgcolor=000000><tr><td><font color=white>Pay now.</font></table>",
        "<p style='color: white; background: url(sea.png)'>Pay now.",
        "<p style='color: white; position: absolute'>Pay now.",
        "<link rel=stylesheet href=dark.css><p style='color: white'>Pay now.",
        "<p style='color: white'><a href=a>Pay now.</a>",
        "<p>Pay<font color=white>_</font>now.",
        "<table><tr><td><i></i><b style='position: absolute; clip: rect(0 0 0 0)'>Pay now.</b></table>",
    ],
)
def test_pale_words_stay_where_something_may_show_them(markup):
    assert lines(markup) == ["Pay now."]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("10<span style='position: relative; top: -4.0pt'>5</span>", "10⁵"),
        ("10<small style='vertical-align: top'>5</small> 2<i style='vertical-align: -0.3em'>1</i>", "10⁵ 2₁"),
        ("10<span style='position: relative; top: -1px'>5</span>", "105"),
        ("Pay 200<a role=doc-noteref href=#fn1>1</a>.", "Pay 200."),
        ("<m:math><m:mfrac><m:mn>1</m:mn><m:mn>4</m:mn></m:mfrac></m:math>", "1/4"),
        ("50 <span style='font: bold 12pt/1.2 Symbol, serif'>m</span>g", "50 µg"),
        ("Press <svg role=img><title>Stop</title></svg> or <i role=img aria-label=Reset></i>.", "Press Stop or Reset."),
    ],
)
def test_other_ways_to_raise_words_and_draw_signs(markup, expected):
    assert lines(markup) == [expected]


@pytest.mark.parametrize(
    ("table", "row", "cell"),
    [("role=table", "role=row", "role=cell"), [f"style=display:table{part}" for part in ("", "-row", "-cell")]],
)
def test_a_table_may_be_made_of_other_elements(table, row, cell):
    rows = (f"<div {row}><span {cell}>{a}</span><span {cell}>{b}</span></div>" for a, b in [("Age", "Dose"), (2, 5)])
    assert lines(f"<div {table}>{''.join(rows)}</div>") == ["| Age | Dose |", "| 2 | 5 |"]


def test_a_second_header_opens_a_table_and_a_total_does_not():
    markup = "<table><tr><th>Age<th>Dose<tr><td>2<td>5<tr><th>Sum<th>5<tr><td>3<td>6<tr><th>Weight<th>Fee<tr><td>9<td>4"
    assert lines(markup)[2:] == ["| Sum | 5 |", "| 3 | 6 |", "", "| Weight | Fee |", "| 9 | 4 |"]


def test_the_sentence_of_a_merged_cell_is_written_once():
    markup = "<table><tr><th>Pet<th>Rule<tr><td>Cat<td rowspan=2>You must use a lead.<tr><td>Dog"
    assert lines(markup)[1:] == ["| Cat | You must use a lead. |", "| Dog | 〃 |"]
