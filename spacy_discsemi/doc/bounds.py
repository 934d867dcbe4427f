"""The bounds of an extent: a sentence, with the list that it leads in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..layout import Outline
from ..layout.cues import ENGLISH
from ..layout.structure import Structure
from .units import Range

# "It" and "they" inside a sentence mostly stand for something in that sentence.
_POINTS_BACK = re.compile(r"(?i:this|that|these|those)|It|They")


class Bounds:
    """The sentences of a text, and its lists by the number of the sentence that leads them in."""

    def __init__(self, layout: Outline) -> None:
        self.text, self.is_english = layout.text, layout.cues is ENGLISH
        self.sentences = layout.whole_sentences
        self._starts = [start for start, _ in self.sentences]
        self._ends = [end for _, end in self.sentences]
        self._rows = [(block.start, block.end) for block in layout.blocks if block.kind == "row"]
        gaps = ((end, start) for block in layout.blocks for (_, end), (start, _) in pairwise(block.lines))
        self._furniture = [gap for gap in gaps if any(map(str.isalnum, self.text[slice(*gap)]))]
        self._structure = Structure(layout)
        self.lists = {bisect_left(self._starts, end) - 1: items for end, items in self._structure.lists.items.items()}

    def _sentence_at(self, position: int) -> int:
        """The number of the sentence that holds a character, or else of the next one."""
        return bisect_right(self._ends, position)

    def sentence_of(self, start: int, end: int) -> int | None:
        """The number of the first sentence that a stretch touches. Code, for one, touches none."""
        number = self._sentence_at(start)
        return number if number < len(self._starts) and self._starts[number] < end else None

    def without_furniture(self, stretches: Iterable[Range]) -> Iterator[Range]:
        """The stretches, parted where a page's number or footer stands inside a sentence."""
        for start, end in stretches:
            inside = self._furniture[bisect_left(self._furniture, (start + 1,)) : bisect_left(self._furniture, (end,))]
            edges = [start, *(edge for gap in inside if gap[1] < end for edge in gap), end]
            yield from zip(edges[::2], edges[1::2], strict=True)

    def cell(self, start: int, end: int) -> Range | None:
        """The cell of a table that holds a stretch, if one does."""
        number = bisect_right(self._rows, (start, len(self.text))) - 1
        if number < 0 or self._rows[number][1] < end or "|" in self.text[start:end]:
            return None
        row_start, row_end = self._rows[number]
        left, right = self.text.rfind("|", row_start, start), self.text.find("|", end, row_end)
        return max(left + 1, row_start), row_end if right < 0 else right

    def sentences_around(self, start: int, end: int) -> Range:
        """A stretch with the sentences that it touches."""
        first, last = self._sentence_at(start), bisect_left(self._starts, end) - 1
        return (start, end) if first > last else (min(start, self._starts[first]), max(end, self._ends[last]))

    def around(self, start: int, end: int) -> Range:
        """The same, with the list that the first or the last sentence leads in."""
        first, last = self._sentence_at(start), bisect_left(self._starts, end) - 1
        list_ends = [self.lists[number].end for number in (first, last) if first <= last and number in self.lists]
        start, end = self.sentences_around(start, end)
        return start, max([end, *list_ends])

    def antecedent(self, start: int, end: int) -> Range | None:
        """The sentence before a stretch that is only a pronoun which points back."""
        number = self.sentence_of(start, end)
        return self.sentences[number - 1] if number and _POINTS_BACK.fullmatch(self.text, start, end) else None

    def lead_ins(self, start: int, end: int) -> list[Range]:
        """Those of the lists that a stretch begins or ends in, and the header of its table."""
        parts = self._structure.parts_at(start) + self._structure.parts_at(max(start, end - 1))
        return [(part.start, part.end) for part in parts if part.kind != "heading"]
