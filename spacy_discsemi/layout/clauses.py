"""Numbered clauses. A number opens one if its place allows that, and it counts on with others or has a title."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from . import lines as plain
from .block import TextBlock
from .cues import ENGLISH
from .titles import title_end

SHORTEST_CLAUSE = 150  # characters on average, for numbers that have neither titles nor parts
LONGEST_ENTRY = 110  # of a table of contents

_NAMES = "Section|Article|Clause|Chapter|Part|Rule"
_ATTACHMENTS = "Exhibit|Schedule|Annex|Annexure|Appendix|Attachment"
NAME = rf"(?:{_NAMES}|{_NAMES.upper()}|Sec\.|SEC\.|Art\.|§)"
_SPELLED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
_NUMBER = re.compile(
    r"(?<![^\s>])(?=[*_§\dACEIPRSVX])[*_]{0,3}(?P<label>"
    rf"(?P<attachment>{_ATTACHMENTS}|{_ATTACHMENTS.upper()})[ \xa0]+\"?(?:[A-Z]|[IVX]+|\d{{1,2}})(?:[-.]\d{{1,2}})?\"?"
    rf"|(?:(?P<name>{NAME})[ \xa0]*)?(?P<number>(?(name)\d{{1,4}}|\d{{1,3}})(?:\.\d{{1,3}}){{0,5}}|[IVX]{{1,6}}"
    rf"|(?(name)(?i:{'|'.join(_SPELLED)})|(?!))))"
    r"(?P<stop>[*_]{0,3}\\?[.:)]?[*_]{0,3})(?P<gap>\s*+[-–—]\s*+|\s++(?:#+ )?)"
    r"(?=[*_\"“]{0,4}(?:[^\W\d_]|\[|\(\w{1,3}\)))"
)
_LINE_START = re.compile(r"(?:\A|[\n\r\f]|<(?:p|li|h\d)>)[ \t\xa0>#\ufeff]*\Z")
_AFTER_SENTENCE = re.compile(r"(?:[.:;!?\]][\"”’')*_]{0,3}|; (?:and|or))\s+(?:-? ?\d{1,3} ?-?\s+)?\Z")
_REFERRING = re.compile(
    r"(?:\b(?:(?:sub-?)?(?:section|clause|paragraph)s?|articles?|chapter|exhibit|schedule|version|page|figure|table|"
    r"nos?\.|secs?\.|art\.|fig\.|pp?\.|v\.|c\.?f\.?r\.?|u\.s\.c\.?)|[§$,])\s+\Z",
    re.IGNORECASE,
)
_CONTENTS = re.compile(
    r"[^\n]{0,150}?(?:(?:\. ?){4}|…{2}|\]\(#)|[^.\n]{1,110}?\.?(?:[ \t\xa0]{2}|\t| \| )\s*\d{1,3}\s*\Z"
)
_LEGAL = re.compile(r"\b(?:shall|agrees?|agreement|hereby|part(?:y|ies)|these terms)\b", re.IGNORECASE)
_MODAL = re.compile(r"\b(?:must|may)\b")
_AFTER_ITEM = re.compile(r"(?:[:;]|[;,] (?:and|or)|\n[ \t\r]*)[ \t\r]*\n[ \t>]*\Z")
PREAMBLE = re.compile(
    r"\b(?:(?:parties|it is)\b[^.]{0,60}\bagreed?|agree)\b[^.]{0,30}\b(?:as follows|following terms[\w ]{0,20})\W*\Z",
    re.IGNORECASE,
)
_BREAK = re.compile(r"[.*_ \t\r]*\n")
_ROMAN = {"I": 1, "V": 5, "X": 10}

Number = tuple[int, ...]


@dataclass(frozen=True)
class Clause:
    """The opening of a clause. Its words begin at `words`, with a title up to `title_end` if it has one."""

    start: int
    words: int
    title_end: int
    label: str  # as in "5.2", "5." or "Article IV"
    number: Number  # none for an exhibit or the like
    is_named: bool  # by a word such as "Section"
    opens_line: bool
    is_set_off: bool  # by a break or a sentence's end. If not, it can only be the very next of a run

    @property
    def is_titled(self) -> bool:
        return self.title_end > self.words

    @property
    def is_plain(self) -> bool:
        """Whether an item of any list could have this number."""
        return len(self.number) == 1 and self.label[0].isdigit()


def find_clauses(text: str, blocks: Sequence[TextBlock]) -> list[Clause]:
    """The clauses of a text in order. Of its blocks only code counts, which holds none."""
    code = [edge for block in blocks if block.kind == "code" for edge in (block.start, block.end)]
    openings = [clause for clause in _openings(text) if bisect_right(code, clause.start) % 2 == 0]
    starts = [clause.start for clause in openings]
    ends = dict(pairwise([*starts, len(text)]))
    listed = [c for c in openings if not _CONTENTS.match(text, c.words, min(ends[c.start], c.words + 200))]
    runs = [run for run in _runs(listed) if _are_clauses(text, run, ends)]
    return sorted((clause for run in _outermost(runs) for clause in run), key=lambda clause: clause.start)


def _openings(text: str) -> Iterator[Clause]:
    """All numbers that might open a clause."""
    title_before = 0
    for match in _NUMBER.finditer(text):
        before = text[max(match.start() - 120, 0) : match.start()]
        line = _LINE_START.search(before)
        after_title = 0 <= match.start() - title_before < 12
        after_title = after_title and not text[title_before : match.start()].strip(" .:*\n\t")
        is_set_off = after_title or _is_set_off(before, line)
        if not is_set_off and (match["name"] or _REFERRING.search(before[-30:])):
            continue
        clause = _opening(text, match, opens_line=bool(line), is_set_off=is_set_off)
        if clause and (is_set_off or (clause.is_titled and not _is_in_sentence(before, match))):
            title_before = clause.title_end
            yield clause


def _is_in_sentence(before: str, match: re.Match[str]) -> bool:
    """As in "rises by 3. The Buyer" or "in 5.2 Disputes"."""
    last = before.split()[-1]
    return last.islower() and (bool(match["stop"]) or last in ENGLISH.dangling | ENGLISH.unfinished | {"see"})


def _is_set_off(before: str, line: re.Match[str] | None) -> bool:
    """By what stands before it. A wrapped sentence may run into a line, and odd spacing may part two clauses."""
    earlier = (before[: line.start()] if line else before).rstrip(" \t\xa0>\r")
    if not earlier.strip() or (line and ("#" in line[0] or "<" in line[0])):
        return True
    if earlier[-1] == "\n":
        return not _REFERRING.search(earlier[-30:]) or earlier.rstrip()[-1] == ","
    if _REFERRING.search(earlier[-30:] + " "):
        return False
    if _AFTER_SENTENCE.search(earlier[-30:] + " "):
        return True
    last = earlier.rsplit(None, 1)[-1]
    if last in ENGLISH.dangling | ENGLISH.unfinished:
        return False
    if line:
        return not last.islower() or len(earlier.rpartition("\n")[2]) < plain.NARROWEST_PAGE // 2
    return before[-3:].isspace() and not last.islower()


def _opening(text: str, match: re.Match[str], *, opens_line: bool, is_set_off: bool) -> Clause | None:
    is_named, (start, words) = bool(match["name"] or match["attachment"]), match.span()
    first = text[words : words + 5].lstrip('*_"“')[0]
    number = _parts(match["number"] or "")
    is_alone, stop = "\n" in match["gap"], match["stop"].strip("*_\\:")
    if (number and not number[0]) or (is_alone and not is_named and len(number) < 2):
        return None
    if first.islower():  # only as an item that completes a sentence, as in "shall not: / 5.1 keep pets;"
        is_item = len(number) > 1 and not is_named and _AFTER_ITEM.search(text, max(start - 30, 0), start)
        return Clause(start, words, words, match["label"], number, False, True, is_set_off) if is_item else None
    end = title_end(text, words, is_named=is_named or text.startswith("#", match.start() - 2))
    if match["attachment"] and not (opens_line and (is_alone or end > words)):
        return None
    if not is_named and is_alone and text[end : end + 1] == ":":  # a footer such as "Source: …" came between
        end = words
    is_bare = not (is_named or stop or len(number) > 1)  # like a page's number, a street's, or the word "I"
    is_number = is_named or match["number"][0].isdigit() or not match["gap"].isspace()
    if is_bare and not (opens_line and end > words and is_number and text[end : end + 1] != ":"):
        return None
    if stop == ")" and (is_named or end == words):
        return None
    label = " ".join(match["label"].split()) + stop * (not is_named and len(number) == 1)
    return Clause(start, words, end, label, number, is_named, opens_line, is_set_off)


def _parts(number: str) -> Number:
    """(5, 2) for "5.2", and (4,) for "IV" or "4.0"."""
    if number.lower() in _SPELLED:
        return (_SPELLED.index(number.lower()) + 1,)
    if number.isalpha():
        values = [_ROMAN[letter] for letter in number]
        return (sum(-value if value < after else value for value, after in pairwise([*values, 0])),)
    return tuple(map(int, re.findall(r"\d+", number.removesuffix(".0"))))


def _next_numbers(number: Number, step: int) -> Iterator[Number]:
    """After 5.2 come 5.2.1, 5.3, 6 and 6.1. A step of two passes over a number that was lost."""
    yield (*number, step)
    for depth, part in enumerate(number):
        yield (*number[:depth], part + step)
        yield from ((*number[:depth], part + 1, *[1] * ones, step) for ones in (0, 1))


def _runs(openings: Sequence[Clause]) -> list[list[Clause]]:
    """Numbers that count on. Each joins the latest run that expects it, and by preference one that looks like it."""
    runs: list[list[Clause]] = []
    expecting: dict[tuple[int, Number, object], tuple[list[Clause], Clause]] = {}
    for clause in openings:
        look = clause.is_plain, clause.is_titled
        keys = [(1, clause.number, look), (1, clause.number, None), (2, clause.number, look)]
        found = (expecting[key] for key in keys[: 3 if clause.is_set_off else 1] if key in expecting)
        run = next((run for run, last in found if run[-1] is last and _may_join(run, clause)), [])
        if not (run or clause.is_set_off):
            continue
        if not run:
            runs.append(run)
        run.append(clause)
        for step in (1, 2) if clause.number else ():
            for number in _next_numbers(clause.number, step):
                expecting[step, number, look] = expecting[step, number, None] = run, clause
    return runs


def _may_join(run: list[Clause], clause: Clause) -> bool:
    """The item "2." does not follow "Article I"."""
    peer = next((earlier for earlier in run[:-50:-1] if len(earlier.number) == 1), clause)
    return len(clause.number) > 1 or peer.is_plain == clause.is_plain


def _are_clauses(text: str, run: list[Clause], ends: dict[int, int]) -> bool:
    """Whether a run is neither a table of contents, a list of steps, nor a chance number."""
    titles = [text[clause.words : clause.title_end] for clause in run if clause.is_titled]
    bodies = [text[clause.title_end : min(ends[clause.start], clause.title_end + 1000)] for clause in run]
    is_legal = 3 * sum(bool(_LEGAL.search(body)) for body in bodies) >= len(run)
    if len(run) == 1:
        return _stands_alone(text, run[0], bodies[0], is_legal=is_legal)
    entries = sum(_is_entry(text[clause.title_end : after.start][:200]) for clause, after in pairwise(run))
    if (len(run) > 2 and entries > 0.8 * (len(run) - 1)) or 2 * len(set(titles)) < len(titles) - 2:
        return False
    if not all(clause.is_plain for clause in run):
        are_rules = 2 * sum(bool(_MODAL.search(body)) for body in bodies) > len(run)
        are_text = are_rules or not entries
        return bool(titles) or is_legal or (are_text and all(clause.opens_line for clause in run))
    lead_in = text[max(run[0].start - 200, 0) : run[0].start].rstrip(" \t\r\n*_")
    is_list = lead_in.endswith(":") and not PREAMBLE.search(lead_in)
    is_long = sum(map(len, bodies)) >= SHORTEST_CLAUSE * len(run)
    titled = [body for clause, body in zip(run, bodies, strict=True) if clause.is_titled and len(body.split()) > 1]
    if 2 * len(titled) > len(run):
        are_alone = all(_BREAK.match(body) for body in titled)
        are_steps = run[0].label[-1].isdigit() or 2 * sum(title.split()[-1].islower() for title in titles) >= len(
            titles
        )
        return is_legal or (not is_list and (are_alone or (is_long and not are_steps)))
    return is_legal and is_long and not is_list


def _is_entry(gap: str) -> bool:
    """Whether no sentence stands between a title and the next number."""
    return len(gap.strip()) < LONGEST_ENTRY and not re.search(r"[a-z)\]][.;:]|[.;]\s*\Z", gap[1:])


def _stands_alone(text: str, clause: Clause, body: str, *, is_legal: bool) -> bool:
    """Whether a number that counts on from none is a clause all the same."""
    has_text = len(body.split()) > 2 and not text[clause.words].islower()
    if clause.is_plain:
        is_sure = text[clause.start] in "*_" or (is_legal and clause.number > (1,))
        return has_text and is_sure and clause.opens_line and clause.is_titled and clause.label[-1] == "."
    if clause.is_named and clause.opens_line and (clause.is_titled or "\n" in text[clause.start : clause.words]):
        return has_text or bool(clause.number)
    return has_text and len(clause.number) > 1 and clause.is_titled + clause.opens_line + is_legal > 1


def _outermost(runs: list[list[Clause]]) -> Iterator[list[Clause]]:
    """The runs without those of plain numbers that lie within one clause of another: these are lists."""
    firm = sorted((clause.start, run[-1].start) for run in runs for clause in run)
    starts, reaches = [start for start, _ in firm], list(accumulate((reach for _, reach in firm), max))
    for run in runs:
        before = bisect_right(starts, run[0].start - 1) - 1
        is_inside = before >= 0 and reaches[before] > run[-1].start
        is_alone = bisect_right(starts, run[-1].start) - before - 1 == len(run)
        if not (is_inside and is_alone and all(clause.is_plain for clause in run)):
            yield run


def split_at_clauses(text: str, blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """The blocks, with one for each clause. A number is a marker, and a title that stands alone is a heading."""
    clauses = find_clauses(text, blocks)
    starts = [clause.start for clause in clauses]
    for block in blocks:
        first, stop = bisect_right(starts, block.start), bisect_right(starts, block.end - 1)
        own = clauses[first - 1] if first and clauses[first - 1].words >= block.start else None
        if block.kind not in ("paragraph", "item") or not (own or first < stop):
            yield block
            continue
        for clause, end in zip([own, *clauses[first:stop]], [*starts[first:stop], block.end], strict=True):
            start = block.start if clause is None else clause.start if clause.is_named else clause.words
            if lines := _lines_between(text, block, start, end):
                kind = block.kind if clause is own else "paragraph"
                yield TextBlock("heading" if clause and _is_all_title(text, clause, end) else kind, lines)


def _is_all_title(text: str, clause: Clause, end: int) -> bool:
    return clause.is_titled and clause.title_end <= end and not text[clause.title_end : end].strip(".*_ \t\r\n\xa0")


def _lines_between(text: str, block: TextBlock, start: int, end: int) -> tuple[tuple[int, int], ...]:
    first = bisect_right(block.lines, start, key=lambda line: line[1])
    stop = bisect_right(block.lines, end - 1, key=lambda line: line[0])
    lines = ((max(a, start), min(b, end)) for a, b in block.lines[first:stop])
    return tuple((a, a + len(text[a:b].rstrip())) for a, b in lines if text[a:b].strip())
