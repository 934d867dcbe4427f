"""A transformer's input embeddings as word vectors, for the languages that the bundled table lacks."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from .checkpoints import Checkpoint, folder_of
from .transformer import load_tokenizer

if TYPE_CHECKING:
    from torch import Tensor

COMMON = 20_000  # pieces, whose mean is taken from every piece


@lru_cache(maxsize=50_000)
def embedding_of(checkpoint: Checkpoint, word: str) -> np.ndarray:
    """The sum of the vectors of the word's pieces, scaled to unit variance."""
    table, mean = _table(checkpoint)
    pieces = load_tokenizer(checkpoint).encode(word.lower(), add_special_tokens=False).ids
    total = (table[pieces] - mean).sum(dim=0).numpy()
    return total * np.float32((len(total) / max(float(total @ total), 1.0)) ** 0.5)


@cache
def _table(checkpoint: Checkpoint) -> tuple["Tensor", "Tensor"]:
    from safetensors import safe_open

    with safe_open(folder_of(checkpoint) / "model.safetensors", "pt") as file:
        (name,) = (key for key in file.keys() if key.endswith("word_embeddings.weight"))  # noqa: SIM118  (no dict)
        table = file.get_tensor(name)
    return table, table[:COMMON].mean(dim=0)
