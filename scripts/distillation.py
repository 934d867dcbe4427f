"""Training a pipeline on millions of words, beside regression onto a transformer's and a teacher's states.

`spacy train` takes one corpus and rebuilds every example in every epoch. Here a batch of any source is turned into
arrays once, and each step runs the shared encoder and the bodies of the components that the batch can teach.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, Model, NumpyOps, set_dropout_rate

from spacy_discsemi.layout import Outline, ruled_outline
from spacy_discsemi.ml.encoder import Words
from spacy_discsemi.ml.layers import Array, Dense, indices
from spacy_discsemi.ml.transformer import FrozenTransformer, precision
from spacy_discsemi.pipeline.base import DiscoursePipe, Loss
from spacy_discsemi.pipeline.coherence import CliqueData, CoherenceScorer, clique_data
from spacy_discsemi.pipeline.encoder import read_batch, read_sentences

WARM_UP = 0.04  # the share of the steps over which the rate rises; it then falls to zero
REGRESSION = 10.0  # the weight of a mean squared error beside the components' losses for ten tokens
TEMPERATURE = 1.3  # a teacher is about this much surer than it should be
HIDDEN_CASE = 0.25  # as a rate of dropout


class MixedPrecisionOps(NumpyOps):
    """Large products in bfloat16, through torch. Where the processor has that type, they take a third of the time."""

    def product(self, X: np.ndarray, W: np.ndarray) -> np.ndarray:
        import torch

        dtype = precision(torch.device("cpu"))
        if min(*X.shape[-2:], W.shape[-1]) < 96 or dtype == torch.float32:
            return X @ W
        return (torch.from_numpy(X).to(dtype) @ torch.from_numpy(W).to(dtype)).float().numpy()


@dataclass
class Batch:
    words: Words  # with a vector for each distinct word
    distinct: np.ndarray  # each word's row of those vectors
    rows: np.ndarray  # each word's token
    tokens: int
    queries: dict[str, Any]  # by component: its query and loss, or its material
    targets: dict[str, Callable[[], np.ndarray]]  # to be predicted, a row a word
    dropout: float = 0.0


def prepare(
    nlp: Language, docs: Sequence[Doc], transformer: FrozenTransformer | None = None, *, raw: bool = False
) -> Batch:
    """A batch of Docs that have words, are in `nlp`'s tokens, and carry their gold or silver.

    Only `raw` batches teach coherence: they have many documents, and are too many to be learned by heart.
    """
    outlines = [ruled_outline(doc) for doc in docs]
    *starts, tokens = np.cumsum([0, *map(len, docs)]).tolist()
    encoder: Any = nlp.get_pipe("tok2vec")
    words = read_batch(outlines, encoder.model.attrs["frozen"], HIDDEN_CASE)
    _, firsts, distinct = np.unique(words.lexical[:, 0], return_index=True, return_inverse=True)
    queries: dict[str, Any] = {}
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, CoherenceScorer):
            queries[name] = clique_data(docs, starts) if raw else None
        elif isinstance(pipe, DiscoursePipe):
            queries[name] = pipe.query_and_loss([Example(doc, doc) for doc in docs], starts)
    rows = np.concatenate([start + layout.tokens for start, layout in zip(starts, outlines, strict=True)])
    targets = {"transformer": _cached_vectors(transformer, outlines)} if transformer else {}
    words = words._replace(vectors=words.vectors[firsts].astype("float16"))
    return Batch(words, distinct, rows, tokens, queries, targets)


def _cached_vectors(transformer: FrozenTransformer, outlines: Sequence[Outline]) -> Callable[[], np.ndarray]:
    """There are too many to hold, so each step reads its own from the transformer's cache."""
    documents = [(transformer.pieces(read_sentences(layout)), len(layout.tokens)) for layout in outlines]
    return lambda: np.concatenate([transformer.vectors(*document) for document in documents])


