"""The lines of an `.ann` file, and how they point into its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ....doc.units import Range, Ranges
from ....errors import FileError
from ....files import read_lines, read_text

EDU, ARGUMENT, CONNECTIVE = "EDU", "Argument", "Connective"
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_FRAGMENT = re.compile(rf"\S(?:[^{_BREAKS}]*\S)?")
_LINE_END = re.compile(f"[{_BREAKS}]")
_OFFSETS = re.compile(r"\d{1,9} \d{1,9}(?: ?; ?\d{1,9} \d{1,9})*")


@dataclass(frozen=True)
class Line:
    number: int
    words: list[str]  # the type, then offsets or arguments
    tail: str

    @property
    def kind(self) -> str:
        return self.words[0].partition(":")[0]

    @property
    def trigger(self) -> str:
        """The id of an event's span."""
        return self.words[0].partition(":")[2]

    @property
    def arguments(self) -> list[tuple[str, str]]:
        """The role and the id of each."""
        return [word.partition(":")[::2] for word in self.words[1:]]

    @property
    def ranges(self) -> list[Range]:
        return [(int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", " ".join(self.words[1:]))]


def lines_of(path: Path) -> dict[str, Line]:
    lines: dict[str, Line] = {}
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
        lines[name] = Line(number, words, tail)
    return lines


def text_of(path: Path, bound: dict[str, Line]) -> str:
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


def fragments(text: str, offsets: Ranges) -> list[Range]:
    """brat breaks a span at each line end, and leaves out the white space there."""
    return [match.span() for piece in offsets for match in _FRAGMENT.finditer(text, *piece)]


def rejoined(ranges: list[Range], text: str, edu_starts: set[int]) -> Ranges:
    pieces: list[Range] = []
    for start, end in sorted(ranges):
        gap = text[pieces[-1][1] : start] if pieces else ""
        if gap.isspace() and _LINE_END.search(gap) and start not in edu_starts:
            start = pieces.pop()[0]
        pieces.append((start, end))
    return tuple(pieces)


def type_name(label: str) -> str:
    """The label in the characters that brat allows in a type."""
    return re.sub(r"[^A-Za-z0-9_-]|^-", "_", label)
