"""Which of a user's labels a pair has: logistic regression on x, θx and what the base makes of the pair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.tokens import Doc

from ...doc.annotations import Pair
from ...doc.examples import Example
from ...doc.rows import NONE, isolated, shape_of, texts_of
from ...features import pair_features
from ...features.reading import Reading
from ...features.seeds import Seeds
from ...layout import outline
from ...linear.logistic import Linear, decide, probabilities
from ...linear.matrices import Matrices, stack
from ..base_reader import BaseReader
from ..classifier import RULED_OUT, SIDES
from ..structural import Structural

BATCH = 500  # pairs whose features are held at once

Given = tuple[Doc, Sequence[Pair], Reading | None]  # pairs in an encoded Doc, with its reading if there is one yet


@dataclass
class Scheme:
    """What the examples were like."""

    labels: list[str] = field(default_factory=list)
    shapes: dict[str, list[str]] = field(default_factory=dict)  # the labels that a "pair" and a "unit" may get
    multi: bool = False  # whether one pair may have several labels
    directed: bool = False
    second_heads: float = 0.0  # the share of pairs that are headed by arg2
    context: bool = True  # if not, each pair is cut out of its document and read alone
    vectors: bool = True  # whether the base's vectors of pairs and units are features
    temperature: float = 1.0
    seeds: dict[str, list[str]] = field(default_factory=dict)

    def describe(self, examples: Sequence[Example], *, need_heads: bool = False) -> None:
        """Take note of what the examples are like."""
        pairs = [pair for example in examples for pair in example.pairs]
        labels = [names for example in examples for names in example.pairs.values()]
        shapes: dict[str, set[str]] = {}
        for pair, names in zip(pairs, labels, strict=True):
            shapes.setdefault(shape_of(pair), set()).update(names)
        related = (pair for pair, names in zip(pairs, labels, strict=True) if NONE not in names)
        heads = [pair.head for pair in related if shape_of(pair) == "pair"]
        self.labels = sorted(set().union(*shapes.values()))
        self.shapes = {shape: sorted(names) for shape, names in sorted(shapes.items())}
        self.multi = any(len(names) > 1 for names in labels)
        self.directed = 2 * heads.count(None) < len(heads) or (need_heads and "pair" in shapes)
        self.second_heads = heads.count("arg2") / max(len(heads) - heads.count(None), 1)

    def table(self, rows: Iterable[Sequence[str]]) -> np.ndarray:
        """Each row's labels as truth values."""
        return np.array([[label in names for label in self.labels] for names in rows])

    @property
    def none(self) -> int | None:
        """The index of the label that means no relation."""
        return self.labels.index(NONE) if NONE in self.labels else None


