"""The file of labels, which holds finished passages only, and the hidden file beside it for all else."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ..doc.findings import SINGLE, as_finding, as_relation
from ..doc.units import Ranges
from ..errors import AnnotationError, FileError
from ..files import read_lines, read_text, replacing
from ..formats.documents.jsonl.items import read_finding, read_relation, with_turns
from ..formats.documents.jsonl.keys import beside, holds_findings
from ..formats.documents.jsonl.remarks import Remarks
from ..formats.json_text import Record, from_json, parse_json, to_json
from ..formats.samples import BY_LOT, BY_PAGE, CHOSEN, chosen_by
from ..layout.quotations import Quotable
from ..training.raw import Passage
from .cards import REJECTED, Card, CardFinding, Prediction, bare_doc, findings_from_json
from .scheme import Scheme

KEY = "labelling"  # of what a line holds besides ordinary annotations
LAYERS = ("relations", "findings")


@dataclass(frozen=True)
class Finished:
    """A passage with its line, which keeps whatever a user has added to it.

    Findings that are rejected when it is reopened are kept too, so that the finder does not dispute them again.
    """

    card: Card
    record: Record
    items: Mapping[object, Record]  # the line's relations and findings, by their identity

    @classmethod
    def of(cls, card: Card, scheme: Scheme, before: "Finished | None") -> "Finished":
        document, text, start = card.passage
        name, chooser = (card.drawn, BY_LOT) if card.is_drawn else (f"{document}:{start}", BY_PAGE)
        record = before.record if before else {"id": name, "text": text, CHOSEN: chooser}
        known = before.items if before else {}
        accepted = {finding.identity: finding for finding in card.accepted}
        items: dict[object, Record] = {
            key: known.get(key) or item_of(finding, text, scheme) for key, finding in accepted.items()
        }
        rejected = [finding for finding in card.findings if finding.status == REJECTED and finding.label and before]
        details = {
            "document": document,
            "start": start,
            "clauses": card.clauses,
            "rejected": list(map(asdict, rejected)),
            "prediction": card.prediction and asdict(card.prediction),
        }
        record = _with_items(record, list(items.values())) | {KEY: details}
        return cls(replace(card, findings=(*accepted.values(), *rejected)), record, items)


def item_of(finding: CardFinding, text: str, scheme: Scheme) -> Record:
    """It is written as a relation where the scheme has no more than two roles, and a relation can say it all."""

    def words(spans: Ranges) -> Record:
        return {"text": " ".join(text[start:end] for start, end in spans), "spans": list(map(list, spans))}

    item = {"scheme": scheme.name, "label": finding.label, "source": "person"}
    relation = as_relation(finding.on(bare_doc(text)))
    is_pair = len({spans for _, spans in finding.roles}) == 2 and not scheme.is_wide
    if not (is_pair or finding.names == SINGLE):
        return item | {"head": finding.names[0], "roles": {name: words(spans) for name, spans in finding.roles}}
    sides = {"arg1": words(relation.arg1.offsets), "arg2": words(relation.arg2.offsets)}
    return item | {"head": relation.head, **sides} | ({"roles": relation.role_sides} if relation.sides else {})


def _with_items(record: Record, items: Sequence[Record]) -> Record:
    """An empty list of relations says that a passage has nothing."""
    findings = [item for item in items if "arg1" not in item]
    layers = {"relations": [item for item in items if "arg1" in item]} if len(findings) < max(len(items), 1) else {}
    ours = LAYERS if holds_findings(record) else LAYERS[:1]
    rest = {key: value for key, value in record.items() if key not in (*ours, KEY)}
    return beside(rest, layers | ({"findings": findings} if findings else {}))


@dataclass(frozen=True)
class Work:
    """All that a user has done."""

    finished: Mapping[str, Finished] = field(default_factory=dict)  # by key, in the file's order
    scheme: Scheme = field(default_factory=Scheme)
    drafts: tuple[Card, ...] = ()  # the last is on the page, and the others wait under a reopened passage
    skipped: frozenset[str] = frozenset()

    @property
    def cards(self) -> list[Card]:
        """The finished ones."""
        return [done.card for done in self.finished.values()]


class Storage:
    def __init__(self, path: Path) -> None:
        self.path, self.draft_path = path, path.with_name(f".{path.name}.draft")
        self._stamp: object = None
        self._written: object = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system takes the lock from a run that is killed."""
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise FileError(self.path, "is open in another run of `discsemi label`. Use its page, or end it.") from None
        except OSError as error:
            raise FileError(self.path, f"cannot be written ({error.strerror or error}).") from None
        try:
            yield
        finally:
            lock.release()

    def is_stale(self) -> bool:
        """Whether another program has changed the labels since they were read or written."""
        return self.path.exists() and self._stamp != _stamp(self.path)

    def read(self) -> Work:
        """Without a file of labels, the work starts afresh."""
        if not self.path.exists():
            return Work()
        stamp, finished = _stamp(self.path), self._read_finished()
        work = replace(self._read_draft(), finished=finished)
        self._stamp, self._written = stamp, finished
        return work

    def write(self, work: Work) -> None:
        if work.finished is not self._written or not self.path.exists():
            _write(self.path, "".join(to_json(done.record) + "\n" for done in work.finished.values()))
            self._stamp, self._written = _stamp(self.path), work.finished
        rest = asdict(work.scheme) | {"drafts": list(map(asdict, work.drafts)), "skipped": sorted(work.skipped)}
        _write(self.draft_path, to_json(rest))

    def _read_finished(self) -> dict[str, Finished]:
        finished: dict[str, Finished] = {}
        for number, line in read_lines(self.path):
            if not line.strip():
                continue
            record = parse_json(line, self.path, number)
            if not isinstance(record, dict) or KEY not in record:
                problem = "was not written by `discsemi label`. Choose another name; `train` takes both files."
                raise FileError(self.path, problem, number)
            try:
                done = _finished(record)
            except AnnotationError as error:
                raise FileError(self.path, f"a finding cannot be read: {error}", number) from None
            except (LookupError, TypeError, ValueError):
                raise FileError(self.path, f'"text", "relations", "findings" or "{KEY}" is damaged.', number) from None
            if done.card.key in finished:
                same = "id" if done.card.is_drawn else "text"
                raise FileError(self.path, f"has the same {same} as an earlier line. Remove one of them.", number)
            finished[done.card.key] = done
        return finished

    def _read_draft(self) -> Work:
        if not self.draft_path.exists():
            return Work()
        try:
            rest = from_json(read_text(self.draft_path))
            listed = rest["labels"]  # a list in format 2
            labels = {label: tuple(listed[label]) if isinstance(listed, dict) else () for label in listed}
            scheme = Scheme(labels, dict(rest["renamed"]), rest.get("name", Scheme.name))
            return Work({}, scheme, tuple(map(Card.from_json, rest["drafts"])), frozenset(rest["skipped"]))
        except (LookupError, TypeError, ValueError):
            raise FileError(self.draft_path, "is damaged. Delete it; that loses no finished passage.") from None


def _finished(record: Record) -> Finished:
    text, details = record["text"], record[KEY]
    items = list(_read_items(record))
    card = Card(
        Passage(str(details["document"]), text, int(details["start"])),
        tuple((int(start), int(end)) for start, end in details["clauses"]),
        (*(finding for finding, _ in items), *findings_from_json(details["rejected"], text)),
        details["prediction"] and Prediction.from_json(details["prediction"], text),
        record["id"] if chosen_by(record) == BY_LOT else None,
    )
    return Finished(card, record, {finding.identity: item for finding, item in items})


def _read_items(record: Record) -> Iterator[tuple[CardFinding, Record]]:
    doc, quotable = bare_doc(record["text"]), Quotable(record["text"])
    for item, turn in with_turns(record.get("relations", ())):
        yield CardFinding.of(as_finding(read_relation(doc, item, quotable, Remarks(), turn))), item
    for item, turn in with_turns(record["findings"] if holds_findings(record) else ()):
        yield CardFinding.of(read_finding(doc, item, quotable, Remarks(), turn)), item


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
