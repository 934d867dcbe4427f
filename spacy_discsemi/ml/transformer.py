"""The lower layers of a public transformer, frozen, as a source of word vectors. Needs the extra `transformers`."""

import hashlib
import json
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from thinc.api import get_torch_default_device
from tokenizers import Regex, Tokenizer, pre_tokenizers

from ..errors import PipelineError
from ..files import replacing
from .checkpoints import Checkpoint, folder_of
from .encoder import Sentences

if TYPE_CHECKING:
    import torch
    from torch import Tensor

WINDOW = 320  # about how many word pieces are read together
LIMIT = 510  # the most that fit between the two special pieces
CLIP = 4.0  # a few dimensions of RoBERTa's states are huge; this many deviations bound them


def has_transformers() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


class Pieces(NamedTuple):
    """Windows of word pieces, one after another."""

    ids: np.ndarray
    words: np.ndarray  # the word that each piece belongs to, or -1
    lengths: np.ndarray  # of the windows


class FrozenTransformer:
    """Sentences -> the mean state of each word's pieces. It runs on a GPU if spaCy was told to use one."""

    def __init__(self, checkpoint: Checkpoint, layers: int, cache: str | None = None) -> None:
        if not has_transformers():
            raise PipelineError(
                f"This pipeline runs the transformer {checkpoint.name}, which needs the extra 'transformers'. "
                'In a clone of spacy-discsemi, run: pip install ".[transformers]"'
            )
        self.checkpoint, self.layers, self.cache = checkpoint, layers, cache
        self.device = get_torch_default_device()

    def __call__(self, sentences: Sentences) -> np.ndarray:
        if not sentences.forms:
            config = json.loads((folder_of(self.checkpoint) / "config.json").read_text(encoding="utf-8"))
            return np.zeros((0, config.get("hidden_size") or config["dim"]), dtype="float32")
        return self.vectors(self.pieces(sentences), len(sentences.forms))

    def vectors(self, pieces: Pieces, count: int) -> np.ndarray:
        return self.pool(self.states(pieces), pieces, count).cpu().numpy()

    def pieces(self, sentences: Sentences) -> Pieces:
        """The text in windows of whole sentences. Sentences in capitals are read in lower case."""
        tokenizer = load_tokenizer(self.checkpoint)
        bounds = list(pairwise([*np.flatnonzero(sentences.opens_sentence).tolist(), len(sentences.forms)]))
        gaps = np.where(sentences.opens_block, "\n", np.where(sentences.spaced, " ", "")).tolist()
        texts, word_ends = [], []
        for first, end in bounds:
            forms = [form.replace("“", '"').replace("”", '"') for form in sentences.forms[first:end]]
            if "".join(forms).isupper():
                forms = [form.lower() if i else form.capitalize() for i, form in enumerate(forms)]
            parts = [gap + form for gap, form in zip(gaps[first:end], forms, strict=True)]
            texts.append("".join(parts))
            word_ends.append(np.cumsum([len(part) for part in parts]))
        windows: list[tuple[list[int], list[int]]] = []
        for (first, _), ends, text in zip(bounds, word_ends, texts, strict=True):
            encoding = tokenizer.encode(text, add_special_tokens=False)
            words = [first + int(ends.searchsorted(b)) if text[a:b].strip() else -1 for a, b in encoding.offsets]
            for at in range(0, len(words), LIMIT):
                if not windows or len(windows[-1][0]) + len(words) > WINDOW:
                    windows.append(([], []))
                windows[-1][0].extend(encoding.ids[at : at + LIMIT])
                windows[-1][1].extend(words[at : at + LIMIT])
        opening, closing = tokenizer.encode("").ids
        return Pieces(
            np.array([piece for ids, _ in windows for piece in (opening, *ids, closing)], dtype="int32"),
            np.array([word for _, words in windows for word in (-1, *words, -1)], dtype="int32"),
            np.array([len(ids) + 2 for ids, _ in windows], dtype="int32"),
        )

    def states(self, pieces: Pieces) -> "Tensor":
        """A row for each piece, from the cache if it is there."""
        import torch
        from safetensors.torch import load_file, save_file

        source = f"{self.checkpoint} {self.layers}".encode() + pieces.ids.tobytes()
        path = Path(self.cache, hashlib.sha256(source).hexdigest() + ".safetensors") if self.cache else None
        if path and path.exists():
            return load_file(path)["states"].to(self.device, precision(self.device))
        with torch.no_grad():
            states = self.run(pieces)
        if path:
            with replacing(path) as scratch:
                save_file({"states": states}, scratch)
        return states

    def run(self, pieces: Pieces) -> "Tensor":
        import torch

        model = _model(self.checkpoint, self.layers, self.device)
        windows = torch.as_tensor(pieces.ids, device=self.device).long().split(pieces.lengths.tolist())
        return torch.cat([model(ids[None]).last_hidden_state[0] for ids in windows])

    def pool(self, states: "Tensor", pieces: Pieces, count: int) -> "Tensor":
        """A row for each of `count` words, of a mean size of one. A word that shares a piece gets the next word's."""
        import torch

        totals = torch.zeros(count + 1, states.shape[1], device=self.device)
        totals = totals.index_add(0, torch.as_tensor(pieces.words + 1, device=self.device), states.float())
        filled = np.flatnonzero(np.bincount(pieces.words + 1, minlength=count + 1)[1:])
        nearest = filled[np.minimum(filled.searchsorted(np.arange(count)), len(filled) - 1)]
        rows = totals.index_select(0, torch.as_tensor(nearest + 1, device=self.device))
        return (rows / rows.abs().mean(dim=1, keepdim=True)).clamp(-CLIP, CLIP)


def precision(device: "torch.device") -> "torch.dtype":
    """bfloat16 where the processor has it, which is about three times as fast."""
    import torch

    return torch.bfloat16 if device.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32


@cache
def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder_of(checkpoint) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "<s>" in a user's text is text
    # A Chinese relative clause ends in this particle, which some pieces would join to the noun after it.
    particle = pre_tokenizers.Split(Regex("(?<!目)的(?![确士])"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, particle])
    return tokenizer


@cache
def _model(checkpoint: Checkpoint, layers: int, device: "torch.device") -> "torch.nn.Module":
    from transformers import AutoModel, logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would list the upper layers that are left out
    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(
            folder_of(checkpoint),
            num_hidden_layers=layers,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
        )
    finally:
        logging.set_verbosity(verbosity)
    return model.to(device, precision(device)).eval()
