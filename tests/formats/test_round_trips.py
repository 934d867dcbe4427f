"""Whatever the text, what is written reads back, and how a file is saved changes no unit."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discsemi import formats
from spacy_discsemi.doc.context import shown
from spacy_discsemi.formats.tables import Table

WORDS = "We stayed because it rained . If then , = - + @ ' \" < & ; 1/2 007 _x000D_ # > |".split()
PARTS = st.sampled_from([*WORDS, "\n", "\r\n", "\n\n", "\t", "\x85", "\u2028", "\ufeff"]).map(" {}".format)
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
TEXTS = st.lists(PARTS | st.text(CHARACTERS, max_size=2), max_size=30).map(
    lambda parts: "We left. " + "".join(parts) + "\n\nNobody came."
)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("name", ["a.jsonl", "a.spacy", "a.ann"])
@seeded
@given(text=TEXTS)
def test_formats_with_offsets_keep_everything(nlp, summary, tmp_path_factory, name, text):
    doc, path = nlp(text), tmp_path_factory.mktemp("out") / name
    formats.write([doc], path)
    (back,) = formats.read(path, nlp)
    assert (back.text, summary(back), back._.connectives) == (text, summary(doc), doc._.connectives)


def visible(unit):
    """Trees and tables keep a unit's words, but not its spacing, control characters or Unicode form."""
    return "".join(c for c in unicodedata.normalize("NFC", str(unit)) if c.isprintable() and c not in " \ufffd")


@seeded
@given(text=TEXTS)
def test_rs3_keeps_every_relation(nlp, tmp_path_factory, text):
    doc, path = nlp(text), tmp_path_factory.mktemp("out") / "a.rs3"
    formats.write([doc], path)
    (back,) = formats.read(path, nlp)
    theirs, ours = (
        sorted((r.label, r.head, r.nuclearity, visible(r.arg1), visible(r.arg2)) for r in own._.relations)
        for own in (back, doc)
    )
    assert theirs == ours


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@seeded
@given(text=TEXTS)
def test_tables_keep_every_row(nlp, tmp_path_factory, name, text):
    doc, path = nlp(text), tmp_path_factory.mktemp("out") / name
    formats.write([doc], path)
    rows = [(*row.labels, *map(visible, row.texts)) for row in Table(path).labelled()]
    assert rows == [
        (r.label, *(visible(shown(doc, u.offsets, " ")) for u in (r.arg1, r.arg2))) for r in doc._.relations
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_units(nlp, root, tmp_path, encoding, ending):
    text = (root / "assets/examples/ferry.md").read_text() + "\n> The café’s “open” — if\n> you’re early.\n"
    (tmp_path / "a.md").write_bytes(text.replace("\n", ending).encode(encoding))
    (saved,) = formats.read(tmp_path / "a.md", nlp)
    found, expected = (
        [(r.label, r.score, visible(r.arg1), visible(r.arg2)) for r in nlp(doc)._.relations] for doc in (saved, text)
    )
    assert found == expected
