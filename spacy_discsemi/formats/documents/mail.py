"""The message of an `.eml` file as a mail program shows it, without headers and attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import cast

from ...errors import FileError
from . import html
from .charsets import labelled_text
from .markdown import Content, Element
from .omissions import Omission

ATTACHMENTS = "attachments"


def read(data: bytes, path: Path) -> Content:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        message = message_from_bytes(data, policy=policy.default)
        if not any(name in message for name in ("From", "To", "Subject", "Date", "Content-Type")):
            raise FileError(path, "is no e-mail: it has no headers. If it is plain text, name it .txt.")
        parts = list(_shown(message, path))
    except RecursionError:
        raise FileError(path, "the message's parts are nested too deeply. Save its text alone.") from None
    if not parts or all(part.left_out and part.left_out[0].reason == ATTACHMENTS for part in parts):
        raise FileError(path, "has no text, only attachments, or is encrypted. Save the attachments and give those.")
    blocks = [block for part in parts for block in part.blocks if isinstance(block, Element)]
    return Content(blocks, left_out=[*_subject(message), *(omission for part in parts for omission in part.left_out)])


def _subject(message: EmailMessage) -> list[Omission]:
    return [Omission("subject lines", text=str(message["Subject"]))] if message["Subject"] else []


def _shown(part: EmailMessage, path: Path) -> Iterator[Content]:
    """The parts that are shown in line."""
    kind = part.get_content_type()
    inner = cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []
    if part.is_attachment() or not (inner or kind in ("text/plain", "text/html")):
        yield _attachment(part)
    elif kind == "multipart/alternative":
        yield from _last_with_words(inner, path)
    elif kind == "multipart/related":  # the other parts are what the main one refers to
        named = [each for each in inner if each["Content-ID"] == part.get_param("start", "")]
        yield from _shown((named or inner)[0], path)
    elif inner:
        for number, each in enumerate(inner):
            is_file = number and each.get_filename() and not each.get_content_disposition()
            yield from [_attachment(each)] if is_file else _shown(each, path)
    else:
        try:
            yield _text(part, path)
        except FileError as error:  # its line is the part's, not the file's
            raise FileError(path, f"in its part of type {kind}, {error.problem}") from None


def _attachment(part: EmailMessage) -> Content:
    return Content([], left_out=[Omission(ATTACHMENTS, text=part.get_filename() or "")])


def _last_with_words(versions: list[EmailMessage], path: Path) -> list[Content]:
    """Alternatives stand in rising order of preference."""
    for version in reversed(versions):
        parts = list(_shown(version, path))
        if any(part.blocks for part in parts):
            break
    return parts


def _text(part: EmailMessage, path: Path) -> Content:
    data = cast(bytes, part.get_payload(decode=True))
    if part.get_content_subtype() == "html":
        return html.read_whole(data, path, part.get_content_charset())
    html.check_size(path, len(data))
    lines = labelled_text(data, part.get_content_charset(), path).splitlines()
    if str(part.get_param("format")).lower() == "flowed":
        lines = _unflowed(lines, keep_spaces=str(part.get_param("delsp")).lower() != "yes")
    return Content([Element("\n".join(lines), "typed")] if any(map(str.strip, lines)) else [])


def _unflowed(lines: list[str], *, keep_spaces: bool) -> list[str]:
    """In flowed text (RFC 3676), a line that ends in a space goes on in the next one that is quoted as deeply."""
    paragraphs: list[list[str]] = []
    open_marks = None
    for line in lines:
        text = line.lstrip(">")
        marks, text = line[: len(line) - len(text)], text.removeprefix(" ")
        if marks != open_marks:
            paragraphs.append([marks and f"{marks} "])
        goes_on = text.endswith(" ") and text != "-- "
        paragraphs[-1].append(text[:-1] if goes_on and not keep_spaces else text)
        open_marks = marks if goes_on else None
    return ["".join(paragraph) for paragraph in paragraphs]
