"""Prodigy's tasks, as `db-out` writes them. They are lines of JSONL, told from the package's own by their keys."""

from ...doc.units import Range
from ...errors import AnnotationError
from ...layout.quotations import letters
from ..json_text import Record
from ..losses import left_out
from .drawings import Arrow, Drawing, Mark, label_names, words_at


def has_arrows(record: Record) -> bool:
    relations = record.get("relations")
    return isinstance(relations, list) and any(isinstance(item, dict) and "head_span" in item for item in relations[:1])


def has_keys(record: Record) -> bool:
    answered = "answer" in record and _answer(record) in ("accept", "reject", "ignore")
    return answered and any(key in record for key in ("_task_hash", "tokens", "spans"))


def is_accepted(item: Record) -> bool:
    """A task has an answer, and so may each of its spans and relations."""
    return _answer(item) == "accept"


def _answer(item: Record) -> str:
    return letters(str(item.get("answer", "accept")))


def drawing(task: Record) -> Drawing:
    """An arrow starts at its head. Its ends repeat their spans, or are single tokens without a label."""
    spans, links = task.get("spans") or [], task.get("relations") or []
    left_out("spans and relations that were rejected", sum(not is_accepted(item) for item in (*spans, *links)))
    accepted = [(f"span {number}", span) for number, span in enumerate(spans, 1) if is_accepted(span)]
    rejected = set(map(_offsets, spans)) - {_offsets(span) for _, span in accepted}
    kept = {
        f"relation {number}": link
        for number, link in enumerate(links, 1)
        if is_accepted(link) and rejected.isdisjoint(map(_offsets, _ends(link)))
    }
    marks: dict[Range, Mark] = {}
    for place, span in (*accepted, *((place, end) for place, link in kept.items() for end in _ends(link))):
        _check_words(task["text"], span, place)
        mark = marks.get(_offsets(span)) or Mark(words_at(task["text"], _offsets(span), place), (), place)
        labels = dict.fromkeys([*mark.labels, *label_names(span.get("label"))])
        marks[_offsets(span)] = mark._replace(labels=tuple(labels))
    _check_tokens(task, {end for _, end in marks})
    arrows = []
    for place, link in kept.items():
        head, child = (marks[_offsets(end)] for end in _ends(link))
        arrows.append(Arrow(head, child, None if head == child else "arg1", label_names(link.get("label")), place))
    return Drawing(list(marks.values()), arrows, [])


def _ends(link: Record) -> tuple[Record, Record]:
    return link["head_span"], link["child_span"]


def _offsets(span: Record) -> Range:
    return int(span["start"]), int(span["end"])


def _check_words(text: str, span: Record, place: str) -> None:
    if "text" in span and letters(span["text"]) != letters(text[slice(*_offsets(span))]):
        raise AnnotationError(f"{place}: the text no longer has its words at {span['start']}. Export it again.")


def _check_tokens(task: Record, ends: set[int]) -> None:
    """Where spans quote nothing, only their last tokens can show that the text was changed after it was annotated."""
    for token in task.get("tokens") or ():
        start, end = token["start"], token["end"]
        if end in ends and letters(token["text"]) != letters(task["text"][start:end]):
            raise AnnotationError(f"the text no longer has its token {token['text']!r} at {start}. Export it again.")
