"""`discsemi_classifier` with a linear model: a user's own labels, from x, θx and a trained parser's vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from thinc.api import Model

from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation, Unit
from ..errors import AnnotationError, PipelineError
from ..features import evidence
from ..features.evidence import NONE
from ..layout import outline
from ..linear.logistic import Linear, Method, decide, fit, probabilities
from ..linear.matrices import Matrices, stack
from .base import DiscoursePipe
from .classifier import RULED_OUT, SIDES, Classifier
from .structural import Structural

SEPARATOR = "; "  # between the labels of one pair
BATCH = 500  # pairs whose features are held at once

Case = tuple[Doc, Sequence[Pair]]


@registry.architectures("discsemi.LinearClassifier.v1")
def build_linear_classifier(structural: str = "discsemi_structural", parser: str | None = None) -> Model:
    """Holds the weights. The arguments name the components that supply x and θx, and the vectors of pairs and units."""
    attrs = {"components": [structural, parser], "labels": None, "coverage": None}
    return Model("discsemi_linear", _unused, attrs=attrs)


def _unused(model: Model, X: Any, is_train: bool) -> tuple[Any, Callable]:
    return X, lambda dY: dY


def shape_of(pair: Pair) -> str:
    return "unit" if pair.arg1 == pair.arg2 else "pair"


class LinearClassifier(Classifier):
    """Labels pairs, or single units, the way its training rows showed them. The label `none` gives no relation.

    Rows from a table have no context and no direction, so each pair is then cut out of its document and read alone.
    """

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None, *, scheme: str) -> None:
        super().__init__(nlp, name, model, scorer, scheme=scheme)
        self._nlp, self._names = nlp, model.attrs["components"]
        # `second_heads` is the share of rows headed by arg2. `shapes` has the labels that pairs and single units may
        # get, `sentences` the shapes that were whole sentences, and `seen` the ids of the training rows.
        self.cfg.update(context=True, multi=False, second_heads=0.0, shapes={"pair": []}, sentences=[], seen=[])

    def _component(self, name: str, kind: type) -> Any:
        found = dict(self._nlp.components).get(name)
        if not isinstance(found, kind):
            raise PipelineError(
                f"'{self.name}' takes its features from '{name}', which this pipeline lacks. Keep that component, or "
                'run the whole trained pipeline as one step: add_pipe("discsemi", config={"model": ...}).'
            )
        return found

    @property
    def structural(self) -> Structural:
        return self._component(self._names[0], Structural)

    @property
    def linear(self) -> Linear:
        self.require_weights()
        return Linear(*self.model.attrs["labels"])

    @property
    def none(self) -> int | None:
        """The index of the label that means no relation."""
        return self.labels.index(NONE) if NONE in self.labels else None

    def require_weights(self) -> None:
        if self.model.attrs["labels"] is None:
            raise PipelineError(f"'{self.name}' is not trained. Train it with `discsemi train` or `nlp.initialize`.")

    def add_label(self, label: str) -> int:
        raise PipelineError(f"'{self.name}' takes its labels from the examples that initialize it.")

    def encode(self, doc: Doc) -> Doc:
        """Run what the parser listens to."""
        if name := self._names[1]:
            self._component(name, Classifier)
            for _, pipe in self._nlp.components[: self._nlp.component_names.index(name)]:
                doc = doc if isinstance(pipe, DiscoursePipe) else pipe(doc)
        return doc

    def read(self, cases: Iterable[Case], *, answers: bool = False, vectors: bool = True) -> Matrices:
        """Every source of features but θx, with a row for each pair. With context, the Docs must be encoded."""
        parts, dense, views = [], [], []
        for doc, pairs, alone in (own for case in cases for own in self._as_trained(*case)):
            views += self.structural.views(doc, pairs)
            if self._names[1] and vectors:
                doc = self.encode(doc) if alone else doc
                dense.append(evidence.encoded(self._component(self._names[1], Classifier), doc, pairs))
            if len(views) >= BATCH:
                parts.append(self.structural.extract(views, answers=answers))
                views = []
        return stack([*parts, self.structural.extract(views, answers=answers)]) | (stack(dense) if dense else {})

    def _as_trained(self, doc: Doc, pairs: Sequence[Pair]) -> Iterable[tuple[Doc, Sequence[Pair], bool]]:
        """The pairs in their document, or each in one of its own; and whether the latter."""
        if self.cfg["context"] and pairs and len(outline(doc).tokens):
            yield doc, pairs if self.cfg["directed"] else [replace(pair, head=None) for pair in pairs], False
            return
        for pair in pairs:
            texts = evidence.texts_of(pair)
            alone, own = evidence.isolated(self._nlp, [text or "?" for text in texts])
            if not len(outline(alone).tokens):
                alone, own = evidence.isolated(self._nlp, ["?"] * len(texts))
            yield alone, [replace(own, head=pair.head if self.cfg["directed"] else None)], True

    def oriented(self, pairs: Sequence[Pair]) -> list[tuple[int, float, Pair]]:
        """Each pair's index, a weight and the pair. One that lacks a direction that the model needs comes with both."""
        weights = (1 - self.cfg["second_heads"], self.cfg["second_heads"])
        found = []
        for i, pair in enumerate(pairs):
            if self.cfg["directed"] and not pair.head and pair.arg1 != pair.arg2:
                found += [(i, w, replace(pair, head=side)) for w, side in zip(weights, SIDES, strict=True) if w]
            else:
                found.append((i, 1.0, pair))
        return found

    def _apply(self, model: Linear, doc: Doc, pairs: Sequence[Pair]) -> np.ndarray:
        logits = np.zeros((len(pairs), len(model.bias)))
        if pairs:
            index, weights, own = zip(*self.oriented(pairs), strict=True)
            sources = self.read([(doc, own)], vectors=not model.weights.keys().isdisjoint(evidence.ENCODED))
            np.add.at(logits, list(index), model.logits(self.structural.extended(sources)) * np.c_[list(weights)])
        return logits

    def logits(self, doc: Doc, pairs: Sequence[Pair]) -> np.ndarray:
        logits = self._apply(self.linear, doc, pairs)
        for row, pair in zip(logits, pairs, strict=True):
            if allowed := self.cfg["shapes"].get(shape_of(pair)):
                row[~np.isin(self.labels, allowed)] = RULED_OUT
        return np.stack([logits, logits], axis=1)

    def _choose(self, doc: Doc, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        """Each pair's labels with their probabilities."""
        logits, multi = self.logits(doc, pairs)[:, 0], self.cfg["multi"]
        chosen = decide(logits + self.linear.boost, multi=multi, none=self.none)
        chances = probabilities(logits / self.cfg["temperature"], multi=multi)
        return [
            {self.labels[i]: float(own[i]) for i in np.flatnonzero(row)}
            for row, own in zip(chosen, chances, strict=True)
        ]

    def _covered(self, doc: Doc, pairs: list[Pair]) -> list[Pair]:
        """Of the pipeline's own pairs, those of a kind that the training rows cover, with that doubt in their score."""
        if not (self.model.attrs["coverage"] and ann.stored(doc, "proposed")):
            return pairs
        chances = np.exp(np.minimum(np.diff(self._apply(Linear(*self.model.attrs["coverage"]), doc, pairs)), 0))
        return [replace(p, score=p.score * own) for p, (own,) in zip(pairs, chances, strict=True) if own >= 0.5]

    def _relation(self, pair: Pair, label: str, chance: float) -> Relation:
        head = pair.head if self.cfg["directed"] else None
        return Relation(pair.arg1, pair.arg2, label, self.scheme, round(pair.score * chance, 4), head)

    def label(self, doc: Doc, pairs: Sequence[Pair]) -> list[Relation]:
        """A relation for each pair, be it `none`. Several labels are joined by semicolons."""
        chosen = zip(pairs, self._choose(doc, pairs), strict=True)
        return [self._relation(pair, SEPARATOR.join(labels), min(labels.values())) for pair, labels in chosen]

    def candidates(self, doc: Doc) -> list[Pair]:
        """What gets a label: the pairs that the user gave, or else pairs and units like those of the training rows."""
        if len(doc) and ann.stored(doc, "pairs") is None:
            raise AnnotationError(
                f"'{self.name}' labels pairs, but the Doc has none. "
                "Add 'discsemi_pairs' ahead of it, or set doc._.pairs."
            )
        if not ann.stored(doc, "proposed"):
            return ann.get_pairs(doc)
        layout, found = outline(doc), []
        for shape in self.cfg["shapes"]:
            whole = shape in self.cfg["sentences"]
            ranges = layout.units(layout.opens_sentence) if whole else ann.edu_offsets(doc)
            units = [Unit(doc, (span,)) for span in ranges]
            if shape == "unit":
                found += [Pair(unit, unit) for unit in units]
            else:
                found += [Pair(a, b) for a, b in pairwise(units)] if whole else ann.get_pairs(doc)
        return found

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        self.require_weights()
        predictions = []
        for doc in docs:
            pairs = self._covered(doc, self.candidates(doc))
            chosen = zip(pairs, self._choose(doc, pairs), strict=True)
            predictions.append(
                [self._relation(pair, *label) for pair, own in chosen for label in own.items() if label[0] != NONE]
            )
        return predictions

    def describe(self, pairs: Sequence[Pair], labels: Sequence[Sequence[str]], *, context: bool) -> np.ndarray:
        """Note what the training rows are like, before any is read. Returns their labels as a table of truth values."""
        shapes: dict[str, set[str]] = {}
        for pair, own in zip(pairs, labels, strict=True):
            shapes.setdefault(shape_of(pair), set()).update(own)
        heads = [pair.head for pair in pairs if pair.arg1 != pair.arg2]
        self.cfg.update(
            labels=sorted(set().union(*shapes.values())),
            shapes={shape: sorted(own) for shape, own in sorted(shapes.items())},
            multi=any(len(own) > 1 for own in labels),
            context=context,
            directed=context and bool(heads) and all(heads),
            second_heads=heads.count("arg2") / max(len(heads), 1),
        )
        return np.array([[label in own for label in self.labels] for own in labels])

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        """Fit the model to the references' relations. `update` has nothing left to do."""
        cases, labels, groups = [], [], []
        for number, example in enumerate(get_examples()):
            gold: dict[Pair, set[str]] = {}
            for relation in self.gold(example.reference):
                gold.setdefault(Pair(relation.arg1, relation.arg2, relation.head), set()).add(relation.label)
            cases.append((doc := example.predicted.copy(), ann.on_doc(gold, doc)))
            labels += [sorted(own) for own in gold.values()]
            groups += [number] * len(gold)
        if not labels:
            raise AnnotationError(f"'{self.name}' learns the scheme {self.scheme!r}, but no training document has it.")
        Y = self.describe([pair for _, pairs in cases for pair in pairs], labels, context=True)
        sources = self.structural.extended(self.read((self.encode(doc), pairs) for doc, pairs in cases))
        self.model.attrs["labels"] = tuple(fit(sources, Y, np.array(groups), Method(), multi=self.cfg["multi"]))

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        return options.get("losses") or {}
