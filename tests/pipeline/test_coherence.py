"""Coherence: the samplers, learning from raw text, resuming, and the pretrained encoder under other components."""

import json
import random

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.training import Example

from spacy_discsemi import DiscsemiError
from spacy_discsemi.corpora.excerpts import Excerpt, cut, excerpts
from spacy_discsemi.ml.cliques import overlaps
from spacy_discsemi.pipeline import samplers
from spacy_discsemi.pipeline.coherence import clique_data

ENCODER = {"@architectures": "discsemi.Encoder.v1", "width": 32, "depth": 1, "rows": 200, "pieces": "minilm-16"}
TOPICS = ["ferry", "garden", "violin", "glacier", "bakery", "chess", "desert", "rocket"]
STEPS = ["First", "Second", "Third", "Fourth", "Fifth"]


def story(topic, steps=STEPS):
    return " ".join(f"{step} came the {topic}." for step in steps)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "stories.jsonl"
    chance = random.Random(0)
    texts = [story(chance.choice(TOPICS)) + " " * i for i in range(400)]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


@pytest.fixture(scope="module")
def pretrain(root, raw):
    def run(output, steps, **overrides):
        sizes = {f"components.tok2vec.model.{key}": value for key, value in ENCODER.items() if key[0] != "@"}
        schedule = {
            "training.max_steps": steps,
            "training.eval_frequency": steps,
            "training.optimizer.learn_rate": 0.01,
        }
        train(
            root / "configs/coherence.cfg", output, overrides={"paths.raw": str(raw), **sizes, **schedule, **overrides}
        )
        return spacy.load(output / "model-last")

    return run


@pytest.fixture(scope="module")
def trained(pretrain, tmp_path_factory):
    return pretrain(tmp_path_factory.mktemp("coherence"), 200)


def test_cliques_have_boundaries_only_at_an_articles_ends(blank):
    docs = [blank("One! Two! Three!"), blank("Alone!"), Excerpt("Four! Five! Six!", False, True).to_doc(blank)]
    given = clique_data(docs, [0, 6, 8])
    assert given.cliques.members.tolist() == [[-1, 0, 1], [0, 1, 2], [1, 2, -1], [4, 5, 6], [5, 6, -1]]
    assert given.articles.tolist() == [0, 0, 0, 1, 2, 2, 2]


def test_shared_words_are_counted(blank):
    given = clique_data(
        [blank("The ferry left port. Because the Ferry sailed, gulls followed it. Because gulls.")], [0]
    )
    shared = (overlaps(given.cliques)[:, :3] / 3) ** 2  # the first with the third, and each later with the one before
    assert shared.round().tolist() == [[0, 0, 1], [0, 1, 1], [0, 1, 0]]


def test_paragraph_breaks_do_not_give_the_order_away():
    texts = [Excerpt(f"Story {i} begins. It goes on.\n\nIt ends.", True, True).reflowed().text for i in range(400)]
    assert all(text.split()[2:] == "begins. It goes on. It ends.".split() for text in texts)
    inside, between = (np.mean([f"{word}\n\n" in text for text in texts]) for word in ("begins.", "on."))
    assert inside == pytest.approx(between, abs=0.1)


def test_negatives():
    cliques, articles = np.array([[-1, 0, 1], [0, 1, 2], [3, 4, -1]] * 50), np.array([0, 0, 0, 1, 1])
    shuffled = samplers.order(cliques, articles, np.random.default_rng(0))
    assert (np.sort(shuffled) == np.sort(cliques)).all() and (shuffled != cliques).any(axis=1).all()
    assert ((shuffled < 0) == (cliques < 0)).all() and len(np.unique(shuffled[1::3], axis=0)) == 5
    swapped = samplers.topic(cliques, articles, np.random.default_rng(0))
    assert (swapped[:, ::2] == cliques[:, ::2]).all() and (articles[swapped[:, 1]] != articles[cliques[:, 1]]).all()


def test_loss_gradient(trained):
    pipe = trained.get_pipe("discsemi_coherence")
    cliques, loss = pipe.clique_query(clique_data([trained.make_doc(story("ferry"))], [0]))
    logits, direction = np.random.default_rng(0).normal(size=(2, len(cliques.members), 2))
    slope = (loss(logits + 1e-5 * direction)[0] - loss(logits - 1e-5 * direction)[0]) / 2e-5
    assert slope == pytest.approx((loss(logits)[1] * direction).sum(), rel=1e-4)


