"""`discsemi_classifier` with the model `discsemi.LinearClassifier.v1`: a finder whose candidates are the base's pairs.

`train` saved this in format 1, with a second linear model that tells whether a pair is like the examples.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.layers.noop import forward as noop_forward

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, Unit
from ...doc.examples import Example
from ...features.reading import Reading
from ...layout import outline
from ...linear.logistic import Linear, fit
from .component import Finder
from .labeller import Scheme


@registry.architectures("discsemi.LinearClassifier.v1")
def build_linear_classifier(structural: str = "discsemi_structural", parser: str | None = None) -> Model:
    """The arguments name the components that supply x and θx, and the vectors of pairs and units."""
    attrs = {"components": [structural, parser], "labels": None, "coverage": None}
    return Model("discsemi_linear", noop_forward, attrs=attrs)


class LinkFinder(Finder):
    def __init__(self, nlp: Language, name: str, model: Model, *, scheme: str) -> None:
        structural, parser = model.attrs["components"]
        super().__init__(nlp, name, scheme=scheme, parser=parser, structural=structural)
        self._file = model  # the weights are saved as its attributes
        self._sentences: list[str] = []  # the shapes whose examples were whole sentences

    def find(self, doc: Doc, threshold: float) -> list[Relation]:
        pairs = self.links(doc)
        if coverage := self._file.attrs["coverage"]:
            chances = np.exp(np.minimum(np.diff(self.labeller.apply(Linear(*coverage), doc, pairs)), 0))[:, 0]
            pairs = [
                replace(p, score=p.score * chance) for p, chance in zip(pairs, chances, strict=True) if chance >= 0.5
            ]
        return self._related(doc, pairs)

    def links(self, doc: Doc, reading: Reading | None = None) -> list[Pair]:
        layout, found = outline(doc), []
        for shape in self.labeller.scheme.shapes:
            whole = shape in self._sentences
            ranges = layout.units(layout.opens_sentence) if whole else ann.edu_offsets(doc)
            units = [Unit(doc, (span,)) for span in ranges]
            if shape == "unit":
                found += [Pair(unit, unit) for unit in units]
            else:
                found += [Pair(a, b) for a, b in pairwise(units)] if whole else ann.get_pairs(doc)
        return found

    def fit(self, examples: Sequence[Example], **options: object) -> None:
        """Fit the labeller alone."""
        labeller = self.labeller
        labeller.scheme.describe(examples)
        docs = (self.base.encode(self.base.nlp.make_doc(example.doc.text)) for example in examples)
        given = ((doc, ann.on_doc(example.pairs, doc), None) for doc, example in zip(docs, examples, strict=True))
        sources = labeller.structural.extended(labeller.read(given))
        Y = labeller.scheme.table(names for example in examples for names in example.pairs.values())
        groups = np.repeat(np.arange(len(examples)), [len(example.pairs) for example in examples])
        labeller.linear = fit(sources, Y, groups, self.method, multi=labeller.scheme.multi)

    def get_state(self) -> tuple[dict[str, Any], bytes]:
        self._file.attrs["labels"] = self.labeller.linear and tuple(self.labeller.linear)
        return asdict(self.labeller.scheme) | {"sentences": self._sentences, "seen": self.seen}, self._file.to_bytes()

    def set_state(self, settings: dict[str, Any], data: bytes) -> None:
        weights = self._file.from_bytes(data).attrs["labels"]
        self.labeller.linear = weights and Linear(*weights)
        self.labeller.scheme = Scheme(**{name: settings[name] for name in asdict(Scheme()) if name in settings})
        self._sentences, self.seen = settings["sentences"], settings["seen"]