def with_teacher(batch: Batch, teacher: Language, states: np.ndarray) -> Batch:
    """The batch with the teacher's states as targets, and its probabilities in place of the Docs' answers."""
    pipes: dict[str, Any] = dict(teacher.components)
    ops, queries = pipes["tok2vec"].model.ops, dict(batch.queries)
    X = ops.alloc2f(batch.tokens, states.shape[1])
    X[indices(ops, batch.rows)] = ops.xp.asarray(states)
    for name, query_and_loss in batch.queries.items():
        if query_and_loss and name in pipes:
            query, get_loss = query_and_loss
            logits = ops.to_numpy(pipes[name].model.get_ref("body").predict((X, query)))
            queries[name] = query, partial(_softened, get_loss, get_loss(logits / TEMPERATURE)[1].astype("float16"))
    scale = np.float32(1 / float(X.std()))
    return replace(batch, queries=queries, targets=batch.targets | {"teacher": lambda: scale * states})


def _softened(get_loss: Loss, teachers: np.ndarray, logits: np.ndarray) -> tuple[float, np.ndarray]:
    """A gradient is the probabilities less the answers, so in the difference of two the answers cancel."""
    loss, gradient = get_loss(logits)
    return loss - float((teachers * logits).sum()), gradient - teachers


def train(nlp: Language, batches: Iterable[Batch], *, steps: int, rate: float) -> Iterator[dict[str, float]]:
    """Update the pipeline in place, and yield each step's losses."""
    pipes: dict[str, Any] = dict(nlp.pipeline)
    network = pipes["tok2vec"].model.layers[0]
    bodies = {name: pipe.model.get_ref("body") for name, pipe in pipes.items() if isinstance(pipe, DiscoursePipe)}
    ops, optimizer = network.ops, Adam(rate, beta2=0.99, L2=0.02, grad_clip=0.0, use_averages=False)
    regressors: dict[str, Model] = {}
    for step, batch in enumerate(batches):
        for model in (network, *bodies.values()):
            set_dropout_rate(model, batch.dropout)
        losses, taught = {}, [network]
        vectors = ops.xp.asarray(batch.words.vectors).astype("float32")[indices(ops, batch.distinct)]
        states, backprop_network = network.begin_update(batch.words._replace(vectors=vectors))
        X, dX = ops.xp.zeros((2, batch.tokens, states.shape[1]), dtype="float32")
        rows = indices(ops, batch.rows)
        X[rows] = states
        for name, query_and_loss in batch.queries.items():
            if (
                query_and_loss := pipes[name].clique_query(query_and_loss)
                if isinstance(query_and_loss, CliqueData)
                else query_and_loss
            ):
                logits, backprop = bodies[name].begin_update((X, query_and_loss[0]))
                loss, d_logits = query_and_loss[1](ops.to_numpy(logits))
                dX += backprop(ops.asarray2f(d_logits * (10 / batch.tokens)))
                losses[name] = loss * 10 / batch.tokens
                taught.append(bodies[name])
        d_states = dX[rows]
        for name, get_targets in batch.targets.items():
            targets = ops.xp.asarray(get_targets())
            if name not in regressors:
                regressors[name] = Dense(targets.shape[1]).initialize(X=states)
            losses[name], d_regression = regress(regressors[name], states, targets)
            d_states += d_regression
            taught.append(regressors[name])
        backprop_network(d_states)
        optimizer.learn_rate = rate * min((step + 1) / (WARM_UP * steps + 1), (steps - step) / ((1 - WARM_UP) * steps))
        for model in taught:
            model.finish_update(optimizer)
        yield losses


def regress(regressor: Model, states: Array, targets: Array) -> tuple[float, Array]:
    """The weighted squared error against the targets, and its gradient for the states."""
    guesses, backprop = regressor.begin_update(states)
    errors = guesses - targets
    loss = REGRESSION * float(errors.ravel() @ errors.ravel()) / errors.size
    errors *= 2 * REGRESSION / errors.size
    return loss, backprop(errors)
