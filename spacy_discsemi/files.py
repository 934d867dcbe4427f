"""Reading users' files as text, and writing outputs whole or not at all."""

import codecs
import gzip
import io
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import webencodings
from bs4 import UnicodeDammit

from . import limits
from .errors import DiscsemiError, FileError, name_of

STDIN = Path("-")
PART = 1 << 20  # bytes that are read at once

ENCODING: ContextVar[str] = ContextVar("encoding", default="utf-8")  # of the text files that are not Unicode
_PROTECTED: ContextVar[frozenset[Path]] = ContextVar("protected", default=frozenset())
# Bytes that stand for the same letters and marks in any Western European text, but not three letters in a row.
# The others are letters further east, as in Noč, že and był, so they count only where the West has them.
_WESTERN = re.compile(
    rb"""(?: [\x00-\x7f\x80\x84\x85\x91-\x97\x99\xa0\xa7\xa9\xab\xad\xae\xb0\xb1\xb5\xb7\xbb\xd7]
    | [\xc4\xc9\xd6\xdc\xdf-\xe2\xe4\xe7\xe9-\xeb\xed-\xef\xf1\xf3\xf4\xf6\xfa\xfc] (?![\xc0-\xff]{2})
    | (?<=[\w\xe9]) \xe8 (?=s\b|(?:[b-df-hl-np-tv-z]{1,2}|[gq]u)e)  # e grave: tres, mere
    | (?<![\w\xc0-\xff]) \xe8 (?=\ )  # the Italian word
    | (?:(?<=aff)|(?<=[Cc]io)) \xe8 | (?:(?<=\b[Oo])|(?<=\b[Pp]i)) \xf9  # caffe, cioe; ou, piu
    | (?:(?<=o)|(?<=\bd)) \xfb (?=t|\W)  # u circumflex: gout, du
    | (?<![\w\xc0-\xff]) (?: \xa1(?=[A-Za-z\xc9]) | \xbf(?=[A-Z\xc9]|qu|c[u\xf3]|d\xf3n|por|no\b|verdad) )  # Spanish
    | \xa3(?=\d) | (?<![A-Za-z\xc0-\xff]) [\xa3\xbc-\xbe] (?![A-Za-z\xc0-\xff])  # pounds and fractions
    | (?:(?<=\d)|(?<=[\W\d]m)|(?<=[cdkm]m)|(?<=ft)) [\xb2\xb3] (?![A-Za-z\xc0-\xff])  # squares and cubes
    )*+""",
    re.VERBOSE,
)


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


def codec_of(encoding: str) -> str:
    """Python's name for an encoding, which may be given by one of the web's labels, such as windows-874."""
    try:
        b"a".decode(encoding, "ignore")
    except (LookupError, ValueError):
        if (known := webencodings.lookup(encoding)) and known.name not in ("replacement", "x-user-defined"):
            return known.codec_info.name
        raise DiscsemiError(f"There is no encoding {encoding!r}. Give a name such as windows-1252.") from None
    return codecs.lookup(encoding).name


@contextmanager
def encoded_as(encoding: str) -> Iterator[None]:
    """Read text files that are not Unicode in this encoding, such as "windows-1252"."""
    token = ENCODING.set(codec_of(encoding))
    try:
        yield
    finally:
        ENCODING.reset(token)


def _decode(data: bytes, path: Path, line: int = 1) -> str:
    """The text of bytes that begin at that line. Windows-1252 is assumed only where nothing else is likely."""
    if not data:
        return ""
    is_western = ENCODING.get() == "utf-8" and _WESTERN.fullmatch(data) and data.decode("utf-8", "ignore").isascii()
    encodings = ["utf-8", "windows-1252" if is_western else ENCODING.get()]
    decoded = UnicodeDammit(data, user_encodings=encodings)
    stated = (*encodings, decoded.detector.sniffed_encoding, decoded.detector.declared_encoding)
    if decoded.original_encoding not in stated or decoded.contains_replacement_characters:
        raise _undecodable(data, path, line)
    return decoded.unicode_markup or ""


