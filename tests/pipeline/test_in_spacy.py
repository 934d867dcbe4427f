"""The package under spaCy's own commands and training calls."""

import json
import subprocess
import sys

import bundle
import pytest
import spacy
from spacy.cli import app
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.cli.info import info
from spacy.cli.train import train
from typer.testing import CliRunner

import spacy_discsemi
from spacy_discsemi import Relation, formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.pipeline.loading import BUNDLED

TEXT = "The ferry stayed in port because the wind rose."


@pytest.fixture(scope="module")
def corpus(nlp, gold, tmp_path_factory):
    """Gold trees, with the bundled pipeline's senses and connectives."""
    path = tmp_path_factory.mktemp("corpus") / "tiny.spacy"
    docs = [doc.copy() for doc in gold]
    for doc in docs:
        found = nlp.get_pipe("pdtb")(nlp(doc.text))
        doc._.relations += [relation for relation in found._.relations if relation.scheme == "pdtb"]
        doc._.connectives = found._.connectives
    formats.write(docs, path)
    return path


def relabelled(nlp, scheme, label):
    reference = nlp.make_doc(TEXT)
    reference._.edus = [reference[:5], reference[5:]]
    reference._.relations = [Relation(reference[:5], reference[5:], label, scheme, head="arg1", nuclearity="arg1")]
    return make_example(nlp, reference)


@pytest.mark.parametrize(("scheme", "label"), [("rst", "mode-means"), ("pdtb", "expansion.manner")])
def test_a_bundled_pipeline_learns_further(scheme, label):
    nlp = spacy.load("spacy_discsemi")
    for name in nlp.disabled:
        nlp.enable_pipe(name)
    examples, optimizer = [relabelled(nlp, scheme, label)], nlp.resume_training()
    before = nlp(TEXT).tensor
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    doc = nlp(TEXT)
    assert [r.label for r in doc._.relations if r.scheme == scheme] == [label]
    assert abs(doc.tensor - before).max() > 0.01


@pytest.mark.parametrize("name", ["en", "en_open", "en_trf"])
def test_the_bundled_optimizers_are_ready(name):
    nlp = spacy.blank("en")
    nlp.config["training"] = spacy.util.load_config(BUNDLED / name / "config.cfg")["training"]
    assert nlp.resume_training().learn_rate > 0


def test_its_components_can_be_sourced_in_a_config(corpus, root, tmp_path):
    config = spacy.util.load_config(root / "configs/en.cfg")
    config["components"] = {name: {"source": "spacy_discsemi"} for name in config["nlp"]["pipeline"]}
    config.to_disk(tmp_path / "further.cfg")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "training.max_steps": 2}
    train(tmp_path / "further.cfg", tmp_path, overrides=overrides)
    assert spacy_discsemi.load(tmp_path / "model-last")(TEXT)._.relations[0].label == "causal-cause"


def test_debug_data(corpus, capsys):
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    with pytest.raises(SystemExit):  # it finds four documents too few
        debug_data(BUNDLED / "en/config.cfg", config_overrides=paths, silent=False, no_format=False)
    assert "4 training docs" in capsys.readouterr().out


def test_debug_model(corpus):
    paths = ["--paths.train", str(corpus), "--paths.dev", str(corpus)]
    result = CliRunner().invoke(app, ["debug", "model", str(BUNDLED / "en/config.cfg"), "discsemi_pairs", *paths])
    assert "model looks good" in result.output, result.exception


def test_evaluate_prints_the_relations_or_another_layer(nlp, corpus, gold, capsys):
    scores = evaluate("spacy_discsemi", corpus, silent=False)
    printed = capsys.readouterr().out
    expected = nlp.evaluate([make_example(nlp, doc) for doc in gold])
    assert scores["spans_sc_f"] == expected["rst_f"]
    assert f"{expected['rst_f'] * 100:.2f}" in printed and "causal-cause" in printed
    assert evaluate("spacy_discsemi", corpus, spans_key="edus")["spans_edus_f"] == expected["edus_f"]


def test_a_hosts_span_scores_stay_its_own(gold):
    host = spacy.blank("en")
    host.add_pipe("span_ruler", config={"spans_key": "sc"}).add_patterns([{"label": "X", "pattern": "the"}])
    host.add_pipe("discsemi")
    scores = host.evaluate([make_example(host, gold[0])])
    assert scores["spans_rst_f"] == scores["rst_f"] and not scores.get("spans_sc_f")


def test_info_describes_the_default_pipeline():
    described = info("spacy_discsemi")
    meta = json.loads((BUNDLED / "en/meta.json").read_text())
    assert {key: described[key] for key in meta.keys() - {"performance"}} | {"performance": {}} == meta
    assert {"English Wikipedia", "MedQuAD", "Causal News Corpus"} <= {source["name"] for source in meta["sources"]}


def test_bundling(root, tmp_path):
    nlp = spacy.blank("en")
    nlp.config["training"] = spacy.util.load_config(root / "configs/en.cfg")["training"]
    nlp.add_pipe("discsemi_coherence")
    nlp.to_disk(tmp_path / "checkpoint")
    bundle.main(tmp_path / "checkpoint", tmp_path / "bundled")
    bundled = spacy.load(tmp_path / "bundled")
    assert bundled.resume_training().learn_rate > 0
    assert [token.text for token in bundled.make_doc("Stop!Now")] == ["Stop", "!", "Now"]
    assert "GitHub's site policies" in [source["name"] for source in bundled.meta["sources"]]


def test_documented_modules_need_no_import_of_their_own():
    code = (
        "import sys, spacy_discsemi as d; assert 'spacy' not in sys.modules; "
        "d.training.assembly.Recipe, d.formats.read, d.errors.FileError, d.files.read_lines, "
        "d.features.Block, d.plugins.Format"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_annotating_does_not_wait_for_the_libraries_of_training():
    code = "import sys, spacy_discsemi.tasks.annotate; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
