"""Where words stand in their document, and how it shows them."""

from itertools import pairwise

import pytest

from spacy_discsemi import Unit
from spacy_discsemi.doc.context import context, hidden, section, sentences, shown
from spacy_discsemi.layout import outline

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


def unit(doc, words):
    start = doc.text.index(words)
    return Unit(doc, ((start, start + len(words)),))


SECTIONS = [
    ("5.2 Disputes. The Buyer pays @ once.", "5.2 Disputes"),
    ("**5. Data**. We keep @ it.", "5. Data"),
    ("Section 3.1 Fees. The Buyer pays @ monthly.", "Section 3.1 Fees"),
    ("ARTICLE IV\nPAYMENT\n\nThe Buyer pays @ monthly.", "ARTICLE IV PAYMENT"),
    ("# ARTICLE IV\n\n# Payment\n\nThe Buyer pays @ monthly.", "ARTICLE IV Payment"),
    ("§ 1006.2 Definitions.\n\n(a) Act means @ the Act.", "§ 1006.2 Definitions"),
    ("## 5. Payment\n\n5.1 The Buyer shall pay.\n\n5.2 The Seller shall @ bill.", "5.2 Payment"),
    ("# Payment\n\n5.1 The Buyer shall pay.\n\n5.2 The Seller shall @ bill.", "5.2 Payment"),
    ("4. TERM 4.1 Start. It starts now. 4.2 End. It ends @ soon. 5. NOTICES Each party writes.", "4.2 End"),
    (
        "4. Term It starts now. 5. Governing Law This Agreement is @ governed by it. 6. Tax The Buyer pays.",
        "5. Governing Law",
    ),
    ("1. Fees. You shall pay.\n\n(a) Late Fees. They are @ high.\n\n2. Term. It shall end.", "1. Fees"),
    ("1. Fees. You shall:\n\n1. Log in.\n2. Pay @ us.\n3. Log out.\n\n2. Term. It shall end.", "1. Fees"),
    ("1. Fees. You shall:\n\n1. Log in.\n2. Pay us.\n3. Log out.\n\n2. Term. It shall @ end.", "2. Term"),
    ("## Setup\n\n1. Open the lid.\n2. Press @ Start.\n3. Wait.", "Setup"),
    ("## Setup\n\nDo this:\n\n1. **Open.** Lift the lid.\n2. **Start.** Press @ it.", "Setup"),
    ("5.1 Fees. The Buyer shall pay the fees that are set out in Section\n5.2. The Seller shall @ bill.", "5.1 Fees"),
    ("5.1 Fees. The Buyer shall pay a fee, and its total is capped at\n5.2 Million Euros. It is @ due.", "5.1 Fees"),
    ("5.1 Fees. The Buyer shall pay all of the fees no later than\n1.6.2024. The Seller shall @ bill.", "5.1 Fees"),
    ("5.1 Fees. You shall pay.\n\nAcme Confidential\n\n7\n\nFees are @ final.\n\n5.2 Tax. You pay it.", "5.1 Fees"),
    ("9.1 Law. It shall apply.\n\nEXHIBIT A\n\nPrices\n\nA unit costs @ five euros.", "EXHIBIT A Prices"),
    ("Contents\n\n1. Fees ..... 2\n2. Term ..... 3\n\nWe agree @ today.\n\n1. Fees. You shall pay.", None),
    ("1. Fees\n2. Term\n3. Law\n\nWe agree @ today.\n\n1. Fees. You shall pay.\n\n2. Term. It shall end.", None),
    ("ARTICLE ONE DEFINITIONS 1.1 Words shall mean @ this. 1.2 Others shall not.", "1.1 DEFINITIONS"),
    ("III - FEES\n\n3.1 You shall pay.\n\nIV - TAX\n\n4.1 You shall @ pay it.", "4.1 TAX"),
    ("1) Fees. You shall pay. 2) Term. This agreement ends @ soon.", "2) Term"),
    ("2. SUPPLY\n\n2.1 Within [***] days, you shall @ pay.\n\n2.2 We shall ship.", "2.1 SUPPLY"),
    (
        "# Basil\n\n"
        + "".join(f"{i}. {step}. {'It grows well. ' * 12}\n\n" for i, step in ((1, "Cut buds"), (2, "Water it")))
        + "@",
        "Basil",
    ),
    ("We left @ early.", None),
    ("5.3 You must never\n\n- leak data\n\n5.4 Staff may do this. Ask first.\n\n1. Smoke.\n2. Park @ here.", "5.4"),
    ("5. You shall not:\n\n5.1 keep pets;\n\n5.2 paint.\n\n6. You may:\n\n6.1 sublet;\n\n6.2 move @ out.", "6.2"),
    ("5. You shall not:\n5.1 keep pets; or\n5.2 paint @ walls.", "5.2"),
    ("Add:\n\n1.5 cups of flour,\n\n1.6 litres of milk,\n\nYou may @ stir.", None),
    ("5.1 Fees. You shall pay:\n\n2.5 percent of all that the parties @ earn.", "5.1 Fees"),
    ("9.1 Law. It shall apply.\n\nACME INC.\n\nBy: ________ @", "9.1 Law"),
    ("# Terms\n\nWe pay.\n\nYours sincerely,\n\n# Jo Ames\n\n# Director\n\nDate: @", "Terms"),
    ("# Terms\n\nWe pay.\n\n/s/ Jo Ames\n\n# Price list\n\nA unit costs five euros or more @.", "Price list"),
    ("# Terms\n\nWe pay.\n\n# Signatures\n\nBy: ________ @", "Signatures"),
    ("# Jo Ames\n\nShe signed.\n\n# Annex A\n\nThe shares are not @ registered, and shall not be sold.", "Annex A"),
]


