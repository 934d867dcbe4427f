"""A layer that points: for each query it scores the words that the query may point at."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from thinc.api import Model

from .layers import Array, Dense, add_rows, indices, look_up, take


class Choices(NamedTuple):
    """The options of several queries, one query after another."""

    sources: np.ndarray  # for each query, the two words that it is asked from
    lengths: np.ndarray  # how many options each query has
    words: np.ndarray  # each option's word
    features: np.ndarray  # each option's rows in a learned table


def Pointer(nO: int, hidden: int, rows: int) -> Model:
    """(word states, choices) -> `nO` scores for each option. `rows` is the size of the table of features."""
    layers = [Dense(2 * hidden), Dense(hidden), Dense(nO)]
    return Model("pointer", forward, init=init, layers=layers, dims={"nH": hidden, "nV": rows}, params={"E": None})


def init(model: Model, X: Array, Y: object = None) -> None:
    ops, hidden = model.ops, model.get_dim("nH")
    for layer, width in zip(model.layers, (2 * X.shape[1], X.shape[1], hidden), strict=True):
        layer.initialize(X=ops.alloc2f(1, width))
    model.set_param("E", ops.xp.asarray(np.random.normal(0, 0.2, (model.get_dim("nV"), hidden)), "f"))


def forward(model: Model, inputs: tuple[Array, Choices], is_train: bool) -> tuple[Array, Callable]:
    """A query scales and shifts each option's key; the option's features are added, and one hidden layer scores it."""
    (X, choices), ops, xp = inputs, model.ops, model.ops.xp
    ask, describe, score = model.layers
    count, hidden = len(choices.lengths), model.get_dim("nH")
    query = indices(ops, np.repeat(np.arange(count), choices.lengths))
    sources, backprop_sources = take(ops, X, choices.sources.ravel())
    asked, backprop_ask = ask(sources.reshape(count, -1), is_train)
    distinct, same = np.unique(choices.words, return_inverse=True)
    states, backprop_states = take(ops, X, distinct)
    described, backprop_describe = describe(states, is_train)
    keys, backprop_keys = take(ops, described, same)
    scale = (1 + 0.5 * asked[:, :hidden])[query]
    H, backprop_features = look_up(model, "E", choices.features)
    H += asked[:, hidden:][query]
    H += scale * keys
    xp.maximum(H, 0, out=H)
    Y, backprop_score = score(H, False)  # the options are too many to draw a dropout mask for

    def backprop(dY: Array) -> Array:
        dH = backprop_score(dY) * (H > 0)
        backprop_features(dH)
        d_asked = xp.hstack([0.5 * add_rows(ops, count, query, dH * keys), add_rows(ops, count, query, dH)])
        dX = backprop_sources(backprop_ask(d_asked).reshape(sources.shape))
        return dX + backprop_states(backprop_describe(backprop_keys(dH * scale)))

    return Y, backprop
