"""brat's standoff format: an `.ann` file that points into the `.txt` file of the same name.

A relation's arrow runs from the dependent (Arg1) to the head (Arg2). What brat has no field for is JSON in its note.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Range, Relation, Unit
from ...errors import AnnotationError, FileError
from ...files import read_lines, read_text
from ..losses import left_out, left_out_extras
from ..single import write_each
from .text import make_doc

CONFIG = "annotation.conf"
_EDU, _ARGUMENT, _CONNECTIVE = "EDU", "Argument", "Connective"
_ON_ONE_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_OFFSETS = re.compile(r"\d{1,9} \d{1,9}(?: ?; ?\d{1,9} \d{1,9})*")


@dataclass(frozen=True)
class _Line:
    number: int
    words: list[str]  # the type, then offsets or arguments
    tail: str

    @property
    def ranges(self) -> list[Range]:
        return [(int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", " ".join(self.words[1:]))]


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    """Relations, and events with two arguments, whose trigger is their connective."""
    lines = _lines(path)
    bound = {name: line for name, line in lines.items() if name[0] == "T"}
    text = _text(path, bound)
    doc = make_doc(nlp, text, path.stem, path)
    edus = sorted({(min(line.ranges)[0], max(line.ranges)[1]) for line in bound.values() if line.words[0] == _EDU})
    starts, used = {start for start, _ in edus}, set()

    def unit(name: str) -> Unit:
        if name in lines and name[0] == "E":
            name = lines[name].words[0].partition(":")[2]
        if name not in bound:
            raise AnnotationError(f"it refers to {name!r}, which is no text annotation of the file.")
        used.add(name)
        return Unit(doc, _rejoined(bound[name].ranges, text, starts))

    notes = {line.words[-1]: _note(line.tail) for name, line in lines.items() if name[0] == "#"}
    # A relation that was drawn in brat has no note, and takes after the others of its type.
    usual: dict[str, dict[str, Any]] = {
        _type(note["label"]): {
            key: note[key] for key in ("label", "scheme", "nucleus", "directed", "sides") if key in note
        }
        for note in notes.values()
        if note
    }
    relations, connectives = [], set()
    for name, line in lines.items():
        kind, _, trigger = line.words[0].partition(":")
        try:
            if name[0] == "T" and kind == _CONNECTIVE:
                connectives.add(unit(name))
            if name[0] not in "RE":
                continue
            connectives |= {unit(trigger)} if trigger else set()
            units = [unit(argument.partition(":")[2]) for argument in sorted(line.words[1:])]
            if name[0] == "R" and len(units) != 2:
                raise AnnotationError(f"a relation needs two arguments, not {len(units)}.")
            left_out("events with fewer than two arguments", len(units) < 2)
            left_out("further arguments of events", len(units[2:]))
            note = notes.get(name) or usual.get(kind, {})
            if note and _type(note["label"]) != kind:  # relabelled in brat
                note = {**note, "label": kind, "sides": None, **usual.get(kind, {}), "score": 1.0}
            marker = trigger or (note["connective"] if note.get("connective") in bound else None)
            if len(units) > 1:
                relations.append(_relation(units[0], units[1], {"label": kind, **note}, marker and unit(marker)))
        except (ValueError, TypeError) as error:
            raise FileError(path, f"{name}: {error}", line.number) from None
    try:
        ann.set_edus(doc, edus or None)
    except AnnotationError as error:
        raise FileError(path, str(error)) from None
    ann.set_relations(doc, relations)
    ann.set_connectives(doc, connectives or None)
    left_out("spans in no relation", sum(name not in used and line.words[0] != _EDU for name, line in bound.items()))
    left_out("attributes and notes", sum(name[0] not in "TRE" for name in lines) - sum(map(bool, notes.values())))
    yield doc


def _lines(path: Path) -> dict[str, _Line]:
    lines: dict[str, _Line] = {}
    for number, line in read_lines(path):
        if not line.strip():
            continue
        name, data, tail = [*line.lstrip().split("\t", 2), "", ""][:3]
        name, words = f"*{number}" if name == "*" else name.strip(), data.split()
        if not words or not re.fullmatch(r"[TREAMN#*]\S*", name):
            raise FileError(path, "expected an id such as T1 or R1, a tab, and the annotation.", number)
        if name in lines:
            raise FileError(path, f"{name}: line {lines[name].number} has the same id.", number)
        if name[0] == "T" and not _OFFSETS.fullmatch(" ".join(words[1:])):
            raise FileError(path, f"{name}: expected a type and offsets such as 0 12;20 31.", number)
        lines[name] = _Line(number, words, tail)
    return lines


def _text(path: Path, bound: dict[str, _Line]) -> str:
    """The text that the annotations quote. Its line ends may have been changed since they were made."""
    source = next(filter(Path.is_file, map(path.with_suffix, (".txt", ".TXT"))), None)
    if source is None:
        raise FileError(path, f"its text is missing. Put {path.stem}.txt beside it.")

    def faults(text: str) -> Iterator[FileError]:
        for name, line in bound.items():
            found = " ".join(text[start:end] for start, end in line.ranges)
            if not all(start < end <= len(text) for start, end in line.ranges):
                yield FileError(path, f"{name}: it is empty or outside the text's {len(text)} characters.", line.number)
            elif line.tail.strip() and line.tail.split() != found.split():
                problem = f"{name}: it quotes {line.tail[:40]!r}, but {source.name} has {found[:40]!r} there."
                yield FileError(path, problem, line.number)

    saved = read_text(source)
    for text in (saved, saved.replace("\r\n", "\n"), re.sub(r"\r?\n", "\r\n", saved)):
        if not any(faults(text)):
            return text
    raise next(faults(saved))


def _rejoined(ranges: list[Range], text: str, edu_starts: set[int]) -> tuple[Range, ...]:
    """brat breaks a span at each line end."""
    pieces: list[Range] = []
    for start, end in sorted(ranges):
        if pieces and pieces[-1][1] < start not in edu_starts and not _ON_ONE_LINE.search(text, pieces[-1][1], start):
            start = pieces.pop()[0]
        pieces.append((start, end))
    return tuple(pieces)


def _note(text: str) -> dict[str, Any]:
    try:
        note = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return note if isinstance(note, dict) and isinstance(note.get("label"), str) else {}


def _relation(dependent: Unit, head: Unit, note: dict[str, Any], marker: Unit | None) -> Relation:
    first = head.start_char <= dependent.start_char
    sides: dict[Any, Any] = {"Arg1": "arg2", "Arg2": "arg1"} if first else {"Arg1": "arg1", "Arg2": "arg2"}
    return Relation(
        *((head, dependent) if first else (dependent, head)),
        label=note["label"],
        scheme=note.get("scheme", "rst"),
        score=note.get("score", 1.0),
        head=sides["Arg2"] if note.get("directed", True) else None,
        nuclearity=sides.get(note.get("nucleus"), note.get("nucleus")),
        marker=marker or None,
        kind=note.get("kind"),
        sides=note.get("sides"),
    )


def _type(label: str) -> str:
    """The label in the characters that brat allows in a type."""
    return re.sub(r"[^A-Za-z0-9_-]|^-", "_", label)


def write(docs: Iterable[Doc], path: Path) -> None:
    """Each document's `.ann` and `.txt`, and the configuration that lets brat edit them."""
    types: set[str] = set()
    write_each(docs, path, lambda doc, file: types.update(_write_one(doc, file)))
    either = f"{_EDU}|{_ARGUMENT}"
    lines = [
        *("[entities]", _EDU, _ARGUMENT, _CONNECTIVE, "", "[relations]"),
        *(f"{name}\tArg1:{either}, Arg2:{either}" for name in sorted(types)),
        *("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", "", "[events]", "", "[attributes]", ""),
    ]
    ((path if path.is_dir() else path.parent) / CONFIG).write_text("\n".join(lines), encoding="utf-8", newline="\n")


