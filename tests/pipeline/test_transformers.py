"""The transformer pipelines, on a tiny random transformer that is made here."""

import numpy as np
import pytest
import spacy
from spacy.cli.train import train

from spacy_discsemi import DiscsemiError, formats, load
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.layout import outline
from spacy_discsemi.ml import transformer
from spacy_discsemi.pipeline.encoder import read_passage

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
        transformer.FrozenTransformer("FacebookAI/roberta-base", 8, None)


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
    frozen = transformer.FrozenTransformer(str(tiny), 1, transformer.digest_of(tiny), str(tmp_path))
    passage = read_passage(outline(blank(f"{TEXT} <s> 🌧 don't. " * 40 + "x" * 90 + " qzj" * 300)))
    pieces = frozen.pieces(passage)
    assert pieces.lengths.max() <= 512 and (pieces.ids == 0).sum() == len(pieces.lengths) > 1
    assert set(pieces.words) == {-1, *range(len(passage.forms))}
    states = frozen(passage)
    assert states.shape == (len(passage.forms), 32) and len(list(tmp_path.iterdir())) == 1
    assert np.array_equal(frozen(passage), states)
    shouted, plain = (frozen(read_passage(outline(blank(text)))) for text in (TEXT.upper(), TEXT))
    assert np.array_equal(shouted, plain)


def test_en_trf():
    pytest.importorskip("transformers")
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache("FacebookAI/roberta-base", "model.safetensors"), str):
        pytest.skip("roberta-base has not been downloaded")
    (relation,) = load("en_trf")(TEXT)._.relations
    assert (relation.label, relation.connective) == ("causal-cause", "because")


def test_other_files_are_refused(tiny, blank):
    with pytest.raises(DiscsemiError, match="not the ones that this pipeline was trained on"):
        transformer.FrozenTransformer(str(tiny), 1, "0" * 64)(read_passage(outline(blank(TEXT))))
