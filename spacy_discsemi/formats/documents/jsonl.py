"""JSON Lines: a document a line, with `text` and optionally `id`, `edus`, `relations` and the other layers."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, Unit
from ...errors import AnnotationError, FileError, name_of
from ...files import read_lines
from ...layout.quotations import Quotable
from ..arguments import OTHER_SIDE, Argument, Faults, UnplacedError, in_text_order, place, without_faults
from ..json_text import parse_json
from ..losses import left_out
from . import prodigy
from .text import make_doc

Record = dict[str, Any]

_OWN_KEYS = ("id", "text", "edus", "pairs", "relations", "connectives", "nesting")
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")  # JSON allows them, but terminals and line readers act on them


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    return without_faults(path, _documents(path, nlp))


def read_texts(path: Path) -> Iterator[tuple[Any, str]]:
    """Each document's id and text, whatever its annotations."""
    return ((_id(record, path, number), record["text"]) for number, record in _records(path))


def from_line(line: str, nlp: Language, path: Path, number: int) -> Doc:
    doc, faults = _document(_record(line, path, number), nlp, path, number, units=False)
    if faults:
        raise FileError(path, "; ".join(faults) + ".", number)
    return doc


def _documents(path: Path, nlp: Language) -> Iterator[tuple[Doc, Faults]]:
    spans_alone = cache(lambda: path.is_file() and not any(record.get("relations") for _, record in _records(path)))
    for number, record in _records(path):
        is_task = prodigy.is_task(record)
        if is_task and not prodigy.is_accepted(record):
            left_out("tasks that were rejected or ignored")
            continue
        doc, faults = _document(record, nlp, path, number, units=is_task and spans_alone())
        yield doc, [f"line {number}, {fault}" for fault in faults]


def _records(path: Path) -> Iterator[tuple[int, Record]]:
    return ((number, _record(line, path, number)) for number, line in read_lines(path, streamed=True) if line.strip())


def _record(line: str, path: Path, number: int) -> Record:
    record = parse_json(line, path, number, advice="Each line must be one whole object.")
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise FileError(path, 'each line must be an object with a string under "text".', number)
    return record


def _id(record: Record, path: Path, number: int) -> Any:
    return record.get("id", f"{name_of(Path(path.name))}:{number}")


def _document(record: Record, nlp: Language, path: Path, number: int, *, units: bool) -> tuple[Doc, Faults]:
    doc = make_doc(nlp, record["text"], _id(record, path, number), path, number)
    try:
        return doc, annotate(doc, record, units=units)
    except AnnotationError as error:
        raise FileError(path, str(error), number) from None


def annotate(doc: Doc, record: Record, *, units: bool = False) -> Faults:
    """Put a record's annotations on the Doc of its text, and list the relations that have no certain place in it.

    With `units`, the spans of a Prodigy task are read as single units.
    """
    is_task = prodigy.is_task(record)
    try:
        _set_layers(doc, record)
        items = prodigy.relations(record, units=units) if is_task else record.get("relations")
        return [] if items is None else _set_relations(doc, items, Quotable(record["text"]))
    except AnnotationError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        writer = "Prodigy" if is_task else "`discsemi annotate`"
        raise AnnotationError(f"the annotations are not laid out as {writer} writes them ({error!r}).") from None


def _set_layers(doc: Doc, record: Record) -> None:
    def pair(item: Record) -> Pair:
        arg1, arg2 = (Unit(doc, item[side]["spans"]) for side in ("arg1", "arg2"))
        return Pair(arg1, arg2, item.get("head"), item.get("score", 1.0))

    if record.get("edus") is not None:
        ann.set_edus(doc, [(edu["start"], edu["end"]) for edu in record["edus"]])
    if record.get("pairs") is not None:
        ann.set_pairs(doc, [pair(item) for item in record["pairs"]])
    if record.get("connectives") is not None:
        ann.set_connectives(doc, [Unit(doc, item["spans"]) for item in record["connectives"]])
    if record.get("nesting") is not None:
        nesting = [None if item is None else [int(item[0]), int(item[1])] for item in record["nesting"]]
        if not all(0 <= item[0] < len(nesting) for item in nesting if item):
            raise AnnotationError('A head in "nesting" is no EDU.')
        ann.store(doc, nesting=nesting)
    if extra := {key: value for key, value in record.items() if key not in _OWN_KEYS}:
        ann.store(doc, extra=json.dumps(extra))


def _set_relations(doc: Doc, items: list[Record], quotable: Quotable) -> Faults:
    if not isinstance(items, list | tuple):
        raise AnnotationError('"relations" must be a list.')
    relations, faults = [], []
    for number, item in enumerate(items, 1):
        try:
            relations.append(_relation(doc, item, quotable))
        except UnplacedError as error:
            faults.append(f"relation {number}: {error}")
        except AnnotationError as error:
            raise AnnotationError(f"relation {number}: {error}") from None
    ann.set_relations(doc, relations)
    return faults


def _relation(doc: Doc, item: Record, quotable: Quotable) -> Relation:
    if not isinstance(item, dict) or "arg1" not in item or "label" not in item:
        raise AnnotationError('it must be an object with "label", "arg1" and, unless it is a single unit, "arg2".')
    arguments = (_argument(doc, value) for value in (item["arg1"], item.get("arg2") or item["arg1"]))
    first, second = (Unit(doc, offsets) for offsets in place(quotable, *arguments))
    pair = in_text_order(first, second, item.get("head") or None)
    moved: dict[Any, Any] = {} if pair.arg1 is first else OTHER_SIDE
    relation = Relation(
        pair.arg1,
        pair.arg2,
        label=item["label"],
        scheme=item.get("scheme", "rst"),
        score=item.get("score", 1.0),
        head=pair.head,
        nuclearity=moved.get(item.get("nucleus"), item.get("nucleus")),
        marker=_connective(doc, item["connective"], pair, quotable) if item.get("connective") else None,
        kind=item.get("kind"),
    )
    return _with_roles(relation, {role: moved.get(side, side) for role, side in (item.get("roles") or {}).items()})


def _argument(doc: Doc, value: str | Record) -> Argument:
    if isinstance(value, dict) and value.get("spans"):
        return Unit(doc, value["spans"]).offsets
    quotation = value.get("text") if isinstance(value, dict) else value
    if not isinstance(quotation, str):
        raise AnnotationError('an argument must be a quotation, or an object with "spans" or "text".')
    return quotation


def _connective(doc: Doc, value: str | Record, pair: Pair, quotable: Quotable) -> Unit | None:
    """A quoted connective is the occurrence nearest the start of the dependent."""
    connective = _argument(doc, value)
    places = quotable.find(connective) if isinstance(connective, str) else [connective]
    left_out("connectives that the text does not have", not places)
    start = ann.dependent_and_head(pair)[0].start_char
    return Unit(doc, min(places, key=lambda offsets: abs(offsets[0][0] - start))) if places else None


def _with_roles(relation: Relation, roles: dict[str, str]) -> Relation:
    """Roles that do not follow from the label are a user's own names."""
    if not roles or roles == relation.role_sides:
        return relation
    names = {side: role for role, side in roles.items()}
    if len(roles) != 2 or names.keys() != OTHER_SIDE.keys():
        raise AnnotationError('"roles" must map one name to "arg1" and another to "arg2".')
    head = relation.head or "arg1"
    return replace(relation, sides=(names[OTHER_SIDE[head]], names[head]))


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
            | {"extent1": unit(r.extent1), "extent2": unit(r.extent2), "roles": r.role_sides}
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
