"""All that the page needs of one document, as plain data. Offsets count the code points of its text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TypedDict

from spacy.tokens import Doc

from ..analysis.rows import NEAR, DocRows, doc_rows, findings_in_order
from ..doc import annotations as ann
from ..doc.annotations import Range, Relation, Unit
from ..doc.context import sentences
from ..doc.extents import units_of_context
from ..doc.findings import DIRECTED, SINGLE, UNDIRECTED, Finding, is_finding
from ..doc.roles import TREE_SCHEMES
from ..layout import outline
from .diagram import PlainDiagram, draft
from .texts import direction, drawable, lead_in, shown_name, shown_text


class Role(TypedDict):
    role: str  # empty if it has no name
    spans: Sequence[Range]
    head: bool


class Entry(TypedDict):
    """A finding or a link in its sentences."""

    label: str
    line: int
    context: list[Range]
    direction: str
    sides: list[Role]
    lead_in: str  # of the list in which a finding's head stands


class Document(TypedDict):
    name: str
    text: str  # as `shown_text` gives it
    direction: str
    headings: list[int]  # where each begins


class Part(TypedDict):
    """`findings` and `links` are in the order of their rows. The diagram is of the links."""

    document: Document
    findings: list[Entry]
    links: list[Entry]
    rows: DocRows
    diagram: PlainDiagram


def prepare(doc: Doc) -> Part:
    """Do all the work on a Doc that its page needs. The result is plain data, which msgpack can hold."""
    text, doc_id = shown_text(doc), ann.doc_id(doc)
    line_ends = [match.start() for match in re.finditer(r"\r\n?|\n", doc.text)]

    def entry(label: str, start: int, context: Sequence[Range], sides: list[Role], lead: str = "") -> Entry:
        return Entry(
            label=drawable(label),
            line=bisect_left(line_ends, start) + 1,
            context=list(context),
            direction=direction(text[context[0][0] : context[0][1]]),
            sides=sides,
            lead_in=lead,
        )

    name = drawable(shown_name(doc_id))
    rows = doc_rows(doc, doc_id if isinstance(doc_id, int) else name, own={})  # a page is shared, and shows no keys
    rows["relations"] = [row for row in rows["relations"] if row["scheme"] in TREE_SCHEMES]
    links = [relation for relation in ann.get_relations(doc) if not is_finding(relation)]
    headings = [block.start for block in outline(doc).blocks if block.kind == "heading"]
    return Part(
        document=Document(name=name, text=text, direction=direction(text), headings=headings),
        findings=[
            entry(f.label, f.start_char, sentences(doc, list(f.roles.values())), _roles(f), lead_in(f))
            for f in findings_in_order(doc)
        ],
        links=[
            entry(r.label, r.extent1.start_char, sentences(doc, units_of_context(r), NEAR), _sides(r)) for r in links
        ],
        rows=rows,
        diagram=draft(doc, links),
    )


def _role(name: str, unit: Unit, *, is_head: bool) -> Role:
    return Role(role=drawable(name), spans=unit.offsets, head=is_head)


def _roles(finding: Finding) -> list[Role]:
    is_named = tuple(finding.roles) not in (SINGLE, UNDIRECTED)
    return [
        _role(name if is_named else "", unit, is_head=name == finding.head or not is_named)
        for name, unit in finding.roles.items()
    ]


def _sides(relation: Relation) -> list[Role]:
    if relation.arg1 == relation.arg2:
        return [_role("", relation.arg1, is_head=True)]
    roles: dict[str, str] = {side: role for role, side in relation.role_sides.items()}
    directed = relation.head is not None and relation.nuclearity != "both"
    sides = []
    for side, extent in (("arg1", relation.extent1), ("arg2", relation.extent2)):
        is_head = side == relation.head or not directed
        plain_role = DIRECTED[0 if is_head else 1] if directed else ""
        sides.append(_role(roles.get(side, plain_role), extent, is_head=is_head))
    return sides
