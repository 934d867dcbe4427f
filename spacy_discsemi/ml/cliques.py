"""The network that judges cliques of three sentences (Nishida and Nakayama 2018)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy.util import registry
from thinc.api import Model

from .heads import on_tok2vec
from .layers import Array, Dense, inc_grad, summarise, take

BOUNDARY = -1  # in a clique, the symbol before an article's first sentence and after its last
OVERLAPS = 9  # features of a clique


class Cliques(NamedTuple):
    rows: np.ndarray  # the tokens of one sentence after another
    lengths: np.ndarray  # of the sentences
    members: np.ndarray  # three sentences for each clique
    bags: np.ndarray  # the content words of each sentence, as a set of bits


@registry.architectures("discsemi.Coherence.v1")
def build_coherence(tok2vec: Model, hidden: int, width: int | None, interactions: bool, overlap: bool = False) -> Model:
    """(docs, cliques) -> for each clique, a logit for each kind of negative: that the clique is not of that kind.

    A sentence is its last forward and first backward state. With a `width`, its mean state joins them, and a layer
    reduces the three to that width. `interactions` gives the MLP products and differences of the sentences too, and
    `overlap` tells it how many words they share.
    """
    layers = [Dense(hidden, relu=True), Dense(None), *([Dense(width)] if width else [])]
    attrs = {"interactions": interactions, "overlap": overlap}
    body: Model = Model("cliques", forward, init=init, layers=layers, params={"boundary": None}, attrs=attrs)
    return on_tok2vec(tok2vec, body, None, output=layers[1])


def init(model: Model, X: tuple[Array, object], Y: object = None) -> None:
    width = X[0].shape[1]
    for reduction in model.layers[2:]:
        reduction.initialize(X=model.ops.alloc2f(1, 2 * width))
        width = reduction.get_dim("nO")
    model.set_param("boundary", model.ops.alloc2f(1, width))
    inputs = width * (8 if model.attrs["interactions"] else 3) + OVERLAPS * model.attrs["overlap"]
    model.layers[0].initialize(X=model.ops.alloc2f(1, inputs))
    model.layers[1].initialize(X=model.ops.alloc2f(1, model.layers[0].get_dim("nO")))


def sentence_vectors(model: Model, X: Array, rows: np.ndarray, lengths: np.ndarray) -> tuple[Array, Array, Callable]:
    """Each sentence's last forward and first backward state, side by side; its mean state; and their backprop."""
    xp, half = model.ops.xp, X.shape[1] // 2
    summary, backprop_summary = summarise(model.ops, X, rows, lengths)
    first, mean, last = xp.split(summary, 3, axis=1)

    def backprop(d_ends: Array, d_mean: Array | float = 0) -> Array:
        d_summary = xp.zeros_like(summary)
        d_first, d_means, d_last = xp.split(d_summary, 3, axis=1)
        d_last[:, :half], d_first[:, half:], d_means[:] = d_ends[:, :half], d_ends[:, half:], d_mean
        return backprop_summary(d_summary)

    return xp.hstack([last[:, :half], first[:, half:]]), mean, backprop


def overlaps(cliques: Cliques) -> np.ndarray:
    """For each two sentences of a clique, the words that they share: as a number, and as a share of each."""
    bags = cliques.bags[cliques.members] * (cliques.members != BOUNDARY)[:, :, None]
    others = np.roll(bags, 1, axis=1)
    shared, *sizes = (np.bitwise_count(bits).sum(axis=2) for bits in (bags & others, bags, others))
    return 3 * np.sqrt(np.hstack([shared, *(8 * shared / np.maximum(size, 1) for size in sizes)]), dtype="float32")


def forward(model: Model, inputs: tuple[Array, Cliques], is_train: bool) -> tuple[Array, Callable]:
    (X, cliques), xp = inputs, model.ops.xp
    vectors, means, backprop_vectors = sentence_vectors(model, X, cliques.rows, cliques.lengths)
    backprop_reduction = None
    if model.layers[2:]:
        vectors, backprop_reduction = model.layers[2](xp.hstack([vectors, means]), is_train)
    table = xp.vstack([model.get_param("boundary"), vectors])
    members, backprop_members = take(model.ops, table, cliques.members.T.ravel() - BOUNDARY)
    a, b, c = xp.split(members, 3)
    features = [a, b, c, a * b, b * c, a * c, abs(a - b), abs(b - c)] if model.attrs["interactions"] else [a, b, c]
    counted = [xp.asarray(overlaps(cliques))] if model.attrs["overlap"] else []
    hidden, backprop_hidden = model.layers[0](xp.hstack(features + counted), is_train)
    Y, backprop_output = model.layers[1](hidden, is_train)

    def backprop(dY: Array) -> Array:
        d_features = backprop_hidden(backprop_output(dY))[:, : len(features) * a.shape[1]]
        d_a, d_b, d_c, *others = xp.split(d_features, len(features), axis=1)
        if others:
            d_ab, d_bc, d_ac, d_left, d_right = others
            d_left, d_right = d_left * xp.sign(a - b), d_right * xp.sign(b - c)
            d_a = d_a + d_ab * b + d_ac * c + d_left
            d_b = d_b + d_ab * a + d_bc * c - d_left + d_right
            d_c = d_c + d_bc * b + d_ac * a - d_right
        d_table = backprop_members(xp.vstack([d_a, d_b, d_c]))
        inc_grad(model, "boundary", d_table[:1])
        if backprop_reduction:
            return backprop_vectors(*xp.split(backprop_reduction(d_table[1:]), 2, axis=1))
        return backprop_vectors(d_table[1:])

    return Y, backprop
