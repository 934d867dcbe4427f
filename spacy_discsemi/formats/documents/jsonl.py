"""JSON Lines: a document a line, with `text` and optionally `id`, `edus`, `relations` and the other layers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, Unit
from ...errors import AnnotationError, FileError, name_of
from ...files import stream_lines
from ...layout.quotations import Quotable
from ...plugins import Source
from ..arguments import OTHER_SIDE, Argument, Faults, UnplacedError, in_text_order, place, without_faults
from ..json_text import Record, from_json, parse_json, to_json
from ..losses import left_out, skip
from . import corrections, prodigy
from .remarks import Remarks
from .stale import check_edus, check_quotation
from .text import make_doc

LAYERS = ("edus", "pairs", "relations", "connectives", "nesting", "sentence_starts", "page_starts")
HIGHEST = 10**9  # link of a tree


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    return without_faults(path, documents(path, nlp, sources(path)))


def sources(path: Path, text_column: str = "text") -> Iterator[Source]:
    """The lines, not yet parsed."""
    number = 0
    try:
        for number, line in stream_lines(path):
            if isinstance(line, FileError) or line.strip():
                yield Source(path, number, line, text_column)
    except FileError as error:
        rest = FileError(path, f"{error.problem} No later line was read.", number + 1)
        yield Source(path, None, rest if number else error)


def record_of(source: Source) -> Record:
    """The source's keys, with `id` and `text` among them."""
    path, line, content, column = source
    if isinstance(content, FileError):
        raise content
    if isinstance(content, dict):
        return content
    assert isinstance(content, str)
    record = with_text(parse_json(content, path, line, advice="Each line must be one whole object."), column)
    if record is None:
        raise FileError(path, f'each line must be an object with a string under "{column}".', line)
    return {"id": f"{name_of(Path(path.name))}:{line}"} | record


def with_text(value: Any, column: str) -> Record | None:
    """The object with its text under `text`, or None if it has no text."""
    if not isinstance(value, dict):
        return None
    if column != "text" and column in value:
        others = {key: item for key, item in value.items() if key != column}
        value = beside(others, {"text": value[column]})
    return value if isinstance(value.get("text"), str) else None


def beside(given: Record, added: Record) -> Record:
    """Both records' keys. One of `given` that is also added keeps its value under `input_KEY`."""
    return {(free_key(key, given) if key in added else key): value for key, value in given.items()} | added


def free_key(key: str, record: Record) -> str:
    while key in record:
        key = f"input_{key}"
    return key


def to_doc(source: Source, nlp: Language) -> Doc:
    doc, faults = _document(record_of(source), nlp, source, units=False)
    if faults:
        raise FileError(source.path, _place(source, doc) + "; ".join(faults) + ".", source.line)
    return doc


def documents(path: Path, nlp: Language, entries: Iterable[Source]) -> Iterator[tuple[Doc, Faults]]:
    """A Doc for each of a file's entries, with the relations that have no certain place in it."""
    spans_alone = cache(lambda: path.is_file() and not any(map(_has_relations, sources(path))))
    for source in entries:
        try:
            record = record_of(source)
            is_task = prodigy.is_task(record)
            if is_task and not prodigy.is_accepted(record):
                left_out("tasks that were rejected or ignored")
                continue
            doc, faults = _document(record, nlp, source, units=is_task and spans_alone())
        except FileError as error:
            skip(error)
            continue
        where = f"line {source.line}, " if source.line else _place(source, doc)
        yield doc, [where + fault for fault in faults]


def _has_relations(source: Source) -> bool:
    try:
        return bool(record_of(source).get("relations"))
    except FileError:
        return False


def _place(source: Source, doc: Doc) -> str:
    return "" if source.line else f"document {ann.doc_id(doc)}, "


def _document(record: Record, nlp: Language, source: Source, *, units: bool) -> tuple[Doc, Faults]:
    name = str(record["id"]) if isinstance(record["id"], Decimal) else record["id"]
    doc = make_doc(nlp, record["text"], name, source.path, source.line)
    try:
        return doc, annotate(doc, record, units=units)
    except AnnotationError as error:
        raise FileError(source.path, _place(source, doc) + str(error), source.line) from None


def annotate(doc: Doc, record: Record, *, units: bool = False) -> Faults:
    """Put a record's annotations on the Doc of its text, and list the relations that have no certain place in it.

    With `units`, the spans of a Prodigy task are read as single units.
    """
    is_task = prodigy.is_task(record)
    try:
        quotable, remarks = Quotable(record["text"]), Remarks()
        _set_layers(doc, record, quotable, remarks)
        items = prodigy.relations(record, units=units) if is_task else record.get("relations")
        faults = [] if items is None else _set_relations(doc, items, quotable, remarks)
        remarks.store(doc)
        return faults
    except AnnotationError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        writer = "Prodigy" if is_task else "`discsemi annotate`"
        raise AnnotationError(f"the annotations are not laid out as {writer} writes them ({error!r}).") from None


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
    if extra := {key: value for key, value in record.items() if key not in ("id", "text", *LAYERS)}:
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


