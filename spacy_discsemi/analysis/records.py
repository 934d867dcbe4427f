"""Findings and relations as flat records, for `pandas.DataFrame` and the like."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..errors import PipelineError
from .rows import DocRows, Header, Row, doc_rows, own_cells


class Records(list[Row]):
    """A list of dicts that knows their keys, `columns`, even when it is empty."""

    columns: list[str]


def records(docs: Doc | Iterable[Doc | tuple[Doc, Any]], *, only: str | None = None) -> Records:
    """The rows that a CSV file of these documents has, each a dict of plain values.

    `only` names one scheme to keep, whose findings then have a column a role. It is an error if the documents were
    annotated only with others. A document may come with its id, or with a dict that has its `id` and further columns,
    as from `nlp.pipe(..., as_tuples=True)`. One without any id is numbered by its position in this call.
    """
    items: Iterable[Any] = [docs] if isinstance(docs, Doc) or _is_with_context(docs) else docs
    parts, header, sought = [], Header(), set[str]()
    for number, item in enumerate(items):
        doc, context = (item, None) if isinstance(item, Doc) else item
        parts.append(_rows(doc, context, number))
        header.add(parts[-1])
        sought.update(ann.stored(doc)["schemes"] or ())
    if only and (schemes := sorted({*sought, *header.roles, *header.related})) and only not in schemes:
        raise PipelineError(f"The documents have no scheme {only!r}. They have {', '.join(schemes)}.")
    table = header.table_of(only) if only else header.single_table()
    found = Records(row for part in parts for row in table.rows(part))
    found.columns = table.columns
    return found


def _is_with_context(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], Doc) and not isinstance(item[1], Doc)


def _rows(doc: Doc, context: object, number: int) -> DocRows:
    given = dict(context) if isinstance(context, Mapping) else {"id": context}
    names = [name for name in (given.pop("id", None), ann.doc_id(doc)) if name is not None]
    keys = json.loads(ann.stored(doc)["extra"] or "{}") | given
    return doc_rows(doc, names[0] if names else number, own_cells(keys))
