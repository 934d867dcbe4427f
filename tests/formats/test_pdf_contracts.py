"""Clauses, headings and page numbers as contracts have them."""

import re
from pathlib import Path

import pytest

from spacy_discsemi.formats.documents import pdf
from spacy_discsemi.formats.documents.markdown import to_record
from spacy_discsemi.formats.documents.pdf.numbering import Numbering

from .test_pdf import lines, pdf_bytes

WIDTH = 60  # letters in a full line
PROSE = "the parties agree that the goods stay with the seller unless"


def record_of(*pages):
    return to_record(pdf.read(pdf_bytes(pages), Path("a.pdf")), "a")


def paragraphs(*pages):
    return [paragraph.strip() for paragraph in record_of(*pages)["text"].split("\n\n")]


def full(start, end):
    """A line that reaches the right margin."""
    return f"{start} {'x' * (WIDTH - len(start) - len(end) - 2)} {end}"


def prose(count, y):
    return lines([PROSE] * count, y=y)


@pytest.mark.parametrize("end", ["paid;", "paid; and", "paid, or", "paid (net), or", "paid."])
@pytest.mark.parametrize(("first", "second"), [("5.1", "5.2"), ("(h)", "(i)"), ("(iv)", "(v)"), ("A.", "B.")])
def test_the_next_number_after_a_finished_item_opens_a_paragraph(first, second, end):
    texts = [full(f"{first} Buyer", "and"), full("is", end), f"{second} Seller delivers."]
    assert paragraphs(lines(texts)) == [" ".join(texts[:2]), texts[2]]


def test_a_clause_opens_after_the_last_item_of_the_one_before():
    texts = ["5.1 Buyer may:", full("(a) pay", "the"), full("sum", "due; or"), "5.2 Seller delivers."]
    assert paragraphs(lines(texts))[-1] == texts[-1]


@pytest.mark.parametrize(
    ("end", "rest"),
    [
        ("under Section", "5.2 hereof."),
        ("under Sec.", "5.2 hereof."),
        ("Sections 4.1,", "5.2 and 6.1."),
        ("Sections 4.1, and", "5.2 hereof."),
        ("within thirty", "(30) days."),
        ("(a) the price;", "(b) the tax."),
    ],
)
@pytest.mark.parametrize("between", [[], [PROSE]])
def test_a_wrapped_number_opens_no_paragraph(end, rest, between):
    texts = [full("5.1 Buyer", "pays" if between else end), *(full("it", end) for _ in between), rest]
    assert paragraphs(lines(texts)) == [" ".join(texts)]


@pytest.mark.parametrize(
    ("seen", "line", "expected"),
    [
        (["Section 2.09 a"], "Section 2.10 b", True),
        (["2.3 a", "(a) b", "(i) c"], "(b) d", True),
        (["2.3 a", "(a) b", "2.4 c"], "(b) d", False),
        (["2.3 a"], "3. b", True),
        (["2.3 a"], "2.5 b", False),
        (["2. a"], "3 days", False),
    ],
)
def test_which_number_is_due(seen, line, expected):
    numbering = Numbering()
    for opening in seen:
        numbering.add(opening)
    assert numbering.expects(line) == expected


def test_a_first_line_that_ends_a_sentence_stays_with_its_clause():
    clauses = [(full(f"   1.{i} Buyer", end), rest) for i, (end, rest) in enumerate([("pays", "it all.")] * 2, 1)]
    clauses.append((full("   1.3 Buyer", "pays."), "Seller thanks him."))
    found = paragraphs(lines([line for clause in clauses for line in clause]))
    assert found == [" ".join(clause).strip() for clause in clauses]


def test_a_centred_heading_is_whole_and_in_its_place():
    heading = lines(["ARTICLE 3"], x=200, y=200, size=12) + lines(["SECRECY"], x=207, y=214, size=12)
    before, after = lines([PROSE, "it is paid."], y=170), lines(["3.1 Secrets.", PROSE], y=232)
    assert paragraphs(before + heading + after)[1:3] == ["# ARTICLE 3 SECRECY", "3.1 Secrets."]


def test_a_page_of_short_lines_does_not_run_into_the_next():
    assert paragraphs(lines(["Prices are in euros."]), lines(["The", PROSE]))[0] == "Prices are in euros."


