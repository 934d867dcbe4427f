"""Plain text and Markdown: a file is one document."""

import re
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import store
from ...errors import FileError
from ...files import decode_text, extension
from ...layout.masking import code_lines
from .markdown import Content
from .omissions import HIDDEN, STRUCK, Omission

_IN_PARAGRAPH = r"(?!\n[ \t>]*+\r?\n)"
_STRUCK = re.compile(
    rf"\\.|(?<!`)(?P<ticks>`{{1,3}})(?:{_IN_PARAGRAPH}[^`])++(?P=ticks)|https?://[^\s)>]*+"  # where tildes are no marks
    rf"|(?<!~)~~(?P<marked>(?![\s~])(?:{_IN_PARAGRAPH}(?!~~).)++)(?<!\s)~~(?!~)"
    r"|<(?=(?:s|del|strike)[\s>]|(?:span|div|p|font)\s[^<>]{0,300}?"
    r"(?:line-through|(?P<hidden>display:\s?none|(?<=\s)hidden(?=[>=]|\s+[\w-]+=))))"
    r"(?P<tag>\w++)(?:\s[^<>]*+)?>(?P<tagged>(?:(?!</?(?P=tag)\b).)*+)</(?P=tag)>",
    re.DOTALL | re.IGNORECASE,
)


def read(data: bytes, path: Path) -> Content:
    text = decode_text(data, path)
    return _without_struck(text) if extension(path) in (".md", ".markdown") else Content(text)


def _without_struck(text: str) -> Content:
    plain = re.sub(r"\r(?!\n)", "\n", text)
    lines = plain.split("\n")
    for number in (number for run in list(code_lines(lines)) for number in run):
        lines[number] = " " * len(lines[number])
    parts, left_out, position, line = [], [], 0, 1
    for match in _STRUCK.finditer("\n".join(lines)):
        if words := match["marked"] or match["tagged"]:
            start, end = match.span()
            line += plain.count("\n", position, start)
            place = f"line {line}"
            left_out.append(Omission(HIDDEN, place) if match["hidden"] else Omission(STRUCK, place, words))
            line += plain.count("\n", start, end)
            parts.append(text[position:start])
            leaves_gap = text[end : end + 1] == " " and plain[start - 1 : start] in ("", " ", "\n")
            position = end + leaves_gap
    return Content("".join(parts) + text[position:], left_out=left_out)


def make_doc(nlp: Language, text: str, name: object, path: Path, line: int | None = None) -> Doc:
    """Tokenise a document that was found at that place in a file."""
    if len(text) > nlp.max_length:
        raise FileError(
            path, f"the text has {len(text):,} characters; the limit is {nlp.max_length:,}. Split it.", line
        )
    doc = nlp.make_doc(text)
    store(doc, id=name)
    return doc
