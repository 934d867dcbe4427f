"""Label Studio's JSON export: tasks with their `data`, and annotations whose results are regions and relations.

A relation's arrow points at the head.
"""

import gzip
import logging
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import Range, Side
from ...errors import FileError, name_of
from ...files import PART, read_text
from ...layout.quotations import Quotable
from ..arguments import Faults, UnplacedError, without_faults
from ..documents.text import make_doc
from ..json_text import Record, parse_json
from ..losses import left_out
from .drawings import Arrow, Drawing, Mark, label_names
from .grouping import put_on
from .projects import survey

NAMED = 10  # of the tasks on which people disagree
_HEADS: dict[str, Side | None] = {"right": "arg2", "left": "arg1", "bi": None}
_NO_REGION = "one of its ends is no region of the same plain text"

logger = logging.getLogger("spacy_discsemi")


@dataclass(frozen=True)
class _Region:
    value: Record  # its offsets and words
    labels: tuple[str, ...]
    tag: str  # the name of the tag that showed its text


@dataclass(frozen=True)
class _Task:
    id: object
    texts: dict[str, str]  # the strings of its data
    regions: dict[object, _Region]  # by their ids
    arrows: list[Record]
    is_disputed: bool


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
    """A document for each annotated text of each task."""
    export = parse_json(read_text(path), path)
    try:
        tasks = list(_annotated_tasks(export if isinstance(export, list) else [export], path))
        if not tasks:
            raise FileError(path, "has no annotated task. Submit some annotations, and export again.")
        _warn_of_disputes([str(task.id) for task in tasks if task.is_disputed], path)
        yield from without_faults(path, _documents(tasks, path, nlp))
    except FileError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FileError(path, f"the tasks are not laid out as Label Studio exports them ({error!r}).") from None


def _annotated_tasks(entries: list[object], path: Path) -> Iterator[_Task]:
    for number, entry in enumerate(entries, 1):
        task = _as_task(entry, number, path)
        annotations = task.get("annotations") or task.get("completions") or []
        submitted = [item for item in annotations if not item.get("was_cancelled") and not item.get("skipped")]
        left_out("tasks that were skipped or not annotated", not submitted)
        left_out("further annotations of a task", len(submitted[1:]))
        if submitted:
            answers = [_regions_and_arrows(item.get("result") or []) for item in _last_words(submitted)]
            regions, arrows = next((answer for answer in answers if any(answer)), answers[0])
            texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
            is_disputed = len({_content(*answer) for answer in answers}) > 1
            yield _Task(task.get("id", number), texts, regions, arrows, is_disputed)


def _as_task(entry: object, number: int, path: Path) -> Record:
    fields = entry if isinstance(entry, dict) else {}
    if isinstance(fields.get("data"), dict):
        return fields
    if isinstance(fields.get("task"), dict):  # cloud storage has a file an annotation, with the task inside it
        return {**fields["task"], "annotations": [fields]}
    if "annotation_id" in fields or "annotator" in fields:
        raise FileError(path, "is Label Studio's JSON-MIN, which holds no relations. Export the project as JSON.")
    raise FileError(path, f'entry {number} has no "data", so this is no JSON export of Label Studio.')


def _last_words(annotations: list[Record]) -> list[Record]:
    """The ground truth, or else each person's latest annotation, with the latest first."""
    latest_first = sorted(annotations, key=lambda item: str(item.get("updated_at") or item.get("created_at") or ""))[
        ::-1
    ]
    by_person: dict[str, Record] = {}
    for annotation in latest_first:
        by_person.setdefault(str(annotation.get("completed_by")), annotation)
    return [item for item in latest_first if item.get("ground_truth")][:1] or list(by_person.values())


def _regions_and_arrows(results: list[Record]) -> tuple[dict[object, _Region], list[Record]]:
    """Each control that was used on a region has a result of its own, under the region's id."""
    regions: dict[object, _Region] = {}
    for number, item in enumerate(results):
        if "start" in (item.get("value") or ()):
            name = item.get("id", number)
            region = regions.get(name) or _Region(item["value"], (), str(item.get("to_name")))
            labels = dict.fromkeys([*region.labels, *label_names(item["value"].get("labels"))])
            regions[name] = _Region(region.value, tuple(labels), region.tag)
    return regions, [item for item in results if item.get("type") == "relation"]


