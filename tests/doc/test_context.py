"""Where words stand in their document, and how it shows them."""

from itertools import pairwise

import pytest

from spacy_discsemi.doc.context import hidden, shown

MARKED = [
    ("**5. Data**. We keep *all* __of it__, ***always***.", "5. Data. We keep all of it, always."),
    ("**Pay *now* or *leave***.", "Pay now or leave."),
    ("Use `a*b*c` or ``x``.", "Use a*b*c or x."),
    ('See [the **terms**](https://a.org/x_(y) "Terms") and <https://b.org>.', "See the terms and https://b.org."),
    ("[![A badge](a.svg)](https://a.org) shows it.", "A badge shows it."),
    ("1986\\. It cost \\*a lot\\*, \\[sic] C:\\\\new \\<b>.", "1986. It cost *a lot*, [sic] C:\\new <b>."),
    ("Tom &amp; Jo pay &lt;5&#37;&nbsp;now.", "Tom & Jo pay <5% now."),
    ("Pay <b>now</b>,<br>not <!-- ever --> later.", "Pay now, not later."),
    (
        "> We pay if the level is\n> high for two days.\n>\n> Then we stop.",
        "We pay if the level is high for two days. Then we stop.",
    ),
    (
        "The fee is due to the third-\nparty vendor in two- or\nthree-day steps.",
        "The fee is due to the third-party vendor in two- or three-day steps.",
    ),
    ("## Fees\n\nDo not:\n\n- run;\n* **hide**; or\n  + sleep.", "Fees Do not: • run; • hide; or • sleep."),
    ("Do not:\n\n(a) run;\n\n2. hide.", "Do not: (a) run; 2. hide."),
    ("Fees\n====\n\nPay.\n\n---\n\n```sh\nls *.py *.md\n```\n", "Fees Pay. ls *.py *.md"),
    ("<p>Do not:</p><ul><li>run</li><li>hide</li></ul>", "Do not: • run • hide"),
    ("| Who | What |\n| --- | --- |\n| Buyer | pays |", "| Who | What | | Buyer | pays |"),
    ("Pay **[***]** or **$5** now.", "Pay [***] or $5 now."),
]
PLAIN = [
    "Take 5 * 3 * 2, 2*3*4 or x**2 + y**2.",
    "Set snake_case and _private to other_name in __init__ now.",
    "Pay [***] per [* * *], or [*] and [**] for $***, and *** of ***.",
    "Signed ____ on __ day of ______, 20__.",
    "Open C:\\dir\\_new\\*.txt or \\\\host\\share now.",
    "Keep it <5% and >2%, as AT&T; R&D; and <name> do.",
    "The fee* and the tax* apply (*see below).",
    "Match *.txt and docs/*/index or a/*.",
    "He said ``no'' to a[1](b c).",
]


@pytest.mark.parametrize(("text", "expected"), MARKED + [(text, text) for text in PLAIN])
def test_words_are_shown_without_marks_and_with_their_signs(blank, text, expected):
    doc = blank(text)
    assert shown(doc, [(0, len(text))]) == expected
    assert all(first.start < first.end <= second.start for first, second in pairwise(hidden(doc)))


def test_a_stretch_may_begin_or_end_inside_markup(blank):
    doc = blank("**5. Data**. See [the terms](https://a.org).")
    assert [shown(doc, [stretch]) for stretch in [(0, 4), (1, 10), (5, 12), (22, 35)]] == [
        "5.",
        "5. Data",
        "Data.",
        "terms",
    ]
