import zipfile
from pathlib import Path

import pytest

from spacy_discsemi import formats
from spacy_discsemi.errors import FileError

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"
SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
LEVEL = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
NUMBERING = f"""<w:abstractNum w:abstractNumId="0">{LEVEL.format(0, "decimal", "%1.")}
{LEVEL.format(1, "decimal", "%1.%2")}{LEVEL.format(2, "lowerLetter", "(%3)")}{LEVEL.format(3, "lowerRoman", "(%4)")}
</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def item(text, level, list_id=1, properties=""):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{properties}')


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


@pytest.fixture
def read(tmp_path, blank):
    def read_body(*blocks, **parts):
        """The text of the fixture's package with another body, and other parts by their names."""
        parts["document"] = f"<w:body>{''.join(blocks)}</w:body>"
        with zipfile.ZipFile(FIXTURES / "writer.docx") as source:
            members = {name: source.read(name).decode() for name in source.namelist()}
        for name, content in parts.items():
            members[f"word/{name}.xml"] = f"<w:{name} {NAMESPACES}>{content}</w:{name}>"
        if "footnotes" in parts:
            link = f'<Relationship Id="n" Type="{SCHEMAS}/officeDocument/2006/relationships/footnotes" '
            links = members["word/_rels/document.xml.rels"]
            members["word/_rels/document.xml.rels"] = links.replace("</Rel", f'{link}Target="footnotes.xml"/></Rel')
        with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as target:
            for name, content in members.items():
                target.writestr(name, content)
        return next(formats.read(tmp_path / "a.docx", blank)).text

    return read_body


def test_a_file_of_writer_gives_the_text_that_it_was_made_of(blank):
    assert next(formats.read(FIXTURES / "writer.docx", blank)).text == (FIXTURES / "lease.md").read_text()


def test_lists_have_the_numbers_that_word_shows(read):
    items = [item("x", level) for level in (0, 1, 2, 2, 3, 3, 1, 2, 0, 1)]
    text = read(*items, paragraph("Between"), item("x", 0), item("x", 0, 2), item("x", 0, 2), numbering=NUMBERING)
    markers = [block.split()[0] for block in text.split("\n\n")]
    assert markers == "1. 1.1 (a) (b) (i) (ii) 1.2 (a) 2. 2.1 Between 3. 7. 8.".split()


def test_styles_pass_on_headings_and_numbers(read):
    styles = """<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/>
    <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>"""
    style = '<w:pStyle w:val="Own"/>'
    clause = "The tenant pays the rent on the first day."
    blocks = paragraph("Rent", style), paragraph(clause, style), item("Annex", 0, 0, style)
    assert read(*blocks, styles=styles, numbering=NUMBERING) == f"# 1. Rent\n\n2. {clause}\n\n# Annex\n"


def test_tracked_changes_are_accepted(read):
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


def test_links_fields_controls_boxes_and_notes_give_their_words_once(read):
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    versions = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    drawn = f"<w:r><mc:AlternateContent>{versions}</mc:AlternateContent></w:r>"
    field = "<w:r><w:instrText>REF rent</w:instrText></w:r>" + run(" in clause 2.")
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Unseen</w:t></w:r>"
    content = run("See ") + drawn + f"<w:hyperlink>{run('the rent')}</w:hyperlink>" + field + hidden
    notes = f"<w:footnote>{paragraph('A note.')}</w:footnote>"
    text = read(f"<w:sdt><w:sdtContent>{paragraph(content)}</w:sdtContent></w:sdt>", footnotes=notes)
    assert text == "See the rent in clause 2.\n\nIn a box.\n\nA note.\n"


def test_tables(read):
    rows = row(paragraph("Berth"), paragraph("Rent")), row(paragraph("a|b"), paragraph(""), paragraph("40"))
    frame = row(paragraph("One.") + paragraph("Two."), paragraph("Three."))
    expected = "| Berth | Rent |  |\n| --- | --- | --- |\n| a\\|b |  | 40 |\n\nOne.\n\nTwo.\n\nThree.\n"
    assert read(f"<w:tbl>{''.join(rows)}{frame}</w:tbl>") == expected


@pytest.mark.parametrize(("data", "message"), [(b"\xd0\xcf\x11\xe0" + bytes(600), "locked"), (b"Words", "no Word")])
def test_other_files_are_named(tmp_path, blank, data, message):
    (tmp_path / "a.docx").write_bytes(data)
    with pytest.raises(FileError, match=message):
        next(formats.read(tmp_path / "a.docx", blank))


def test_limits(read):
    with pytest.raises(FileError, match="unpacks to more than"):
        read(" " * (48 << 20))
    with pytest.raises(FileError, match="damaged"):
        read("<w:sdt>" * 2000 + "</w:sdt>" * 2000)
