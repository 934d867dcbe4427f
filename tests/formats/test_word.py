import io
import zipfile
from pathlib import Path

import pytest

from spacy_discsemi import formats
from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.documents import word
from spacy_discsemi.formats.documents.markdown import to_record

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"
SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
NAMESPACES += (
    f' xmlns:m="{SCHEMAS}/officeDocument/2006/math" xmlns:r="{RELATIONS}" xmlns:a="{SCHEMAS}/drawingml/2006/main"'
)
LEVEL = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
NUMBERING = f"""<w:abstractNum w:abstractNumId="0">{LEVEL.format(0, "decimal", "%1.")}
{LEVEL.format(1, "decimal", "%1.%2")}{LEVEL.format(2, "lowerLetter", "(%3)")}{LEVEL.format(3, "lowerRoman", "(%4)")}
</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
UP = '<w:vertAlign w:val="superscript"/>'
ENTRIES = '<w:listEntry w:val="may"/><w:listEntry w:val="may not"/>'
TICKED = '<w:default w:val="1"/>'


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def item(text, level, list_id=1, properties=""):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{properties}')


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


def styled(text, properties):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result=None, data=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    shown = "" if result is None else '<w:r><w:fldChar w:fldCharType="separate"/></w:r>' + run(result)
    return f'{begin}{code}{shown}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def package(*blocks, **parts):
    """The fixture with another body, and other parts by their names. A pair is a content type and the data."""
    parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
    with zipfile.ZipFile(FIXTURES / "writer.docx") as source:
        members = {name: source.read(name).decode() for name in source.namelist()}
    links, types = "word/_rels/document.xml.rels", "[Content_Types].xml"
    for name, content in parts.items():
        if f"word/{name}.xml" not in members:
            link = f'<Relationship Id="{name}" Type="{RELATIONS}/{name}" Target="{name}.xml"/>'
            members[links] = members[links].replace("</Rel", f"{link}</Rel")
        if isinstance(content, tuple):
            kind = f'<Override PartName="/word/{name}.xml" ContentType="{content[0]}"/>'
            members[types] = members[types].replace("</Types", f"{kind}</Types")
        members[f"word/{name}.xml"] = (
            content[1] if isinstance(content, tuple) else f"<w:{name} {NAMESPACES}>{content}</w:{name}>"
        )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in members.items():
            target.writestr(name, content)
    return data.getvalue()


def record(*blocks, **parts):
    return to_record(word.read(package(*blocks, **parts), Path("a.docx")), "a")


def read(*blocks, **parts):
    return record(*blocks, **parts)["text"]


def counts(found):
    return {entry["reason"]: entry["count"] for entry in found["left_out"]}


def test_a_file_of_writer_gives_the_text_that_it_was_made_of(blank):
    assert next(formats.read(FIXTURES / "writer.docx", blank)).text == (FIXTURES / "lease.md").read_text()


def test_lists_have_the_numbers_that_word_shows():
    items = [item("x", level) for level in (0, 1, 2, 2, 3, 3, 1, 2, 0, 1)]
    text = read(*items, paragraph("Between"), item("x", 0), item("x", 0, 2), item("x", 0, 2), numbering=NUMBERING)
    markers = [block.split()[0] for block in text.split("\n\n")]
    assert markers == "1. 1.1 (a) (b) (i) (ii) 1.2 (a) 2. 2.1 Between 3. 7. 8.".split()


def test_styles_pass_on_headings_and_numbers():
    styles = """<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/>
    <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>"""
    style = '<w:pStyle w:val="Own"/>'
    clause = "The tenant pays the rent on the first day."
    blocks = paragraph("Rent", style), paragraph(clause, style), item("Annex", 0, 0, style)
    assert read(*blocks, styles=styles, numbering=NUMBERING) == f"# 1. Rent\n\n2. {clause}\n\n# Annex\n"


def test_tracked_changes_are_accepted():
    gone = "<w:del><w:r><w:delText>never </w:delText></w:r></w:del>"
    mark_gone = "<w:rPr><w:del/></w:rPr>"
    text = read(
        item(gone, 0, properties=mark_gone),
        item(run("We ") + gone + f"<w:ins>{run('always ')}</w:ins>", 0, properties=mark_gone),
        item(f"<w:moveFrom>{run('late ')}</w:moveFrom>{run('pay')}<w:moveTo>{run(' late.')}</w:moveTo>", 0),
        f"<w:tbl>{row(paragraph('Old'), paragraph('row'), properties='<w:del/>')}</w:tbl>",
        numbering=NUMBERING,
    )
    assert text == "1. We always pay late.\n"


def test_links_fields_controls_boxes_and_notes_give_their_words_once():
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    versions = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    drawn = f"<w:r><mc:AlternateContent>{versions}</mc:AlternateContent></w:r>"
    reference = field("REF rent", " in clause 2.") + '<w:r><w:footnoteReference w:id="1"/></w:r>'
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Unseen</w:t></w:r>"
    content = run("See ") + drawn + f"<w:hyperlink>{run('the rent')}</w:hyperlink>" + reference + hidden
    notes = f'<w:footnote w:id="1">{paragraph("A note.")}</w:footnote>'
    text = read(f"<w:sdt><w:sdtContent>{paragraph(content)}</w:sdtContent></w:sdt>", footnotes=notes)
    assert text == "See the rent in clause 2.\n\nIn a box.\n\nA note.\n"


def test_tables():
    rows = row(paragraph("Berth"), paragraph("Rent")), row(paragraph("a|b"), paragraph(""), paragraph("40"))
    frame = row(paragraph("One.") + paragraph("Two."), paragraph("Three."))
    expected = "| Berth | Rent |  |\n| --- | --- | --- |\n| a\\|b |  | 40 |\n| One. Two. | Three. |  |\n"
    assert read(f"<w:tbl>{''.join(rows)}{frame}</w:tbl>") == expected
    assert read(f"<w:tbl>{frame}</w:tbl>") == "One.\n\nTwo.\n\nThree.\n"


@pytest.mark.parametrize(("data", "message"), [(b"\xd0\xcf\x11\xe0" + bytes(600), "locked"), (b"Words", "no Word")])
def test_other_files_are_named(tmp_path, blank, data, message):
    (tmp_path / "a.docx").write_bytes(data)
    with pytest.raises(FileError, match=message):
        next(formats.read(tmp_path / "a.docx", blank))


def test_limits():
    with pytest.raises(FileError, match="unpacks to more than"):
        read(" " * (48 << 20))
    with pytest.raises(FileError, match="damaged"):
        read("<w:sdt>" * 2000 + "</w:sdt>" * 2000)


def test_merged_cells_stay_under_their_headers():
    def cell(text, properties=""):
        return f"<w:tcPr>{properties}</w:tcPr>{paragraph(text)}"

    tall, going_on, wide = '<w:vMerge w:val="restart"/>', "<w:vMerge/>", '<w:gridSpan w:val="2"/>'
    rows = (
        row(cell("Doses", '<w:gridSpan w:val="3"/>')),
        row(cell("Drug", tall), cell("Dose", wide)),
        row(cell("", going_on), cell("Child"), cell("Adult")),
        row(cell("Alfa", tall), cell("5 ml", wide)),
        row(cell("Covered", going_on), cell("1 ml", '<w:hMerge w:val="restart"/>'), cell("", "<w:hMerge/>")),
        row(cell("2 ml"), cell("4 ml"), properties='<w:gridBefore w:val="1"/>'),
    )
    fees = row(cell("Weight"), cell("Fee")) + row(cell("10 kg"), cell("4"))
    assert read(f"<w:tbl>{''.join(rows)}</w:tbl><w:p/><w:tbl>{fees}</w:tbl>").splitlines() == [
        *("Doses", "", "| Drug | Dose Child | Dose Adult |", "| --- | --- | --- |"),
        *("| Alfa | 5 ml | 5 ml |", "| Alfa | 1 ml | 1 ml |", "|  | 2 ml | 4 ml |", ""),
        *("| Weight | Fee |", "| --- | --- |", "| 10 kg | 4 |"),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            run("may ") + styled("not ", "<w:strike/>") + run("pay ") + styled("200", "<w:dstrike/>") + run("350"),
            "may pay 350",
        ),
        (run("may") + styled(" not ", "<w:strike/>") + styled("pay", '<w:strike w:val="0"/>'), "may pay"),
        (styled("once struck", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "once struck"),
        (run("10") + styled("-", UP) + styled("5", UP) + run(" on the 1") + styled("st", UP), "10⁻⁵ on the 1st"),
        (run("CO") + styled("2", '<w:vertAlign w:val="subscript"/>'), "CO₂"),
        (run("10") + styled("5", '<w:position w:val="8"/>'), "10⁵"),
        (run("50 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "50 µg"),
        (styled("m \uf0b3 -18\uf0b0 \uf0e5 \uf0f2", '<w:rFonts w:ascii="Symbol"/>'), "µ ≥ −18° ∑ ∫"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Own" w:char="F041"/></w:r>', "☑\ufffd"),
        (field('SYMBOL 163 \\f "Symbol" \\s 10') + run("5"), "≤5"),
        (field("FORMDROPDOWN", data=f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>'), "may not"),
        (field("FORMDROPDOWN", data=f"<w:ddList>{ENTRIES}</w:ddList>"), "may"),
        (field("FORMCHECKBOX", data=f"<w:checkBox>{TICKED}</w:checkBox>") + run("Pets"), "☒ Pets"),
        (field("FORMCHECKBOX", data=f'<w:checkBox>{TICKED}<w:checked w:val="0"/></w:checkBox>'), "☐"),
        (field(field("MERGEFIELD risk", "high") + run(' = "high" "pay"'), "pay"), "pay"),
        (run("Pay<!-- not --> now") + "<?mark?>", "Pay now"),
        (field("MACROBUTTON NoMacro [Name]"), "[Name]"),
        (run("Art") + '<w:r><w:pict><a:textpath string="Draft"/></w:pict></w:r>', "Art\n\nDraft"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_runs_give_what_word_shows(content, expected):
    assert read(paragraph(content)) == expected + "\n"


def math(kind, properties="", **parts):
    shown = {name: part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for name, part in parts.items()}
    inner = "".join(f"<m:{name}>{part}</m:{name}>" for name, part in shown.items())
    return f"<m:{kind}><m:{kind}Pr>{properties}</m:{kind}Pr>{inner}</m:{kind}>"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("<m:r><m:t>1</m:t></m:r>" + math("f", num="1", den="4"), "1 1/4"),
        (math("f", num="a+b", den=math("sSup", e="c", sup="2")), "(a+b)/c²"),
        (math("f", num="1", den=math("f", num="2", den="3x")), "1/(2/(3x))"),
        (math("d", e="a+b") + math("sSubSup", e="c", sub="1", sup="2"), "(a+b)c₁²"),
        (math("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="x"), "\\|x|"),
        (math("rad", deg="3", e="x+1"), "³√(x+1)"),
        (math("nary", '<m:chr m:val="∑"/>', sub="0", sup="n", e=math("func", fName="log", e="x")), "∑₀ⁿ log x"),
        (math("f", num="<w:del><m:r><m:t>1</m:t></m:r></w:del><m:r><m:t>3</m:t></m:r>", den="4"), "3/4"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_equations(formula, expected):
    assert read(paragraph(f"<m:oMath>{formula}</m:oMath>")) == expected + "\n"


def test_styles_hide_and_strike():
    styles = """<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Own"><w:basedOn w:val="Note"/></w:style>
    <w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>"""
    own, old = '<w:rStyle w:val="Own"/>', '<w:rStyle w:val="Old"/>'
    text = read(
        paragraph(run("Pay 4%") + styled(" or 1%", own) + styled(" twice", old)),
        item("Internal", 2, properties='<w:pStyle w:val="Own"/>'),
        paragraph(styled("Shown", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Note"/>'),
        paragraph(styled("Struck twice is not struck", old), '<w:pStyle w:val="Old"/>'),
        styles=styles,
        numbering=NUMBERING,
    )
    assert text == "Pay 4%\n\nShown\n\nStruck twice is not struck\n"


def test_what_is_left_out_is_listed_and_hidden_words_are_not():
    secret = paragraph("SECRET")
    anchors = f'<w:footnoteReference w:id="1"/><w:pict><w:txbxContent>{secret}</w:txbxContent></w:pict>'
    links = '<w:headerReference w:type="default" r:id="hdr"/><w:footerReference w:type="first" r:id="ftr"/>'
    found = record(
        paragraph(run("Pay.") + styled("SECRET", "<w:vanish/><w:strike/>") + styled("Or not.", "<w:strike/>")),
        paragraph(f"<w:r><w:rPr><w:vanish/></w:rPr>{anchors}</w:r>"),
        paragraph("<w:del><w:r><w:rPr><w:strike/></w:rPr><w:delText>SECRET</w:delText></w:r></w:del>"),
        f"<w:sectPr>{links}</w:sectPr>",
        footnotes=f'<w:footnote w:id="1">{secret}</w:footnote>',
        comments=f"<w:comment>{secret}</w:comment>",
        hdr=paragraph(run("Acme") + styled("SECRET", "<w:vanish/>")),
        ftr=secret,
    )
    assert "SECRET" not in str(found)
    assert found["left_out"] == [
        {"reason": "hidden passages", "count": 2, "places": ["paragraph 1", "paragraph 2"]},
        {"reason": "struck-out passages", "count": 1, "places": ["paragraph 1"], "text": "Or not."},
        {"reason": "tracked deletions", "count": 1, "places": ["paragraph 3"]},
        {"reason": "comments", "count": 1},
        {"reason": "headers and footers", "count": 1, "text": "Acme"},
    ]


def test_embedded_parts_are_read_or_named():
    chunks = {
        "page": ("text/html", b"<p>A <s>bad</s> page."),
        "plain": ("text/plain", b"A text."),
        "archive": ("message/rfc822", b"Content-Type: text/html\n\n<p>An archive."),
        "inner": ("application/zip", package(paragraph("A document."))),
        "rich": ("application/rtf", rb"{\rtf1 Rich.}"),
    }
    diagram = paragraph('<w:r><w:drawing><a:relIds r:dm="diagram"/></w:drawing></w:r>')
    links = (f'<w:altChunk r:id="{name}"/>' for name in chunks)
    found = record(*links, diagram, **chunks, diagram="<a:p><a:r><a:t>A diagram.</a:t></a:r></a:p>")
    assert found["text"] == "A page.\n\nA text.\n\nAn archive.\n\nA document.\n\nA diagram.\n"
    assert counts(found) == {"struck-out passages": 1, "embedded parts that cannot be read": 1}


WHITE = '<w:color w:val="FFFFFF"/>'
DARK = '<w:shd w:val="clear" w:fill="1F3864"/>'


@pytest.mark.parametrize(
    "look",
    [
        WHITE,
        '<w:sz w:val="2"/>',
        '<w:color w:val="000000"/><w:highlight w:val="black"/>',
        f'<w:color w:val="1f3864"/>{DARK}',
    ],
)
def test_words_too_pale_or_small_to_see_leave_a_gap(look):
    found = record(paragraph(run("Pay") + styled("secret", look) + run("now.")))
    assert found["text"] == "Pay now.\n"
    assert found["left_out"] == [{"reason": "passages too pale or small to see", "count": 1, "places": ["paragraph 1"]}]


def test_white_words_stay_where_something_may_lie_behind_them():
    words = styled("Pay.", WHITE)
    styles = f'<w:style w:styleId="Dark"><w:tblStylePr><w:tcPr>{DARK}</w:tcPr></w:tblStylePr></w:style>'
    picture = '<w:r><w:drawing><a:anchor behindDoc="1"/></w:drawing></w:r>'
    for block in (
        paragraph(words, DARK),
        paragraph(picture + words),
        paragraph(styled("Pay.", f'{WHITE}<w:highlight w:val="darkBlue"/>')),
        paragraph(f'<w:r><w:rPr><w:sz w:val="2"/></w:rPr><w:txbxContent>{paragraph(words)}</w:txbxContent></w:r>'),
        f"<w:tbl>{row(f'<w:tcPr>{DARK}</w:tcPr>{paragraph(words)}')}</w:tbl>",
        f'<w:tbl><w:tblPr><w:tblStyle w:val="Dark"/></w:tblPr>{row(paragraph(words))}</w:tbl>',
    ):
        assert read(block, styles=styles) == "Pay.\n"


def test_a_height_in_points_and_the_font_for_signs_beyond_ascii_count():
    runs = run("10") + styled("6", '<w:position w:val="3pt"/>') + styled("\uf0b3", '<w:rFonts w:hAnsi="Symbol"/>')
    assert read(paragraph(runs)) == "10⁶≥\n"
