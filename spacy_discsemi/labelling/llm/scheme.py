"""The labels and roles that a language model may use."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...doc.examples import as_pair, finding_of, names_of
from ...doc.findings import Finding
from ...doc.roles import TREE_SCHEMES
from ...doc.rows import NONE
from ...errors import AnnotationError
from ...formats.json_text import Record

Roles = Mapping[str, Sequence[str]]  # of each label


@dataclass(frozen=True)
class Scheme:
    name: str
    roles: Roles  # the head first

    @classmethod
    def of(cls, findings: Sequence[Finding], given: Roles, name: str | None) -> "Scheme":
        """`given` has labels in lower case and each head last, as `--roles` does. It overrules the findings."""
        findings = [finding for finding in findings if finding.label != NONE]
        roles = _roles_in(findings)
        spelling = {label.lower(): label for label in roles}
        for label, names in given.items():
            label = spelling.get(label, label)
            roles[label] = _checked(label, names, [finding for finding in findings if finding.label == label])
        if not roles:
            raise AnnotationError("Give --examples with findings, or name each label as in --roles duty=trigger,rule.")
        own = Counter(finding.scheme for finding in findings if finding.scheme not in TREE_SCHEMES)
        return cls(name or max(own, key=own.__getitem__, default="custom"), dict(sorted(roles.items())))

    @property
    def groups(self) -> dict[tuple[str, ...], list[str]]:
        """The labels that have the same roles."""
        groups = defaultdict(list)
        for label, roles in self.roles.items():
            groups[tuple(roles)].append(label)
        return groups

    @property
    def json_schema(self) -> Record:
        """It keeps to what strict servers take: every key is required, and nothing is said of lengths."""
        quotations = {"type": "array", "items": {"type": "string"}}
        kinds = [
            _object({"label": {"type": "string", "enum": labels}, "roles": _object(dict.fromkeys(roles, quotations))})
            for roles, labels in self.groups.items()
        ]
        return _object({"findings": {"type": "array", "items": {"anyOf": kinds} if len(kinds) > 1 else kinds[0]}})


def with_names(finding: Finding, given: Roles) -> Finding:
    """A relation whose sides have no names takes the given ones."""
    return (
        finding if names_of(finding) else finding_of(as_pair(finding), finding.label, given.get(finding.label.lower()))
    )


def _roles_in(findings: Sequence[Finding]) -> dict[str, list[str]]:
    """Where roles are optional, a few examples may not show them all, so the labels of one head share theirs."""
    commonest_last = reversed(Counter((finding.label, finding.head) for finding in findings).most_common())
    heads = {label: head for (label, head), _ in commonest_last}
    usual = [finding for finding in findings if heads[finding.label] in finding.roles]
    are_optional = len({(finding.label, frozenset(finding.roles)) for finding in usual}) > len(heads)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in usual:
        counts[heads[finding.label] if are_optional else finding.label].update(list(finding.roles))
    return {
        label: [head, *(role for role, _ in counts[head if are_optional else label].most_common() if role != head)]
        for label, head in heads.items()
    }


def _checked(label: str, names: Sequence[str], findings: Sequence[Finding]) -> list[str]:
    """The given roles, with the head first and spelt as in the label's examples."""
    wanted = [name.lower() for name in names]
    if label == NONE or len(set(wanted)) < len(wanted):
        raise AnnotationError(
            f"--roles needs a label other than {NONE!r} and distinct names: {label}={','.join(names)}."
        )
    spelling = {role.lower(): role for finding in findings for role in finding.roles}
    if missing := [role for lower, role in spelling.items() if lower not in wanted]:
        raise AnnotationError(f"The examples of {label!r} have roles that --roles lacks: {', '.join(missing)}.")
    return [spelling.get(name.lower(), name) for name in (names[-1], *names[:-1])]


def _object(properties: Record) -> Record:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
