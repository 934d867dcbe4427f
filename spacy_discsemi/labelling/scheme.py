"""The labels of a session, and the roles that each has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from ..doc.findings import DIRECTED, SINGLE, UNDIRECTED
from ..doc.roles import SCHEME_HEADS, SCHEME_ROLES
from ..doc.rows import NONE
from ..errors import AnnotationError
from ..formats.tables import tidy
from ..training.examples import MOST_LABELS
from ..views import printable
from .cards import CardFinding

LONGEST_LABEL = 60

Names = tuple[str, ...]  # of a label's roles, the head last
PLAIN: Names = DIRECTED[::-1]


@dataclass(frozen=True)
class Scheme:
    labels: Mapping[str, Names] = field(default_factory=dict)  # no names until they are given or used
    renamed: Mapping[str, str] = field(default_factory=dict)  # former names, which the command may still give
    name: str = "custom"

    @classmethod
    def of_model(cls, name: str, labels: Mapping[str, Names]) -> "Scheme":
        """Where a label has more than two roles, those with its head may have all of each other's."""
        whole = {names[-1]: names for names in labels.values() if len(names) > 2}
        for head in whole:
            known = (*SCHEME_ROLES[name], head) if SCHEME_HEADS.get(name) == head else (head,)
            whole[head] = reduce(merged, (names for names in labels.values() if names[-1] == head), known)
        return cls({label: whole.get(names[-1], names) for label, names in labels.items()}, name=name)

    @property
    def is_wide(self) -> bool:
        """Whether a finding may have more roles than a relation."""
        return any(len(names) > 2 for names in self.labels.values())

    def roles_of(self, label: str) -> Names:
        """A label that has none takes those of the others, if they have one head and none of them is a pair."""
        if own := self.labels.get(label):
            return own
        others = [names for names in self.labels.values() if names]
        are_alike = len({names[-1] for names in others}) == 1 and all(len(names) != 2 for names in others)
        return reduce(merged, others) if are_alike else PLAIN

    def present_name(self, name: str) -> str:
        """What a label is called now, or "" if there is no such label."""
        if name in self.labels:
            return name
        names = {**self.renamed, **{label.lower(): label for label in self.labels}}
        return names.get(tidy(name).lower(), "")

    def fit(self, finding: CardFinding) -> CardFinding:
        """The finding under its label's present name, with the roles that this label has.

        The sides of a pair with other names take the label's by their place. Among relations, a single unit
        and a pair without a head stay so.
        """
        label = self.present_name(finding.label)
        *others, head = names = self.roles_of(label)
        if finding.names in (SINGLE, UNDIRECTED) and len(names) == 2 and not self.is_wide:
            return replace(finding, label=label)
        spelling = {name.lower(): name for name in names}
        given = {spelling.get(name.lower(), name): spans for name, spans in finding.roles}
        if head not in given:
            (_, spans), *rest = given.items()
            if others and len(rest) == 1 and rest[0][0] not in others:
                rest = [(others[0], rest[0][1])]
            given = dict(rest) | {head: spans}
        roles = tuple((name, given[name]) for name in (head, *others) if name in given)
        is_unit = names == PLAIN and len(roles) == 1
        return replace(finding, label=label, roles=((SINGLE[0], given[head]),) if is_unit else roles)

    def with_labels(self, names: Iterable[str]) -> "Scheme":
        scheme = self
        for name in names:
            label = scheme._spelling(name)
            scheme = replace(scheme, labels={**scheme.labels, label: scheme.labels.get(label, ())})
            if len(scheme.labels) > MOST_LABELS:
                raise AnnotationError(f"There can be at most {MOST_LABELS} labels.")
        return scheme

    def with_roles(self, name: str, roles: Sequence[str]) -> "Scheme":
        """As a user names them."""
        names = tuple(map(tidy, roles))
        if len({role.lower() for role in names if role and printable(role) == role}) < max(len(names), 1):
            raise AnnotationError(f"The roles of {name!r} must be different names, the head's last, not {roles!r}.")
        if not (label := self.present_name(name)):
            raise AnnotationError(f"There are roles for {name!r}, but the labels are {', '.join(sorted(self.labels))}.")
        return replace(self, labels={**self.labels, label: names})

    def extended(self, label: str, names: Names) -> "Scheme":
        """With room for these roles too."""
        return replace(self, labels={**self.labels, label: merged(self.labels.get(label, ()), names)})

    def with_name(self, old: str, name: str) -> "Scheme":
        """Giving a label the name of another merges the two."""
        if old not in self.labels:
            raise AnnotationError(f"There is no label {old!r}.")
        new = replace(self, labels={label: () for label in self.labels if label != old})._spelling(name)
        labels = {new if label == old else label: names for label, names in self.labels.items()}
        labels[new] = merged(self.labels.get(new, ()), self.labels[old])
        renamed = {former: new if label == old else label for former, label in self.renamed.items()}
        return replace(self, labels=labels, renamed=renamed | {old.lower(): new})

    def _spelling(self, name: str) -> str:
        """The name as a label: that of the label which differs from it in case alone, if there is one."""
        name = tidy(name)
        if not 0 < len(name) <= LONGEST_LABEL or ";" in name or name.lower() == NONE or printable(name) != name:
            raise AnnotationError(f"A label has 1 to {LONGEST_LABEL} characters and no semicolon, and is not {NONE!r}.")
        return next((label for label in self.labels if label.lower() == name.lower()), name)


def names_of(names: Sequence[str]) -> Names:
    """A finding's roles, which begin with its head, as a label's."""
    head, *others = names
    return PLAIN if tuple(names) == UNDIRECTED else (*others, head)


def merged(ours: Names, theirs: Names) -> Names:
    """Names that every finding of either fits without loss. The head is ours."""
    if not theirs or (ours and theirs == SINGLE):
        return ours
    if not ours or ours == SINGLE or (ours == PLAIN and len(theirs) > 1):
        return theirs
    head = ours[-1]
    has_our_head = head.lower() in map(str.lower, theirs)
    if len(ours) == len(theirs) == 2 and not has_our_head:
        return ours
    spelling: dict[str, str] = {}
    for name in (head, *ours, *(theirs if has_our_head else theirs[:-1])):
        spelling.setdefault(name.lower(), name)
    return names_of(list(spelling.values()))
