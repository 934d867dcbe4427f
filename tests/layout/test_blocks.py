import textwrap

import pytest

from spacy_discsemi.layout import read_blocks
from spacy_discsemi.layout.lines import is_page_number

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
        "> Stay\n>\n> dry.\n\n***\n\na | b\n--|--\n1 | 2\n\n~~~text\nIf so, stop.\n\nGo.\n~~~"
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
        ("code", "~~~text If so, stop. Go. ~~~"),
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


@pytest.mark.parametrize("markers", [("•", "•"), ("(a)", "(b)"), ("i.", "ii."), ("1)", "2)"), ("o", "o"), ("–", "–")])
def test_plain_text_lists(markers):
    text = "Bring these:\n{} a warm coat; and\n{} some food.".format(*markers)
    assert blocks(text) == [("paragraph", "Bring these:"), ("item", "a warm coat; and"), ("item", "some food.")]


@pytest.mark.parametrize(
    "code",
    [
        "    total_cost = 3",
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


@pytest.mark.parametrize(
    "prose",
    [
        "$33,000; $64,500; $28,000",
        "Author(s) The Harbour Office (2019)",
        "git is slow",
        "WHERE rent is late:",
        "if any child(ren) live here:",
        "party(ies)",
        "import duties",
        "$ amounts exclude tax",
        "    make do and mend",
        "finally:",
        "Rent = £500",
        "the rent is late, unless it is excused by section 4(1);",
        "if the fee(s) stay unpaid under clause 8(2):",
        "Section 8(2);",
        "return it",
        "SELECT ONE OF THE TWO = BOTH",
    ],
)
def test_prose_that_resembles_code(prose):
    assert blocks(prose)[0][0] != "code"


def test_no_words_are_lost_in_deep_nesting():
    assert blocks(">" * 300 + " Still here.")[0][1] == "Still here."


def test_markdown_is_read_to_the_end_after_a_deep_list():
    text = "".join(f"{'  ' * depth}- level {depth}\n" for depth in range(150)) + "\n# Next\n\n```\nno prose\n```"
    assert [kind for kind, _ in blocks(text)] == ["item"] * 150 + ["heading", "code"]


@pytest.mark.parametrize(
    "text",
    [
        "It rained.\n\n~~~\n\nWe left.\n\n~~~\n\nWe ate.",
        "It rained.\n\n~~~\nWe left.\n\n~~~\nWe ate.",
        "It rained.\n~~~~~~~~~\nWe left.\n~~~~~~~~\nWe ate.",
        "It rained.\n\n```python\nWe left.\n\nWe ate.",
        "It rained.\n\n<!-- a note --> We left.\n\nWe ate.",
        "<p>It rained.</p><div class='a'>We left.<br /><br />We ate.</div>",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nIt rained.\n\n00:02.000 --> 00:03.000\nWe\nleft.\n\nWe ate.",
        "It rained.\n\n3.2 We left.\n\n3.2.1 We ate.",
        "It rained.\n\n(a)\nWe left.\n\n1. (b) We ate.",
    ],
)
def test_markup_hides_no_prose(text):
    assert [prose for kind, prose in blocks(text) if kind != "code"] == ["It rained.", "We left.", "We ate."]


def test_an_unclosed_fence_does_not_pair_with_a_later_one():
    assert blocks("```\nWe left.\n\n```sh\nls\n```") == [("paragraph", "We left."), ("code", "```sh ls ```")]


@pytest.mark.parametrize(
    "text",
    [
        "Call us if the fever is\n>38.5 or the level is\n> 2 mg/dL.",
        ">38 is a fever.",
        "1986. A dry year.",
        "3.5 Tesla magnets are used.",
        "2.0.1 fixes the crash.",
        "c. 1500 the town grew.",
        "The tenant shall give notice within thirty\n(30) days of the end.",
        "In the last week of that winter the mercury fell as far as\n- 5 degrees at noon.",
    ],
)
def test_signs_and_years_are_no_markers(text):
    assert blocks(text) == [("paragraph", text.replace("\n", " "))]


@pytest.mark.parametrize(
    "gap",
    [
        *("\n\n", "\n\nPage 7 of 22\n\fAnnual Report\n\n", "\n\n7\n\f", "\n\nPage 2 of 9  Acme Terms\n\f\n"),
        *("\n\nAcme Terms | Page 2\n\n", "\n\nAcme   Page 2 of 9   2026\n\n", "\nAcme Terms Page 2 of 9\n"),
    ],
)
def test_a_sentence_runs_over_a_blank_line_or_a_page(gap):
    before, after = "The trustees cancelled the summer concert because the only", "access road had collapsed."
    assert blocks(before + gap + after) == [("paragraph", f"{before} {after}")]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Choose plan a", "Payment is due monthly."],
        ["What the tenant must do before moving out of the flat", "keys must be returned."],
        [
            "You must not keep any animal in the flat or in the garden",
            "Breach ends it (see page 4)",
            "unless we agree.",
        ],
    ],
)
def test_paragraphs_that_only_look_broken_stay_apart(paragraphs):
    assert [text for _, text in blocks("\n\n".join(paragraphs))] == paragraphs


def test_messages_between_blank_lines_stay_apart():
    lines = ["Does anyone know whether the staging server is back up again", "no idea", "will check after lunch"]
    assert [text for _, text in blocks("\n\n".join(lines))] == lines


def test_a_conjunction_on_its_own_line_ends_the_item_before():
    assert blocks("(a) pay;\n\nor\n\n(b) leave.") == [("item", "pay; or"), ("item", "leave.")]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("1. Scope\n\nThis covers all staff.\n\n2. Leave\n\nStaff get thirty days.", "heading paragraph " * 2),
        ("1. Eggs\n2. Milk\n\nMix them well.", "item item paragraph"),
        ("6.20.010 Inspection of market\nstalls and vans\n\nAn officer may inspect.", "heading paragraph"),
    ],
)
def test_numbered_headings(text, kinds):
    assert [kind for kind, _ in blocks(text)] == kinds.split()


@pytest.mark.parametrize("line", ["as is shown on Page 2 of 9", "Annex B on Page 2 of 9", "page 2 of the lease"])
def test_a_line_that_names_a_page_is_no_footer(line):
    assert not is_page_number(line)
