"""Where words stand in their document: their sentences, lead-ins and section, and how the document shows them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..layout import outline
from ..layout.display import Display, Hidden
from ..layout.sections import Sections
from ..store import stored
from .bounds import Bounds
from .units import Range, Unit, span_at

SHORTEST_SHARE = 40  # characters that are still worth showing of a stretch
CUT = "[…]"
GAP = f" {CUT} "  # between stretches that are shown together


class Passage(list[Range]):
    """Stretches that know what can be spared of them: `cores` are ever smaller parts, which `shown` falls back on."""

    def __init__(self, stretches: Iterable[Range], cores: Sequence[list[Range]] = ()) -> None:
        super().__init__(stretches)
        self.cores = cores


class _Reading:
    """What is worked out for a Doc on first use."""

    def __init__(self, doc: Doc) -> None:
        self.sentence_starts = stored(doc)["sentence_starts"]
        self._layout = outline(doc)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self._layout)

    @cached_property
    def display(self) -> Display:
        return Display(self._layout.text, self._layout.blocks_and_code)

    @cached_property
    def sections(self) -> Sections:
        return Sections(self.display, self._layout.blocks_and_code)


_readings: WeakKeyDictionary[Doc, _Reading] = WeakKeyDictionary()


def _reading(doc: Doc) -> _Reading:
    if doc not in _readings or _readings[doc].sentence_starts is not stored(doc)["sentence_starts"]:
        _readings[doc] = _Reading(doc)
    return _readings[doc]


def bounds_of(doc: Doc) -> Bounds:
    return _reading(doc).bounds


def context(doc: Doc, units: Sequence[Unit]) -> Span:
    """All from the first of the units' sentences and lead-ins to the last."""
    stretches = sentences(doc, units)
    return span_at(doc, stretches[0][0], stretches[-1][1])


def sentences(doc: Doc, units: Sequence[Unit], near: int = 0) -> list[Range]:
    """The sentences that hold the units, in text order. A gap of more than `near` characters is left out.

    An item comes with the lead-ins of its lists, a row with its header, a lead-in with its list, and a unit that is
    only "this" with the sentence before.
    """
    bounds = bounds_of(doc)
    pieces = [piece for unit in units for piece in unit.offsets]
    leading = lead_ins(doc, units)
    own = [bounds.sentences_around(*piece) for piece in pieces]
    meant = [sentence for piece in pieces if (sentence := bounds.antecedent(*piece))]
    whole = merged([*leading, *merged([*meant, *(bounds.around(*piece) for piece in pieces)], near)])
    gaps = ((end, start) for (_, end), (start, _) in pairwise(whole) if start - end <= near)
    whole = merged([*whole, *(gap for gap in gaps if bounds.sentence_of(*gap) is None)])  # not the items between
    return Passage(whole, [merged(leading + own), merged(leading + pieces)])


def lead_ins(doc: Doc, units: Sequence[Unit]) -> list[Range]:
    """The lead-ins of the lists that hold the units, and the headers of their tables."""
    bounds = bounds_of(doc)
    return merged(lead_in for unit in units for piece in unit.offsets for lead_in in bounds.lead_ins(*piece))


def merged(ranges: Iterable[Range], near: int = 0) -> list[Range]:
    stretches: list[Range] = []
    for start, end in sorted(ranges):
        if stretches and start - stretches[-1][1] <= near:
            start, earlier_end = stretches.pop()
            end = max(end, earlier_end)
        stretches.append((start, end))
    return stretches


def quotation(unit: Unit, text: str) -> str:
    """A unit's characters in its Doc's text, without a page's number or footer that stands among them."""
    is_wrapped = any("\n" in text[start:end] for start, end in unit.offsets)
    pieces = bounds_of(unit.doc).without_furniture(unit.offsets) if is_wrapped else unit.offsets
    return " ".join(text[start:end] for start, end in pieces)


def section(doc: Doc, offset: int) -> str | None:
    """The number and heading of the section or clause that holds a character."""
    return _reading(doc).sections.at(offset)


def hidden(doc: Doc) -> list[Hidden]:
    """`(start, end, shown)` for all that the document does not show as it stands, in order and without overlap."""
    return _reading(doc).display.hidden


def shown(doc: Doc, stretches: Sequence[Range], gap: str = GAP, longest: int | None = None) -> str:
    """The stretches' words on one line, as the document shows them.

    About `longest` characters are kept. Of what `sentences` gave, the lead-ins and the units' own words go last.
    """
    display = _reading(doc).display
    if not longest or _length(stretches) <= longest:
        return gap.join(filter(None, (display.line(*stretch) for stretch in stretches)))
    kept = _shortened(display.text, stretches, longest)
    words = GAP.join(filter(None, (display.line(*stretch) for stretch in kept)))
    before, after = kept[0][0] > stretches[0][0], kept[-1][1] < stretches[-1][1]
    return f"{CUT} " * before + words + f" {CUT}" * after


def _length(stretches: Sequence[Range]) -> int:
    return sum(end - start for start, end in stretches)


def _shortened(text: str, stretches: Sequence[Range], longest: int) -> list[Range]:
    """The largest core that fits, with as much around it as there is room for. If none does, middles are left out."""
    for core in stretches.cores if isinstance(stretches, Passage) else ():
        if _length(core) <= longest:
            return merged(_widened(text, piece, stretches, (longest - _length(core)) // len(core)) for piece in core)
        stretches = core
    return _ends(text, stretches, longest)


def _ends(text: str, stretches: Sequence[Range], longest: int) -> list[Range]:
    """The stretches share the room equally, and one that is longer than its share keeps its beginning and its end."""
    half = longest // (2 * SHORTEST_SHARE) + 1
    if len(stretches) > 2 * half:
        stretches = [*stretches[:half], *stretches[-half:]]
    kept = []
    for number, (start, end) in enumerate(sorted(stretches, key=lambda stretch: stretch[1] - stretch[0])):
        share = min(end - start, longest // (len(stretches) - number))
        beginning = start, _word_end(text, start, start + share // 2)
        ending = _word_start(text, end - share // 2, end), end
        kept += [(start, end)] if share == end - start else [beginning, ending]
        longest -= share
    return merged(kept)


def _widened(text: str, piece: Range, stretches: Sequence[Range], room: int) -> Range:
    """A piece with `room` more characters of the stretch that holds it."""
    first, last = stretches[bisect_right(stretches, piece[0], key=lambda stretch: stretch[0]) - 1]
    before = min(piece[0] - first, max(room // 2, room - (last - piece[1])))
    start, end = piece[0] - before, min(last, piece[1] + room - before)
    return (
        start if start == first else _word_start(text, start, piece[0]),
        end if end == last else _word_end(text, piece[1], end),
    )


def _word_start(text: str, start: int, limit: int) -> int:
    """The first start of a word from `start` on, or `start` itself if none is near."""
    space = re.search(r"\s", text[start : min(start + 40, limit)])
    return start + space.end() if space else start


def _word_end(text: str, limit: int, end: int) -> int:
    word = re.search(r"\s\S*\Z", text[max(end - 40, limit) : end])
    return end - len(word[0]) if word else end