def _content(regions: dict[object, _Region], arrows: list[Record]) -> frozenset[object]:
    """What an annotation says, apart from its ids and its order."""
    spans = {name: (r.tag, r.value["start"], r.value["end"], frozenset(r.labels)) for name, r in regions.items()}
    links = (
        (spans.get(a["from_id"]), spans.get(a["to_id"]), a.get("direction"), frozenset(label_names(a.get("labels"))))
        for a in arrows
    )
    return frozenset([*spans.values(), *links])


def _warn_of_disputes(tasks: list[str], path: Path) -> None:
    if tasks:
        logger.warning(
            "%s: people disagree on task %s. The latest annotation that marks anything is read. "
            "To choose another, make it the ground truth or delete the others, and export again.",
            name_of(path),
            ", ".join(tasks[:NAMED]) + (f" and {len(tasks) - NAMED:,} more" if tasks[NAMED:] else ""),
        )


def _documents(tasks: list[_Task], path: Path, nlp: Language) -> Iterator[tuple[Doc, Faults]]:
    fields = _text_fields(tasks)
    shown = list(dict.fromkeys(fields.values()))
    drawings = []
    for task in tasks:
        marked = [fields[region.tag] for region in task.regions.values()]
        present = [field for field in shown if field in task.texts]
        if missing := [field for field in (marked if present else shown) if field not in task.texts]:
            raise FileError(path, f'task {task.id} has no text under "{missing[0]}" in its data.')
        drawings += [(task, field, _drawing(task, field, fields, present[0])) for field in present]
    project = survey(drawing for *_, drawing in drawings)
    for task, field, drawing in drawings:
        name = f"{name_of(Path(path.name))}:{task.id}" + (f":{field}" if shown[1:] else "")
        doc = make_doc(nlp, task.texts[field], name, path)
        yield doc, [f"task {task.id}, {fault}" for fault in put_on(doc, drawing, project)]


def _text_fields(tasks: list[_Task]) -> dict[str, str]:
    """The field that each tag showed. The export does not name it: it is the one that has the regions' words."""
    matches: dict[str, Counter[str]] = defaultdict(Counter)
    lengths: Counter[str] = Counter()
    for task in tasks:
        lengths.update({field: len(text) for field, text in task.texts.items()})
        for region in task.regions.values():
            matches[region.tag].update(field for field, text in task.texts.items() if _quoted(region.value) in text)

    def field_of(tag: str) -> str:
        return max(
            lengths, key=lambda key: (matches[tag][key], key == tag, key == "text", lengths[key]), default="text"
        )

    return {tag: field_of(tag) for tag in list(matches) or ["text"]}


def _drawing(task: _Task, field: str, fields: dict[str, str], first_field: str) -> Drawing:
    """What was drawn on one field. An arrow belongs to the field in which it starts."""
    quotable = Quotable(task.texts[field])
    marks: dict[object, Mark] = {}
    causes: dict[object, str] = {}
    faults, arrows, unplaced = [], [], []
    linked = {arrow[end] for arrow in task.arrows for end in ("from_id", "to_id")}
    for number, (name, region) in enumerate(task.regions.items(), 1):
        try:
            if fields[region.tag] == field:
                marks[name] = Mark(_offsets(region.value, quotable), region.labels, f"region {number}")
        except UnplacedError as error:
            causes[name] = str(error)
            if name not in linked and region.labels:
                unplaced.append(f"region {number}: {error}")
    for number, arrow in enumerate(task.arrows, 1):
        ends, start = (arrow["from_id"], arrow["to_id"]), task.regions.get(arrow["from_id"])
        if (fields[start.tag] if start else first_field) != field:
            continue
        if lost := [end for end in ends if end not in marks]:
            faults.append(f"relation {number}: {causes.get(lost[0], _NO_REGION)}")
        else:
            head, labels = _HEADS[arrow.get("direction") or "right"], label_names(arrow.get("labels"))
            arrows.append(Arrow(marks[ends[0]], marks[ends[1]], head, labels, f"relation {number}"))
    return Drawing(list(marks.values()), arrows, faults, unplaced)


def _quoted(region: Record) -> str:
    """Label Studio writes a line break in a region as a backslash and an n."""
    text = region.get("text")
    return text.replace("\\n", "\n") if isinstance(text, str) else ""


def _offsets(region: Record, quotable: Quotable) -> Range:
    """Versions differ in whether they count characters or UTF-16 units. The region's words decide."""
    if "startOffset" in region:  # as in HTML and dialogues
        raise UnplacedError("its region is not in a plain text")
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
