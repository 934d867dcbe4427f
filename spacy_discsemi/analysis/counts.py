"""How many documents have each label: what a model found, and with a checked sample what is really there."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import numpy as np

from ..metrics.shares import estimate
from .groups import by_typicality
from .mentions import Mention
from .rows import Cell, Row

COLUMNS = ("label", "found", "share", "low", "high", "examples")
OTHER = "other"  # the group of what is like no other
CANDIDATES, QUOTED, EXAMPLES = 60, 8, 3  # a label's surest mentions; the typical ones on a page; those in a cell
BARS = 20  # in a chart


class Document(NamedTuple):
    part: Cell  # its value of the field that the counts are split by
    mentions: list[Mention]
    checked: list[Mention] | None  # a person's, if it is in the sample


class Count(NamedTuple):
    label: str
    found: int
    share: float | None
    low: float | None
    high: float | None
    quotations: list[Mention]


class Part(NamedTuple):
    value: Cell
    documents: int
    checked: int
    counts: list[Count]  # the commonest first

    @property
    def charted(self) -> list[Count]:
        return self.counts[:BARS]


@dataclass(frozen=True)
class Counts:
    parts: list[Part]  # one, unless the documents are split `per` a field
    by: str | None = None
    per: str | None = None
    where: str = ""  # which findings count, in words
    grouped: list[Mention] = field(default_factory=list)  # for `train`, labelled with their groups

    @property
    def documents(self) -> int:
        return sum(part.documents for part in self.parts)

    @property
    def checked(self) -> int:
        return sum(part.checked for part in self.parts)

    @property
    def axis(self) -> tuple[float, int]:
        """The step between the ticks of a scale that holds every part's shares and intervals, and how many steps."""
        ends = (count.high or count.found / part.documents for part in self.parts for count in part.counts)
        longest = max(ends, default=0)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if longest <= 5 * step)
        return step, max(ceil(longest / step), 1)

    @property
    def columns(self) -> list[str]:
        """`group` keeps a group's name when a person changes its label."""
        columns = [*COLUMNS, *["group"] * bool(self.by)]
        return [f"input_{self.per}" if self.per.lower() in columns else self.per, *columns] if self.per else columns

    def rows(self) -> list[Row]:
        rows: list[list[Cell]] = []
        for part in self.parts:
            for label, found, share, low, high, quotations in part.counts:
                examples = " | ".join(mention.quotation(self.by) for mention in quotations[:EXAMPLES])
                rows.append([*[part.value] * bool(self.per), label, found, share, low, high, examples, label])
        return [dict(zip(self.columns, row, strict=False)) for row in rows]

    def title(self, part: Part) -> str:
        return f"{self.per}: {'none given' if part.value is None else part.value}" if self.per else ""


class Tally:
    """The documents of one part. It keeps a few numbers and mentions for each label, however many they are."""

    def __init__(self) -> None:
        self.documents = self.with_findings = 0
        self.found: Counter[str] = Counter()
        self.checked: list[tuple[Mapping[str, float], Mapping[str, float]]] = []  # the model's and the person's
        self._chances: dict[str, float] = defaultdict(float)
        self._surest: dict[str, list[tuple[tuple[bool, float, int], Mention]]] = defaultdict(list)
        self._offered = 0

    def add(self, found: Sequence[Mention], checked: Sequence[Mention] | None) -> None:
        """A document's findings by the model and, if it is in the sample, by a person."""
        chances = _chances(found)
        self.documents += 1
        self.with_findings += bool(found)
        self.found.update(chances.keys())
        for label, chance in chances.items():
            self._chances[label] += chance
        if checked is not None:
            self.checked.append((chances, _chances(checked)))
        for mention in found if checked is None else checked:
            self._offer(mention)

    def counts(self, labels: Mapping[str, str], role: str | None) -> list[Count]:
        """`labels` has the spelling of each that is in lower case. Quotations are of that `role`, if one is named."""
        figures: list[list[float | None]] = [[None] * 3] * len(labels)
        if self.checked and labels:
            scores = np.array([[chances.get(label, 0.0) for label in labels] for chances, _ in self.checked])
            answers = np.array([[float(label in marked) for label in labels] for _, marked in self.checked])
            means = np.array([self._chances[label] for label in labels]) / self.documents
            figures = np.transpose(estimate(answers, scores, means, self.documents)).round(6).tolist()
        return [
            Count(spelling, self.found[label], share, low, high, self._typical(label, role))
            for (label, spelling), (share, low, high) in zip(labels.items(), figures, strict=True)
        ]

    def _offer(self, mention: Mention) -> None:
        self._offered += 1
        rank, kept = (mention.is_checked, mention.score, -self._offered), self._surest[mention.label.lower()]
        if len(kept) < CANDIDATES:
            heapq.heappush(kept, (rank, mention.cut()))
        elif rank > kept[0][0]:
            heapq.heapreplace(kept, (rank, mention.cut()))

    def _typical(self, label: str, role: str | None) -> list[Mention]:
        """Each in other words, and those that a person has checked first."""
        mentions = [mention for _, mention in sorted(self._surest.get(label, ()), reverse=True)]
        words = [mention.quotation(role).lower() for mention in mentions]
        distinct: dict[str, Mention] = {}
        for number in sorted(by_typicality(words), key=lambda number: not mentions[number].is_checked):
            distinct.setdefault(words[number], mentions[number])
        return list(distinct.values())[:QUOTED]


def ranked(counts: Sequence[Count]) -> list[Count]:
    return sorted(counts, key=lambda count: (count.label == OTHER, -(count.share or 0), -count.found, count.label))


def _chances(mentions: Sequence[Mention]) -> dict[str, float]:
    """For each label, the chance that one of its findings is right."""
    chances: dict[str, float] = {}
    for mention in mentions:
        label = mention.label.lower()
        chances[label] = 1 - (1 - chances.get(label, 0.0)) * (1 - mention.score)
    return chances
