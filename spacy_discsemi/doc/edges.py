"""The edges of an extent, to the character: what is left off them, and where two clauses part inside an EDU."""

import re
from collections.abc import Sequence

from ..layout.scripts import narrowed
from .annotations import Range, Ranges

MARKER = r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,5})\)"  # of an item in a sentence: "(a)", "2)", "(iv)"
EDGE = 40  # characters that one step looks at

_OPENING = re.compile(rf"[\s,;:—–，、；：]+|-+\s|{MARKER}(?=\s|$)", re.IGNORECASE)
_OPENING_CONJUNCTION = re.compile(r"(?:and/or|and|or|but)(?=[\s,]|$)", re.IGNORECASE)
_CLOSING_CONJUNCTION = re.compile(r"(?<![^\s,;])(?:and/or|and|or|but)\Z")
_RUN_IN_HEADING = re.compile(r"(\*\*|_)[^*_\n]{1,60}(?::\1|\1:)\s+(?=\S)|<!--[^>]{0,200}-->")  # "**Note:** "
_CLOSING = re.compile(
    rf"""(?:[\s,;:—–，、；：。।] | \s-+
       | (?<!\.\w)(?<!\.)(?<!\betc)\.  # no dot of "U.S.", "..." or "etc."
       | (?:(?<=[,;:])|(?<=\band)|(?<=\bor))\s+{MARKER})\Z""",
    re.VERBOSE,
)
_PARTNERS = {"(": ")", "[": "]", "“": "”", '"': '"', "*": "*", "_": "_", "（": "）", "「": "」"}
_OPENERS = {closer: opener for opener, closer in _PARTNERS.items()}
_LETTER = re.compile(r"[^\W_]")

_SUBORDINATOR = re.compile(
    r"\W*(?:(?:and|but|only|even) )?(?:if|when(?:ever)?|where|unless|once|after|before|until|while|because|since"
    r"|(?:al)?though|should|provided|upon|in the event|in case|(?:as|so) long as|as soon as)\b",
    re.IGNORECASE,
)
_COMMA = re.compile(r"\([^()]*\)|“[^“”]*”|(,\s+)")  # the group is a comma outside brackets and quotations
SUBJECT = re.compile(rf"(?:{MARKER}\s+)?(?:then\s+)?(?:I|you|s?he|it|we|they|there|please)\b(?!,|\s+(?:and|or)\b)")
_NOUN_PHRASE = re.compile(r"(?:the|this|these|your|our|their)\s")
_EXAMPLES = re.compile(r"(?:such as|including|to include|especially)\s")
_SERIES = re.compile(r"(?:[\w-]+(?: [\w-]+)?, )*[\w-]+(?: [\w-]+)?,? (?:or|and|and/or) ")
_FOCUS = re.compile(r"(?<!not)\s(?:only|even|especially|particularly)\s*\Z")
_LINKING = re.compile(
    r"\W*(?:(?:however|additionally|in addition|also|further(?:more)?|moreover|for example|for instance|therefore|thus"
    r"|so|accordingly|similarly|likewise|finally|that is|in other words|please note)(?:,|\s*\Z)"
    r"|(?:please )?note that\b)",
    re.IGNORECASE,
)
_BRACKET = re.compile(rf"(?<!\S){MARKER}|[()“”]")
_MARKED_GAP = re.compile(rf" *({MARKER}) +", re.IGNORECASE)
_LAST_CONJUNCTION = re.compile(r" (?:and/or|and|or|nor)\Z")


def with_markers(text: str, edus: Sequence[Range]) -> list[str]:
    """The EDUs' texts. An item inside a line has its marker, and before that the "and" that ends the EDU before."""
    texts = [narrowed(text[start:end]) for start, end in edus]
    for i in range(1, len(edus)):
        if marker := _MARKED_GAP.fullmatch(text, edus[i - 1][1], edus[i][0]):
            texts[i] = f"{marker[1]} {texts[i]}"
            if conjunction := _LAST_CONJUNCTION.search(texts[i - 1]):
                texts[i - 1 : i + 1] = texts[i - 1][: conjunction.start()], f"{conjunction[0].strip()} {texts[i]}"
    return texts


