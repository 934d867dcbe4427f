"""Small layers and differentiable array functions. Products use numpy's BLAS, which is far faster than thinc's."""

from collections.abc import Callable
from typing import cast

import numpy as np
from thinc.api import Model, Ops, glorot_uniform_init
from thinc.types import Floats2d, Ints1d, Ints2d

Array = np.ndarray  # or cupy's, which has the same interface
Backprop = Callable[[Array], Array]


def get_param(model: Model, name: str) -> Array:
    """thinc has types of its own for what are numpy's or cupy's arrays."""
    return cast(Array, model.get_param(name))


def inc_grad(model: Model, name: str, gradient: Array) -> None:
    model.inc_grad(name, cast(Floats2d, gradient))


def product(ops: Ops, X: Array, W: Array) -> Array:
    """`X @ W`, unless the backend has a `product` of its own, such as one in lower precision for long training."""
    return ops.product(X, W) if hasattr(ops, "product") else X @ W


def Dense(nO: int | None = None, *, relu: bool = False) -> Model:
    """An affine layer with dropout on its input. Its input width comes from the sample given to `initialize`."""
    return Model(
        "dense",
        _dense_forward,
        init=_dense_init,
        dims={"nO": nO, "nI": None},
        params={"W": None, "b": None},
        attrs={"relu": relu, "dropout_rate": 0.0},
    )


def _dense_init(model: Model, X: Array, Y: object = None) -> None:
    model.set_dim("nI", X.shape[1])
    model.set_param("W", glorot_uniform_init(model.ops, (X.shape[1], model.get_dim("nO"))))
    model.set_param("b", model.ops.alloc1f(model.get_dim("nO")))


def _dense_forward(model: Model, X: Array, is_train: bool) -> tuple[Array, Backprop]:
    W = get_param(model, "W")
    X, backprop_dropout = dropout(model, X, is_train)
    Y = product(model.ops, X, W)
    Y += model.get_param("b")
    if model.attrs["relu"]:
        model.ops.xp.maximum(Y, 0, out=Y)

    def backprop(dY: Array) -> Array:
        if model.attrs["relu"]:
            dY = dY * (Y > 0)
        inc_grad(model, "W", product(model.ops, X.T, dY))
        model.inc_grad("b", dY.sum(axis=0))
        return backprop_dropout(product(model.ops, dY, W.T))

    return Y, backprop


def dropout(model: Model, X: Array, is_train: bool) -> tuple[Array, Backprop]:
    """Dropout at the rate that training set on the model."""
    rate = model.attrs["dropout_rate"] if is_train else 0.0
    if not rate:
        return X, lambda dY: dY
    # numpy's global generator is slow, and cupy's others are slow to make. `fix_random_seed` seeds both ways.
    on_gpu = model.ops.device_type == "gpu"
    generator = model.ops.xp.random if on_gpu else np.random.default_rng(np.random.randint(1 << 31))
    draws = generator.random(X.shape, dtype="float32")
    mask = (draws >= rate) * np.float32(1 / (1 - rate))
    return X * mask, lambda dY: dY * mask


def indices(ops: Ops, values: np.ndarray) -> Array:
    return ops.xp.asarray(np.ascontiguousarray(values, dtype="int32"))


def add_rows(ops: Ops, count: int, index: Array, values: Array) -> Array:
    """`count` rows, each the sum of the values that `index` sends to it."""
    totals = ops.alloc2f(count, values.shape[1])
    if ops.device_type == "gpu":
        ops.xp.add.at(totals, index, values)
    elif len(index):
        # far faster than numpy's add.at
        ops.scatter_add(totals, cast(Ints1d, index), ops.as_contig(cast(Floats2d, values)))
    return cast(Array, totals)


def take(ops: Ops, X: Array, rows: np.ndarray) -> tuple[Array, Backprop]:
    """`X[rows]`. A row that is taken twice gets both gradients."""
    index = indices(ops, rows)
    return X.take(index, axis=0), lambda dY: add_rows(ops, len(X), index, dY)


def look_up(model: Model, name: str, ids: np.ndarray) -> tuple[Array, Callable[[Array], None]]:
    """For each row of `ids`, the sum of those rows of the parameter `name`."""
    ops, index = model.ops, indices(model.ops, ids)
    table = get_param(model, name)

    def backprop(dY: Array) -> None:
        dY = ops.xp.ascontiguousarray(dY)
        for column in ops.xp.ascontiguousarray(index.T):
            inc_grad(model, name, add_rows(ops, len(table), column, dY))

    if ops.device_type == "gpu":
        return table[index].sum(axis=1), backprop
    return cast(Array, ops.gather_add(cast(Floats2d, table), cast(Ints2d, index))), backprop


def summarise(ops: Ops, X: Array, rows: np.ndarray, lengths: np.ndarray) -> tuple[Array, Backprop]:
    """The first, mean and last state of each group. `rows` lists the groups' rows of `X`, one group after another."""
    ends = lengths.cumsum()
    firsts, lasts = indices(ops, ends - lengths), indices(ops, ends - 1)
    groups, sizes = indices(ops, np.repeat(np.arange(len(lengths)), lengths)), ops.xp.asarray(lengths[:, None], "f")
    states, backprop_states = take(ops, X, rows)

    def backprop(dY: Array) -> Array:
        d_first, d_mean, d_last = ops.xp.split(dY, 3, axis=1)
        d_states = (d_mean / sizes)[groups]
        d_states[firsts] += d_first
        d_states[lasts] += d_last
        return backprop_states(d_states)

    return ops.xp.hstack([states[firsts], add_rows(ops, len(lengths), groups, states) / sizes, states[lasts]]), backprop


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges with those starts and lengths, one after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)


def expand(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index of `low` beside each number from there up to `high`."""
    counts = np.maximum(high - low, 0)
    return np.repeat(np.arange(len(low)), counts), ranges(low, counts)
