"""Putting a record's annotations on the Doc of its text."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Pair, Relation, Unit
from ....doc.extents import keep_extents
from ....doc.findings import Finding
from ....errors import AnnotationError
from ....layout.quotations import Quotable
from ...arguments import Faults, UnplacedError
from ...json_text import Record, to_json
from ...labels.projects import Project
from . import format2, tools
from .items import read_finding, read_relation, with_turns
from .keys import LEDGER, holds_findings, own_keys
from .ledger import Layer, settle
from .remarks import Remarks
from .stale import check_edus, check_quotation

HIGHEST = 10**9  # link of a tree


def annotate(doc: Doc, record: Record, project: Project | None = None) -> Faults:
    """Put a record's annotations on the Doc of its text, and list the findings and relations that cannot be placed.

    `project` is what the file of an annotation tool's line shows. Without it, the line is judged alone.
    """
    tool = tools.tool_of(record)
    try:
        quotable, remarks = Quotable(record["text"]), Remarks()
        _set_layers(doc, record, quotable, remarks)
        faults = _set_labels(doc, record | {"relations": None} if tool else record, quotable, remarks)
        if tool:
            faults += tools.draw(doc, record, tool, project or tools.project_of([record], units=False))
        remarks.store(doc)
        return faults
    except AnnotationError:
        raise
    except tools.MALFORMED as error:
        writer = tool.name if tool else "`discsemi annotate`"
        raise AnnotationError(f"the annotations are not laid out as {writer} writes them ({error!r}).") from None


def _set_labels(doc: Doc, record: Record, quotable: Quotable, remarks: Remarks) -> Faults:
    ledger, faults = record.get(LEDGER) or {}, []
    relations: Layer[Relation] | None = None
    findings: Layer[Finding] | None = None
    if record.get("relations") is not None:
        relations = Layer(ledger.get("relations"))
        faults += _read_relations(doc, record["relations"], relations, quotable, remarks)
        if ledger.get("filtered") and not faults:
            keep_extents(doc, _written_extents(doc, record["relations"], relations.items))
    if holds_findings(record):
        findings = Layer(ledger.get("findings"))
        faults += _read_findings(doc, _with_schemes(record["findings"], ledger), findings, quotable, remarks)
    settle(doc, ledger, relations, findings)
    if (relations or findings) and (ledger.get("annotated") if ledger else format2.is_output(record)):
        ann.store(doc, annotated=True)
    if ledger.get("trained_on"):
        ann.store(doc, trained_on=True)
    return faults


def _read_relations(doc: Doc, items: object, layer: Layer[Relation], quotable: Quotable, remarks: Remarks) -> Faults:
    if not isinstance(items, list | tuple):
        raise AnnotationError('"relations" must be a list.')
    faults = []
    for number, (item, turn) in enumerate(with_turns(items), 1):
        try:
            relation = remarks.note(read_relation(doc, item, quotable, remarks, turn), item)
        except UnplacedError as error:
            faults.append(f"relation {number}: {error}")
        except AnnotationError as error:
            raise AnnotationError(f"relation {number}: {error}") from None
        else:
            layer.add(relation, has_remarks=remarks.has(relation))
    return faults


def _with_schemes(items: Sequence[Record], ledger: Record) -> list[Record]:
    """A finding that names no scheme joins the only one of its line that has all its roles."""
    roles = {scheme: set(names) for scheme, names in ledger.get("columns", {}).items()}
    for item in items:
        if isinstance(item, dict) and isinstance(item.get("scheme"), str) and isinstance(item.get("roles"), dict):
            roles.setdefault(item["scheme"], set()).update(item["roles"])

    def with_scheme(item: Record) -> Record:
        if not isinstance(item, dict) or item.get("scheme") or not isinstance(item.get("roles"), dict):
            return item
        fitting = [scheme for scheme, names in roles.items() if item["roles"].keys() <= names]
        return item | {"scheme": fitting[0]} if len(fitting) == 1 else item

    return list(map(with_scheme, items))


def _read_findings(
    doc: Doc, items: Sequence[Record], layer: Layer[Finding], quotable: Quotable, remarks: Remarks
) -> Faults:
    faults = []
    for number, (item, turn) in enumerate(with_turns(items), 1):
        try:
            finding = remarks.note(read_finding(doc, item, quotable, remarks, turn), item)
        except AnnotationError as error:
            faults.append(f"finding {number}: {str(error).removesuffix('.')}")
        else:
            layer.add(finding, has_remarks=remarks.has(finding))
    return faults


def _written_extents(
    doc: Doc, items: Sequence[Record], relations: Sequence[Relation]
) -> dict[Relation, tuple[Unit, Unit]]:
    return {
        relation: (Unit(doc, item["extent1"]["spans"]), Unit(doc, item["extent2"]["spans"]))
        for item, relation in zip(items, relations, strict=True)
        if item.get("extent1") and item.get("extent2")
    }


def _set_layers(doc: Doc, record: Record, quotable: Quotable, remarks: Remarks) -> None:
    def unit(item: Record) -> Unit:
        found = Unit(doc, item["spans"])
        check_quotation(item.get("text"), found.offsets, quotable)
        return remarks.note(found, item)

    def pair(item: Record) -> Pair:
        found = Pair(unit(item["arg1"]), unit(item["arg2"]), item.get("head"), item.get("score", 1.0))
        return remarks.note(found, item)

    if record.get("edus") is not None:
        edus = [(int(item["start"]), int(item["end"])) for item in record["edus"]]
        ann.set_edus(doc, edus)
        check_edus(ann.edu_offsets(doc), quotable.text)
        for edu, item in zip(edus, record["edus"], strict=True):
            check_quotation(item.get("text"), (edu,), quotable)
            remarks.note(edu, item)
    if record.get("pairs") is not None:
        ann.set_pairs(doc, [pair(item) for item in record["pairs"]])
    if record.get("connectives") is not None:
        ann.set_connectives(doc, [unit(item) for item in record["connectives"]])
    if record.get("page_starts") is not None:
        ann.store(doc, pages=_offsets(record["page_starts"], "page_starts", len(quotable.text)))
    if record.get("sentence_starts") is not None:
        ann.store(doc, sentence_starts=_offsets(record["sentence_starts"], "sentence_starts", len(quotable.text)))
    if record.get("nesting") is not None:
        ann.store(doc, nesting=_nesting(record["nesting"]))
    if extra := own_keys(record):
        ann.store(doc, extra=to_json(extra))


def _offsets(values: Any, key: str, length: int) -> list[int]:
    if not isinstance(values, list | tuple) or not all(_is_whole(value, length) for value in values):
        raise AnnotationError(f'"{key}" must be a list of offsets in the text, from 0 to {length}.')
    return sorted(map(int, values))


def _nesting(links: Any) -> list[list[int] | None]:
    def is_link(link: Any) -> bool:
        is_pair = isinstance(link, list | tuple) and len(link) == 2
        return is_pair and _is_whole(link[0], len(links) - 1) and _is_whole(link[1], HIGHEST)

    if not isinstance(links, list | tuple) or not all(link is None or is_link(link) for link in links):
        raise AnnotationError('"nesting" must list null or [head, height] for each EDU, and each head must be an EDU.')
    return [link and [int(link[0]), int(link[1])] for link in links]


def _is_whole(value: Any, most: int) -> bool:
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    return is_number and 0 <= value <= most and value == int(value)
