"""Relations as flat records, for `pandas.DataFrame` and the like."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation, Unit
from ..doc.extents import excerpts


def records(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """A dict of plain values for each relation. `doc` is the document's id or else its position."""
    rows = []
    for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs):
        name = number if ann.doc_id(doc) is None else ann.doc_id(doc)
        rows += [{"doc": name} | _arguments(r) | _extents(r) | _page(r) for r in ann.get_relations(doc)]
    return rows


def _arguments(relation: Relation) -> dict[str, Any]:
    return {
        "scheme": relation.scheme,
        "label": relation.label,
        "score": relation.score,
        "arg1": relation.arg1.text,
        "arg2": relation.arg2.text,
        "connective": relation.connective,
        "nucleus": relation.nuclearity,
        "head": relation.head,
        "kind": relation.kind,
        **_bounds("arg1", relation.arg1),
        **_bounds("arg2", relation.arg2),
    }


def _extents(relation: Relation) -> dict[str, Any]:
    extent1, extent2, context = excerpts(relation)
    roles = {side: role for role, side in relation.role_sides.items()}
    return {
        "extent1": extent1,
        "extent2": extent2,
        "role1": roles.get("arg1"),
        "role2": roles.get("arg2"),
        "context": context,
        **_bounds("extent1", relation.extent1),
        **_bounds("extent2", relation.extent2),
    }


def _page(relation: Relation) -> dict[str, int]:
    return {} if relation.page is None else {"page": relation.page}


def _bounds(name: str, unit: Unit) -> dict[str, int]:
    return {f"{name}_start": unit.start_char, f"{name}_end": unit.offsets[-1][1]}
