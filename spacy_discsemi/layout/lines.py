"""Judgements on lines of plain text, above all whether a line break is a hard wrap or ends a block."""

import re
from collections.abc import Sequence

from .cues import Cues
from .scripts import first_word, width_of

NARROWEST_PAGE = 45  # a line this long can be full even where nothing else shows a right margin
WIDEST_PAGE = 140  # longer lines are whole paragraphs
LONGEST_TITLE = 80
REACH = 12  # how many lines a wrapped sentence is followed in either direction

_BULLET = re.compile(r"(?:[•◦▪▫■□●○‣⁃∙·►▶➤➢→✓✔☐☑☒\uf0a7\uf0b7]\s*|(?:[-*+–]|\[[ xX]\])\s+)+(?=\S)")
_NUMBER = re.compile(r"(?:\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})\)|(?:\d{1,3}|[a-z]|[ivx]{1,5})\.)\s+(?=\S)")
_MARKERS = re.compile(rf"(?:{_BULLET.pattern}|{_NUMBER.pattern})(?:(?=\(){_NUMBER.pattern})*")
_ABBREVIATION = re.compile(r"(?:c|pp?)\. \d")  # circa, page
_FIRST_NUMBER = re.compile(r"\(?(?:1|[aAiI])[.)]")
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})+\.?\s+(?=\w)")
_LISTING = re.compile(r"(?:[;:]|[;,] (?:and|or))$")
_LABEL = re.compile(r"\[?\d{1,2}:\d\d[\d: APMapm]{0,6}[\]\s]|<\w+> |[^\W\d][\w.'-]{0,20}(?: [A-Z][\w.'-]{0,20}){0,2}: ")
_CLOSED = re.compile(r"[.!?…:;。！？：；।؟۔]\s?[\"'”’»“«)\]*_」』）]{0,3}(?:\s?\[\d{1,3}\]){0,6}$")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)\]*_]{0,3}(?:\s|$)|[。！？।؟۔]")
_ORNAMENT = re.compile(r"[-=_*~#|+:`^•·—–─━═│┼\s]+")
_PAGE_NUMBER = re.compile(r"(?i:[-–\[( ]*(?:page \d{1,4}(?: ?(?:/|of) ?\d{1,4})?|\d{1,4} ?(?:/|of) ?\d{1,4})[-–\]) ]*)")
_FOOTER = re.compile(  # a page's number with a few words
    r"(?:[^a-z].{0,70}(?:\s[-–—|·•]\s|\s\s|\t|(?<! on| at| to|[Ss]ee),? (?=P.+ of )))?"
    r"\s*(?i:page) \d{1,4}(?: ?(?:/|of) ?\d{1,4})?"
    r"(?:(?:\s[-–—|·•]\s|\s\s|\t|\s(?=[A-Z©])).{1,70})?"
)
_CELL_GAP = re.compile(r"\S ?\t|\s\|\s|(?<=\S) {3,}(?=\S)")


def marker(line: str) -> int:
    """The length of the bullets or numbers that open a list item, or 0."""
    match = _MARKERS.match(line)
    return match.end() if match and not _ABBREVIATION.match(line) else 0


def is_marker(line: str) -> bool:
    """A marker without its item. A bare number with a full stop may be anything, so it is none."""
    return len(line) < 8 and marker(line + " x") > len(line) and not line[:-1].isdecimal()


def clause_number(line: str) -> int:
    """The length of a number such as `12.3.2` that opens the line, with the space after it, or 0."""
    match = _CLAUSE_NUMBER.match(line)
    return match.end() if match else 0


def series_of(line: str) -> tuple[int, ...]:
    """The parts of the number that opens the line; none if it has no such number."""
    return tuple(map(int, re.findall(r"\d+", line[: clause_number(line)])))


def is_closed(line: str) -> bool:
    """Whether punctuation closes the line."""
    return bool(_CLOSED.search(line[-60:]))


def is_listing(line: str) -> bool:
    """Whether the line ends as one before a list item does."""
    return is_closed(line) or bool(_LISTING.search(line[-6:]))


def is_dangling(line: str, cues: Cues) -> bool:
    """Whether the line ends in a word that cannot end a sentence."""
    return line.rsplit(None, 1)[-1] in cues.dangling and not is_listing(line)


