"""Whole arguments: the text that each head unit of a relation stands for.

Extents are derived, and stored only where other links were filtered out.
What they need is worked out on first use, and again when the store has changed.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..layout.lists import ANNOUNCING
from ..store.entries import Layer
from . import annotations as ann
from . import edges
from .annotations import Range, Ranges, Relation, Unit
from .context import bounds_of, merged
from .reach import ADVERBIAL, Reach
from .roles import TREE_SCHEMES
from .trees import Link, get_links
from .units import as_ranges

_LAYERS: tuple[Layer, ...] = ("edus", "relations", "nesting", "sentence_starts", "extents")  # what extents depend on


def extents(relation: Relation) -> tuple[Unit, Unit]:
    """The whole of `arg1` and of `arg2`. Off the Doc's tree, these are the arguments themselves."""
    doc = relation.arg1.doc
    found = _tree_extents(doc).get(relation) if _may_be_link(relation) and ann.stored(doc)["edus"] else None
    if found is None:
        return relation.arg1, relation.arg2
    return Unit(doc, found[0]), Unit(doc, found[1])


def units_of_context(relation: Relation) -> list[Unit]:
    return [relation.arg1, relation.arg2, *extents(relation)]


def keep_extents(doc: Doc, wholes: Mapping[Relation, tuple[Unit, Unit]]) -> None:
    """Store these extents, for a Doc that lacks the links which they follow from."""
    units = ((r.arg1, r.arg2, *whole) for r, whole in wholes.items() if _may_be_link(r))
    ann.store(doc, extents=[[[list(piece) for piece in unit.offsets] for unit in four] for four in units])


def _may_be_link(relation: Relation) -> bool:
    return relation.scheme in TREE_SCHEMES and relation.head is not None and relation.sides is None


def _key(relation: Relation) -> tuple[object, ...]:
    """Equal for equal relations, and without a reference that would keep their Doc alive."""
    return tuple(value.offsets if isinstance(value, Unit) else value for value in vars(relation).values())


@dataclass
class _Side:
    """What one side of a link takes in."""

    is_head: bool
    edus: set[int] = field(default_factory=set)
    items: Range | None = None  # the list that it takes in, with the end of the lead-in if it has that


