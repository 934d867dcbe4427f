"""Whether each reader gives the words that an independent program shows.

Usage: python benchmarks/readers.py FILE_OR_FOLDER... [--show]
Word files are printed by LibreOffice and read with pdftotext; pages give Chromium's innerText, without scripts or
network; a PDF is read with pdftotext. Words are compared as bags, in lower case. --show prints each file's differences.
"""

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright
from tables import print_table

from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.documents import html, pdf, word

COLUMNS = ["Files", "Refused", "The same", "Words shown", "Listed as left out", "Missing", "Added"]


def pdftotext(path: Path) -> str:
    return subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout


def libreoffice(files: list[Path]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(shutil.copy(file, f"{folder}/{number}.docx")) for number, file in enumerate(files)]
        options = [f"-env:UserInstallation=file://{folder}/profile", "--headless", "--convert-to", "pdf"]
        subprocess.run(["soffice", *options, "--outdir", folder, *copies], capture_output=True, check=True)
        return [pdftotext(copy.with_suffix(".pdf")) for copy in copies]


def poppler(files: list[Path]) -> list[str]:
    return [subprocess.check_output(["pdftotext", "-cropbox", file, "-"], text=True) for file in files]


def chromium(files: list[Path]) -> list[str]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(java_script_enabled=False, offline=True)
        texts = []
        for file in files:
            page.goto(file.absolute().as_uri())
            texts.append(page.inner_text("body"))
        return texts


# By ending: the row's name, the reader, the other program, and whether that gives the numbers of lists
FORMATS = {
    ".docx": ("Word, beside LibreOffice", word, libreoffice, True),
    ".html": ("HTML, beside Chromium", html, chromium, False),
    ".pdf": ("PDF, beside pdftotext", pdf, poppler, True),
}


def bag(*texts: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(texts).replace("\xad", "").lower()))


def compare(files: list[Path], ending: str, show: bool) -> list[object]:
    name, reader, program, has_markers = FORMATS[ending]
    totals = Counter({"Files": len(files)})
    for file, text in zip(files, program(files), strict=True):
        try:
            content = reader.read(file.read_bytes(), file)
        except FileError as error:
            totals["Refused"] += 1
            print(error)
            continue
        shown = bag(text)
        read = bag(*(f"{block.marker * has_markers} {block.text}" for block in content.blocks))
        quoted = bag(*(omission.text for omission in content.left_out))
        listed = Counter({form: count for form, count in (shown - read).items() if form in quoted})
        missing, added = shown - read - listed, read - shown
        counts = not (missing or added), shown.total(), listed.total(), missing.total(), added.total()
        totals.update(dict(zip(COLUMNS[2:], counts, strict=True)))
        if show and (missing or added):
            print(f"{file}\n  missing: {dict(missing.most_common(12))}\n  added: {dict(added.most_common(12))}")
    return [name, *(f"{totals[column]:,}" for column in COLUMNS)]


def main(paths: list[Path], show: bool = False) -> None:
    files = sorted(file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    by_ending = {ending: [file for file in files if file.suffix == ending] for ending in FORMATS}
    print_table(["Format", *COLUMNS], [compare(found, ending, show) for ending, found in by_ending.items() if found])


if __name__ == "__main__":
    typer.run(main)
