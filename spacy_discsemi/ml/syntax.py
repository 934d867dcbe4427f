"""A light reading of syntax: tags for each word, and for each a distribution over the heads in its sentence.

The network gives a row for each word: logits for the tags, logits for the distance to the head, and two vectors whose
products score a word with each possible head. A word that takes itself as its head is a root.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax
from spacy.util import registry
from thinc.api import Model, chain

from .geometry import signed_bucket
from .heads import Neighbours, on_tok2vec
from .layers import Dense

CLASSES = "X ADJ ADP ADV AUX CCONJ DET NOUN NUM PART PRON PROPN PUNCT SCONJ VERB".split()
PHRASES = "other root nsubj obj obl nmod appos advcl ccomp xcomp acl conj parataxis".split()
ROLES = [*PHRASES, *"aux cop neg mark case cc advmod".split()]
# `opens` and `closes` are the role of the largest phrase of several words that begins or ends with the word.
TAGS = {"class": CLASSES, "role": ROLES, "opens": ["none", *PHRASES], "closes": ["none", *PHRASES]}
COLUMNS = [f"{kind} {tag}" for kind, tags in TAGS.items() for tag in tags]
DISTANCES, VECTOR = 24, 48

_CUTS = np.cumsum([*map(len, TAGS.values()), DISTANCES, VECTOR])
WIDTH = int(_CUTS[-1]) + VECTOR


class Parse(NamedTuple):
    tags: np.ndarray  # a row for each word, with the probability of each of COLUMNS
    arcs: list[np.ndarray]  # for each sentence, a row for each word with the probability of each head


@registry.architectures("discsemi.Syntax.v1")
def build_syntax(tok2vec: Model, hidden: int) -> Model:
    """(docs, rows) -> a row of outputs for each row of `rows`, which names a word's token between its neighbours'."""
    body: Model = chain(Neighbours(), Dense(hidden, relu=True), Dense(WIDTH))
    return on_tok2vec(tok2vec, body, np.zeros((1, 3), dtype=int))


def decode(outputs: np.ndarray, sentences: np.ndarray) -> Parse:
    """`sentences` has each sentence's first word and the one after its last."""
    *tags, distances, dependents, heads = np.split(outputs, _CUTS, axis=1)
    arcs = [softmax(_arc_logits(distances[a:b], dependents[a:b], heads[a:b]), axis=1) for a, b in sentences.tolist()]
    return Parse(np.hstack([softmax(logits, axis=1) for logits in tags]), arcs)


def get_loss(
    tags: np.ndarray, heads: np.ndarray, sentences: np.ndarray, outputs: np.ndarray
) -> tuple[float, np.ndarray]:
    """Cross-entropy and its gradient. `tags` has a column for each kind, `heads` has words, and -1 is unknown."""
    gradient = np.zeros_like(outputs)
    *tag_logits, distances, as_dependent, as_head = np.split(outputs, _CUTS, axis=1)
    *d_tags, d_distances, d_dependent, d_head = np.split(gradient, _CUTS, axis=1)
    total = 0.0
    for logits, d_logits, answers in zip(tag_logits, d_tags, tags.T, strict=True):
        loss, d_logits[:] = _cross_entropy(logits, answers)
        total += loss
    for first, end in sentences.tolist():
        words = slice(first, end)
        logits = _arc_logits(distances[words], as_dependent[words], as_head[words])
        loss, d_arcs = _cross_entropy(logits, heads[words] - first)
        total += loss
        d_dependent[words], d_head[words] = d_arcs @ as_head[words], d_arcs.T @ as_dependent[words]
        np.add.at(d_distances[words], _distances(end - first), d_arcs)
    return total, gradient


def _cross_entropy(logits: np.ndarray, answers: np.ndarray) -> tuple[float, np.ndarray]:
    """A row whose answer is no column teaches nothing."""
    truth = answers[:, None] == np.arange(logits.shape[1])
    scores = log_softmax(logits, axis=1)
    return -float(scores[truth].sum()), np.exp(scores) * truth.any(axis=1, keepdims=True) - truth


def _arc_logits(distances: np.ndarray, dependents: np.ndarray, heads: np.ndarray) -> np.ndarray:
    return dependents @ heads.T + distances[_distances(len(heads))]


@cache
def _distances(length: int) -> tuple[np.ndarray, np.ndarray]:
    """An index that picks, for each word and head of a sentence, the word's logit for that distance."""
    words = np.arange(length)
    return words[:, None], signed_bucket(words - words[:, None])[1].astype("int8")
