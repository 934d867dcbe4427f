"""Counts as a table. A workbook adds a chart and, for groups, the findings that `train` learns from."""

import json
from collections.abc import Iterator
from pathlib import Path

from xlsxwriter.chart import Chart

from ...analysis.counts import Counts, Part
from ...analysis.mentions import Mention
from ...analysis.rows import SPANS, Row, finding_row, role_column
from ...doc.rows import NONE
from ...files import extension
from .grid import storable
from .new_workbooks import NewWorkbook, new_workbook, plain
from .sheets import write_sheet

CHARTS = 20  # parts that get one
BAR, FRAME, ROW = 28, 120, 20  # pixels


def write_counts(counts: Counts, path: Path) -> None:
    cells = [list(row.values()) for row in counts.rows()]
    if extension(path) != ".xlsx":
        write_sheet(path, counts.columns, cells)
        return
    with new_workbook(path) as workbook:
        workbook.add_table("counts", counts.columns, cells, shares=("share", "low", "high"))
        _add_charts(workbook, counts)
        if counts.grouped:
            roles = dict.fromkeys(role_column(role) for mention in counts.grouped for role in reversed(mention.roles))
            offsets = [role + SPANS for role in roles]
            columns = ["doc", "group", "label", "score", *roles, "context", *offsets, "head_role"]
            workbook.add_table("findings", columns, ([row.get(name) for name in columns] for row in _findings(counts)))


def _findings(counts: Counts) -> Iterator[Row]:
    """Group by group. A label is left empty, since the group's is on the first worksheet."""
    ranks = {count.label: rank for rank, count in enumerate(counts.parts[0].counts)}
    for mention in sorted(counts.grouped, key=lambda mention: ranks.get(mention.label, len(ranks))):
        names = {"label": NONE} if mention.label == NONE else {"group": mention.label, "label": None}
        yield finding_row(mention.finding()) | {"doc": mention.document} | _offsets(mention) | names


def _offsets(mention: Mention) -> Row:
    return {role_column(role) + SPANS: json.dumps(spans) for role, spans in mention.roles.items()}


def _add_charts(workbook: NewWorkbook, counts: Counts) -> None:
    """Each chart stands beside its figures, since LibreOffice draws only those error bars that it finds in cells."""
    sheet, top = workbook.book.add_worksheet("chart"), 0
    sheet.set_column(0, 0, 45)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for part in [part for part in counts.parts if part.counts][:CHARTS]:
        sheet.write_row(
            top, 0, ["bar", "share", "below", "above"] if part.checked else ["bar", "found"], workbook.title
        )
        for row, (label, found, share, low, high, _) in enumerate(part.charted, top + 1):
            sheet.write_string(row, 0, plain(label))
            if share is None or low is None or high is None:
                sheet.write_number(row, 1, found)
            else:
                sheet.write_row(row, 1, [share, share - low, high - share], workbook.share)
        height = FRAME + BAR * len(part.charted)
        chart = _chart(workbook, counts, part, top)
        chart.set_size({"width": 820, "height": height})
        sheet.insert_chart(top, 5, chart, {"description": "The figures beside it, as ranked bars"})
        top += height // ROW + 2


def _chart(workbook: NewWorkbook, counts: Counts, part: Part, top: int) -> Chart:
    def cells(column: str) -> str:
        return f"=chart!${column}${top + 2}:${column}${top + 1 + len(part.charted)}"

    series = {"categories": cells("A"), "values": cells("B"), "gap": 45, "fill": {"color": "#8fb4e3"}}
    heading = f"Found by the model in {part.documents:,} documents, unchecked"
    title = counts.title(part).replace("!", "!\N{WORD JOINER}")  # XlsxWriter takes "Site!A1" for a formula
    step, steps = counts.axis
    scale = {"min": 0, "num_format": "0", "major_gridlines": {"visible": True, "line": {"color": "#d8dee4"}}}
    if part.checked:
        scale |= {"max": step * steps, "major_unit": step, "num_format": "0%"}
        series["y_error_bars"] = {"type": "custom", "minus_values": cells("C"), "plus_values": cells("D")}
        heading = f"Share of {part.documents:,} documents with its 95% interval, from {part.checked:,} checked"
    chart = workbook.book.add_chart({"type": "bar"})
    chart.add_series(series)
    chart.set_title({"name": storable(heading + f"\n{title}" * bool(title)), "name_font": {"size": 12}})
    chart.set_legend({"none": True})
    chart.set_y_axis({"reverse": True, "interval_unit": 1})
    chart.set_x_axis(scale)
    return chart
