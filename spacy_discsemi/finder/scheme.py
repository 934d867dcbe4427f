"""The labels and roles that a finder knows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..doc.examples import Example
from ..doc.findings import Finding
from ..doc.rows import NONE


@dataclass(frozen=True)
class Scheme:
    labels: dict[str, list[str]]  # each label's roles, the head first
    optional: list[str]  # the roles that a finding may lack
    apart: list[str]  # the roles of which a second filler makes a second finding, as a second cause of an effect does
    nested: list[str] = field(default_factory=list)  # the roles that may share words with the head

    @property
    def roles(self) -> list[str]:
        """The roles that are pointed at. The first stands for the head, whatever its name."""
        return ["", *sorted({role for roles in self.labels.values() for role in roles[1:]})]

    def followed_by(self, other: "Scheme") -> "Scheme":
        """What a finder knows after it has learned the other too. A scheme that shares no label takes its place."""
        if other.labels and not self.labels.keys() & other.labels:
            return other
        labels = self.labels | {
            label: list(dict.fromkeys([roles[0], *self.labels.get(label, [])[1:], *roles[1:]]))
            for label, roles in other.labels.items()
        }
        apart = {*self.apart, *(role for role in other.apart if role not in self.roles)}
        return Scheme(
            labels, sorted({*self.optional, *other.optional}), sorted(apart), sorted({*self.nested, *other.nested})
        )


def scheme_of(examples: Iterable[Example]) -> Scheme:
    labels: dict[str, dict[str, None]] = {}
    shapes: set[tuple[str, frozenset[str]]] = set()
    apart: Counter[str] = Counter()
    nested: set[str] = set()
    for example in examples:
        by_anchor: dict[int, Finding] = {}
        for finding in (finding for finding in example.findings if finding.label != NONE):
            labels.setdefault(finding.label, {}).update(dict.fromkeys(finding.roles))
            shapes.add((finding.label, frozenset(finding.roles)))
            first = by_anchor.setdefault(finding.roles[finding.head].start_char, finding)
            head = finding.roles[finding.head].offsets
            for role, unit in list(finding.roles.items())[1:]:
                if any(start < stop and begin < end for start, end in unit.offsets for begin, stop in head):
                    nested.add(role)
                apart[role] += (first.roles.get(role, unit) != unit) - (len(unit.offsets) > 1)
    optional = {role for label, present in shapes for role in labels[label] if role not in present}
    return Scheme(
        {label: list(labels[label]) for label in sorted(labels)},
        sorted(optional),
        sorted(role for role, votes in apart.items() if votes > 0),
        sorted(nested),
    )
