"""`discsemi_segmenter`: where EDUs begin, within the blocks of the layout."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import expit
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger

from ..doc.annotations import Range, edu_offsets, set_edus, store, stored
from ..layout import Outline, outline
from ..ml.geometry import neighbours
from .base import DiscoursePipe, Loss, with_gold

Segments = tuple[list[Range], list[float]]


class Segmenter(DiscoursePipe):
    """Sets `doc._.edus`, unless the Doc has EDUs already."""

    def predict(self, docs: Iterable[Doc]) -> list[Segments | None]:
        self.require_weights()
        return [self.segment(doc) if stored(doc, "edus") is None else None for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Segments | None]) -> None:
        for doc, segments in zip(docs, predictions, strict=True):
            if segments is not None:
                set_edus(doc, segments[0])
                store(doc, certainty=segments[1])

    def segment(self, doc: Doc) -> Segments:
        """The EDUs, and the probability that each begins where it does."""
        layout = outline(doc)
        chances = layout.opens_block.astype(float)
        if len(words := np.flatnonzero(_undecided(layout))):
            logits = self.model.get_ref("body").predict((self.states(doc), neighbours(layout, words)))
            chances[words] = expit(self.model.ops.to_numpy(logits)[:, 0])
        opens = chances > 0.5
        return layout.units(opens), chances[opens].round(4).tolist()

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        examples = list(get_examples())
        self.require_gold((example.reference for example in examples), "doc._.edus", "edus")
        starts = [
            np.isin(np.array(edu_offsets(example.reference))[:, 0], outline(example.predicted).starts)
            for example in examples
            if with_gold(example, "edus") and edu_offsets(example.reference)
        ]
        if missed := sum(int((~aligned).sum()) for aligned in starts):
            total = sum(map(len, starts))
            logger.warning("%s: %d of %d gold EDUs begin at no word and are masked.", self.name, missed, total)
        self.initialize_model(lambda: examples)

    def lesson(self, examples: list[Example], starts: list[int]) -> tuple[np.ndarray, Loss] | None:
        rows, answers = [], []
        for example, start in zip(examples, starts, strict=True):
            if with_gold(example, "edus") and edu_offsets(example.reference):
                layout = outline(example.predicted)
                opens, known = gold_starts(layout, edu_offsets(example.reference))
                words = np.flatnonzero(known & _undecided(layout))
                rows.append(start + neighbours(layout, words))
                answers.append(opens[words])
        if not sum(map(len, rows)):
            return None
        truth = np.concatenate(answers)[:, None]

        def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
            return float(np.logaddexp(0, np.where(truth, -logits, logits)).sum()), expit(logits) - truth

        return np.concatenate(rows), loss


def gold_starts(layout: Outline, edus: list[Range]) -> tuple[np.ndarray, np.ndarray]:
    """For each word, whether a gold EDU begins at it, and whether the gold tells.

    It does not tell for a word outside all EDUs, or for the first word of an EDU that begins elsewhere than at it.
    """
    starts, ends = np.array(edus).T
    edu = starts.searchsorted(layout.ends) - 1
    opens = np.diff(edu, prepend=-1) > 0
    return opens, (edu >= 0) & (layout.starts < ends[edu]) & (~opens | (starts[edu] == layout.starts))


def _undecided(layout: Outline) -> np.ndarray:
    return ~(layout.opens_block | layout.bound)
