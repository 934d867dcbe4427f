"""`discsemi_segmenter`: where EDUs and sentences begin, within the blocks of the layout."""

import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from thinc.api import Model

from ..doc.annotations import Range, edu_offsets
from ..doc.proposals import given_sentences, has_given_edus, note_language, propose_edus, propose_sentences
from ..errors import LanguageWarning
from ..layout import Outline, language_of, outline, ruled_outline
from ..layout.cues import ENGLISH
from ..layout.language import is_long_enough
from ..ml.geometry import neighbours
from .base import DiscoursePipe, Loss, gold_outline, with_gold


class Segments(NamedTuple):
    edus: list[Range]
    certainty: list[float]  # the probability that each EDU begins where it does
    sentence_starts: list[int] | None  # None from a model that finds no sentences
    foreign: str | None = None  # the language of a text that an English model left alone


def declined_language(doc: Doc) -> str | None:
    """The language of a text that is clearly not English, of which it warns."""
    layout = ruled_outline(doc)
    is_english = layout.cues is ENGLISH and is_long_enough(layout.text)  # a sentence gets English cues if in doubt
    language = None if is_english else language_of(layout.text)
    if language:
        warnings.warn(
            f"This text is in {language}, and the model reads only English, so it finds no relations. "
            'Use the model "xx_trf". To read it as English, load the model with lang="en".',
            LanguageWarning,
            stacklevel=3,
        )
    return language


class Segmenter(DiscoursePipe):
    """Sets `doc._.edus` and the sentences that later components see, unless a user gave them.

    With `check_language`, an English pipeline gives a text that is clearly in another language no EDUs or relations.
    """

    layer = "edus"

    def __init__(
        self, nlp: Language, name: str, model: Model, scorer: Callable | None, *, check_language: bool
    ) -> None:
        super().__init__(nlp, name, model, scorer)
        self.english_only = check_language and nlp.lang == "en"

    def predict(self, docs: Iterable[Doc]) -> list[Segments]:
        self.require_weights()
        return [self._declined(doc) or self.segment(doc) for doc in docs]

    def _declined(self, doc: Doc) -> Segments | None:
        language = declined_language(doc) if self.english_only else None
        return Segments([], [], None, language) if language else None

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Segments]) -> None:
        for doc, segments in zip(docs, predictions, strict=True):
            if not has_given_edus(doc):
                propose_edus(doc, segments.edus, segments.certainty)
            propose_sentences(doc, segments.sentence_starts)
            note_language(doc, segments.foreign)

    @property
    def outputs(self) -> int:
        """One for EDUs, and perhaps one for sentences."""
        return self.model.get_ref("body").layers[-1].get_dim("nO")

    def segment(self, doc: Doc) -> Segments:
        """A sentence begins with an EDU, so none begins inside an EDU that a user gave."""
        layout = ruled_outline(doc)
        chances = np.repeat(layout.opens_block[:, None].astype(float), self.outputs, axis=1)
        if len(words := np.flatnonzero(_undecided(layout))):
            logits = self.model.get_ref("body").predict((self.states(doc), neighbours(layout, words)))
            chances[words] = expit(self.model.ops.to_numpy(logits)[:, : self.outputs])
        chances[layout.marked | layout.words_at(given_sentences(doc) or ()), 0] = 1.0
        opens = layout.without_fragments(chances[:, 0] > 0.5)
        edus, starts = layout.units(opens), None
        if self.outputs > 1:
            possible = opens
            if has_given_edus(doc):
                given, known = gold_starts(layout, edu_offsets(doc))
                possible = given | (opens & ~known)
            starts = layout.starts[possible & (chances[:, 1] > 0.5) | layout.opens_block].tolist()
        return Segments(edus, chances[opens, 0].round(4).tolist(), starts)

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

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[np.ndarray, Loss] | None:
        rows, answers = [], []
        for example, start in zip(examples, starts, strict=True):
            if with_gold(example, "edus") and edu_offsets(example.reference):
                layout = gold_outline(example)
                opens, known = gold_starts(layout, edu_offsets(example.reference))
                words = np.flatnonzero(known & _undecided(layout))
                rows.append(start + neighbours(layout, words))
                answers.append(np.stack([opens, opens & layout.opens_sentence], axis=1)[words])
        if not sum(map(len, rows)):
            return None
        truth = np.concatenate(answers)[:, : self.outputs]

        def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
            return float(np.logaddexp(0, np.where(truth, -logits, logits)).sum()), expit(logits) - truth

        return np.concatenate(rows), loss


def gold_starts(layout: Outline, edus: list[Range]) -> tuple[np.ndarray, np.ndarray]:
    """For each word, whether a gold EDU begins at it, and whether the gold tells.

    It does not tell for a word outside all EDUs, or for the first word of an EDU that begins inside a word.
    """
    starts, ends = np.array(edus or [(0, 0)]).T
    edu = starts.searchsorted(layout.ends) - 1
    opens = np.diff(edu, prepend=-1) > 0
    aligned = (starts[edu] >= np.append(0, layout.ends[:-1])) & (starts[edu] <= layout.starts)
    return opens, (edu >= 0) & (layout.starts < ends[edu]) & (~opens | aligned)


def _undecided(layout: Outline) -> np.ndarray:
    return ~(layout.opens_block | layout.bound)
