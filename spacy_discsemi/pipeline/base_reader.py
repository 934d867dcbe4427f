"""What the components of a base pipeline make of a text, for a finder or θ to build on."""

from collections.abc import Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Pair
from ..errors import PipelineError
from ..features import pair_features
from ..features.reading import Reading, read
from ..features.seeds import Seeds
from ..linear.matrices import Matrices
from .classifier import Classifier
from .running import encode_before, run_before
from .syntax import SyntaxReader
from .word_vectors import WordVectors

T = TypeVar("T")

_parsed_by: "WeakKeyDictionary[Doc, BaseReader]" = WeakKeyDictionary()


class BaseReader:
    """`user` is the component that asks. `parser` and `syntax` name others of its pipeline, which may be disabled."""

    def __init__(self, nlp: Language, user: str, parser: str | None, syntax: str | None) -> None:
        self.nlp, self.user, self._parser, self._syntax = nlp, user, parser, syntax
        self.vectors = WordVectors(nlp)

    def component(self, name: str, kind: type[T]) -> T:
        found = dict(self.nlp.components).get(name)
        if not isinstance(found, kind):
            raise PipelineError(
                f"'{self.user}' takes its features from '{name}', which this pipeline lacks. Keep that component, or "
                'run the whole trained pipeline as one step: add_pipe("discsemi", config={"model": ...}).'
            )
        return found

    @property
    def parser(self) -> Classifier | None:
        return self.component(self._parser, Classifier) if self._parser else None

    def encode(self, doc: Doc) -> Doc:
        """Run what the parser listens to."""
        return encode_before(self.nlp, self._parser, doc) if self._parser else doc

    def parse(self, text: str) -> Doc:
        """The text, encoded and with its units and pairs."""
        doc = run_before(self.nlp, self.user, self.nlp.make_doc(text))
        _parsed_by[doc] = self
        return doc

    def parsed(self, doc: Doc) -> Doc:
        """The Doc if `parse` made it, and otherwise its text parsed, so that no gold annotation reaches the parser."""
        return doc if _parsed_by.get(doc) is self else self.parse(doc.text)

    def read(self, doc: Doc, seeds: Seeds, *, tree: bool = True) -> Reading:
        """The Doc must have words and be encoded. Without `tree`, its pairs are not looked at."""
        parser, pairs = self.parser, ann.get_pairs(doc) if tree else []
        if parser is None:
            return read(doc, seeds, pairs)
        labels = np.zeros((0, len(parser.labels)))
        if pairs:
            labels = np.sqrt(softmax(parser.logits(doc, pairs), axis=(1, 2)).sum(axis=1))
        parse = self.component(self._syntax, SyntaxReader).parse(doc) if self._syntax else None
        states = parser.model.ops.to_numpy(parser.states(doc))
        return read(doc, seeds, pairs, states, self.vectors.of_doc(doc), parse, labels)

    def encoded(self, doc: Doc, pairs: Sequence[Pair], reading: Reading) -> Matrices:
        """What the parser makes of these pairs, or nothing if there is no parser."""
        if self.parser is None:
            return {}
        logits, vectors = self.parser.judge(doc, pairs)
        chances = softmax(logits, axis=(1, 2))
        return pair_features.encoded(doc, pairs, reading, chances, vectors, in_context=self.vectors.in_context)
