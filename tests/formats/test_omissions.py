"""What all readers of documents share: the list of what is left out, raised text and merged cells."""

from pathlib import Path

import pytest

from spacy_discsemi.errors import DiscsemiError
from spacy_discsemi.formats.documents import text as plain
from spacy_discsemi.formats.documents.grid import Cell, table
from spacy_discsemi.formats.documents.markdown import Content, to_markdown, to_record
from spacy_discsemi.formats.documents.omissions import Omission
from spacy_discsemi.formats.documents.raised import subscript, superscript
from spacy_discsemi.layout.display import Display
from spacy_discsemi.layout.reader import read_blocks


def test_equal_omissions_are_one_entry():
    omissions = [Omission("headers", "page 1", "Acme\nTerms"), Omission("headers", "page 2", "Acme Terms")]
    assert to_record(Content("Text.", left_out=[*omissions, Omission("scans")]), "a")["left_out"] == [
        {"reason": "headers", "count": 2, "places": ["page 1", "page 2"], "text": "Acme Terms"},
        {"reason": "scans", "count": 1},
    ]


@pytest.mark.parametrize(
    ("text", "above", "below"),
    [
        ("5", "⁵", "₅"),
        ("−12 ", "⁻¹² ", "₋₁₂ "),
        ("2.5", "^(2.5)", "_(2.5)"),
        ("n+1", "ⁿ⁺¹", "_(n+1)"),
        ("max", "^max", "_max"),
        ("th", "th", "_th"),
        ("®", "®", "®"),
    ],
)
def test_raised_and_lowered_text(text, above, below):
    assert (superscript(text), subscript(text)) == (above, below)


def test_merged_cells_and_tables_side_by_side():
    doses = [
        [Cell("Drug", rows=2), Cell("Dose", columns=2)],
        [Cell("Adult"), Cell("Child")],
        [Cell("Tablets", columns=3)],
        [Cell("A", rows=2), Cell("5", columns=2)],
        [Cell(""), Cell("2")],
    ]
    assert to_markdown(table(doses, header_rows=2) + table([[Cell("Age"), Cell("Name")]])) == (
        "| Drug | Dose Adult | Dose Child |\n| --- | --- | --- |\n| Tablets |  |  |\n| A | 5 | 5 |\n| A |  | 2 |\n\n"
        "| Age | Name |\n| --- | --- |\n"
    )


def test_merged_cells_cannot_make_a_huge_table():
    with pytest.raises(DiscsemiError, match="more than 5,000,000 cells"):
        table([[Cell("a"), Cell("word " * 30, 1000, 1000)], *[[]] * 1000])


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("You may ~~not~~ pay ~~200~~350.", "You may pay 350."),
        ("~~Old\nrule.~~ New <del>bad</del> <S>old</S> rule.", "New rule."),
        *(
            (kept, kept)
            for kept in (
                "`~~a~~`",
                "```\n~~a~~\n```",
                "~~ a ~~",
                "~~a\n\nb~~",
                "~~a\r\rb~~",
                "\\~~a~~",
                "~5 to ~7",
                "~~~a~~~",
            )
        ),
    ],
)
def test_struck_words_of_markdown_are_left_out(markdown, expected):
    assert plain.read(markdown.encode(), Path("a.md")).blocks == expected
    assert plain.read(markdown.encode(), Path("a.txt")).blocks == markdown


def test_an_item_is_shown_with_its_box_and_its_exponent():
    text = "☐ Pets are allowed.\n☒ Pay 10<sup>5</sup> euros."
    blocks = read_blocks(text)
    shown = [Display(text, blocks).line(block.start, block.end) for block in blocks]
    assert shown == ["☐ Pets are allowed.", "☒ Pay 10^5 euros."]
