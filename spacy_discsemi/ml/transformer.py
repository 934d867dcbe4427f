"""The lower layers of a public transformer, frozen, as a source of word vectors. Needs the extra `transformers`."""

import hashlib
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import PipelineError
from ..files import replacing
from .encoder import Passage
from .layers import Array

FILES = ("config.json", "tokenizer.json", "model.safetensors")
WINDOW = 320  # about how many word pieces are read together
LIMIT = 510  # the most that fit between the two special pieces
CLIP = 4.0  # a few dimensions of RoBERTa's states are huge; this many deviations bound them


class Pieces(NamedTuple):
    """Windows of word pieces, one after another."""

    ids: np.ndarray
    words: np.ndarray  # the word that each piece belongs to, or -1
    lengths: np.ndarray  # of the windows


class FrozenTransformer:
    """Passage -> the mean state of each word's pieces. It runs on a GPU if torch finds one."""

    def __init__(self, name: str, layers: int, digest: str | None, cache: str | None = None) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise PipelineError(
                f"This pipeline runs the transformer {name}, which needs the extra 'transformers'. "
                'In a clone of spacy-discsemi, run: pip install ".[transformers]"'
            )
        self.name, self.layers, self.digest, self.cache = name, layers, digest, cache

    def __call__(self, passage: Passage) -> np.ndarray:
        return self.vectors(self.pieces(passage), len(passage.forms))

    def vectors(self, pieces: Pieces, count: int) -> np.ndarray:
        key = hashlib.sha256(f"{self.name} {self.layers}".encode() + b"".join(map(np.ndarray.tobytes, pieces)))
        path = Path(self.cache, key.hexdigest() + ".npy") if self.cache else None
        if path and path.exists():
            return np.load(path).astype("float32")
        states = self.states(pieces, count).half().cpu().numpy()
        if path:
            with replacing(path) as scratch:
                np.save(scratch, states)
        return states.astype("float32")

    def pieces(self, passage: Passage, *, window: int = WINDOW) -> Pieces:
        """The passage in windows of whole sentences. Sentences in capitals are read in lower case."""
        tokenizer = _tokenizer(self.name, self.digest)
        sentences = list(pairwise([*np.flatnonzero(passage.opens_sentence).tolist(), len(passage.forms)]))
        gaps = np.where(passage.opens_block, "\n", np.where(passage.spaced, " ", "")).tolist()
        texts, word_ends = [], []
        for first, end in sentences:
            forms = [form.replace("“", '"').replace("”", '"') for form in passage.forms[first:end]]
            if "".join(forms).isupper():
                forms = [form.lower() if i else form.capitalize() for i, form in enumerate(forms)]
            parts = [gap + form for gap, form in zip(gaps[first:end], forms, strict=True)]
            texts.append("".join(parts))
            word_ends.append(np.cumsum([len(part) for part in parts]))
        windows: list[tuple[list[int], list[int]]] = []
        for (first, _), ends, text in zip(sentences, word_ends, texts, strict=True):
            encoding = tokenizer.encode(text, add_special_tokens=False)
            words = [first + int(ends.searchsorted(b)) if text[a:b].strip() else -1 for a, b in encoding.offsets]
            for at in range(0, len(words), LIMIT):
                if not windows or len(windows[-1][0]) + len(words) > window:
                    windows.append(([], []))
                windows[-1][0].extend(encoding.ids[at : at + LIMIT])
                windows[-1][1].extend(words[at : at + LIMIT])
        opening, closing = tokenizer.encode("").ids
        return Pieces(
            np.array([piece for ids, _ in windows for piece in (opening, *ids, closing)], dtype="int32"),
            np.array([word for _, words in windows for word in (-1, *words, -1)], dtype="int32"),
            np.array([len(ids) + 2 for ids, _ in windows], dtype="int32"),
        )

    def states(self, pieces: Pieces, count: int) -> Array:
        """A torch tensor with a row for each of `count` words. A word that shares a piece gets the next word's row."""
        import torch

        model = _model(self.name, self.layers, self.digest)
        device = model.device
        totals = torch.zeros(count + 1, model.config.hidden_size, device=device)
        starts = pieces.lengths.cumsum() - pieces.lengths
        # A GPU wants many windows at once; a CPU gains nothing from it, and would pay for the padding.
        step = 1 if device.type == "cpu" else 256
        with torch.no_grad():
            for at in range(0, len(starts), step):
                lengths = pieces.lengths[at : at + step, None]
                real = np.arange(lengths.max()) < lengths
                rows = (starts[at : at + step, None] + np.arange(lengths.max())) * real
                ids = torch.as_tensor(np.where(real, pieces.ids[rows], model.config.pad_token_id), device=device)
                hidden = model(ids.long(), attention_mask=torch.as_tensor(real, device=device)).last_hidden_state
                words = torch.as_tensor(np.where(real, pieces.words[rows] + 1, 0).ravel(), device=device)
                totals.index_add_(0, words, hidden.flatten(0, 1).float())
            sizes = np.bincount(pieces.words + 1, minlength=count + 1)[1:]
            filled = np.flatnonzero(sizes)
            nearest = filled[np.minimum(filled.searchsorted(np.arange(count)), len(filled) - 1)]
            rows = totals[1:][torch.as_tensor(nearest, device=device)]
            scale = rows.abs().mean(dim=1, keepdim=True)
            return (rows / scale).clamp(-CLIP, CLIP)


def digest_of(folder: Path) -> str:
    total = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


@cache
def _folder(name: str, digest: str | None) -> Path:
    """The model's files: a local folder, or a download that is kept in Hugging Face's cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if Path(name).is_dir():
            folder = Path(name)
        else:
            cached = [try_to_load_from_cache(name, file) for file in FILES]
            whole = all(isinstance(path, str) for path in cached)
            paths = cached if whole else [hf_hub_download(name, file) for file in FILES]
            folder = Path(str(paths[0])).parent
        found = digest_of(folder)
    except Exception as error:
        raise PipelineError(f"The transformer {name} cannot be fetched. It needs the network once. {error}") from error
    if digest and found != digest:
        raise PipelineError(
            f"The files of {name} in {folder} are not the ones that this pipeline was trained on (digest {found}, "
            f"not {digest}). Delete that folder to download them again."
        )
    return folder


@cache
def _tokenizer(name: str, digest: str | None) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_folder(name, digest) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "<s>" in a user's text is text
    return tokenizer


@cache
def _model(name: str, layers: int, digest: str | None) -> Any:
    import torch
    from transformers import AutoModel, logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would list the upper layers that are left out
    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(
            _folder(name, digest),
            num_hidden_layers=layers,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
        )
    finally:
        logging.set_verbosity(verbosity)
    if torch.cuda.is_available():
        return model.to("cuda", torch.bfloat16).eval()
    return model.to(torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32).eval()
