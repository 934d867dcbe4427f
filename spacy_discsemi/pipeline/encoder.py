"""The encoder as a spaCy tok2vec. It reads only the tokens' text and the layout, so every host gets the same states."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..layout import Outline, ruled_outline
from ..layout.scripts import has_wide, narrowed
from ..ml.checkpoints import Checkpoint
from ..ml.encoder import NO_SENTENCES, Frozen, Sentences, WordEncoder, Words
from ..ml.layers import Array
from ..ml.pieces import piece_vectors

SLICE = 4000  # about how many words are encoded at once, which bounds memory
HIDDEN_CASE = 0.4  # the share of sentences whose case training hides, as a multiple of the dropout rate

_EMOJI = re.compile("[☀-➿\U0001f300-\U0001faff]")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "…": "...", "–": "-", "\xad": None})

_keeping: set[int] = set()  # the ids of encoders
_kept: WeakKeyDictionary[Doc, tuple[int, np.ndarray]] = WeakKeyDictionary()


@registry.architectures("discsemi.Encoder.v1")
def build_encoder(width: int, depth: int, rows: int, pieces: str | None) -> Model:
    """A BiLSTM over each sentence. Tokens that are no words (white space, markup, code) get zeros.

    `pieces` names a table of frozen word-piece vectors; without one, all features are learned.
    """
    return _encoder(width, depth, rows, partial(piece_vectors, pieces))


@registry.architectures("discsemi.FrozenTransformer.v1")
def build_frozen_transformer(
    width: int, depth: int, rows: int, name: str, layers: int, digest: str | None, cache: str | None
) -> Model:
    """The same BiLSTM over the lower layers of a frozen transformer, which is downloaded and never saved.

    `digest` is what its files must hash to. `cache` is a folder that keeps its states between epochs and runs.
    """
    from ..ml.transformer import FrozenTransformer

    return _encoder(width, depth, rows, FrozenTransformer(Checkpoint(name, None, digest), layers, cache))


@registry.architectures("discsemi.TunedTransformer.v1")
def build_tuned_transformer(
    width: int,
    depth: int,
    rows: int,
    name: str,
    revision: str | None,
    digest: str | None,
    frozen: int,
    layers: int,
    rank: int,
    cache: str | None,
    lexical: bool = True,
) -> Model:
    """The same over the lowest `layers` of a RoBERTa or BERT. Those above `frozen` learn updates of that `rank`.

    Only the updates are saved. `cache` keeps the states of the frozen layers. Without `lexical`, no feature is learned
    for a word itself, since the words of a new language would get those of others.
    """
    from ..ml.roberta import LowerLayers, UpperLayers

    model = _encoder(width, depth, rows, None)
    model.layers[0].attrs["lexical"] = lexical
    model.layers.append(UpperLayers(LowerLayers(Checkpoint(name, revision, digest), frozen, layers, cache), rank))
    return model


def _encoder(width: int, depth: int, rows: int, frozen: Frozen | None) -> Model:
    # thinc leaves an attribute that is no data, such as `frozen`, out of the saved model.
    attrs = {"frozen": frozen, "dropout_rate": 0.0}
    layers = [WordEncoder(width, depth, rows)]
    return Model("discsemi_encoder", forward, init=init, layers=layers, dims={"nO": width}, attrs=attrs)


def _word_vectors(model: Model) -> Frozen:
    return model.layers[1].predict if model.layers[1:] else model.attrs["frozen"]


def init(model: Model, X: object = None, Y: object = None) -> None:
    nothing = np.zeros((0, 1), dtype=int)
    for tuned in model.layers[1:]:
        tuned.initialize()
    model.layers[0].initialize(X=Words(_word_vectors(model)(NO_SENTENCES), nothing, nothing, nothing))


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Callable]:
    ops, network, frozen = model.ops, model.layers[0], _word_vectors(model)
    outlines = [ruled_outline(doc) for doc in docs]
    states: list[Array] = [ops.xp.zeros((len(doc), model.get_dim("nO")), dtype="float32") for doc in docs]
    if not is_train:
        # BLAS rounds differently for different shapes, so a document never shares a product with another.
        for doc, layout, output in zip(docs, outlines, states, strict=True):
            vectors = []
            for part in _slices(layout):
                words = read_words(layout, frozen, part)
                output[layout.tokens[part]] = network.predict(words)
                if model.id in _keeping:
                    vectors.append(words.vectors.astype("float16"))
            if vectors:
                _kept[doc] = model.id, np.concatenate(vectors)
        return states, lambda d_states: []
    tuning: list[tuple[int, Callable]] = []

    def tuned(sentences: Sentences) -> np.ndarray:
        vectors, backprop_vectors = model.layers[1].begin_update(sentences)
        tuning.append((len(vectors), backprop_vectors))
        return vectors

    words = read_batch(outlines, tuned if model.layers[1:] else frozen, model.attrs["dropout_rate"])
    Y, backprop_network = network(words, is_train)
    ends = np.cumsum([len(layout.tokens) for layout in outlines])
    for layout, output, end in zip(outlines, states, ends, strict=True):
        output[layout.tokens] = Y[end - len(layout.tokens) : end]

    def backprop(d_states: list[Array]) -> list[Doc]:
        dY = ops.xp.concatenate([d[layout.tokens] for d, layout in zip(d_states, outlines, strict=True)])
        d_vectors = backprop_network(dY)
        for count, backprop_vectors in tuning:
            backprop_vectors(d_vectors[:count])
            d_vectors = d_vectors[count:]
        return []

    return states, backprop


def transformer_vectors(model: Model, doc: Doc) -> np.ndarray:
    """What the encoder's BiLSTM reads for each word. Once asked, it keeps them for later Docs, to save a pass."""
    _keeping.add(model.id)
    if doc not in _kept or _kept[doc][0] != model.id or len(_kept[doc][1]) != len(ruled_outline(doc).tokens):
        model.predict([doc])
    return _kept[doc][1].astype("float32")


