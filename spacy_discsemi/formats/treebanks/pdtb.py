"""The PDTB-3 annotator's files: a relation a line under `gold/`, with offsets into the same name under `raw/`."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import Range, Relation, Unit, set_connectives, set_relations
from ...errors import FileError
from ...files import read_lines, read_text
from ..documents.text import make_doc
from ..losses import left_out
from .senses import second_level

_KINDS = ("explicit", "implicit", "altlex", "altlexc", "hypophora", "entrel", "norel")
_FIRST_LINE = re.compile(rf"\W*(?:{'|'.join(_KINDS)})\|[\d.;, ]*\|".encode(), re.IGNORECASE)
_SPAN = re.compile(r"(\d{1,9}) *\.\. *(\d{1,9})")
_CONNECTIVE, _SENSES, _ARG1, _ARG2 = 1, (8, 9, 11, 12), 14, 20  # of the 34 fields


def is_annotation(path: Path) -> bool:
    """Whether a file without an extension is the annotator's, and no plain text."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return bool(_raw(path) or _FIRST_LINE.match(file.read(400)))
    except OSError:
        return False


def _raw(path: Path) -> Path | None:
    path = path.absolute()
    folders = [folder for folder in path.parents if folder.name.lower() in ("gold", "ann")]
    places = (folder.parent / raw / path.relative_to(folder) for folder in folders for raw in ("raw", "Raw", "RAW"))
    return next(filter(Path.is_file, places), None)


def read(path: Path, nlp: Language, *, every_sense: bool = False) -> Iterator[Doc]:
    """A relation for each line's first sense, or for `every_sense`, cut to the second level."""
    raw = _raw(path)
    if raw is None:
        raise FileError(path, f"its text is missing. Keep this file under gold/ and its text as raw/…/{path.name}.")
    doc = make_doc(nlp, text := read_text(raw), path.name, raw)
    relations = []
    for number, line in read_lines(path):
        if not line.strip():
            continue
        fields = [field.strip(" \t;") for field in line.split("|")]
        kind = fields[0].lower()
        if kind not in _KINDS or not 32 <= len(fields) <= 35:
            problem = (
                f"expected a relation type and 34 fields separated by |; found {fields[0][:20]!r} and {len(fields)}."
            )
            raise FileError(path, problem, number)
        if kind in ("entrel", "norel"):
            left_out("EntRel and NoRel lines")
            continue
        if not (fields[_ARG1] and fields[_ARG2]):
            left_out("relations with an empty argument")
            continue
        senses = [fields[i] for i in _SENSES if fields[i]] or ["hypophora"] * (kind == "hypophora")
        if not senses:
            raise FileError(path, "the relation has no sense.", number)
        if not every_sense:
            left_out("further senses of a relation", len(senses) - 1)
            left_out("third levels of senses", senses[0].count(".") > 1)
            senses = senses[:1]
        marked = [_CONNECTIVE] * bool(kind == "explicit" and fields[_CONNECTIVE])
        units = [Unit(doc, _ranges(fields[i], len(text), path, number)) for i in (_ARG1, _ARG2, *marked)]
        arg1, arg2 = sorted(units[:2], key=lambda unit: unit.start_char)
        for label in dict.fromkeys(map(second_level, senses)):
            relations.append(Relation(arg1, arg2, label, "pdtb", marker=units[2] if marked else None, kind=kind))
    set_relations(doc, relations)
    set_connectives(doc, {relation.marker for relation in relations if relation.marker})
    yield doc


def _ranges(field: str, length: int, path: Path, line: int) -> tuple[Range, ...]:
    spans = _SPAN.findall(field)
    if not spans or _SPAN.sub("", field).strip(";, "):
        raise FileError(path, f"expected offsets such as 12..30;41..58, not {field!r}.", line)
    ranges: list[Range] = []
    for start, end in sorted((int(a), int(b)) for a, b in spans):
        if not start < end <= length:
            raise FileError(path, f"{start}..{end} is empty or lies outside the text's {length} characters.", line)
        if ranges and start < ranges[-1][1]:
            start, end = ranges[-1][0], max(ranges.pop()[1], end)
        ranges.append((start, end))
    return tuple(ranges)