@pytest.mark.parametrize(("text", "expected"), SECTIONS)
def test_sections(blank, text, expected):
    assert section(blank(text), text.index("@")) == expected


def test_a_clause_number_is_in_no_unit(nlp):
    doc = nlp("**7. Keys**.\n\n**7.1.** Return. Return all keys. 7.2 Loss. You will pay.\n\n**7.3**. Locks. Keep them.")
    units = [shown(doc, [(edu.start_char, edu.end_char)]) for edu in doc._.edus]
    assert units[0] == "Keys." and outline(doc).blocks[0].kind == "heading"
    assert " ".join(units) == "Keys. Return. Return all keys. Loss. You will pay. Locks. Keep them."


LEAD_INS = [
    ("It is short. You shall not:\n\n- run;\n- @hide;\n- sleep.", "You shall not: […] @hide;"),
    (
        "You shall not do the following.\n\n1. Run.\n2. Stop. Then @hide.",
        "You shall not do the following. […] Then @hide.",
    ),
    ("You may:\n\n- run;\n- not:\n  - sit, or\n  - @hide.", "You may: […] not: […] @hide."),
    ("You may:\n\n(a) not:\n\n(i) sit; or\n\n(ii) lie.\n\n(b) @hide.", "You may: […] @hide."),
    ("(g) Run.\n\n(h) Do not:\n\n(i) sit; or\n\n(ii) @hide.", "Do not: […] @hide."),
    ("(a) Do not:\n\n(1) Sit.\n\n(2) Lie.\n\n(b) You may @hide.", "You may @hide."),
    ("You shall not: (a) Run fast. (b) Sit. Or @hide. (c) Lie.", "You shall not: […] Or @hide."),
    ("You shall not (a) run or (b) sit. You may @hide.", "You may @hide."),
    ("You shall not:\n\n(a) run;\n\n7\n\nSource: Acme, 10-K\n\n(b) @hide.", "You shall not: […] @hide."),
    ("You shall not:\n\n5.1 Run.\n\n5.2 Go and @hide.", "You shall not: […] Go and @hide."),
    ("## You must not\n\n- run\n- @hide", "You must not […] @hide"),
    ("Do not:\n\n- run\n\nAll is well.\n\n- @hide", "@hide"),
    ("<p>Do not:</p> <ul><li>run</li> <li>@hide</li></ul>", "Do not: […] @hide"),
    ("| Who | Must not |\n| --- | --- |\n| Al | run |\n| Bo | @hide |", "Who | Must not […] Bo | @hide"),
    ("Do not @hide or:\n\n- run;\n- sit.\n\nAll is well.", "Do not @hide or: • run; • sit."),
    ("You shall not:\n\n6.1 Run;\n\n6.2 Go and @hide; and\n\n6.3 Sit.", "You shall not: […] Go and @hide; and"),
    ("You shall not:\n\n6.1 Run;\n\n6.2 Sit down; and\n\n6.3 Go @hide.", "You shall not: […] Go @hide."),
    ("You shall not:\n\n6.1 Run away\n\n6.2 Sit down\n\n6.3 Go @hide.", "You shall not: […] Go @hide."),
    ("Do not:\n\nSection 5.1 Run;\n\nSection 5.2 Go @hide;", "Do not: […] Section 5.2 Go @hide;"),
    ("5. You shall not:\n\n5.1 run;\n\n5.2 sit.\n\n6. You may:\n\n6.1 lie;\n\n6.2 go @hide.", "You may: […] go @hide."),
    ("5. You shall not:\n\n5.1 Run.\n\n5.2 Sit.\n\n6.1 You may @hide.", "You may @hide."),
    ("Do none of the following. It is final.\n\n(a) Run.\n\n(b) @hide.", "Do none of the following. […] @hide."),
    ("The following are banned. Tell HR.\n\n- run\n- @hide", "The following are banned. […] @hide"),
    ("The following are banned.\n\nTell HR.\n\n- run\n- @hide", "The following are banned. […] @hide"),
    ("The acts below are banned. Tell HR. (a) Run. (b) Go @hide.", "The acts below are banned. […] Go @hide."),
    ("Avoid the following. These are final.\n\n- @hide", "Avoid the following. […] These are final. […] @hide"),
    ("- Avoid the following. Ask.\n  - run\n  - @hide", "Avoid the following. […] @hide"),
    ("By signing below, you agree. It is final.\n\n- run\n- @hide", "@hide"),
    ("We left the following day. It rained.\n\n- run\n- @hide", "@hide"),
    ("We sell the following: tea and milk. It is cheap.\n\n- run\n- @hide", "@hide"),
    (
        "5.3 You must never\n\n- leak\n- skip it\n\n5.4 Staff may do the following. Ask.\n\n1. Run.\n2. @hide.",
        "Staff may do the following. […] @hide.",
    ),
    ("You must never\n\n- leak data\n- skip backups\n\n5.4 You may @hide.\n\n5.5 We shall pay.", "You may @hide."),
    ("5. You shall not:\n\n5.1 run; or\n\n5.2 sit.\n\n5.3 Guests may @hide.", "Guests may @hide."),
    ("You shall not:\n\n1. Run;\n2. Sit.\n3. Guests may @hide.", "Guests may @hide."),
    ("You shall not:\n\n5.1 Run.\n\n5.2 Sit.\n\n5.3 We shall pay.\n\n5.4 Guests may @hide.", "Guests may @hide."),
    ("You shall not:\n\n1. Run;\n2. Sit. Ever.\n3. Go @hide; or\n4. Lie.", "You shall not: […] Go @hide; or"),
    ("Do not:\n\n(a) Run.\n\nOr @hide.\n\n(b) Sit.", "Do not: […] Or @hide."),
    ("Do not:\n\n(a) Run.\n\nThat is: (1) jog; or (2) dash.\n\n(b) Go @hide.", "Do not: […] Go @hide."),
    ("Do not:\n\n(a) Run.\n\n(b) Sit.\n\nYou may @hide.", "You may @hide."),
]