def _slices(layout: Outline) -> list[slice]:
    firsts = layout.sentences[:, 0]
    cuts = firsts[np.diff(firsts // SLICE, prepend=-1) > 0].tolist()
    return list(map(slice, cuts, [*cuts[1:], None]))


def read_batch(outlines: Sequence[Outline], frozen: Frozen, dropout: float) -> Words:
    """The network's input in training, for the words of several documents."""
    parts = [
        read_words(layout, frozen, part, hide_case=HIDDEN_CASE * dropout)
        for layout in outlines
        for part in _slices(layout) or [slice(None)]
    ]
    return Words(*map(np.concatenate, zip(*parts, strict=True)))


def read_sentences(layout: Outline, part: slice = slice(None)) -> Sentences:
    """Whole sentences of a document, with plain typography."""
    forms, starts = [form[:100].translate(_PLAIN) or "-" for form in layout.forms[part]], layout.starts[part]
    for i, form in enumerate(forms):
        if form == '"':
            forms[i] = _curl(layout.text, starts[i])
        elif form >= "☀" and _EMOJI.match(form):
            forms[i] = "☺"
    spaced = starts > np.append(-1, layout.ends[part][:-1])
    if has_wide("".join(forms)):
        spaced[1:] &= np.array([not has_wide(word[-1] + after[0]) for word, after in pairwise(forms)], dtype=bool)
    return Sentences(forms, spaced, layout.opens_sentence[part], layout.opens_block[part])


def read_words(layout: Outline, frozen: Frozen, part: slice = slice(None), *, hide_case: float = 0.0) -> Words:
    """The network's input for whole sentences of a document. Case counts only in sentences that mix both cases."""
    sentences = read_sentences(layout, part)
    described = np.array([_describe(form) for form in sentences.forms], dtype=int).reshape(-1, 6)
    form, suffix, shape, caseless_shape, has_upper, has_lower = described.T
    sentence = sentences.opens_sentence.cumsum() - 1
    cased = (np.bincount(sentence, has_upper) > 0) & (np.bincount(sentence, has_lower) > 0)
    if hide_case:
        cased &= np.random.random(len(cased)) >= hide_case
    place = 4 * layout.kind[part] + 2 * sentences.opens_block + np.roll(layout.opens_block, -1)[part]
    place += 16 * layout.marked[part]
    formal = np.stack([np.where(cased[sentence], shape, caseless_shape), place], axis=1)
    return Words(frozen(sentences), np.stack([form, suffix], axis=1), formal, np.bincount(sentence))


def _curl(text: str, at: int) -> str:
    """A straight quotation mark as an opening or closing one, where the spacing tells."""
    before, after = text[max(at - 1, 0) : at].strip("([—* \t\r\n"), text[at + 1 : at + 2].strip()
    return "”" if before else "“" if after else '"'


@lru_cache(maxsize=50_000)
def _describe(form: str) -> tuple[int, ...]:
    form = narrowed(form)
    lower = form.lower()
    features = ("form " + lower, "suffix " + lower[-3:], "shape " + word_shape(form), "caseless " + word_shape(lower))
    return (*(get_string_id(feature) >> 2 for feature in features), form != lower, form != form.upper())
