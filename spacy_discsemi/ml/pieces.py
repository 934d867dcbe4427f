"""Frozen word-piece vectors. A table ships with the package and never changes, so pipelines name it and share it."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from ..errors import PipelineError
from .encoder import Sentences

_FOLDER = Path(__file__).parents[1] / "models"


@cache
def load_table(name: str) -> tuple[Tokenizer, np.ndarray]:
    """A name such as "minilm-100" takes the first 100 columns, the largest principal components, of the table."""
    family, _, width = name.partition("-")
    if family != "minilm" or not width.isdecimal() or not 0 < int(width) <= 192:
        raise PipelineError(f"There are no word-piece vectors {name!r}. Use minilm-N, with N up to 192, or null.")
    with np.load(_FOLDER / "minilm-192.npz") as table:
        vocabulary = {piece: row for row, piece in enumerate(table["pieces"].tolist())}
        tokenizer = Tokenizer(WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = BertNormalizer(lowercase=True), BertPreTokenizer()
        return tokenizer, table["vectors"][:, : int(width)]


@lru_cache(maxsize=50_000)
def word_vector(name: str, word: str) -> np.ndarray:
    """The sum of the vectors of the word's pieces, scaled to unit variance."""
    tokenizer, vectors = load_table(name)
    whole = tokenizer.token_to_id(word.lower()) if word.isascii() and word.isalpha() else None  # most are one piece
    total = vectors[tokenizer.encode(word).ids if whole is None else [whole]].sum(axis=0, dtype="float32")
    return total * np.float32((len(total) / max(float(total @ total), 1.0)) ** 0.5)


def piece_vectors(name: str | None, sentences: Sentences) -> np.ndarray:
    if name is None:
        return np.zeros((len(sentences.forms), 0), dtype="float32")
    rows = [word_vector(name, form) for form in sentences.forms]
    return np.array(rows, dtype="float32").reshape(len(rows), load_table(name)[1].shape[1])
