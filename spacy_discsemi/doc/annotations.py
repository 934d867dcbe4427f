"""EDUs, pairs and relations, and how a Doc keeps them: as character offsets, which it shows as spans on access."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import AnnotationError
from ..store import check_not_lost, store, stored
from ..store.entries import Entries
from .roles import TREE_SCHEMES, role_sides
from .units import Range, Ranges, Side, Unit, as_ranges, check_ranges, span_at, trimmed  # noqa: F401

Maker = Literal["model", "person"]

_UNITS = ("arg1", "arg2", "marker")  # the fields of pairs and relations that hold a Unit


@dataclass(frozen=True)
class Pair:
    """Two arguments in text order. `head` is the one that the other attaches to; `score` is the link's probability."""

    arg1: Unit
    arg2: Unit
    head: Side | None = None
    score: float = 1.0

    def __post_init__(self) -> None:
        _check_arguments(self)


@dataclass(frozen=True)
class Relation:
    """A labelled pair. `score` is the probability that link and label are both right."""

    arg1: Unit
    arg2: Unit
    label: str
    scheme: str = "rst"
    score: float = 1.0
    head: Side | None = None
    nuclearity: Literal["arg1", "arg2", "both"] | None = None
    marker: Unit | None = None  # the connective, with its place
    kind: str | None = None  # in PDTB-style gold: "explicit", "implicit" and so on
    sides: tuple[str, str] | None = None  # a user's own names for the roles of the dependent and the head
    source: Maker = "person"  # who made it

    def __post_init__(self) -> None:
        _check_arguments(self)
        if self.nuclearity not in ("arg1", "arg2", "both", None):
            raise AnnotationError(f"The nucleus must be 'arg1', 'arg2', 'both' or none, not {self.nuclearity!r}.")
        check_labelling(self.label, self.scheme, self.source)
        if self.sides is not None:
            object.__setattr__(self, "sides", _checked_sides(self.sides))

    @property
    def nucleus(self) -> Unit | None:
        """The more central argument; None in a multinuclear relation and in a scheme without nuclearity."""
        return {"arg1": self.arg1, "arg2": self.arg2}.get(self.nuclearity or "")

    @property
    def satellite(self) -> Unit | None:
        """The less central argument; None where `nucleus` is."""
        return {"arg1": self.arg2, "arg2": self.arg1}.get(self.nuclearity or "")

    @property
    def connective(self) -> str | None:
        """The words that signal the relation, such as "because" or "if then"."""
        return self.marker.text if self.marker else None

    @property
    def extent1(self) -> Unit:
        """`arg1` whole: with its dependents, its coordinated parts and the items of its list."""
        return self.arg1.doc._.discsemi_extents(self)[0]

    @property
    def extent2(self) -> Unit:
        """`arg2` whole."""
        return self.arg1.doc._.discsemi_extents(self)[1]

    @property
    def role_sides(self) -> dict[str, Side]:
        """The argument that plays each role, such as `{"condition": "arg1", "consequence": "arg2"}`."""
        return role_sides(self)

    @property
    def roles(self) -> dict[str, Unit]:
        """The extent that plays each role; empty where the label has no roles."""
        return {role: self.extent1 if side == "arg1" else self.extent2 for role, side in self.role_sides.items()}

    @property
    def context(self) -> Span:
        """The sentence or sentences that hold both extents."""
        return self.arg1.doc._.discsemi_context([self.arg1, self.arg2, self.extent1, self.extent2])

    @property
    def section(self) -> str | None:
        """The number and heading of the section in which `arg1` begins."""
        return self.arg1.doc._.discsemi_section(self.arg1.start_char)

    @property
    def page(self) -> int | None:
        """The page on which `arg1` begins, from 1; None in a document without pages."""
        return page_of(self.arg1)

    def __repr__(self) -> str:
        return f"Relation({self.label!r}, {self.arg1.text!r}, {self.arg2.text!r}, score={self.score:.2f})"


