"""Reading CSV and TSV, from spreadsheets and as people type them."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

from ... import limits
from ...errors import FileError
from ...files import extension, read_text
from .grid import Line, Sheet

_QUOTED = re.compile(r' *"[^"]*"')


def read_separated(path: Path, is_header: Callable[[list[str]], bool], last_header: int) -> list[Sheet]:
    """The file's rows under the first separator that gives a header among its top lines, if one does."""
    text = read_text(path)
    filled = [line for line in re.split(r"[\r\n]+", text[:100_000]) if line.strip(",;\t ")]
    top = [line[:10_000] for line in filled[:last_header]]
    for separator in "\t,;|" if extension(path) == ".tsv" else ",;\t|":
        if any(is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in top):
            return [_parse(path, io.StringIO(text, newline="").readlines(), separator)]
    return []


def _parse(path: Path, source: list[str], separator: str) -> Sheet:
    """Tab-separated files are often written without quoting, so there a quotation mark may be plain text."""
    try:
        lines = _quoted_lines(path, source, separator)
    except FileError:
        if separator != "\t":
            raise
        return _unquoted(source)
    if separator == "\t" and _swallows_tabs(lines):
        return _unquoted(source)
    uneven = set()
    ends = [number for number, _ in lines[1:]] + [len(source) + 1]
    for (number, cells), end in zip(lines, ends, strict=True):
        typed = source[number - 1 : end - 1]
        if len(typed) > 1 and _joins_rows(cells, typed, separator):
            problem = f"a quotation mark opens here and closes in line {end - 1}, which makes one row of several. "
            raise FileError(path, problem + "Remove it, or put the cell in quotation marks and double its own.", number)
        if separator != "\t" and _is_uneven("".join(typed), separator):
            uneven.add(number)
    return Sheet(lines, separator, frozenset(uneven))


def _quoted_lines(path: Path, source: list[str], separator: str) -> list[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[Line] = []
    number = 1
    try:
        for cells in reader:
            lines.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quotation mark is unbalanced or a cell is too long ({error}). Inside a quoted cell, double it."
        raise FileError(path, problem, number) from None
    return lines


def _unquoted(source: list[str]) -> Sheet:
    return Sheet([(number, line.rstrip("\r\n").split("\t")) for number, line in enumerate(source, 1)], "\t")


def _swallows_tabs(lines: list[Line]) -> bool:
    """Whether tabs ended up inside cells, and left rows of different lengths."""
    widths = {len(cells) for _, cells in lines if len(cells) > 1}
    return len(widths) > 1 and any("\t" in cell.strip() for _, cells in lines for cell in cells)


def _joins_rows(cells: list[str], typed: list[str], separator: str) -> bool:
    """Whether each line of a record would be a row by itself, and one quoted cell holds a row's separators."""
    # In prose a comma has a space after it, or stands inside a number.
    between_cells = re.compile("\t" if separator == "\t" else rf"{re.escape(separator)}(?! |\d{{3}}\b)")
    needed = max(len(cells) - 1, 1)
    if any(len(between_cells.findall(line)) < needed for line in typed if line.strip()):
        return False
    broken = [cell for cell in cells if re.search("[\r\n]", cell) and '"' not in cell]
    return any(len(between_cells.findall(re.sub(r",(?=[\r\n])", "", cell))) >= needed for cell in broken)


def _is_uneven(typed: str, separator: str) -> bool:
    later_cells = _QUOTED.sub("", typed).split(separator)[1:]
    spaced = {cell.startswith(" ") for cell in later_cells if cell.strip()}
    return len(spaced) > 1
