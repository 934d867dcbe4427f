import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discsemi.layout import outline, tokenizing
from spacy_discsemi.store import store


@pytest.fixture(scope="module")
def blank():
    return tokenizing.blank("en")


def sentences(doc):
    layout = outline(doc)
    return [doc.text[start:end] for start, end in layout.units(layout.opens_sentence)]


def test_sentences(blank):
    expected = ['Prof. J. Ames said "Stop."', "See Fig. 2, e.g. the top. [3]", "**Why?**", "It rained."]
    assert sentences(blank(" ".join(expected))) == expected
    assert sentences(blank("im late. sorry")) == ["im late.", "sorry"]


def test_markup_is_no_word_and_code_is_unbreakable(blank):
    layout = outline(blank("See **the** [guide](https://example.org/a) or `a if b`."))
    assert layout.forms == ["See", "the", "guide", "or", "a", "if", "b", "."]
    assert [form for form, bound in zip(layout.forms, layout.bound, strict=True) if bound] == ["if", "b"]


def test_endless_sentences_are_cut(blank):
    assert max(end - start for start, end in outline(blank("word " * 1000)).sentences) <= 160


@pytest.mark.parametrize("gap", ["", "\u200b", "&nbsp;", "3-5 ", "¹ "])
def test_sentences_with_no_space_or_a_footnote_mark_between(blank, gap):
    layout = outline(blank(f"The quay is closed.{gap}Boats wait outside."))
    assert [layout.forms[first] for first, _ in layout.sentences] == ["The", "Boats"]


def test_a_citation_is_one_window(blank):
    expected = ["It fails under Cal. Civ. Proc. 430(e).", "We took plan C.", "It held."]
    assert sentences(blank(" ".join(expected))) == expected


def test_stored_sentences_replace_the_rules(blank):
    doc = blank("Ask Supt. Ames about it we did\n\nNobody knew.")
    store(doc, sentence_starts=[doc.text.index("we")])
    assert sentences(doc) == ["Ask Supt. Ames about it", "we did", "Nobody knew."]


def units(doc):
    """The fewest that the layout allows."""
    return [doc.text[start:end] for start, end in outline(doc).units(outline(doc).opens_unit)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You must (a) pay, (b) heat it, and (c) report leaks.", "You must|pay,|heat it, and|report leaks."),
        ("Leave if:(i) it floods; or (ii) it burns.", "Leave if:|it floods; or|it burns."),
        ("To brew it: 1. Boil water. 2. Warm the pot.", "To brew it:|Boil water.|Warm the pot."),
        ("1) Boil water; 2) warm the pot.", "Boil water;|warm the pot."),
        ("You must: (c) pay rent (d) leave.", "You must:|pay rent|leave."),
        ("You must: a. pay; b. leave.", "You must:|pay;|leave."),
        ("Send it, for example (I) by post, or (II) by hand.", "Send it, for example|by post, or|by hand."),
        ("We may (a) enter if (a) above applies, or (b) inspect.", "We may|enter if (a) above applies, or|inspect."),
        ("A person who (a) is ill, and (b) has a note, may stay.", "A person who|is ill, and|has a note, may stay."),
        ("Rooms • Sea view • Free wifi", "Rooms|Sea view|Free wifi"),
    ],
)
def test_a_marker_inside_a_paragraph_is_in_no_unit(blank, text, expected):
    assert units(blank(text)) == expected.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Clauses (a) and (b) apply.",
        "The duty in (a) is strict, but (b) is not.",
        "The odds were 2:1. Later they were 3:2. Nobody bet.",
        "You may keep one (1) dog or (2) cats.",
        "As shown in (1) it falls, and (2) follows.",
        "Wait one (1) day or two (2) days.",
        "See paragraph (a) of this rule, and paragraph (b) too.",
        "We scored 1. They scored 2. It ended there.",
    ],
)
def test_references_and_numbers_are_no_markers(blank, text):
    assert units(blank(text)) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The dam held—although it leaked.", ["The dam held—", "although it leaked."]),
        ("— although it leaked.", ["— although it leaked."]),
    ],
)
def test_a_dash_is_no_unit(blank, text, expected):
    layout = outline(blank(text))
    opens = layout.without_fragments(np.isin(layout.forms, ["—", "although"]))
    assert [text[start:end] for start, end in layout.units(opens)] == expected


def test_no_unit_starts_at_a_conjunction_that_ends_an_item(blank):
    layout = outline(blank("(a) pay or heat it; or\n(b) leave."))
    assert [bound for form, bound in zip(layout.forms, layout.bound, strict=True) if form == "or"] == [False, True]


def test_broken_words_and_formulas_are_one_word(blank):
    layout = outline(blank(r"It fell be- cause $e = \sum_k t_k$ rose in two- or three-day runs at $5 or $6\."))
    assert " ".join(layout.forms) == "It fell because x rose in two- or three - day runs at $ 5 or $ 6 ."


PIECES = [
    "```",
    "~~~",
    "``` x",
    "<!--",
    "<pre>",
    "<?",
    "<Name",
    ">",
    ">3",
    "    ",
    "\t",
    "- ",
    "1. ",
    "(a) ",
    "(b) ",
    "o ",
]
PIECES += [
    "1986. ",
    "#",
    "# ",
    "|",
    "---",
    "===",
    "8(2):",
    "4(1);",
    "{",
    "$",
    "<b and",
    "*",
    "\n",
    "\n",
    "\n\n",
    "\f",
    " ",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *[" WORD of the lease holds here "] * 12]), max_size=30))
def test_every_word_is_in_a_unit_unless_a_fence_is_closed(blank, pieces):
    text = "".join(pieces)
    if text.count("```") < 2 and text.count("~~~") < 2:
        layout = outline(blank(text))
        ranges = layout.units(layout.opens_unit)
        for word in re.finditer("WORD|1986", text):
            assert any(start <= word.start() and word.end() <= end for start, end in ranges)
        assert layout.forms.count("WORD") == text.count("WORD")


@pytest.mark.parametrize(
    "expected",
    [
        ["The fees are listed in Annex D. ", "Members pay them each spring."],
        ["Take vitamin C. ", "Doctors advise it."],
        ["Ask John D. Miller about it."],
        ["Annex D. Fees and charges."],
        ["Did the parcel arrive?", "nobody rang the bell.", "What a mess!", "we waited all day."],
    ],
)
def test_sentences_after_a_letter_or_without_a_space(nlp, blank, expected):
    for pipeline in (blank, nlp):
        assert sentences(pipeline("".join(expected))) == [sentence.strip() for sentence in expected]


@pytest.mark.parametrize("marker", ["{})", "({})", "{}."])
def test_steps_without_punctuation(blank, marker):
    steps = ["Unplug the kettle", "Fill it with vinegar", "Rinse it twice"]
    text = "Steps" + "".join(f" {marker.format(number)} {step}" for number, step in enumerate(steps, 1))
    assert units(blank(text)) == ["Steps", *steps]
