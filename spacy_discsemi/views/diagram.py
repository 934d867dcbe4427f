"""What the page and the picture draw: a row for each unit, and arcs between the rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypedDict

import numpy as np
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Range, Relation, Unit
from ..doc.context import sentences, shown
from ..doc.extents import units_of_context
from ..layout import outline
from ..store.entries import Fields
from .colours import class_hue, own_hues
from .texts import direction, drawable, seen, shown_text

_NO_MARKUP = re.compile(r"[^\s#>*+=_|:`~•◦▪‣·–—\ufeff-]")


@dataclass
class Arc:
    """From a dependent's row to its head's. `lane` counts outwards from the text."""

    source: int
    target: int
    style: str  # "satellite", "dependent", "multinuclear", "undirected", "single" or "continues"
    source_rows: list[int]  # all that the dependent touches
    target_rows: list[int]
    number: int | None = None  # among the relations that are drawn; None between the pieces of a unit
    scheme: str = ""
    label: str = ""
    is_own: bool = False  # whether its label is a finder's or a user's
    hue: str = "grey"
    score: float = 1.0
    page: int | None = None
    connective: str = ""
    context: list[Range] = field(default_factory=list)  # the first and last row of each run of its sentences
    layer: int = 0  # the number of its scheme, among those that its document has
    lane: int = 1
    shift: int = 0  # whether it leaves its row above (-1) or below (1) the middle, where arcs arrive

    @property
    def has_tip(self) -> bool:
        return self.style in ("satellite", "dependent")

    @property
    def sign(self) -> str:
        if self.source == self.target:
            return "in "
        if self.has_tip:
            return "↑" if self.target < self.source else "↓"
        return {"multinuclear": "+", "continues": "continues "}.get(self.style, "↔")


@dataclass
class DiagramRow:
    parts: list[tuple[str, bool]]  # stretches of text, and whether each is a connective
    number: int | None = None  # None for text in no unit
    kind: str = "aside"  # or the kind of its block
    opens: bool = False  # whether it is the first of its block
    direction: str = "ltr"  # that of its block
    arcs: list[Arc] = field(default_factory=list)  # those that leave it


class PlainDiagram(TypedDict):
    """The fields of a diagram's rows and arcs, as plain data."""

    rows: list[Fields]
    arcs: list[Fields]


@dataclass
class Diagram:
    rows: list[DiagramRow]
    arcs: list[Arc]

    @property
    def lanes(self) -> int:
        return max((arc.lane for arc in self.arcs), default=0)


def diagrams(drafts: Sequence[PlainDiagram], own_labels: Iterable[str] = ()) -> tuple[list[Diagram], dict[str, str]]:
    """The drafts with one name and colour for a label in all of them, and the hues of their own labels and these."""
    drawings = [
        Diagram([DiagramRow(**row, arcs=[]) for row in plain["rows"]], [Arc(**arc) for arc in plain["arcs"]])
        for plain in drafts
    ]
    related = [arc for drawn in drawings for arc in drawn.arcs if arc.scheme]
    hues = own_hues([*own_labels, *(arc.label for arc in related if arc.is_own)])
    has_several_schemes = len({arc.scheme for arc in related}) > 1
    for arc in related:
        arc.hue = hues[arc.label] if arc.is_own else class_hue(arc.label)
        if has_several_schemes and arc.scheme != "rst":
            arc.label = f"{arc.scheme}: {arc.label}"
    for drawn in drawings:
        for arc in drawn.arcs:
            drawn.rows[arc.source].arcs.append(arc)
    return drawings, hues


def draft(doc: Doc, relations: Sequence[Relation]) -> PlainDiagram:
    """All of a diagram of these relations that does not depend on other documents."""
    units = list(dict.fromkeys(unit for r in relations for unit in (r.arg1, r.arg2)))
    rows, ranges = _rows(doc, units, {*ann.get_connectives(doc), *(r.marker for r in relations if r.marker)})
    numbered = [i for i, row in enumerate(rows) if row.number]
    starts, ends = [ranges[i][0] for i in numbered], [ranges[i][1] for i in numbered]

    def rows_of(start: int, end: int) -> list[int]:
        first = min(bisect_right(ends, start), len(ends) - 1)
        return numbered[first : max(bisect_left(starts, end), first + 1)]

    arcs, schemes = [], sorted({r.scheme for r in relations}, key=lambda scheme: (scheme != "rst", scheme))
    for number, r in enumerate(relations if numbered else ()):
        dependent, head = ([i for piece in u.offsets for i in rows_of(*piece)] for u in ann.dependent_and_head(r))
        arc = Arc(dependent[0], head[0], _style(r), dependent, head, number, layer=schemes.index(r.scheme))
        arc.scheme, arc.label, arc.is_own = drawable(r.scheme), drawable(r.label), _is_own(r)
        arc.score, arc.page = r.score, r.page
        arc.connective = drawable(shown(doc, r.marker.offsets, " ")) if r.marker else ""
        arc.context = [
            (run[0], run[-1]) for run in (rows_of(*stretch) for stretch in sentences(doc, units_of_context(r)))
        ]
        arcs.append(arc)
    pieces = ([rows_of(*piece)[0] for piece in unit.offsets] for unit in units if numbered)
    for first, later in dict.fromkeys((rows[0], later) for rows in pieces for later in rows[1:] if later != rows[0]):
        arcs.append(Arc(later, first, "continues", [later], [first]))
    _assign_lanes(arcs, len(rows))
    plain_rows = [{name: value for name, value in vars(row).items() if name != "arcs"} for row in rows]
    return PlainDiagram(rows=plain_rows, arcs=list(map(vars, arcs)))


