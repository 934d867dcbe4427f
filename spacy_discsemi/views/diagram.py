"""What the page and the picture draw: a row for each unit, and arcs between the rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Range, Unit
from ..layout import outline
from ..metrics.scoring import coarse
from . import printable
from .texts import shown_name, without_margins

_HUES = {  # by coarse class; the others are grey
    **dict.fromkeys(("adversative", "comparison"), "red"),
    **dict.fromkeys(("causal", "explanation"), "orange"),
    **dict.fromkeys(("purpose", "mode"), "green"),
    **dict.fromkeys(("context", "temporal"), "teal"),
    **dict.fromkeys(("attribution", "evaluation"), "blue"),
    "contingency": "purple",
}
_NO_MARKUP = re.compile(r"[^\s#>*+=_|:`~•◦▪‣·–—\ufeff-]")


@dataclass
class Arc:
    """From a dependent's row to its head's. `lane` counts outwards from the text."""

    source: int
    target: int
    style: str  # "satellite", "multinuclear", "undirected" or "continues"
    label: str = ""
    score: float = 1.0
    hue: str = "grey"
    connective: str = ""
    rows: list[int] = field(default_factory=list)  # all that the two arguments touch
    page: int | None = None
    lane: int = 1
    shift: int = 0  # whether it leaves its row above (-1) or below (1) the middle, where arcs arrive

    @property
    def sign(self) -> str:
        if self.style == "satellite":
            return "↑" if self.target < self.source else "↓"
        return {"multinuclear": "+", "undirected": "↔", "continues": "continues "}[self.style]


@dataclass
class Row:
    parts: list[tuple[str, bool]]  # stretches of text, and whether each is a connective
    number: int | None = None  # None for text in no unit
    kind: str = "aside"  # or the kind of its block
    opens: bool = False  # whether it is the first of its block
    arcs: list[Arc] = field(default_factory=list)


@dataclass
class Diagram:
    name: str
    rows: list[Row]
    arcs: list[Arc]

    @property
    def lanes(self) -> int:
        return max((arc.lane for arc in self.arcs), default=0)


def diagram(doc: Doc) -> Diagram:
    relations = ann.get_relations(doc)
    units = list(dict.fromkeys(unit for r in relations for unit in (r.arg1, r.arg2)))
    rows, ranges = _rows(doc, units, {*ann.get_connectives(doc), *(r.marker for r in relations if r.marker)})
    numbered = [i for i, row in enumerate(rows) if row.number]
    starts, ends = [ranges[i][0] for i in numbered], [ranges[i][1] for i in numbered]

    def rows_of(start: int, end: int) -> list[int]:
        first = min(bisect_right(ends, start), len(ends) - 1)
        return numbered[first : max(bisect_left(starts, end), first + 1)]

    arcs, several = [], len({r.scheme for r in relations}) > 1
    for r in relations if numbered else ():
        dependent, head = ([i for piece in u.offsets for i in rows_of(*piece)] for u in ann.dependent_and_head(r))
        style = "multinuclear" if r.nuclearity == "both" else "satellite" if r.head else "undirected"
        label = _clean(f"{r.scheme}: {r.label}" if several and r.scheme != "rst" else r.label)
        hue, connective = _HUES.get(coarse(r.label), "grey"), _clean(r.connective or "")
        arcs.append(Arc(dependent[0], head[0], style, label, r.score, hue, connective, dependent + head, r.page))
    pieces = ([rows_of(*piece)[0] for piece in unit.offsets] for unit in units if numbered)
    for first, later in dict.fromkeys((own[0], later) for own in pieces for later in own[1:] if later != own[0]):
        arcs.append(Arc(later, first, "continues", rows=[first, later]))
    _assign_lanes(arcs, len(rows))
    for arc in arcs:
        rows[arc.source].arcs.append(arc)
    return Diagram(_clean(shown_name(ann.doc_id(doc))), rows, arcs)


def _clean(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(re.sub(r"\r\n?|[\f\v\x85]", "\n", text)))


def _rows(doc: Doc, units: list[Unit], connectives: set[Unit]) -> tuple[list[Row], list[Range]]:
    layout = outline(doc)
    text, block_ends = without_margins(layout), [block.end for block in layout.blocks]
    marked = np.zeros(len(text), dtype=bool)
    for start, end in (piece for connective in connectives for piece in connective.offsets):
        marked[start:end] = True
    rows: list[Row] = []
    ranges, position, block_before = [], 0, -1
    for number, (start, end) in enumerate([*(ann.edu_offsets(doc) or _atoms(text, units)), (len(text), 0)], 1):
        at = bisect_right(block_ends, start)
        kind = layout.blocks[at].kind if at < len(block_ends) else "paragraph"
        gap = text[position:start]
        # A heading's marks and a bullet are drawn; an item's number is shown with its unit.
        prefix = re.search(r"(?:^|\n)[ \t]*(\(?\w{1,4}[.)][ \t]+)$", gap[-24:]) if kind == "item" and end else None
        gap = gap[: -len(prefix[1])] if prefix else gap
        if _NO_MARKUP.search(gap):
            gap = re.sub(r"(?m)^(?:```|~~~).*\n?|^[#>*+-]+ \Z", "", gap)
            rows.append(Row([(_clean(gap).strip("\n").rstrip(), False)]))
            ranges.append((position, start))
        if end:
            cuts = [start, *(start + 1 + np.flatnonzero(np.diff(marked[start:end]))).tolist(), end]
            parts = [(re.sub(r"\s*\n\s*", " ", _clean(text[a:b])), bool(marked[a])) for a, b in pairwise(cuts)]
            if kind == "item" and at != block_before:
                parts.insert(0, (prefix[1] if prefix else "• ", False))
            rows.append(Row(parts, number, kind, at != block_before))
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
    """Arcs that reach one head from one side share a lane, which lies outside those that they enclose."""
    combs: dict[tuple[int, bool], list[Arc]] = {}
    for arc in arcs:
        combs.setdefault((arc.target, arc.source < arc.target), []).append(arc)
    reaches = [(max(abs(arc.source - arc.target) for arc in comb), *key) for key, comb in combs.items()]
    taken = np.zeros(rows, dtype=int)  # between each row and the next
    for reach, target, above in sorted(reaches):
        gaps = slice(target - reach, target) if above else slice(target, target + reach)
        taken[gaps] = lane = int(taken[gaps].max(initial=0)) + 1
        for arc in combs[target, above]:
            arc.lane = lane
    for arc in arcs:
        from_above, from_below = (arc.source, True) in combs, (arc.source, False) in combs
        arc.shift = (1 if arc.source < arc.target else -1) if from_above and from_below else from_above - from_below
