"""Findings in raw text against gold relations, whose arguments they need only overlap."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial

from ..doc.annotations import Range, Relation
from ..layout.words import WORD

Words = frozenset[int]  # the offsets at which the words of an argument start

_LETTERS = re.compile(r"\w+")


def match(
    gold: Sequence[Relation], found: Sequence[Relation], *, least: float = 0.5, labels: bool = True, head: bool = False
) -> list[int | None]:
    """For each finding in one text, the index of the first gold relation that it matches and no earlier one took.

    Each argument must share `least` of its words with the gold one, as intersection over union. With `labels` and
    `head`, those must agree too.
    """
    if not gold or not found:
        return [None] * len(found)
    words = cache(partial(word_starts, gold[0].arg1.doc.text))
    gold_words = [(words(relation.arg1.offsets), words(relation.arg2.offsets)) for relation in gold]
    indexes = [_WordIndex(side) for side in zip(*gold_words, strict=True)]
    unmatched = set(range(len(gold)))

    def first_match(finding: Relation) -> int | None:
        found_words = words(finding.arg1.offsets), words(finding.arg2.offsets)
        # Either side finds every match. The one with fewer candidates stays fast where many relations share a head.
        sides = [index.touching(side) for index, side in zip(indexes, found_words, strict=True)]
        groups = min(sides, key=lambda groups: sum(map(len, groups)))
        candidates = unmatched.intersection(i for group in groups for i in group) if least > 0 else unmatched
        for i in sorted(candidates):
            if (labels and gold[i].label != finding.label) or (head and gold[i].head != finding.head):
                continue
            if min(map(_overlap, gold_words[i], found_words)) >= least:
                return i
        return None

    matches: list[int | None] = []
    for finding in found:
        matches.append(matched := first_match(finding))
        if matched is not None:
            unmatched.remove(matched)
    return matches


def word_starts(text: str, offsets: Iterable[Range]) -> Words:
    """Where the runs of letters and digits start in these stretches. In Chinese and Japanese each character counts."""
    runs = (run.span() for start, end in offsets for run in _LETTERS.finditer(text, start, end))
    return frozenset(word.start() for start, end in runs for word in WORD.finditer(text, start, end))


def _overlap(first: Words, second: Words) -> float:
    shared = len(first & second)
    return shared / max(len(first) + len(second) - shared, 1)


class _WordIndex:
    """Arguments by the words that they hold. Equal arguments are kept once, as a group of their positions."""

    def __init__(self, arguments: Iterable[Words]) -> None:
        self.groups: dict[Words, list[int]] = defaultdict(list)
        for i, argument in enumerate(arguments):
            self.groups[argument].append(i)
        self.holders: dict[int, list[Words]] = defaultdict(list)
        for argument in self.groups:
            for word in argument:
                self.holders[word].append(argument)

    def touching(self, words: Words) -> list[list[int]]:
        """The groups of the arguments that hold any of these words."""
        arguments = {argument for word in words for argument in self.holders.get(word, ())}
        return [self.groups[argument] for argument in arguments]
