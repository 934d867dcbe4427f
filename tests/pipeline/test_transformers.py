"""The transformer pipelines, on a tiny random transformer that is made here."""

import numpy as np
import pytest
import spacy
from spacy.cli.train import train

from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.layout import outline
from spacy_discsemi.ml import checkpoints, roberta, transformer
from spacy_discsemi.ml.checkpoints import Checkpoint, digest_of
from spacy_discsemi.pipeline.encoder import read_sentences

TEXT = "The ferry stayed in port because the wind rose."


@pytest.fixture(scope="module")
def tiny(gold, tmp_path_factory):
    pytest.importorskip("spacy_transformers")
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from tokenizers.processors import RobertaProcessing
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

    folder, pieces = tmp_path_factory.mktemp("tiny"), ByteLevelBPETokenizer()
    pieces.train_from_iterator([doc.text for doc in gold], min_frequency=1, special_tokens=["<s>", "<pad>", "</s>"])
    pieces.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0))
    pieces.save(str(folder / "tokenizer.json"))
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), **special).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = RobertaConfig(vocab_size=pieces.get_vocab_size(), max_position_embeddings=514, **sizes)
    RobertaModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def corpus(gold, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "tiny.spacy"
    formats.write(gold, path)
    return str(path)


def test_without_the_extra_the_message_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    with pytest.raises(DiscsemiError, match=r'pip install "\.\[transformers\]"'):
        transformer.FrozenTransformer(Checkpoint("FacebookAI/roberta-base", None, None), 8)


@pytest.mark.parametrize("config", ["transformer.cfg", "multilingual.cfg"])
def test_fine_tuning(root, tiny, corpus, gold, tmp_path, config):
    schedule = {"max_steps": 120, "eval_frequency": 120, "optimizer.learn_rate.initial_rate": 0.005}
    overrides = {
        f"training.{key}": value for key, value in {**schedule, "optimizer.learn_rate.warmup_steps": 5}.items()
    }
    overrides |= {"paths.train": corpus, "paths.dev": corpus, "components.transformer.model.name": str(tiny)}
    train(root / "configs" / config, tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.evaluate([make_example(nlp, doc) for doc in gold])["rst_f"] > 0.8
    assert nlp("")._.relations == []
    with pytest.raises(DiscsemiError, match="replace_listeners"):
        nlp(TEXT, disable=["transformer"])


@pytest.mark.parametrize("factory", ["discsemi_connectives", "discsemi_coherence"])
def test_the_other_components_train_on_a_transformer(tiny, blank, factory):
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 64, "stride": 48}
    encoder = {"@architectures": "spacy-transformers.Tok2VecTransformer.v3", "name": str(tiny), "get_spans": spans}
    encoder |= {"pooling": {"@layers": "reduce_mean.v1"}, "tokenizer_config": {"use_fast": True}}
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"model": {"tok2vec": encoder}})
    doc = blank(f"{TEXT} We waited. Nobody came.")
    doc._.connectives = [doc[5:6]]
    examples = [make_example(nlp, doc)]
    optimizer = nlp.initialize(lambda: examples)
    losses = [nlp.update(examples, sgd=optimizer)[factory] for _ in range(40)]
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])


def test_frozen_states(tiny, blank, tmp_path):
    frozen = transformer.FrozenTransformer(Checkpoint(str(tiny), None, digest_of(tiny)), 1, str(tmp_path))
    passage = read_sentences(outline(blank(f"{TEXT} <s> 🌧 don't. " * 40 + "x" * 90 + " qzj" * 300)))
    pieces = frozen.pieces(passage)
    assert pieces.lengths.max() <= 512 and (pieces.ids == 0).sum() == len(pieces.lengths) > 1
    assert set(pieces.words) == {-1, *range(len(passage.forms))}
    states = frozen(passage)
    assert states.shape == (len(passage.forms), 32) and len(list(tmp_path.iterdir())) == 1
    assert np.array_equal(frozen(passage), states)
    shouted, plain = (frozen(read_sentences(outline(blank(text)))) for text in (TEXT.upper(), TEXT))
    assert np.array_equal(shouted, plain)


@pytest.fixture
def upper(tiny, monkeypatch):
    """The second layer of the tiny transformer, in full precision and without dropout."""
    import torch

    for module in (transformer, roberta):
        monkeypatch.setattr(module, "precision", lambda device: torch.float32)
    monkeypatch.setattr(roberta, "DROPOUT", 0.0)
    return roberta.UpperLayers(roberta.LowerLayers(Checkpoint(str(tiny), "full", None), 1, 2), 3).initialize()


def test_before_any_update_our_layers_are_the_librarys(upper, blank):
    passage = read_sentences(outline(blank(f"{TEXT} " * 60)))
    library = transformer.FrozenTransformer(upper.attrs["lower"].checkpoint, 2)
    assert upper.predict(passage) == pytest.approx(library(passage), abs=1e-4)


def test_the_updates_gradients(upper, blank):
    random, passage = np.random.default_rng(0), read_sentences(outline(blank(TEXT)))
    for name in upper.param_names:
        upper.set_param(name, random.normal(0, 0.5, upper.get_param(name).shape).astype("float32"))
    Y, backprop = upper.begin_update(passage)
    backprop(weights := random.normal(size=Y.shape).astype("float32"))
    for name in upper.param_names:
        param, direction, losses = upper.get_param(name), random.normal(size=upper.get_param(name).shape), []
        for step in (0.01, -0.01):
            upper.set_param(name, (param + step * direction).astype("float32"))
            losses.append((upper.predict(passage) * weights).sum(dtype=float))
        upper.set_param(name, param)
        assert (losses[0] - losses[1]) / 0.02 == pytest.approx(
            (upper.get_grad(name) * direction).sum(), rel=0.03, abs=2e-3
        )


def test_a_tuned_pipeline_learns_updates_and_saves_only_those(root, tiny, corpus, tmp_path):
    model = {"name": str(tiny), "revision": None, "digest": None, "frozen": 1, "layers": 2}
    overrides = {f"components.tok2vec.model.{key}": value for key, value in model.items()}
    overrides |= {"paths.train": corpus, "paths.dev": corpus, "training.max_steps": 5}
    overrides["nlp.pipeline"] = ["tok2vec", "discsemi_segmenter"]
    train(root / "configs/en_trf.cfg", tmp_path, overrides=overrides)
    upper = spacy.load(tmp_path / "model-last").get_pipe("tok2vec").model.layers[1]
    assert len(upper.param_names) == 8 and all(upper.get_param(name).any() for name in upper.param_names)


def test_roberta_is_fetched_at_its_pinned_revision(monkeypatch):
    hub = pytest.importorskip("huggingface_hub")
    revisions = []
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(hub, "hf_hub_download", lambda name, file, revision: revisions.append(revision) or "missing/x")
    with pytest.raises(DiscsemiError, match="cannot be fetched"):
        checkpoints.folder_of(Checkpoint("FacebookAI/roberta-base", None, "0"))
    assert set(revisions) == {"e2da8e2f811d1448a5b465c236feacd80ffbac7b"}


def test_en_trf(transformer_pipeline):
    (relation,) = transformer_pipeline("en_trf")(TEXT)._.relations
    assert (relation.label, relation.connective) == ("causal-cause", "because")


def test_other_files_are_refused(tiny, blank):
    with pytest.raises(DiscsemiError, match="not the ones that this pipeline was trained on"):
        transformer.FrozenTransformer(Checkpoint(str(tiny), None, "0" * 64), 1)(read_sentences(outline(blank(TEXT))))