@pytest.mark.parametrize(("text", "expected"), LEAD_INS)
def test_an_item_comes_with_its_lead_ins(blank, text, expected):
    doc = blank(text)
    units = [unit(doc, "@hide")]
    assert shown(doc, sentences(doc, units)) == expected
    assert shown(doc, [(context(doc, units).start_char, len(text))]).startswith(expected.split(" […]")[0])


@pytest.mark.parametrize("longest", [30, 100, 500])
def test_the_lead_in_and_the_own_sentence_are_cut_last(blank, longest):
    items = [f"- do thing number {i};" for i in range(200)]
    doc = blank("\n".join(["The Buyer shall not:", *items[:100], "- resell;", *items[100:]]))
    words = shown(doc, sentences(doc, [unit(doc, "The Buyer"), unit(doc, "resell")], 200), longest=longest)
    assert words.startswith("The Buyer shall not:") and "resell;" in words and words.endswith("[…]")
    assert len(words) <= longest + 12


def test_the_own_words_outlast_the_rest_of_a_long_sentence(blank):
    doc = blank("Do not:\n\n- run;\n- " + "go on and " * 40 + "hide " + "and go on " * 40)
    words = shown(doc, sentences(doc, [unit(doc, "hide")]), longest=100)
    assert words.startswith("Do not:") and " hide " in words and len(words) <= 120


def test_plain_stretches_lose_their_middle(blank):
    doc = blank("One two three four five six seven eight nine ten.")
    assert shown(doc, [(0, 49)], longest=20) == "One two […] nine ten."
