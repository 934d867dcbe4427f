"""The file of labels, which holds finished passages only, and the hidden file beside it for all else."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..doc import annotations as ann
from ..errors import AnnotationError, FileError
from ..files import read_lines, read_text, replacing
from ..formats.documents import jsonl
from ..formats.json_text import Record, parse_json, to_json
from ..training.raw import Passage
from .cards import REJECTED, Card, CardRelation, Prediction, bare_doc, links_from_json

KEY = "labelling"  # of what a line holds besides ordinary annotations


@dataclass(frozen=True)
class Finished:
    """A passage with its line, which keeps whatever a user has added to it.

    Links that are rejected when it is reopened are kept too, so that the finder does not dispute them again.
    """

    card: Card
    record: Record

    @classmethod
    def of(cls, card: Card, before: "Finished | None") -> "Finished":
        document, text, start = card.passage
        record = before.record if before else {"id": f"{document}:{start}", "text": text}
        known = before.items() if before else {}
        links = {link.identity: link for link in card.accepted}
        items = [known.get(identity) or _item(link, text) for identity, link in links.items()]
        rejected = [link for link in card.links if link.status == REJECTED and link.label and before]
        details = {
            "document": document,
            "start": start,
            "clauses": card.clauses,
            "rejected": list(map(asdict, rejected)),
            "prediction": card.prediction and asdict(card.prediction),
        }
        return cls(replace(card, links=(*links.values(), *rejected)), record | {"relations": items, KEY: details})

    def items(self) -> dict[object, Record]:
        return {link.identity: item for link, item in zip(self.card.accepted, self.record["relations"], strict=True)}


def _item(link: CardRelation, text: str) -> Record:
    arg1, arg2 = ({"text": text[start:end], "spans": [[start, end]]} for start, end in (link.first, link.second))
    return {"scheme": "custom", "label": link.label, "head": link.head, "source": "person", "arg1": arg1, "arg2": arg2}


@dataclass(frozen=True)
class Work:
    """All that a user has done."""

    finished: Mapping[str, Finished] = field(default_factory=dict)  # by key, in the file's order
    labels: tuple[str, ...] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)  # former names, which the command may still give
    drafts: tuple[Card, ...] = ()  # the last is on the page, and the others wait under a reopened passage
    skipped: frozenset[str] = frozenset()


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
        drafts = list(map(asdict, work.drafts))
        rest = {"labels": work.labels, "renamed": work.renamed, "drafts": drafts, "skipped": sorted(work.skipped)}
        _write(self.draft_path, json.dumps(rest))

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
                card = _card(record)
            except AnnotationError as error:
                raise FileError(self.path, str(error), number) from None
            except (LookupError, TypeError, ValueError):
                raise FileError(self.path, f'"text", "relations" or "{KEY}" is damaged.', number) from None
            if card.key in finished:
                raise FileError(self.path, "has the same text as an earlier line. Remove one of them.", number)
            finished[card.key] = Finished(card, record)
        return finished

    def _read_draft(self) -> Work:
        if not self.draft_path.exists():
            return Work()
        try:
            rest = json.loads(read_text(self.draft_path))
            drafts = tuple(map(Card.from_json, rest["drafts"]))
            return Work({}, tuple(rest["labels"]), dict(rest["renamed"]), drafts, frozenset(rest["skipped"]))
        except (LookupError, TypeError, ValueError):
            raise FileError(self.draft_path, "is damaged. Delete it; that loses no finished passage.") from None


def _card(record: dict[str, Any]) -> Card:
    text, details = record["text"], record[KEY]
    doc = bare_doc(text)
    if faults := jsonl.annotate(doc, {"text": text, "relations": list(record["relations"])}):
        raise AnnotationError("; ".join(faults) + ".")
    links = [CardRelation.of(relation, relation.label) for relation in ann.get_relations(doc)]
    return Card(
        Passage(str(details["document"]), text, int(details["start"])),
        tuple((int(start), int(end)) for start, end in details["clauses"]),
        (*links, *links_from_json(details["rejected"], text)),
        details["prediction"] and Prediction.from_json(details["prediction"], text),
    )


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
