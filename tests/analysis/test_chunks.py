"""Chunks by any length function, with overlap and context."""

import json
import random
from itertools import pairwise
from zlib import crc32

import pytest

from spacy_discsemi import DiscsemiError, chunks
from spacy_discsemi.layout.words import count_words

DUTIES = """# Lease

The flat is yours. If you move out, you must:

- return every key to the office;
- clean the rooms, which means:
  - washing the floors with soap;
  - emptying the fridge and the bins;
- pay the last bill for water.

Nothing else is owed by either side.
"""
TABLE = "| Drug | Dose |\n| --- | --- |\n" + "".join(f"| pill{i} | {i} mg |\n" for i in range(9))
PIECES = [
    DUTIES,
    TABLE,
    "If it fails, you must: (a) page us at once, and (b) stop all writes. Then rest.",
    "https://example.org/" + "a1-b2/" * 30,
    "x" * 200,
    "```py\nfor i in range(3):\n    print(i)\n```",
    "如果下雨，我们就不去了。" * 4,
    "ถ้าฝนตกเราจะไม่ไป" * 5,
    "## " + "A very long heading " * 12,
    "| " + "wide header | " * 15 + "\n|" + "---|" * 15 + "\n| a | b |",
    "<h2>Keys</h2><p>Bring:</p> <ul><li>a key</li><li>a card</li></ul>",
    "e\u0301" * 30 + " 👩‍👩‍👧",
    " " * 150,
    "1.\n\n-\n\n#\n\n|",
]
LENGTHS = {
    "words": count_words,
    "characters": len,
    "quarters": lambda text: len(text) // 4,
    "special tokens": lambda text: 2 + sum(-(-len(word) // 3) for word in text.split()),
    "superadditive": lambda text: len(text.split()) ** 2,
    "erratic": lambda text: len(text) // 2 + crc32(text.encode()) % min(len(text) + 1, 9),
}


@pytest.fixture(scope="module")
def jumbles(nlp):
    rng = random.Random(0)
    texts = [rng.choice(["\n\n", "\n", " ", "\r\n"]).join(rng.sample(PIECES, 4)) for _ in range(12)]
    return list(nlp.pipe(["", " \n", *PIECES, *texts]))


def context_of(found, words):
    [chunk] = [chunk for chunk in found if words in chunk.text]
    return chunk.context.splitlines()


@pytest.mark.parametrize("name", LENGTHS)
@pytest.mark.parametrize(("limit", "overlap"), [(3, 0), (3, 2), (11, 0), (30, 8), (90, 30)])
@pytest.mark.filterwarnings("ignore::spacy_discsemi.errors.LanguageWarning")
def test_limit_coverage_and_offsets(jumbles, name, limit, overlap):
    length = LENGTHS[name]
    for doc in jumbles:
        text, found = doc.text, chunks(doc, limit, length=length, overlap=overlap)
        covered = set()
        for chunk in found:
            assert chunk.text == text[chunk.start : chunk.end] == chunk.text.strip() != ""
            assert max(length(chunk.text), length(chunk.text_with_context)) <= limit
            covered.update(range(chunk.start, chunk.end))
        assert covered >= {i for i, character in enumerate(text) if not character.isspace()}
        for before, after in pairwise(found):
            assert before.start < after.start and before.end < after.end
            if repeated := text[after.start : before.end]:
                assert overlap and length(repeated) <= overlap


def test_items_carry_their_lead_ins(nlp):
    found = chunks(nlp(DUTIES), 26)
    assert context_of(chunks(nlp(DUTIES), 15), "pay the last") == ["Lease", "If you move out, you must:"]
    assert context_of(found, "The flat") == []
    lead_ins = ["Lease", "If you move out, you must:", "clean the rooms, which means:"]
    longer = DUTIES.replace("  - emptying", "  - dusting the shelves and lamps;\n" * 3 + "  - emptying")
    assert context_of(chunks(nlp(longer), 26), "emptying") == lead_ins
    assert context_of(chunks(nlp(DUTIES), 14), "Nothing else") == ["Lease"]


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("You must:\n1. Pay:\n(a) {0};\n(b) {0};\n(c) {0} LAST;", ["You must:", "Pay:"]),
        ("You must:\n1. Pay:\n(a) {0};\n(b) {0};\n2. {0} LAST.", ["You must:"]),
        ("(a) Pay:\n(i) {0};\n(ii) {0};\n(iii) {0} LAST;", ["Pay:"]),
        ("(a) Pay:\n(i) {0};\n(ii) {0};\n(b) {0} LAST.", []),
        ("4.1 You shall:\n\n4.1.1 {0};\n\n4.1.2 {0};\n\n4.1.3 {0} LAST.", ["You shall:"]),
        ("You must: (a) {0}; (b) {0}; and (c) {0} LAST.", ["You must:"]),
        ("You must: (a) {0}; and (b) {0}. Then we {0} LAST.", []),
        ("Follow these steps.\n\n- {0}\n- {0}\n- {0} LAST", ["Follow these steps."]),
        ("It rained.\n\n- {0}\n- {0}\n- {0} LAST", []),
        ("You must:\n\n- {0}.\n\n  We {0}.\n\n  We {0} LAST.", ["You must:"]),
    ],
)
def test_kinds_of_list(nlp, text, context):
    found = chunks(nlp(text.format("pay the rent for the flat to the owner")), 16)
    assert context_of(found, "LAST") == context


