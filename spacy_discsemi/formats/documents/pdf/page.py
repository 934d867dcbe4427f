"""Text on a page. Lengths are in points, and grow to the right and downwards as the text is read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..omissions import Omission

CELL_GAP = "\t"  # stands for a gap within a line that is too wide for a space
HEADERS, PAGE_NUMBERS, LINE_NUMBERS = "headers and footers", "page numbers", "line numbers"
RIM = 0.1  # the share of a page's height, at either end, that is usually margin


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, left: float, bottom: float, right: float, top: float) -> "Box":
        """From PDF's coordinates, which grow upwards."""
        return cls(min(left, right), -max(top, bottom), max(left, right), -min(top, bottom))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def middle_line(self) -> "Box":
        return self._replace(top=self.centre[1], bottom=self.centre[1])

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def share_of(self, other: "Box") -> float:
        """How much of the other box it covers."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width * height / (other.width * other.height) if width > 0 and height > 0 else 0.0

    def turned(self, turns: int) -> "Box":
        """As it lies for text that is turned by so many quarters."""
        return Box(-self.bottom, self.left, -self.top, self.right).turned(turns - 1) if turns else self

    def mirrored(self) -> "Box":
        return Box(-self.right, self.top, -self.left, self.bottom)


@dataclass(slots=True)
class Run:
    """Words in a row on one baseline. The size and weight are those of most of its characters."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False  # throughout
    first_word: float = 0.0  # its width
    turns: int = 0  # quarter turns against most of the page's text
    resumes: bool = False  # whether a page number or a struck line stood before it
    aside: bool = False  # whether it stands outside the flow of the text, as a notice on every page does
    table: "Table | None" = None  # a whole table goes as one run, at the height of its first line

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def box(self) -> Box:
        return Box(self.left, self.baseline - 0.7 * self.size, self.right, self.baseline)

    @property
    def spot(self) -> tuple[float, float]:
        """Its middle, as upright text has it."""
        return (
            self.box.turned(-self.turns % 4).centre if self.turns else (self.centre, self.baseline - 0.35 * self.size)
        )

    def is_level_with(self, other: "Run") -> bool:
        """Whether they share a line, though one be raised or lowered."""
        return self.turns == other.turns and abs(self.baseline - other.baseline) < 0.55 * max(self.size, other.size)


@dataclass(slots=True)
class Piece(Run):
    """A word, or as much of one as is drawn alike."""

    place: range = range(0)  # among the page's characters
    spaced: bool = True  # whether a space stands before it
    parted: bool = False  # whether it was placed there anew, though the page has spaces for setting words apart
    owner: bytes = b""  # the handle of the object that draws it
    left_out: str = ""  # the reason, if it is


class Slot(NamedTuple):
    """A table's cell."""

    runs: list[Run]
    columns: int = 1
    rows: int = 1


class Table(NamedTuple):
    rows: list[list[Slot]]
    columns: list[tuple[float, float]]  # where each begins and ends


@dataclass
class Page:
    number: int
    box: Box
    runs: list[Run]  # in the order in which they are drawn
    left_out: list[Omission]
    pictures: Sequence[Box] = ()  # those whose words, if they show any, are not among the runs
    is_drawn: bool = False  # whether it has many small shapes, as when letters were turned into outlines

    def leave_out(self, reason: str, text: str = "") -> None:
        self.left_out.append(Omission(reason, f"page {self.number}", text))

    def drop(self, reason: str, lines: Sequence[Sequence[Run]]) -> None:
        dropped = {id(run) for line in lines for run in line}
        self.runs = [run for run in self.runs if id(run) not in dropped]
        for line in lines:
            self.leave_out(reason, "" if reason in (PAGE_NUMBERS, LINE_NUMBERS) else text_of(line))

    def is_at_rim(self, run: Run) -> bool:
        return min(run.baseline - self.box.top, self.box.bottom - run.baseline) < RIM * self.box.height


def cover(pictures: Sequence[Box], view: Box) -> float:
    """The share of the page that they take up."""
    return sum(picture.share_of(view) for picture in pictures)


def text_of(runs: Iterable[Run]) -> str:
    return " ".join(run.text for run in runs)


def usual_size(runs: Iterable[Run]) -> float:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def joined(runs: Sequence[Run], text: str) -> Run:
    """One run of several that stand side by side."""
    size = usual_size(runs)
    main = next(run for run in runs if run.size == size)
    bold = any(run.bold for run in runs) and all(run.bold for run in runs if any(map(str.isalpha, run.text)))
    first, right = runs[0], max(run.right for run in runs)
    return Run(
        text, first.left, right, main.baseline, size, bold, first.first_word, main.turns, first.resumes, first.aside
    )


def with_table(runs: list[Run], table: Table) -> list[Run]:
    """One run for the table, in place of those of its cells."""
    cells = [run for row in table.rows for slot in row for run in slot.runs]
    top = min(run.spot[1] + 0.35 * run.size for run in cells)
    whole = Run(text_of(cells), table.columns[0][0], table.columns[-1][1], top, usual_size(cells), table=table)
    taken = set(map(id, cells))
    first = next(i for i, run in enumerate(runs) if id(run) in taken)
    return [*runs[:first], whole, *(run for run in runs[first:] if id(run) not in taken)]


def rows(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs that share a line across the page, from the top down and from the left."""
    found: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not found or not run.is_level_with(found[-1][0]):
            found.append([])
        found[-1].append(run)
    return [sorted(row, key=lambda run: run.left) for row in found]
