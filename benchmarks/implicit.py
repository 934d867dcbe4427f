"""The experiments of Nishida and Nakayama (2018) on implicit relations, with and without coherence pretraining.

Usage: python benchmarks/implicit.py TRAIN DEV PRETRAINED [--jobs N]
TRAIN and DEV hold PDTB-style relations. PRETRAINED has the folders that `spacy project run coherence` trains.
An argument is its last forward and first backward state; an MLP of 100 reads the two; batches are class-balanced.
"""

import json
from collections import Counter
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import spacy
import typer
from scipy.special import softmax
from tables import percent, print_table, spread
from thinc.api import Adam, chain, fix_random_seed, set_dropout_rate

from spacy_discsemi import formats
from spacy_discsemi.layout import outline
from spacy_discsemi.metrics.scoring import coarse, label_scores
from spacy_discsemi.ml.cliques import sentence_vectors
from spacy_discsemi.ml.encoder import Words
from spacy_discsemi.ml.layers import Dense
from spacy_discsemi.pipeline.encoder import read_words

ENCODERS = {
    "No pretraining": None,
    "Order, small": "order-small",
    "Order, large": "order-large",
    "Topic, small": "topic-small",
    "Topic, large": "topic-large",
}
COMPARED = ("No pretraining", "Topic, large")
CLASSES = ("expansion", "contingency", "comparison", "temporal")
SHARES = (0.1, 0.3)
TYPES = 11  # the commonest second-level types, as many as the paper has
SEEDS = range(3)
LONGEST = 60  # words of an argument
STATE = {}


def read(path, nlp):
    """For each implicit relation: the encoder's input for its two arguments, and its sense."""
    frozen, rows = nlp.get_pipe("tok2vec").model.attrs["frozen"], []
    for relation in (r for doc in formats.read(path, nlp) for r in doc._.relations if r.kind == "implicit"):
        sides = [read_words(outline(nlp.make_doc(unit.text)), frozen) for unit in (relation.arg1, relation.arg2)]
        if all(len(side.lexical) for side in sides):
            cut = [Words(*(part[:LONGEST] for part in side[:3]), [min(len(side.lexical), LONGEST)]) for side in sides]
            rows.append((cut, ".".join(relation.label.split(".")[:2])))
    return rows


def forward(network, mlp, rows, is_train):
    words = Words(*map(np.concatenate, zip(*(side for sides, _ in rows for side in sides), strict=True)))
    states, backprop_states = network(words, is_train)
    vectors, _, backprop_vectors = sentence_vectors(network, states, np.arange(len(states)), words.lengths)
    logits, backprop_mlp = mlp(vectors.reshape(len(rows), -1), is_train)
    return logits, lambda d_logits: backprop_states(backprop_vectors(backprop_mlp(d_logits).reshape(vectors.shape)))


def relabel(rows, task):
    if task == "types":
        kept = dict(Counter(sense for _, sense in STATE["train"]).most_common(TYPES))
        return [row for row in rows if row[1] in kept]
    return [(sides, coarse(sense) if task in ("classes", coarse(sense)) else "other") for sides, sense in rows]


def run(encoder, task, share, seed):
    fix_random_seed(seed)
    model = (
        spacy.load(STATE["pretrained"] / (ENCODERS[encoder] or "topic-large") / "model-last").get_pipe("tok2vec").model
    )
    if not ENCODERS[encoder]:
        model.initialize()
    network, train, dev = model.layers[0], relabel(STATE["train"], task), relabel(STATE["dev"], task)
    labels = sorted({label for _, label in train})
    groups = [[row for row in train if row[1] == label] for label in labels]
    groups = [[own[i] for i in np.random.permutation(len(own))[: max(round(share * len(own)), 1)]] for own in groups]
    mlp = chain(Dense(100, relu=True), Dense(len(labels)))
    mlp.initialize(X=np.zeros((1, 2 * network.get_dim("nO")), dtype="float32"))
    optimizer, steps = Adam(0.002), round(STATE["steps"] * share**0.5)
    for step in range(steps):
        answers = np.arange(step * 32, step * 32 + 32) % len(labels)
        batch = [groups[answer][np.random.randint(len(groups[answer]))] for answer in answers]
        logits, backprop = forward(set_dropout_rate(network, 0.2), set_dropout_rate(mlp, 0.2), batch, True)
        backprop((softmax(logits, axis=1) - np.eye(len(labels), dtype="float32")[answers]) / 32)
        optimizer.learn_rate = 0.002 * (1 - step / steps)
        network.finish_update(optimizer)
        mlp.finish_update(optimizer)
    guesses = [labels[i] for i in forward(network, mlp, dev, False)[0].argmax(axis=1)]
    return label_scores([label for _, label in dev], guesses)


def clique_accuracy(folder):
    return percent(json.loads((folder / "model-last/meta.json").read_text())["performance"]["cliques_acc"])


def main(train: Path, dev: Path, pretrained: Path, steps: int = 150, jobs: int = 1):
    nlp = spacy.load(pretrained / "topic-large/model-last")
    STATE.update(train=read(train, nlp), dev=read(dev, nlp), pretrained=pretrained, steps=steps)
    settings = [
        *product(ENCODERS, ("classes", "types"), [1], SEEDS),
        *product(COMPARED, CLASSES, [1], SEEDS),
        *product(COMPARED, ["classes"], SHARES, SEEDS),
    ]
    with get_context("fork").Pool(jobs) as pool:
        results = dict(zip(settings, pool.starmap(run, settings, chunksize=1), strict=True))

    def cell(encoder, task, key="macro_f", share=1):
        return spread([results[encoder, task, share, seed][key] for seed in SEEDS])

    print(f"{len(STATE['train'])} training and {len(STATE['dev'])} dev relations\n")
    majority = []
    for task in ("classes", "types"):
        commonest = Counter(label for _, label in relabel(STATE["train"], task)).most_common(1)[0][0]
        gold = [label for _, label in relabel(STATE["dev"], task)]
        majority += [percent(label_scores(gold, [commonest] * len(gold))[key]) for key in ("acc", "macro_f")]
    columns = list(product(("classes", "types"), ("acc", "macro_f")))
    rows = [
        [name, *(cell(name, *column) for column in columns), clique_accuracy(pretrained / folder) if folder else "–"]
        for name, folder in ENCODERS.items()
    ]
    header = ["Encoder", "Classes, accuracy", "macro-F1", "Types, accuracy", "macro-F1", "Cliques, accuracy"]
    print_table(header, [["Majority", *majority, "50.0"], *rows])
    print_table(
        ["One against the rest", *CLASSES], [[name, *(cell(name, task) for task in CLASSES)] for name in COMPARED]
    )
    curve = [[name, *(cell(name, "classes", share=share) for share in (*SHARES, 1))] for name in COMPARED]
    print_table(["Share of the labels", *(f"{share:.0%}" for share in (*SHARES, 1))], curve)
    if (pretrained / "topic-plain").is_dir():
        print(f"Topic cliques with the paper's plain concatenation: {clique_accuracy(pretrained / 'topic-plain')}")


if __name__ == "__main__":
    typer.run(main)
