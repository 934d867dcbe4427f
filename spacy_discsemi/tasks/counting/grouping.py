"""Findings labelled with the groups of one role's words."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...analysis.counts import OTHER, Document
from ...analysis.groups import UNGROUPED, Groups, by_typicality
from ...analysis.mentions import Mention
from ...doc.rows import NONE
from .reading import Findings

ROWS = 2000  # findings in the table for `train`, and at most as many that are to stay unfound
LONGEST_NAME = 60


def grouped(source: Findings, role: str) -> tuple[list[Document], list[Mention]]:
    """The documents, and some of their findings for `train`. A person's findings join the groups of the model's."""

    def filled(mentions: Sequence[Mention]) -> list[Mention]:
        return [mention.cut() for mention in mentions if mention.words(role)]

    documents = [Document(part, filled(found), checked and filled(checked)) for part, found, checked in source]
    found = [mention for document in documents for mention in document.mentions]
    checked = [mention for document in documents for mention in document.checked or ()]
    phrases = [mention.words(role) for mention in (*found, *checked)]
    if not phrases:
        return documents, []
    numbers = Groups(phrases[: len(found)] or phrases).of(phrases)
    names = _names(phrases, numbers, len(found))
    of_found, of_checked = (map(names.__getitem__, part) for part in (numbers[: len(found)], numbers[len(found) :]))
    for document in documents:
        _relabel(document.mentions, of_found)
        _relabel(document.checked or [], of_checked)
    rows = _some([mention for document in documents for mention in document.mentions], ROWS)
    return documents, rows + [mention._replace(label=NONE) for mention in _some(source.left_out, len(rows))]


def _relabel(mentions: list[Mention], labels: Iterator[str]) -> None:
    mentions[:] = [mention._replace(label=next(labels)) for mention in mentions]


def _some(mentions: Sequence[Mention], most: int) -> list[Mention]:
    drawn = random.Random(0).sample(range(len(mentions)), min(most, len(mentions)))
    return [mentions[number] for number in sorted(drawn)]


def _names(phrases: Sequence[str], numbers: Sequence[int], found: int) -> dict[int, str]:
    """Each group's most typical phrase among the first `found`, fit to be a label."""
    members: dict[int, list[str]] = defaultdict(list)
    for position, (phrase, number) in enumerate(zip(phrases, numbers, strict=True)):
        if number != UNGROUPED and (position < found or number not in members):
            members[number].append(phrase)
    names, taken = {UNGROUPED: OTHER}, {OTHER, NONE}
    for number, own in members.items():
        name = own[by_typicality(own)[0]].replace(";", ",")
        if len(name) > LONGEST_NAME:
            name = name[:LONGEST_NAME].rsplit(" ", 1)[0] + "…"
        names[number] = f"{name} ({number})" if name.lower() in taken else name
        taken.add(name.lower())
    return names
