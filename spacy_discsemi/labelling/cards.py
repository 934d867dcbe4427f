"""What the page works on: a passage with its clauses and the findings that are marked in it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..doc.findings import DIRECTED, SINGLE, UNDIRECTED, Finding, as_relation
from ..doc.units import Range, Ranges, Unit, as_ranges
from ..errors import AnnotationError
from ..formats.json_text import Record
from ..metrics.findings import match, match_relations
from ..training.raw import Passage

SUGGESTED, ACCEPTED, REJECTED = STATUSES = "suggested", "accepted", "rejected"

Roles = tuple[tuple[str, Ranges], ...]  # each role's name and spans, the head first


@dataclass(frozen=True)
class CardFinding:
    """A finding by its offsets in a passage."""

    label: str  # empty until the user or a seed word gives one
    roles: Roles
    score: float = 1.0
    status: str = ACCEPTED

    @classmethod
    def of(cls, finding: Finding, status: str = ACCEPTED) -> "CardFinding":
        roles = tuple((name, unit.offsets) for name, unit in finding.roles.items())
        return cls(finding.label, roles, round(finding.score, 4), status)

    @classmethod
    def from_json(cls, item: Record, text: str) -> "CardFinding":
        given = item["roles"] if "roles" in item else _roles_of_link(item)
        roles = tuple((name, as_ranges(spans)) for name, spans in given)
        finding = cls(item["label"], roles, float(item["score"]), item["status"])
        is_placed = all(_are_spans(spans, len(text)) for _, spans in roles)
        is_named = all(isinstance(name, str) for name in (finding.label, *finding.names))
        has_roles = 0 < len(roles) == len(set(finding.names))
        if not (is_placed and is_named and has_roles and finding.status in STATUSES and 0 <= finding.score <= 1):
            raise AnnotationError("Each role of a finding must have stretches of its passage, in text order.")
        return finding

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.roles)

    @property
    def identity(self) -> tuple[str, Roles]:
        return self.label, (self.roles[0], *sorted(self.roles[1:]))

    def on(self, doc: Doc) -> Finding:
        return Finding(self.label, {name: Unit(doc, spans) for name, spans in self.roles}, score=self.score)

    def within(self, passage: Passage) -> "CardFinding | None":
        """A finding of the passage's document, with the spans that the passage holds. None if it holds no head."""
        first, last = passage.start, passage.start + len(passage.text)
        moved = [
            (name, tuple((max(a, first) - first, min(b, last) - first) for a, b in spans if a < last and first < b))
            for name, spans in self.roles
        ]
        return replace(self, roles=tuple(role for role in moved if role[1])) if moved[0][1] else None


def _are_spans(spans: Ranges, length: int) -> bool:
    edges = [0, *(edge for span in spans for edge in span), length]
    is_ordered = all(type(edge) is int for edge in edges) and all(a <= b for a, b in pairwise(edges))
    return bool(spans) and is_ordered and all(start < end for start, end in spans)


def _roles_of_link(item: Record) -> Iterable[tuple[str, list[Range]]]:
    """Sessions of format 2 have two stretches, which are equal for a single unit."""
    sides = [[item["first"]], [item["second"]]]
    names = SINGLE if sides[0] == sides[1] else DIRECTED if item["head"] else UNDIRECTED
    return zip(names, reversed(sides) if item["head"] == "arg2" else sides, strict=False)


def findings_from_json(items: Iterable[Record], text: str) -> tuple[CardFinding, ...]:
    return tuple(CardFinding.from_json(item, text) for item in items)


def _listed(item: Record) -> list[Record]:
    return item["findings"] if "findings" in item else item["links"]  # their name in format 2


@dataclass(frozen=True)
class Prediction:
    """What the finder found in a random passage before the user saw it."""

    learned: int  # how many findings it had been trained on
    findings: tuple[CardFinding, ...]
    halved: tuple[CardFinding, ...] | None  # the same from a finder that had about half as many

    @classmethod
    def from_json(cls, item: Record, text: str) -> "Prediction":
        halved = None if item["halved"] is None else findings_from_json(item["halved"], text)
        return cls(int(item["learned"]), findings_from_json(_listed(item), text), halved)


@dataclass(frozen=True)
class Card:
    passage: Passage
    clauses: Ranges
    findings: tuple[CardFinding, ...]
    prediction: Prediction | None = None
    drawn: object = None  # if it is a whole document of a random sample, its id as the file has it

    @classmethod
    def from_json(cls, item: Record) -> "Card":
        passage = Passage(*item["passage"])
        clauses = tuple((int(start), int(end)) for start, end in item["clauses"])
        prediction = item["prediction"] and Prediction.from_json(item["prediction"], passage.text)
        return cls(passage, clauses, findings_from_json(_listed(item), passage.text), prediction, item.get("drawn"))

    @property
    def is_drawn(self) -> bool:
        return self.drawn is not None

    @property
    def key(self) -> str:
        """A sample may have the same text twice."""
        return key_of(str(self.drawn) if self.is_drawn else self.passage.text)

    @property
    def accepted(self) -> list[CardFinding]:
        return [finding for finding in self.findings if finding.status == ACCEPTED]


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def bare_doc(text: str) -> Doc:
    """A Doc to hold offsets, which needs no tokenizer."""
    return Doc(Vocab(), words=[text], spaces=[False]) if text else Doc(Vocab())


def placed(findings: Iterable[CardFinding], doc: Doc) -> list[Finding]:
    return [finding.on(doc) for finding in findings]


def matches(gold: Sequence[Finding], found: Sequence[Finding], *, by_head: bool) -> list[int | None]:
    """As `evaluate` matches: by label and head, or else as relations, by label and both arguments."""
    if by_head:
        return match(gold, found)
    return match_relations(list(map(as_relation, gold)), list(map(as_relation, found)))
