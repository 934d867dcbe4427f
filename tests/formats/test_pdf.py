import logging
import zlib
from pathlib import Path

import pytest

from spacy_discsemi import formats, limits
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.documents.pdf.hyphens import Hyphens

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"
PICTURE = "q 500 0 0 700 40 40 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LEFT = [
    "The ferry stayed in the port",
    "on Monday because the wind",
    "rose to storm force, and the",
    "captain said that no",
]
RIGHT = [
    "boat should sail before the",
    "sea was calm again, although",
    "many passengers had already",
    "paid for their cabins.",
]


def lines(texts, x=50, y=150, size=10):
    """Drawing commands for lines of Courier, from that distance below the top of the page."""
    return [f"BT /F {size} Tf {x} {800 - y - 12 * i} Td ({text}) Tj ET" for i, text in enumerate(texts)]


def pdf_bytes(pages, keys=""):
    """Each page has the `keys` too."""
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >>"
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode()]
    for i, commands in enumerate(pages):
        stream = zlib.compress("\n".join(commands).encode())
        page = f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {font} {keys} /Contents {4 + 2 * i} 0 R >>"
        objects += [
            page.encode(),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer << /Root 1 0 R >>\n%%EOF"


@pytest.fixture
def read(tmp_path, blank):
    def read_pages(*pages):
        (tmp_path / "a.pdf").write_bytes(pdf_bytes(pages))
        return next(formats.read(tmp_path / "a.pdf", blank))

    return read_pages


def page_texts(doc):
    starts = ann.stored(doc)["pages"]
    return [doc.text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


@pytest.mark.parametrize("columns", ["one-column", "two-columns"])
@pytest.mark.parametrize("program", ["writer", "chromium"])
def test_a_paged_file_gives_the_text_that_it_was_made_of(program, columns, blank):
    [doc] = formats.read(FIXTURES / f"{program}-{columns}.pdf", blank)
    expected = (FIXTURES / "lease.md").read_text()
    if program == "chromium":
        expected = expected.replace("(a)", "a.").replace("(b)", "b.").replace("(c)", "c.")
    assert doc.text == expected
    assert len(page_texts(doc)) > 1 and all(page_texts(doc))


@pytest.mark.parametrize("drawing", ["by column", "by row", "right first"])
def test_columns_are_read_in_turn_however_they_are_drawn(read, drawing):
    left, right = lines(LEFT), lines(RIGHT, x=240)
    by_row = [command for row in zip(left, right, strict=True) for command in row]
    commands = {"by column": left + right, "by row": by_row, "right first": right + left}[drawing]
    title = lines(["Why nobody crossed on Monday"], x=100, y=120, size=16)
    assert read(commands + title).text == f"# Why nobody crossed on Monday\n\n{' '.join(LEFT + RIGHT)}\n"


def test_a_short_heading_parts_two_sets_of_columns(read):
    upper, lower = (lines(LEFT, y=y) + lines(RIGHT, x=240, y=y) for y in (150, 250))
    prose = " ".join(LEFT + RIGHT)
    assert read(upper + lines(["Again"], y=225, size=16) + lower).text == f"{prose}\n\n# Again\n\n{prose}\n"


def test_a_table_is_read_by_rows(read):
    table = lines(["Berth", "North quay", "South quay"]) + lines(["Rent", "40", "55"], x=300)
    by_row = [table[i] for i in (0, 3, 1, 4, 2, 5)]
    assert read(by_row).text == "| Berth | Rent |\n| --- | --- |\n| North quay | 40 |\n| South quay | 55 |\n"


def test_a_sentence_goes_on_over_a_footnote_and_an_empty_page(read):
    note = lines(["See the timetable."], y=600, size=8)
    doc = read(lines(LEFT) + note, [], lines(RIGHT), [])
    assert doc.text == f"See the timetable.\n\n{' '.join(LEFT + RIGHT)}\n"
    assert page_texts(doc) == [f"See the timetable.\n\n{' '.join(LEFT)}", "", " ".join(RIGHT), ""]


def test_running_text_goes_but_numbered_headings_at_the_top_stay(read):
    def page(number, word):
        header = lines([f"Harbour rules, sheet {number + 6}"], y=60)
        watermark = ["BT /F 60 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (DRAFT) Tj ET"]
        heading = lines([f"Article {number}"], y=100, size=14)
        return header + watermark + heading + lines([f"Mind the {word}."], y=130) + lines([f"- {number} -"], y=760)

    doc = read(page(1, "ramp"), page(2, "crane"), page(3, "gate"))
    assert page_texts(doc) == [
        f"# Article {i}\n\nMind the {word}." for i, word in enumerate(["ramp", "crane", "gate"], 1)
    ]


def test_a_header_on_the_second_of_two_pages_does_not_split_a_sentence(read):
    header = lines(["Winter timetable"], y=50, size=8)
    assert read(lines(LEFT), header + lines(RIGHT)).text == " ".join(LEFT + RIGHT) + "\n"


def test_a_turned_page_is_read_like_an_upright_one(read):
    assert read(["0 1 -1 0 800 0 cm", *lines(LEFT + RIGHT, y=400)]).text == " ".join(LEFT + RIGHT) + "\n"


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "expected"),
    [
        ("an inde-", "pendent view", "", "an independent view"),
        ("a long-", "term lease", "", "a long-term lease"),
        ("is self-", "employed", "", "is self-employed"),
        ("we co-", "operate", "they co-operate", "we co-operate"),
        ("the boat-", "house", "a boathouse", "the boathouse"),
        ("the Anglo-", "Saxon", "", "the Anglo-Saxon"),
        ("THE TEN-", "ANT SHALL", "", "THE TENANT SHALL"),
        ("a 30-", "day term", "", "a 30-day term"),
        ("both pre-", "and post-war", "", "both pre- and post-war"),
        ("it sank -", "slowly", "", "it sank - slowly"),
    ],
)
def test_hyphens_at_the_ends_of_lines(line, following, elsewhere, expected):
    assert Hyphens([line, following, elsewhere]).ending(line, following) + following == expected


def test_a_scan_is_named(read, caplog):
    with pytest.raises(FileError, match="pages 1, 2 is a scan"):
        read([PICTURE], [PICTURE, *lines(["2"], y=760)])
    with caplog.at_level(logging.WARNING, "spacy_discsemi"):
        read(lines(LEFT), [PICTURE])
    assert "page 2 is a scan" in caplog.text


def test_locked_and_damaged_files_are_named(tmp_path, blank):
    with pytest.raises(FileError, match="locked with a password"):
        next(formats.read(FIXTURES / "locked.pdf", blank))
    (tmp_path / "cut.pdf").write_bytes((FIXTURES / "writer-one-column.pdf").read_bytes()[:900])
    with pytest.raises(FileError, match="damaged"):
        next(formats.read(tmp_path / "cut.pdf", blank))


def test_limits(read, monkeypatch):
    with pytest.raises(FileError, match="unpacks to more than"):
        read([" " * (48 << 20)])
    monkeypatch.setattr(limits, "PAGES", 2)
    with pytest.raises(FileError, match="has 3 pages"):
        read([], [], [])
    monkeypatch.setattr(limits, "PAGE", 50)
    with pytest.raises(FileError, match="page 2 has more than 50 characters"):
        read([], lines(LEFT))