def _undecodable(data: bytes, path: Path, line: int) -> FileError:
    text = _check_text(data.decode(ENCODING.get(), "surrogateescape"), path)
    before = re.split("[\udc80-\udcff]", text, maxsplit=1)[0]
    lines = re.split(r"\r\n?|\n", before)
    problem = (
        f"a byte after {lines[-1][-20:]!r} is not {ENCODING.get().upper()}. Mend it or save the file as UTF-8. "
        "If the whole file has another encoding, name it, as in --encoding windows-1252."
    )
    return FileError(path, problem, line + len(lines) - 1)


def _check_text(text: str, path: Path) -> str:
    if text.startswith("%PDF-"):
        raise FileError(path, "is a PDF, not a text file. Give it a name that ends in .pdf.")
    if "\0" in text:
        raise FileError(path, "is a binary file, not a text file. Save its text as UTF-8.")
    return text


def read_text(path: Path) -> str:
    """A file's text, from UTF-8, UTF-16 with a byte-order mark, plain Windows-1252 or the `ENCODING`."""
    return decode_text(read_bytes(path), path)


def decode_text(data: bytes, path: Path) -> str:
    return _check_text(_decode(data, path), path)


def stream_lines(path: Path) -> Iterator[tuple[int, str | FileError]]:
    """A file's lines with their numbers, or why a line cannot be read. Only CR and LF end a line.

    Lines are decoded one by one, so that a damaged one spoils no other. Latin-1 only carries their bytes that far.
    """
    with _opened(path) as file:
        wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        lines, number = io.TextIOWrapper(file, "utf-16" if wide else "latin-1", errors="replace"), 0
        while line := lines.readline(limits.LINE + 1):
            if (number := number + 1) == 1 and not line.startswith('{"'):
                _check_text(line[:PART], path)
            if len(line) <= limits.LINE:
                line = line.removesuffix("\n")
                yield number, line if wide or line.isascii() else _decode_line(line, path, number)
                continue
            yield number, FileError(path, f"the line is longer than {limits.LINE >> 20} MiB. Split it.", number)
            while line and not line.endswith("\n"):
                line = lines.readline(PART)


def _decode_line(line: str, path: Path, number: int) -> str | FileError:
    try:
        return _decode(line.encode("latin-1"), path, number)
    except FileError as error:
        return error


def read_lines(path: Path, *, streamed: bool = False) -> Iterator[tuple[int, str]]:
    """A file's lines with their numbers. With `streamed`, for a caller that keeps none, the file may have any size."""
    _check_size(path, 0 if streamed or not path.is_file() else path.stat().st_size)
    total = 0
    for number, line in stream_lines(path):
        if isinstance(line, FileError):
            raise line
        _check_size(path, 0 if streamed else (total := total + len(line)))
        yield number, _check_text(line, path)


def has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def protect(path: Path) -> None:
    """From now on, keep `replacing` from overwriting anything that appears at this path."""
    _PROTECTED.set(_PROTECTED.get() | {path.resolve()})


@contextmanager
def replacing(path: Path, make_room: Callable[[Path], None] = lambda scratch: None) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds, and is removed if it does not.

    `make_room` runs last, once it is certain that the path may be replaced.
    """
    try:
        if path.is_char_device() or path.is_fifo():
            yield path
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".discsemi-") as folder:
            scratch = Path(folder) / path.name
            yield scratch
            if target in _PROTECTED.get() and has_content(target):
                kept = name_of(_set_aside(scratch, target))
                raise FileError(path, f"appeared during the run, so it is left as it is. The result is in {kept}.")
            make_room(scratch)
            _move(scratch, target)
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror or error}).") from None


def _set_aside(scratch: Path, target: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=target.parent, prefix=f"{target.stem}-new-"))
    for file in scratch.parent.iterdir():
        file.replace(folder / file.name)
    return folder / scratch.name


def _move(scratch: Path, target: Path) -> None:
    if target.is_dir():
        target.rmdir()  # only if it is empty, and Windows renames nothing onto a folder
    elif target.is_file() and scratch.is_dir():
        target.unlink()
    elif target.is_file():
        scratch.chmod(target.stat().st_mode)
    scratch.replace(target)
