"""The lines that Prodigy and doccano wrote. What their spans and arrows mean depends on the rest of their file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from spacy.tokens import Doc

from ...arguments import Faults
from ...json_text import Record
from ...labels import doccano, prodigy
from ...labels.drawings import Drawing
from ...labels.grouping import put_on
from ...labels.projects import Project, survey
from ...losses import left_out, tallying
from .keys import holds_findings

MALFORMED = LookupError, TypeError, ValueError, AttributeError, OverflowError


class Tool(NamedTuple):
    name: str
    has_arrows: Callable[[Record], bool]
    has_keys: Callable[[Record], bool]
    drawing: Callable[[Record], Drawing]


PRODIGY = Tool("Prodigy", prodigy.has_arrows, prodigy.has_keys, prodigy.drawing)
DOCCANO = Tool("doccano", doccano.has_arrows, doccano.has_keys, doccano.drawing)


def tool_of(record: Record) -> Tool | None:
    """A line keeps its tool's keys when it is annotated or converted here, so the package's own keys count first."""
    is_ours = record.get("relations") or "edus" in record or holds_findings(record)
    return next((t for t in (PRODIGY, DOCCANO) if t.has_arrows(record) or (not is_ours and t.has_keys(record))), None)


def is_rejected(record: Record) -> bool:
    return tool_of(record) is PRODIGY and not prodigy.is_accepted(record)


def project_of(records: Iterable[Record], *, units: bool) -> Project | None:
    """None if the lines have nothing to read. With `units`, spans are read even where no line has any relation."""
    has_relations = has_spans = False
    unseen: set[str] = set()  # doccano's blank lines since the last marked one

    def drawings() -> Iterator[Drawing]:
        nonlocal has_relations, has_spans
        for record in records:
            has_relations |= bool(record.get("relations"))
            if (tool := tool_of(record)) and not is_rejected(record):
                has_spans |= tool is PRODIGY or bool(record.get("entities") or record.get("label"))
                if tool is DOCCANO and doccano.is_blank(record):
                    unseen.add(str(record.get("id")))
                else:
                    unseen.clear()
                with suppress(*MALFORMED):  # the fault is reported when its line is read
                    yield tool.drawing(record)

    with tallying():
        project = survey(drawings())
    has_units = units and has_spans and not has_relations
    is_blank = unseen and not has_spans
    return replace(project, unseen=frozenset(unseen)) if project.has_arrows or has_units or is_blank else None


def draw(doc: Doc, record: Record, tool: Tool, project: Project | None) -> Faults:
    """A line without the layer that its project is about says nothing."""
    if is_rejected(record):
        return []
    if project and doccano.is_blank(record) and str(record.get("id")) in project.unseen:
        left_out("doccano's documents after the last one with a mark, as examples")
        return []
    if tool.has_arrows(record):
        return put_on(doc, tool.drawing(record), project or Project(has_arrows=True))
    if project and (record.get("relations") is not None if project.has_arrows else _has_spans(record, tool)):
        return put_on(doc, tool.drawing(record), project)
    if record.get("relations") is not None:
        return put_on(doc, Drawing([], [], []), Project())
    return []


def _has_spans(record: Record, tool: Tool) -> bool:
    return tool is DOCCANO or "spans" in record or "tokens" in record
