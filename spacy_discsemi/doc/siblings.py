"""The two spans of EDUs that each link of a nested tree joins, and the links that make a list."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from . import annotations as ann
from .annotations import Pair, Ranges, Relation

Half = tuple[int, int, int]  # a span's first EDU, its head, and its last EDU


class Sibling(NamedTuple):
    sample: Ranges  # its first two EDUs, its head and its last
    size: int  # in EDUs


def siblings(doc: Doc, pairs: Sequence[Pair | Relation]) -> dict[int, tuple[Sibling, Sibling]]:
    """By the index of the pair, the spans that it joins, in text order. Only where they are more than its units."""
    if not (dependents := _dependents(doc, pairs)):
        return {}
    edus, halves, found = ann.edu_offsets(doc), _halves(ann.stored(doc)["nesting"] or ()), {}
    for number, edu in dependents.items():
        if edu in halves:
            left, right = (_sibling(edus, *half) for half in halves[edu])
            if (left.sample, right.sample) != (pairs[number].arg1.offsets, pairs[number].arg2.offsets):
                found[number] = left, right
    return found


def lists(doc: Doc, pairs: Sequence[Pair]) -> list[list[int]]:
    """The indices of the pairs that add the later members to a list of three or more."""
    nesting, members = ann.stored(doc)["nesting"] or (), defaultdict(list)
    for number, edu in _dependents(doc, pairs).items():
        if pairs[number].head == "arg1":
            members[tuple(nesting[edu] or ())].append(number)
    return [numbers for numbers in members.values() if len(numbers) > 1]


def _dependents(doc: Doc, pairs: Sequence[Pair | Relation]) -> dict[int, int]:
    """By the index of each pair that the Doc's nesting has, its dependent's first EDU."""
    edus, nesting = ann.edu_offsets(doc), ann.stored(doc)["nesting"] or ()
    if len(nesting) != len(edus):
        return {}
    heads = {i: edus[joint[0]] for i, joint in enumerate(nesting) if joint}
    index, found = {edus[i]: i for i in heads}, {}
    for number, pair in enumerate(pairs):
        dependent, head = ann.dependent_and_head(pair)
        edu = index.get(dependent.offsets[0])
        if pair.head and edu is not None and heads[edu] in head.offsets:
            found[number] = edu
    return found


def _sibling(edus: Sequence[ann.Range], first: int, head: int, last: int) -> Sibling:
    return Sibling(tuple(edus[i] for i in sorted({first, min(first + 1, last), head, last})), last - first + 1)


def _halves(nesting: Sequence[Sequence[int] | None]) -> dict[int, list[Half]]:
    """For each dependent, its own span and the one that it joins. A list's member joins the member before it."""
    dependents = defaultdict(list)
    for i, link in enumerate(nesting):
        dependents[link[0] if link else None].append((link[1] if link else 0, i))
    order = [i for _, i in dependents[None]]
    for head in order:
        order += [i for _, i in dependents[head]]
    spans, halves = [(i, i, i) for i in range(len(nesting))], {}
    for head in reversed(order):
        last_height, last = None, head
        for height, i in sorted(dependents[head], key=lambda item: (item[0], item[1] < head, abs(item[1] - head))):
            is_listed = height == last_height and head < last < i
            halves[i] = sorted([spans[last if is_listed else head], spans[i]])
            spans[head] = min(spans[head][0], spans[i][0]), head, max(spans[head][2], spans[i][2])
            last_height, last = height, i
    return halves