def trim(text: str, start: int, end: int, *, is_english: bool) -> Range | None:
    """The stretch from its first to its last word that counts, or None if it has no such word."""
    openings = [_OPENING, _RUN_IN_HEADING, *[_OPENING_CONJUNCTION] * is_english]
    closings = [_CLOSING, *[_CLOSING_CONJUNCTION] * is_english]
    while start < end:
        opening_ends = [match.end() for pattern in openings if (match := pattern.match(text, start, end))]
        near_end = max(start, end - EDGE)
        closing_starts = [match.start() for pattern in closings if (match := pattern.search(text, near_end, end))]
        if opening_ends:
            start = opening_ends[0]
        elif closing_starts:
            end = min(closing_starts)
        elif (inner := _unwrap(text, start, end)) != (start, end):
            start, end = inner
        else:
            break
    return (start, end) if _LETTER.search(text, start, end) else None


def part_clauses(text: str, adverbial: Range, main: Ranges, limit: int) -> tuple[Range, Ranges]:
    """Mend the border between an adverbial clause and what it modifies, in a sentence that ends at `limit`."""
    start, end = adverbial
    before, after = [piece for piece in main if piece[0] < start], [piece for piece in main if piece[0] > start]
    if after and not text[end : after[0][0]].strip() and _SUBORDINATOR.match(text, start, end):
        end = _main_clause_start(text, start, after[0][0], min(after[0][1], limit))
        after[0] = (end, after[0][1])
    if before and not text[before[-1][1] : start].strip() and (focus := _FOCUS.search(text, *before[-1])):
        start = focus.start()
        before[-1] = (before[-1][0], start)
    if before and (linking := _LINKING.match(text, *before[0])):  # "However," ties the sentence to others
        before[0] = (linking.end(), before[0][1])
    return (start, end), (*before, *after)


def _main_clause_start(text: str, start: int, border: int, end: int) -> int:
    """Where the main clause begins after "if …". The EDUs put it at `border`, but the commas may know better."""
    commas = [match.end() for match in _COMMA.finditer(text, start, end) if match[1]]
    subjects = [comma for comma in commas if SUBJECT.match(text, comma)]
    later = [comma for comma in commas if comma > border]
    if border in subjects:
        return border
    if subjects and subjects[0] < border:  # "If A, we will, | as a remedy, refund you"
        return subjects[0]
    if _EXAMPLES.match(text, border):  # "If you use a tool, | such as A, cookies are off"
        return (subjects or (later if len(later) == 1 else [border]))[0]
    if not text[start:border].rstrip().endswith(tuple(',;:—–*_”"')):
        phrases = [comma for comma in commas if comma < border and _NOUN_PHRASE.match(text, comma)]
        if len(phrases) == 1:  # "If A, the ads | you see are random"
            return phrases[0]
        if later and later[0] in subjects and not SUBJECT.match(text, border):  # "If you give | us data, we pay"
            return later[0]
    if subjects and _SERIES.match(text, border, subjects[0]):  # "If you send ideas, | hints or code, we keep them"
        return subjects[0]
    return border


def enclosed_end(text: str, start: int, last: Range) -> int:
    """Where the last stretch of a relation that begins at `start` leaves the brackets or quotation around it."""
    depth = 0
    for sign in _BRACKET.finditer(text, start + 1, last[1]):
        depth += (sign[0] in "(“") - (sign[0] in ")”")
        if depth < 0 and sign.start() > last[0] and (sign[0] == ")" or text[sign.start() - 1] in ",.!?"):
            return sign.start()
        depth = max(depth, 0)
    return last[1]


def _unwrap(text: str, start: int, end: int) -> Range:
    """Take off a bracket, quotation mark or sign of emphasis that has no partner inside the stretch."""
    first, last = text[start], text[end - 1]
    if first in _PARTNERS and text.find(_PARTNERS[first], start + 1, end - 1) < 0:
        return start + 1, end - (last == _PARTNERS[first])
    if last in _OPENERS and text.find(_OPENERS[last], start, end - 1) < 0:
        return start, end - 1
    return start, end
