"""A PDF gives the words that a viewer shows, and names what it leaves out."""

import random
import re
from pathlib import Path

import pytest

from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.documents import pdf
from spacy_discsemi.formats.documents.markdown import to_record

from .test_pdf import FIXTURES, LEFT, PICTURE, RIGHT, lines, pdf_bytes

CAT = lines(["You may not keep a cat."])  # a letter is 6 wide, so "not" lies from 98 to 116, above 650
BILL = [
    "If the keeper learns that the deck is unsafe,",
    "the keeper shall close the bridge within",
    "30 days and shall post a notice at each",
    "end of it. The county may open it again",
    "after an engineer has inspected it.",
]
DOSES = [["Drug", "Child", "Adult"], ["Alfa", "", "40 ml"], ["Bravo", "5 ml", ""], ["Delta", "2 ml", "4 ml"]]


def read(data):
    record = to_record(pdf.read(data, Path("a.pdf")), "a")
    return record["text"].strip(), [(entry["reason"], entry.get("text")) for entry in record.get("left_out", [])]


def drawn(*pages, keys=""):
    return read(pdf_bytes(pages, keys))


def saved(name):
    return read((FIXTURES / f"{name}.pdf").read_bytes())


def annotation(kind, box, keys=""):
    return f"/Annots [<< /Subtype /{kind} /Rect [{box}] {keys} >>]"


def markdown(table):
    header, *rows = (f"| {' | '.join(row)} |" for row in table)
    return "\n".join([header, "| --- " * len(table[0]) + "|", *rows])


def cells(table, y=150, *, by_column=False):
    places = [(i, j) for i, row in enumerate(table) for j, text in enumerate(row) if text]
    places.sort(key=lambda place: place[::-1] if by_column else place)
    return [lines([table[i][j]], x=55 + 100 * j, y=y + 18 * i)[0] for i, j in places]


@pytest.mark.parametrize(
    ("stroke", "keys"),
    [
        ("98 653 m 116 653 l S", ""),
        ("98 652.5 18 0.7 re f", ""),
        ("98 652 m 116 652 l 98 654 m 116 654 l S", ""),
        ("98 651 m 116 655 l S", ""),
        ("", annotation("StrikeOut", "98 647 116 659")),
        ("", annotation("StrikeOut", "0 0 600 800", "/QuadPoints [98 659 116 659 98 647 116 647]")),
    ],
)
def test_a_struck_word_is_left_out_and_listed(stroke, keys):
    assert drawn([*CAT, stroke], keys=keys) == ("You may keep a cat.", [("struck-out passages", "not")])


@pytest.mark.parametrize(
    ("mark", "keys"),
    [
        ("98 648.5 m 116 648.5 l S", ""),
        ("98 659 m 116 659 l S", ""),
        ("10 653 m 590 653 l S", ""),
        ("q /G gs 1 1 0 rg 98 647 18 12 re f Q", ""),
        ("", annotation("Underline", "98 647 116 659")),
    ],
)
def test_underlines_rules_and_highlights_strike_nothing(mark, keys):
    data = pdf_bytes([[*CAT, mark]], keys).replace(b"/Font <<", b"/ExtGState << /G << /BM /Multiply >> >> /Font <<", 1)
    assert read(data) == ("You may not keep a cat.", [])


def test_a_sentence_goes_on_over_a_struck_line():
    assert drawn([*lines(LEFT), "50 641 m 206 641 l S"])[0] == " ".join([LEFT[0], *LEFT[2:]])


def test_what_chromium_strikes_raises_and_hides():
    text, left_out = saved("chromium-marks")
    assert text.split("\n\n")[1:] == [
        "The tenant may keep a cat if the deposit is 350 euros. Quiet begins at eleven. The landlord must repair the "
        "roof. Rent is due monthly.",
        "A line, an unclear word, marked words, a blank ______ and overlined words — all fine. Pay 15 euros.",
        "Close the well if the count passes 10⁵ cells per m³, or 10⁻³ g of CO₂ and H₂O. The fee is 200¹ euros. It is "
        "due on the 1st of May³ at Acme®. Take log₁₀5, 101₂ and xⁿ⁺¹ and ¹⁴C. As shown. The price of 1.5ᵃ holds. "
        "Give 50 µg at −18 °C if x ≥ 3. Small Caps stay.",
        "Shown and words. White on black stays.",
        "End.",
        "Visible line.",
        "White on a gradient stays.",
        "☒ Pets allowed ☐ Smoking allowed",
        "The last line.",
    ]
    assert {("struck-out passages", "200"), ("hidden passages", None), ("marks of footnotes", "4,5")} < set(left_out)


