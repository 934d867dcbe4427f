"""Training and inference through cupy."""

import pytest
import spacy
from spacy.cli.train import train
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

import spacy_discsemi
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.ml import lstm
from spacy_discsemi.ml.checkpoints import Checkpoint
from spacy_discsemi.ml.transformer import FrozenTransformer

pytestmark = pytest.mark.skipif(not has_cupy_gpu, reason="no GPU")


@pytest.fixture(autouse=True, params=[True, False], ids=["cuDNN", "cupy alone"])
def back_to_the_cpu(request, monkeypatch):
    if request.param and not has_torch_cuda_gpu:
        pytest.skip("torch has no CUDA")
    monkeypatch.setattr(lstm, "has_torch_cuda_gpu", request.param)
    yield
    spacy.require_cpu()


def annotate(text):
    nlp = spacy.load("spacy_discsemi")
    for name in nlp.disabled:
        nlp.enable_pipe(name)
    return nlp(text)


def test_the_gpu_agrees_with_the_cpu(root):
    text = (root / "assets/examples/ferry.md").read_text()
    expected = annotate(text)
    assert spacy.prefer_gpu()
    doc = annotate(text)
    assert type(doc.tensor).__module__ == "cupy"
    for ours, theirs in zip(doc._.relations, expected._.relations, strict=True):
        assert (ours.arg1, ours.arg2, ours.label) == (theirs.arg1, theirs.arg2, theirs.label)
        assert ours.score == pytest.approx(theirs.score, abs=0.01)
    assert doc._.coherence == pytest.approx(expected._.coherence, abs=0.01)


def test_a_pipeline_from_the_gpu_runs_on_the_cpu(root, tiny_gum, gold, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    import convert_gum

    convert_gum.main(tiny_gum, tmp_path)
    overrides = {f"paths.{split}": str(tmp_path / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= {"training.max_steps": 200, "training.eval_frequency": 200}
    train(root / "configs/en.cfg", tmp_path, use_gpu=0, overrides=overrides)
    spacy.require_cpu()
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.evaluate([make_example(nlp, doc) for doc in gold])["rst_f"] > 0.5


def test_the_transformer_follows_spacy():
    pytest.importorskip("transformers")
    for require, device in ((spacy.require_gpu, "cuda"), (spacy.require_cpu, "cpu")):
        require()
        assert FrozenTransformer(Checkpoint("FacebookAI/roberta-base", None, None), 1).device.type == device


def test_own_labels(root):
    spacy.require_gpu()
    folder = root / "assets/examples/harbour"
    nlp = spacy_discsemi.train(folder / "labels.csv", raw=folder / "handbook.md")
    assert {"obligation", "advice"} <= {r.label for r in nlp((folder / "handbook.md").read_text())._.relations}