def check_labelling(label: object, scheme: object, source: object) -> None:
    if not all(isinstance(name, str) and name for name in (label, scheme)):
        raise AnnotationError(f"Label and scheme must be names, not {label!r} and {scheme!r}.")
    if source not in ("model", "person"):
        raise AnnotationError(f"The source must be 'model' or 'person', not {source!r}.")


def checked_score(score: float) -> float:
    if not 0 <= float(score) <= 1:
        raise AnnotationError(f"A score must lie between 0 and 1, not {score}.")
    return float(score)


def page_of(unit: Unit) -> int | None:
    starts = stored(unit.doc)["pages"]
    return max(bisect_right(starts, unit.start_char), 1) if starts else None


def _checked_sides(sides: Sequence[str]) -> tuple[str, str]:
    names = sides if isinstance(sides, list | tuple) else ()
    if len(names) != 2 or not all(isinstance(name, str) and name for name in names) or names[0] == names[1]:
        raise AnnotationError(f"The sides must be two different names, for the dependent and the head, not {sides!r}.")
    return names[0], names[1]


def _check_arguments(pair: Pair | Relation) -> None:
    for name in _UNITS:
        if isinstance(span := getattr(pair, name, None), Span):
            object.__setattr__(pair, name, Unit.from_spans(span))
    object.__setattr__(pair, "score", checked_score(pair.score))
    if pair.arg1.start_char > pair.arg2.start_char:
        raise AnnotationError(f"arg1 must come first in the text, but {pair.arg1!r} follows {pair.arg2!r}. Swap them.")
    if pair.head not in ("arg1", "arg2", None):
        raise AnnotationError(f"The head must be 'arg1', 'arg2' or none, not {pair.head!r}.")


def doc_id(doc: Doc) -> object:
    """The name that the document had in its file, or None."""
    return stored(doc)["id"]


def _layers(doc: Doc) -> Entries:
    check_not_lost(doc)
    return stored(doc)


def edu_offsets(doc: Doc) -> list[Range]:
    return [(start, end) for start, end in _layers(doc)["edus"] or ()]


def get_edus(doc: Doc) -> list[Span]:
    """The EDUs as spans. A token that was later merged across a boundary goes to the earlier EDU."""
    spans: list[Span] = []
    for start, end in edu_offsets(doc):
        span = span_at(doc, start, end)
        taken = spans[-1].end if spans else 0
        spans.append(doc[taken : span.end] if span.start < taken < span.end else span)
    return spans


def set_edus(doc: Doc, edus: Iterable[Span | Range] | None) -> None:
    """Store spans or offsets; None removes them. What was built on other EDUs goes; a person's findings stay."""
    ranges = None
    if edus is not None:
        ranges = sorted(trimmed(edu) if isinstance(edu, Span) else (int(edu[0]), int(edu[1])) for edu in edus)
        check_ranges(doc, ranges, "EDUs")
    if stored(doc)["edus"] is not None:
        if ranges == edu_offsets(doc) or ranges == [trimmed(edu) for edu in get_edus(doc)]:
            return
        marked = [r for r in get_relations(doc) if r.source == "person" and r.scheme not in TREE_SCHEMES]
        set_relations(doc, marked or None)
        store(doc, pairs=None, certainty=None, nesting=None, sentence_starts=None, extents=None)
    store(doc, edus=ranges)


def _record(pair: Pair | Relation) -> dict[str, Any]:
    return {name: value.offsets if isinstance(value, Unit) else value for name, value in vars(pair).items()}


def _fields(doc: Doc, key: Literal["pairs", "relations"]) -> Iterator[dict[str, Any]]:
    unit = cache(partial(Unit, doc))  # most units are in several records
    for record in _layers(doc)[key] or ():
        yield record | {name: unit(as_ranges(record[name])) for name in _UNITS if record.get(name)}


def get_connectives(doc: Doc) -> list[Unit]:
    return [Unit(doc, as_ranges(offsets)) for offsets in _layers(doc)["connectives"] or ()]


