"""The layers of a RoBERTa or BERT, with low-rank updates (Hu et al. 2022). Needs the extra `transformers`.

They are written out here so that all windows of a text share each product without padding, and so that a pipeline
holds its updates itself and never changes the public weights.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from thinc.api import Model

from ..errors import PipelineError
from .checkpoints import Checkpoint, folder_of
from .encoder import Sentences
from .transformer import FrozenTransformer, Pieces, precision

if TYPE_CHECKING:
    import torch
    from torch import Tensor

MATRICES = ("attention.self", "attention.output.dense", "intermediate.dense", "output.dense")
PACE = 0.25  # the updates' parameters are scaled by this, so they move more slowly than the rest of a pipeline
DROPOUT = 0.1

Update = tuple["Tensor", "Tensor"]  # whose product is added to a matrix


class Network(NamedTuple):
    config: dict[str, Any]
    weights: dict[str, "Tensor"]

    def embed(self, pieces: Pieces) -> "Tensor":
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        positions = np.concatenate([first + np.arange(length) for length in pieces.lengths])
        X = self.weights["embeddings.word_embeddings.weight"][pieces.ids.astype(int)]
        X = X + self.weights["embeddings.position_embeddings.weight"][positions]
        return self._norm(X + self.weights["embeddings.token_type_embeddings.weight"][0], "embeddings.")

    def layer(
        self, number: int, X: "Tensor", lengths: np.ndarray, updates: Sequence[Update], dropout: float
    ) -> "Tensor":
        """`updates` has one for each of MATRICES, or none."""
        import torch
        from torch.nn import functional

        prefix = f"encoder.layer.{number}."

        def dense(matrix: int, X: "Tensor") -> "Tensor":
            name = prefix + MATRICES[matrix]
            Y = functional.linear(X, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
            return torch.addmm(Y, X @ updates[matrix][0], updates[matrix][1]) if updates else Y

        attended = torch.cat([self._attend(window) for window in dense(0, X).split(lengths.tolist())])
        X = self._norm(X + functional.dropout(dense(1, attended), dropout), f"{prefix}attention.output.")
        return self._norm(X + functional.dropout(dense(3, functional.gelu(dense(2, X))), dropout), f"{prefix}output.")

    def _attend(self, window: "Tensor") -> "Tensor":
        queries, keys, values = window.view(len(window), 3, self.config["num_attention_heads"], -1).permute(1, 2, 0, 3)
        shares = ((queries * queries.shape[2] ** -0.5) @ keys.transpose(1, 2)).softmax(dim=2)
        return (shares @ values).transpose(0, 1).flatten(1)

    def _norm(self, X: "Tensor", prefix: str) -> "Tensor":
        from torch.nn import functional

        scale, shift = (self.weights[f"{prefix}LayerNorm.{name}"] for name in ("weight", "bias"))
        return functional.layer_norm(X, scale.shape, scale, shift, self.config["layer_norm_eps"])


@cache
def read_config(checkpoint: Checkpoint) -> dict[str, Any]:
    config = json.loads((folder_of(checkpoint) / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in ("roberta", "xlm-roberta", "bert") or config.get("hidden_act") != "gelu":
        raise PipelineError(f"{checkpoint.name} is no RoBERTa, XLM-RoBERTa or BERT. Use discsemi.FrozenTransformer.v1.")
    return config


@cache
def load_network(checkpoint: Checkpoint, layers: int, device: "torch.device") -> Network:
    """The embeddings and the lowest layers, with each layer's query, key and value matrices as one."""
    import torch
    from safetensors import safe_open

    config, weights = read_config(checkpoint), {}
    if layers > config["num_hidden_layers"]:
        raise PipelineError(f"{checkpoint.name} has {config['num_hidden_layers']} layers, not {layers}.")
    wanted = ("embeddings.", *(f"encoder.layer.{number}." for number in range(layers)))
    with safe_open(folder_of(checkpoint) / "model.safetensors", "pt") as file:
        for key in file.keys():  # noqa: SIM118  (it is no dict)
            name = key.removeprefix("roberta.").removeprefix("bert.")
            if name.startswith(wanted):
                name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
                weights[name] = file.get_tensor(key).to(device, precision(device))
    for prefix in (f"encoder.layer.{number}.attention.self" for number in range(layers)):
        for kind in ("weight", "bias"):
            parts = [weights.pop(f"{prefix}.{part}.{kind}") for part in ("query", "key", "value")]
            weights[f"{prefix}.{kind}"] = torch.cat(parts)
    return Network(config, weights)


