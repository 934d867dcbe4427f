"""Parsing JSON, with errors that name the place."""

import json
from pathlib import Path
from typing import Any

from ..errors import FileError


def parse_json(source: str, path: Path, line: int | None = None, *, advice: str = "", strict: bool = True) -> Any:
    """The value of a file, or of that line of it. Unless `strict`, strings may hold line breaks."""
    try:
        value = json.loads(source, strict=strict)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        problem = f"not JSON ({error.msg.removesuffix(' at')}, column {error.colno}). {advice}"
        raise FileError(path, problem.strip(), line or error.lineno) from None
    except (RecursionError, ValueError):
        raise FileError(path, "the JSON is nested too deeply or has a broken character or number.", line) from None
    return value