class Labeller:
    def __init__(self, base: BaseReader, structural: str | None) -> None:
        self.base, self.scheme = base, Scheme()
        self.linear: Linear | None = None
        self._structural = structural or Structural.plain(base.nlp, base.user)

    @property
    def structural(self) -> Structural:
        named = self._structural
        return self.base.component(named, Structural) if isinstance(named, str) else named

    @property
    def seeds(self) -> Seeds:
        return Seeds(self.scheme.seeds)

    def read(self, given: Iterable[Given], *, answers: bool = False, vectors: bool = True) -> Matrices:
        """Every source of features but θx, with a row for each pair. `answers` adds those of auxiliary problems."""
        parts, others, views, seeds = [], [], [], self.seeds
        vectors = vectors and self.scheme.vectors and self.base.parser is not None
        for doc, pairs, reading in (part for whole in given for part in self._as_trained(*whole)):
            views += self.structural.views(doc, pairs)
            if vectors or seeds.labels:
                reading = reading or self.base.read(doc, seeds, tree=False)
                encoded = self.base.encoded(doc, pairs, reading) if vectors else {}
                others.append(encoded | pair_features.seeded(doc, pairs, reading, len(seeds.labels)))
            if len(views) >= BATCH:
                parts.append(self.structural.extract(views, answers=answers))
                views = []
        return stack([*parts, self.structural.extract(views, answers=answers)]) | (stack(others) if others else {})

    def _as_trained(self, doc: Doc, pairs: Sequence[Pair], reading: Reading | None) -> Iterator[Given]:
        """The pairs in their document, or each in one of its own. An argument without words stands as "?"."""
        pairs = pairs if self.scheme.directed else [replace(pair, head=None) for pair in pairs]
        if self.scheme.context and pairs and len(outline(doc).tokens):
            yield doc, pairs, reading
            return
        for pair in pairs:
            texts = [text or "?" for text in texts_of(pair)]
            alone, moved = isolated(self.base.nlp, texts)
            if not len(outline(alone).tokens):
                alone, moved = isolated(self.base.nlp, ["?"] * len(texts))
            yield self.base.encode(alone), [replace(moved, head=pair.head)], None

    def oriented(self, pairs: Sequence[Pair]) -> list[tuple[int, float, Pair]]:
        """Each pair's index, a weight and the pair. One that lacks a direction that the model needs comes with both."""
        weights = (1 - self.scheme.second_heads, self.scheme.second_heads)
        found = []
        for i, pair in enumerate(pairs):
            if self.scheme.directed and not pair.head and shape_of(pair) == "pair":
                found += [(i, w, replace(pair, head=side)) for w, side in zip(weights, SIDES, strict=True) if w]
            else:
                found.append((i, 1.0, pair))
        return found

    def apply(self, model: Linear, doc: Doc, pairs: Sequence[Pair], reading: Reading | None = None) -> np.ndarray:
        """A model's logits for each pair."""
        if not pairs or not model.weights:
            return np.tile(model.bias, (len(pairs), 1)).astype(float)
        index, weights, oriented = zip(*self.oriented(pairs), strict=True)
        sources = self.read(
            [(doc, oriented, reading)], vectors=not model.weights.keys().isdisjoint(pair_features.ENCODED)
        )
        logits = np.zeros((len(pairs), len(model.bias)))
        np.add.at(logits, list(index), model.logits(self.structural.extended(sources)) * np.c_[list(weights)])
        return logits

    def logits(self, model: Linear, doc: Doc, pairs: Sequence[Pair], reading: Reading | None = None) -> np.ndarray:
        """The same, with the labels ruled out that no example of a pair's shape had."""
        logits = self.apply(model, doc, pairs, reading)
        for shape, allowed in self.scheme.shapes.items():
            rows = [shape_of(pair) == shape for pair in pairs]
            logits[np.ix_(np.array(rows, dtype=bool), ~np.isin(self.scheme.labels, allowed))] = RULED_OUT
        return logits

    def choose(self, doc: Doc, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        """The labels of each given pair, be they `none`, with their probabilities. Rare labels are favoured."""
        assert self.linear is not None
        logits, scheme = self.logits(self.linear, doc, pairs), self.scheme
        chosen = decide(logits + self.linear.boost, multi=scheme.multi, none=scheme.none)
        chances = probabilities(logits / scheme.temperature, multi=scheme.multi)
        return [
            {scheme.labels[i]: float(row[i]) for i in np.flatnonzero(labels)}
            for labels, row in zip(chosen, chances, strict=True)
        ]

    def choose_related(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For pairs that are taken to be related: their labels, each label's probability, and the logit of `none`."""
        scheme, logits = self.scheme, logits / self.scheme.temperature
        doubt = np.zeros(len(logits))
        if scheme.none is not None:
            chance = np.clip(probabilities(logits, multi=scheme.multi)[:, scheme.none], 0.01, 0.99)
            doubt = np.log(chance / (1 - chance))
            logits[:, scheme.none] = 100 * RULED_OUT
        return decide(logits, multi=scheme.multi, none=None), probabilities(logits, multi=scheme.multi), doubt
