"""Docs as brat's files. A finding that is no relation is an event, whose trigger is its head."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Range, Ranges, Relation
from ....doc.edits import Claim, get_deleted
from ....doc.findings import Finding, unpaired_findings
from ....doc.roles import SCHEME_ROLES
from ...json_text import Record
from ...losses import left_out, left_out_extras
from ...single import write_each
from ..projects import RULE_LABELS
from .notes import LEDGER, stamp
from .standoff import ARGUMENT, CONNECTIVE, EDU, fragments, type_name

CONFIG = "annotation.conf"


@dataclass
class _Config:
    """The types that brat is to offer. Each event may take every role of its scheme."""

    relations: set[str] = field(default_factory=set)
    events: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # the schemes of each type
    roles: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # of each scheme

    def add_event(self, kind: str, scheme: str, roles: Iterable[str]) -> None:
        self.events[kind].add(scheme)
        self.roles[scheme].update(roles)
        if scheme == "rules":
            self.roles[scheme].update(role for role in SCHEME_ROLES[scheme] if role != "action")
            for label in RULE_LABELS:
                self.events[label].add(scheme)

    def text(self) -> str:
        either = f"{EDU}|{ARGUMENT}"

        def arguments(schemes: set[str]) -> str:
            return ", ".join(f"{role}*:{either}" for role in sorted({r for s in schemes for r in self.roles[s]}))

        lines = [
            *("[entities]", EDU, ARGUMENT, CONNECTIVE, "", "[relations]"),
            *(f"{name}\tArg1:{either}, Arg2:{either}" for name in sorted(self.relations)),
            *("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", "", "[events]"),
            *(f"{name}\t{arguments(schemes)}".rstrip() for name, schemes in sorted(self.events.items())),
            *("", "[attributes]", ""),
        ]
        return "\n".join(lines)


def write(docs: Iterable[Doc], path: Path) -> None:
    """Each document's `.ann` and `.txt`, and the configuration that lets brat edit them."""
    config = _Config()
    write_each(docs, path, lambda doc, file: _Writer(doc, config).write(file))
    ((path if path.is_dir() else path.parent) / CONFIG).write_text(config.text(), encoding="utf-8", newline="\n")


class _Writer:
    def __init__(self, doc: Doc, config: _Config) -> None:
        self.doc, self.text, self.config = doc, doc.text, config
        self.ids: dict[tuple[bool, Ranges], str] = {}
        self.spans: list[str] = []
        self.links: list[str] = []
        self.predicted: list[list[object]] = []
        self.notes = 0

    def write(self, path: Path) -> None:
        doc = self.doc
        for edu in ann.edu_offsets(doc):
            self._shared(EDU, (edu,))
        for connective in ann.get_connectives(doc):
            self._shared(CONNECTIVE, connective.offsets)
        for number, relation in enumerate(ann.get_relations(doc), 1):
            self._relation(f"R{number}", relation)
        for number, finding in enumerate(unpaired_findings(doc), 1):
            self._event(f"E{number}", finding)
        self._ledger()
        left_out("orders of nesting in a tree", bool(ann.stored(doc)["nesting"]))
        left_out_extras(doc)
        path.write_text("".join(self.spans + self.links), encoding="utf-8", newline="")
        path.with_suffix(".txt").write_text(self.text, encoding="utf-8", newline="")

    def _span(self, kind: str, offsets: Ranges) -> str:
        name, parts = f"T{len(self.spans) + 1}", self._fragments(offsets)
        places = ";".join(f"{start} {end}" for start, end in parts)
        self.spans.append(
            f"{name}\t{kind} {places}\t{' '.join(self.text[start:end] for start, end in parts).strip()}\n"
        )
        return name

    def _fragments(self, offsets: Ranges) -> list[Range]:
        return fragments(self.text, offsets) or list(offsets)

    def _shared(self, kind: str, offsets: Ranges) -> str:
        key = kind == CONNECTIVE, offsets
        if key not in self.ids:
            self.ids[key] = self._span(kind, offsets)
        return self.ids[key]

    def _relation(self, name: str, r: Relation) -> None:
        dependent, head = (unit.offsets for unit in ann.dependent_and_head(r))
        parts, kind = {"Arg1": dependent, "Arg2": head}, type_name(r.label)
        arguments = " ".join(f"{role}:{self._shared(ARGUMENT, offsets)}" for role, offsets in parts.items())
        self.links.append(f"{name}\t{kind} {arguments}\t\n")
        self.config.relations.add(kind)
        details = {
            "nucleus": ("Arg2" if r.nuclearity == (r.head or "arg1") else "Arg1") if r.nucleus else r.nuclearity,
            "directed": bool(r.head),
            "connective": r.marker and self._shared(CONNECTIVE, r.marker.offsets),
            "kind": r.kind,
            "sides": r.sides,
        }
        self._note(name, r, parts | ({"": r.marker.offsets} if r.marker else {}), details)

    def _event(self, name: str, finding: Finding) -> None:
        """Each span of a role is an argument, and brat numbers them from the second on."""
        kind, head = type_name(finding.label), finding.roles[finding.head].offsets
        roles = _role_names(role for role in finding.roles if role != finding.head)
        parts = {
            f"{short}{number if number > 1 else ''}": (piece,)
            for short, role in roles.items()
            for number, piece in enumerate(finding.roles[role].offsets, 1)
        }
        arguments = (f"{role}:{self._shared(ARGUMENT, offsets)}" for role, offsets in parts.items())
        self.links.append(f"{name}\t{kind}:{self._span(kind, head)} {' '.join(arguments)}\n")
        self.config.add_event(kind, finding.scheme, roles)
        renamed = {short: role for short, role in roles.items() if short != role}
        self._note(name, finding, parts | {"": head}, {"head": finding.head, "roles": renamed or None})

    def _note(self, name: str, item: Finding | Relation, parts: dict[str, Ranges], details: Record) -> None:
        note = {"scheme": item.scheme, "label": item.label, "score": item.score, "source": item.source}
        note |= {key: value for key, value in details.items() if value is not None}
        if item.source == "model":
            drawn = ((role, self._fragments(offsets)) for role, offsets in parts.items())
            note["stamp"] = stamp(type_name(item.label), drawn, note)
            self.predicted.append([note["stamp"], Claim.of(item).fields()])
        self.notes += 1
        self.links.append(f"#{self.notes}\tAnnotatorNotes {name}\t{json.dumps(note)}\n")

    def _ledger(self) -> None:
        deleted = [claim.fields() for claim in get_deleted(self.doc)]
        ledger = {"predicted": self.predicted, "deleted": deleted, "columns": ann.stored(self.doc)["columns"]}
        if filled := {key: value for key, value in ledger.items() if value}:
            name = f"#{self.notes + 1}"
            self.links.append(f"{name}\t{LEDGER} {name}\t{json.dumps(filled)}\n")


def _role_names(roles: Iterable[str]) -> dict[str, str]:
    """Each role under a name that brat allows, and does not take for a numbered argument."""
    names: dict[str, str] = {}
    for role in roles:
        name = type_name(role)
        while name in names or name[-1].isdigit():
            name += "_"
        names[name] = role
    return names
