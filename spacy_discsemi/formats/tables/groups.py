"""A workbook of groups, read as a scheme: each finding gets the label that a person gave its group."""

from collections.abc import Sequence
from pathlib import Path

from ...analysis.rows import column_name
from ...errors import FileError
from .grid import Line, Sheet
from .labels import tidy


def with_group_labels(path: Path, tables: Sequence[Sheet]) -> Sequence[Sheet]:
    """The tables as they are, unless they are those of `count --by`. A finding's own label goes before its group's."""
    of_groups = [table for table in tables if {"group", "label", "found"} <= set(_names(table))]
    if not of_groups:
        return tables
    of_findings = [table for table in tables if {"group", "label", "context"} <= set(_names(table))]
    if not of_findings:
        raise FileError(path, "has groups without their findings. Keep the whole .xlsx that `count --by` writes.")
    labels = _labels(path, of_groups[0])
    return [table._replace(lines=_labelled(table, labels)) for table in of_findings]


def _names(table: Sheet) -> list[str]:
    return [column_name(cell) for cell in table.lines[0][1]]


def _cell(cells: Sequence[str], column: int) -> str:
    return tidy(cells[column]) if column < len(cells) else ""


def _labels(path: Path, table: Sheet) -> dict[str, str]:
    """Counts that are split have a group in several rows, and one of those is enough to rename it."""
    group_at, label_at = map(_names(table).index, ("group", "label"))
    labels: dict[str, str] = {}
    for line, cells in table.lines[1:]:
        group, label = _cell(cells, group_at).lower(), _cell(cells, label_at).lower()
        if labels.get(group, group) == group:
            labels[group] = label
        elif group and label not in (group, labels[group]):
            raise FileError(path, f"the group {group!r} is called both {labels[group]!r} and {label!r}.", line)
    return labels | {"": ""}


def _labelled(table: Sheet, labels: dict[str, str]) -> list[Line]:
    """Without the column of groups, which would keep the findings of one context apart."""
    group_at, label_at = map(_names(table).index, ("group", "label"))
    lines = []
    for line, cells in table.lines:
        filled = cells + [""] * (max(group_at, label_at) + 1 - len(cells))
        filled[label_at] = _cell(cells, label_at) or labels.get(_cell(cells, group_at).lower(), "")
        lines.append((line, filled[:group_at] + filled[group_at + 1 :]))
    return lines
