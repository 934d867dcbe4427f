"""Prodigy's tasks, as `db-out` writes them. They are lines of JSONL, told from the package's own by their keys."""

from ...errors import AnnotationError
from ...layout.quotations import letters
from ..json_text import Record


def is_task(record: Record) -> bool:
    """A task keeps Prodigy's keys when it is annotated or converted here, so the package's own keys count first."""
    relations = record.get("relations")
    if relations and isinstance(relations, list):
        return isinstance(relations[0], dict) and "head_span" in relations[0]
    answered = "answer" in record and _answer(record) in ("accept", "reject", "ignore")
    return answered and "edus" not in record and any(key in record for key in ("_task_hash", "tokens", "spans"))


def is_accepted(task: Record) -> bool:
    return _answer(task) == "accept"


def _answer(task: Record) -> str:
    return letters(str(task.get("answer", "accept")))


def relations(task: Record, *, units: bool) -> list[Record] | None:
    """The task's relations in the package's layout, or None if it has no such layer. With `units`, its spans."""
    if not is_accepted(task):
        return None
    if units and any(key in task for key in ("spans", "tokens")):
        links = [(span["label"], span, span) for span in task.get("spans") or ()]
    elif task.get("relations") is not None:
        links = [(item["label"], item["head_span"], item["child_span"]) for item in task["relations"]]
    else:
        return None
    _check_tokens(task, {span["end"] for _, *spans in links for span in spans})
    return [_relation(*link) for link in links]


def _check_tokens(task: Record, ends: set[int]) -> None:
    """Spans quote nothing, so only their last tokens can show that the text was changed after it was annotated."""
    for token in task.get("tokens") or ():
        start, end = token["start"], token["end"]
        if end in ends and letters(token["text"]) != letters(task["text"][start:end]):
            raise AnnotationError(f"the text no longer has its token {token['text']!r} at {start}. Export it again.")


def _relation(label: str, head: Record, child: Record) -> Record:
    arg1, arg2 = ({"spans": [[span["start"], span["end"]]]} for span in (head, child))
    return {"scheme": "custom", "label": label, "arg1": arg1, "arg2": arg2, "head": None if arg1 == arg2 else "arg1"}
