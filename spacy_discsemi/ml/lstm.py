"""A bidirectional LSTM over packed sequences.

thinc's own LSTM has wrong gradients on the CPU, and its PyTorch wrapper runs over padding. Here the sequences are
sorted by length and laid out step by step, so each step is one product over the sequences that are still running.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from thinc.api import Model, Ops, glorot_uniform_init
from thinc.compat import has_torch_cuda_gpu

from .cudnn import run_packed
from .layers import Array, dropout, get_param, inc_grad, product, ranges

# glibc hands freed arrays back to the system unless it has seen a larger one freed. Fetching their pages anew for each
# document cost a tenth of the time. This one is never touched, so it takes no memory.
np.empty(30 << 20, dtype="uint8")


def BiLSTM(nO: int, *, repeats: bool = False) -> Model:
    """(rows, sequence lengths) -> rows of width `nO`: the forward state, then the backward state.

    `repeats` says that many rows may be equal, as those of words are.
    """
    if nO % 2:
        raise ValueError(f"A BiLSTM's width is split between two directions, so it must be even, not {nO}.")
    return Model(
        "bilstm",
        _fastest,
        init=init,
        dims={"nO": nO, "nI": None},
        params={"W": None, "U": None, "b": None},
        attrs={"dropout_rate": 0.0, "repeats": repeats},
    )


def init(model: Model, X: tuple[Array, np.ndarray], Y: object = None) -> None:
    ops, nI, nH = model.ops, X[0].shape[1], model.get_dim("nO") // 2
    model.set_dim("nI", nI)
    bias = ops.xp.zeros((2, 1, 4 * nH), dtype="float32")
    bias[..., nH : 2 * nH] = 0.5  # forget little at first
    model.set_param("b", bias)
    for name, rows in (("W", nI), ("U", nH)):
        model.set_param(name, ops.xp.stack([glorot_uniform_init(ops, (rows, 4 * nH)) for _ in range(2)]))


def pack(lengths: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The rows in the order that each direction reads them, and where each step begins in that order."""
    order = np.argsort(-lengths, kind="stable")
    running = len(lengths) - np.bincount(lengths).cumsum()[:-1]
    sequence = order[ranges(np.zeros_like(running), running)]
    step = np.repeat(np.arange(len(running)), running)
    ends = lengths.cumsum()[sequence]
    return np.stack([ends - lengths[sequence] + step, ends - 1 - step]), [0, *running.cumsum().tolist()]


def _fastest(model: Model, inputs: tuple[Array, np.ndarray], is_train: bool) -> tuple[Array, Callable]:
    fused = model.ops.device_type == "gpu" and has_torch_cuda_gpu and len(inputs[0])
    return (fused_forward if fused else forward)(model, inputs, is_train)


def fused_forward(model: Model, inputs: tuple[Array, np.ndarray], is_train: bool) -> tuple[Array, Callable]:
    X, backprop_dropout = dropout(model, inputs[0], is_train)
    rows, bounds = pack(inputs[1])
    order, back = model.ops.xp.asarray(rows[0]), model.ops.xp.asarray(rows[0].argsort())
    Y, backprop = run_packed(model, X[order], np.diff(bounds))
    return Y[back], lambda dY: backprop_dropout(backprop(dY[order])[back])


def _project(ops: Ops, X: Array, W: Array, b: Array, order: Array, *, repeats: bool) -> Array:
    """Each direction's rows in its order, times its weights. With `repeats`, equal rows are multiplied once."""
    if repeats and isinstance(X, np.ndarray) and len(X) > 100:
        _, firsts, same = np.unique(X.view("int32")[:, ::8].sum(axis=1), return_index=True, return_inverse=True)
        if np.array_equal((distinct := X[firsts])[same], X):
            gates = distinct @ W
            gates += b
            return gates.reshape(2 * len(firsts), -1)[same[order] + [[0], [len(firsts)]]]
    gates = product(ops, X[order], W)
    gates += b
    return gates


