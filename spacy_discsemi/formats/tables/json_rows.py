"""JSON Lines as a table: an object a row."""

import json
import math
from pathlib import Path

from ...analysis.rows import column_name
from ...errors import FileError
from ...files import read_lines
from .grid import Sheet


def first_keys(path: Path) -> list[str]:
    records = (_record(path, number, line) for number, line in read_lines(path, streamed=True) if line.strip())
    return list(next(records, {}))


def read_json_rows(path: Path) -> Sheet:
    titles: dict[str, str] = {}  # the first spelling of each key
    rows = []
    for number, line in read_lines(path):
        if line.strip():
            record = _record(path, number, line)
            titles |= {column_name(key): key for key in record if column_name(key) not in titles}
            rows.append((number, {column_name(key): cell for key, cell in record.items()}))
    lines = [(number, [row.get(name, "") for name in titles]) for number, row in rows]
    return Sheet([(0, list(titles.values())), *lines], ",")  # the header is in no line


def _record(path: Path, number: int, line: str) -> dict[str, str]:
    try:
        cells = {key: _cell(value) for key, value in json.loads(line).items()}
        json.dumps(cells, ensure_ascii=False).encode()
    except RecursionError:
        raise FileError(path, "the JSON is nested too deeply.", number) from None
    except (ValueError, AttributeError):
        raise FileError(path, "each line must be one whole JSON object.", number) from None
    return cells


def _cell(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    return "; ".join(str(item) for item in items if not is_missing(item))


def is_missing(value: object) -> bool:
    """A data frame has NaN where a cell is empty."""
    return value is None or (isinstance(value, float) and math.isnan(value))