def test_excerpts_cover_each_article_once(raw):
    text = "\n\n".join(["a b c"] * 10)
    assert [(len(e.text.split()), e.opens, e.closes) for e in cut(text, 10)] == [(12, 1, 0), (9, 0, 0), (9, 0, 1)]
    training, held_out = ({e.text for e in excerpts(raw, 50, held_out=held)} for held in (False, True))
    assert held_out and not training & held_out and len(training | held_out) == 400


def test_it_learns_order_and_topic(trained):
    assert trained.meta["performance"]["cliques_acc"] > 0.9
    good = trained(story("ferry"))
    assert good._.coherence > trained(story("ferry", STEPS[::-1]))._.coherence
    mixed = trained(story("ferry").replace("Third came the ferry", "Third came the violin"))
    assert min(mixed._.sentence_coherence, key=lambda item: item[1])[0].text == "Third came the violin."
    scores = [score for _, score in good._.sentence_coherence]
    assert good._.coherence_log_probability == pytest.approx(np.log(np.prod(scores)), abs=1e-3)
    assert good._.coherence == pytest.approx(np.prod(scores) ** (1 / 5), abs=1e-3)


def test_short_texts(trained, blank):
    assert [trained(text)._.coherence for text in ("", " ", "Only this.")] == [1, 1, 1]
    assert 0 < trained(story("ferry", STEPS[:2]))._.coherence < 1
    assert blank("Not scored.")._.coherence is None


def test_resuming(pretrain, trained, tmp_path):
    resumed = pretrain(tmp_path, 1, **{"paths.resume": str(trained.path), "training.optimizer.learn_rate": 0.0001})
    assert resumed.meta["performance"]["cliques_acc"] > 0.9
    assert resumed.get_pipe("discsemi_coherence").cfg["seen"] > trained.get_pipe("discsemi_coherence").cfg["seen"]
    with pytest.raises(DiscsemiError, match="does not fit"):
        pretrain(tmp_path, 1, **{"paths.resume": str(trained.path), "components.tok2vec.model.depth": 2})


def test_text_that_is_too_short(pretrain, tmp_path):
    (tmp_path / "short.jsonl").write_text("".join(f'{{"text": "Sentence {i}."}}\n' for i in range(200)))
    with pytest.raises(DiscsemiError, match="too short"):
        pretrain(tmp_path / "out", 1, **{"paths.raw": str(tmp_path / "short.jsonl")})


@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("factory", ["tagger", "textcat"])
def test_the_pretrained_encoder_under_spacys_components(trained, tmp_path, factory, frozen):
    block = {
        "@architectures": "discsemi.Pretrained.v1",
        "source": str(trained.path),
        "frozen": frozen,
        "encoder": ENCODER,
    }
    reduce = {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True}
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(factory, config={"model": {**(reduce if factory == "textcat" else {}), "tok2vec": block}})
    gold = {"ferry": {"sea": 1, "land": 0}, "garden": {"sea": 0, "land": 1}}
    examples = [
        Example.from_dict(nlp.make_doc(f"The {w}"), {"tags": ["DT", w], "cats": cats}) for w, cats in gold.items()
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02

    def is_pretrained():
        return np.array_equal(pipe.model.get_ref("tok2vec").predict([examples[0].x])[0], trained("The ferry").tensor)

    assert is_pretrained()
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    assert is_pretrained() == frozen
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(examples)["tag_acc" if factory == "tagger" else "cats_score"] == pytest.approx(
        1
    )


def test_an_encoder_that_does_not_fit_the_weights():
    nlp = spacy.blank("en")
    block = {"@architectures": "discsemi.Pretrained.v1", "source": "en", "frozen": True, "encoder": ENCODER}
    nlp.add_pipe("tok2vec", config={"model": block})
    with pytest.raises(DiscsemiError, match="does not fit the pretrained weights in en"):
        nlp.initialize()


def test_distant_negatives_come_from_the_same_document_if_it_is_long_enough():
    articles = np.repeat([0, 1], [8, 3])
    corrupted = samplers.distant(np.array([[0, 1, 2], [5, 6, 7], [8, 9, 10]]), articles, np.random.default_rng(0))
    assert corrupted[:2].tolist() == [[0, 5, 2], [5, 2, 7]] and articles[corrupted[2]].tolist() == [1, 0, 1]
