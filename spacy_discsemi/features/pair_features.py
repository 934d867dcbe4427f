"""What a labeller knows of a pair: a view for the feature blocks, what a base makes of it, and its seed words."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from spacy.tokens import Doc, Token

from ..doc.annotations import Pair, Unit
from ..doc.rows import NONE, units_of
from ..layout import Outline, outline
from ..linear.matrices import Matrices, Matrix, bags_of, unit_rows
from ..ml.geometry import Placed
from . import Place, View
from .reading import Reading
from .spans import AUXILIARIES, Spans

VERBS = ("verbs", "opening", "auxiliaries", "modals")
ENCODED = ("pair", "labels", "states", "firsts", "meanings", "head_meaning", "verb_meaning", *VERBS)
IN_DEPENDENT, IN_HEAD, IN_VERB, OPENS = 1, 2, 3, 4  # the places of a seed word, from the least telling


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
        forms = [[layout.forms[word] for word in unit_words] for unit_words in words]
        found.append(
            View(forms, [place(unit_words) for unit_words in words], [tokens(unit) for unit in units], pair.head)
        )
    return found


def _spans(doc: Doc, pairs: Sequence[Pair], reading: Reading) -> tuple[Spans, Matrix]:
    """Each arg1 and arg2 in turn from its first to its last word, and a matrix that sums the rows of its own words."""
    layout, units = outline(doc), [unit.offsets for pair in pairs for unit in (pair.arg1, pair.arg2)]
    placed = Placed(layout, units)
    arrays = np.ones(len(placed.words), dtype="float32"), placed.words, np.append(0, placed.lengths.cumsum())
    return Spans(reading, placed.first, placed.last), sparse.csr_array(arrays, (len(units), len(reading)))


def encoded(
    doc: Doc, pairs: Sequence[Pair], reading: Reading, chances: np.ndarray, vectors: np.ndarray, *, in_context: bool
) -> Matrices:
    """The parser's pair vector and labels; states and word vectors of head and dependent; and the head's verbs.

    `chances` and `vectors` are the parser's, for each pair under each head. Where a pair has no direction, both are
    weighed by the parser's belief, so the arguments' order matters little. Word vectors that are `in_context` say more,
    so those of the head and of its verbs are sources too.
    """
    heads = chances.sum(axis=2)
    spans, summed = _spans(doc, pairs, reading)
    lengths = summed.sum(axis=1)[:, None]

    def by_role(rows: np.ndarray) -> np.ndarray:
        both = rows.reshape(len(pairs), 2, -1)
        return np.hstack([np.einsum("ps,psw->pw", weights, both) for weights in (heads, heads[:, ::-1])])

    dense = {
        "pair": np.einsum("ps,psw->pw", heads, vectors),
        "labels": np.sqrt(chances.sum(axis=1)),
        "states": by_role(summed @ reading.states / lengths),
        "firsts": by_role(reading.states[spans.first]),
        "meanings": by_role(summed @ reading.vectors / lengths**0.5),
    }
    likely_heads = spans[2 * np.arange(len(pairs)) + heads.argmax(axis=1)]
    if in_context:
        dense["head_meaning"] = np.hsplit(by_role(summed @ reading.vectors / lengths), 2)[0]
        dense["verb_meaning"] = unit_rows(likely_heads.pool(likely_heads.verb_group) @ reading.vectors)
    matrices = {name: X.astype("float32") for name, X in dense.items()}
    return matrices | _verbs(likely_heads) if reading.tags.shape[1] else matrices


def _verbs(heads: Spans) -> Matrices:
    """What each head states: its main verb with auxiliaries and negation, its opening, and all its auxiliaries."""
    reading, words = heads.reading, heads.words
    helpers = heads.verb_group & (words != heads.root[heads.owner])
    auxiliary = reading.role_chances(words, AUXILIARIES) > 0.5
    seen = auxiliary.cumsum()
    order = seen - (seen - auxiliary)[heads.lengths.cumsum() - heads.lengths][heads.owner]
    weights = {
        "verbs": heads.verb_group,
        "opening": np.exp((heads.first[heads.owner] - words) / 4),
        "auxiliaries": auxiliary / np.maximum(order, 1),
    }
    directions = {name: unit_rows(heads.pool(word_weights) @ reading.states) for name, word_weights in weights.items()}
    return directions | {"modals": bags_of(len(heads), heads.owner[helpers], reading.form[words[helpers]])}


def seed_rule(doc: Doc, pairs: Sequence[Pair], reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the label of the seed in the most telling place, or -1; and that place."""
    spans, _ = _spans(doc, pairs, reading)
    side = np.array([pair.head == "arg2" for pair in pairs])
    heads, dependents = spans[2 * np.arange(len(pairs)) + side], spans[2 * np.arange(len(pairs)) + ~side]
    in_head = np.where(heads.verb_group, IN_VERB, IN_HEAD) * (reading.seed[heads.words] >= 0)
    opening = reading.rank[dependents.words] == reading.rank[dependents.first[dependents.owner]]
    in_dependent = np.where(opening, OPENS, IN_DEPENDENT) * (reading.seed[dependents.words] >= 0)
    words = np.stack([heads.best(in_head), dependents.best(in_dependent)])
    places = np.stack([heads.highest(in_head), dependents.highest(in_dependent)])
    return reading.seed[words[places.argmax(axis=0), np.arange(len(pairs))]], places.max(axis=0)


def seeded(doc: Doc, pairs: Sequence[Pair], reading: Reading, labels: int) -> Matrices:
    """A column for each label that has seed words: how much they speak for it."""
    if not labels:
        return {}
    chosen, places = seed_rule(doc, pairs, reading)
    return {"seeds": ((chosen[:, None] == np.arange(labels)) * np.sqrt(places / OPENS)[:, None]).astype("float32")}


def label_directions(
    labels: Sequence[str], seeded_labels: Sequence[str], vectors_of: Callable[[list[str]], np.ndarray | None]
) -> Matrices:
    """For some sources, a column for each label: where the words of its name point, and where its seed words do."""
    vectors = vectors_of(["" if label == NONE else re.sub(r"[\W_]+", " ", label) for label in labels])
    seeds = np.array([[label == other for label in labels] for other in seeded_labels], dtype="float32")
    return {"seeds": seeds} if vectors is None else {"meanings": np.tile(vectors, 2).T, "seeds": seeds}
