"""Reading users' files as text, and writing outputs whole or not at all."""

import codecs
import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from . import limits
from .errors import FileError

STDIN = Path("-")
PART = 1 << 20  # bytes that are read at once


def extension(path: Path) -> str:
    """The extension that names the format, in lower case: `.jsonl` for `news.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class _Unpacking(gzip.GzipFile):
    fileobj: Any

    def read1(self, size: int = -1) -> bytes:
        if self.tell() > limits.unpacked(self.fileobj.tell()):
            raise OSError(f"it unpacks to more than {limits.PACKING} times its size. If that is right, unpack it first")
        return super().read1(size)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with _Unpacking(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
    except FileNotFoundError:
        raise FileError(path, "no such file. Check the name and the folder.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(path, f"cannot be read ({getattr(error, 'strerror', None) or error}).") from None


def _check_size(path: Path, size: int) -> None:
    if size > limits.FILE:
        raise FileError(path, f"is larger than {limits.FILE >> 20} MiB. Split it.")


def read_bytes(path: Path) -> bytes:
    data = io.BytesIO()
    with _opened(path) as file:
        _check_size(path, 0 if path == STDIN else path.stat().st_size)
        while data.write(file.read1(PART)):
            _check_size(path, data.tell())
    return data.getvalue()


def _decode(data: bytes) -> str:
    return (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def _check_text(text: str, path: Path) -> str:
    if text.startswith("%PDF-"):
        raise FileError(path, "is a PDF, not a text file. Take its text out first, with pdftotext for example.")
    if "\0" in text:
        raise FileError(path, "is a binary file, not a text file. Save its text as UTF-8.")
    return text


def read_text(path: Path) -> str:
    """A file's text, from UTF-8, UTF-16 with a byte-order mark or Windows-1252. Line ends stay as they are."""
    return _check_text(_decode(read_bytes(path)), path)


def stream_lines(path: Path) -> Iterator[tuple[int, str | None]]:
    """A file's lines with their numbers, and None for one that is too long. Only CR and LF end a line.

    Lines are decoded one by one, so that a damaged one spoils no other. Latin-1 only carries their bytes that far.
    """
    with _opened(path) as file:
        wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        lines, number = io.TextIOWrapper(file, "utf-16" if wide else "latin-1", errors="replace"), 0
        while line := lines.readline(limits.LINE + 1):
            if (number := number + 1) == 1 and not line.startswith('{"'):
                _check_text(line[:PART], path)
            if len(line) <= limits.LINE:
                yield number, (line if wide or line.isascii() else _decode(line.encode("latin-1"))).removesuffix("\n")
                continue
            yield number, None
            while line and not line.endswith("\n"):
                line = lines.readline(PART)


def too_long(path: Path, number: int) -> FileError:
    return FileError(path, f"the line is longer than {limits.LINE >> 20} MiB. Split it.", number)


def read_lines(path: Path, *, streamed: bool = False) -> Iterator[tuple[int, str]]:
    """A file's lines with their numbers. Unless the caller has them `streamed` past, the limit on files holds."""
    _check_size(path, 0 if streamed or not path.is_file() else path.stat().st_size)
    total = 0
    for number, line in stream_lines(path):
        if line is None:
            raise too_long(path, number)
        _check_size(path, 0 if streamed else (total := total + len(line)))
        yield number, _check_text(line, path)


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
