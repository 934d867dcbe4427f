"""The encoder's network: frozen vectors and learned features of words, then BiLSTM layers over each sentence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from thinc.api import Model

from .layers import Array, look_up
from .lstm import StackedBiLSTM

FEATURE_WIDTH = 64
HIDDEN_WORDS = 0.25  # the share of whole words that training hides, as a multiple of the dropout rate


class Sentences(NamedTuple):
    """Whole sentences of a document. The arrays say what comes before each word."""

    forms: list[str]
    spaced: np.ndarray
    opens_sentence: np.ndarray
    opens_block: np.ndarray


NO_SENTENCES = Sentences([], *np.zeros((3, 0), dtype=bool))
Frozen = Callable[[Sentences], np.ndarray]  # a source of vectors that are never trained, a row a word


class Words(NamedTuple):
    vectors: Array  # pretrained, a row a word
    lexical: np.ndarray  # hashes of features that tell which word it is
    formal: np.ndarray  # hashes of its shape and place
    lengths: np.ndarray  # of the sentences


def WordEncoder(width: int, depth: int, rows: int) -> Model:
    """Words -> a state of `width` for each. `rows` is the size of the hashed table of learned features."""
    return Model(
        "word_encoder",
        forward,
        init=init,
        layers=[StackedBiLSTM(width, depth)],
        dims={"nO": width, "nV": rows},
        params={"E": None},
        attrs={"dropout_rate": 0.0},
    )


def init(model: Model, X: Words, Y: object = None) -> None:
    model.set_param("E", model.ops.xp.asarray(np.random.normal(0, 0.1, (model.get_dim("nV"), FEATURE_WIDTH)), "f"))
    model.layers[0].initialize(X=(model.ops.alloc2f(1, X.vectors.shape[1] + FEATURE_WIDTH), np.array([1])))


def forward(model: Model, words: Words, is_train: bool) -> tuple[Array, Callable]:
    xp, vectors = model.ops.xp, model.ops.xp.asarray(words.vectors, dtype="float32")
    ids = np.hstack([words.lexical, words.formal]) % (model.get_dim("nV") - 1) + 1
    if not model.attrs.get("lexical", True):
        ids[:, : words.lexical.shape[1]] = 0
    shown = None
    if is_train and model.attrs["dropout_rate"]:
        hidden = np.random.random(len(ids)) < HIDDEN_WORDS * model.attrs["dropout_rate"]
        ids[hidden, : words.lexical.shape[1]] = 0
        shown = xp.asarray(~hidden[:, None])
        vectors = vectors * shown
    learned, backprop_learned = look_up(model, "E", ids)
    Y, backprop_lstm = model.layers[0]((xp.hstack([vectors, 3 * learned]), words.lengths), is_train)

    def backprop(dY: Array) -> Array:
        """The gradient for the vectors."""
        d_vectors, d_learned = xp.split(backprop_lstm(dY), [vectors.shape[1]], axis=1)
        backprop_learned(3 * d_learned)
        return d_vectors if shown is None else d_vectors * shown

    return Y, backprop