def breaks_off(before: str, after: str, cues: Cues) -> bool:
    """Whether a sentence runs on from one line to the other, though more than a line break lies between."""
    last, first = before.rsplit(None, 1)[-1], after.split(None, 1)[0]
    if is_listing(before) or _LABEL.match(after) or first.rstrip(",.!") in cues.replies | cues.openers:
        return False
    if last in cues.dangling:
        return first[0].islower() or width_of(before) >= NARROWEST_PAGE
    if not (first[0].islower() and first.islower()):
        return False
    return (
        last in cues.unfinished
        or last[-1] in "-\xad"
        or (width_of(before) >= NARROWEST_PAGE and not _is_title_case(before))
    )


def is_page_number(line: str) -> bool:
    """A page's number, alone or in a header or footer."""
    return len(line) <= 2 * LONGEST_TITLE and bool(_PAGE_NUMBER.fullmatch(line) or _FOOTER.fullmatch(line))


def is_ornament(line: str) -> bool:
    """A rule, an underline, a table's border or an empty bullet."""
    return bool(_ORNAMENT.fullmatch(line))


def is_row(line: str) -> bool:
    """Cells set apart by bars, tabs or runs of spaces."""
    if len(line) > 1 and line[0] == line[-1] == "|":
        return True
    return len(_CELL_GAP.findall(line)) >= 2 and not _SENTENCE_END.search(line)


def is_title(lines: Sequence[str], at: int) -> bool:
    """Whether that line is an unmarked heading: short, capitalised, and alone, above prose or between sentences."""
    line = lines[at]
    if at and not (at + 1 < len(lines) and _SENTENCE_END.search(lines[at - 1][-5:]) and _is_title_case(line)):
        return False
    if (
        len(line) > LONGEST_TITLE
        or line[0].islower()
        or is_listing(line)
        or line[-1] in ",-–—，、"
        or _LABEL.match(line)
    ):
        return False
    return len(lines) == 1 or is_closed(lines[-1])


