"""Roles whose names differ in case alone are one role."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from .context import merged
from .findings import Finding
from .units import Range, Unit


def role_spelling(findings: Iterable[Finding]) -> dict[str, str]:
    """The commonest spelling of each role, by its name in lower case."""
    counts = Counter(role for finding in findings for role in finding.roles)
    return {role.lower(): role for role, _ in reversed(counts.most_common())}


def with_roles_respelt(finding: Finding, spelling: Mapping[str, str]) -> Finding:
    """Two of its roles that differ in case alone become one that is filled twice."""
    if all(spelling[role.lower()] == role for role in finding.roles):
        return finding
    pieces: dict[str, list[Range]] = defaultdict(list)
    for role, unit in finding.roles.items():
        pieces[spelling[role.lower()]] += unit.offsets
    roles = {role: Unit(finding.doc, tuple(merged(ranges, -1))) for role, ranges in pieces.items()}
    return replace(finding, roles=roles, head=spelling[finding.head.lower()])