def test_tracked_changes_and_symbol_fonts_from_libreoffice():
    assert saved("writer-changes")[0].split("\n\n") == [
        "The tenant may keep a cat for 350 euros.",
        "Give 50 µg at −18 if x ≥ 3, or 5 µg.",
        "☑ Pets ☐ Smoking",
        "- First item",
        "- Second item",
    ]


@pytest.mark.parametrize(("size", "rise", "expected"), [(7, 4, "10⁵"), (10, 4, "10⁵"), (7, -2, "10₅"), (7, 0, "105")])
def test_a_raised_digit_does_not_join_its_number(size, rise, expected):
    line = f"BT 50 650 Td /F 10 Tf (Count 10) Tj /F {size} Tf {rise} Ts (5) Tj /F 10 Tf 0 Ts ( cells.) Tj ET"
    assert drawn([line])[0] == f"Count {expected} cells."


@pytest.mark.parametrize(
    ("before", "after", "keys"),
    [
        ("3 Tr", "", ""),
        ("1 g", "", ""),
        ("45 395 200 15 re f", "", ""),
        ("", "1 g 45 395 200 15 re f", ""),
        ("", "q 200 0 0 15 45 395 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q", ""),
        ("0 0 10 10 re W n", "", ""),
        ("0.05 0 0 0.05 0 0 cm", "", ""),
        ("", "", "/CropBox [0 500 600 800]"),
    ],
)
def test_hidden_text_is_left_out_and_not_quoted(before, after, keys):
    text, left_out = drawn([*CAT, "q", before, *lines(["The floor is 40."], y=400), after, "Q"], keys=keys)
    assert (text, left_out[0]) == ("You may not keep a cat.", ("hidden passages", None))


def test_what_is_written_on_a_blank_or_over_a_whited_out_word_takes_its_place():
    form = lines(["Pay 200 euros in ____ days."])
    filled = ["q 1 g 73 647 20 12 re f Q", *lines(["350"], x=74), *lines(["14"], x=158)]
    assert drawn(form + filled)[0] == "Pay 350 euros in 14 days."


@pytest.mark.parametrize("page", [[PICTURE, "3 Tr", *CAT], [*CAT, PICTURE]])
def test_an_ocr_layer_is_the_text_of_its_scan(page):
    assert drawn(page) == ("You may not keep a cat.", [])


def test_a_letterhead_makes_no_ocr_layer_of_invisible_text():
    assert drawn([PICTURE, *lines(LEFT + RIGHT), "3 Tr", *lines(["Floor: 40"], y=400)])[0] == " ".join(LEFT + RIGHT)


def test_a_scan_with_a_stamp_is_named():
    scan = [PICTURE, *lines(["Scanned with PocketScan"], y=780, size=8)]
    with pytest.raises(FileError, match="page 1 is a scan"):
        drawn(scan)
    assert pdf.read(pdf_bytes([CAT, scan]), Path("a.pdf")).left_out == [("scanned pages", "page 2", "")]


def test_a_font_that_names_no_letters_is_named():
    font = b"/Type0 /BaseFont /X /Encoding /Identity-H /DescendantFonts [<< /Subtype /CIDFontType2 /BaseFont /X >>]"
    codes = "".join(f"{ord(letter) - 29:04x}" for letter in "The ferry stayed in the port")
    with pytest.raises(FileError, match="page 1 has a font that does not say"):
        read(pdf_bytes([[f"BT /F 10 Tf 50 650 Td <{codes}> Tj ET"]]).replace(b"/Type1 /BaseFont /Courier", font))


def test_a_form_has_its_values_in_their_places():
    assert saved("reportlab-form")[0].split("\n\n") == [
        "The landlord may not end the lease.",
        "☒ Pets allowed",
        "☐ Smoking allowed",
        "Pay by: ☐ cash ☒ card",
        "If the boiler fails, no rent is due.",
        "Name: The Buyer signs.",
        "Wait days.",
        "Blue",
    ]