def is_wrapped_title(lines: Sequence[str], cues: Cues) -> bool:
    """Whether the paragraph is a numbered or capitalised heading whose second line goes on in lower case."""
    if len(lines) != 2 or not lines[1][0].islower() or lines[1].split(None, 1)[0].rstrip(",.!") in cues.replies:
        return False
    words = lines[0][clause_number(lines[0]) :]
    whole = f"{words} {lines[1]}"
    full = len(lines[0]) >= max(len(lines[1]), NARROWEST_PAGE // 2)
    return full and words[0].isupper() and is_title([whole], 0) and not _SENTENCE_END.search(whole)


def is_wrap(lines: Sequence[str], at: int, cues: Cues, *, item: bool) -> bool:
    """Whether `lines[at]` only continues the line before it. `lines` is a paragraph, or a list item if `item`."""
    before, after = lines[at - 1], lines[at]
    near = [line for line in lines[max(at - 3, 0) : at + 2] if first_word(line) != line]
    width = max(map(width_of, near), default=width_of(before))
    full = _is_full(before, after, width, 0.8)
    closed = is_closed(before)
    last = before.rsplit(None, 1)[-1]
    last = last.lower() if before.isupper() else last
    if is_row(before) or is_row(after) or _BULLET.match(after):
        return False
    if any("Page " in line and " of " in line and is_page_number(line) for line in (before, after)):
        return False
    if is_wrapped_title(lines, cues) and not _NUMBER.match(after):
        return True
    if _NUMBER.match(after) and not _is_counted(lines, at) and not item and not is_listing(before):
        return ends(lines, at)  # "within thirty / (30) days"
    clause = clause_number(after)
    if _NUMBER.match(after) or (clause and (after[clause].isupper() or _LISTING.search(before[-6:]))):
        is_unfinished = last not in cues.conjunctions and last[-1].isalpha()
        return full and width >= NARROWEST_PAGE and is_unfinished and ends(lines, at)
    if _LABEL.match(after) and (closed or not full or _LABEL.match(lines[0])) and last not in cues.dangling:
        return False
    if closed and not (last[-1] in ";:" and after[0].islower()):
        return full and width <= WIDEST_PAGE and _is_wrapped(lines, at, width)
    if last in cues.dangling or (last[-1] in "-\xad" and last[-2:-1].isalpha()):
        return True
    first = after.split(None, 1)[0].rstrip(",.!")
    if first in cues.replies or (first in cues.openers and last[-1].isalpha()):
        return _has_margin(lines, at) and (at > 1 or first in cues.replies)
    if not ends(lines, at):  # chat, an address, a bare list, or a transcript without punctuation
        if item or (len(lines) == 2 and _is_cased(lines, at) and width_of(before) >= NARROWEST_PAGE + 10 and full):
            return after[0].islower()
        return _has_margin(lines, at)
    if not _is_cased(lines, at):
        return _has_margin(lines, at) or (full and (last in cues.unfinished or width_of(before) >= NARROWEST_PAGE + 10))
    if last in cues.unfinished or (_SENTENCE_END.search(before) and width_of(before) >= NARROWEST_PAGE - 15):
        return True
    if after[0].islower():
        return item or full or (len(before.split()) > 3 and (last[-1] == "," or not _is_title_case(before)))
    if at == 1 and _is_title_case(before) and not (before.isupper() and after.isupper()):
        return False
    if width_of(before) >= NARROWEST_PAGE and before.rsplit(None, 1)[-1].istitle() and _SENTENCE_END.search(after[:15]):
        return True  # the end of a name
    return full and (width_of(before) >= NARROWEST_PAGE or _is_wrapped(lines, at, width))


def _is_counted(lines: Sequence[str], at: int) -> bool:
    """Whether that line's number could begin a list, or another line nearby has one too."""
    others = [*lines[max(at - REACH, 0) : at], *lines[at + 1 : at + REACH]]
    return bool(_FIRST_NUMBER.match(lines[at])) or any(map(_NUMBER.match, others))


def _is_full(line: str, following: str, width: int, share: float) -> bool:
    """Whether the next word would have taken the line past that share of the width."""
    return width_of(line) + 1 + width_of(first_word(following)) > share * width


def ends(lines: Sequence[str], at: int) -> bool:
    """Whether punctuation soon closes the sentence that runs into this line."""
    ahead = lines[at : at + REACH]
    return is_closed(ahead[-1]) or any(_SENTENCE_END.search(line) for line in ahead)


def _is_cased(lines: Sequence[str], at: int) -> bool:
    """Whether the writer starts sentences with capitals, as far as the lines before show."""
    return not lines[0][0].islower() or any(re.search(r"[.!?] +[A-Z]", line) for line in lines[max(at - REACH, 0) : at])


def _is_wrapped(lines: Sequence[str], at: int, width: int) -> bool:
    """Whether the lines around show hard wrapping: most are full, and one breaks off inside a sentence."""
    breaks = [(lines[i - 1], lines[i]) for i in range(max(at - 4, 1), min(at + 5, len(lines)))]
    full = [(line, following) for line, following in breaks if _is_full(line, following, width, 0.8)]
    return len(full) >= 0.75 * len(breaks) and any(
        not is_closed(line)
        and (not _is_capital_or_sign(following[0]) or width >= NARROWEST_PAGE)
        and _is_cased(lines, at)
        for line, following in full
    )


def _is_capital_or_sign(character: str) -> bool:
    """False for a small letter, and for any letter of a script that has no capitals."""
    return character.isupper() or not character.isalpha()


def _has_margin(lines: Sequence[str], at: int) -> bool:
    """Whether several lines in a row were filled to one right margin, which typed messages are not."""
    run = lines[max(at - 4, 0) : at + 4]
    width = max(map(width_of, run))
    filled = all(_is_full(run[i - 1], run[i], width, 1.0) for i in range(1, len(run)))
    return (
        filled
        and len(run) >= (3 if width >= NARROWEST_PAGE + 15 else 5)
        and NARROWEST_PAGE - 10 <= width <= WIDEST_PAGE
    )


def _is_title_case(line: str) -> bool:
    words = [word for word in line.split() if len(word) > 3 and word[0].isalpha()]
    return bool(words) and all(word[0].isupper() for word in words) and line[-1] != ","
