"""Examples as a finder learns from them: read in their documents, and in groups that are held out together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from sklearn.model_selection import GroupKFold
from spacy.tokens import Doc

from ...doc.annotations import Pair
from ...doc.rows import NONE, shape_of, texts_of
from ...features.reading import Reading
from ...layout import outline
from ..classifier import SIDES
from .arguments import to_arguments
from .detector import Marks
from .labeller import Labeller

FOLDS = 5
SILENCE = 0.15  # how far an unlabelled candidate counts as no relation, beside one of an annotated document
FEWEST_SILENT = 100  # scopes without a row that count so, or as many as there are rows


@dataclass(frozen=True)
class Case:
    """A parsed text with its examples."""

    doc: Doc
    name: str  # of its document; empty if unknown
    pairs: Sequence[Pair] = ()
    labels: Sequence[tuple[str, ...]] = ()
    whole: bool = False  # whether all that is not marked is no relation
    context: bool = True  # False for a row that is read alone
    chances: Sequence[float] = ()  # that each pair is related, where a model gave the examples


class TrainingSet:
    """The examples are numbered through the cases, and so are the words."""

    def __init__(self, labeller: Labeller, cases: Sequence[Case], *, need_heads: bool = False) -> None:
        self.labels = [labels for case in cases for labels in case.labels]
        self.Y = labeller.scheme.describe([pair for case in cases for pair in case.pairs], self.labels)
        labeller.scheme.directed |= need_heads and "pair" in labeller.scheme.shapes
        self.cases = [_with_heads(case, labeller) for case in cases]
        self.pairs = [pair for case in self.cases for pair in case.pairs]
        self.chances = np.array([chance for case in cases for chance in case.chances or [1.0] * len(case.pairs)])
        self.case_of = np.repeat(np.arange(len(cases)), [len(case.pairs) for case in cases])
        seeds = labeller.seeds
        self.readings = [labeller.base.read(c.doc, seeds) if len(outline(c.doc).tokens) else None for c in self.cases]
        given = ((case.doc, case.pairs, reading) for case, reading in zip(self.cases, self.readings, strict=True))
        self.sources = labeller.read(given)
        sizes = [len(reading or ()) for reading in self.readings]
        self.offsets = np.cumsum([0, *sizes])
        self.case_of_word = np.repeat(np.arange(len(cases)), sizes)
        self.reading = Reading.join([*filter(None, self.readings), _blank_reading(labeller)])
        self.whole = np.array([case.whole for case in cases])
        self.whole_words = self._per_word(self.whole.tolist(), False)
        arguments = np.concatenate(list(map(to_arguments, (case.pairs for case in self.cases), self.readings)))
        self.placed = arguments[:, 0, 0] >= 0  # whether a detector could find the example
        self.arguments = arguments + self.offsets[self.case_of, None, None]
        self.related = np.array([NONE not in labels for labels in self.labels])
        self.groups, self.word_groups, self.by_document = self._groups()
        self.folds = _folds(self.groups, max(self.groups.max(), self.word_groups.max()) + 1)

    def _per_word(self, values: Sequence[object], blank: object) -> np.ndarray:
        """A value of each case, for each of its words."""
        return np.append(np.array(values)[self.case_of_word], [blank] * (len(self.reading) - len(self.case_of_word)))

    def _groups(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """A group for each example and each word, and whether those are documents.

        Under five documents they are paragraphs, or else sentences. Repeats of a row that is read alone stay together.
        """
        by_document = len({case.name for case in self.cases if case.pairs} - {""}) >= FOLDS
        numbers: dict[object, int] = {}
        keys = (
            case.name if by_document and case.name else i if case.context else tuple(texts_of(case.pairs[0]))
            for i, case in enumerate(self.cases)
        )
        of_case = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        of_word = self._per_word(of_case.tolist(), 0)
        divisible = self._per_word([case.context and not by_document for case in self.cases], False)
        for parts in (self.reading.block, self.reading.scope):
            words = np.where(divisible, len(numbers) + parts, of_word)
            examples = np.where(self.placed, words[self.arguments[:, 0, 0]], of_case[self.case_of])
            if len(set(examples)) >= FOLDS:
                break
        groups = np.unique(np.append(examples, words), return_inverse=True)[1]
        return groups[: len(examples)], groups[len(examples) :], by_document

    def marks(self) -> dict[str, Marks]:
        """What the examples say of the reading, for each shape."""
        shapes = np.array([shape_of(pair) for pair in self.pairs])
        scope = self.reading.scope
        count = max(len(self.pairs), FEWEST_SILENT)
        silent = np.append(scope[self.arguments[self.placed]], np.random.default_rng(0).permutation(scope[-1])[:count])
        silence = np.where(self.whole_words, 1, SILENCE * np.isin(scope, silent))
        in_context = sum(self.cases[case].context for case in self.case_of) >= 0.8 * len(self.pairs)
        marks = {}
        for shape in sorted(set(shapes.tolist())):
            related, unrelated = (self.placed & (shapes == shape) & kind for kind in (self.related, ~self.related))
            labels, chances = self.Y[related].argmax(axis=1), self.chances[related]
            clauses = shape == "unit" and not in_context and not _are_sentences(list(compress(self.pairs, related)))
            examples = self.arguments[related], labels, chances, self.arguments[unrelated]
            marks[shape] = Marks(*examples, silence, in_context, clauses)
        return marks


def _are_sentences(units: Sequence[Pair]) -> bool:
    """Whether nine in ten are written as whole sentences."""
    texts = [unit.arg1.text.rstrip("\"'”’»)") for unit in units]
    return sum(not text[:1].islower() and text.endswith(tuple(".!?。！？।؟")) for text in texts) >= 0.9 * len(texts)


def _blank_reading(labeller: Labeller) -> Reading:
    """One word, so that the joined reading is never empty."""
    return labeller.base.read(labeller.base.parse("?"), labeller.seeds)


def _with_heads(case: Case, labeller: Labeller) -> Case:
    """A scheme has a head for every pair or for none. A missing head is the parser's guess."""
    if not labeller.scheme.directed:
        return replace(case, pairs=[replace(pair, head=None) for pair in case.pairs])
    lacking = [pair for pair in case.pairs if not pair.head and shape_of(pair) == "pair"]
    heads = [SIDES[labeller.scheme.second_heads > 0.5]] * len(lacking)
    if lacking and labeller.base.parser:
        heads = [relation.head or "arg1" for relation in labeller.base.parser.label(case.doc, lacking)]
    guessed = dict(zip(lacking, heads, strict=True))
    return replace(case, pairs=[replace(pair, head=guessed.get(pair, pair.head)) for pair in case.pairs])


def _folds(groups: np.ndarray, count: int) -> np.ndarray:
    """A fold for each of `count` groups, given the group of each example. Groups without one are dealt round."""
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