class LowerLayers(FrozenTransformer):
    """The lowest `layers` of a network that is loaded to a `height`."""

    def __init__(self, checkpoint: Checkpoint, layers: int, height: int, cache: str | None = None) -> None:
        super().__init__(checkpoint, layers, cache)
        self.height = height

    @property
    def network(self) -> Network:
        return load_network(self.checkpoint, self.height, self.device)

    def run(self, pieces: Pieces) -> "Tensor":
        X = self.network.embed(pieces)
        for number in range(self.layers):
            X = self.network.layer(number, X, pieces.lengths, (), 0.0)
        return X


def UpperLayers(lower: LowerLayers, rank: int) -> Model:
    """Sentences -> a vector for each word, from the layers above `lower` with updates of that rank."""
    names = [f"{side}{number}.{matrix}" for number in _tuned(lower) for matrix in MATRICES for side in "AB"]
    attrs = {"lower": lower, "rank": rank}
    return Model("upper_layers", forward, init=init, params=dict.fromkeys(names), attrs=attrs)


def _tuned(lower: LowerLayers) -> range:
    return range(lower.layers, lower.height)


def init(model: Model, X: object = None, Y: object = None) -> None:
    lower, rank = model.attrs["lower"], model.attrs["rank"]
    width, inner = (read_config(lower.checkpoint)[key] for key in ("hidden_size", "intermediate_size"))
    shapes = ((width, 3 * width), (width, width), (width, inner), (inner, width))
    for number in _tuned(lower):
        for matrix, (nI, nO) in zip(MATRICES, shapes, strict=True):
            start = np.random.normal(0, nI**-0.5 / PACE, (nI, rank))
            model.set_param(f"A{number}.{matrix}", model.ops.xp.asarray(start, "float32"))
            model.set_param(f"B{number}.{matrix}", model.ops.alloc2f(rank, nO))


def forward(model: Model, sentences: Sentences, is_train: bool) -> tuple[np.ndarray, Callable]:
    import torch

    lower: LowerLayers = model.attrs["lower"]
    if not sentences.forms:
        return np.zeros((0, read_config(lower.checkpoint)["hidden_size"]), dtype="float32"), lambda dY: None
    pieces = lower.pieces(sentences)
    X = lower.states(pieces)
    params = {name: torch.tensor(model.ops.to_numpy(model.get_param(name))) for name in model.param_names}
    with torch.set_grad_enabled(is_train):
        scaled = {name: (PACE * param.requires_grad_(is_train)).to(X) for name, param in params.items()}
        for number in _tuned(lower):
            updates = [(scaled[f"A{number}.{matrix}"], scaled[f"B{number}.{matrix}"]) for matrix in MATRICES]
            X = lower.network.layer(number, X, pieces.lengths, updates, DROPOUT * is_train)
        Y = lower.pool(X, pieces, len(sentences.forms))

    def backprop(dY: np.ndarray) -> None:
        gradients = torch.autograd.grad(Y, list(params.values()), torch.tensor(model.ops.to_numpy(dY)).to(Y))
        for name, gradient in zip(params, gradients, strict=True):
            model.inc_grad(name, model.ops.xp.asarray(gradient.numpy()))

    return Y.detach().cpu().numpy(), backprop
