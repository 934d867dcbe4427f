"""What a finder, or else its base, offers a person to label. Sheets and the page both choose from these."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Pair, Unit
from ..doc.examples import as_pair
from ..doc.rows import SEPARATOR
from ..features.seeds import Seeds
from ..layout import outline
from ..pipeline.finder import first_guesses
from ..pipeline.finder.arguments import to_arguments, to_pairs
from ..pipeline.finder.component import Finder


class Kind(IntEnum):
    """Why something is offered, the best reason first."""

    FOUND = 0
    MISSED = 1  # a near miss
    SEEDED = 2
    TELLING = 3  # a link of a sort that users' relations tend to lie on, or any unit
    LINKED = 4  # a link between sentences
    OTHER = 5


class Offer(NamedTuple):
    pair: Pair  # its score is the offer's
    kind: Kind
    label: str = ""


def found(finder: Finder, doc: Doc, least: float) -> list[Offer]:
    """A trained finder's findings in a parsed Doc, and its near misses down to that score."""
    (findings,) = finder.predict([doc], threshold=least)
    return [
        Offer(replace(as_pair(f), score=f.score), Kind.FOUND if f.score >= finder.least_score else Kind.MISSED, f.label)
        for f in findings
    ]


def links(finder: Finder, doc: Doc, seeds: Seeds, *, likely: bool = False) -> Iterator[Offer]:
    """The parser's links with whole arguments.

    `likely` keeps those that could be accepted as they stand: with a seed word, or telling and inside a sentence. They
    lose the punctuation at their edges.
    """
    if not len(outline(doc).tokens):
        return
    reading = finder.base.read(doc, seeds)
    whole = first_guesses.whole_links(doc, finder.base.parser, reading)
    arguments = to_arguments([link.pair for link in whole], reading)
    for link, guess, words in zip(whole, first_guesses.by_seeds(doc, whole, reading), arguments, strict=True):
        pair = link.pair
        if likely:
            if not (guess or (link.telling and link.together)) or words.min() < 0:
                continue
            (pair,) = to_pairs(doc, reading, words[None], punctuated=False, directed=True)
        if guess:
            yield Offer(replace(pair, score=guess[1]), Kind.SEEDED, seeds.labels[guess[0]])
        else:
            kind = Kind.TELLING if link.telling else Kind.OTHER if link.together else Kind.LINKED
            yield Offer(replace(pair, score=link.pair.score), kind)


def units(finder: Finder, doc: Doc, seeds: Seeds, *, sentences: bool) -> Iterator[Offer]:
    """Each sentence or each clause, with the labels of its seed words."""
    layout = outline(doc)
    if not len(layout.tokens):
        return
    seeded = finder.base.read(doc, seeds).seed
    ranges = layout.units(layout.opens_sentence) if sentences else ann.edu_offsets(doc)
    for span, (first, end) in zip(ranges, layout.words_in(ranges).tolist(), strict=True):
        label = SEPARATOR.join(seeds.labels[i] for i in sorted(set(seeded[first:end].tolist()) - {-1}))
        yield Offer(Pair(Unit(doc, (span,)), Unit(doc, (span,))), Kind.SEEDED if label else Kind.TELLING, label)
