"""What the page works on: a passage with its clauses and the links that are marked in it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..doc.annotations import Pair, Range, Relation, Side, Unit
from ..errors import AnnotationError
from ..training.raw import Passage

SUGGESTED, ACCEPTED, REJECTED = STATUSES = "suggested", "accepted", "rejected"


@dataclass(frozen=True)
class CardRelation:
    """A relation between two stretches of a passage, in text order. They are equal for a single unit."""

    label: str  # empty until the user or a seed word gives one
    first: Range
    second: Range
    head: Side | None = None
    score: float = 1.0
    status: str = ACCEPTED

    @classmethod
    def of(cls, pair: Pair | Relation, label: str, status: str = ACCEPTED) -> "CardRelation":
        """The gaps in an argument are closed."""
        first, second = ((unit.start_char, unit.offsets[-1][1]) for unit in (pair.arg1, pair.arg2))
        return cls(label, first, second, pair.head, round(pair.score, 2), status)

    @classmethod
    def from_json(cls, item: dict[str, Any], text: str) -> "CardRelation":
        (a, b), (c, d) = first, second = tuple(item["first"]), tuple(item["second"])
        link = cls(item["label"], first, second, item["head"], float(item["score"]), item["status"])
        are_offsets = all(type(offset) is int for offset in (a, b, c, d))
        is_placed = are_offsets and 0 <= a < b <= len(text) and a <= c < d <= len(text)
        is_named = isinstance(link.label, str) and link.head in ("arg1", "arg2", None) and link.status in STATUSES
        if not (is_placed and is_named and 0 <= link.score <= 1):
            raise AnnotationError("A relation must have two stretches of its passage, in text order.")
        return link

    @property
    def identity(self) -> tuple[str, Range, Range, Side | None]:
        return self.label, self.first, self.second, self.head

    def on(self, doc: Doc) -> Relation:
        return Relation(
            Unit(doc, (self.first,)), Unit(doc, (self.second,)), self.label, "custom", self.score, self.head
        )


def links_from_json(items: Iterable[dict[str, Any]], text: str) -> tuple[CardRelation, ...]:
    return tuple(CardRelation.from_json(item, text) for item in items)


@dataclass(frozen=True)
class Prediction:
    """What the finder found in a random passage before the user saw it."""

    learned: int  # how many relations it had been trained on
    links: tuple[CardRelation, ...]
    halved: tuple[CardRelation, ...] | None  # the same from a finder that had about half as many

    @classmethod
    def from_json(cls, item: dict[str, Any], text: str) -> "Prediction":
        halved = None if item["halved"] is None else links_from_json(item["halved"], text)
        return cls(int(item["learned"]), links_from_json(item["links"], text), halved)


@dataclass(frozen=True)
class Card:
    passage: Passage
    clauses: tuple[Range, ...]
    links: tuple[CardRelation, ...]
    prediction: Prediction | None = None

    @classmethod
    def from_json(cls, item: dict[str, Any]) -> "Card":
        passage = Passage(*item["passage"])
        clauses = tuple((int(start), int(end)) for start, end in item["clauses"])
        prediction = item["prediction"] and Prediction.from_json(item["prediction"], passage.text)
        return cls(passage, clauses, links_from_json(item["links"], passage.text), prediction)

    @property
    def key(self) -> str:
        return key_of(self.passage.text)

    @property
    def accepted(self) -> list[CardRelation]:
        return [link for link in self.links if link.status == ACCEPTED]


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def bare_doc(text: str) -> Doc:
    """A Doc to hold offsets, which needs no tokenizer."""
    return Doc(Vocab(), words=[text], spaces=[False])


def relations(links: Sequence[CardRelation], doc: Doc) -> list[Relation]:
    return [link.on(doc) for link in links]