def test_typed_in_text_is_read_and_a_comment_is_counted():
    gap = lines(["Pay"]) + lines(["euros."], x=104)
    assert drawn(gap, keys=annotation("FreeText", "72 646 100 660", "/Contents (350)")) == ("Pay 350 euros.", [])
    assert drawn(CAT, keys=annotation("Text", "72 646 100 660", "/Contents (Why?)"))[1] == [("comments", None)]


@pytest.mark.parametrize(("x", "first", "step"), [(20, 1, 1), (32, 8, 1), (400, 1, 1), (20, 5, 5)])
def test_line_numbers_go(x, first, step):
    numbers = [lines([str(first + i - step + 1)], x=x, y=150 + 12 * i)[0] for i in range(step - 1, 5, step)]
    assert drawn(lines(BILL) + numbers) == (" ".join(BILL), [("line numbers", None)])


@pytest.mark.parametrize("text", ["Open the valve and wait for the water.", "tablets each morning with some water"])
def test_the_numbers_of_steps_and_amounts_stay(text):
    found, left_out = drawn(lines("123", x=20) + lines([text] * 3))
    assert found.split() == " ".join(f"{number} {text}" for number in "123").split() and not left_out


@pytest.mark.parametrize(
    ("line", "y"),
    [
        ("If you are pregnant, do not take this.", 80),
        ("Take {} tablets each morning.", 80),
        ("Week {}", 50),
        ("Dosage", 80),
        ("Do not drive afterwards", 750),
    ],
)
def test_a_line_that_recurs_stays_if_it_may_be_text(line, y):
    pages = [(line.format(i), f"{name} is a syrup.") for i, name in enumerate(["Alfa", "Bravo", "Delta"], 1)]
    text, left_out = drawn(*(lines([first], y=y) + lines([second], y=104) for first, second in pages))
    assert all(text.count(first) >= 1 for first, _ in pages) and not left_out


def test_a_notice_on_every_page_is_kept_once_and_cuts_no_sentence():
    notice = lines(["Do not copy this page."], y=760)
    text, left_out = drawn(lines(LEFT) + notice, lines(RIGHT) + notice)
    assert text == f"Do not copy this page.\n\n{' '.join(LEFT + RIGHT)}"
    assert left_out == [("headers and footers", "Do not copy this page.")]


@pytest.mark.parametrize("y", [210, 760])
def test_a_page_number_with_words_beside_it_goes(y):
    assert drawn(lines(LEFT) + lines(["Page 2 of 9 Acme Terms"], y=y), lines(RIGHT))[0] == " ".join(LEFT + RIGHT)


ACROSS = [f"50 {y} m 350 {y} l S" for y in range(591, 664, 18)]
DOWN = [f"{x} 591 m {x} 663 l S" for x in range(50, 351, 100)]


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("rules", [[], ACROSS, ACROSS + DOWN, [ACROSS[0], *ACROSS[-2:], *DOWN]])
def test_each_value_stands_under_its_header(rules, by_column):
    assert drawn(cells(DOSES, by_column=by_column) + rules)[0] == markdown(DOSES)


@pytest.mark.parametrize("repeated", [[], DOSES[:1]])
def test_a_table_goes_on_over_a_page_on_which_a_column_is_empty(repeated):
    rest = [["Echo", "", "1 ml"], ["Golf", "", "3 ml"]]
    assert drawn(cells(DOSES, y=60), cells(repeated + rest, y=60))[0] == markdown(DOSES + rest)


@pytest.mark.parametrize("program", ["chromium", "writer"])
def test_tables_that_real_programs_drew(program):
    duty = (
        "The Buyer must pay the price if the goods arrive whole, and must tell the Seller of any damage that he finds."
    )
    expected = [
        "Drug|Child|Adult;Alfa||40 ml;Bravo|5 ml|10 ml;|6 ml|;Delta||",
        "Name|Weight;Rex|12 kg",
        "Route|Fare Day|Fare Night;North|10|12;North|11|13;South|free of charge|free of charge",
        f"Party|Duty|Deadline;Buyer|{duty}|within ten days of the delivery of the goods to his yard;"
        "Seller|The Seller must deliver. He bears the risk.|",
        "Item|Net|Tax|Total;Rope and chain|1,200.50||1,200.50;Paint||4|4;|7|1|8;Oil|||;Tar|2|1|3",
        "|Child|Adult;Alfa||40 ml;Bravo|5 ml|;1|2|3",
        "No.|Berth|Rent" + "".join(f";{i}|Quay {i * 7 % 13}|{i * 3 if i % 5 else ''}" for i in range(1, 96)),
    ]
    found = [block for block in saved(f"{program}-tables")[0].split("\n\n") if block.startswith("|")]
    assert found == [markdown([row.split("|") for row in table.split(";")]) for table in expected]