def test_an_item_in_a_sentence_keeps_its_marker(nlp):
    found = chunks(nlp("You must: (a) page the team at once; (b) stop all writes to it."), 9)
    assert [chunk.text for chunk in found] == ["You must: (a) page the team at once;", "(b) stop all writes to it."]


def test_rows_carry_their_header(nlp):
    found = chunks(nlp(f"{TABLE}\n{TABLE.replace('Drug', 'Herb').replace('pill', 'leaf')}"), 24)
    assert context_of(found, "pill8") == ["| Drug | Dose |"] and context_of(found, "leaf8") == ["| Herb | Dose |"]
    assert all(chunk.text_with_context.startswith(("| Drug", "| Herb")) for chunk in found)
    headless = TABLE.replace("Drug", "").replace("Dose", "")
    assert {chunk.context for chunk in chunks(nlp(headless), 24)} == {""}


def test_long_context_is_shortened(nlp):
    lead_in = "If " + "very " * 20 + "late, you must:"
    found = chunks(nlp(f"# Rent\n\n{lead_in}\n\n- call us today\n- pay a fee"), 8)
    assert found[-1].text_with_context == "…very late, you must:\n- pay a fee" and found[-1].headings == ("Rent",)


def test_headings_and_overlap_give_way_to_a_whole_sentence(nlp):
    sentence = "If the rash spreads to your arms, call your doctor."
    last = chunks(nlp(f"# Skin care\n\nKeep it dry. {sentence}"), 10, overlap=4)[-1]
    assert (last.text_with_context, last.headings) == (sentence, ("Skin care",))


def test_overlap_prefers_sentences_and_stays_in_its_section(nlp):
    doc = nlp("Open the valve. Press the button. Wait a minute. Close the valve.\n\n# Care\n\nOil it.")
    assert [chunk.text for chunk in chunks(doc, 10, overlap=4)] == [
        "Open the valve. Press the button. Wait a minute.",
        "Wait a minute. Close the valve.",
        "# Care\n\nOil it.",
    ]
    assert chunks(doc, 10, overlap=2)[1].text == "a minute. Close the valve."


def test_a_long_word_is_cut_but_keeps_its_accents(nlp):
    assert [chunk.text for chunk in chunks(nlp("e\u0301" * 4), 5, length=len)] == ["e\u0301" * 2] * 2


@pytest.mark.parametrize("piece", [DUTIES, TABLE, "x" * 99, "<p>Go on.</p>"])
def test_measuring_is_linear(blank, piece):
    def measured(times):
        sizes = []
        doc = blank("# " + "title " * times + "\n\n" + piece * times)
        doc._.edus = [doc[:]]
        chunks(doc, 120, length=lambda text: sizes.append(len(text)) or len(text), overlap=20)
        return sum(sizes)

    assert measured(200) < 5 * measured(50)


def test_mistakes(nlp):
    doc = nlp("A ☃ melts.")
    for overlap in (-1, 5):
        with pytest.raises(DiscsemiError, match="overlap must be"):
            chunks(doc, 5, overlap=overlap)
    with pytest.raises(DiscsemiError, match="No chunk can hold '☃' at character 2"):
        chunks(doc, 2, length=lambda text: len(text.encode()))


def test_context_in_jsonl(cli, tmp_path):
    (path := tmp_path / "a.md").write_text(TABLE)
    last = json.loads(cli("annotate", path, "--chunks", 24, "-o", "-").stdout)["chunks"][-1]
    assert list(last) == ["text", "start", "end", "headings", "context"] and last["context"] == "| Drug | Dose |"


def test_text_without_spaces_is_cut_between_its_fields(nlp):
    text = ",".join(f'{{"bin":{i},"item":"bolt-{i}"}}' for i in range(300))
    pieces = [chunk.text for chunk in chunks(nlp(text), 200)]
    assert "".join(pieces) == text and max(map(len, pieces)) < 1700
    assert all(piece.endswith(",") for piece in pieces[:-1])
