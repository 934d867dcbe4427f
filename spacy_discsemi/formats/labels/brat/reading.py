"""brat's relations and events as a Doc's relations and findings."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from string import digits

from spacy.language import Language
from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Range, Relation, Unit
from ....doc.context import merged
from ....doc.edits import Claim, add_deleted
from ....doc.findings import Finding, add_findings, tabulate
from ....errors import AnnotationError, FileError
from ...documents.text import make_doc
from ...json_text import Record
from ...losses import left_out
from ..grouping import SCHEME
from ..projects import are_sides, is_rule
from .notes import LEDGER, parse_note, stamp
from .standoff import CONNECTIVE, EDU, Line, lines_of, rejoined, text_of, type_name

_OF_A_TYPE = ("label", "scheme", "nucleus", "directed", "sides", "head")  # what annotations of one type share


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    yield _Reader(path, nlp).annotated()


class _Reader:
    def __init__(self, path: Path, nlp: Language) -> None:
        self.path, self.lines = path, lines_of(path)
        self.spans = self._lines("T")
        self.text = text_of(path, self.spans)
        self.doc = make_doc(nlp, self.text, path.stem, path)
        events, comments = self._lines("E"), self._lines("#")
        self.used = {line.trigger for line in events.values()}
        self.entities = {name: line for name, line in self.spans.items() if name not in self.used}
        self.edus = sorted({(min(s.ranges)[0], max(s.ranges)[1]) for s in self.entities.values() if s.kind == EDU})
        self.edu_starts = {start for start, _ in self.edus}
        self.ledgers = {name: line for name, line in comments.items() if line.kind == LEDGER}
        self.notes = {line.words[-1]: note for line in comments.values() if (note := parse_note(line.tail))}
        # What was drawn in brat has no note, and takes after the others of its type.
        self.usual = {(name[0], type_name(note["label"])): _of_its_type(note) for name, note in self.notes.items()}
        event_notes = [note for name, note in self.notes.items() if name in events]
        self.any_event = _of_its_type(event_notes[0]) if event_notes else {}
        self.roles = {role.lower() for line in events.values() for role, _ in line.arguments}
        self.renamed: dict[str, str] = {}
        self.shapes: dict[str, set[frozenset[str]]] = defaultdict(set)  # the sets of roles that each type's events have
        self.scheme = SCHEME if events and not self.notes else "rst"
        self.connectives: set[Unit] = set()
        self.untouched: set[str] = set()  # the stamps of the model's annotations that nobody changed

    def _lines(self, letters: str) -> dict[str, Line]:
        return {name: line for name, line in self.lines.items() if name[0] in letters}

    @contextmanager
    def _at(self, name: str) -> Iterator[Line]:
        line = self.lines[name]
        try:
            yield line
        except AnnotationError as error:
            raise FileError(self.path, f"{name}: {error}", line.number) from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise FileError(self.path, f"{name}: its note is damaged ({error!r}). Remove it.", line.number) from None

    def annotated(self) -> Doc:
        doc = self.doc
        for name in self._lines("E").keys() & self.notes.keys():
            with self._at(name):
                self.renamed |= self.notes[name].get("roles", {})
        for event in self._lines("E").values():
            self.shapes[event.kind.lower()].add(frozenset(self._role(name) for name, _ in event.arguments))
        ledger: Record = {}
        for name in self.ledgers:
            with self._at(name) as line:
                ledger = json.loads(line.tail)
                for scheme, roles in ledger.get("columns", {}).items():
                    tabulate(doc, scheme, map(str, roles))
        items: list[Finding | Relation] = []
        for name in self._lines("TRE*"):
            with self._at(name) as line:
                if name in self.entities and line.kind == CONNECTIVE:
                    self.connectives.add(self._unit(name))
                elif name[0] == "*":
                    items += self._equivalence(line)
                elif name[0] != "T":
                    items.append(self._relation(name, line) if name[0] == "R" else self._event(name, line))
        try:
            ann.set_edus(doc, self.edus or None)
        except AnnotationError as error:
            raise FileError(self.path, str(error)) from None
        ann.set_relations(doc, [item for item in items if isinstance(item, Relation)])
        if findings := [item for item in items if isinstance(item, Finding)]:
            add_findings(doc, findings)
        ann.set_connectives(doc, self.connectives or None)
        for name in self.ledgers:
            with self._at(name):
                self._settle(ledger, items)
        left_out("spans in no relation", sum(name not in self.used and s.kind != EDU for name, s in self.spans.items()))
        left_out("attributes and notes", len(self._lines("AMN#")) - len(self.notes) - len(self.ledgers))
        return doc

    def _settle(self, ledger: Record, items: list[Finding | Relation]) -> None:
        """What a model found, and is no longer there, was deleted."""
        gone = [Claim.from_fields(claim) for mark, claim in ledger.get("predicted", ()) if mark not in self.untouched]
        remaining = set(map(Claim.of, items)) if gone else set()
        earlier = map(Claim.from_fields, ledger.get("deleted", ()))
        add_deleted(self.doc, [*earlier, *(claim for claim in gone if claim not in remaining)])

    def _span(self, name: str) -> Line:
        """An event stands for its trigger."""
        if name in self.lines and name[0] == "E":
            name = self.lines[name].trigger
        if name not in self.spans:
            raise AnnotationError(f"it refers to {name!r}, which is no text annotation of the file.")
        self.used.add(name)
        return self.spans[name]

    def _unit(self, name: str) -> Unit:
        return Unit(self.doc, rejoined(self._span(name).ranges, self.text, self.edu_starts))

    def _note(self, name: str, line: Line) -> Record:
        """All that the annotation says beyond its spans. What was changed in brat is a person's."""
        usual = self.usual.get((name[0], line.kind), {})
        if not (note := self.notes.get(name)):
            return {"label": line.kind, **usual}
        if type_name(note["label"]) != line.kind:
            return {**note, "label": line.kind, "sides": None, **usual, "score": 1.0, "source": "person"}
        if "stamp" in note:
            marker = line.trigger or note.get("connective")
            parts = [*line.arguments, *([("", marker)] if marker in self.spans else [])]
            if stamp(line.kind, ((role, self._span(part).ranges) for role, part in parts), note) != note["stamp"]:
                return {**note, "score": 1.0, "source": "person"}
            self.untouched.add(note["stamp"])
        return {"source": "model" if note.get("score", 1) < 1 else "person", **note}

    def _relation(self, name: str, line: Line) -> Relation:
        units = [self._unit(target) for _, target in sorted(line.arguments)]
        if len(units) != 2:
            raise AnnotationError(f"a relation needs two arguments, not {len(units)}.")
        note = {"scheme": self.scheme, **self._note(name, line)}
        marker = self._unit(note["connective"]) if note.get("connective") in self.spans else None
        return _relation(units[0], units[1], note, marker)

    def _equivalence(self, line: Line) -> list[Relation]:
        """Each member is joined to the next, without a head."""
        units = sorted(map(self._unit, line.words[1:]), key=lambda unit: unit.offsets)
        if len(units) < 2:
            raise AnnotationError(f"a symmetric relation needs two members or more, not {len(units)}.")
        return [Relation(first, second, line.kind, self.scheme) for first, second in pairwise(units)]

    def _event(self, name: str, line: Line) -> Finding | Relation:
        """Its head follows from all the events of its type, not from how many roles this one happens to have."""
        trigger, roles = self._unit(line.trigger), self._roles(line)
        shapes = self.shapes[line.kind.lower()]
        note = self.any_event | self._note(name, line)
        if "head" not in note and all(is_rule(line.kind, shape) for shape in shapes):
            was_searched = "rules" in (ann.stored(self.doc)["columns"] or ())
            note |= {"head": "action", "scheme": "rules" if was_searched else SCHEME}
        if "head" not in note:
            self.connectives.add(trigger)
            if len(roles) == 2 and (len(shapes) == 1 or are_sides(roles)):
                sides = sorted(roles)
                relation = _relation(roles[sides[0]], roles[sides[1]], {"scheme": SCHEME, **note}, trigger)
                return replace(relation, sides=(sides[0], sides[1]))
        head = note.get("head", "head" if "trigger" in self.roles else "trigger")
        if head in roles:
            raise AnnotationError(f"its trigger plays the role {head!r}, so give its argument another name.")
        scheme, score = note.get("scheme", SCHEME), note.get("score", 1.0)
        return Finding(note["label"], {head: trigger} | roles, scheme, score, head, note.get("source", "person"))

    def _roles(self, line: Line) -> dict[str, Unit]:
        pieces: dict[str, list[Range]] = defaultdict(list)
        for name, target in line.arguments:
            pieces[self._role(name)] += self._unit(target).offsets
        return {role: Unit(self.doc, tuple(merged(ranges, -1))) for role, ranges in pieces.items()}

    def _role(self, argument: str) -> str:
        """`Cause2` fills `cause` again, but `Arg2` is a role of its own where nothing is called `Arg`.

        A file whose events the package wrote keeps its spelling.
        """
        bare = argument.rstrip(digits)
        if self.any_event:
            return self.renamed.get(bare, bare)
        return (bare if bare.lower() in self.roles else argument).lower()


def _of_its_type(note: Record) -> Record:
    return {key: note[key] for key in _OF_A_TYPE if key in note}


def _relation(dependent: Unit, head: Unit, note: Record, marker: Unit | None) -> Relation:
    first = head.start_char <= dependent.start_char
    sides: Record = {"Arg1": "arg2", "Arg2": "arg1"} if first else {"Arg1": "arg1", "Arg2": "arg2"}
    return Relation(
        *((head, dependent) if first else (dependent, head)),
        label=note["label"],
        scheme=note["scheme"],
        score=note.get("score", 1.0),
        head=sides["Arg2"] if note.get("directed", True) else None,
        nuclearity=sides.get(note.get("nucleus", ""), note.get("nucleus")),
        marker=marker,
        kind=note.get("kind"),
        sides=note.get("sides"),
        source=note.get("source", "person"),
    )
