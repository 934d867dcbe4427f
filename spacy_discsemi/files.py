"""Reading users' files as text, and writing outputs whole or not at all."""

import gzip
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from .errors import FileError

STDIN = Path("-")
LARGEST_FILE = 1 << 30  # bytes after unpacking, for a file that is read whole
LONGEST_LINE = 1 << 28
PART = 1 << 25  # bytes that are decoded together, so a file of lines in UTF-16 must fit in one


def extension(path: Path) -> str:
    """The extension that names the format, in lower case: `.jsonl` for `news.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
    except FileNotFoundError:
        raise FileError(path, "no such file. Check the name and the folder.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(path, f"cannot be read ({getattr(error, 'strerror', None) or error}).") from None


def read_bytes(path: Path) -> bytes:
    data = bytearray()
    with _opened(path) as file:
        while part := file.read(PART):
            data += part
            if len(data) > LARGEST_FILE:
                raise FileError(path, f"is larger than {LARGEST_FILE >> 20} MiB. Split it.")
    return bytes(data)


def _decode(data: bytes, path: Path) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text or text.startswith("%PDF-"):
        raise FileError(path, "is not a text file. Save its text as UTF-8.")
    return text


def read_text(path: Path) -> str:
    """A file's text, from UTF-8, UTF-16 with a byte-order mark or Windows-1252. Line ends stay as they are."""
    return _decode(read_bytes(path), path)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """A file's lines with their numbers, read part by part. Unlike in `str.splitlines`, only CR and LF end a line."""
    number, last = 1, ""
    with _opened(path) as file:
        while part := file.read(PART):
            if len(rest := file.readline(LONGEST_LINE)) == LONGEST_LINE:
                raise FileError(path, f"has a line of more than {LONGEST_LINE >> 20} MiB. Split it.")
            *lines, last = _decode(part + rest, path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
            yield from enumerate(lines, number)
            number += len(lines)
    yield number, last


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds, and is removed if it does not."""
    try:
        if path.is_char_device() or path.is_fifo():
            yield path
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".discsemi-") as folder:
            scratch = Path(folder) / path.name
            yield scratch
            if target.is_file():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror or error}).") from None
