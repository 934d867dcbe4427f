"""The blocks of a text. A Markdown parser finds the marked structure; `lines` judges what it leaves as paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from markdown_it import MarkdownIt

from . import lines as plain

KINDS = ("paragraph", "heading", "item", "row")

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
_LINE = re.compile(r"([^\n\r\f\v\x85\u2028\u2029]*)(?:\r\n|[\n\r\f\v\x85\u2028\u2029]|\Z)")
_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#-]).*\n|\n){0,200}?---[ \t]*$", re.MULTILINE)
_RAW_HTML = re.compile(r"\s*<(?:pre|script|style|!--|\?)", re.IGNORECASE)
_TAGS_ONLY = re.compile(r"(?:</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*)?/?>\s*)+")
_MARGIN = re.compile(r"[\s>\ufeff]*")


@dataclass(frozen=True)
class Block:
    """A stretch of text that no unit crosses. `lines` are character offsets, without markers or outer white space."""

    kind: str  # one of KINDS, or "code"
    lines: tuple[tuple[int, int], ...]

    @property
    def start(self) -> int:
        return self.lines[0][0]

    @property
    def end(self) -> int:
        return self.lines[-1][1]


@dataclass
class _Line:
    start: int
    text: str
    role: str = "paragraph"  # a kind of block, "indented" or "markup"
    group: int = -1  # lines of one Markdown element share it

    def narrow(self, content: str) -> None:
        self.start += max(self.text.rfind(content), 0)
        self.text = content


def read_blocks(text: str) -> list[Block]:
    """The blocks of `text` in order. Offsets index `text` as it is."""
    lines = [_Line(match.start(), match[1]) for match in _LINE.finditer(text)]
    _mark_roles(lines)
    for line in lines:
        margin = _MARGIN.match(line.text)
        line.narrow(line.text[margin.end() if margin else 0 :].rstrip())
        if line.role != "code" and (not line.text or plain.is_ornament(line.text) or _TAGS_ONLY.fullmatch(line.text)):
            line.role = "markup"
    blocks: list[Block] = []
    for (role, _), run in groupby(lines, key=lambda line: (line.role, line.group)):
        if role != "markup":
            blocks.extend(_split(role, [line for line in run if line.text]))
    return blocks


def _mark_roles(lines: list[_Line]) -> None:
    """Give each line its role in Markdown, and narrow it to its content where the parser took markers off."""
    source = "\n".join(line.text for line in lines).replace("\0", "?").replace("\ufeff", " ")
    tokens = _MARKDOWN.parse(source)
    for number, token in enumerate(tokens):
        own = lines[token.map[0] : token.map[1]] if token.map else []
        role = {"fence": "code", "code_block": "indented", "tr_open": "row", "hr": "markup"}.get(token.type)
        if token.type == "html_block":
            role = "code" if _RAW_HTML.match(token.content) else "paragraph"
        elif token.type == "inline" and tokens[number - 1].type in ("paragraph_open", "heading_open"):
            role = "heading" if tokens[number - 1].type == "heading_open" else "paragraph"
            if number > 1 and tokens[number - 2].type == "list_item_open":
                role = "item"
            for line, content in zip(own, token.content.split("\n"), strict=False):
                if content.strip() in line.text:
                    line.narrow(content.strip())
        if role:
            for line in own:
                line.role, line.group = role, number
    if front := _FRONT_MATTER.match(source):
        for line in lines[: front[0].count("\n") + 1]:
            line.role, line.group = "code", -1


def _split(role: str, lines: list[_Line]) -> Iterator[Block]:
    """The blocks of one Markdown element: plain text often has several where Markdown sees one."""
    texts = [line.text for line in lines]
    if not lines:
        return
    if role == "code" or (role in ("paragraph", "indented") and plain.is_code(texts, indented=role == "indented")):
        yield _block("code", lines)
        return
    cuts = [0, *(i for i in range(1, len(lines)) if not plain.is_wrap(texts, i, item=role == "item")), len(lines)]
    for first, last in pairwise(cuts):
        line, kind = lines[first], "paragraph"
        if role == "row" or plain.is_row(line.text):
            kind = "row"
            line.narrow(line.text.strip("| \t") or line.text)
        elif role == "heading" and last == len(lines):
            kind = "heading"
        elif marker := plain.marker(line.text):
            kind = "item"
            line.narrow(line.text[marker:])
        elif role == "item" and first == 0:
            kind = "item"
        elif plain.is_code(texts[first:last], indented=False):
            kind = "code"
        elif last == first + 1 and plain.is_title(texts, first):
            kind = "heading"
        yield _block(kind, lines[first:last])


def _block(kind: str, lines: list[_Line]) -> Block:
    return Block(kind, tuple((line.start, line.start + len(line.text)) for line in lines))
