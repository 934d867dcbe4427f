"""The RST constituency tree of a Doc, built from its relations.

Relations say which unit hangs on which, but not whether a head joins its left or its right dependent first. Readers
of treebanks store that order as the Doc's `nesting`; otherwise the layout decides. Trees can be as deep as a document
is long, so nothing here recurses.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Literal

from spacy.tokens import Doc, Span

from ..layout import outline
from . import annotations as ann
from .annotations import Range, Relation, Side, Unit

SPAN, SAME_UNIT = "span", "same-unit"
UNLINKED = "unlinked"  # holds in the tree what has no head, or a link that crosses another
_LEADING = ("attribution", "contingency", "context", "organization")  # satellites that tend to precede their nucleus


@dataclass(eq=False, repr=False)
class Tree:
    """An EDU, a nucleus with one satellite, or the members of a multinuclear relation."""

    doc: Doc
    edus: range  # indices into `doc._.edus`
    start_char: int
    end_char: int
    children: list["Tree"] = field(default_factory=list)
    relation: str | None = None  # between the children
    role: Literal["root", "nucleus", "satellite"] = "root"

    @property
    def nuclearity(self) -> str:
        """The children's roles in text order: "NS", "SN", "NN", "NNN"…, or "" for an EDU."""
        return "".join(child.role[0].upper() for child in self.children)

    @property
    def span(self) -> Span:
        return Unit(self.doc, ((self.start_char, self.end_char),)).spans[0]

    @property
    def text(self) -> str:
        return Unit(self.doc, ((self.start_char, self.end_char),)).text

    def walk(self) -> Iterator["Tree"]:
        """This node and all below it, parents first and in text order."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def __repr__(self) -> str:
        return f"Tree({self.relation or self.text!r}, {self.nuclearity!r}, edus={self.edus})"

    def __str__(self) -> str:
        depths, lines = {self: 0}, []
        for node in self.walk():
            depths.update(dict.fromkeys(node.children, depths[node] + 1))
            role = "" if node is self else f"{node.role[0].upper()} "
            lines.append("  " * min(depths[node], 40) + role + (node.relation or repr(node.text)))
        return "\n".join(lines)


@dataclass(frozen=True)
class Link:
    """How an EDU hangs on another. Of a head's links, those with a lower `height` lie lower in the tree."""

    head: int
    label: str
    multinuclear: bool = False
    height: int | None = None


Links = list[Link | None]  # an entry for each EDU


def tree_relations(doc: Doc) -> list[Relation]:
    """The relations with a head: those of the scheme `rst`, or else of the first scheme that has any."""
    headed = [relation for relation in ann.get_relations(doc) if relation.head]
    schemes = [relation.scheme for relation in headed]
    scheme = "rst" if "rst" in schemes or not schemes else schemes[0]
    return [relation for relation in headed if relation.scheme == scheme]


def discourse_tree(doc: Doc) -> Tree | None:
    """The tree over all EDUs. None without EDUs, or if there are several and no relation has a head."""
    links = get_links(doc)
    return build(doc, links) if len(links) == 1 or any(links) else None


def get_links(doc: Doc, relations: Sequence[Relation] | None = None) -> Links:
    """The Doc's relations, or these, as a forest over its EDUs. Each EDU keeps its first head, and cycles are cut."""
    edus = ann.edu_offsets(doc)
    relations = tree_relations(doc) if relations is None else relations
    heads = ann.edu_heads(edus, relations)
    owners = list(range(len(edus)))
    for i, head in enumerate(heads):
        if head and head[1] and head[0] < i:
            owners[i] = owners[head[0]]
    last = {owner: i for i, owner in enumerate(owners)}
    by_dependent = {ann.dependent_and_head(relation)[0].start_char: relation for relation in reversed(relations)}
    links: Links = []
    for i, head in enumerate(heads):
        if owners[i] != i:
            links.append(Link(owners[i], SAME_UNIT, True))
        elif head and (relation := by_dependent.get(edus[i][0])):
            # What follows an interrupted unit attaches to all of it.
            target = owners[head[0]] if i > last[owners[head[0]]] else head[0]
            links.append(Link(target, relation.label, relation.nuclearity == "both"))
        else:
            links.append(None)
    for piece, head in enumerate(heads):
        if head and owners[piece] != piece:
            _hand_on(links, head[0], piece)
    nesting = ann.stored(doc)["nesting"] or ()
    if len(nesting) == len(links) and all(
        (owners[link.head] if link else None) == (owners[kept[0]] if kept else None)
        for link, kept in zip(links, nesting, strict=True)
    ):
        both = zip(links, nesting, strict=True)
        links = [replace(link, head=kept[0], height=kept[1]) if link and kept else None for link, kept in both]
    while cycles := in_cycles(links):
        for i in cycles:
            links[i] = None
    return links


def _hand_on(links: Links, before: int, piece: int) -> None:
    """In "we think that, if it rains, it floods", the condition goes with the piece of the unit that follows it."""
    between = [(i, link) for i in range(before + 1, piece) if (link := links[i]) and link.head == before]
    if not any(link.multinuclear for _, link in between):
        for i, link in dropwhile(lambda item: not item[1].label.startswith(_LEADING), between):
            links[i] = replace(link, head=piece)


