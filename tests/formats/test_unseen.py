"""Workbooks, mail and Markdown give the words that they show, and the commands say what is left out."""

import json
from collections import Counter

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from spacy_discsemi import formats, records
from spacy_discsemi.cli.common import Tally, raw_inputs
from spacy_discsemi.doc.findings import Finding
from spacy_discsemi.doc.units import Unit
from spacy_discsemi.formats.documents.jsonl import to_record
from spacy_discsemi.formats.losses import tallying
from spacy_discsemi.formats.tables import Table


def part(text, **font):
    return TextBlock(InlineFont(**font), text)


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    rich = CellRichText("Take ", part("not ", strike=True), "10", part("5", vertAlign="superscript"))
    for row in [
        ["text", "note"],
        [rich + CellRichText(" ", part("m", rFont="Symbol"), "g."), "secret"],
        ["Old."],
        ["Secret."],
    ]:
        book.active.append(row)
    book.active["A3"].font = Font(strike=True)
    book.active.row_dimensions[4].hidden = book.active.column_dimensions["B"].hidden = True
    draft = book.create_sheet("draft")
    draft["A1"], draft["A2"], draft.sheet_state = "text", "A secret.", "hidden"
    return book


def test_a_workbook_gives_the_documents_that_it_shows(book, blank, tmp_path):
    book.save(tmp_path / "a.xlsx")
    with tallying() as losses:
        (found,) = map(to_record, formats.read(tmp_path / "a.xlsx", blank))
    assert found["text"] == "Take 10⁵ µg."
    assert found["left_out"] == [{"reason": "struck-out passages", "count": 1, "places": ["A2"], "text": "not"}]
    assert "secret" not in json.dumps(found)
    assert losses == Counter({"struck-out passages": 2, "hidden rows": 1, "hidden columns": 1, "hidden worksheets": 1})


def test_a_filter_hides_no_document(book, blank, tmp_path):
    book.active.auto_filter.ref = "A1:B4"
    book.active.auto_filter.add_filter_column(0, ["Old."])
    book.save(tmp_path / "a.xlsx")
    assert [doc.text for doc in formats.read(tmp_path / "a.xlsx", blank)][1:] == ["Secret."]


def test_a_struck_label_is_none(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["arg1", "arg2", "label"])
    book.active.append(["If so,", "go.", CellRichText(part("cause", strike=True), "condition")])
    book.save(tmp_path / "a.xlsx")
    assert [list(row.labels) for row in Table(tmp_path / "a.xlsx").rows] == [["condition"]]


def test_a_named_part_after_the_body_is_an_attachment(blank, tmp_path):
    parts = "--b\n\nPay now.\n--b\nContent-Type: text/plain; name=notes.txt\n\nSecret.\n--b--\n"
    (tmp_path / "a.eml").write_text(f"Content-Type: multipart/mixed; boundary=b\n\n{parts}")
    assert next(formats.read(tmp_path / "a.eml", blank)).text == "Pay now.\n"


def test_markdown_loses_what_its_html_strikes_or_hides(blank, tmp_path):
    kept = '<span title="a hidden fee" aria-hidden="true">now</span>.'
    gone = '<span style="text-decoration: line-through">not</span> <span hidden>secret</span>'
    (tmp_path / "a.md").write_text(f"Pay {gone} {kept}")
    found = to_record(next(formats.read(tmp_path / "a.md", blank)))
    assert found["text"] == f"Pay {kept}"
    assert "secret" not in json.dumps(found)


def test_commands_that_read_raw_text_count_what_was_left_out(tmp_path, capsys):
    (tmp_path / "a.html").write_text("You may <s>not</s> go.")
    tally = Tally()
    assert [passage.text for passage in tally.texts(raw_inputs([tmp_path], "text"), "none", "en")] == ["You may go.\n"]
    tally.finish()
    assert capsys.readouterr().err == "Left out of the documents:\n  struck-out passages: 1\n"


def with_finding(doc, first, last):
    offsets = doc.text.index(first), doc.text.index(last) + len(last)
    doc._.findings = [Finding("duty", {"action": Unit(doc, (offsets,))})]
    return doc


def test_a_footer_is_in_no_role_of_jsonl(blank, tmp_path):
    doc = with_finding(blank("If it is late, you must\n\nPage 2 of 9  Acme Terms\n\f\nleave the key.\n"), "must", "key")
    assert to_record(doc)["findings"][0]["roles"]["action"]["text"] == "must leave the key"
    formats.write([doc], tmp_path / "a.jsonl")
    assert next(formats.read(tmp_path / "a.jsonl", blank))._.findings == doc._.findings


@pytest.mark.parametrize(
    ("first", "last", "context"),
    [("Pay", "now", "Choose: • Pay now."), ("Leave", "today", "Choose: […] Leave today.")],
)
def test_the_context_of_an_item_has_no_other_item(blank, first, last, context):
    doc = with_finding(blank("Choose:\n\n- Pay now.\n- Leave today.\n"), first, last)
    assert [row["context"] for row in records([doc])] == [context]
