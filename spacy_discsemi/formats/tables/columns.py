"""Finding a table's columns by their names."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from ...analysis.rows import column_name

_STEMS = "arg argument sentence sent text unit edu clause segment".split()
_ARGUMENTS = [(stem + first, stem + second) for stem in _STEMS for first, second in ("12", "ab")]
_SECOND = re.compile(rf"(?:{'|'.join(_STEMS)}|span)(?:2|b|two|ii)(?:te?xt)?|(?:second|2nd)(?:{'|'.join(_STEMS)})")


def column_names(header: Sequence[str]) -> list[str]:
    """The names in one spelling. `argument 1` is `arg1`, and without that so is `sentence1` beside `sentence2`."""
    names = [column_name(cell) for cell in header]
    renamed = {f"argument{n}": f"arg{n}" for n in "12" if f"arg{n}" not in names}
    names = [renamed.get(name, name) for name in names]
    for first, second in _ARGUMENTS:
        if first in names and second in names and "arg1" not in names and "arg2" not in names:
            names = [{first: "arg1", second: "arg2"}.get(name, name) for name in names]
    return names


def is_header(cells: Sequence[str]) -> bool:
    return "arg1" in column_names(cells)


def misnamed_arg2(names: Sequence[str]) -> int | None:
    """In a table without `arg2`, the column that seems meant for it."""
    for column, name in enumerate(() if "arg2" in names else names):
        mistyped = name.endswith("2") and get_close_matches(name, ["arg2", "argument2"], cutoff=0.7)
        if mistyped or _SECOND.fullmatch(name):
            return column
    return None