def set_connectives(doc: Doc, connectives: Iterable[Unit | Span] | None) -> None:
    units = [unit if isinstance(unit, Unit) else Unit.from_spans(unit) for unit in connectives or ()]
    offsets = None if connectives is None else sorted(unit.offsets for unit in units)
    if stored(doc)["connectives"] is None or offsets != [unit.offsets for unit in get_connectives(doc)]:
        store(doc, connectives=offsets, proposed_connectives=None)


def get_pairs(doc: Doc) -> list[Pair]:
    return [Pair(**fields) for fields in _fields(doc, "pairs")]


def set_pairs(doc: Doc, pairs: Iterable[Pair | tuple[Span, Span]] | None) -> None:
    """Store pairs, or tuples of two spans; None removes them. The pairs that a model proposed remain its own."""
    given = None if pairs is None else [p if isinstance(p, Pair) else Pair(*p) for p in pairs]  # type: ignore[arg-type]
    if stored(doc)["pairs"] is None or given != get_pairs(doc):
        store(doc, pairs=None if given is None else [_record(pair) for pair in given], proposed=None)


def get_relations(doc: Doc) -> list[Relation]:
    return [Relation(**fields) for fields in _fields(doc, "relations")]


def set_relations(doc: Doc, relations: Iterable[Relation] | None) -> None:
    store(doc, relations=None if relations is None else [_record(relation) for relation in relations])


def get_sentence_coherence(doc: Doc) -> list[tuple[Span, float]]:
    """Each sentence, with the probability that it and its two neighbours are coherent."""
    return [(span_at(doc, start, end), score) for start, end, score in _layers(doc)["coherence"] or ()]


def get_coherence_log_probability(doc: Doc) -> float | None:
    """The logarithm of the product of the sentences' scores, or None if the Doc was not scored."""
    sentences = _layers(doc)["coherence"]
    return None if sentences is None else round(math.fsum(math.log(score) for *_, score in sentences), 4)


def get_coherence(doc: Doc) -> float | None:
    """The geometric mean of the sentences' scores, which does not fall with length as their product does."""
    total = get_coherence_log_probability(doc)
    return None if total is None else round(math.exp(total / max(len(stored(doc)["coherence"] or ()), 1)), 4)


def pair_of(relation: Relation) -> Pair:
    return Pair(relation.arg1, relation.arg2, relation.head)


def gold_pairs(doc: Doc) -> list[Pair]:
    """The Doc's pairs or, where it has none, those of its first scheme's relations, each once."""
    if pairs := get_pairs(doc):
        return pairs
    relations = get_relations(doc)
    return list(dict.fromkeys(pair_of(r) for r in relations if r.scheme == relations[0].scheme))


def on_doc(pairs: Iterable[Pair], doc: Doc) -> list[Pair]:
    """The same pairs on another Doc of the same text."""
    return [Pair(Unit(doc, p.arg1.offsets), Unit(doc, p.arg2.offsets), p.head, p.score) for p in pairs]


def dependent_and_head(pair: Pair | Relation) -> tuple[Unit, Unit]:
    """A pair without a direction counts as headed by its first argument."""
    return (pair.arg1, pair.arg2) if pair.head == "arg2" else (pair.arg2, pair.arg1)


def edu_heads(edus: Sequence[Range], pairs: Iterable[Pair | Relation]) -> list[tuple[int, bool] | None]:
    """The links as a tree over EDUs: each EDU's head, and whether it continues the head's unit; None without a head.

    A later piece of a unit hangs on the piece before it, and a dependent on the nearest earlier piece of its head.
    """
    starts, ends = np.array(edus, dtype=int).reshape(-1, 2).T
    heads: list[tuple[int, bool] | None] = [None] * len(edus)
    for pair in pairs:
        dependent, head = (
            [i for s, e in unit.offsets for i in range(ends.searchsorted(s, "right"), starts.searchsorted(e))]
            for unit in dependent_and_head(pair)
        )
        for before, piece in (*pairwise(dependent), *pairwise(head)):
            if before != piece:
                heads[piece] = (before, True)
        if pair.head and dependent and head and heads[dependent[0]] is None and dependent[0] not in head:
            heads[dependent[0]] = (max((i for i in head if i < dependent[0]), default=head[0]), False)
    return heads
