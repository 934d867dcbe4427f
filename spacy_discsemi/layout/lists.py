"""The lists of a text, in blocks or inside a paragraph, and the words that lead each in."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from .block import TextBlock
from .clauses import NAME, PREAMBLE
from .markers import inline_markers, places_of
from .outline import Outline
from .sections import marked_level
from .sentences import is_ended

DEEPEST = 20  # lists inside one another
REACH = 5  # sentences that may stand between a lead-in and its list
LONGEST_ASIDE = 200  # characters of a paragraph that does so
ANNOUNCING = re.compile(r"\b(?:the following|as follows|these steps|of these|do this|here are)\b", re.IGNORECASE)

_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|these)\b", re.IGNORECASE)
_NAMES_LIST = re.compile(
    r"\b(?:the following(?! (?:\w+ )?(?:day|week|month|quarter|year|morning)\b)|as follows|these steps"
    r"|(?:any|none) of these|below(?=\s*(?:[.:]|(?:is|are|must|shall|may not)\b)))"
    r"(?![^:]{0,200}:[*_]*\s+\S)",  # a sentence that goes on after a colon holds its own list
    re.IGNORECASE,
)
_COLON = re.compile(r"[:：—][*_\s]{0,4}\Z")
_GOES_ON = re.compile(r"[;,](?: and| or)?\Z")
_NEEDS_VERB = re.compile(r"\b(?:shall|must|may|will|should|not|never)\W*\Z")
_OWN_VERB = re.compile(r"(?:The|Each|Neither|All|Any|No|This|We|You)(?: \w+){0,3} (?:shall|must|may|will|is|are)\b")
_MARKER = re.compile(r"(?P<symbol>\d+(?:\.\d+)*|[a-z]+|[A-Z]+)(?=[.)\s*]|\Z)|<li\b|[^\w\s(>#]")
_CLAUSE = re.compile(rf"[*_]*{NAME}\s*[\dIVX]")
_SUBCLAUSE = re.compile(rf"[*_]*(?:{NAME}\s*)?(\d{{1,4}}(?:\.\d{{1,3}})+)\b")

Range = tuple[int, int]
LeadIns = tuple[Range, ...]  # outermost first


@dataclass
class Items:
    """Character offsets of the items under a lead-in, as far as nothing interrupts them."""

    start: int
    first_item_end: int
    end: int


class _Marker(NamedTuple):
    indent: int
    style: tuple[str, int]  # its form, and its way of counting
    place: int | None  # in that counting, from 0
    number: tuple[int, ...] = ()  # (5, 2) for "5.2", and (5,) for "5."

    @property
    def is_subclause(self) -> bool:
        return len(self.number) > 1

    def is_part_of(self, other: "_Marker") -> bool:
        return bool(other.number) and self.number[:-1][: len(other.number)] == other.number

    def _counts_like(self, other: "_Marker") -> bool:
        return self.style == other.style and self.number[:-1] == other.number[:-1]

    def looks_like(self, other: "_Marker") -> bool:
        return self.indent == other.indent and self._counts_like(other)

    def follows(self, other: "_Marker") -> bool:
        return self._counts_like(other) and other.place is not None and self.place == other.place + 1


class _Level(NamedTuple):
    """A list that may go on."""

    marker: _Marker  # of its latest item
    lead_ins: LeadIns
    items: Items | None = None  # if it completes its lead-in
    is_inline: bool = False


class Lists:
    """`scopes` maps each position at which the lead-ins change to those that hold from there on.

    `items` has the lists of blocks by the end of their lead-in, and `markers` are those of the lists inside paragraphs.
    """

    def __init__(self, layout: Outline, margins: Sequence[int]) -> None:
        self._text, self._cues, self._sentences = layout.text, layout.cues, layout.whole_sentences
        self.scopes: dict[int, LeadIns] = {}
        self.items: dict[int, Items] = {}
        self.markers: list[Range] = []
        self._levels: list[_Level] = []
        self._open = 0  # how many of the levels hold the latest block. An item that counts on opens the others again
        self._settled = 0  # how many of the scopes there were after the latest item
        self._passed_on: LeadIns = ()  # what was announced before the latest block, if that is a mere aside
        before: TextBlock | None = None
        for block, margin in zip(layout.blocks_and_code, margins, strict=True):
            self._read(block, margin, before)
            before = block if any(map(str.isalpha, self._text[block.start : block.end])) else before

    def introduction(self, block: TextBlock | None) -> LeadIns:
        """The sentences of a block that announce something: an earlier one that names a list, and the last."""
        if block is None or block.kind in ("code", "row"):
            return ()
        last = self._last_sentence(block, block.end)
        return self._announcement(block.start, last[0]) + self._open_end(block, last)

    def _announcement(self, start: int, end: int) -> LeadIns:
        """The last sentence of a stretch that names a list to come, as "The following are banned." does."""
        stop = bisect_right(self._sentences, end, key=lambda sentence: sentence[1])
        for first, last in reversed(self._sentences[max(stop - REACH, 0) : stop]):
            if last <= start:
                break
            words = self._text[max(first, start) : last]
            if _NAMES_LIST.search(words) and not PREAMBLE.search(words[-150:]):
                return ((max(first, start), last),)
        return ()

    def _open_end(self, block: TextBlock, lead_in: Range) -> LeadIns:
        """A block's last sentence, if it is unfinished or points ahead."""
        words = self._text[slice(*lead_in)].rstrip("*_")
        if _COLON.search(words[-5:]):
            return () if PREAMBLE.search(words[-150:]) else (lead_in,)
        if block.kind != "heading":
            return (lead_in,) if not is_ended(words) or _POINTS_AHEAD.search(words) else ()
        last = words.rpartition(" ")[2]  # "Call us if" looks like a title
        is_open = last.lower() in self._cues.unfinished if marked_level(self._text, block) else last.islower()
        return (lead_in,) if is_open and not is_ended(words) else ()

    def _last_sentence(self, block: TextBlock, end: int) -> Range:
        return max(self._sentence_at(end - 1)[0], block.start), end

    def _sentence_at(self, offset: int) -> Range:
        """The last sentence that starts no later than the offset."""
        index = bisect_right(self._sentences, offset, key=lambda sentence: sentence[0])
        return self._sentences[index - 1] if index else (offset, offset)

    def _lead_ins(self) -> LeadIns:
        return self._levels[self._open - 1].lead_ins if self._open else ()

    def _read(self, block: TextBlock, margin: int, before: TextBlock | None) -> None:
        prefix = self._text[margin : block.start].expandtabs(4)
        marker = prefix.lstrip(" >")
        indent = len(prefix) - len(marker)
        is_named = bool(_CLAUSE.match(self._text, block.start))
        if not marker and (is_named or block.kind == "heading") and (own := _SUBCLAUSE.match(self._text, block.start)):
            marker, is_named = own[1], False  # such a block holds its number
        is_item = block.kind == "item" or (block.kind != "row" and marker.lstrip("*_")[:1].isdigit())
        if is_named or (block.kind == "heading" and marked_level(self._text, block)):
            self._levels, self._open, self._passed_on = [], 0, ()
        elif is_item:
            self._add_block(block, _readings(marker, indent), before)
            self._passed_on = ()
        elif any(map(str.isalpha, self._text[block.start : block.end])):  # a page's number closes no list
            holding = self._levels[: self._open]
            self._open = sum(level.marker.indent < indent and not level.is_inline for level in holding)
            self._passed_on = self._announced_before(block, before)
        for level in self._levels[: self._open]:
            if level.items and before and level.items.end >= before.end:
                level.items.end = block.end
        self.scopes[margin] = self._lead_ins()
        if block.kind in ("paragraph", "item"):
            self._add_inline(block, indent)
        if is_item:
            self._settled = len(self.scopes)

    def _announced_before(self, aside: TextBlock, before: TextBlock | None) -> LeadIns:
        """The lead-in of a list that is still to come after a short paragraph, such as a note or a page's footer."""
        if not before or before.kind != "paragraph" or aside.kind != "paragraph":
            return ()
        if aside.end - aside.start > LONGEST_ASIDE or self._ends_in_colon(aside.end):
            return ()
        if self._ends_in_colon(before.end):
            return self.introduction(before)
        return self._announcement(before.start, before.end)

    def _ends_in_colon(self, end: int) -> bool:
        return bool(_COLON.search(self._text, max(end - 5, 0), end))

    def _add_block(self, block: TextBlock, readings: list[_Marker], before: TextBlock | None) -> None:
        lead_in = self.introduction(before)
        inner = self._levels[self._open - 1] if self._open else None
        is_announced = bool(lead_in) and self._ends_in_colon(lead_in[-1][1])
        if self._goes_on(readings, is_announced):
            if self._is_after_list(block, level := self._levels[-1]):
                self._levels[-1] = _Level(level.marker, self._levels[-2].lead_ins if self._levels[1:] else ())
            self._take_in_paragraphs()
            return
        if readings[0].is_subclause and readings[0].place and not is_announced:  # "5.4" is no first item
            self._begin(_Level(readings[0], ()))
            return
        is_completed = before and lead_in and lead_in[-1][1] == before.end and self._is_completed(lead_in[-1])
        items = Items(block.start, block.end, block.end) if is_completed else None
        if before and inner and before.kind == "item":
            if readings[0].indent > inner.marker.indent:
                lead_in = lead_in or (self._last_sentence(before, before.end),)
            elif readings[0].indent < inner.marker.indent and not is_announced:
                lead_in, items = (), None
        if items:
            self.items[lead_in[-1][1]] = items
        self._begin(_Level(readings[-1], self._passed_on + lead_in, items))

    def _is_after_list(self, block: TextBlock, level: _Level) -> bool:
        """Whether a clause only takes the next number, after items that made one sentence with their lead-in."""
        items, words = level.items, self._text[block.start : block.end].strip("*_")
        if not (items and level.marker.style[0] in ("1", "1.1") and words[:1].isupper()):
            return False
        if not is_ended(self._text[max(items.end - 20, 0) : items.end]) or _GOES_ON.search(words[-10:]):
            return False
        first = self._text[items.start : items.first_item_end].strip("*_")
        needs_verb = _NEEDS_VERB.search(self._text, *level.lead_ins[-1])
        return bool(first[:1].islower() or _GOES_ON.search(first[-10:]) or (needs_verb and _OWN_VERB.match(words)))

    def _take_in_paragraphs(self) -> None:
        """What stands between two items of a list is part of the first, even if it is not indented."""
        lead_ins = self._lead_ins()
        for position in list(islice(reversed(self.scopes), len(self.scopes) - self._settled)):
            self.scopes[position] = tuple(dict.fromkeys(lead_ins + self.scopes[position]))

    def _is_completed(self, lead_in: Range) -> bool:
        """Whether the items are part of what the lead-in says. A mere "below" only points at them."""
        words = self._text[slice(*lead_in)]
        return not is_ended(words) or bool(ANNOUNCING.search(words))

    def _goes_on(self, readings: list[_Marker], is_announced: bool) -> bool:
        """Add an item to the list that it belongs to, and close those inside that. False if it begins a list."""
        if is_announced and readings[-1].place == 0:
            return False
        found = self._list_counted_on(readings) or self._list_alike(readings[-1])
        if not found:
            return False
        depth, marker = found
        self._levels[depth:] = [self._levels[depth]._replace(marker=marker)]
        self._open = depth + 1
        return True

    def _list_counted_on(self, readings: list[_Marker]) -> tuple[int, _Marker] | None:
        """The depth of the innermost list whose next marker this is, by preference at the same indentation."""
        found = [
            (depth, reading)
            for depth, level in enumerate(self._levels)
            for reading in readings
            if reading.follows(level.marker)
        ]
        aligned = [(depth, reading) for depth, reading in found if reading.indent == self._levels[depth].marker.indent]
        return (aligned or found)[-1] if found else None

    def _list_alike(self, marker: _Marker) -> tuple[int, _Marker] | None:
        """The depth of the innermost open list with such markers. A first marker never joins one inside a paragraph."""
        for depth in reversed(range(self._open)):
            level = self._levels[depth]
            if marker.looks_like(level.marker) and not (level.is_inline and marker.place == 0):
                return depth, marker
        return None

    def _begin(self, level: _Level) -> None:
        """Open a list inside those that are no further indented. Of two lists that look alike, the earlier ends."""
        marker, outer = level.marker, self._levels[: self._open]
        for depth, other in enumerate(outer):
            is_beside = marker.looks_like(other.marker) or (marker.is_subclause and not marker.is_part_of(other.marker))
            if is_beside or (other.marker.indent > marker.indent and not level.lead_ins):
                del outer[depth:]
                break
        inherited = outer[-1].lead_ins if outer else ()
        self._levels = [*outer[-DEEPEST:], level._replace(lead_ins=(*inherited[-DEEPEST:], *level.lead_ins))]
        self._open = len(self._levels)

    def _add_inline(self, block: TextBlock, indent: int) -> None:
        """An item in a paragraph runs to the next one of its list, and the last to the end of its sentence."""
        outer, holding, item_start, list_end = self._lead_ins(), self._open, block.start, block.start
        closed = self._levels[holding:]
        for start, end in inline_markers(self._text, block.start, block.end):
            self.markers.append((start, end))
            words = self._text[item_start:start].rstrip()
            readings = _readings(self._text[start:end], indent)
            if start > list_end + 2 and readings[-1].place == 0:
                self._open = min(self._open, holding)
            if self._goes_on(readings, is_announced=readings[-1].place == 0 and words.endswith(":")):
                is_inside = list_end > block.start
            else:
                is_inside = list_end >= start
                first, last = self._last_sentence(block, item_start + len(words))
                lead_in = (max(first, item_start), last)
                leads_in = bool(words) and (not is_ended(words) or _POINTS_AHEAD.search(self._text, *lead_in))
                lead_ins = self._announcement(item_start, lead_in[0]) + ((lead_in,) if leads_in else ())
                self._begin(_Level(readings[-1], lead_ins, is_inline=True))
            if is_inside:
                del self.scopes[list_end]
            item_start, list_end = end, min(max(self._sentence_at(end)[1], end), block.end)
            self.scopes[start], self.scopes[list_end] = self._lead_ins(), outer
        if item_start > block.start:
            self._open = min(self._open, holding)
        is_displaced = any(level.is_inline for level in self._levels[holding : holding + 1])
        if is_displaced and closed and not closed[0].is_inline:  # a list of blocks may go on after this paragraph
            self._levels[holding:] = closed


def _readings(marker: str, indent: int) -> list[_Marker]:
    """The ways to read a marker. "(i)" is a letter or, if no "(h)" came before, a numeral, which is the last here."""
    match = _MARKER.search(marker.strip("*_") if marker.strip("*_ ") else marker)
    if not match or not match["symbol"]:
        return [_Marker(indent, (match[0] if match else "", 0), None)]
    symbol = match["symbol"]
    number = tuple(int(part[:9]) for part in re.findall(r"\d+", symbol))
    if len(number) > 1:
        return [_Marker(indent, ("1.1", 0), number[-1] - 1, number)]
    form = "(" if marker.startswith("(") else ")" if ")" in marker else "1" if symbol.isdigit() else "."
    return [_Marker(indent, (form, counting), place, number) for counting, place in places_of(symbol)] or [
        _Marker(indent, (form, -1), None, number)
    ]
