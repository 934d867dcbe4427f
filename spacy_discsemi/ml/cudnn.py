"""The BiLSTM through torch's fused kernel. On a GPU, a loop over the steps would spend its time launching kernels."""

import warnings
from collections.abc import Callable

import numpy as np
from thinc.api import Model

from .layers import Array


def run_packed(model: Model, X: Array, sizes: np.ndarray) -> tuple[Array, Callable]:
    """States for rows that are laid out step by step, with `sizes` rows in each step."""
    import torch

    xp, nH = model.ops.xp, model.get_dim("nO") // 2
    leaves = [torch.from_dlpack(array).requires_grad_() for array in (X, *map(model.get_param, "WUb"))]
    data, *params = leaves
    with torch.enable_grad(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "RNN module weights")
        weights = []
        for direction in range(2):
            # torch orders the gates input, forget, candidate, output, and its sigmoid(2z) is our (tanh(z) + 1) / 2.
            i, f, o, g = torch.cat([param[direction] for param in params]).T.chunk(4)
            W, U, b = torch.cat([2 * i, 2 * f, g, 2 * o]).split([X.shape[1], nH, 1], dim=1)
            weights += [W.contiguous(), U.contiguous(), b[:, 0].contiguous(), torch.zeros_like(b[:, 0])]
        zeros = data.new_zeros(2, int(sizes[0]), nH)
        Y = torch.lstm(data, torch.as_tensor(sizes), (zeros, zeros), weights, True, 1, 0.0, True, True)[0]

    def backprop(dY: Array) -> Array:
        dX, *gradients = torch.autograd.grad(Y, leaves, torch.from_dlpack(dY))
        for name, gradient in zip("WUb", gradients, strict=True):
            model.inc_grad(name, xp.from_dlpack(gradient.contiguous()))
        return xp.from_dlpack(dX)

    return xp.from_dlpack(Y.detach()), backprop
