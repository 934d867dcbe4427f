"""The names of the one or two roles that each label has."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...doc.examples import Example, names_of
from ...doc.findings import Finding
from ...doc.rows import NONE
from ...errors import AnnotationError

LIMIT = "This finder learns one or two roles, the same for all findings of a label."


def learnable_roles(examples: Sequence[Example]) -> dict[str, list[str]]:
    """The names that the examples give each label's roles, with the commonest head last."""
    named: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for example in examples:
        for finding in example.findings:
            has = f"{example.place}: a finding labelled {finding.label!r} has the roles {', '.join(finding.roles)}"
            if len(finding.roles) > 2:
                raise AnnotationError(f"{has}. {LIMIT} Keep its head and one other role.")
            if (names := names_of(finding)) and finding.label != NONE:
                first = next(iter(named[finding.label]), names)
                if set(first) != set(names):
                    earlier = ", ".join(reversed(first))
                    raise AnnotationError(f"{has}, and an earlier one {earlier}. {LIMIT} Give each kind its own label.")
                named[finding.label][tuple(names)] += 1
    return {label: list(counts.most_common(1)[0][0]) for label, counts in named.items()}


def are_learnable(examples: Sequence[Example]) -> bool:
    try:
        learnable_roles(examples)
    except AnnotationError:
        return False
    return True


def with_heads(example: Example, roles: Mapping[str, Sequence[str]]) -> Example:
    """The finder knows a role by whether it is the head, so all findings of a label must be headed by the same."""

    def headed(finding: Finding) -> Finding:
        names = [name.lower() for name in roles.get(finding.label, ())]
        own = {name.lower(): name for name in finding.roles}
        return replace(finding, head=own[names[-1]]) if set(names) == set(own) else finding

    return replace(example, findings=list(map(headed, example.findings))) if roles else example
