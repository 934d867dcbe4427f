"""Parsing JSON, with errors that name the place, and writing it with its numbers as they were."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..errors import FileError

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")  # JSON allows them, but terminals and line readers act on them
_SURROGATE = re.compile(r"\\u[dD]")

Record = dict[str, Any]  # a JSON object


def parse_json(source: str, path: Path, line: int | None = None, *, advice: str = "", strict: bool = True) -> Any:
    """The value of a file, or of that line of it. Unless `strict`, strings may hold line breaks."""
    try:
        value = from_json(source, strict=strict)
        if _SURROGATE.search(source):  # half of a pair cannot be written
            json.dumps(value, ensure_ascii=False, default=str).encode()
    except json.JSONDecodeError as error:
        problem = f"not JSON ({error.msg.removesuffix(' at')}, column {error.colno}). {advice}"
        raise FileError(path, problem.strip(), line or error.lineno) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise FileError(path, "the JSON is nested too deeply or has a broken character or number.", line) from None
    return value


def from_json(source: str, *, strict: bool = True) -> Any:
    """A number that a float would change, such as 1.10 or 1e400, is a `Decimal`."""
    return json.loads(source, strict=strict, parse_float=_number)


def _number(digits: str) -> float | Decimal:
    return float(digits) if repr(float(digits)) == digits else Decimal(digits)


def to_json(value: object) -> str:
    """The value on one line."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", _dump(value))


def _dump(value: object) -> str:
    if isinstance(value, Decimal):
        return str(value)
    try:
        return json.dumps(value, ensure_ascii=False)
    except TypeError:  # there is a Decimal inside
        if isinstance(value, dict):
            return "{" + ", ".join(f"{_dump(str(key))}: {_dump(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(_dump, value)) + "]"
        raise
