"""Prodigy's tasks, as `db-out` writes them. They are lines of JSONL, told from the package's own by their keys."""

from typing import Any

Record = dict[str, Any]


def is_task(record: Record) -> bool:
    """A task keeps Prodigy's keys when it is annotated or converted here, so the package's own keys count first."""
    relations = record.get("relations")
    if relations and isinstance(relations, list):
        return isinstance(relations[0], dict) and "head_span" in relations[0]
    answered = record.get("answer") in ("accept", "reject", "ignore")
    return answered and "edus" not in record and any(key in record for key in ("_task_hash", "tokens", "spans"))


def is_accepted(task: Record) -> bool:
    return task.get("answer", "accept") == "accept"


def relations(task: Record, *, units: bool) -> list[Record] | None:
    """The task's relations in the package's layout, or None if it has no such layer. With `units`, its spans."""
    if not is_accepted(task):
        return None
    if units and any(key in task for key in ("spans", "tokens")):
        return [_relation(span["label"], span, span, None) for span in task.get("spans") or ()]
    if task.get("relations") is None:
        return None
    return [_relation(item["label"], item["head_span"], item["child_span"], "arg1") for item in task["relations"]]


def _relation(label: str, first: Record, second: Record, head: str | None) -> Record:
    arg1, arg2 = ({"spans": [[span["start"], span["end"]]]} for span in (first, second))
    return {"scheme": "custom", "label": label, "arg1": arg1, "arg2": arg2, "head": None if arg1 == arg2 else head}
