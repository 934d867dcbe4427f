"""A stored pipeline gives what it gave when it was saved."""

import json
import shutil

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import DiscsemiError, formats

PIPELINES = ["en", "en_open", "en_trf", "xx_trf", "none", "paper", "seeds-alone", "further-trained"]


@pytest.fixture(params=PIPELINES)
def folder(fixtures, transformer_pipeline, request):
    if request.param.endswith("_trf"):
        transformer_pipeline(request.param)  # skips if the transformer has not been downloaded
    return fixtures / "format-2/pipelines" / request.param


@pytest.fixture
def assert_as_before(folder, read_records, assert_same):
    def check(nlp):
        if folder.name == "further-trained":
            nlp.enable_pipe("pdtb")
            nlp.enable_pipe("causal")
        records = read_records(folder.with_suffix(".jsonl"))
        within = 0.05 if folder.name.endswith("_trf") else 0.002  # a transformer's precision depends on the processor
        assert_same(nlp.pipe(record["text"] for record in records), records, within=within)

    return check


def test_a_pipeline_gives_what_it_gave(folder, assert_as_before):
    assert_as_before(spacy.load(folder))


def test_so_it_does_when_it_is_saved_again(folder, assert_as_before, tmp_path):
    spacy_discsemi.load(folder).to_disk(tmp_path)
    assert_as_before(spacy_discsemi.load(tmp_path))


def test_a_finder_annotates_in_several_processes(fixtures, cli, read_records, assert_same, blank, tmp_path):
    folder = fixtures / "format-2/pipelines"
    records = read_records(folder / "en.jsonl")
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": record["text"]}) + "\n" for record in records))
    run = cli("annotate", tmp_path / "in.jsonl", "-m", folder / "en", "--jobs", 2, "-o", tmp_path / "out.jsonl")
    assert run.returncode == 0, run.stderr
    assert_same(formats.read(tmp_path / "out.jsonl", blank), records, within=0.002)


def test_a_further_trained_pipeline_scores_coherence_as_before(fixtures, blank):
    nlp = spacy.load(fixtures / "format-2/pipelines/further-trained")
    nlp.enable_pipe("discsemi_coherence")
    before = list(formats.read(fixtures / "format-2/documents/coherence.spacy", blank))
    assert [nlp(doc.text)._.coherence for doc in before] == pytest.approx([d._.coherence for d in before], abs=0.002)


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_pipeline_of_the_first_architectures(fixtures, version, read_records, assert_same):
    nlp = spacy.load(fixtures / version / "pipeline")
    records = read_records(fixtures / version / "docs.jsonl")
    docs = [nlp(record["text"]) for record in records]
    assert_same(docs, records, within=0.002)
    before = formats.read(fixtures / version / "docs.spacy", nlp)
    assert [doc._.coherence for doc in docs] == pytest.approx([doc._.coherence for doc in before], abs=0.002)
    assert {relation.scheme for relation in docs[1]._.relations} == {"rst", "custom"}


@pytest.mark.parametrize("load", [spacy.load, spacy_discsemi.load])
@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_newer_pipeline_is_refused(fixtures, version, load, tmp_path):
    newer = spacy_discsemi.train(seeds={"duty": ["must"]}, base="none").meta["discsemi_format"] + 1
    meta = shutil.copytree(fixtures / version / "pipeline", tmp_path / "newer") / "meta.json"
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"discsemi_format": newer}))
    with pytest.raises(DiscsemiError, match=f"format {newer}.*Upgrade"):
        load(meta.parent)
