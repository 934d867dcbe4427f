"""A table's cells as text, whatever the kind of file."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from ..documents.omissions import Omission

MOST_ROWS, LONGEST_CELL = 1_048_576, 32_767  # that a workbook can hold

Line = tuple[int, list[str]]  # a row's number as an editor shows it, and its cells
Place = tuple[int, int]  # a row's number, and a column's index from 0

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Sheet(NamedTuple):
    lines: list[Line]
    where: str  # the separator, or the name of the worksheet
    uneven: frozenset[int] = frozenset()  # the rows in which only some separators have a space after them
    fixed: frozenset[Place] = frozenset()  # formulas, merged and struck cells, which are not to be filled in
    unsaved: frozenset[Place] = frozenset()  # formulas without a saved value
    is_hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    left_out: Mapping[int, list[Omission]] = MappingProxyType({})  # of the cells of each row


def storable(text: str) -> str:
    """With a stand-in for each character that a workbook cannot hold."""
    return _ILLEGAL.sub("\ufffd", text)
