"""The blocks of a text. A Markdown parser finds the marked structure; `lines` judges what it leaves as paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from markdown_it import MarkdownIt

from . import lines as plain
from . import masking
from .block import TextBlock
from .clauses import split_at_clauses
from .code import is_code
from .cues import Cues, cues_for
from .joining import rejoined, with_numbered_headings, without_clause_numbers
from .language import foreign_code, is_long_enough, language_name, sentence_code

DEEPEST = 48  # columns of indentation and markers. The parser gives up on a text that is nested more deeply

_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 2 * DEEPEST + 4})
_MARKDOWN.enable("table").disable(["inline", "reference", "fence", "html_block"])
_LINE_ENDS = r"\n\r\f\v\x85\u2028\u2029"
LINE_BREAK = re.compile(rf"\r\n|[{_LINE_ENDS}]")
_LINE = re.compile(rf"([^{_LINE_ENDS}]*)(?:{LINE_BREAK.pattern}|\Z)")
_NESTING = re.compile(r"(?:[ \t>]|(?:[-*+]|\d{1,3}[.)])(?=[ \t]))*+")
_TAGS_ONLY = re.compile(
    rf"(?:(?:</[a-zA-Z]\w*>|<(?:[a-zA-Z]\w*(?=\s)|a|b|i|u|em|strong|span|code|td|th){masking.ATTRIBUTES}/?>)\s*)+"
)
_BOX = re.compile("[☐☑☒]")  # it opens an item as a bullet does, but says whether the item holds
_MARGIN = re.compile(r"[\s>\ufeff]*")
_TIMES = re.compile(r"(?:\d+:)?\d\d:\d\d[.,]\d{3} +--> +(?:\d+:)?\d\d:\d\d[.,]\d{3}(?: +\w+:\S+)*")


@dataclass
class _Line:
    start: int
    text: str
    role: str = "paragraph"  # a kind of block, "subtitle" or "markup"
    group: int = -1  # lines of one Markdown element share it

    def narrow(self, content: str) -> None:
        self.start += max(self.text.rfind(content), 0)
        self.text = content


def read_blocks(text: str, cues: Cues | None = None) -> list[TextBlock]:
    """The blocks of `text` in order. Offsets index `text` as it is."""
    code, prose = _set_code_aside(text)
    lines = _lines(masking.without_html(prose))
    for line, masked in zip(lines, masking.unambiguous([line.text for line in lines]), strict=True):
        line.text = masked
    _mark_roles(lines)
    for line in lines:
        margin = _MARGIN.match(line.text)
        line.narrow(line.text[margin.end() if margin else 0 :].rstrip())
        if not line.text or _is_markup(line.text):
            line.role = "markup"
    _mark_subtitles(lines)
    _mark_lone_markers(lines)
    blocks, cues = code, cues or cues_for(text)
    for (role, _), run in groupby(lines, key=lambda line: (line.role, line.group)):
        if role != "markup":
            blocks.extend(_split(role, list(run), cues))
    blocks.sort(key=lambda block: block.start)
    blocks = list(with_numbered_headings(text, list(rejoined(text, blocks, cues))))
    return list(split_at_clauses(text, list(without_clause_numbers(text, blocks))))


def language_of(text: str) -> str | None:
    """The name of the language of a text whose prose is clearly not English, or None."""
    if not _code_of(text):
        return None
    prose = "\n".join(text[block.start : block.end] for block in read_blocks(text) if block.kind != "code")
    code = _code_of(prose)
    return language_name(code) if code else None


def _code_of(text: str) -> str | None:
    return foreign_code(text) if is_long_enough(text) else sentence_code(text)


def _lines(text: str) -> list[_Line]:
    return [_Line(match.start(), match[1]) for match in _LINE.finditer(text)]


def _set_code_aside(text: str) -> tuple[list[TextBlock], str]:
    """The blocks that are marked as code, and the text with spaces in their place."""
    lines, blocks, parts, position = _lines(text), [], [], 0
    for run in sorted(masking.code_lines([line.text for line in lines]), key=lambda run: run.start):
        filled = [line for line in lines[run.start : run.stop] if line.text.strip()]
        if filled[0].start >= position:
            for line in filled:
                line.narrow(line.text.strip())
            blocks.append(block := _block("code", filled))
            parts += [text[position : block.start], re.sub(r"\S", " ", text[block.start : block.end])]
            position = block.end
    return blocks, "".join(parts) + text[position:]


def _mark_roles(lines: list[_Line]) -> None:
    """Give each line its role in Markdown, and narrow it to its content where the parser took markers off."""
    source = "\n".join(_shallow(line.text) for line in lines).replace("\0", "?").replace("\ufeff", " ")
    tokens = _MARKDOWN.parse(source)
    for number, token in enumerate(tokens):
        covered = lines[token.map[0] : token.map[1]] if token.map else []
        role = {"code_block": "paragraph", "tr_open": "row", "hr": "markup"}.get(token.type)
        if token.type == "inline" and tokens[number - 1].type in ("paragraph_open", "heading_open"):
            role = "heading" if tokens[number - 1].type == "heading_open" else "paragraph"
            if number > 1 and tokens[number - 2].type == "list_item_open":
                role = "item"
            for line, content in zip(covered, token.content.split("\n"), strict=False):
                if content.strip() in line.text:
                    line.narrow(content.strip())
        if role:
            for line in covered:
                line.role, line.group = role, number


def _shallow(line: str) -> str:
    """The line as an outermost item or paragraph, if it is nested too deeply."""
    nesting = match[0] if (match := _NESTING.match(line)) else ""
    if len(nesting.expandtabs(4)) <= DEEPEST:
        return line
    return "- " * bool(nesting.strip(" \t>")) + line[len(nesting) :]


def _is_markup(line: str) -> bool:
    return plain.is_ornament(line) or masking.is_fence(line) or bool(_TAGS_ONLY.fullmatch(line))


def _mark_subtitles(lines: list[_Line]) -> None:
    """A subtitle's number and times are markup, and its lines are one block."""
    cue = None
    for number, line in enumerate(lines):
        if _TIMES.fullmatch(line.text):
            line.role, cue = "markup", number
            for earlier in lines[max(number - 2, 0) : number]:
                if earlier.text == "WEBVTT" or (earlier is lines[number - 1] and earlier.text.isdecimal()):
                    earlier.role = "markup"
        elif line.role == "markup":
            cue = None
        elif cue is not None and line.role == "paragraph":
            line.role, line.group = "subtitle", cue