def forward(model: Model, inputs: tuple[Array, np.ndarray], is_train: bool) -> tuple[Array, Callable]:
    """Gates are ordered input, forget, output, candidate. A gate is (tanh(z) + 1) / 2, so one tanh serves all four."""
    xp = model.ops.xp
    W, U = get_param(model, "W"), get_param(model, "U")
    nH = U.shape[1]
    X, backprop_dropout = dropout(model, inputs[0], is_train)
    rows, bounds = pack(inputs[1])
    order = xp.asarray(rows)
    steps = list(pairwise(bounds))
    gates = _project(model.ops, X, W, get_param(model, "b"), order, repeats=model.attrs["repeats"] and not is_train)
    cells, hidden = xp.empty((2, 2, len(X), nH), dtype=X.dtype)
    before = 0
    for start, end in steps:
        G, C, H = gates[:, start:end], cells[:, start:end], hidden[:, start:end]
        previous = slice(before, before + end - start)
        if start:  # for a few rows, BLAS is quicker a row at a time
            G += hidden[:, previous] @ U if end - start > 7 else (hidden[:, previous, None] @ U[:, None])[:, :, 0]
        xp.tanh(G, out=G)
        sigmoids = G[..., : 3 * nH]
        sigmoids += 1
        sigmoids *= 0.5
        xp.multiply(G[..., :nH], G[..., 3 * nH :], out=C)
        if start:
            C += G[..., nH : 2 * nH] * cells[:, previous]
        xp.multiply(xp.tanh(C), G[..., 2 * nH : 3 * nH], out=H)
        before = start
    Y = xp.empty((len(X), 2 * nH), dtype=X.dtype)
    Y[order[0], :nH], Y[order[1], nH:] = hidden

    def backprop(dY: Array) -> Array:
        sizes = np.diff(bounds)
        first = int(sizes[0]) if len(X) else 0
        earlier = xp.asarray(ranges(np.array(bounds[:-2], dtype=int), sizes[1:]))  # the step before each later row
        d_hidden = xp.stack([dY[order[0], :nH], dY[order[1], nH:]])
        i, f, o, g = xp.split(gates, 4, axis=2)
        squashed = xp.tanh(cells)
        through = o * (1 - squashed**2)
        # Each gate's derivative for a unit gradient on the cell (on the state for the output gate), for all steps.
        d_gates = xp.zeros((2, len(X), 4, nH), dtype=X.dtype)
        d_gates[:, :, 0] = 2 * i * (1 - i) * g
        d_gates[:, first:, 1] = (2 * f * (1 - f))[:, first:] * cells[:, earlier]
        d_gates[:, :, 2] = 2 * o * (1 - o) * squashed
        d_gates[:, :, 3] = (1 - g**2) * i
        flat = d_gates.reshape(2, len(X), 4 * nH)
        back = xp.ascontiguousarray(U.transpose(0, 2, 1))
        later_hidden = later_cells = d_hidden[:, :0]
        for start, end in reversed(steps):
            dH, dG = d_hidden[:, start:end], d_gates[:, start:end]
            dH[:, : later_hidden.shape[1]] += later_hidden
            dC = dH * through[:, start:end]
            dC[:, : later_cells.shape[1]] += later_cells
            dG[:, :, :2] *= dC[:, :, None]
            dG[:, :, 2] *= dH
            dG[:, :, 3] *= dC
            later_hidden, later_cells = flat[:, start:end] @ back, dC * f[:, start:end]
        inc_grad(model, "W", product(model.ops, X[order].transpose(0, 2, 1), flat))
        inc_grad(model, "U", product(model.ops, hidden[:, earlier].transpose(0, 2, 1), flat[:, first:]))
        model.inc_grad("b", flat.sum(axis=1, keepdims=True))
        d_packed = product(model.ops, flat, W.transpose(0, 2, 1))
        dX = xp.empty_like(X)
        dX[order[0]] = d_packed[0]
        dX[order[1]] += d_packed[1]
        return backprop_dropout(dX)

    return Y, backprop


def StackedBiLSTM(nO: int, depth: int) -> Model:
    """BiLSTM layers, each after the first added to its input."""
    layers = [BiLSTM(nO, repeats=not i) for i in range(depth)]
    return Model("stacked_bilstm", _stack_forward, init=_stack_init, layers=layers, dims={"nO": nO})


def _stack_init(model: Model, X: tuple[Array, np.ndarray], Y: object = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)
        X = (layer.predict(X), X[1])


def _stack_forward(model: Model, inputs: tuple[Array, np.ndarray], is_train: bool) -> tuple[Array, Callable]:
    X, lengths = inputs
    backprops = []
    for depth, layer in enumerate(model.layers):
        Y, backprop_layer = layer((X, lengths), is_train)
        X = X + Y if depth else Y
        backprops.append(backprop_layer)

    def backprop(dY: Array) -> Array:
        for backprop_layer in reversed(backprops[1:]):
            dY = dY + backprop_layer(dY)
        return backprops[0](dY)

    return X, backprop
