import os
import shutil
import subprocess
import sys

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Pair, Relation, formats, plugins
from spacy_discsemi.plugins import Format, Strategy, hookimpl, manager


class Plugin:
    @hookimpl
    def discsemi_formats(self):
        return {".lines": Format(lambda path, nlp: map(nlp.make_doc, path.read_text().splitlines()))}

    @hookimpl
    def discsemi_pair_strategies(self):
        return {"ends": Strategy(lambda doc, component: [Pair(doc[:1], doc[-1:])], needs_edus=False)}


def test_a_plugin_adds_a_format_and_a_strategy(tmp_path):
    nlp, plugin = spacy.blank("en"), Plugin()
    with pytest.raises(DiscsemiError, match="unknown strategy 'ends'"):
        nlp.add_pipe("discsemi_pairs", config={"strategy": "ends"})
    manager().register(plugin)
    try:
        nlp.add_pipe("discsemi_pairs", config={"strategy": "ends"})
        (tmp_path / "a.lines").write_text("a b c\nd e")
        assert [doc._.pairs[0].arg2.text for doc in nlp.pipe(formats.read(tmp_path / "a.lines", nlp))] == ["c", "e"]
    finally:
        manager().unregister(plugin)


def run(*arguments, path=""):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)


def test_the_tutorials_package(root, tmp_path):
    source, site, harbour = root / "assets/examples/plugin", tmp_path / "site", root / "assets/examples/harbour"
    assert all(
        file.read_text() in (root / "docs/guide/plugins.md").read_text()
        for file in source.glob("*.*")
        if file.is_file()
    )
    package = shutil.copytree(source, tmp_path / "package")
    installed = run(
        "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, package
    )
    assert installed.returncode == 0, installed.stderr
    listing = run("-m", "spacy_discsemi", "plugins", path=site).stdout
    assert "discsemi-modals\n  format: .rules\n  feature block: modals\n  auxiliary problem: modals" in listing

    verbs = ["wait", "call", "sign", "pay", "stop", "leave"]
    labels = {"must": "obligation", "may": "permission"}
    rules = "".join(
        f"If it rains, | you {modal} {verb}. | {label}\n" for verb in verbs for modal, label in labels.items()
    )
    (tmp_path / "mine.rules").write_text(rules)
    arguments = [tmp_path / "mine.rules", "--raw", harbour / "handbook.md", "-o", tmp_path / "mine"]
    trained = run("-m", "spacy_discsemi", "train", *arguments, path=site)
    assert trained.returncode == 0, trained.stderr
    assert (tmp_path / "mine/config.cfg").read_text().count('"modals"') == 2

    use = "import spacy, sys; print(spacy.load(sys.argv[1])('If it snows, you may rest.')._.relations[0].label)"
    assert run("-c", use, tmp_path / "mine", path=site).stdout == "permission\n"
    assert "from the package discsemi-modals, which is not installed" in run("-c", use, tmp_path / "mine").stderr


@pytest.mark.parametrize(
    "code",
    ["import missing_module", "from spacy_discsemi.plugins import hookimpl\n@hookimpl\ndef discsemi_formats(): 1/0"],
)
def test_a_broken_plugin_is_named_and_harms_no_other_program(tmp_path, code):
    (tmp_path / "bad.py").write_text(code)
    (info := tmp_path / "bad_package-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bad-package\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[spacy_discsemi]\nbad = bad\n")
    script = (
        "import spacy; print(len(spacy.blank('en')('a b')), flush=True); from spacy_discsemi.cli import main; main()"
    )
    result = run("-c", script, "plugins", path=tmp_path)
    assert (result.returncode, result.stdout) == (1, "2\n")
    assert result.stderr.startswith("discsemi: The plugin 'bad' of the package bad-package is broken")


def test_a_plugins_format_gets_predict_and_companions(nlp, tmp_path, monkeypatch):
    def read(path, nlp):
        doc = nlp.make_doc(path.with_suffix(".txt").read_text())
        cut, label = path.read_text().split()
        doc._.relations = [Relation(doc[: int(cut)], doc[int(cut) :], label, head="arg1")]
        yield doc

    def write(docs, path):
        ((relation,),) = (doc._.relations for doc in docs)
        path.write_text(f"{relation.arg2.spans[0].start} {relation.label}")

    offers = plugins.offers
    cuts = ("other", ".cuts", plugins.Format(read, write, companions=((".", ".txt"), (".", ".jsonl"))))
    monkeypatch.setattr(plugins, "offers", lambda hook: [*offers(hook), *[cuts] * (hook == "discsemi_formats")])
    (tmp_path / "a.txt").write_text("The ferry stayed in port because the wind rose.")
    (tmp_path / "a.cuts").write_text("5 unknown")
    (tmp_path / "a.jsonl").write_text("{}")
    assert formats.files_in(tmp_path, raw=False) == [tmp_path / "a.cuts"]
    spacy_discsemi.predict(nlp, tmp_path / "a.cuts", tmp_path / "b.cuts")
    assert (tmp_path / "b.cuts").read_text() == "5 causal-cause"
    with pytest.raises(spacy_discsemi.DiscsemiError, match="also an input"):
        spacy_discsemi.predict(nlp, tmp_path / "a.cuts", tmp_path / "a.cuts")
