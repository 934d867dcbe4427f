"""The finder's layers: an encoder, a BiLSTM over each passage, a label for each word, and a pointer."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import block_diag
from thinc.api import Model, chain

from ..ml.layers import Array, Dense, get_param, look_up
from ..ml.lstm import BiLSTM
from ..ml.pointer import Pointer
from .queries import feature_rows
from .reading import FEATURE_ROWS, Reading
from .scheme import Scheme

HIDDEN = 128


class Network:
    """`encoder` gives a state for each token of each Doc."""

    def __init__(self, encoder: Model, scheme: Scheme) -> None:
        roles = len(scheme.roles)
        self.encoder, self.scheme = encoder, scheme
        self.context = Context(encoder.get_dim("nO"))
        self.labeller: Model = chain(Dense(HIDDEN, relu=True), Dense(1 + len(scheme.labels)))  # column 0 is no finding
        self.pointer = Pointer(3 * roles, HIDDEN, feature_rows(roles))
        self.model: Model = Model("finder", _never, layers=[encoder, self.context, self.labeller, self.pointer])

    def initialize(self) -> None:
        """Draw the weights above the encoder."""
        ops, width = self.model.ops, self.encoder.get_dim("nO")
        X = ops.alloc2f(1, width)
        self.context.set_param("E", ops.alloc2f(FEATURE_ROWS, width))
        self.context.layers[0].initialize(X=(X, np.array([1])))
        self.labeller.initialize(X=X)
        get_param(self.labeller.layers[-1], "b")[0] = 5  # few words anchor a finding
        self.pointer.initialize(X=X)

    def for_scheme(self, scheme: Scheme) -> "Network":
        """A network with these weights. A new label or role starts from the mean of the known ones."""
        network = Network(self.encoder, scheme)
        for (node, name), (known, _) in zip(network.params(), self.params(), strict=True):
            node.set_param(name, known.get_param(name))
        labels = _mixture([*scheme.labels], [*self.scheme.labels])
        roles = _mixture(scheme.roles[1:], self.scheme.roles[1:])
        for layer, mixture in (
            (network.labeller.layers[-1], labels),
            (network.pointer.layers[-1], np.kron(roles, np.eye(3))),
        ):
            for name in layer.param_names:
                layer.set_param(name, get_param(layer, name) @ layer.ops.xp.asarray(mixture.T, "float32"))
        rows = block_diag(np.eye(feature_rows(0)), np.kron(roles, np.eye(2)))
        network.pointer.set_param("E", self.model.ops.xp.asarray(rows, "float32") @ get_param(self.pointer, "E"))
        return network

    def params(self) -> list[tuple[Model, str]]:
        return [(node, name) for node in self.model.walk() for name in node.param_names]


def _mixture(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """For each name, the share of each known one in its weights. Row and column 0 are for no label, or for the head."""
    mixture = np.zeros((1 + len(names), 1 + len(known)))
    mixture[0, 0] = 1
    for row, name in zip(mixture[1:], names, strict=True):
        like = [1 + known.index(name)] if name in known else range(1, len(row)) or [0]
        row[like] = 1 / len(like)
    return mixture


def _never(model: Model, X: object, is_train: bool) -> tuple[None, Callable]:
    raise TypeError("This model only holds the finder's layers. Call those.")


def Context(width: int) -> Model:
    """(word states, their reading) -> the states with their layout, and with the rest of their passage."""
    return Model("context", _in_context, layers=[BiLSTM(width)], params={"E": None})


def _in_context(model: Model, inputs: tuple[Array, Reading], is_train: bool) -> tuple[Array, Callable]:
    states, reading = inputs
    placed, backprop_placed = look_up(model, "E", reading.features)
    X = states + placed
    Y, backprop_lstm = model.layers[0]((X, np.bincount(reading.opens_passage.cumsum() - 1)), is_train)

    def backprop(dY: Array) -> Array:
        dX = dY + backprop_lstm(dY)
        backprop_placed(dX)
        return dX

    return X + Y, backprop
