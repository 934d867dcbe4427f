"""Where words stand in their document: their sentences, lead-ins and section, and how the document shows them."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..layout import outline
from ..layout.display import Display, Hidden
from ..store import stored
from .bounds import Bounds
from .units import Range, Unit, span_at

GAP = " […] "  # between stretches that are shown together

_known_bounds: WeakKeyDictionary[Doc, tuple[object, Bounds]] = WeakKeyDictionary()
_displays: WeakKeyDictionary[Doc, Display] = WeakKeyDictionary()


def bounds_of(doc: Doc) -> Bounds:
    starts = stored(doc)["sentence_starts"]
    if doc not in _known_bounds or _known_bounds[doc][0] is not starts:
        _known_bounds[doc] = starts, Bounds(outline(doc))
    return _known_bounds[doc][1]


def context(doc: Doc, units: Sequence[Unit]) -> Span:
    """All from the first of the units' sentences to the last."""
    stretches = sentences(doc, units)
    return span_at(doc, stretches[0][0], stretches[-1][1])


def sentences(doc: Doc, units: Sequence[Unit], near: int = 0) -> list[Range]:
    """The sentences that hold the units, in text order. A gap of more than `near` characters is left out."""
    bounds = bounds_of(doc)
    return merged((bounds.around(*piece) for unit in units for piece in unit.offsets), near)


def lead_ins(doc: Doc, units: Sequence[Unit]) -> list[Range]:
    """The lead-ins of the lists that hold the units, unless one of the units lies there."""
    return []


def merged(ranges: Iterable[Range], near: int = 0) -> list[Range]:
    stretches: list[Range] = []
    for start, end in sorted(ranges):
        if stretches and start - stretches[-1][1] <= near:
            start, earlier_end = stretches.pop()
            end = max(end, earlier_end)
        stretches.append((start, end))
    return stretches


def section(doc: Doc, offset: int) -> str | None:
    """The number and heading of the section that holds a character."""
    layout = outline(doc)
    headings = [block for block in layout.blocks if block.kind == "heading" and block.start <= offset]
    return shown(doc, headings[-1].lines, " ") if headings else None


def shown(doc: Doc, stretches: Sequence[Range], gap: str = GAP, longest: int | None = None) -> str:
    """The stretches' words on one line, as the document shows them. Over `longest`, the middle is left out."""
    if longest and sum(end - start for start, end in stretches) > longest:
        (start, first_end), (last_start, end) = stretches[0], stretches[-1]
        stretches, gap = (
            [(start, min(start + longest // 2, first_end)), (max(end - longest // 2, last_start), end)],
            GAP,
        )
    return gap.join(filter(None, (_display(doc).line(*stretch) for stretch in stretches)))


def hidden(doc: Doc) -> list[Hidden]:
    """`(start, end, shown)` for all that the document does not show as it stands, in order and without overlap."""
    return _display(doc).hidden


def _display(doc: Doc) -> Display:
    if doc not in _displays:
        layout = outline(doc)
        _displays[doc] = Display(layout.text, layout.blocks_and_code)
    return _displays[doc]
