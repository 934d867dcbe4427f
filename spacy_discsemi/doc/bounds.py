"""The bounds of an extent: a sentence, with the list that it leads in."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from ..layout import Outline, TextBlock
from ..layout.cues import ENGLISH
from ..layout.outline import LONGEST_SENTENCE
from .annotations import Range

MOST_PARTS = 4  # of a long sentence that the layout cut up; the limit keeps text without punctuation cheap
ANNOUNCING = re.compile(r"\b(?:the following|as follows|these steps|of these|do this|here are)\b", re.IGNORECASE)

_CLOSED = re.compile(r"[.!?…。！？][\"'”’)\]*_\s]*$")
_STYLES = ((re.compile(r"\d+"), "1"), (re.compile(r"[ivx]+"), "i"), (re.compile(r"[a-z]"), "a"))


@dataclass(frozen=True)
class Items:
    """Character offsets of the items under a lead-in."""

    start: int
    first_item_end: int
    end: int


class Bounds:
    """The sentences of a text, and its lists by the number of the sentence that leads them in."""

    def __init__(self, layout: Outline) -> None:
        self.text, self.is_english = layout.text, layout.cues is ENGLISH
        self.sentences = _sentences(layout)
        self._starts = [start for start, _ in self.sentences]
        self._ends = [end for _, end in self.sentences]
        self._rows = [(block.start, block.end) for block in layout.blocks if block.kind == "row"]
        self.lists: dict[int, Items] = {}
        levels = [_level(self.text, block) for block in layout.blocks]
        for number, block in enumerate(layout.blocks if self.sentences else ()):
            items = _items(layout.blocks, levels, number) if self._leads_in(block) else []
            if items:
                self.lists[self._last_of(block)] = Items(items[0].start, items[0].end, items[-1].end)

    def _sentence_at(self, position: int) -> int:
        """The number of the sentence that holds a character, or else of the next one."""
        return bisect_right(self._ends, position)

    def sentence_of(self, start: int, end: int) -> int | None:
        """The number of the first sentence that a stretch touches. Code, for one, touches none."""
        number = self._sentence_at(start)
        return number if number < len(self._starts) and self._starts[number] < end else None

    def cell(self, start: int, end: int) -> Range | None:
        """The cell of a table that holds a stretch, if one does."""
        number = bisect_right(self._rows, (start, len(self.text))) - 1
        if number < 0 or self._rows[number][1] < end or "|" in self.text[start:end]:
            return None
        row_start, row_end = self._rows[number]
        left, right = self.text.rfind("|", row_start, start), self.text.find("|", end, row_end)
        return max(left + 1, row_start), row_end if right < 0 else right

    def around(self, start: int, end: int) -> Range:
        """The sentences that a stretch touches, with the list that the first or the last leads in."""
        first, last = self._sentence_at(start), bisect_left(self._starts, end) - 1
        if first > last:
            return start, end
        list_ends = [self.lists[number].end for number in (first, last) if number in self.lists]
        return min(start, self._starts[first]), max(end, self._ends[last], *list_ends)

    def _last_of(self, block: TextBlock) -> int:
        return bisect_left(self._starts, block.end) - 1

    def _leads_in(self, block: TextBlock) -> bool:
        start, end = self.sentences[self._last_of(block)]
        if block.kind == "row" or not block.start < end <= block.end:
            return False
        sentence = self.text[start:end].rstrip("*_")
        if sentence.endswith((":", "：")):
            return True
        if block.kind == "heading":  # "Call us if" looks like a title
            return "#" not in _margin(self.text, block) and sentence.rpartition(" ")[2].islower()
        return not _CLOSED.search(sentence[-20:]) or bool(ANNOUNCING.search(sentence))


def _sentences(layout: Outline) -> list[Range]:
    """The layout's sentences, with those that it cut for their length put together again."""
    opens, parts = layout.opens_sentence.copy(), 1
    for first, stop in layout.sentences.tolist():
        long = first > 0 and 2 * (stop - first) >= LONGEST_SENTENCE and not layout.opens_block[first]
        cut = long and not _CLOSED.search("".join(layout.forms[max(first - 3, 0) : first]))
        parts = parts + 1 if cut and parts < MOST_PARTS else 1
        opens[first] = parts == 1
    return layout.units(opens)


def _margin(text: str, block: TextBlock) -> str:
    """What stands before a block on its line: indentation and a marker."""
    return text[max(block.start - 80, 0) : block.start].rpartition("\n")[2].expandtabs(4)


def _level(text: str, block: TextBlock) -> tuple[int, str]:
    """A block's indentation and the style of its marker: "(a)" for "(c)", and "1." for "12."."""
    margin = _margin(text, block)
    marker = margin.lstrip(" >")
    styles = (pattern.sub(style, marker) for pattern, style in _STYLES if pattern.search(marker))
    return len(margin) - len(marker), next(styles, marker).strip()


def _items(blocks: list[TextBlock], levels: list[tuple[int, str]], lead_in: int) -> list[TextBlock]:
    """The items that follow a block, with their sublists and indented paragraphs. An item's own peers end its list."""
    indent, style = levels[lead_in]
    nested = blocks[lead_in].kind == "item"
    items: list[TextBlock] = []
    for number in range(lead_in + 1, len(blocks)):
        next_indent, next_style = levels[number]
        if blocks[number].kind != "item":
            belongs = bool(items) and next_indent > levels[lead_in + 1][0]
        elif next_indent == indent and nested:  # without indentation, only the markers tell
            belongs = next_style != style and next_style == levels[lead_in + 1][1]
        else:
            belongs = next_indent >= indent
        if not belongs:
            break
        items.append(blocks[number])
    return items
