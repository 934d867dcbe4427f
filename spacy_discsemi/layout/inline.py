"""Inside a block: markup that is no word, words that span several tokens, and stretches that no unit starts in."""

import html
import re
from collections.abc import Iterator

from .block import TextBlock
from .clauses import NAME
from .masking import ATTRIBUTES, HIDDEN

FORMULA = "x"  # the word that stands for a formula
TAG = rf"</?(?:a|b|i|u|p|em|strong|span|div|br|img|li|ul|ol|h[1-6]|td|th|font|code|kbd|sub|sup){ATTRIBUTES}/?>"

_MARKUP = re.compile(
    r"(?=[\\!\[\]<`*_&\ufeff\u200b\u2060])"
    r"(?:\\(?=[.#>*<|_+`-])|(?<=\\)([*_`])"
    r"|!?\[(?=[^\[\]]{1,300}\]\([^\s()])|\]\([^\s()]{1,2000}(?: \"[^\"\n]{0,200}\")?\)"
    rf"|(?<=[.!?])<sup>[^<>]{{1,12}}</sup>|{TAG}|{HIDDEN}"
    r"|`+|(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)"
    r"|[\ufeff\u200b\u2060]|(&(?:[a-z]{2,6}|#\d{2,5}|#x[\da-fA-F]{2,4});))"
)
_FORMULA = re.compile(
    r"(?<![\w$])(\$\$?)(?=[^$]{0,300}[\\^_=])[^\s$\d][^$]{0,300}(?<!\s)\1(?!\d)|\\\([^\n]{1,300}?\\\)"
)
_BROKEN = re.compile(r"[-\xad](?<=[^\W\d_]{2}.)(\s++)([^\W\d_]++)")
_WORD_END = re.compile(r"[^\W\d_]+\Z")
# After a hyphen and a space, these begin a new word: "two- or three-day", "it failed- because".
_WHOLE_WORDS = frozenset(
    "a an and as at because but by for from he her his i if in is it its like my no nor not of on or our she so than "
    "that the their then there these they this through to und oder versus vs was we what when which while who with "
    "you your".split()
)
_UNBREAKABLE = re.compile(
    r"(?<!`)(`{1,3})[^`]{1,500}\1|(?:https?://|www\.)\S++|(?<![\w.+-])[\w.+-]++@\S++|(?<=\w)[-\xad][ \t]*+\r?\n\s*+\w"
    r"|[a-z][.,]\d{1,3}(?:[-–,]\d{1,3})*+(?!\S)"  # a footnote mark
)
_SECTION_NUMBER = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,3})+\.?|(?:[A-Z]|[IVX]{2,5}|\d{1,4})\\?\.)\s+(?=\w)"
    rf"|[*_]{{0,3}}{NAME}\s*[\dIVX][\d.IVX]*[*_.:]*\s+(?:[-–—]\s+)?[*_]{{0,3}}(?=[A-Z])"
)
_CELL = re.compile(r"[^|\t]+")


def without_markup(content: str) -> str:
    """The text, of the same length, with spaces for markup and escapes, and each HTML entity as its character."""
    return _MARKUP.sub(lambda match: html.unescape(match[1] or match[2] or "").ljust(len(match[0])), content)


def joined_words(content: str, block: TextBlock) -> Iterator[tuple[int, int, str]]:
    """The stretches that are one word though they hold spaces, each with that word: broken words and formulas."""
    for match in _FORMULA.finditer(content, block.start, block.end):
        yield match.start(), match.end(), FORMULA
    for match in _BROKEN.finditer(content, block.start, block.end):
        first = _WORD_END.search(content, max(match.start() - 40, block.start), match.start())
        if first and match[2].islower() and match[2] not in _WHOLE_WORDS:
            yield first.start(), match.end(), first[0] + match[2]


def unbreakable(content: str, block: TextBlock) -> list[tuple[int, int]]:
    """Stretches in which no unit starts after the first word: code, addresses, short cells, a section's number."""
    found = [match.span() for match in _UNBREAKABLE.finditer(content, block.start, block.end)]
    if number := _SECTION_NUMBER.match(content, block.start, block.end):
        found.append((block.start, number.end() + 1))
    if block.kind == "row":
        for cell in _CELL.finditer(content, block.start, block.end):
            short = len(cell[0].split()) < 8
            found.append((cell.start() - 3, cell.end() if short else cell.end() - len(cell[0].lstrip()) + 1))
    return found
