import shutil
import subprocess
import sys

import pytest
import spacy


def test_the_smoke_workflow(root, tmp_path):
    for name in ("configs", "scripts", "benchmarks", "assets/tiny"):
        shutil.copytree(root / name, tmp_path / name)
    shutil.copy(root / "project.yml", tmp_path)
    command = [sys.executable, "-m", "spacy", "project", "run", "smoke", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| news | 100.0 |" in result.stdout
    nlp = spacy.load(tmp_path / "training/smoke/bundled")
    assert [r.label for r in nlp("The ferry stayed in port because the wind rose.")._.relations] == ["causal-cause"]


@pytest.fixture
def fetch_gum(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    import fetch_gum

    return fetch_gum


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"], ["rev-parse", "HEAD"]):
        result = subprocess.run([*git, *arguments], check=True, capture_output=True, text=True)
    return result.stdout.strip()


def test_fetching_a_pinned_commit(fetch_gum, tiny_gum, tmp_path):
    origin = shutil.copytree(tiny_gum, tmp_path / "origin")
    pinned = commit_all(origin)
    (origin / "dep/GUM_news_ferry.conllu").unlink()
    commit_all(origin)
    expected = fetch_gum.digest(tiny_gum)
    fetch_gum.main(tmp_path / "gum", repository=origin.as_uri(), commit=pinned, expect=expected)
    assert fetch_gum.digest(tmp_path / "gum") == expected


@pytest.mark.parametrize(("folder", "message"), [(".", "is not GUM V11.1.0"), ("dep", "splits.md is missing")])
def test_wrong_content_is_refused(fetch_gum, tiny_gum, tmp_path, folder, message):
    with pytest.raises(SystemExit, match=message):
        fetch_gum.main(tmp_path / "gum", local=str(tiny_gum / folder))
    assert not list(tmp_path.iterdir())


def test_the_structural_figures(root, tmp_path):
    for name in ("scripts", "benchmarks"):
        shutil.copytree(root / name, tmp_path / name)
    shutil.copytree(root / "assets/tiny/gum", tmp_path / "assets/gum")
    shutil.copy(root / "project.yml", tmp_path)
    syntax = spacy.blank("en")
    syntax.add_pipe("attribute_ruler").add([[{}]], {"LEMMA": "word", "POS": "X", "DEP": "dep"})
    syntax.to_disk(tmp_path / "syntax")
    command = [sys.executable, "-m", "spacy", "project", "run", "figures", tmp_path, "--vars.syntax", "syntax"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "| Structural, k = 5 |" in result.stdout, result.stdout + result.stderr
    assert {path.stem for path in (tmp_path / "metrics/structural").glob("*.png")} == {"rst", "pdtb", "raw-text"}


def test_fetching_a_corpus_of_disrpt(root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    import fetch_disrpt

    corpus, origin = fetch_disrpt.CORPORA[0], tmp_path / "origin"
    for file in corpus.files(origin / "data"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(file.name)
    with pytest.raises(SystemExit, match="is not that of commit"):
        fetch_disrpt.fetch(corpus, tmp_path / "out", str(origin))
    assert not (tmp_path / "out").exists()
    digest = fetch_disrpt.digest_of(corpus.files(origin / "data"))
    pinned = commit_all(origin)[:12]
    fetch_disrpt.fetch(corpus._replace(repository=origin.as_uri(), commit=pinned, digest=digest), tmp_path / "out")
    assert fetch_disrpt.digest_of(corpus.files(tmp_path / "out")) == digest
