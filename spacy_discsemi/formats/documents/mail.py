"""The message of an `.eml` file, without headers and attachments."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import FileError
from .html import check_size, html_blocks, web_codec
from .markdown import Content, plain_to_markdown, to_markdown


def read(data: bytes, path: Path) -> Content:
    from email import message_from_bytes, policy

    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        message = message_from_bytes(data, policy=policy.default)
        if not any(name in message for name in ("From", "To", "Subject", "Date", "Content-Type")):
            raise FileError(path, "is no e-mail: it has no headers. If it is plain text, name it .txt.")
        texts = list(_texts(message, path))
    except RecursionError:
        raise FileError(path, "the message's parts are nested too deeply. Save its text alone.") from None
    if not texts:
        raise FileError(path, "has no text, only attachments, or is encrypted. Save the attachments and give those.")
    return Content("\n".join(filter(None, texts)))


def _texts(part: Any, path: Path) -> Iterator[str]:
    """The parts that a mail program shows in line. Of alternatives, the plain one, unless it is only a stub."""
    kind = part.get_content_type()
    if part.is_attachment():
        return
    if kind == "multipart/alternative" and part.is_multipart():
        versions = ["\n".join(_texts(version, path)) for version in part.get_payload()]
        longest = max(map(len, versions), default=0)
        yield next((version for version in versions if 2 * len(version) >= longest), "")
    elif part.is_multipart():
        for inner in part.get_payload():
            yield from _texts(inner, path)
    elif kind == "text/html":
        yield to_markdown(html_blocks(_decoded(part, path), path))
    elif kind == "text/plain":
        lines = _decoded(part, path).splitlines()
        if str(part.get_param("format")).lower() == "flowed":
            lines = _unflowed(lines, keep_spaces=str(part.get_param("delsp")).lower() != "yes")
        yield plain_to_markdown(lines)


def _decoded(part: Any, path: Path) -> str:
    data = part.get_payload(decode=True)
    check_size(path, len(data))
    codec = web_codec(part.get_content_charset())
    try:
        return data.decode(codec)
    except UnicodeError:
        raise FileError(
            path, f"the message is not valid {codec.upper()}. Mend its charset, or save its text."
        ) from None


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
