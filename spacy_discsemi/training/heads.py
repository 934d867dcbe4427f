"""One head for each label, and names for the sides of pairs, as the network needs them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..doc.examples import Example
from ..doc.findings import DIRECTED, UNDIRECTED, Finding
from ..doc.rows import NONE
from ..errors import AnnotationError

Roles = Mapping[str, Sequence[str]]  # by label, the head first


def in_terms_of(examples: Sequence[Example], learned: Roles, given: Roles) -> list[Example]:
    """The examples with the spelling, names and heads that a finder has learned, or that the user has given."""
    known = {**learned, **given}
    names = [*known, *(role for roles in known.values() for role in roles)]
    spelling = {name.lower(): name for name in names}
    named = [replace(e, findings=[_named(f, known, spelling, e.place) for f in e.findings]) for e in examples]
    heads = _heads(named, known, {roles[0] for roles in learned.values()})
    return [replace(e, findings=[replace(f, head=heads.get(f.label, f.head)) for f in e.findings]) for e in named]


def _named(finding: Finding, known: Roles, spelling: Mapping[str, str], place: str) -> Finding:
    label = spelling.get(finding.label.lower(), "")
    label = label if label in known else finding.label
    names = [spelling.get(name.lower(), name) for name in finding.roles]
    if label in known and tuple(names) in (DIRECTED, UNDIRECTED):
        if tuple(names) == UNDIRECTED or len(known[label]) != 2:
            roles = ", ".join(known[label])
            raise AnnotationError(f"{place}: a pair labelled {label!r} does not say which side is which. Name {roles}.")
        names = list(known[label])
    return replace(finding, label=label, roles=dict(zip(names, finding.roles.values(), strict=True)), head="")


def _heads(examples: Sequence[Example], known: Roles, usual: Collection[str]) -> dict[str, str]:
    """Of the roles that all findings of a label have: its known head, a `usual` one, or the commonest head."""
    shared: dict[str, list[str]] = {}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for finding in (finding for finding in example.findings if finding.label != NONE):
            label = finding.label
            earlier = shared.get(label, known[label][:1] if label in known else list(finding.roles))
            shared[label] = [role for role in earlier if role in finding.roles]
            votes[label][finding.head] += 1
            if not shared[label]:
                raise AnnotationError(
                    f"{example.place}: a finding labelled {label!r} has no {' or '.join(earlier)}. "
                    "All findings of a label need one role in common, its head. Mark that, or use another label."
                )
    return {label: max(roles, key=lambda role: (role in usual, votes[label][role])) for label, roles in shared.items()}