def _mark_lone_markers(lines: list[_Line]) -> None:
    """A marker on a line of its own, as text from a PDF has it, is markup, unless a wrapped sentence ends with it."""
    for number, (line, after) in enumerate(pairwise(lines)):
        before = lines[number - 1] if number else None
        wrapped = before and before.role != "markup" and not plain.is_listing(before.text)
        if plain.is_marker(line.text) and not wrapped:
            line.role = "markup"
            if after.role == "paragraph":
                _open_item(lines, number + 1)


def _open_item(lines: list[_Line], at: int) -> None:
    group, end = lines[at].group, at
    while end < len(lines) and (lines[end].role, lines[end].group) == ("paragraph", group):
        lines[end].role = "item"
        end += 1


def _split(role: str, lines: list[_Line], cues: Cues) -> Iterator[TextBlock]:
    """The blocks of one Markdown element: plain text often has several where Markdown sees one."""
    texts = [line.text for line in lines]
    if role == "subtitle":
        yield _block("paragraph", lines)
        return
    if role == "paragraph" and is_code(texts):
        yield _block("code", lines)
        return
    cuts = [i for i in range(1, len(lines)) if not plain.is_wrap(texts, i, cues, item=role == "item")]
    for first, last in pairwise([0, *cuts, len(lines)]):
        line, kind = lines[first], "paragraph"
        if role == "row" or plain.is_row(line.text):
            kind = "row"
            line.narrow(line.text.strip("| \t") or line.text)
        elif role == "heading" and last == len(lines):
            kind = "heading"
        elif marker := plain.marker(line.text):
            kind = "item"
            box = _BOX.search(line.text, 0, marker)
            line.narrow(line.text[box.start() if box else marker :])
        elif role == "item" and first == 0:
            kind = "item"
        elif is_code(texts[first:last]):
            kind = "code"
        elif (last == first + 1 and plain.is_title(texts, first)) or plain.is_wrapped_title(texts, cues):
            kind = "heading"
        yield _block(kind, lines[first:last])


def _block(kind: str, lines: list[_Line]) -> TextBlock:
    return TextBlock(kind, tuple((line.start, line.start + len(line.text)) for line in lines))
