import pytest
import spacy

from spacy_discsemi.layout.quotations import Quotable
from spacy_discsemi.training import raw
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.locating import locate

nlp = spacy.blank("en")
RULE = "If the pump fails, call us."
FILLER = "Nothing happens in this paragraph.\n\n"


def located(sources, texts):
    return locate(read_examples(sources, nlp)[0], texts, nlp)


def pair(row):
    (only,) = row.pairs
    return only


def sheet(tmp_path, *rows):
    path = tmp_path / "sheet.tsv"
    path.write_text("\n".join(["doc\targ1\targ2\tlabel\thead\tspans1\tspans2", *rows]))
    return [path]


def test_rows_are_found_by_their_words_and_share_their_passage():
    text = "Read this. If the “pump”\nfails – at night – call us. The ferry, which was late, left because it could."
    rows = [('if the "pump" fails - at night', "call us.", "a"), ("The ferry left", "because it could", "b")]
    (first, second), warnings = located(rows, ["Other text.", text])
    assert (pair(first).arg1.text, pair(first).arg2.text) == ("If the “pump”\nfails – at night", "call us.")
    assert [span.text for span in pair(second).arg1.spans] == ["The ferry", "left"]
    assert first.doc is second.doc
    assert (first.in_context, first.name, warnings) == (True, "text 2", [])


def test_arguments_are_swapped_with_their_head(tmp_path):
    (row,), _ = located(sheet(tmp_path, "\tcall us\tIf the pump fails\ta\targ1"), [RULE])
    assert (pair(row).arg2.text, pair(row).head) == ("call us", "arg2")


@pytest.mark.parametrize(("name", "arg1"), [("text 1", "If the pump fails"), ("old.txt", "the pump fails")])
def test_spans_choose_among_places_even_after_a_move_or_an_edit(tmp_path, name, arg1):
    line = f"{name}\t{arg1}\tcall us\ta\t\t[[28, 45]]\t[[47, 54]]"
    (row,), warnings = located(sheet(tmp_path, line), [f"{RULE} {RULE} {RULE}"])
    assert (pair(row).arg1.text, pair(row).arg2.offsets, warnings) == (arg1, ((47, 54),), [])


def test_warnings_name_places_and_quote_nothing():
    rows = [("If the pump fails", "call us", "a"), ("If the secret leaks", "run", "a")]
    (first, second), (missing, ambiguous) = located(rows, [RULE, f"Again. {RULE}"])
    assert (first.name, second.in_context) == ("text 1", False)
    assert missing.startswith("1 row was not found") and missing.endswith(": example 2.")
    assert "several places" in ambiguous and ambiguous.endswith(": example 1.")
    assert located(rows, [])[1] == []


def test_arguments_must_be_near_each_other():
    (row,), _ = located([("If the pump fails", "call us", "a")], [f"If the pump fails. {FILLER * 80} Call us."])
    assert not row.in_context


def test_a_row_across_a_cut_gets_both_passages():
    text = "".join(f"Step {number} comes next.\n\n" for number in range(900))
    first, second, *_ = raw.passages(raw.Passage("", text))
    assert text[second.start :].startswith(second.text)
    last = first.text.count("Step") - 1
    rows = [(f"Step {n} comes next", f"Step {n + 1} comes next", "a") for n in (last, last + 1)]
    (across, inside), warnings = located(rows, [text])
    assert (across.doc.text, inside.doc.text) == (first.text + second.text, second.text)
    assert warnings == []


def test_documents_with_one_id_stay_apart(tmp_path):
    path = tmp_path / "raw.jsonl"
    path.write_text('{"id": 1, "text": "It rained, so we left."}\n{"id": 1, "text": "It snowed, so we stayed."}')
    rows, _ = located([("It rained", "so we left", "a"), ("It snowed", None, "a")], [path])
    assert [row.name for row in rows] == ["1", "1 (2)"]


def test_a_row_is_not_tried_in_every_passage(monkeypatch):
    tries, find = [], Quotable.find
    monkeypatch.setattr(Quotable, "find", lambda self, text: tries.append(text) or find(self, text))
    rows = [(f"If the pump of the station {n:05} ever fails", "you must call the office", "a") for n in range(300)]
    found, warnings = located(rows, [f"{arg1}, {arg2}." for arg1, arg2, _ in rows])
    assert [row.name for row in found] == [f"text {n}" for n in range(1, 301)]
    assert warnings == []
    assert len(tries) < 10 * len(rows)
