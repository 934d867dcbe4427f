"""Relations as flat records, for `pandas.DataFrame` and the like."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc

from ..doc import annotations as ann


def records(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """A dict of plain values for each relation. `doc` is the document's id or else its position."""
    return [
        {
            "doc": number if ann.doc_id(doc) is None else ann.doc_id(doc),
            "scheme": r.scheme,
            "label": r.label,
            "score": r.score,
            "arg1": r.arg1.text,
            "arg2": r.arg2.text,
            "connective": r.connective,
            "nucleus": r.nuclearity,
            "head": r.head,
            "kind": r.kind,
            "arg1_start": r.arg1.start_char,
            "arg1_end": r.arg1.offsets[-1][1],
            "arg2_start": r.arg2.start_char,
            "arg2_end": r.arg2.offsets[-1][1],
        }
        for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs)
        for r in ann.get_relations(doc)
    ]