def _is_own(relation: Relation) -> bool:
    """Whether it is a finder's or a user's. In JSONL, a relation that names no scheme counts as `rst`."""
    return relation.scheme != "pdtb" and relation.nuclearity is None


def _style(relation: Relation) -> str:
    if relation.arg1 == relation.arg2:
        return "single"
    if relation.nuclearity == "both":
        return "multinuclear"
    if relation.head is None:
        return "undirected"
    return "satellite" if relation.nuclearity else "dependent"


def _rows(doc: Doc, units: list[Unit], connectives: set[Unit]) -> tuple[list[DiagramRow], list[Range]]:
    layout = outline(doc)
    text, block_ends = shown_text(doc), [block.end for block in layout.blocks]
    marked = np.zeros(len(text), dtype=bool)
    for start, end in (piece for connective in connectives for piece in connective.offsets):
        marked[start:end] = True
    directions = [direction(text[block.start : block.end]) for block in layout.blocks] + ["ltr"]
    rows: list[DiagramRow] = []
    ranges, position, block_before = [], 0, -1
    for number, (start, end) in enumerate([*(ann.edu_offsets(doc) or _atoms(text, units)), (len(text), 0)], 1):
        at = bisect_right(block_ends, start)
        kind = layout.blocks[at].kind if at < len(block_ends) else "paragraph"
        gap = seen(text[position:start])
        # A heading's marks and a bullet are drawn; an item's number is shown with its unit.
        prefix = re.search(r"(?:^|\n)[ \t]*(\(?\w{1,4}[.)][ \t]+)$", gap[-24:]) if kind == "item" and end else None
        gap = gap[: -len(prefix[1])] if prefix else gap
        if _NO_MARKUP.search(gap):
            gap = re.sub(r"(?m)^[ \t]*•[ \t]*\Z", "", gap)
            rows.append(DiagramRow([(gap.strip("\n").rstrip(), False)]))
            ranges.append((position, start))
        if end:
            cuts = [start, *(start + 1 + np.flatnonzero(np.diff(marked[start:end]))).tolist(), end]
            parts = [(re.sub(r"\s*\n\s*", " ", seen(text[a:b])), bool(marked[a])) for a, b in pairwise(cuts)]
            if kind == "item" and at != block_before:
                parts.insert(0, (prefix[1] if prefix else "• ", False))
            rows.append(DiagramRow(parts, number, kind, at != block_before, directions[at]))
            ranges.append((start, end))
            position, block_before = end, at
    return rows, ranges


def _atoms(text: str, units: list[Unit]) -> Iterator[Range]:
    """Where a Doc has no EDUs: the stretches between all edges of its arguments."""
    edges = sorted({0, len(text), *(edge for unit in units for piece in unit.offsets for edge in piece)})
    for start, end in pairwise(edges if units else ()):
        piece = text[start:end]
        if re.search(r"\w", piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _assign_lanes(arcs: list[Arc], rows: int) -> None:
    """A scheme's arcs that reach one head from one side share a lane, which lies outside those that they enclose."""
    combs: dict[tuple[int, bool, int], list[Arc]] = {}
    for arc in arcs:
        combs.setdefault((arc.target, arc.source < arc.target, arc.layer), []).append(arc)
    reaches = [(max(abs(arc.source - arc.target) for arc in comb), *key) for key, comb in combs.items()]
    taken = np.zeros(rows, dtype=int)  # between each row and the next
    for reach, target, above, layer in sorted(reaches):
        gaps = slice(target - reach, target) if above else slice(target, target + reach)
        taken[gaps] = lane = int(taken[gaps].max(initial=0)) + 1
        for arc in combs[target, above, layer]:
            arc.lane = lane
    for arc in arcs:
        from_above, from_below = ((arc.source, above, arc.layer) in combs for above in (True, False))
        arc.shift = (1 if arc.source < arc.target else -1) if from_above and from_below else from_above - from_below
