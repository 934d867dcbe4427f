"""A document's relations as plain data, from which the page lists, searches and exports them."""

import re
from bisect import bisect_left
from typing import Any

from spacy.tokens import Doc

from ..doc.annotations import Relation
from ..doc.context import sentences
from ..doc.extents import units_of_context
from ..layout import outline
from .diagram import Diagram
from .texts import direction, drawable, without_margins

NEAR = 200  # characters between two arguments' sentences that are shown, not left out


def listing(doc: Doc, drawn: Diagram) -> dict[str, Any]:
    """Offsets count the code points of `text`."""
    text = without_margins(outline(doc))
    line_ends = [match.start() for match in re.finditer(r"\r\n?|\n", text)]
    entries = []
    for arc in drawn.arcs:
        if (relation := arc.relation) is None:
            continue
        context = sentences(doc, units_of_context(relation), NEAR)
        entries.append(
            {
                "label": arc.label,
                "hue": arc.hue,
                "score": f"{relation.score:.2f}",
                "page": relation.page,
                "line": bisect_left(line_ends, relation.extent1.start_char) + 1,
                "context": context,
                "direction": direction(text[context[0][0] : context[0][1]]),
                "sides": _sides(relation),
            }
        )
    return {"name": drawn.name, "text": drawable(text), "relations": entries}


def _sides(relation: Relation) -> list[dict[str, Any]]:
    if relation.arg1 == relation.arg2:
        return [{"spans": relation.arg1.offsets, "role": "", "head": True}]
    roles: dict[str, str] = {side: role for role, side in relation.role_sides.items()}
    directed = relation.head is not None and relation.nuclearity != "both"
    sides = []
    for side, extent in (("arg1", relation.extent1), ("arg2", relation.extent2)):
        is_head = side == relation.head or not directed
        plain_role = "head" if is_head else "dependent"
        role = roles.get(side, plain_role if directed else "")
        sides.append({"spans": extent.offsets, "role": drawable(role), "head": is_head})
    return sides
