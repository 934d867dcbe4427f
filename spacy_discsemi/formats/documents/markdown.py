"""The blocks that readers find in other formats, written as Markdown in which the user's text stays text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from ..json_text import Record
from ..losses import LEFT_OUT
from .omissions import Omission, listed

BULLET = "-"
DEEPEST = 8  # levels of lists that are shown by indentation

_INVISIBLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_LIST_MARKER = re.compile(r"-|\d{1,9}[.)]")
_BLOCK_START = re.compile(r"#{1,6}(?: |$)|[>|]|```|~~~|[-=:| ]+$|[*_ ]{3,}$|[-*+](?: |$)")
_TYPED_MARKER = re.compile(r"(?:[-*+]|\d{1,3}[.)]) (?=.*\w)")
_NUMBER = re.compile(r"\d{1,9}(?=[.)](?: |$))")
_INLINE_START = re.compile(r"\\(?=[!-/:-@\[-`{-~]|\n)|<(?=[a-zA-Z/!?])|&(?=#?\w{1,32};)|\](?=\()")
_LINK_DEFINITION = re.compile(r"\[[^\[]{1,999}\]:")
_PAIRED = (re.compile(r"(?<=\S)\*|\*(?=\S)"), re.compile(r"(?<![^\W_])_(?=\S)|(?<=\S)_(?![^\W_])"), re.compile("`"))
_EMPHASIS = (
    (re.compile(r"\*[^\s*]"), re.compile(r"[^\s*]\*|\n\*\*")),
    (re.compile(r"(?<!\w)_++\S"), re.compile(r"[^\s_]_++(?!\w)")),
    (re.compile("`[^`]"), re.compile("[^`]`")),
)
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


@dataclass
class Element:
    """One block of a document. `text` is plain, and has a line feed only where the author broke the line."""

    text: str
    kind: Literal["paragraph", "heading", "row", "code", "typed"] = "paragraph"  # typed lines stay as they are
    level: int = 1  # of a heading
    marker: str = ""  # the bullet or number, as the document shows it
    depth: int = 0  # how many lists hold it
    quoted: bool = False
    cells: Sequence[str] = ()
    opens_table: bool = False  # a row that does not go on with the table before it
    pages: dict[int, int] = field(default_factory=dict)  # each page that it lies on, and where in `text` that begins


class Content(NamedTuple):
    """What a reader finds in a file."""

    blocks: Sequence[Element] | str  # a string is Markdown already, and is kept as it is
    pages: int = 0  # how many, if the format has any
    left_out: Sequence[Omission] = ()


def tidy(text: str) -> str:
    """Without invisible characters, empty lines and runs of white space."""
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).split("\n"))
    return "\n".join(line for line in lines if line)


def numeral(number: int, style: str) -> str:
    """A list's number in one of HTML's styles: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    shown = ""
    if style in ("i", "I"):
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            shown += letters * times
    while number:
        number, letter = divmod(number - 1, 26)
        shown = chr(ord("a") + letter) + shown
    return shown.upper() if style.isupper() else shown


def to_record(content: Content, name: str) -> Record:
    """The document's keys as in JSONL."""
    omissions = {LEFT_OUT: listed(content.left_out)} if content.left_out else {}
    if isinstance(content.blocks, str):
        return {"id": name, "text": content.blocks, **omissions}
    written = list(_written(content.blocks))
    record: Record = {"id": name, "text": "".join(written), **omissions}
    if content.pages:
        record["page_starts"] = _page_starts(content.blocks, written, content.pages)
    return record


def to_markdown(elements: Sequence[Element]) -> str:
    return "".join(_written(elements))


def _written(elements: Sequence[Element]) -> Iterator[str]:
    """Each element's Markdown, with the line ends that follow it."""
    runs: list[list[Element]] = []
    for element in elements:
        if not runs or element.opens_table or (element.kind == "row") != (runs[-1][0].kind == "row"):
            runs.append([])
        runs[-1].append(element)
    for run in runs:
        is_table = run[0].kind == "row"
        *parts, last = _table(run) if is_table else _blocks(run)
        yield from (part + ("\n" if is_table else "\n\n") for part in parts)
        yield last + ("\n" if run is runs[-1] else "\n\n")