class TreeExtents:
    """The extents of the relations that link a Doc's EDUs, as character offsets."""

    def __init__(self, doc: Doc) -> None:
        self.layers = [ann.stored(doc)[name] for name in _LAYERS]
        self.bounds = bounds_of(doc)
        self.edus = ann.edu_offsets(doc)
        self.numbers = {edu: i for i, edu in enumerate(self.edus)}
        sentences = [self.bounds.sentence_of(*edu) for edu in self.edus]
        self.sentence_of = [-1 - i if n is None else n for i, n in enumerate(sentences)]  # outside prose, each is alone
        linking = [relation for relation in ann.get_relations(doc) if self._links_edus(relation)]
        tree = [relation for relation in linking if relation.scheme == "rst"] or linking
        self.reach = Reach(edges.with_markers(self.bounds.text, self.edus), self.sentence_of, get_links(doc, tree))
        # A PDTB sense on an RST link has that link's extents.
        self.kinds = {(r.arg1.offsets, r.arg2.offsets): (r.label, r.nuclearity == "both") for r in reversed(tree)}
        self.known: dict[tuple[object, ...], tuple[Ranges, Ranges] | None] = dict.fromkeys(map(_key, linking))
        kept = (list(map(as_ranges, four)) for four in ann.stored(doc)["extents"] or ())
        self.kept = {(arg1, arg2): (extent1, extent2) for arg1, arg2, extent1, extent2 in kept}

    def is_current(self, doc: Doc) -> bool:
        """The store replaces its entries and never changes them, so their identity tells."""
        return all(ann.stored(doc)[name] is layer for name, layer in zip(_LAYERS, self.layers, strict=True))

    def get(self, relation: Relation) -> tuple[Ranges, Ranges] | None:
        """None for a relation that is not stored, or is no link between EDUs."""
        if kept := self.kept.get((relation.arg1.offsets, relation.arg2.offsets)):
            return kept
        key = _key(relation)
        if key in self.known and self.known[key] is None:
            dependent, head = (tuple(self.bounds.without_furniture(side)) for side in self._extents(relation))
            self.known[key] = (dependent, head) if relation.head == "arg2" else (head, dependent)
        return self.known.get(key)

    def _links_edus(self, relation: Relation) -> bool:
        pieces = relation.arg1.offsets + relation.arg2.offsets
        distinct = len(set(pieces)) == len(pieces)
        return _may_be_link(relation) and distinct and all(piece in self.numbers for piece in pieces)

    def _extents(self, relation: Relation) -> tuple[Ranges, Ranges]:
        """The dependent's extent and the head's."""
        label, multinuclear = self.kinds.get((relation.arg1.offsets, relation.arg2.offsets), (relation.label, False))
        dependent, head = map(self._stretches, self._sides(relation, label, multinuclear))
        plain = self._trimmed(dependent) or dependent, self._trimmed(head) or head
        first, second = (self.sentence_of[self.numbers[unit.offsets[0]]] for unit in (relation.arg1, relation.arg2))
        if first != second:
            return plain
        _, limit = self.bounds.sentences[first]
        if label.startswith(ADVERBIAL) and not multinuclear and len(dependent) == 1:
            adverbial, head = edges.part_clauses(self.bounds.text, dependent[0], head, limit)
            dependent = (adverbial,)
        start, end = self._bounds(relation, sorted(dependent + head), limit)
        dependent, head = (self._trimmed((max(a, start), min(b, end)) for a, b in side) for side in (dependent, head))
        return (dependent, head) if dependent and head else plain

    def _bounds(self, relation: Relation, stretches: Sequence[Range], limit: int) -> Range:
        """The brackets, quotation or table cell that hold a link within a sentence. A list may go on after `limit`."""
        start, end = stretches[0][0], stretches[-1][1]
        if end > limit:
            return start, end
        last = max(stretches[-1][0], *(unit.offsets[-1][0] for unit in (relation.arg1, relation.arg2)))
        end = edges.enclosed_end(self.bounds.text, start, (last, end))
        cell_start, cell_end = self.bounds.cell(relation.arg1.offsets[0][1] - 1, last + 1) or (start, end)
        return cell_start, min(end, cell_end)

    def _sides(self, relation: Relation, label: str, multinuclear: bool) -> tuple[_Side, _Side]:
        """The dependent's side and the head's."""
        units = [[self.numbers[piece] for piece in unit.offsets] for unit in ann.dependent_and_head(relation)]
        dependent, head = _Side(is_head=False), _Side(is_head=True)
        dependent_pieces, head_pieces = map(self._by_sentence, units)
        for sentence in dependent_pieces.keys() | head_pieces.keys():
            if sentence not in head_pieces:
                dependent.edus.update(self.reach.alone(dependent_pieces[sentence]))
            elif sentence not in dependent_pieces:
                head.edus.update(self.reach.alone(head_pieces[sentence]))
            else:
                link = Link(head_pieces[sentence][0], label, multinuclear)
                inner, outer = self.reach.divide(dependent_pieces[sentence], head_pieces[sentence], link)
                dependent.edus |= inner
                head.edus |= outer
        for side, other in ((dependent, head), (head, dependent)):
            self._add_list(side, other, adverbial=label.startswith(ADVERBIAL))
        return dependent, head

    def _by_sentence(self, unit: Sequence[int]) -> dict[int, list[int]]:
        return {sentence: list(pieces) for sentence, pieces in groupby(unit, self.sentence_of.__getitem__)}

    def _add_list(self, side: _Side, other: _Side, *, adverbial: bool) -> None:
        """Give the list under a side's sentence to the side that it belongs to."""
        leading = [i for i in side.edus if self.sentence_of[i] in self.bounds.lists]
        if not leading or side.items:
            return
        lead_in = self.reach.sentences[min(leading)]
        last = max(side.edus.intersection(lead_in))
        items = self.bounds.lists[self.sentence_of[last]]
        stretches = self._stretches(other)
        if not any(start < items.end and items.start < end for start, end in stretches):
            if self._owns_list(side, other, lead_in):
                side.items = (self.edus[last][0] if last == lead_in[-1] else items.start, items.end)
            return
        lead_in_to_list = max(side.edus) < lead_in.stop <= min(other.edus) and self.edus[last][1] <= items.start
        # A unit of the first item stands for the whole list, and so does any that the lead-in hangs on.
        if lead_in_to_list and (other.is_head or stretches[0][0] < items.first_item_end):
            takes_rest = adverbial and other.is_head and last < lead_in[-1]
            other.items = (self.edus[last + 1][0] if takes_rest else items.start, items.end)

    def _owns_list(self, side: _Side, other: _Side, lead_in: range) -> bool:
        """The side that ends the lead-in has the list, unless only the other says "the following" or the like."""
        announced = [any(ANNOUNCING.search(self.reach.texts[i]) for i in s.edus if i in lead_in) for s in (side, other)]
        if lead_in[-1] in side.edus:
            return announced != [False, True]
        return announced == [True, False]

    def _stretches(self, side: _Side) -> Ranges:
        """A side's characters: a stretch for each run of EDUs, joined with its list where they meet."""
        pieces = [(self.edus[run[0]][0], self.edus[run[-1]][1]) for run in _runs(side.edus)]
        return tuple(merged([*pieces, side.items] if side.items else pieces))

    def _trimmed(self, stretches: Iterable[Range]) -> Ranges:
        text, is_english = self.bounds.text, self.bounds.is_english
        return tuple(piece for stretch in stretches if (piece := edges.trim(text, *stretch, is_english=is_english)))


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    """Numbers in runs without a gap."""
    groups = groupby(enumerate(sorted(numbers)), lambda item: item[1] - item[0])
    return [[number for _, number in group] for _, group in groups]


_known_extents: WeakKeyDictionary[Doc, TreeExtents] = WeakKeyDictionary()


def _tree_extents(doc: Doc) -> TreeExtents:
    if doc not in _known_extents or not _known_extents[doc].is_current(doc):
        _known_extents[doc] = TreeExtents(doc)
    return _known_extents[doc]
