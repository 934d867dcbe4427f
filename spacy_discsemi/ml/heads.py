"""The networks of the components. Each puts a body on a tok2vec; a body reads a batch's states as one array."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain

from .layers import Array, Dense, look_up, summarise, take
from .lstm import BiLSTM

FEATURE_ROWS = 256  # the ids of a layer's categorical features stay below it
CONTEXT = 256  # the most units or sentences that one run of a document-level BiLSTM reads


class Groups(NamedTuple):
    """Groups of tokens, such as units or sentences."""

    rows: np.ndarray  # the tokens of one group after another
    lengths: np.ndarray  # of each group
    features: np.ndarray  # a row of ids for each group
    runs: np.ndarray  # how many groups each document has


class LinkBatch(NamedTuple):
    dependents: np.ndarray
    heads: np.ndarray
    features: np.ndarray  # a row of ids for each link


class Arguments(NamedTuple):
    """Links between units, and the sentences in which the units begin."""

    units: Groups
    links: LinkBatch
    sentences: Groups
    sentence_of: np.ndarray


_ONE = np.zeros(1, dtype=int)
_GROUP = Groups(_ONE, _ONE + 1, _ONE[:, None], _ONE + 1)
_LINK = LinkBatch(_ONE, _ONE, _ONE[:, None])


@registry.architectures("discsemi.Segmenter.v1")
def build_segmenter(tok2vec: Model, hidden: int) -> Model:
    """(docs, rows) -> a logit for each row of `rows`, which names the tokens to the left and right of a boundary."""
    body: Model = chain(Neighbours(), Dense(hidden, relu=True), Dense(1))
    return on_tok2vec(tok2vec, body, np.zeros((1, 2), dtype=int))


@registry.architectures("discsemi.Segmenter.v2")
def build_sentence_segmenter(tok2vec: Model, hidden: int) -> Model:
    """As v1, with a second logit: that a sentence begins too."""
    body: Model = chain(Neighbours(), Dense(hidden, relu=True), Dense(2))
    return on_tok2vec(tok2vec, body, np.zeros((1, 2), dtype=int))


@registry.architectures("discsemi.Connectives.v1")
def build_connectives(tok2vec: Model, hidden: int) -> Model:
    """(docs, rows) -> a logit for each of four tags, for each word with the word before it, as in the segmenter."""
    body: Model = chain(Neighbours(), Dense(hidden, relu=True), Dense(4))
    return on_tok2vec(tok2vec, body, np.zeros((1, 2), dtype=int))


@registry.architectures("discsemi.Attacher.v1")
def build_attacher(tok2vec: Model, width: int, hidden: int, context: bool = True) -> Model:
    """(docs, (EDUs, links)) -> two logits for each link: that it is a relation, and that it continues a unit.

    `context` runs a BiLSTM over the document's EDUs.
    """
    units, scorer = GroupEncoder(width, context=context), LinkScorer(hidden, 2)
    body: Model = Model("attacher", _attach, init=_init_attacher, layers=[units, scorer])
    return on_tok2vec(tok2vec, body, (_GROUP, _LINK), units=units, scorer=scorer)


@registry.architectures("discsemi.Classifier.v1")
def build_classifier(tok2vec: Model, width: int, hidden: int, context: int) -> Model:
    """(docs, arguments) -> a logit for each link and label. `context` is the width of a BiLSTM over the sentences."""
    scorer = LinkScorer(hidden, None)
    layers = [GroupEncoder(width, context=False), GroupEncoder(context, context=True), scorer]
    body: Model = Model("classifier", _classify, init=_init_classifier, layers=layers)
    return on_tok2vec(tok2vec, body, Arguments(_GROUP, _LINK, _GROUP, _ONE), output=scorer.layers[-1])


def on_tok2vec(tok2vec: Model, body: Model, sample: object, **refs: Model) -> Model:
    refs |= {"tok2vec": tok2vec, "body": body}
    return Model("head", _forward, init=partial(_init, sample), layers=[tok2vec, body], refs={**refs})


def _init(sample: object, model: Model, X: object = None, Y: object = None) -> None:
    model.get_ref("tok2vec").initialize(X=X)
    # A listener reads the tensors of the Docs, so its width cannot be found by running it.
    width = model.get_ref("tok2vec").maybe_get_dim("nO") or model.get_ref("tok2vec").predict(X)[0].shape[1]
    model.get_ref("body").initialize(X=(model.ops.alloc2f(1, width), sample))


def _forward(
    model: Model, inputs: tuple[list[Doc], object] | list[Doc], is_train: bool
) -> tuple[Array | None, Callable]:
    docs, query = inputs if isinstance(inputs, tuple) else (inputs, None)  # `spacy debug model` gives Docs alone
    states, backprop_states = model.get_ref("tok2vec")(docs, is_train)
    X = model.ops.xp.concatenate(states)
    Y, backprop_body = (None, None) if query is None else model.get_ref("body")((X, query), is_train)

    def backprop(dY: Array) -> None:
        """A batch with nothing to learn still answers the tok2vec, which waits for all of its listeners."""
        dX = backprop_body(dY) if backprop_body else model.ops.alloc2f(*X.shape)
        backprop_states(model.ops.xp.split(dX, np.cumsum([len(doc) for doc in docs])[:-1].tolist()))

    return Y, backprop


def Neighbours() -> Model:
    """(token states, rows) -> for each row, the states of its tokens side by side."""
    return Model("neighbours", _neighbours)


def _neighbours(model: Model, inputs: tuple[Array, np.ndarray], is_train: bool) -> tuple[Array, Callable]:
    X, rows = inputs
    Y, backprop = take(model.ops, X, rows.ravel())
    return Y.reshape(len(rows), -1), lambda dY: backprop(dY.reshape(Y.shape))


def GroupEncoder(width: int, *, context: bool) -> Model:
    """(token states, groups) -> a vector for each group; with `context`, a BiLSTM over the groups adds to it."""
    layers = [Dense(width), *([BiLSTM(width)] if context else [])]
    return Model("groups", _encode_groups, init=_init_groups, layers=layers, dims={"nO": width}, params={"E": None})


def _init_groups(model: Model, X: tuple[Array, Groups], Y: object = None) -> None:
    width = model.get_dim("nO")
    model.set_param("E", model.ops.alloc2f(FEATURE_ROWS, width))
    model.layers[0].initialize(X=model.ops.alloc2f(1, 3 * X[0].shape[1]))
    for lstm in model.layers[1:]:
        lstm.initialize(X=(model.ops.alloc2f(1, width), _ONE + 1))


def _encode_groups(model: Model, inputs: tuple[Array, Groups], is_train: bool) -> tuple[Array, Callable]:
    X, groups = inputs
    summary, backprop_summary = summarise(model.ops, X, groups.rows, groups.lengths)
    projected, backprop_projected = model.layers[0](summary, is_train)
    features, backprop_features = look_up(model, "E", groups.features)
    alone = model.ops.xp.tanh(projected + features)
    Y, backprop_context = alone, None
    if len(model.layers) > 1:
        runs = [len(part) for n in groups.runs if n for part in np.array_split(np.empty(n), -(-n // CONTEXT))]
        around, backprop_context = model.layers[1]((alone, np.array(runs)), is_train)
        Y = alone + around

    def backprop(dY: Array) -> Array:
        d_sum = (dY + backprop_context(dY) if backprop_context else dY) * (1 - alone**2)
        backprop_features(d_sum)
        return backprop_summary(backprop_projected(d_sum))

    return Y, backprop


def LinkScorer(hidden: int, nO: int | None) -> Model:
    """(vectors, links) -> logits, from relu(A·dependent + B·head + features) beside (C·dependent) * (D·head)."""
    layers = [Dense(2 * hidden), Dense(2 * hidden), Dense(nO)]
    return Model("links", _score_links, init=_init_links, layers=layers, dims={"nH": hidden}, params={"E": None})


def _init_links(model: Model, X: tuple[Array, LinkBatch], Y: object = None) -> None:
    model.set_param("E", model.ops.alloc2f(FEATURE_ROWS, model.get_dim("nH")))
    for layer, sample in zip(model.layers, (X[0], X[0], model.ops.alloc2f(1, 2 * model.get_dim("nH"))), strict=True):
        layer.initialize(X=sample)


def pair_vectors(model: Model, inputs: tuple[Array, LinkBatch], is_train: bool) -> tuple[Array, Callable]:
    """The last hidden layer of a LinkScorer."""
    (X, links), xp, nH = inputs, model.ops.xp, model.get_dim("nH")
    as_dependent, backprop_as_dependent = model.layers[0](X, is_train)
    as_head, backprop_as_head = model.layers[1](X, is_train)
    D, backprop_D = take(model.ops, as_dependent, links.dependents)
    H, backprop_H = take(model.ops, as_head, links.heads)
    features, backprop_features = look_up(model, "E", links.features)
    Y = xp.empty_like(D)
    summed = xp.maximum(3 * features + D[:, :nH] + H[:, :nH], 0, out=Y[:, :nH])
    xp.multiply(0.5 * D[:, nH:], H[:, nH:], out=Y[:, nH:])

    def backprop(dY: Array) -> Array:
        d_sum, d_product = dY[:, :nH] * (summed > 0), 0.5 * dY[:, nH:]
        backprop_features(3 * d_sum)
        dX = backprop_as_dependent(backprop_D(xp.hstack([d_sum, d_product * H[:, nH:]])))
        return dX + backprop_as_head(backprop_H(xp.hstack([d_sum, d_product * D[:, nH:]])))

    return Y, backprop


def _score_links(model: Model, inputs: tuple[Array, LinkBatch], is_train: bool) -> tuple[Array, Callable]:
    vectors, backprop_vectors = pair_vectors(model, inputs, is_train)
    Y, backprop_output = model.layers[2](vectors, is_train)
    return Y, lambda dY: backprop_vectors(backprop_output(dY))


def _init_attacher(model: Model, X: object = None, Y: object = None) -> None:
    units, scorer = model.layers
    units.initialize(X=X)
    scorer.initialize(X=(model.ops.alloc2f(1, units.get_dim("nO")), _LINK))


def _attach(model: Model, inputs: tuple[Array, tuple[Groups, LinkBatch]], is_train: bool) -> tuple[Array, Callable]:
    X, (edus, links) = inputs
    units, backprop_units = model.layers[0]((X, edus), is_train)
    Y, backprop_scorer = model.layers[1]((units, links), is_train)
    return Y, lambda dY: backprop_units(backprop_scorer(dY))


def _init_classifier(model: Model, X: object = None, Y: object = None) -> None:
    units, sentences, scorer = model.layers
    units.initialize(X=X)
    sentences.initialize(X=X)
    scorer.initialize(X=(model.ops.alloc2f(1, units.get_dim("nO") + sentences.get_dim("nO")), _LINK))


def argument_vectors(model: Model, inputs: tuple[Array, Arguments], is_train: bool) -> tuple[Array, Callable]:
    """The last hidden layer of a classifier's body."""
    X, arguments = inputs
    units, backprop_units = model.layers[0]((X, arguments.units), is_train)
    sentences, backprop_sentences = model.layers[1]((X, arguments.sentences), is_train)
    context, backprop_context = take(model.ops, sentences, arguments.sentence_of)
    Y, backprop_pairs = pair_vectors(
        model.layers[2], (model.ops.xp.hstack([units, context]), arguments.links), is_train
    )

    def backprop(dY: Array) -> Array:
        d_units, d_context = model.ops.xp.split(backprop_pairs(dY), [units.shape[1]], axis=1)
        return backprop_units(d_units) + backprop_sentences(backprop_context(d_context))

    return Y, backprop


def _classify(model: Model, inputs: tuple[Array, Arguments], is_train: bool) -> tuple[Array, Callable]:
    vectors, backprop_vectors = argument_vectors(model, inputs, is_train)
    Y, backprop_output = model.layers[2].layers[2](vectors, is_train)
    return Y, lambda dY: backprop_vectors(backprop_output(dY))
