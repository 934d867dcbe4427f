"""Text on a page. Lengths are in points, from the left and from the top as the text is read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

CELL_GAP = "\t"  # stands for a gap within a line that is too wide for a space


@dataclass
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
    resumes: bool = False  # whether a page number stood before it

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Run") -> bool:
        """Whether they share a line, though one be raised or lowered."""
        return self.turns == other.turns and abs(self.baseline - other.baseline) < 0.55 * max(self.size, other.size)


@dataclass
class Page:
    number: int
    height: float
    runs: list[Run]  # in the order in which they are drawn
    has_picture: bool


def usual_size(runs: Iterable[Run]) -> float:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def joined(runs: list[Run], text: str) -> Run:
    """One run of several that stand side by side."""
    size = usual_size(runs)
    main = next(run for run in runs if run.size == size)
    bold = all(run.bold for run in runs if any(map(str.isalpha, run.text))) and any(run.bold for run in runs)
    right = max(run.right for run in runs)
    return Run(text, runs[0].left, right, main.baseline, size, bold, runs[0].first_word, main.turns, runs[0].resumes)


def rows(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs that share a line across the page, from the top down and from the left."""
    found: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not found or not run.is_level_with(found[-1][0]):
            found.append([])
        found[-1].append(run)
    return [sorted(row, key=lambda run: run.left) for row in found]
