"""The arrays that the linear model derives from examples: read in their documents, and in groups to hold out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair
from ...doc.examples import Example, by_text
from ...doc.rows import NONE, shape_of, texts_of
from ...features.reading import Reading
from ...layout import outline
from ...progress import Track
from ..classifier import SIDES
from .arguments import to_arguments
from .detector import Targets
from .labeller import Labeller

FOLDS = 5
SILENCE = 0.15  # how far an unlabelled candidate counts as no relation, beside one of an annotated document
FEWEST_SILENT = 100  # scopes without a row that count so, or as many as there are rows


class Arrays:
    """Each text is parsed once. The labelled pairs are numbered through the texts, and so are the words.

    The labeller must have taken note of the examples.
    """

    def __init__(self, labeller: Labeller, examples: Sequence[Example], track: Track) -> None:
        texts = list(by_text(examples).values())
        examples = [example for own in texts for example in own]
        self.examples = [own[0] for own in texts]  # one for each text
        self.docs = [labeller.base.parsed(example.doc) for example in track(self.examples, "Reading the examples")]
        self.whole = np.array([any(example.whole for example in own) for own in texts])
        self.in_context = np.array([all(example.in_context for example in own) for own in texts])

        by_doc = [_pairs_on(doc, own, labeller) for doc, own in zip(self.docs, texts, strict=True)]
        self.pairs = [pair for pairs in by_doc for pair in pairs]
        self.text_of = np.repeat(np.arange(len(texts)), list(map(len, by_doc)))
        self.labels = [labels for example in examples for labels in example.pairs.values()]
        self.places = [place for example in examples for place in example.places]
        self.chances = np.array([chance for example in examples for chance in example.chances])
        self.Y = labeller.scheme.table(self.labels)
        self.related = np.array([NONE not in labels for labels in self.labels])

        seeds = labeller.seeds
        self.readings = [labeller.base.read(doc, seeds) if len(outline(doc).tokens) else None for doc in self.docs]
        self.sources = labeller.read(zip(self.docs, by_doc, self.readings, strict=True))
        sizes = [len(reading or ()) for reading in self.readings]
        self.offsets = np.cumsum([0, *sizes])
        self.text_of_word = np.repeat(np.arange(len(texts)), sizes)
        self.reading = Reading.join([*filter(None, self.readings), _blank_reading(labeller)])
        self.whole_words = self._per_word(self.whole.tolist(), False)
        arguments = np.concatenate(list(map(to_arguments, by_doc, self.readings)))
        self.placed = arguments[:, 0, 0] >= 0  # whether a detector could find the pair
        self.arguments = arguments + self.offsets[self.text_of, None, None]
        self.groups, self.word_groups, self.by_document = self._groups()
        self.folds = _folds(self.groups, max(self.groups.max(), self.word_groups.max()) + 1)

    def _per_word(self, values: Sequence[object], blank: object) -> np.ndarray:
        """A value of each text, for each of its words."""
        return np.append(np.array(values)[self.text_of_word], [blank] * (len(self.reading) - len(self.text_of_word)))

    def _groups(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """A group for each example and each word, and whether those are documents.

        Under five documents they are paragraphs, or else sentences. Repeats of a row that is read alone stay together.
        """
        by_document = len({self.examples[i].name for i in self.text_of} - {""}) >= FOLDS

        def key(i: int) -> object:
            if by_document and self.examples[i].name:
                return self.examples[i].name
            return i if self.in_context[i] else tuple(texts_of(self.pairs[self.text_of.searchsorted(i)]))

        numbers: dict[object, int] = {}
        keys = map(key, range(len(self.docs)))
        of_text = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        of_word = self._per_word(of_text.tolist(), 0)
        divisible = self._per_word((self.in_context & (not by_document)).tolist(), False)
        for parts in (self.reading.block, self.reading.scope):
            words = np.where(divisible, len(numbers) + parts, of_word)
            examples = np.where(self.placed, words[self.arguments[:, 0, 0]], of_text[self.text_of])
            if len(set(examples)) >= FOLDS:
                break
        groups = np.unique(np.append(examples, words), return_inverse=True)[1]
        return groups[: len(examples)], groups[len(examples) :], by_document

    def targets(self) -> dict[str, Targets]:
        """What the examples say of the reading, for each shape."""
        shapes = np.array([shape_of(pair) for pair in self.pairs])
        scope = self.reading.scope
        count = max(len(self.pairs), FEWEST_SILENT)
        silent = np.append(scope[self.arguments[self.placed]], np.random.default_rng(0).permutation(scope[-1])[:count])
        silence = np.where(self.whole_words, 1, SILENCE * np.isin(scope, silent))
        in_context = bool(self.in_context[self.text_of].sum() >= 0.8 * len(self.pairs))
        targets = {}
        for shape in sorted(set(shapes.tolist())):
            related, unrelated = (self.placed & (shapes == shape) & kind for kind in (self.related, ~self.related))
            labels, chances = self.Y[related].argmax(axis=1), self.chances[related]
            clauses = shape == "unit" and not in_context and not _are_sentences(list(compress(self.pairs, related)))
            examples = self.arguments[related], labels, chances, self.arguments[unrelated]
            targets[shape] = Targets(*examples, silence, in_context, clauses)
        return targets


def _are_sentences(units: Sequence[Pair]) -> bool:
    """Whether nine in ten are written as whole sentences."""
    texts = [unit.arg1.text.rstrip("\"'”’»)") for unit in units]
    return sum(not text[:1].islower() and text.endswith(tuple(".!?。！？।؟")) for text in texts) >= 0.9 * len(texts)


def _blank_reading(labeller: Labeller) -> Reading:
    """One word, so that the joined reading is never empty."""
    return labeller.base.read(labeller.base.parse("?"), labeller.seeds)


def _pairs_on(doc: Doc, examples: Sequence[Example], labeller: Labeller) -> list[Pair]:
    """A scheme has a head for every pair or for none. A missing head is the parser's guess."""
    pairs = ann.on_doc((pair for example in examples for pair in example.pairs), doc)
    if not labeller.scheme.directed:
        return [replace(pair, head=None) for pair in pairs]
    lacking = [pair for pair in pairs if not pair.head and shape_of(pair) == "pair"]
    heads = [SIDES[labeller.scheme.second_heads > 0.5]] * len(lacking)
    if lacking and labeller.base.parser:
        heads = [relation.head or "arg1" for relation in labeller.base.parser.label(doc, lacking)]
    guessed = dict(zip(lacking, heads, strict=True))
    return [replace(pair, head=guessed.get(pair, pair.head)) for pair in pairs]


def _folds(groups: np.ndarray, count: int) -> np.ndarray:
    """A fold for each of `count` groups, given the group of each example. Groups without one are dealt round."""
    from sklearn.model_selection import GroupKFold  # late, because it is slow to import

    shuffled = np.random.default_rng(0).permutation(count)
    has_examples = np.isin(shuffled, groups)
    splits = min(FOLDS, int(has_examples.sum()))
    folds = np.zeros(count, dtype=int)
    if splits > 1:
        random_names = -shuffled.argsort()[groups]  # GroupKFold orders groups of one size by their names
        for fold, (_, examples) in enumerate(GroupKFold(splits).split(groups, groups=random_names)):
            folds[groups[examples]] = fold
        folds[shuffled[~has_examples]] = np.arange(has_examples.sum(), count) % splits
    return folds
