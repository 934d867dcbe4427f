"""Findings: a labelled head with any number of other roles.

A finding of a scheme with two roles is kept as the relation that it also is, so that the two can never disagree.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..errors import AnnotationError
from ..store import store, stored
from ..store.entries import Fields
from . import annotations as ann
from .annotations import Maker, Relation
from .roles import SCHEME_ROLES, TREE_SCHEMES
from .units import Side, Unit, as_ranges

# The roles of a relation whose sides have no names.
SINGLE, DIRECTED, UNDIRECTED = ("unit",), ("head", "dependent"), ("arg1", "arg2")


@dataclass(frozen=True)
class Finding:
    """A labelled head with any number of other roles. `head` names one of the roles; by default the first.

    A role that is filled twice is one `Unit` with two spans. `source` says who made the finding.
    """

    label: str
    roles: dict[str, Unit]
    scheme: str = "custom"
    score: float = 1.0
    head: str = ""
    source: Maker = "person"

    def __post_init__(self) -> None:
        ann.check_labelling(self.label, self.scheme, self.source)
        if not isinstance(self.roles, Mapping) or not self.roles:
            raise AnnotationError("A finding needs at least one role.")
        roles = {name: _filler(name, value) for name, value in self.roles.items()}
        head = self.head or next(iter(roles))
        if not isinstance(head, str) or head not in roles:
            raise AnnotationError(f"The head {head!r} is none of the roles, which are {', '.join(roles)}.")
        object.__setattr__(self, "roles", {head: roles[head]} | roles)
        object.__setattr__(self, "head", head)
        object.__setattr__(self, "score", ann.checked_score(self.score))

    @property
    def doc(self) -> Doc:
        """The Doc that holds it."""
        return self.roles[self.head].doc

    @property
    def start_char(self) -> int:
        """The offset at which its head begins."""
        return self.roles[self.head].start_char

    @property
    def context(self) -> Span:
        """The sentences that hold its roles. In a list item it begins with the list's lead-in."""
        return self.doc._.discsemi_context(list(self.roles.values()))

    @property
    def section(self) -> str | None:
        """The number and heading of the section in which its head begins, such as "5.2 Disputes"."""
        return self.doc._.discsemi_section(self.start_char)

    @property
    def page(self) -> int | None:
        """The page on which its head begins, from 1; None in a document without pages."""
        return ann.page_of(self.roles[self.head])

    def __hash__(self) -> int:
        return hash((self.scheme, self.label, frozenset(self.roles.items())))

    def __repr__(self) -> str:
        roles = {name: unit.text for name, unit in self.roles.items()}
        return f"Finding({self.label!r}, {roles!r}, score={self.score:.2f})"


def _filler(name: object, value: Unit | Span) -> Unit:
    if not isinstance(name, str) or not name.strip():
        raise AnnotationError(f"A role needs a name, not {name!r}.")
    if isinstance(value, Span) and value.text.strip():
        return Unit.from_spans(value)
    if not isinstance(value, Unit):
        raise AnnotationError(f"The role {name!r} must be a Unit, or a Span with words in it.")
    return value


def is_finding(relation: Relation) -> bool:
    return relation.scheme not in TREE_SCHEMES


def as_finding(relation: Relation) -> Finding:
    """The relation with its arguments under the names of their roles."""
    head, other = ("arg2", "arg1") if relation.head == "arg2" else UNDIRECTED
    names: Sequence[str]
    if by_side := {str(side): role for role, side in relation.role_sides.items()}:
        names = by_side[head], by_side[other]
    elif relation.arg1 == relation.arg2:
        names = SINGLE
    else:
        names = DIRECTED if relation.head else UNDIRECTED
    roles = dict(zip(names, reversed(ann.dependent_and_head(relation)), strict=False))
    return Finding(relation.label, roles, relation.scheme, relation.score, source=relation.source)


def as_relation(finding: Finding) -> Relation:
    """A finding of one or two roles as a relation. A single unit is held as a pair with itself."""
    names, (head, *others) = tuple(finding.roles), finding.roles.values()
    dependent = others[0] if others else head
    is_first = head.start_char <= dependent.start_char
    side: Side = "arg1" if is_first else "arg2"
    is_undirected = not others or (names == UNDIRECTED and is_first)
    return Relation(
        *((head, dependent) if is_first else (dependent, head)),
        label=finding.label,
        scheme=finding.scheme,
        score=finding.score,
        head=None if is_undirected else side,
        sides=None if is_undirected or names == DIRECTED else (names[1], names[0]),
        source=finding.source,
    )


def get_findings(doc: Doc) -> list[Finding]:
    paired = [as_finding(relation) for relation in ann.get_relations(doc) if is_finding(relation)]
    return unpaired_findings(doc) + paired


def unpaired_findings(doc: Doc) -> list[Finding]:
    """The findings that are no relations."""
    findings = []
    for record in stored(doc)["findings"] or ():
        roles = {name: Unit(doc, as_ranges(offsets)) for name, offsets in record["roles"].items()}
        fields: Fields = record | {"roles": roles}
        findings.append(Finding(**fields))
    return findings


def set_findings(doc: Doc, findings: Iterable[Finding] | None) -> None:
    """None removes them. The parser's links stay, and so does all that a relation says beyond its finding."""
    given, relations = list(findings or ()), ann.get_relations(doc)
    known = {as_finding(relation): relation for relation in relations if is_finding(relation)}
    uneven = {finding.scheme for finding in given if not _is_pair(finding)}
    uneven.update(record["scheme"] for record in stored(doc)["findings"] or ())
    paired, unpaired = [], []
    for finding in given:
        if finding in known or finding.scheme not in uneven:
            paired.append(known.get(finding) or as_relation(finding))
        else:
            unpaired.append(fields_of(finding))
    if paired or known:
        ann.set_relations(doc, [relation for relation in relations if not is_finding(relation)] + paired)
    store(doc, findings=None if findings is None else unpaired)


def add_findings(doc: Doc, items: Sequence[Finding | Relation]) -> None:
    """Keep each as what it is: a finding of two roles does not become a relation."""
    if relations := [item for item in items if isinstance(item, Relation)]:
        ann.set_relations(doc, ann.get_relations(doc) + relations)
    records = [fields_of(item) for item in items if isinstance(item, Finding)]
    store(doc, findings=[*(stored(doc)["findings"] or ()), *records])


def fields_of(finding: Finding) -> Fields:
    roles = {name: [list(piece) for piece in unit.offsets] for name, unit in finding.roles.items()}
    return vars(finding) | {"roles": roles}


def _is_pair(finding: Finding) -> bool:
    """Whether it has two roles, and its scheme is not known to have more."""
    is_narrow = finding.scheme not in TREE_SCHEMES and len(SCHEME_ROLES.get(finding.scheme, ())) <= 2
    return is_narrow and len(finding.roles) == len(set(finding.roles.values())) == 2


def has_findings(doc: Doc) -> bool:
    """Whether it has findings, or was searched for them."""
    records = stored(doc)["relations"] or ()
    return stored(doc)["findings"] is not None or any(record["scheme"] not in TREE_SCHEMES for record in records)


def tabulate(doc: Doc, scheme: str, roles: Iterable[str] = ()) -> None:
    """Have tables give the scheme a column for each role: for these even where no finding fills them."""
    columns = stored(doc)["columns"] or {}
    store(doc, columns={**columns, scheme: list(dict.fromkeys([*columns.get(scheme, ()), *roles]))})