def _set_relations(doc: Doc, items: list[Record], quotable: Quotable, remarks: Remarks) -> Faults:
    if not isinstance(items, list | tuple):
        raise AnnotationError('"relations" must be a list.')
    relations, faults = [], []
    for number, item in enumerate(items, 1):
        try:
            relations.append(remarks.note(_relation(doc, item, quotable, remarks), item))
            if relations[-1].score < 1 and not corrections.can_tell(item):
                ann.store(doc, maybe_corrected=True)
        except UnplacedError as error:
            faults.append(f"relation {number}: {error}")
        except AnnotationError as error:
            raise AnnotationError(f"relation {number}: {error}") from None
    ann.set_relations(doc, relations)
    return faults


def _relation(doc: Doc, item: Record, quotable: Quotable, remarks: Remarks) -> Relation:
    if not isinstance(item, dict) or "arg1" not in item or "label" not in item:
        raise AnnotationError('it must be an object with "label", "arg1" and, unless it is a single unit, "arg2".')
    given = item["arg1"], item.get("arg2") or item["arg1"]
    placed = place(quotable, *(_argument(doc, value, quotable) for value in given))
    first, second = (remarks.note(Unit(doc, offsets), value) for offsets, value in zip(placed, given, strict=True))
    pair = in_text_order(first, second, item.get("head") or None)
    moved: dict[Any, Any] = {} if pair.arg1 is first else OTHER_SIDE
    relation = Relation(
        pair.arg1,
        pair.arg2,
        label=_label(item["label"]),
        scheme=item.get("scheme", "rst"),
        score=1.0 if corrections.is_corrected(item) else item.get("score", 1.0),
        head=pair.head,
        nuclearity=moved.get(item.get("nucleus"), item.get("nucleus")),
        marker=_connective(doc, item["connective"], pair, quotable) if item.get("connective") else None,
        kind=item.get("kind"),
    )
    roles: dict[str, str] = corrections.current_roles(item)
    return _with_roles(relation, {role: moved.get(side, side) for role, side in roles.items()})


def _label(value: Any) -> Any:
    """A number names a class as it does in a table, where 1.0 is 1."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return value
    number = str(value)
    return number.partition(".")[0] if float(value).is_integer() else number


def _argument(doc: Doc, value: str | Record, quotable: Quotable) -> Argument:
    if isinstance(value, dict) and value.get("spans"):
        offsets = Unit(doc, value["spans"]).offsets
        check_quotation(value.get("text"), offsets, quotable)
        return offsets
    quotation = value.get("text") if isinstance(value, dict) else value
    if not isinstance(quotation, str):
        raise AnnotationError('an argument must be a quotation, or an object with "spans" or "text".')
    return quotation


def _connective(doc: Doc, value: str | Record, pair: Pair, quotable: Quotable) -> Unit | None:
    """A quoted connective is the occurrence nearest the start of the dependent."""
    connective = _argument(doc, value, quotable)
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


def to_record(doc: Doc) -> Record:
    """A Doc's text and annotations as plain data. Layers that the Doc lacks are left out."""
    text, remarks = doc.text, Remarks.of(doc)

    def unit(item: Unit) -> Record:
        words = " ".join(text[start:end] for start, end in item.offsets)
        return {"text": words, "spans": [list(piece) for piece in item.offsets]} | remarks.on(item)

    def link(pair: Pair | Relation) -> Record:
        return {"score": pair.score, "head": pair.head, "arg1": unit(pair.arg1), "arg2": unit(pair.arg2)}

    def relation(r: Relation) -> Record:
        optional = {"kind": r.kind, "page": r.page, "predicted": r.label if r.score < 1 else None}
        item = (
            {"scheme": r.scheme, "label": r.label, "nucleus": r.nuclearity, **link(r)}
            | {"connective": r.marker and unit(r.marker)}
            | {"extent1": unit(r.extent1), "extent2": unit(r.extent2), "roles": r.role_sides}
            | {key: value for key, value in optional.items() if value}
        )
        return item | ({"checksums": corrections.checksums(item)} if r.score < 1 else {}) | remarks.on(r)

    record = {"id": ann.doc_id(doc), "text": text, **extra_keys(doc)}
    if ann.stored(doc)["edus"] is not None:
        record["edus"] = [{"start": edu[0], "end": edu[1]} | remarks.on(edu) for edu in ann.edu_offsets(doc)]
    if ann.stored(doc)["relations"] is not None:
        record["relations"] = [relation(r) for r in ann.get_relations(doc)]
    if ann.stored(doc)["pairs"] is not None and ("relations" not in record or remarks.has_pairs(doc)):
        record["pairs"] = [link(pair) | remarks.on(pair) for pair in ann.get_pairs(doc)]
    if ann.stored(doc)["connectives"] is not None:
        record["connectives"] = [unit(connective) for connective in ann.get_connectives(doc)]
    if nesting := ann.stored(doc)["nesting"]:
        record["nesting"] = nesting
    if starts := ann.stored(doc)["sentence_starts"]:
        record["sentence_starts"] = list(starts)
    if pages := ann.stored(doc)["pages"]:
        record["page_starts"] = list(pages)
    return record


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


def to_line(doc: Doc) -> str:
    return to_json(to_record(doc)) + "\n"


def write(docs: Iterable[Doc], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(to_line, docs))
