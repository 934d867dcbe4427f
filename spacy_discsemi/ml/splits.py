"""The network that scores where a span of EDUs splits in two, and the attacher that has it beside the link scorer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy.util import registry
from thinc.api import Model

from .heads import FEATURE_ROWS, GroupEncoder, Groups, LinkBatch, LinkScorer, on_tok2vec
from .layers import Array, Dense, look_up, take

LEFT, RIGHT, FLAT = KINDS = range(3)  # which half holds the head; FLAT is LEFT for a further member of a list
SALIENCE = 3.0  # bounds the logarithm of an EDU's weight in a mean


class Splits(NamedTuple):
    """Spans of EDUs, each cut in two: `first` to `middle`, and `middle` to `end`."""

    first: np.ndarray
    middle: np.ndarray
    end: np.ndarray
    features: np.ndarray  # a row of ids for each split


class Tables(NamedTuple):
    """What a split looks up for its edges. Sums run over the EDUs before each position, and end with their weights."""

    as_first: Array
    before_middle: Array
    as_middle: Array
    as_last: Array
    left_sums: Array
    right_sums: Array


@registry.architectures("discsemi.Attacher.v2")
def build_span_attacher(tok2vec: Model, width: int, hidden: int) -> Model:
    """(docs, (EDUs, links, splits)) -> a column of logits: two for each link, as in v1, then three for each split."""
    units, scorer, splitter = GroupEncoder(width, context=True), LinkScorer(hidden, 2), SplitScorer(hidden)
    body: Model = Model("span_attacher", _attach, init=_init_attacher, layers=[units, scorer, splitter])
    return on_tok2vec(tok2vec, body, None, units=units, scorer=scorer, splitter=splitter)


def _init_attacher(model: Model, X: object = None, Y: object = None) -> None:
    units, *scorers = model.layers
    units.initialize(X=X)
    for scorer in scorers:
        scorer.initialize(X=(model.ops.alloc2f(1, units.get_dim("nO")), None))


def _attach(
    model: Model, inputs: tuple[Array, tuple[Groups, LinkBatch, Splits]], is_train: bool
) -> tuple[Array, Callable]:
    X, (edus, links, splits) = inputs
    units, backprop_units = model.layers[0]((X, edus), is_train)
    link_logits, backprop_links = model.layers[1]((units, links), is_train)
    split_logits, backprop_splits = model.layers[2]((units, splits), is_train)

    def backprop(dY: Array) -> Array:
        d_links, d_splits = dY[: link_logits.size].reshape(-1, 2), dY[link_logits.size :].reshape(-1, len(KINDS))
        return backprop_units(backprop_links(d_links) + backprop_splits(d_splits))

    return model.ops.xp.concatenate([link_logits.ravel(), split_logits.ravel()])[:, None], backprop


def SplitScorer(hidden: int) -> Model:
    """(EDU vectors, splits) -> a logit for each split and kind.

    One hidden layer reads the four EDUs at the halves' edges, each half's mean under a learned salience, and three
    products: of the two means, of the halves' first EDUs, and of the two EDUs at the cut.
    """
    paired = hidden // 2  # the width of each product
    widths = [hidden + paired, hidden + paired, hidden + 2 * paired, hidden, hidden + paired, hidden + paired, 1]
    layers = [Dense(sum(widths)), Dense(hidden), Dense(len(KINDS))]
    attrs = {"cuts": np.cumsum(widths)[:-1].tolist()}
    return Model("splits", forward, init=init, layers=layers, dims={"nH": hidden}, params={"E": None}, attrs=attrs)


def init(model: Model, X: tuple[Array, object], Y: object = None) -> None:
    hidden = model.get_dim("nH")
    model.set_param("E", model.ops.alloc2f(FEATURE_ROWS, hidden))
    for layer, width in zip(model.layers, (X[0].shape[1], 3 * (hidden // 2), hidden), strict=True):
        layer.initialize(X=model.ops.alloc2f(1, width))


def forward(model: Model, inputs: tuple[Array, Splits], is_train: bool) -> tuple[Array, Callable]:
    tables, backprop_tables = make_tables(model, inputs[0], is_train)
    Y, backprop_scores = score_splits(model, tables, inputs[1], is_train)
    return Y, lambda dY: backprop_tables(backprop_scores(dY))


def make_tables(model: Model, X: Array, is_train: bool) -> tuple[Tables, Callable[[Tables], Array]]:
    """The work that is done once for each EDU."""
    xp = model.ops.xp
    projected, backprop_projected = model.layers[0](X, is_train)
    *edges, left, right, salience = xp.split(projected, model.attrs["cuts"], axis=1)
    squashed = xp.tanh(salience)
    weights = xp.exp(SALIENCE * squashed)
    halves = [xp.hstack([half, xp.ones_like(weights)]) for half in (left, right)]
    # A difference of two long sums needs double precision.
    sums = [xp.pad(half * weights, ((1, 0), (0, 0))).cumsum(axis=0, dtype="float64") for half in halves]

    def backprop(d_tables: Tables) -> Array:
        d_weighted = [d_sums[:0:-1].cumsum(axis=0)[::-1] for d_sums in d_tables[4:]]
        d_weights = sum((d * half).sum(axis=1, keepdims=True) for d, half in zip(d_weighted, halves, strict=True))
        d_salience = d_weights * weights * SALIENCE * (1 - squashed**2)
        return backprop_projected(xp.hstack([*d_tables[:4], *(d[:, :-1] * weights for d in d_weighted), d_salience]))

    return Tables(*map(xp.ascontiguousarray, edges), *sums), backprop


def score_splits(model: Model, tables: Tables, splits: Splits, is_train: bool) -> tuple[Array, Callable]:
    ops, xp, nH = model.ops, model.ops.xp, model.get_dim("nH")
    rows = (splits.first, splits.middle - 1, splits.middle, splits.end - 1)
    edges, backprop_edges = zip(*(take(ops, table, row) for table, row in zip(tables, rows, strict=False)), strict=True)
    first, before, middle, last = edges
    left, backprop_left = _means(model, tables.left_sums, splits.first, splits.middle, first.dtype)
    right, backprop_right = _means(model, tables.right_sums, splits.middle, splits.end, first.dtype)
    earlier = xp.hstack([left[:, nH:], first[:, nH:], before[:, nH:]])
    later = xp.hstack([right[:, nH:], middle[:, nH:]])
    hidden, backprop_products = model.layers[1](earlier * later, is_train)
    features, backprop_features = look_up(model, "E", splits.features)
    for part in (3 * features, first, before, middle, last, left, right):
        hidden += part[:, :nH]
    xp.maximum(hidden, 0, out=hidden)
    Y, backprop_output = model.layers[2](hidden, is_train)

    def backprop(dY: Array) -> Tables:
        d_hidden = backprop_output(dY) * (hidden > 0)
        backprop_features(3 * d_hidden)
        d_products = backprop_products(d_hidden)
        d_left, d_first, d_before = xp.split(d_products * later, 3, axis=1)
        d_right, d_middle = xp.split(d_products * earlier, [d_left.shape[1]], axis=1)
        paired = (d_first, d_before, d_middle, d_hidden[:, :0], d_left, d_right)
        backprops = (*backprop_edges, backprop_left, backprop_right)
        return Tables(*(back(xp.hstack([d_hidden, d])) for back, d in zip(backprops, paired, strict=True)))

    return Y, backprop


def _means(model: Model, sums: Array, starts: np.ndarray, ends: np.ndarray, dtype: np.dtype) -> tuple[Array, Callable]:
    upper, backprop_upper = take(model.ops, sums, ends)
    lower, backprop_lower = take(model.ops, sums, starts)
    totals = (upper - lower).astype(dtype)
    means = totals[:, :-1] / totals[:, -1:]

    def backprop(d_means: Array) -> Array:
        d_totals = model.ops.xp.hstack([d_means, -(d_means * means).sum(axis=1, keepdims=True)]) / totals[:, -1:]
        return backprop_upper(d_totals) - backprop_lower(d_totals)

    return means, backprop
