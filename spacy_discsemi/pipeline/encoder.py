"""The encoder as a spaCy tok2vec. It reads only the tokens' text and the layout, so every host gets the same states."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..layout import Outline, outline
from ..ml.encoder import WordEncoder, Words
from ..ml.layers import Array
from ..ml.pieces import load_table, word_vector

SLICE = 4000  # about how many words are encoded at once, which bounds memory
HIDDEN_CASE = 0.4  # the share of sentences whose case training hides, as a multiple of the dropout rate

_PLAIN = str.maketrans({"’": "'", "‘": "'", "…": "...", "–": "-", "\xad": None})


@registry.architectures("discsemi.Encoder.v1")
def build_encoder(width: int, depth: int, rows: int, pieces: str | None) -> Model:
    """A BiLSTM over each sentence. Tokens that are no words (white space, markup, code) get zeros.

    `pieces` names a table of frozen word-piece vectors; without one, all features are learned.
    """
    attrs = {"pieces": pieces, "dropout_rate": 0.0}
    layers = [WordEncoder(width, depth, rows)]
    return Model("discsemi_encoder", forward, init=init, layers=layers, dims={"nO": width}, attrs=attrs)


def init(model: Model, X: object = None, Y: object = None) -> None:
    nothing = np.zeros((0, 1), dtype=int)
    model.layers[0].initialize(X=Words(_vectors(model.attrs["pieces"], []), nothing, nothing, nothing))


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Callable]:
    ops, network = model.ops, model.layers[0]
    outlines = [outline(doc) for doc in docs]
    states: list[Array] = [ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs]
    if not is_train:
        # BLAS rounds differently for different shapes, so a document never shares a product with another.
        for layout, output in zip(outlines, states, strict=True):
            firsts = layout.sentences[:, 0]
            cuts = firsts[np.diff(firsts // SLICE, prepend=-1) > 0].tolist()
            for part in map(slice, cuts, [*cuts[1:], None]):
                output[layout.tokens[part]] = network.predict(read_words(layout, model.attrs["pieces"], part))
        return states, lambda d_states: []
    hide = HIDDEN_CASE * model.attrs["dropout_rate"]
    parts = [read_words(layout, model.attrs["pieces"], hide_case=hide) for layout in outlines]
    Y, backprop_network = network(Words(*map(np.concatenate, zip(*parts, strict=True))), is_train)
    ends = np.cumsum([len(layout.tokens) for layout in outlines])
    for layout, output, end in zip(outlines, states, ends, strict=True):
        output[layout.tokens] = Y[end - len(layout.tokens) : end]

    def backprop(d_states: list[Array]) -> list[Doc]:
        backprop_network(ops.xp.concatenate([d[layout.tokens] for d, layout in zip(d_states, outlines, strict=True)]))
        return []

    return states, backprop


def read_words(layout: Outline, pieces: str | None, part: slice = slice(None), *, hide_case: float = 0.0) -> Words:
    """The network's input for whole sentences of a document. Case counts only in sentences that mix both cases."""
    forms = layout.forms[part]
    for i, form in enumerate(forms):
        if form == '"':
            forms[i] = _curl(layout.text, layout.starts[part][i])
    kinds: dict[str, int] = {}
    kind_of = np.array([kinds.setdefault(form, len(kinds)) for form in forms], dtype=int)
    described = np.array([_describe(form[:100]) for form in kinds], dtype=int).reshape(-1, 6)[kind_of]
    form, suffix, shape, caseless_shape, has_upper, has_lower = described.T
    sentence = layout.sentence[part]
    sentence = sentence - sentence[:1].sum()
    cased = (np.bincount(sentence, has_upper) > 0) & (np.bincount(sentence, has_lower) > 0)
    if hide_case:
        cased &= np.random.random(len(cased)) >= hide_case
    opens = layout.opens_block
    place = 4 * layout.kind[part] + 2 * opens[part] + np.roll(opens, -1)[part]
    formal = np.stack([np.where(cased[sentence], shape, caseless_shape), place], axis=1)
    vectors = _vectors(pieces, list(kinds))[kind_of]
    return Words(vectors, np.stack([form, suffix], axis=1), formal, np.bincount(sentence))


def _curl(text: str, at: int) -> str:
    """A straight quotation mark as an opening or closing one, where the spacing tells."""
    before, after = text[max(at - 1, 0) : at].strip("([—* \t\r\n"), text[at + 1 : at + 2].strip()
    return "”" if before else "“" if after else '"'


def _vectors(pieces: str | None, forms: list[str]) -> np.ndarray:
    if pieces is None:
        return np.zeros((len(forms), 0), dtype="float32")
    rows = [word_vector(pieces, form[:100].translate(_PLAIN)) for form in forms]
    return np.array(rows, dtype="float32").reshape(len(forms), load_table(pieces)[1].shape[1])


@lru_cache(maxsize=50_000)
def _describe(form: str) -> tuple[int, ...]:
    form = form.translate(_PLAIN)
    lower = form.lower()
    features = ("form " + lower, "suffix " + lower[-3:], "shape " + word_shape(form), "caseless " + word_shape(lower))
    return (*(get_string_id(feature) >> 2 for feature in features), form != lower, form != form.upper())
