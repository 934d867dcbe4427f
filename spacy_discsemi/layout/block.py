"""A block: a paragraph, heading, list item, table row or piece of code."""

from dataclasses import dataclass

KINDS = ("paragraph", "heading", "item", "row")


@dataclass(frozen=True)
class TextBlock:
    """A stretch of text that no unit crosses. `lines` are character offsets, without markers or outer white space."""

    kind: str  # one of KINDS, or "code"
    lines: tuple[tuple[int, int], ...]

    @property
    def start(self) -> int:
        return self.lines[0][0]

    @property
    def end(self) -> int:
        return self.lines[-1][1]
