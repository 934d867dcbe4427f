"""Units, pairs and relations, and how a Doc keeps them: as character offsets, which it shows as spans on access."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import AnnotationError
from ..store import check_not_lost, store, stored
from ..store.entries import Entries
from .roles import role_sides

Range = tuple[int, int]
Ranges = tuple[Range, ...]
Side = Literal["arg1", "arg2"]

_UNITS = ("arg1", "arg2", "marker")  # the fields of pairs and relations that hold a Unit
_lengths: WeakKeyDictionary[Doc, int] = WeakKeyDictionary()


@dataclass(frozen=True)
class Unit:
    """An argument: one stretch of a Doc's text, or several where it is interrupted."""

    doc: Doc = field(compare=False)
    offsets: Ranges

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", tuple((int(start), int(end)) for start, end in self.offsets))
        if not self.offsets:
            raise AnnotationError("A unit needs at least one span.")
        _check_ranges(self.doc, self.offsets, "The spans of a unit")

    @classmethod
    def from_spans(cls, *spans: Span) -> "Unit":
        """The unit of these spans, without the white space at their edges."""
        return cls(spans[0].doc, tuple(sorted(map(_trimmed, spans))))

    @property
    def start_char(self) -> int:
        """The offset of its first character."""
        return self.offsets[0][0]

    @property
    def spans(self) -> list[Span]:
        """The tokens that the unit's characters touch."""
        return [_span(self.doc, *piece) for piece in self.offsets]

    @property
    def text(self) -> str:
        """The unit's own characters, its pieces joined by a space."""
        return " ".join(
            span.text_with_ws[start - span.start_char : end - span.start_char]
            for span, (start, end) in zip(self.spans, self.offsets, strict=True)
        )

    def __repr__(self) -> str:
        return f"Unit({self.text!r})"

    def __str__(self) -> str:
        return self.text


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

    def __post_init__(self) -> None:
        _check_arguments(self)
        if self.nuclearity not in ("arg1", "arg2", "both", None):
            raise AnnotationError(f"The nucleus must be 'arg1', 'arg2', 'both' or none, not {self.nuclearity!r}.")
        if not all(isinstance(name, str) and name for name in (self.label, self.scheme)):
            raise AnnotationError(f"Label and scheme must be names, not {self.label!r} and {self.scheme!r}.")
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
        return self.arg1.doc._.discsemi_context(self)

    @property
    def page(self) -> int | None:
        """The page on which `arg1` begins, from 1; None in a document without pages."""
        starts = stored(self.arg1.doc)["pages"]
        return max(bisect_right(starts, self.arg1.start_char), 1) if starts else None

    def __repr__(self) -> str:
        return f"Relation({self.label!r}, {self.arg1.text!r}, {self.arg2.text!r}, score={self.score:.2f})"


def _checked_sides(sides: Sequence[str]) -> tuple[str, str]:
    names = sides if isinstance(sides, list | tuple) else ()
    if len(names) != 2 or not all(isinstance(name, str) and name for name in names) or names[0] == names[1]:
        raise AnnotationError(f"The sides must be two different names, for the dependent and the head, not {sides!r}.")
    return names[0], names[1]


def _check_arguments(pair: Pair | Relation) -> None:
    for name in _UNITS:
        if isinstance(span := getattr(pair, name, None), Span):
            object.__setattr__(pair, name, Unit.from_spans(span))
    object.__setattr__(pair, "score", float(pair.score))
    if pair.arg1.start_char > pair.arg2.start_char:
        raise AnnotationError(f"arg1 must come first in the text, but {pair.arg1!r} follows {pair.arg2!r}. Swap them.")
    if pair.head not in ("arg1", "arg2", None):
        raise AnnotationError(f"The head must be 'arg1', 'arg2' or none, not {pair.head!r}.")
    if not 0 <= pair.score <= 1:
        raise AnnotationError(f"A score must lie between 0 and 1, not {pair.score}.")


def text_length(doc: Doc) -> int:
    """`len(doc.text)`, without building the text."""
    if not len(doc):
        return 0
    if (length := _lengths.get(doc)) is None:
        last = doc[-1]
        length = _lengths[doc] = last.idx + len(last) + len(last.whitespace_)
    return length


def _check_ranges(doc: Doc, ranges: Sequence[Range], what: str) -> None:
    length = text_length(doc)
    for start, end in ranges:
        if not 0 <= start < end <= length:
            raise AnnotationError(f"{what} must be stretches of the text's {length} characters; {start}-{end} is not.")
    for before, after in pairwise(ranges):
        if after[0] < before[1]:
            raise AnnotationError(f"{what} must be in text order without overlap, but {after} follows {before}.")


def _trimmed(span: Span) -> Range:
    text = span.text
    start = span.start_char + len(text) - len(text.lstrip())
    return start, start + len(text.strip())


def _span(doc: Doc, start: int, end: int) -> Span:
    span = doc.char_span(start, end, alignment_mode="expand")
    assert span is not None
    return span


def doc_id(doc: Doc) -> object:
    """The name that the document had in its file, or None."""
    return stored(doc)["id"]


def _layers(doc: Doc) -> Entries:
    check_not_lost(doc)
    return stored(doc)


def as_ranges(offsets: Iterable[Sequence[int]]) -> Ranges:
    return tuple((start, end) for start, end in offsets)


def edu_offsets(doc: Doc) -> list[Range]:
    return [(start, end) for start, end in _layers(doc)["edus"] or ()]


def get_edus(doc: Doc) -> list[Span]:
    """The EDUs as spans. A token that was later merged across a boundary goes to the earlier EDU."""
    spans: list[Span] = []
    for start, end in edu_offsets(doc):
        span = _span(doc, start, end)
        taken = spans[-1].end if spans else 0
        spans.append(doc[taken : span.end] if span.start < taken < span.end else span)
    return spans


def set_edus(doc: Doc, edus: Iterable[Span | Range] | None) -> None:
    """Store spans or character offsets; None removes them. What was built on other EDUs is dropped."""
    ranges = None
    if edus is not None:
        ranges = sorted(_trimmed(edu) if isinstance(edu, Span) else (int(edu[0]), int(edu[1])) for edu in edus)
        _check_ranges(doc, ranges, "EDUs")
    if stored(doc)["edus"] is not None:
        if ranges == edu_offsets(doc) or ranges == [_trimmed(edu) for edu in get_edus(doc)]:
            return
        store(doc, pairs=None, certainty=None, relations=None, nesting=None, sentence_starts=None)
    store(doc, edus=ranges)


def _record(pair: Pair | Relation) -> dict[str, Any]:
    record = {name: value.offsets if isinstance(value, Unit) else value for name, value in vars(pair).items()}
    if record.get("sides") is None:
        record.pop("sides", None)  # so that earlier releases read the record
    return record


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
    return [(_span(doc, start, end), score) for start, end, score in _layers(doc)["coherence"] or ()]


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