def in_cycles(links: Sequence[Link | None]) -> list[int]:
    """One EDU of each cycle."""
    walk_of: dict[int, int] = {}
    found = []
    for start in range(len(links)):
        i = start
        while i not in walk_of and (link := links[i]):
            walk_of[i] = start
            i = link.head
        if walk_of.get(i) == start:
            found.append(i)
    return found


def set_links(doc: Doc, links: Links, *, nuclearity: bool = True) -> None:
    """Store a forest over the Doc's EDUs as its relations, and the nesting if the links have heights."""
    ann.set_relations(doc, to_relations(doc, links, nuclearity=nuclearity))
    if any(links) and all(link.height is not None for link in links if link):
        ann.store(doc, nesting=[[link.head, link.height or 0] if link else None for link in links])


def to_relations(doc: Doc, links: Links, *, nuclearity: bool = True) -> list[Relation]:
    """A relation for each link, with the pieces of an interrupted unit rejoined."""
    owners = list(range(len(links)))
    for i in heads_first(links):
        if (link := links[i]) and link.label.lower().replace("_", "-") in (SAME_UNIT, "sameunit"):
            owners[i] = owners[link.head]
    pieces: dict[int, list[Range]] = defaultdict(list)
    for owner, piece in zip(owners, ann.edu_offsets(doc), strict=True):
        pieces[owner].append(piece)
    units = {owner: Unit(doc, tuple(offsets)) for owner, offsets in pieces.items()}
    relations = []
    for i, link in enumerate(links):
        if link and owners[i] == i:
            dependent, head = units[i], units[owners[link.head]]
            side: Side = "arg1" if head.start_char < dependent.start_char else "arg2"
            arg1, arg2 = (head, dependent) if side == "arg1" else (dependent, head)
            nucleus: Literal["arg1", "arg2", "both"] = "both" if link.multinuclear else side
            relations.append(Relation(arg1, arg2, link.label, head=side, nuclearity=nucleus if nuclearity else None))
    return relations


def dependents_of(links: Links) -> dict[int | None, list[int]]:
    """Each EDU's dependents in text order; under None, the roots."""
    dependents = defaultdict(list)
    for i, link in enumerate(links):
        dependents[link.head if link else None].append(i)
    return dependents


def heads_first(links: Links) -> list[int]:
    """The EDUs, each after its head."""
    dependents = dependents_of(links)
    order = list(dependents[None])
    for i in order:
        order += dependents[i]
    return order


def projective(links: Links) -> Links:
    """One tree without crossing links. What cannot keep its link hangs on a neighbour as `UNLINKED`."""
    dependents, hulls = dependents_of(links), [[i, i] for i in range(len(links))]
    order = heads_first(links)[::-1]
    for i in order:
        if link := links[i]:
            hulls[link.head] = [min(hulls[link.head][0], hulls[i][0]), max(hulls[link.head][1], hulls[i][1])]
    result: Links = [None] * len(links)
    free: dict[int, list[int]] = {}  # the first and last EDU of each finished subtree that hangs on nothing yet
    at_edge: dict[int, int] = {}
    for head in sorted(order, key=lambda i: hulls[i][1] - hulls[i][0]):
        waiting, edges = [head, *(i for i in dependents[head] if i in free)], [head, head]
        for side, step, goal in ((0, -1, min(waiting)), (1, 1, max(waiting))):
            while (goal - edges[side]) * step > 0 and (i := at_edge.get(edges[side] + step, -1)) in free:
                link = links[i]
                result[i] = link if link and link.head == head else Link(head, UNLINKED)
                edges[side] = free.pop(i)[side]
        free[head] = edges
        at_edge.update(dict.fromkeys(edges, head))
    root = max(free, key=lambda i: free[i][1] - free[i][0])
    return [Link(root, UNLINKED) if i in free and i != root else link for i, link in enumerate(result)]


def build(doc: Doc, links: Links) -> Tree:
    """The constituency tree of a Doc that has EDUs."""
    edus, layout, links = ann.edu_offsets(doc), outline(doc), projective(links)
    places = [(0, 0)] * len(edus)
    if len(layout.tokens):
        words = layout.words_in(edus)[:, 0]
        places = list(zip(layout.sentence[words].tolist(), layout.block[words].tolist(), strict=True))
    known = {i: link for i, link in enumerate(links) if link}

    def height(i: int) -> float:
        """The stored height, or else whether the link leaves its sentence and its block."""
        link = known[i]
        if link.label == UNLINKED:
            return float("inf")
        if link.height is not None:
            return link.height
        return sum(a != b for a, b in zip(places[i], places[link.head], strict=True))

    trees = [Tree(doc, range(i, i + 1), *edu) for i, edu in enumerate(edus)]
    dependents, order = dependents_of(links), heads_first(links)
    for head in reversed(order):
        left, right = [i for i in dependents[head] if i < head], [i for i in reversed(dependents[head]) if i > head]
        while left or right:
            side = left if left and (not right or height(left[-1]) < height(right[-1])) else right
            joining = [i := side.pop()]
            while known[i].multinuclear and side and known[side[-1]] == known[i] and height(side[-1]) == height(i):
                joining.append(side.pop())
            trees[head].role = "nucleus"
            for member in joining:
                trees[member].role = "nucleus" if known[i].multinuclear else "satellite"
            first, *_, last = children = [trees[member] for member in sorted([head, *joining])]
            covered = range(first.edus.start, last.edus.stop)
            trees[head] = Tree(doc, covered, first.start_char, last.end_char, children, known[i].label)
    return trees[order[0]]
