"""What neighbouring blocks show: sentences that run over a blank line or a page, and numbered headings and clauses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import lines as plain
from .block import TextBlock
from .cues import Cues

LONGEST_LONE_TITLE = plain.NARROWEST_PAGE + 10
FURNITURE = 4  # the most blocks of page numbers, headers and footers that a sentence runs over

_OPEN_END = re.compile(r"[^\W_][,\xad-]?\Z")
_SECTION_NUMBER = re.compile(r"(?<![\w(])(?:\d{1,3}|[IVX]{1,5})[.)]\s+\Z")


def rejoined(text: str, blocks: Sequence[TextBlock], cues: Cues) -> Iterator[TextBlock]:
    """The blocks, each with those that continue it. Page furniture inside a sentence is left out of its lines."""
    at = 0
    while at < len(blocks):
        first, lines = blocks[at], list(blocks[at].lines)
        while first.kind not in ("code", "row") and (following := _continuation(text, blocks, at, first, cues)):
            lines += blocks[at := following].lines
        kind = "paragraph" if first.kind == "heading" and len(lines) > len(first.lines) else first.kind
        yield TextBlock(kind, tuple(lines))
        at += 1


def _continuation(text: str, blocks: Sequence[TextBlock], at: int, first: TextBlock, cues: Cues) -> int | None:
    """The block that continues `blocks[at]`, which belongs to a block that begins with `first`."""
    last_line = text[slice(*blocks[at].lines[-1])]
    if at + 1 == len(blocks) or _is_marked_heading(text, first):
        return None
    if _is_conjunction(text, blocks[at + 1], cues):
        return at + 1 if first.kind == "item" or last_line[-1] in ",;" else None
    if not _OPEN_END.search(last_line[-2:]) or (first.kind != "item" and text[first.start].islower()):
        return None
    for following in range(at + 1, min(at + 2 + FURNITURE, len(blocks))):
        block, gap = blocks[following], text[blocks[at].end : blocks[following].start]
        skipped = [text[b.start : b.end] for b in blocks[at + 1 : following]]
        turned = "\f" in gap or any(map(plain.is_page_number, skipped))
        opening = text[slice(*block.lines[0])]
        if block.kind != "code" and len(block.lines) == 1 and plain.is_page_number(opening):
            continue
        if block.kind not in ("paragraph", "heading") or _is_marked_heading(text, block):
            return None
        if (turned or not skipped) and _runs_on(text, blocks, following, last_line, gap, cues):
            return following
        if len(block.lines) > 1 or len(opening) > plain.LONGEST_TITLE or plain.is_closed(opening):
            return None
    return None


def _is_conjunction(text: str, block: TextBlock, cues: Cues) -> bool:
    is_word = block.kind != "code" and block.end - block.start < 10
    return is_word and text[block.start : block.end].rstrip(",;:").lower() in cues.conjunctions


def _runs_on(text: str, blocks: Sequence[TextBlock], at: int, last_line: str, gap: str, cues: Cues) -> bool:
    """Whether `blocks[at]` takes up a sentence that broke off in `last_line`."""
    opening = text[slice(*blocks[at].lines[0])]
    if opening.isdecimal() or (blocks[at].kind == "heading" and not plain.is_dangling(last_line, cues)):
        return False
    if "-->" in gap:  # between subtitles
        return opening[0].islower() or plain.is_dangling(last_line, cues)
    ahead = [text[slice(*line)] for block in blocks[at : at + plain.REACH] for line in block.lines[: plain.REACH]]
    if not re.search(r"\f|\w", gap) and _is_lone_title(blocks[at - 1], last_line, cues):
        return False
    if not plain.breaks_off(last_line, opening, cues) or (blocks[at].kind == "heading" and "\f" in gap):
        return False
    return plain.is_closed(text[slice(*blocks[at].lines[-1])]) or plain.ends(ahead, 0)


def _is_lone_title(block: TextBlock, last_line: str, cues: Cues) -> bool:
    """A line by itself that is too short to have been broken off at a margin."""
    return block.kind == "heading" and len(last_line) < LONGEST_LONE_TITLE and not plain.is_dangling(last_line, cues)


def _is_marked_heading(text: str, block: TextBlock) -> bool:
    return block.kind == "heading" and "#" in text[max(block.start - 3, 0) : block.start]


def with_numbered_headings(text: str, blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """A numbered title above a paragraph or other items is a heading, unless it ends a list of such titles."""
    titled = [_is_numbered_title(text, block) for block in blocks]
    for i, block in enumerate(blocks):
        listed = i > 0 and (titled[i - 1] or text[blocks[i - 1].end - 1] == ":")
        heads = titled[i] and not listed and i + 1 < len(blocks) and _is_section_text(text, blocks[i + 1])
        yield replace(block, kind="heading") if heads else block


def _is_numbered(text: str, block: TextBlock) -> bool:
    return block.kind == "item" and bool(_SECTION_NUMBER.search(text, max(block.start - 12, 0), block.start))


def _is_numbered_title(text: str, block: TextBlock) -> bool:
    title = text[block.start : block.end].strip("*_") if _is_numbered(text, block) else ""
    return 0 < len(title.split()) <= 8 and len(block.lines) == 1 and plain.is_title([title], 0)


def _is_section_text(text: str, block: TextBlock) -> bool:
    closed = plain.is_closed(text[slice(*block.lines[-1])])
    return block.kind in ("paragraph", "item") and closed and not _is_numbered(text, block)


def without_clause_numbers(text: str, blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """A paragraph's `3.2` is a marker if the text counts up to it or on from it. Otherwise it may be any number."""
    numbers = [plain.series_of(text[slice(*block.lines[0])][:30]) for block in blocks]
    known = set(numbers)
    for block, number in zip(blocks, numbers, strict=True):
        neighbours = {(*number[:-1], number[-1] + step) for step in (-1, 1)} if number else set()
        if block.kind == "paragraph" and known & (neighbours | {(*number, 1), number[:-1]}) - {()}:
            (start, end), *others = block.lines
            block = replace(block, lines=((start + plain.clause_number(text[start:end]), end), *others))
        yield block