def test_digits_that_letter_spacing_puts_in_two_cells_stay_apart():
    row = "BT /F 10 Tf 94 Tc 155 632 Td (12) Tj 0 Tc ET"
    assert drawn([*cells([DOSES[0], ["Alfa"]]), row])[0] == markdown([DOSES[0], ["Alfa", "1", "2"]])


def test_wide_spaces_in_a_justified_column_are_no_table():
    texts = ["Sams went on shunning", "conventional|medical", "treatment|in|London,", "as the court was told."]
    lefts = {"medical": 140, "in": 116, "London,": 140}
    parts = [(part, 150 + 12 * i) for i, line in enumerate(texts) for part in line.split("|")]
    page = [lines([part], x=lefts.get(part, 50), y=y)[0] for part, y in parts]
    assert drawn(page)[0] == " ".join(texts).replace("|", " ")


def test_a_sentence_with_a_field_below_a_table_is_no_row():
    below = [*lines(["Pay on the ferry. You"], y=222), *lines(["may not park."], x=186, y=222)]
    assert drawn(
        cells([["Drug", "", "Adult"], ["Alfa", "", "4 ml"], ["Bravo", "", "8 ml"], ["Delta", "", "9 ml"]]) + below
    )[0].endswith("|\n\nPay on the ferry. You may not park.")


def test_a_title_across_a_table_is_not_its_header():
    title = [*lines(["Doses"], x=55, y=132), "50 663 300 18 re S"]
    assert drawn(title + cells(DOSES) + ACROSS + DOWN)[0] == f"Doses\n\n{markdown(DOSES)}"


@pytest.mark.parametrize("label", ["{}", "Section {}", "1.{}"])
def test_clauses_with_numbers_in_the_margin_are_no_table(label):
    page = [
        lines([text], x=x, y=150 + 30 * i)[0] for i in (1, 2, 3) for text, x in [(label.format(i), 50), ("Pay.", 150)]
    ]
    assert drawn(page)[0].split("\n\n") == [f"{label.format(i)} Pay." for i in (1, 2, 3)]


@pytest.mark.parametrize("program", ["chromium", "writer"])
def test_right_to_left(program):
    text = " ".join(saved(f"{program}-right-to-left")[0].split())
    assert "אם השוכר לא ישלם 350 שקלים עד 15.3.2027, המשכיר רשאי לבטל את החוזה (בכתב) בתוך 14 ימים." in text
    assert "החברה Acme Ltd תשלם 5% מהסכום," in text
    assert "إذا لم يدفع المستأجر 350 دينارا خلال 14 يوما، فلا يجوز له البقاء في المنزل (الشقة) لأن العقد ينتهي." in text
    assert "The word שלום עולם means hello world." in text
    assert "| תרופה | ילד | מבוגר | | --- | --- | --- | | אלפא | | 40 |" in text


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_lost_unlisted_whatever_the_layout(seed):
    rng = random.Random(seed)
    pages, words = [[], []], set()
    for number, page in enumerate(pages):
        for place in rng.sample(range(60), rng.randrange(60)):
            words.add(word := f"w{number}x{place}z")
            scale, size = rng.choice([100] * 9 + [30, 180]), rng.choice([10, 10, 10, 8])
            page += [f"{scale} Tz", *lines([word], x=55 + place % 5 * 70, y=150 + place // 5 * 14, size=size)]
        for _ in range(rng.choice([0, 5, 25])):
            x, y = 50 + 70 * rng.randrange(5), 646 - 14 * rng.randrange(12)
            page.append(f"{x} {y} {70 * rng.randrange(4)} {14 * rng.randrange(5)} re S")
    text, left_out = drawn(*pages)
    assert words <= set(re.findall(r"w\dx\d+z", f"{text} {left_out}"))
