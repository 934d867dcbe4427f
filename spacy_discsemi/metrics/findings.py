"""Findings in raw text against gold ones, whose roles they need only overlap."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..doc.annotations import Range, Relation, Unit
from ..doc.findings import Finding
from ..layout.words import WORD
from .overlap import HALF, Alike

_LETTERS = re.compile(r"\w+")


class _Item(NamedTuple):
    """What is compared. The head is the first role."""

    kind: Hashable  # must be equal
    roles: dict[str, Unit]


def match(
    gold: Sequence[Finding],
    found: Sequence[Finding],
    *,
    complete: bool = False,
    role: str | None = None,
    least: float = HALF,
) -> list[int | None]:
    """For each finding in one text, the index of the first gold one that it matches and no earlier one took.

    It needs the gold one's label, and `least` of the words of its head, as intersection over union. With `role`, that
    role must match too. With `complete`, it must have just the gold one's roles, and each must match.
    """
    truths = [_Item(f.label, {name: f.roles[name] for name in _asked(f, complete, role)}) for f in gold]
    if role:
        truths = [truth if role in truth.roles else truth._replace(kind=None) for truth in truths]
    return _match(truths, [_Item(finding.label, finding.roles) for finding in found], least, complete=complete)


def _asked(finding: Finding, complete: bool, role: str | None) -> list[str]:
    return [name for name in finding.roles if complete or name in (finding.head, role)]


def match_relations(
    gold: Sequence[Relation], found: Sequence[Relation], *, least: float = HALF, labels: bool = True, head: bool = False
) -> list[int | None]:
    """`match` for both arguments, taken in text order. With `labels` and `head`, those must agree too."""

    def item(relation: Relation) -> _Item:
        kind = labels and relation.label, head and relation.head
        return _Item(kind, {"arg1": relation.arg1, "arg2": relation.arg2})

    return _match(list(map(item, gold)), list(map(item, found)), least, complete=True)


def _match(gold: list[_Item], found: list[_Item], least: float, *, complete: bool) -> list[int | None]:
    """A match has every role that its gold item has and, if `complete`, no other."""
    if not gold or not found:
        return [None] * len(found)
    like = _alike([unit for item in gold + found for unit in item.roles.values()], least)
    holders: dict[tuple[tuple[str, ...], str, Unit], list[int]] = defaultdict(list)
    for i, truth in enumerate(gold):
        for name, unit in truth.roles.items():
            holders[tuple(sorted(truth.roles)), name, unit].append(i)
    role_sets = {names for names, *_ in holders}
    unmatched = set(range(len(gold)))

    def candidates(item: _Item, names: tuple[str, ...]) -> Iterator[int]:
        """Any role finds every match. The rarest stays fast where many findings share a head or a subject."""
        by_role = [[holders[names, name, other] for other in like[item.roles[name]]] for name in names]
        return chain.from_iterable(min(by_role, key=lambda groups: sum(map(len, groups))))

    def first_match(item: _Item) -> int | None:
        own = set(item.roles)
        fitting = (names for names in role_sets if (own == set(names) if complete else own.issuperset(names)))
        for i in sorted(unmatched.intersection(i for names in fitting for i in candidates(item, names))):
            kind, roles = gold[i]
            if kind == item.kind and all(unit in like[item.roles[name]] for name, unit in roles.items()):
                unmatched.remove(i)
                return i
        return None

    return list(map(first_match, found))


def _alike(units: Sequence[Unit], least: float) -> dict[Unit, frozenset[Unit]]:
    """Each unit of one text with those that are like it."""
    text, distinct = units[0].doc.text, list(dict.fromkeys(units))
    if least <= 0:
        return dict.fromkeys(distinct, frozenset(distinct))
    words = [(word, i) for i, unit in enumerate(distinct) for word in sorted(word_starts(text, unit.offsets))]
    offsets, owners = np.array(words, dtype=int).reshape(-1, 2).T
    ranks = np.unique(offsets, return_inverse=True)[1]
    opens = np.flatnonzero((np.diff(ranks, prepend=-2) != 1) | (np.diff(owners, prepend=-1) != 0))
    ends = ranks[opens] + np.diff(opens, append=len(ranks))
    alike = Alike(ranks[opens], ends, owners[opens], len(distinct), least)
    return {unit: frozenset(distinct[other] for other in alike.like(i)) for i, unit in enumerate(distinct)}


def word_starts(text: str, offsets: Iterable[Range]) -> frozenset[int]:
    """Where the runs of letters and digits start in these stretches. In Chinese and Japanese each character counts."""
    runs = (run.span() for start, end in offsets for run in _LETTERS.finditer(text, start, end))
    return frozenset(word.start() for start, end in runs for word in WORD.finditer(text, start, end))
