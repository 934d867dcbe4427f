import textwrap

import pytest

from spacy_discsemi.layout import outline, read_blocks

PROSE = (
    "The committee met in Tarn on 4 March and heard from Dr. Ames, who leads the Water Board. Nobody objected. "
    "A vote on the new reservoir will follow in June, provided that the survey of the North Valley is complete."
)


def blocks(text):
    return [(block.kind, " ".join(text[start:end] for start, end in block.lines)) for block in read_blocks(text)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_markdown(ending):
    text = (
        "---\ntitle: x\n---\n## Plan ##\nWe go.\n\nCosts\n-----\n1. Pack\n   the bags\n   - [x] Socks\n\n"
        "> Stay\n>\n> dry.\n\n***\n\na | b\n--|--\n1 | 2\n\n~~~\nIf so, stop.\n\nGo.\n~~~"
    )
    assert blocks(text.replace("\n", ending)) == [
        ("code", "--- title: x ---"),
        ("heading", "Plan"),
        ("paragraph", "We go."),
        ("heading", "Costs"),
        ("item", "Pack the bags"),
        ("item", "Socks"),
        ("heading", "Stay"),
        ("paragraph", "dry."),
        ("row", "a | b"),
        ("row", "1 | 2"),
        ("code", "~~~ If so, stop. Go. ~~~"),
    ]


@pytest.mark.parametrize("width", range(30, 110, 7))
@pytest.mark.parametrize("margin", ["", "> ", "> > ", "    "])
def test_a_hard_wrap_bounds_nothing(width, margin):
    assert blocks(textwrap.indent(textwrap.fill(PROSE, width), margin)) == [("paragraph", PROSE)]


@pytest.mark.parametrize(
    "lines",
    [
        ["did you feed the cat", "not yet im still at work", "ok", "thanks"],
        ["Anyone seen my keys", "They were on the table this morning", "Try the car"],
        ["ana: the build is red again", "ben: looking at it now.", "ana: thanks"],
        ["[10:02] lunch?", "[10:03] yes, in ten minutes"],
        ["Kind regards,", "The Harbour Office", "12 Quay Road"],
        ["Does anyone know whether the staging server is back up again", "no idea", "will check after lunch"],
        ["Does anyone know whether the staging server is back up again", "yes since noon"],
        ["What are you waiting for", "The parcel left on Monday."],
        ["How the harbour board plans to pay for dredging the channel", "The work starts in May."],
        ["12.3.2 keep the berth clean; and", "12.3.3 not sublet it."],
        ["Notes From The Allotment", "The beans came up a week early this year, and the slugs found them first."],
    ],
)
def test_separate_lines_are_separate_blocks(lines):
    assert [text for _, text in blocks("\n".join(lines))] == lines


@pytest.mark.parametrize(
    "text",
    [
        "The survey that the board ordered last spring covers every farm on either bank, and\n"
        "it will be extended to the villages in the North\nValley. Nobody objected.",
        "KEEP THE GUARD CLOSED WHILE THE BLADE TURNS, AND KEEP YOUR HANDS AWAY.\n"
        "DO NOT FEED THE WOOD FAST. IF IT\nJAMS, SWITCH OFF.",
    ],
)
def test_a_short_line_inside_a_sentence(text):
    assert not any(block.endswith(("North", "IT")) for _, block in blocks(text))


def test_a_heading_between_sentences():
    assert [kind for kind, _ in blocks("We met at noon.\nNext Steps\nThe board votes in June.")][1] == "heading"


@pytest.mark.parametrize("markers", [("•", "•"), ("(a)", "(b)"), ("i.", "ii."), ("1)", "2)"), ("–", "–")])
def test_plain_text_lists(markers):
    text = "Bring these:\n{} a warm coat; and\n{} some food.".format(*markers)
    assert blocks(text) == [("paragraph", "Bring these:"), ("item", "a warm coat; and"), ("item", "some food.")]


@pytest.mark.parametrize(
    "code",
    [
        "    make install",
        "def add(a, b):\n    return a + b",
        "$ ls -l",
        "git clone https://example.org/a.git\ncd a\npip install .",
        "SELECT name, age\nFROM people\nWHERE age > 30",
        "for (;;) {\n  tick();\n}",
        "<pre>\nIf so\n</pre>",
    ],
)
def test_code_without_a_fence(code):
    assert [kind for kind, _ in blocks(f"Run this.\n\n{code}\n\nThen wait.")] == ["paragraph", "code", "paragraph"]


@pytest.mark.parametrize("prose", ["$33,000; $64,500; $28,000", "Author(s) The Harbour Office (2019)", "git is slow"])
def test_prose_that_resembles_code(prose):
    assert blocks(prose)[0][0] != "code"


def test_no_words_are_lost_in_deep_nesting():
    assert blocks(">" * 300 + " Still here.")[0][1] == "Still here."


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
