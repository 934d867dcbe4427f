"""Making findings or relations of a drawing."""

from collections import defaultdict

from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Range, Relation, Unit
from ...doc.context import merged
from ...doc.findings import Finding, get_findings, set_findings, tabulate
from ..arguments import Faults, UnplacedError, in_text_order
from ..losses import left_out
from .drawings import Arrow, Drawing, Mark
from .projects import STRETCHES, Project, lowered

SCHEME = "custom"
UNNAMED = "related"  # the label of arrows in a project that has no labels for them


def put_on(doc: Doc, drawing: Drawing, project: Project) -> Faults:
    """Annotate the Doc, and list what could not be read."""
    reads_loose = project.heads or not project.has_arrows
    faults = [*drawing.faults, *(drawing.loose_faults if reads_loose else ())]
    if project.heads:
        set_findings(doc, get_findings(doc) + _findings(doc, drawing, project, faults))
        tabulate(doc, SCHEME)
    else:
        ann.set_relations(doc, _relations(doc, drawing, project, faults))
    left_out("labels of spans", _count_unread_labels(drawing, project))
    return faults


def _count_unread_labels(drawing: Drawing, project: Project) -> int:
    """Those at the ends of arrows that name no finding and no role. One such as `Argument` is no loss."""
    read: dict[Mark, set[str]] = defaultdict(set)
    for arrow in drawing.arrows:
        for mark in (arrow.arg1, arrow.arg2):
            roles = (arrow.labels or mark.labels) if project.heads else ()
            read[mark].update(role.lower() for role in roles)
    return sum(len(lowered(mark) - roles - project.heads - STRETCHES) for mark, roles in read.items())


def _relations(doc: Doc, drawing: Drawing, project: Project, faults: Faults) -> list[Relation]:
    """In a project without arrows each labelled span is a single unit, which is held as a pair with itself."""
    loops = [Arrow(mark, mark, None, mark.labels, mark.place) for mark in drawing.marks if mark.labels]
    left_out("spans in no relation", len(drawing.loose()) + len(drawing.loose_faults) if project.has_arrows else 0)
    relations = []
    for arrow in drawing.arrows if project.has_arrows else loops:
        try:
            _check_clear(arrow, project)
            if project.arrow_labels and not arrow.labels:
                raise UnplacedError("it has no label")
        except UnplacedError as error:
            faults.append(f"{arrow.place}: {error}")
            continue
        pair = in_text_order(Unit(doc, (arrow.arg1.offsets,)), Unit(doc, (arrow.arg2.offsets,)), arrow.head)
        relations += [
            Relation(pair.arg1, pair.arg2, name, SCHEME, head=pair.head) for name in arrow.labels or [UNNAMED]
        ]
    return relations


def _findings(doc: Doc, drawing: Drawing, project: Project, faults: Faults) -> list[Finding]:
    heads = sorted(mark for mark in drawing.marks if lowered(mark) & project.heads)
    pieces: dict[Mark, dict[str, list[Range]]] = {head: defaultdict(list) for head in heads}
    for arrow in drawing.arrows:
        try:
            head, other = _head_and_other(arrow, project)
        except UnplacedError as error:
            faults.append(f"{arrow.place}: {error}")
            continue
        for role in arrow.labels or other.labels:
            pieces[head][role.lower()].append(other.offsets)
    left_out("spans in no relation", sum(mark not in pieces for mark in drawing.loose()))
    findings = []
    for head, others in pieces.items():
        roles = {project.head_role: [head.offsets], **others}
        units = {role: Unit(doc, tuple(merged(ranges, -1))) for role, ranges in roles.items()}
        findings += [Finding(label, units, SCHEME) for label in head.labels if label.lower() in project.heads]
    return findings


def _head_and_other(arrow: Arrow, project: Project) -> tuple[Mark, Mark]:
    """An arrow may run either way. Between two heads, none can be told to be the other's role."""
    _check_clear(arrow, project)
    heads = [mark for mark in (arrow.arg1, arrow.arg2) if lowered(mark) & project.heads]
    if len(heads) != 1:
        found, labels = "two heads" if heads else "no head", ", ".join(sorted(project.heads))
        raise UnplacedError(f"it joins {found}. Let it join a role to one head ({labels})")
    other = arrow.arg2 if heads[0] == arrow.arg1 else arrow.arg1
    if not arrow.labels and (not other.labels or (project.arrow_labels and not lowered(other) <= project.arrow_labels)):
        raise UnplacedError("it has no label. Label it with its role")
    return heads[0], other


def _check_clear(arrow: Arrow, project: Project) -> None:
    if lowered(arrow.arg1) & project.unclear:
        one, other = (" ".join(mark.labels) for mark in (arrow.arg1, arrow.arg2))
        raise UnplacedError(
            f"the file does not show whether {one!r} or {other!r} is the head. Give each arrow its role's label"
        )
