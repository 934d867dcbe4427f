"""The file of a model's labels. It gains a line as each passage is finished, and no line is ever changed."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...doc.annotations import Unit, store
from ...doc.findings import Finding, add_findings, tabulate
from ...errors import FileError
from ...files import read_lines, replacing
from ...formats.documents import jsonl
from ...formats.json_text import Record, parse_json, to_json
from ...training.raw import Passage
from .answers import Placed
from .scheme import Scheme

KEY = "autolabel"  # of what a line holds besides ordinary annotations

Setup = Mapping[str, str]  # the model's name, and digests of the guide and the examples


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def name_of_passage(passage: Passage) -> str:
    return f"{passage.document}:{passage.start}"


class Line(NamedTuple):
    source: str
    id: str
    document: str
    key: str  # the digest of the text that was asked about
    setup: Setup
    is_edited: bool


class Output:
    def __init__(self, path: Path, scheme: Scheme, setup: Setup) -> None:
        self.path, self.scheme, self.setup = path, scheme, setup

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system takes the lock from a run that is killed."""
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        try:
            with lock.acquire(timeout=0):
                yield
        except Timeout:
            raise FileError(self.path, "another run is writing it. Wait for that, or choose another name.") from None
        except OSError as error:
            raise FileError(self.path, f"cannot be written ({error.strerror or error}).") from None

    def read(self) -> list[Line]:
        lines = read_lines(self.path, streamed=True) if self.path.exists() else ()
        return [self._line(source, number) for number, source in lines if source.strip()]

    def add(self, name: str, passage: Passage, findings: Iterable[Placed]) -> None:
        record = self._record(name, passage.text, findings)
        details = {"document": passage.document, "start": passage.start, "passage": digest(passage.text)}
        line = to_json(record | {KEY: {**details, "setup": self.setup, "written": digest(record)}})
        with self.path.open("ab") as file:
            file.write(f"{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self, order: Mapping[str, int], without: Collection[str]) -> None:
        """Sort the lines by the `order` of their keys, unknown ones first, and remove those that are in `without`."""
        lines = [line for line in self.read() if line.source not in without]
        lines.sort(key=lambda line: order.get(line.key, -1))
        with replacing(self.path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line.source}\n" for line in lines)
            file.flush()
            os.fsync(file.fileno())

    def _record(self, name: str, text: str, findings: Iterable[Placed]) -> Record:
        doc = Doc(Vocab(), words=[text], spaces=[False])
        store(doc, id=name)
        found = [
            Finding(label, {role: Unit(doc, offsets) for role, offsets in roles}, self.scheme.name, source="model")
            for label, roles in sorted(findings, key=lambda finding: (finding.head, finding))
        ]
        add_findings(doc, found)
        tabulate(doc, self.scheme.name, (role for roles in self.scheme.roles.values() for role in roles))
        return jsonl.to_record(doc)

    def _line(self, source: str, number: int) -> Line:
        record = parse_json(source, self.path, number, advice="Mend the line, or remove it.")
        if not isinstance(record, dict) or KEY not in record:
            problem = "was not written by `discsemi autolabel`. Choose another name; `train` takes both files."
            raise FileError(self.path, problem, number)
        try:
            details = record.pop(KEY)
            name, document, key = map(str, (record.get("id"), details["document"], details["passage"]))
            return Line(source, name, document, key, dict(details["setup"]), details["written"] != digest(record))
        except (LookupError, TypeError, ValueError):
            raise FileError(self.path, f'"{KEY}" is damaged. Mend the line, or remove it.', number) from None