def _write_one(doc: Doc, path: Path) -> list[str]:
    text, relations = doc.text, ann.get_relations(doc)
    ids: dict[tuple[bool, ann.Ranges], str] = {}
    spans, links = [], []

    def bound(kind: str, offsets: ann.Ranges) -> str:
        key = kind == _CONNECTIVE, offsets
        if key not in ids:
            ids[key] = f"T{len(ids) + 1}"
            parts = [part for piece in offsets for part in _ON_ONE_LINE.finditer(text, *piece)]
            places = ";".join(f"{part.start()} {part.end()}" for part in parts)
            spans.append(f"{ids[key]}\t{kind} {places}\t{' '.join(part[0] for part in parts)}\n")
        return ids[key]

    for edu in ann.edu_offsets(doc):
        bound(_EDU, (edu,))
    for connective in ann.get_connectives(doc):
        bound(_CONNECTIVE, connective.offsets)
    for i, r in enumerate(relations, 1):
        dependent, head = (bound(_ARGUMENT, unit.offsets) for unit in ann.dependent_and_head(r))
        note = {
            "scheme": r.scheme,
            "label": r.label,
            "score": r.score,
            "nucleus": ("Arg2" if r.nuclearity == (r.head or "arg1") else "Arg1") if r.nucleus else r.nuclearity,
            "directed": bool(r.head),
            "connective": r.marker and bound(_CONNECTIVE, r.marker.offsets),
            "kind": r.kind,
            "sides": r.sides,
        }
        links.append(f"R{i}\t{_type(r.label)} Arg1:{dependent} Arg2:{head}\t\n")
        links.append(f"#{i}\tAnnotatorNotes R{i}\t{json.dumps({k: v for k, v in note.items() if v is not None})}\n")
    left_out("orders of nesting in a tree", bool(ann.stored(doc)["nesting"]))
    left_out_extras(doc)
    path.write_text("".join(spans + links), encoding="utf-8", newline="")
    path.with_suffix(".txt").write_text(text, encoding="utf-8", newline="")
    return [_type(relation.label) for relation in relations]
