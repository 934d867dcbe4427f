"""Label Studio's JSON export: tasks with their `data`, and annotations whose results are regions and relations.

A relation's arrow points at the head.
"""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Range, Relation, Side, Unit
from ...errors import FileError, name_of
from ...files import PART, read_text
from ...layout.quotations import Quotable
from ..arguments import Faults, UnplacedError, in_text_order, without_faults
from ..json_text import parse_json
from ..losses import left_out
from .text import make_doc

UNNAMED = "related"  # the label of arrows in a project that has no labels for them
_HEADS: dict[str, Side | None] = {"right": "arg2", "left": "arg1", "bi": None}

Item = dict[str, Any]


@dataclass(frozen=True)
class _Task:
    id: object
    texts: dict[str, str]  # the strings of its data
    regions: dict[str, Item]  # the values of its stretches of text, by their ids
    arrows: list[Item]


def is_export(path: Path) -> bool:
    """Whether a file opens like an export, and not like any other JSON."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            start = file.read(PART).replace(b"\0", b"")  # UTF-16 too
    except (OSError, EOFError, zlib.error):
        return False
    full = b'"result"' in start and any(key in start for key in (b'"annotations"', b'"completions"', b'"completed_by"'))
    return full or (b'"annotation_id"' in start and b'"annotator"' in start)


def has_tasks(value: object) -> bool:
    """Whether JSON is a list of tasks, be they annotated or not."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and isinstance(first.get("data"), dict) and "text" not in first


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    """A document for each annotated task. In a file without arrows, each labelled region is a single unit."""
    export = parse_json(read_text(path), path)
    try:
        tasks = list(_annotated_tasks(export if isinstance(export, list) else [export], path))
        if not tasks:
            raise FileError(path, "has no annotated task. Submit some annotations, and export again.")
        yield from without_faults(path, _documents(tasks, path, nlp))
    except FileError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FileError(path, f"the tasks are not laid out as Label Studio exports them ({error!r}).") from None


def _annotated_tasks(entries: list[Any], path: Path) -> Iterator[_Task]:
    for number, entry in enumerate(entries, 1):
        task = _as_task(entry, number, path)
        annotations = task.get("annotations") or task.get("completions") or []
        submitted = [item for item in annotations if not item.get("was_cancelled") and not item.get("skipped")]
        left_out("tasks that were skipped or not annotated", not submitted)
        left_out("further annotations of a task", len(submitted[1:]))
        if submitted:
            results = max(reversed(submitted), key=_authority).get("result") or []
            texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
            arrows = [item for item in results if item.get("type") == "relation"]
            yield _Task(task.get("id", number), texts, _regions(results), arrows)


def _as_task(entry: object, number: int, path: Path) -> Item:
    fields = entry if isinstance(entry, dict) else {}
    if isinstance(fields.get("data"), dict):
        return fields
    if isinstance(fields.get("task"), dict):  # cloud storage has a file an annotation, with the task inside it
        return {**fields["task"], "annotations": [fields]}
    if "annotation_id" in fields or "annotator" in fields:
        raise FileError(path, "is Label Studio's JSON-MIN, which holds no relations. Export the project as JSON.")
    raise FileError(path, f'entry {number} has no "data", so this is no JSON export of Label Studio.')


def _authority(annotation: Item) -> tuple[bool, str]:
    return bool(annotation.get("ground_truth")), str(annotation.get("updated_at") or annotation.get("created_at") or "")


def _regions(results: list[Item]) -> dict[str, Item]:
    """Each control that was used on a region has a result of its own, under the region's id."""
    regions: dict[str, Item] = {}
    for number, item in enumerate(results):
        if item.get("type") == "labels":
            regions[item.get("id", number)] = item["value"]
        elif "start" in (item.get("value") or ()):
            regions.setdefault(item.get("id", number), item["value"])
    return regions


def _documents(tasks: list[_Task], path: Path, nlp: Language) -> Iterator[tuple[Doc, Faults]]:
    field = _text_field(tasks)
    arrows = [arrow for task in tasks for arrow in task.arrows]
    default_labels = [] if any(arrow.get("labels") for arrow in arrows) else [UNNAMED]
    for task in tasks:
        if field not in task.texts:
            raise FileError(path, f'task {task.id} has no text under "{field}" in its data.')
        doc = make_doc(nlp, task.texts[field], f"{name_of(Path(path.name))}:{task.id}", path)
        quotable = Quotable(task.texts[field])
        relations, faults = [], []
        for number, arrow in enumerate(task.arrows if arrows else _loops(task), 1):
            try:
                relations += _relations(arrow, arrow.get("labels") or default_labels, task, doc, quotable)
            except UnplacedError as error:
                faults.append(f"task {task.id}, {'relation' if arrows else 'region'} {number}: {error}")
        linked = {arrow[end] for arrow in task.arrows for end in ("from_id", "to_id")}
        left_out("spans in no relation", len(task.regions.keys() - linked) if arrows else 0)
        ann.set_relations(doc, relations)
        yield doc, faults


def _text_field(tasks: list[_Task]) -> str:
    """The export does not name the field that was shown. It is the one that has the regions' words."""
    matches: Counter[str] = Counter()
    lengths: Counter[str] = Counter()
    for task in tasks:
        for field, text in task.texts.items():
            lengths[field] += len(text)
            matches[field] += sum(_quoted(region) in text for region in task.regions.values())
    return max(lengths, key=lambda field: (matches[field], field == "text", lengths[field]), default="text")


def _loops(task: _Task) -> list[Item]:
    """Each labelled region as an arrow to itself, which is how a single unit is held."""
    labelled = {name: region["labels"] for name, region in task.regions.items() if region.get("labels")}
    return [{"from_id": name, "to_id": name, "direction": "bi", "labels": labels} for name, labels in labelled.items()]


def _relations(arrow: Item, labels: list[str], task: _Task, doc: Doc, quotable: Quotable) -> list[Relation]:
    ends = [task.regions.get(arrow[end]) for end in ("from_id", "to_id")]
    if not labels:
        raise UnplacedError("it has no label")
    first, second = (Unit(doc, (_offsets(region, quotable),)) for region in ends)
    pair = in_text_order(first, second, _HEADS[arrow.get("direction") or "right"])
    names = [labels] if isinstance(labels, str) else labels
    return [Relation(pair.arg1, pair.arg2, label, "custom", head=pair.head) for label in names]


def _quoted(region: Item) -> str:
    """Label Studio writes a line break in a region as a backslash and an n."""
    text = region.get("text")
    return text.replace("\\n", "\n") if isinstance(text, str) else ""


def _offsets(region: Item | None, quotable: Quotable) -> Range:
    """Versions differ in whether they count characters or UTF-16 units. The region's words decide."""
    if region is None or "startOffset" in region:  # as in HTML and dialogues
        raise UnplacedError("one of its ends is no region of a plain text")
    text, quoted = quotable.text, _quoted(region)
    given = int(region["start"]), int(region["end"])
    for start, end in _readings(text, *given):
        found = text[start:end]
        agrees = not quoted or found.replace("\\n", "\n").split() == quoted.split()
        if agrees and found.strip() and start >= 0 and end <= len(text):
            return end - len(found.lstrip()), start + len(found.rstrip())
    if places := quotable.find(quoted):
        nearest = min(places, key=lambda place: abs(place[0][0] - given[0]))
        return nearest[0][0], nearest[-1][1]
    raise UnplacedError("the task's data does not have the words of its region. A text behind a URL is not fetched")


def _readings(text: str, start: int, end: int) -> Iterator[Range]:
    yield start, end
    units = text.encode("utf-16-le")
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
    yield start, end
