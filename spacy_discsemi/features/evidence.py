"""What a linear classifier knows of a pair: a view for the feature blocks, and what a trained parser makes of it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc, Token

from ..doc.annotations import Pair, Relation, Unit
from ..layout import Outline, outline
from ..linear.matrices import Matrices
from ..ml.pieces import word_vector
from . import Place, View

if TYPE_CHECKING:
    from ..pipeline.classifier import Classifier

NONE = "none"  # the label that means no relation
SEPARATOR = "; "  # between the labels of one pair
PIECES = "minilm-192"
ENCODED = ("pair", "labels", "states", "firsts", "meanings")


def units_of(pair: Pair | Relation) -> list[Unit]:
    """The arguments. A single unit is held as a pair of that unit with itself."""
    return [pair.arg1] if pair.arg1 == pair.arg2 else [pair.arg1, pair.arg2]


def texts_of(pair: Pair | Relation) -> list[str]:
    return [" ".join(unit.text.split()) for unit in units_of(pair)]


def isolated(nlp: Language, texts: Sequence[str]) -> tuple[Doc, Pair]:
    """One or two arguments as a document of their own, as a row of a table holds them."""
    doc = nlp.make_doc(" ".join(texts))
    end = len(doc.text)
    return doc, Pair(Unit(doc, ((0, len(texts[0])),)), Unit(doc, ((end - len(texts[-1]), end),)))


def _words(layout: Outline, unit: Unit) -> np.ndarray:
    return np.concatenate([np.arange(first, end) for first, end in layout.words_in(unit.offsets)])


def views(doc: Doc, pairs: Sequence[Pair], parsed: Doc | None) -> list[View]:
    """`parsed` is the same text with lemmas and a parse, in any tokens. The Doc must have words."""
    layout = outline(doc)
    opens = np.append(layout.opens_sentence, True)

    def place(words: np.ndarray) -> Place:
        first, last = int(words[0]), int(words[-1])
        sentence, block = int(layout.sentence[first]), int(layout.block[first])
        before, after = ("".join(layout.forms[i : i + 1]) for i in (first - 1, last + 1))
        return Place(first, last, sentence, block, bool(opens[first]), bool(opens[last + 1]), before, after)

    def tokens(unit: Unit) -> list[Token]:
        spans = Unit(parsed, unit.offsets).spans if parsed else []
        return [token for span in spans for token in span if not token.is_space]

    found = []
    for pair in pairs:
        units = units_of(pair)
        words = [_words(layout, unit) for unit in units]
        forms = [[layout.forms[word] for word in own] for own in words]
        found.append(View(forms, [place(own) for own in words], [tokens(unit) for unit in units], pair.head))
    return found


def encoded(parser: "Classifier", doc: Doc, pairs: Sequence[Pair]) -> Matrices:
    """The parser's pair vector and labels, and the mean state, first state and word vectors of head and dependent.

    Where a pair has no direction, both are weighed by the parser's belief, so the arguments' order matters little.
    """
    layout = outline(doc)
    chances = softmax(parser.logits(doc, pairs), axis=(1, 2))
    heads = chances.sum(axis=2)
    states = parser.model.ops.to_numpy(parser.states(doc))[layout.tokens]
    words = [[_words(layout, unit) for unit in (pair.arg1, pair.arg2)] for pair in pairs]

    def meaning(own: np.ndarray) -> np.ndarray:
        return sum(word_vector(PIECES, layout.forms[word][:100]) for word in own) / len(own) ** 0.5

    def by_role(vectors: list[list[np.ndarray]]) -> np.ndarray:
        return np.hstack([np.einsum("ps,psw->pw", weights, vectors) for weights in (heads, heads[:, ::-1])])

    matrices = (
        np.einsum("ps,psw->pw", heads, parser.vectors(doc, pairs)),
        np.sqrt(chances.sum(axis=1)),
        by_role([[states[own].mean(axis=0) for own in both] for both in words]),
        by_role([[states[own[0]] for own in both] for both in words]),
        by_role([[meaning(own) for own in both] for both in words]),
    )
    return {name: X.astype("float32") for name, X in zip(ENCODED, matrices, strict=True)}


def name_vectors(labels: Sequence[str]) -> Matrices:
    """For `meanings`, a column for each label with the words of its name, as head and as dependent."""
    vectors = [word_vector(PIECES, "" if label == NONE else re.sub(r"[\W_]+", " ", label)) for label in labels]
    return {"meanings": np.tile(vectors, 2).T}
