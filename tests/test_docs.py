"""The examples of the README and the manual, run as they stand.

A page's `python` and `console` blocks run in order in one scratch folder. A `text` block straight after a `python`
block, and the lines after a `$ discsemi` command, are what it must print; `...` stands for any text.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


def assert_prints(expected, found):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(expected, found, flags), found


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples(page, cli, capsys, tmp_path, monkeypatch):
    for name in ("assets/examples", "assets/tiny", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code, output in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
            assert_prints(output or "...", capsys.readouterr().out)
            continue
        for command, expected in re.findall(r"^\$ discsemi (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            result = cli(*shlex.split(command, comments=True))
            assert result.returncode == 0, result.stderr
            assert_prints(expected or "...", result.stdout)


def test_links_lead_somewhere():
    pages = [*PAGES, *ROOT.glob("spacy_discsemi/models/README.md")]
    links = [(page, target) for page in pages for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
