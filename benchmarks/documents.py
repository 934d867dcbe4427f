"""Whether a text gives the same relations as plain text, HTML, Word and paged PDF.

Usage: python benchmarks/documents.py corpus/dev.spacy [--model en] [--count 10] [--keep FOLDER]
It needs LibreOffice Writer with English hyphenation, and Chromium. Relations agree if their labels and the words of
both arguments do. The first share counts the plain text's sure relations that the format has at any score; the second
wants them sure in both, and counts those that either has.
"""

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from html import escape
from pathlib import Path

import spacy
import typer
from playwright.sync_api import sync_playwright
from spacy.tokens import Doc
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import formats

SURE = 0.6
HEADER = "Collected texts of the reading room"
VERSIONS = {
    "HTML": "{}.html",
    "Word, by LibreOffice": "{}-1.docx",
    "PDF, one column, by LibreOffice": "{}-1.pdf",
    "PDF, two columns, justified and hyphenated, by LibreOffice": "{}-2.pdf",
    "PDF, one column, by Chromium": "{}-1-chromium.pdf",
    "PDF, two columns, justified, by Chromium": "{}-2-chromium.pdf",
}
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{header}</title>
<style>@page {{ size: 170mm 220mm; margin: 22mm 15mm; @top-center {{ content: "{header}" }}
@bottom-center {{ content: "Page " counter(page) }} }} @media print {{ nav, footer {{ display: none }} }}</style>
<nav><a href="/">Home</a> <a href="/texts">Texts</a></nav><div id="text">{body}</div>
<footer>All rights are reserved.</footer><script>document.title += "!"</script></html>"""
OFFICE = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="{ns}office:1.0" xmlns:style="{ns}style:1.0" xmlns:text="{ns}text:1.0"
 xmlns:fo="{ns}xsl-fo-compatible:1.0" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Body" style:family="paragraph"><style:paragraph-properties {setting}/>
<style:text-properties fo:font-size="11pt" fo:language="en" fo:country="US" fo:hyphenate="{hyphenate}"/></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
 style:default-outline-level="1"><style:paragraph-properties fo:margin-top="3mm" fo:margin-bottom="2mm"/>
<style:text-properties fo:font-size="14pt" fo:font-weight="bold"/></style:style>
<text:list-style style:name="Bullets"><text:list-level-style-bullet text:level="1" text:bullet-char="•">
<style:list-level-properties text:min-label-width="5mm"/></text:list-level-style-bullet></text:list-style>
</office:styles><office:automatic-styles><style:page-layout style:name="Page"><style:page-layout-properties
 fo:page-width="170mm" fo:page-height="220mm" fo:margin-top="15mm" fo:margin-bottom="15mm" fo:margin-left="15mm"
 fo:margin-right="15mm"><style:columns fo:column-count="{columns}" fo:column-gap="6mm"/></style:page-layout-properties>
<style:header-style><style:header-footer-properties fo:margin-bottom="5mm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="5mm"/></style:footer-style></style:page-layout>
</office:automatic-styles><office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Page">
<style:header><text:p>{header}</text:p></style:header><style:footer><text:p><text:page-number
 text:select-page="current"/></text:p></style:footer></style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""
SETTINGS = {1: 'fo:margin-bottom="2.5mm"', 2: 'fo:text-indent="5mm" fo:text-align="justify"'}
HTML_BLOCKS = {"heading": "<h2>{}</h2>", "item": "<ul><li>{}</ul>", "paragraph": "<p>{}</p>"}
OFFICE_BLOCKS = {
    "heading": '<text:h text:style-name="Heading_20_1" text:outline-level="1">{}</text:h>',
    "item": '<text:list text:style-name="Bullets"><text:list-item><text:p text:style-name="Body">{}</text:p>'
    "</text:list-item></text:list>",
    "paragraph": '<text:p text:style-name="Body">{}</text:p>',
}


def marked_up(plain: str, templates: dict[str, str]) -> str:
    blocks = []
    for block in plain.split("\n\n"):
        kind = "heading" if len(block) < 60 and block[-1].isalnum() else "paragraph"
        kind = "item" if block.startswith("- ") else kind
        blocks.append(templates[kind].format(escape(block.removeprefix("- "))))
    return "\n".join(blocks)


def write_with_libreoffice(texts: list[str], folder: Path) -> None:
    for i, plain in enumerate(texts):
        for columns, setting in SETTINGS.items():
            source = OFFICE.format(
                ns="urn:oasis:names:tc:opendocument:xmlns:",
                setting=setting,
                hyphenate=str(columns == 2).lower(),
                columns=columns,
                header=HEADER,
                body=marked_up(plain, OFFICE_BLOCKS),
            )
            (folder / f"{i}-{columns}.fodt").write_text(source, encoding="utf-8")
    for target, pattern in (("pdf", "*.fodt"), ("docx", "*-1.fodt")):
        command = ["soffice", "--headless", "--convert-to", target, "--outdir", folder, *folder.glob(pattern)]
        subprocess.run(command, check=True, capture_output=True)


def write_with_chromium(texts: list[str], folder: Path) -> None:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        for i, plain in enumerate(texts):
            source = PAGE.format(header=HEADER, body=marked_up(plain, HTML_BLOCKS))
            (folder / f"{i}.html").write_text(source, encoding="utf-8")
            page.set_content(source)
            page.pdf(path=folder / f"{i}-1-chromium.pdf", prefer_css_page_size=True)
            page.add_style_tag(content="#text { columns: 2; text-align: justify }")
            page.pdf(path=folder / f"{i}-2-chromium.pdf", prefer_css_page_size=True)


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text))


def relations(docs: list[Doc], least: float = 0.0) -> Counter[object]:
    return Counter(
        (i, relation.label, words(relation.arg1.text), words(relation.arg2.text))
        for i, doc in enumerate(docs)
        for relation in doc._.relations
        if relation.score >= least
    )


def all_words(docs: list[Doc]) -> Counter[str]:
    return Counter(word for doc in docs for word in words(doc.text))


def plain_text(doc: Doc) -> str:
    blocks = [" ".join(block.split()) for block in re.split(r"\n\n|\n(?=- )", doc.text)]
    return "\n\n".join(filter(None, blocks))


def main(corpus: Path, model: str = "en", count: int = 10, keep: Path | None = None) -> None:
    texts = [plain_text(doc) for doc in formats.read(corpus, spacy.blank("en"))]
    texts = texts[:: max(len(texts) // count, 1)][:count]
    nlp = spacy_discsemi.load(model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for i, plain in enumerate(texts):
            (folder / f"{i}.txt").write_text(plain, encoding="utf-8")
        write_with_libreoffice(texts, folder)
        write_with_chromium(texts, folder)
        docs = {
            name: [nlp(next(formats.read(folder / pattern.format(i), nlp))) for i in range(len(texts))]
            for name, pattern in {"plain": "{}.txt", **VERSIONS}.items()
        }
    wanted, wanted_words = relations(docs["plain"], SURE), all_words(docs["plain"])
    print(f"{len(texts)} texts, {wanted_words.total():,} words, {wanted.total()} relations of {SURE} or more\n")
    rows = []
    for name in VERSIONS:
        found, sure = relations(docs[name]), relations(docs[name], SURE)
        shares = [(wanted & found).total() / wanted.total(), (wanted & sure).total() / (wanted | sure).total()]
        rows.append([name, *map(percent, shares), (wanted_words - all_words(docs[name])).total()])
    print_table(["Format", "Found again, %", "Sure in both, %", "Words changed"], rows)


if __name__ == "__main__":
    typer.run(main)