def _page_starts(elements: Sequence[Element], written: list[str], count: int) -> list[int]:
    """A page without text begins where the next one does."""
    offsets = list(accumulate(map(len, written), initial=0))
    found: dict[int, int] = {}
    for element, markdown, offset in zip(elements, written, offsets, strict=False):
        for page, start in _pages_within(element, markdown):
            found.setdefault(page, offset + start)
    backwards = accumulate((found.get(page, offsets[-1]) for page in range(count, 1, -1)), min)
    return [0, *reversed(list(backwards))]


def _pages_within(element: Element, markdown: str) -> Iterator[tuple[int, int]]:
    """Where each page begins in a paragraph's Markdown, which ends in the same words. No word is cut."""
    if not any(element.pages.values()):
        yield from ((page, 0) for page in element.pages)
        return
    plain, marked = ([word.start() for word in re.finditer(r"\S+", text)] for text in (element.text, markdown))
    for page, start in element.pages.items():
        word = bisect_right(plain, start) - 1
        yield page, marked[word - len(plain)] if word > 0 else 0


def _typed(lines: Iterable[str]) -> str:
    """The lines of a message as they were typed: a margin of `>` quotes, and a rule stays a rule."""
    escaped = []
    for line in lines:
        line = _INVISIBLE.sub("", line).rstrip()
        text = line.lstrip("> \t")
        margin = line[: len(line) - len(text)]
        is_rule = not text.strip("-=_* ")
        escaped.append(f"{margin}\n{line}\n{margin}" if text and is_rule else margin + _escape(text))
    return "\n".join(escaped).strip("\n")


def _blocks(elements: Iterable[Element]) -> Iterator[str]:
    margins: list[int] = []  # how far each open list item indents what it holds
    for element in elements:
        opens_item = bool(element.marker) and element.kind != "heading"
        del margins[max(min(element.depth, DEEPEST) - opens_item, 0) :]
        prefix = "> " * element.quoted + " " * sum(margins)
        first, *rest = _lines(element)
        if opens_item:
            is_markdown = _LIST_MARKER.fullmatch(element.marker)
            margins.append(len(element.marker) + 1 if is_markdown else 0)
            first = f"{element.marker if is_markdown else _escape(element.marker)} {first}"
        hanging = "> " * element.quoted + " " * sum(margins)
        yield "\n".join([prefix + first, *(hanging + line for line in rest)])


def _lines(element: Element) -> list[str]:
    if element.kind == "typed":
        return _typed(element.text.split("\n")).split("\n")
    if element.kind == "code":
        longest = max(map(len, re.findall("`+", element.text)), default=0)
        fence = "`" * max(longest + 1, 3)
        return [fence, *element.text.split("\n"), fence]
    if element.kind == "heading":
        title = _escape_inline(" ".join(f"{element.marker} {element.text}".split()))
        title = re.sub(r"(?<= )(?=#+$)", r"\\", title)
        return [f"{'#' * min(element.level, 6)} {title}"]
    return _escape(element.text).split("\n")


def _table(rows: list[Element]) -> list[str]:
    """Markdown drops the cells that the first row has no column for, so that row is filled up."""
    table = [[_escape_inline(cell).replace("|", "\\|").replace("\n", " ") for cell in row.cells] for row in rows]
    width = max(map(len, table))
    header = table[0] + [""] * (width - len(table[0]))
    first, rule, *rest = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * width, *table[1:]))
    return [f"{first}\n{rule}", *rest]


def _escape(text: str) -> str:
    escaped = "\n".join(_escape_start(line) for line in _escape_inline(text).split("\n"))
    return f"\\{escaped}" if _LINK_DEFINITION.match(text) else escaped


def _escape_start(line: str) -> str:
    """A typed dash or short number is left alone: it opens a list item, as it does in plain text."""
    typed = _TYPED_MARKER.match(line)
    marker, line = (typed[0], line[typed.end() :]) if typed else ("", line)
    if number := _NUMBER.match(line):
        return f"{marker}{number[0]}\\{line[number.end() :]}"
    is_markup = _BLOCK_START.match(line) or (typed and _LINK_DEFINITION.match(line))
    return f"{marker}\\{line}" if is_markup else marker + line


def _escape_inline(text: str) -> str:
    """Asterisks, underscores and backticks are escaped only where one could open a span that another closes."""
    text = _INLINE_START.sub(r"\\\g<0>", text)
    for sign, (opener, closer) in zip(_PAIRED, _EMPHASIS, strict=True):
        opened = opener.search(text)
        if opened and closer.search(text, opened.end() - 1):
            text = sign.sub(r"\\\g<0>", text)
    return text
