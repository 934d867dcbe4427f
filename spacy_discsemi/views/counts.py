"""Counts as ranked bars: on a page whose bars open their quotations, and in the terminal."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from ..analysis.counts import Counts, Part
from ..analysis.mentions import Mention
from ..analysis.rows import NEAR
from ..doc.context import GAP, sentences
from ..metrics.shares import more_to_halve
from . import printable
from .figures import percent, table
from .templates import render, static
from .texts import drawable, seen, shown_name, shown_text

MOST_QUOTED = 1500  # on a page; the rows of a long one share them


class Piece(NamedTuple):
    text: str
    role: str = ""
    opens: bool = False  # whether it is the first of its role
    is_head: bool = False


def summary(counts: Counts) -> str:
    """What the figures are."""
    if not counts.checked:
        return f"What the model found in {counts.documents:,} documents. It errs, so this is no estimate."
    text = f"Shares of {counts.documents:,} documents with 95% intervals, corrected by {counts.checked:,} checked ones."
    more = more_to_halve(counts.checked, counts.documents)
    return f"{text} About {more:,} more would halve the intervals." if more else text


def show_counts(counts: Counts) -> Iterator[Table | Text]:
    for part in counts.parts:
        if counts.per:
            yield Text(printable(f"\n{counts.title(part)} ({_size(part)})"), "bold")
        figures = table(printable(counts.by or "label"), "found", *["share, %", "95% interval"] * bool(part.checked))
        for label, found, share, low, high, _ in part.counts:
            estimate = [percent(share), f"{percent(low)} to {percent(high)}"] if part.checked else []
            figures.add_row(Text(printable(label)), f"{found:,}", *estimate)
        yield figures


def to_html(counts: Counts) -> str:
    step, steps = counts.axis
    rows = sum(len(part.counts) for part in counts.parts)
    return render(
        static(__package__, "counts.html"),
        style=static(__package__, "shared.css") + static(__package__, "counts.css"),
        counts=counts,
        summary=summary(counts),
        step=step,
        steps=steps,
        quoted=max(MOST_QUOTED // max(rows, 1), 1),
        size=_size,
        pieces=lambda mention: _pieces(mention, counts.by),
        name=shown_name,
        drawable=drawable,
        percent=percent,
    )


def _size(part: Part) -> str:
    return f"{part.documents:,} document{'s' * (part.documents != 1)}, {part.checked:,} checked"


def _pieces(mention: Mention, role: str | None) -> Iterator[Piece]:
    """The sentences of a finding, cut at the edges of its roles. A role inside another is the one that shows."""
    finding = mention.finding()
    text, head = shown_text(finding.doc), (role or finding.head).lower()
    spans = sorted(
        (end - start, start, end, name) for name, unit in finding.roles.items() for start, end in unit.offsets
    )
    for number, (first, last) in enumerate(sentences(finding.doc, list(finding.roles.values()), NEAR)):
        yield Piece(GAP * bool(number))
        edges = {edge for _, *edges, _ in spans for edge in edges if first < edge < last}
        for a, b in pairwise(sorted({first, *edges, last})):
            words = re.sub(r"\s+", " ", seen(text[a:b]))
            inside = (
                Piece(words, name, a == start, name.lower() == head)
                for _, start, end, name in spans
                if start <= a < end
            )
            yield next(inside, Piece(words))
