"""Lists that run on inside a paragraph: `(a) …, (b) …`, `1. … 2. …`, or items between bullets."""

import re
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from . import lines as plain

_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_COUNTINGS = (
    tuple(ascii_lowercase),
    tuple(ascii_uppercase),
    tuple(map(str, range(1, 100))),
    tuple(_NUMERALS.split()),
    tuple(_NUMERALS.upper().split()),
)
_SYMBOL = r"(?:(\(?)(\d{1,2}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\)|(\d{1,2}|[a-z])\.)"
_MARKER = re.compile(rf"(?<![^\s:;])(?<!\d:){_SYMBOL}\s+(?=[^\s,.;:)])")
_OWN_MARKER = re.compile(rf"(?<!\S){_SYMBOL}\s+\Z")
_BULLET = re.compile(r"(?<!\S)[•◦▪■●‣►➤]\s*(?=\S)")
_PAUSE = re.compile(r"(?:[,;:.!?][\"”’)]?|\b(?:and|or|nor|but|then))\s*\Z")
_REFERRING = re.compile(
    r"\b(?:(?:sub-?)?(?:section|paragraph|clause|article|item|step|part|point|example|equation|figure|table|theorem"
    r"|condition|panel|schedule|rule|option)s?|eqs?\.|figs?\.|see|under|(?:(?<=shown )|(?<=out )|(?<=as ))in)\s+\Z",
    re.IGNORECASE,
)
_ANNOUNCING = re.compile(r"\b(?:for example|(?:these|following) \w+)\s+\Z", re.IGNORECASE)
_STEPS = re.compile(r"(?:\A|[.!?]\s+)(?:Steps|Instructions|Directions|Method|Options):?\s+\Z")
_NUMBER_WORD = re.compile(
    r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w{3,}ty)\s+\Z", re.IGNORECASE
)
_POINTING = re.compile(r"(?:above|below|applies|apply[,.;]|holds|follows|shows)\b")
_VERB = re.compile(r"(?:is|are|was|were|does|has)\b")
_SUBJECT_BEFORE = re.compile(r"(?:\b(?:in|of|where|when|if|but)|\d,)\s+\Z", re.IGNORECASE)
_NO_ITEM = re.compile(r"[\W_]*(?:(?:and|or|to|through|and/or)\s*)?")

Style = tuple[str, int]  # the brackets, and the way of counting


@dataclass
class _Run:
    """Markers that count up."""

    spans: list[tuple[int, int]]
    position: int  # of the last, in its counting
    led_in: bool  # by a colon, or by the block's own marker
    are_steps: bool = False  # which may lack all punctuation
    paused: bool = True  # whether punctuation or a conjunction stands before each later one

    @property
    def is_list(self) -> bool:
        return len(self.spans) > 2 or (len(self.spans) == 2 and (self.paused or self.led_in))


def inline_markers(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The markers inside the block `text[start:end]`, each with the space after it, in order.

    Numbers and letters are markers only where two or more count up, with an item between them.
    """
    latest: dict[Style, _Run] = {}
    if opening := _OWN_MARKER.search(text[max(start - 12, 0) : start]):
        latest = {style: _Run([(start, start)], position, True) for style, position in _readings(opening)}
    runs = list(latest.values())
    for match in _MARKER.finditer(text, start + 1, end):
        before = text[max(match.start() - 30, start) : match.start()]
        are_steps, paused = _are_steps(text, match, before), bool(_PAUSE.search(before))
        led_in = are_steps or before.rstrip().endswith(":")
        for style, position in () if _is_reference(text, match, before) else _readings(match):
            run, dotted = latest.get(style), style[0] == "."
            if run and position == run.position + 1 and (paused or not dotted or run.are_steps):
                if not _NO_ITEM.fullmatch(text, run.spans[-1][1], match.start()):
                    run.spans.append(match.span())
                    run.position, run.paused = position, run.paused and paused
            elif led_in or (position == 0 and (not dotted or plain.is_closed(before.rstrip()))):
                latest[style] = _Run([match.span()], position, led_in, are_steps)
                runs.append(latest[style])
    bullets = [match.span() for match in _BULLET.finditer(text, start + 1, end)]
    return sorted({*bullets, *(span for run in runs if run.is_list for span in run.spans if span[0] < span[1])})


def _is_reference(text: str, match: re.Match[str], before: str) -> bool:
    """As in "under (a)", "(a) above", "the duty in (a) is strict" or "one (1) dog"."""
    opens_list = match[2] in ("1", "a") and not match[1] and "(" not in before  # a reference has both brackets
    if _REFERRING.search(before) and not (opens_list or _ANNOUNCING.search(before) or _are_steps(text, match, before)):
        return True
    if (match[2] or "").isdecimal() and _NUMBER_WORD.search(before):
        return True
    is_subject = _VERB.match(text, match.end()) and _SUBJECT_BEFORE.search(before)
    return bool(is_subject or _POINTING.match(text, match.end()))


def _are_steps(text: str, match: re.Match[str], before: str) -> bool:
    """As in "Steps 1. Unplug it"."""
    return text[match.end()].isupper() and bool(_STEPS.search(before))


def _readings(match: re.Match[str]) -> list[tuple[Style, int]]:
    """The styles that a marker could have, each with its place in the counting. `i` is a letter or a numeral."""
    brackets, symbol = (".", match[3]) if match[3] else (match[1] + ")", match[2])
    return [((brackets, counting), place) for counting, place in places_of(symbol)]


def places_of(symbol: str) -> list[tuple[int, int]]:
    """Each way of counting that has the symbol, with the symbol's place in it. Letters come before numerals."""
    return [(i, counting.index(symbol)) for i, counting in enumerate(_COUNTINGS) if symbol in counting]