def test_headings_on_pages_of_their_own_stay_apart():
    pages = [lines([f"EXHIBIT {name}", f"Prices of kind {name}"], y=300) for name in "AB"]
    data = pdf_bytes([prose(9, 100) + lines(["it is paid."], y=208), *pages])
    before, font, after = data.partition(b"/Courier")
    text = to_record(pdf.read(before + font + after.replace(font, b"/Courier-Bold"), Path("a.pdf")), "a")["text"]
    assert text.endswith("# EXHIBIT A Prices of kind A\n\n# EXHIBIT B Prices of kind B\n")


def test_the_greek_question_mark_is_a_semicolon():
    data = pdf_bytes([lines(["It is paid;"])])
    data = data.replace(b"/Courier", b"/Courier /Encoding << /Differences [59 /uni037E] >>")
    assert to_record(pdf.read(data, Path("a.pdf")), "a")["text"] == "It is paid;\n"


@pytest.mark.parametrize("label", ["{}", "- {} -", "Page {}", "A-{}"])
@pytest.mark.parametrize("x", [50, 220])
def test_page_numbers_in_the_middle_go_and_the_sentence_is_joined(label, x):
    def page(first, second):
        numbers = lines([label.format(first)], x=x, y=290) + lines([label.format(second)], x=x, y=530)
        return prose(15, 100) + numbers + prose(15, 330) + prose(5, 570)

    record = record_of(page(7, 8), page(9, 10))
    assert record["text"] == " ".join([PROSE] * 70) + "\n"
    assert record["page_starts"] == [0, 35 * (len(PROSE) + 1)]


def test_page_numbers_below_short_pages_go_and_so_do_the_exhibits():
    labels = ["1", "2", "3", "B-1"]
    pages = [
        lines([PROSE, f"{name} holds."], y=190 + 30 * i) + lines([label], x=300 - 3 * len(label), y=230 + 30 * i)
        for i, (name, label) in enumerate(zip("abcd", labels, strict=True))
    ]
    assert paragraphs(*pages) == [f"{PROSE} {name} holds." for name in "abcd"]


def test_page_numbers_close_above_the_text_go():
    pages = [
        lines([str(i + 1)], x=220, y=60) + lines([f"It is {word}.", "So be it."], y=72) for i, word in enumerate("abc")
    ]
    assert not re.search(r"\d", record_of(*pages)["text"])


def test_a_footer_with_initials_goes_wherever_it_fell():
    first = lines([PROSE], y=200) + lines(["Initials: AB"], x=338, y=400)
    second = (
        lines(["it is paid."], y=200) + lines(["Page 2 of 2"], x=180, y=300) + lines(["Initials: AB"], x=338, y=300)
    )
    assert paragraphs(first, second) == [f"{PROSE} it is paid."]


def cells(number, y):
    return lines([str(number)], x=450, y=y + 6) + lines(
        ["the parties agree that the", "goods stay with the seller"], y=y
    )


def item(number, y):
    return lines([str(number)], y=y) + lines([PROSE] * 11 + ["it is paid."], y=y + 20)


def section(number, y):
    return lines([str(number)], x=220, y=y) + lines([PROSE] * 11 + ["it is paid."], y=y + 20)


def amount(number, y):
    return lines(["Copies:"], y=y) + lines([str(number)], x=220, y=y + 20)


@pytest.mark.parametrize("draw", [cells, item, section, amount])
def test_numbers_of_the_text_stay_though_they_count_up(draw):
    page = [command for number in (1, 2, 3) for command in draw(number, 180 * number)]
    assert re.findall(r"\d", record_of(page)["text"]) == ["1", "2", "3"]


def test_an_amount_at_the_foot_of_a_page_stays():
    assert paragraphs(prose(5, 600) + lines(["The total is:"], y=670) + lines(["250"], x=220, y=695))[-1] == "250"


@pytest.mark.parametrize("name", ["affiliate", "consulting", "distributor"])
def test_real_contracts(shared, name):
    path = shared / f"corpora/formats/pdf/{name}-agreement.pdf"
    text = to_record(pdf.read(path.read_bytes(), path), name)["text"]
    assert not re.search(r"^([A-C]-)?[\d-]+$|Page \d of|Initials", text, re.MULTILINE)
    assert not re.search(r"[;\u037e]( and| or)? \d+\.\d+ [A-Z]", text)
