"""How a project uses spans and arrows, judged from all of its file.

In a project of relations the class is on the arrow. In one of findings it is on a span, the head, and each arrow joins
a head to a role. So the spans' labels fall into two sides, and what is known of each side tells which has the heads.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ...doc.roles import SCHEME_ROLES
from .drawings import Drawing, Mark

RULE_LABELS = ("obligation", "prohibition", "permission", "recommendation", "consequence")

# Labels that name no class: the sides of a relation, any stretch of text, and common roles.
_SIDES = frozenset("trigger rule arg1 arg2 head dependent nucleus satellite".split())
STRETCHES = frozenset(["", *"argument arg span unit clause segment part text edu".split()])
_ROLES = frozenset([*SCHEME_ROLES["rules"], *SCHEME_ROLES["causal"], "consequence", "claim", "premise"])
_ARGUMENTS = _SIDES | STRETCHES | _ROLES
_RULE_ROLES = frozenset(SCHEME_ROLES["rules"]) - {"action"}
_PAIRS = ({"cause", "effect"}, {"condition", "consequence"}, {"premise", "claim"}, {"arg0", "arg1"}, {"arg1", "arg2"})

Labels = frozenset[str]


@dataclass(frozen=True)
class Project:
    """Labels are in lower case."""

    has_arrows: bool = False
    arrow_labels: Labels = frozenset()
    heads: Labels = frozenset()  # empty in a project of relations
    unclear: Labels = frozenset()  # those that may as well be heads as roles
    head_role: str = "head"
    unseen: frozenset[str] = frozenset()  # the ids of the documents that nobody has come to yet


def survey(drawings: Iterable[Drawing]) -> Project:
    usage = _Usage()
    for drawing in drawings:
        usage.add(drawing)
    heads, unclear = usage.heads()
    names = ["action", "head"] if heads.intersection(RULE_LABELS) - {"consequence"} else ["head"]
    head_role = next((name for name in names if name not in usage.roles(heads)), "unit")
    return Project(bool(usage.neighbours), frozenset(usage.arrow_labels), heads, unclear, head_role)


def is_rule(label: str, roles: Iterable[str]) -> bool:
    """Whether a label and the roles beside its head are those of the scheme `rules`."""
    return label.lower() in RULE_LABELS and all(role.lower() in _RULE_ROLES for role in roles)


def are_sides(names: Iterable[str]) -> bool:
    """Whether these are just the two sides of a relation, such as cause and effect."""
    return {name.lower() for name in names} in _PAIRS


def lowered(mark: Mark) -> Labels:
    return frozenset(label.lower() for label in mark.labels or ("",))


class _Signs(NamedTuple):
    """What suggests that the labels of one side are those of heads. Each sign only breaks a tie of those above."""

    has_rules: bool
    is_more_than_roles: bool  # some label is neither an arrow's nor one such as `Argument` or `Subject`
    most_arrow_labels: int  # on one span
    has_class: bool
    has_only_classes: bool
    most_roles: int  # of one span, be they named by arrows or by the spans at their other ends
    spans_with_several_roles: int


class _Usage:
    """What the file does with each label of a span."""

    def __init__(self) -> None:
        self.neighbours: dict[str, Counter[str]] = defaultdict(Counter)  # the labels at its arrows' other ends
        self.roles_of: dict[str, set[str]] = defaultdict(set)  # the roles that it would have as a head
        self.widest: Counter[str] = Counter()  # the most roles that one span would have
        self.most_arrow_labels: Counter[str] = Counter()  # on one span
        self.shared: Counter[str] = Counter()  # how many spans would have several roles
        self.loose: set[str] = set()
        self.arrow_labels: set[str] = set()

    def add(self, drawing: Drawing) -> None:
        roles: dict[Mark, set[str]] = defaultdict(set)
        named: dict[Mark, set[str]] = defaultdict(set)
        for arrow in drawing.arrows:
            names = {label.lower() for label in arrow.labels}
            self.arrow_labels |= names
            for end, other in ((arrow.arg1, arrow.arg2), (arrow.arg2, arrow.arg1)):
                roles[end].add(min(names or lowered(other)))
                named[end] |= names
                for label, neighbour in product(lowered(end), lowered(other)):
                    self.neighbours[label][neighbour] += 1
                    self.roles_of[label] |= names or {neighbour}
        for mark, names in roles.items():
            for label in lowered(mark):
                self.widest[label] = max(self.widest[label], len(names))
                self.most_arrow_labels[label] = max(self.most_arrow_labels[label], len(named[mark]))
                self.shared[label] += len(names) > 1
        self.loose.update(label for mark in drawing.loose() for label in lowered(mark))

    def roles(self, heads: Labels) -> set[str]:
        return {role for label in heads for role in self.roles_of[label]}

    def heads(self) -> tuple[Labels, Labels]:
        """The labels of heads, and those of which nothing tells whether they are."""
        heads: Labels = frozenset()
        others: Labels = frozenset()
        unclear: Labels = frozenset()
        for sides in self._sides():
            less, more = sorted(sides, key=self._signs)
            if self._signs(less) == self._signs(more) or not less:
                unclear |= less | more
            else:
                heads, others = heads | (more - {""}), others | less
        if self._are_findings(heads, others):
            return heads | self._classes(self.loose - self.neighbours.keys()), unclear
        has_classes = len(self._classes(unclear)) > 2 and all(label not in self.neighbours[label] for label in unclear)
        return frozenset(), unclear if has_classes and not self.arrow_labels else frozenset()

    def _sides(self) -> Iterator[tuple[Labels, Labels]]:
        """Each group of joined labels, in two sides. A label goes opposite most of its neighbours, so slips lose."""
        side: dict[str, bool] = {}
        for first in sorted(self.neighbours, key=lambda label: (-self.neighbours[label].total(), label)):
            group = [] if first in side else [first]
            waiting = set(group)
            for label in group:
                votes = sum(n if side[other] else -n for other, n in self.neighbours[label].items() if other in side)
                side[label] = votes <= 0
                group += [other for other, _ in self.neighbours[label].most_common() if other not in waiting]
                waiting.update(self.neighbours[label])
            if group:
                one = frozenset(label for label in group if side[label])
                yield one, frozenset(group) - one

    def _classes(self, labels: Iterable[str]) -> Labels:
        named = frozenset(labels) - self.arrow_labels
        return named - (_ARGUMENTS - {"consequence"} if self._has_rules(self.neighbours) else _ARGUMENTS)

    def _has_rules(self, labels: Iterable[str]) -> bool:
        """A `consequence` alone is as likely the other side of a condition."""
        classes = (label for label in labels if label != "consequence" and label not in self.arrow_labels)
        return any(is_rule(label, [role]) for label in classes for role in self.roles_of[label])

    def _signs(self, side: Labels) -> _Signs:
        classes = self._classes(side)
        return _Signs(
            has_rules=self._has_rules(side),
            is_more_than_roles=bool(side - STRETCHES - _RULE_ROLES - self.arrow_labels),
            most_arrow_labels=max((self.most_arrow_labels[label] for label in side), default=0),
            has_class=bool(classes),
            has_only_classes=classes == side,
            most_roles=max((self.widest[label] for label in side), default=0),
            spans_with_several_roles=sum(self.shared[label] for label in side),
        )

    def _are_findings(self, heads: Labels, others: Labels) -> bool:
        fitting = sum(n for head in heads for other, n in self.neighbours[head].items() if other in others)
        arrows = sum(neighbours.total() for neighbours in self.neighbours.values()) / 2
        if fitting <= arrows / 2:
            return False
        if self._has_rules(heads) or (len(self._classes(heads)) > 1 and not self._classes(others)):
            return True
        return any(self.shared[label] for label in heads) and not _name_only_sides(heads, others)


def _name_only_sides(heads: Labels, others: Labels) -> bool:
    """Whether the spans' labels say no more than an arrow's direction does."""
    labels = heads | others
    is_trigger_and_rule = len(heads) == 1 and others == {"trigger"}
    return labels <= _SIDES | STRETCHES or are_sides(labels) or is_trigger_and_rule
