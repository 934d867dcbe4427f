"""Which keys of a record are the package's, and how a user's own pass through beside them."""

from typing import Any

from spacy.tokens import Doc

from ....doc import annotations as ann
from ...json_text import Record, from_json, to_json

LEDGER = "discsemi"
LAYERS = ("edus", "pairs", "relations", "connectives", "nesting", "sentence_starts", "page_starts", LEDGER)


def holds_findings(record: Record) -> bool:
    """`findings` may be a user's own field, such as the text of a radiology report."""
    items = record.get("findings")
    return isinstance(items, list | tuple) and (not items or any(map(_is_meant_as_finding, items)))


def _is_meant_as_finding(item: object) -> bool:
    return isinstance(item, dict) and ("roles" in item or {"label", "role"} <= item.keys())


def own_keys(record: Record) -> Record:
    ours = ("id", "text", *LAYERS, *["findings"] * holds_findings(record))
    return {key: value for key, value in record.items() if key not in ours}


def beside(given: Record, added: Record) -> Record:
    """Both records' keys. One of `given` that is also added keeps its value under `input_KEY`."""
    return {(free_key(key, given) if key in added else key): value for key, value in given.items()} | added


def free_key(key: str, record: Record) -> str:
    while key in record:
        key = f"input_{key}"
    return key


def extra_keys(doc: Doc) -> Record:
    """The plain data that is kept with the Doc, to be written beside its annotations."""
    return from_json(ann.stored(doc)["extra"] or "{}")


def add_passages(doc: Doc, key: str, passages: list[Record]) -> None:
    """Keep a summary or chunks with the Doc. They replace earlier ones, but nothing else of that name."""
    given = extra_keys(doc)
    earlier = given.get(key)
    if isinstance(earlier, list) and all(_is_passage(item) for item in earlier):
        del given[key]
    ann.store(doc, extra=to_json(beside(given, {key: passages})))


def _is_passage(item: Any) -> bool:
    return isinstance(item, dict) and "text" in item and ("spans" in item or "headings" in item)
