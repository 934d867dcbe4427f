"""The text as the Markdown parser should see it: of the same length, without what it would misread."""

import re
from collections.abc import Iterator, Sequence

from . import lines as plain

ATTRIBUTES = r"""(?:\s+[\w:-]+(?:="[^"<>]*"|='[^'<>]*'|=[^\s"'<>]+)(?:\s+[a-z]+(?![\w:=-]))?){0,30}\s*"""
HIDDEN = r"<!--(?:(?!<!--)[\s\S])*?-->|<\?(?:xml|php)[^<>]*\?>|<!(?i:doctype)[^<>]*>"

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)])[ \t]+)?(`{3,}+|~{3,}+)[ \t]*+([^`~]*)")
_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#-]).*\n|\n){0,200}?---[ \t]*$", re.MULTILINE)
_PROGRAM = re.compile(r"^[ \t]*<(pre|script|style)\b(?:(?!<\1\b).)*?</\1>[ \t]*$", re.IGNORECASE | re.M | re.DOTALL)
_HIDDEN = re.compile(HIDDEN)
_BLOCK_TAG = re.compile(
    r"(?<!`)<(/?(?:p|div|ul|ol|li|dl|dt|dd|h[1-6]|table|thead|tbody|tr|blockquote|section|article|main|body|html|head"
    rf"|title|header|footer|figure|figcaption|details|summary|center|hr|br)){ATTRIBUTES}/?>",
    re.IGNORECASE,
)
_MENTION = re.compile(r"[a-z] <\w+> [a-z]")
_COMPARISON = re.compile(r"[ \t]*>(?:=|( ?)[-+$€£]?\.?\d(?!\d?[.)] ))")
_YEAR = re.compile(r"[ \t>]*+\d{4,9}(?=[.)])")
_SENTENCE = re.compile(r"[\"“‘]?[A-Z][^=(){}<>_]* [^=(){}<>_]*")
_MINUS = re.compile(r"[ \t]*[-+] \d")
_LETTER_O = re.compile(r"[ \t]*o[ \t]+\S")


def code_lines(lines: Sequence[str]) -> Iterator[range]:
    """The runs of lines that are surely no prose: front matter, closed fences, and closed HTML elements of code."""
    source = "\n".join(lines).replace("\ufeff", "")
    if front := _FRONT_MATTER.match(source):
        yield range(front[0].count("\n") + 1)
    number = position = 0
    for match in _PROGRAM.finditer(source):
        number += source.count("\n", position, match.start())
        position = match.start()
        yield range(number, number + match[0].count("\n") + 1)
    yield from _fenced(lines)


def _fenced(lines: Sequence[str]) -> Iterator[range]:
    fences = [(i, match[1], match[2].strip()) for i, line in enumerate(lines) if (match := _FENCE.fullmatch(line))]
    longest_after, closable = {"`": 0, "~": 0}, set()
    for i, marks, language in reversed(fences):
        if longest_after[marks[0]] >= len(marks):
            closable.add(i)
        if not language:
            longest_after[marks[0]] = max(longest_after[marks[0]], len(marks))
    opened, opening = -1, ""
    for i, marks, language in fences:
        matches = bool(opening) and marks.startswith(opening)
        if matches and not language:
            yield range(opened, i + 1)
            opening = ""
        elif (matches or not opening) and i in closable and (marks[0] == "`" or _opens_code(lines, i, language)):
            opened, opening = i, marks


def _opens_code(lines: Sequence[str], at: int, language: str) -> bool:
    """Tildes also underline titles and divide scenes, so they need a language's name or something that is no prose."""
    if language:
        return not language[0].isupper() or " " not in language
    before, after = lines[at - 1].strip() if at else "", lines[at + 1].strip()
    return before.endswith(":") or (not before and bool(after) and not _SENTENCE.fullmatch(after))


def is_fence(line: str) -> bool:
    """A fence with at most the name of a language."""
    match = _FENCE.fullmatch(line)
    return bool(match and len(match[2].split()) < 2)


def without_html(text: str) -> str:
    """Comments as spaces, and the tags of blocks as the line breaks and markers that Markdown has for them."""

    def as_markdown(match: re.Match[str]) -> str:
        name = match[1].lower()
        in_row = "|" in text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        if in_row or _MENTION.fullmatch(text, max(match.start() - 2, 0), match.end() + 2):
            return match[0]
        gap = "\n" if name == "br" else "\n\n- " if name == "li" else "\n\n# " if name[1:].isdigit() else "\n\n"
        return gap.rjust(len(match[0]))

    text = _HIDDEN.sub(lambda match: re.sub(r"\S", " ", match[0]), text)
    return _BLOCK_TAG.sub(as_markdown, text)


def unambiguous(lines: Sequence[str]) -> list[str]:
    """The lines with `>38.5` as no quotation, `- 5` and `1986.` as no items, and the bullet `o` as a bullet."""
    masked: list[str] = []
    for i, line in enumerate(lines):
        before, after = masked[-1] if i else "", lines[i + 1] if i + 1 < len(lines) else ""
        if (comparison := _COMPARISON.match(line)) and _compares(before, after, spaced=bool(comparison[1])):
            line = line.replace(">", "≥", 1)
        elif _MINUS.match(line) and _is_sign(before, after):
            line = re.sub("[-+]", "±", line, count=1)
        elif year := _YEAR.match(line):
            line = line[: year.end() - 1] + "x" + line[year.end() :]
        elif _LETTER_O.match(line) and _is_bullet(line, masked[-2:], lines[i + 1 : i + 3]):
            line = line.replace("o", "•", 1)
        masked.append(line)
    return masked


def _compares(before: str, after: str, *, spaced: bool) -> bool:
    if before.lstrip().startswith(">"):
        return False
    quoted_on = after.lstrip().startswith(">") and not _COMPARISON.match(after)
    return bool(before.strip() and not plain.is_closed(before.rstrip())) or not (spaced or quoted_on)


def _is_sign(before: str, after: str) -> bool:
    """Whether a minus lies in a wrapped sentence, and not in a list."""
    is_open = len(before) >= plain.NARROWEST_PAGE and not plain.is_listing(before.rstrip())
    return is_open and not plain.marker(before.lstrip()) and not plain.marker(after.lstrip())


def _is_bullet(line: str, earlier: Sequence[str], later: Sequence[str]) -> bool:
    before = next((text.strip() for text in reversed(earlier) if text.strip()), "")
    after = next((text for text in later if text.strip()), "")
    opens_list = (not before or plain.is_closed(before)) and bool(_LETTER_O.match(after))
    return opens_list or before.endswith(":") or bool(before and plain.marker(before)) or line.lstrip()[1] == "\t"
