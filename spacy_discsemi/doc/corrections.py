"""Fitting a parser's links around those that a person has made."""

from bisect import bisect_left
from collections.abc import Sequence

from . import annotations as ann
from .annotations import Relation


def links_around(given: Sequence[Relation], found: Sequence[Relation]) -> list[Relation]:
    """The found links that give no unit of the given ones a second head, and close no cycle."""
    if not given:
        return list(found)
    from scipy.cluster.hierarchy import DisjointSet  # late, because it is slow to import

    pieces = sorted({(*piece, unit.start_char) for r in found for unit in (r.arg1, r.arg2) for piece in unit.offsets})

    def touched(unit: ann.Unit) -> list[int]:
        """The starts of the model's units in a person's, whose edges need not be theirs."""
        near = (
            (start, piece)
            for start, end in unit.offsets
            for piece in pieces[max(bisect_left(pieces, (start,)) - 1, 0) : bisect_left(pieces, (end,))]
        )
        return [owner for start, (_, end, owner) in near if end > start] or [unit.start_char]

    trees = DisjointSet(unit.start_char for r in (*given, *found) for unit in (r.arg1, r.arg2))
    allowed: dict[int, list[int]] = {}  # the heads that remain for a unit in a person's dependent
    for relation in given:
        inside, above = map(touched, ann.dependent_and_head(relation))
        trees.merge(inside[0], above[0])
        if relation.head:
            allowed |= dict.fromkeys(inside, inside) | {inside[0]: []}
    links = []
    for relation in found:
        dependent, head = (unit.start_char for unit in ann.dependent_and_head(relation))
        if head in allowed.get(dependent, [head]) and trees.merge(dependent, head):
            links.append(relation)
    return links
