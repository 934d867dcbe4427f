"""The examples of the README and the manual, run as they stand.

A page's `python` and `console` blocks run in order in one scratch folder. A `text` block straight after a `python`
block, and the lines after a `$ discsemi` command, are what it must print; `...` stands for any text.
"""

import doctest
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import spacy_discsemi

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


def name(page):
    return page.relative_to(ROOT).as_posix()


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", read(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, path, anchor):
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def assert_prints(expected, found):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(expected, found, flags), found


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(read(page))], ids=name)
def test_examples(page, cli, capsys, tmp_path, monkeypatch, transformer_pipeline):
    if any("xx_trf" in code for _, code, _ in BLOCK.findall(read(page))):
        transformer_pipeline("xx_trf")
    for folder in ("assets/examples", "assets/tiny", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code, output in BLOCK.findall(read(page)):
        if language == "python":
            exec(code, names)
            assert_prints(output or "...", capsys.readouterr().out)
            continue
        for command, expected in re.findall(r"^\$ discsemi (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            result = cli(*shlex.split(command, comments=True))
            assert result.returncode == 0, result.stderr
            assert_prints(expected or "...", result.stdout)


def test_links_lead_somewhere():
    pages = [*PAGES, ROOT / "spacy_discsemi/models/README.md"]
    links = [(page, *target) for page in pages for target in LINK.findall(prose(page))]
    assert links
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_scripts_that_pages_name_exist():
    scripts = {script for page in PAGES for script in re.findall(r"\b(?:benchmarks|scripts)/\w+\.py", read(page))}
    assert scripts
    assert [script for script in scripts if not (ROOT / script).is_file()] == []


def test_the_public_api_is_documented_and_can_be_imported():
    documented = re.findall(r"^::: (\S+)", read(ROOT / "docs/reference/api.md"), re.MULTILINE)
    assert {f"spacy_discsemi.{public}" for public in spacy_discsemi.__all__} <= set(documented)
    for path in documented:
        module, _, attribute = path.rpartition(".")
        pkgutil.resolve_name(f"{module}:{attribute}")
