"""JSON Lines: a document a line, with `text` and optionally `id`, `edus`, `relations` and the other layers."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, Unit
from ...errors import AnnotationError, FileError, name_of
from ...files import read_lines
from .text import make_doc

_OWN_KEYS = ("id", "text", "edus", "pairs", "relations", "connectives", "nesting")
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")  # JSON allows them, but terminals and line readers act on them


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    return (from_line(line, nlp, path, number) for number, line in read_lines(path, streamed=True) if line.strip())


def from_line(line: str, nlp: Language, path: Path, number: int) -> Doc:
    try:
        record = json.loads(line)
        json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        problem = (
            f"not JSON ({error.msg.removesuffix(' at')}, column {error.colno}). Each line must be one whole object."
        )
        raise FileError(path, problem, number) from None
    except (RecursionError, ValueError):
        raise FileError(path, "the JSON is nested too deeply or has a broken character or number.", number) from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise FileError(path, 'each line must be an object with a string under "text".', number)
    doc = make_doc(nlp, record["text"], record.get("id", f"{name_of(Path(path.name))}:{number}"), path, number)
    try:
        _annotate(doc, record)
    except AnnotationError as error:
        raise FileError(path, str(error), number) from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        problem = f"the annotations are not laid out as `discsemi annotate` writes them ({error!r})."
        raise FileError(path, problem, number) from None
    return doc


def _annotate(doc: Doc, record: dict[str, Any]) -> None:
    def link(item: dict[str, Any]) -> dict[str, Any]:
        units = {side: Unit(doc, item[side]["spans"]) for side in ("arg1", "arg2")}
        return {**units, "head": item.get("head"), "score": item.get("score", 1.0)}

    if record.get("edus") is not None:
        ann.set_edus(doc, [(edu["start"], edu["end"]) for edu in record["edus"]])
    if record.get("pairs") is not None:
        ann.set_pairs(doc, [Pair(**link(item)) for item in record["pairs"]])
    if record.get("relations") is not None:
        relations = [
            Relation(
                **link(item),
                label=item["label"],
                scheme=item.get("scheme", "rst"),
                nuclearity=item.get("nucleus"),
                marker=Unit(doc, item["connective"]["spans"]) if item.get("connective") else None,
                kind=item.get("kind"),
            )
            for item in record["relations"]
        ]
        ann.set_relations(doc, relations)
    if record.get("connectives") is not None:
        ann.set_connectives(doc, [Unit(doc, item["spans"]) for item in record["connectives"]])
    if record.get("nesting") is not None:
        nesting = [None if item is None else [int(item[0]), int(item[1])] for item in record["nesting"]]
        if not all(0 <= item[0] < len(nesting) for item in nesting if item):
            raise AnnotationError('A head in "nesting" is no EDU.')
        ann.store(doc, nesting=nesting)
    if extra := {key: value for key, value in record.items() if key not in _OWN_KEYS}:
        ann.store(doc, extra=json.dumps(extra))


def to_record(doc: Doc) -> dict[str, Any]:
    """A Doc's text and annotations as plain data. Layers that the Doc lacks are left out."""
    text = doc.text

    def unit(own: Unit) -> dict[str, Any]:
        return {"text": " ".join(text[s:e] for s, e in own.offsets), "spans": [list(piece) for piece in own.offsets]}

    def link(pair: Pair | Relation) -> dict[str, Any]:
        return {"score": pair.score, "head": pair.head, "arg1": unit(pair.arg1), "arg2": unit(pair.arg2)}

    record = {"id": ann.doc_id(doc), "text": text, **json.loads(ann.stored(doc, "extra") or "{}")}
    if ann.stored(doc, "edus") is not None:
        record["edus"] = [{"start": start, "end": end} for start, end in ann.edu_offsets(doc)]
    if ann.stored(doc, "relations") is not None:
        record["relations"] = [
            {"scheme": r.scheme, "label": r.label, "nucleus": r.nuclearity, **link(r)}
            | {"connective": r.marker and unit(r.marker)}
            | ({"kind": r.kind} if r.kind else {})
            for r in ann.get_relations(doc)
        ]
    elif ann.stored(doc, "pairs") is not None:
        record["pairs"] = [link(pair) for pair in ann.get_pairs(doc)]
    if ann.stored(doc, "connectives") is not None:
        record["connectives"] = [unit(connective) for connective in ann.get_connectives(doc)]
    if nesting := ann.stored(doc, "nesting"):
        record["nesting"] = nesting
    return record


def add_keys(doc: Doc, **values: Any) -> None:
    """Keep further plain data with the Doc, to be written beside its annotations."""
    ann.store(doc, extra=json.dumps(json.loads(ann.stored(doc, "extra") or "{}") | values))


def to_line(doc: Doc) -> str:
    line = json.dumps(to_record(doc), ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def write(docs: Iterable[Doc], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(to_line, docs))
