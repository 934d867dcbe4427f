"""Tables of documents: a row each, with its text in one column. The other columns become its keys."""

from collections.abc import Iterator
from pathlib import Path

from ...analysis import guards
from ...analysis.rows import column_name
from ...errors import FileError, NoTextError, name_of
from ...files import extension
from ...plugins import Source
from ..json_text import Record
from ..losses import LEFT_OUT, left_out
from ..tables import findings, sheets, tidy
from ..tables.columns import column_names
from ..tables.grid import Sheet
from .jsonl.keys import LAYERS, free_key
from .omissions import listed


def sources(path: Path, text_column: str) -> Iterator[Source] | None:
    """None for a table of pairs or of findings."""
    wanted = column_name(text_column)

    def has_texts(cells: list[str]) -> bool:
        return wanted in map(column_name, cells) or "arg1" in column_names(cells)

    tables = sheets.read_tables(path, lambda cells: has_texts(cells) or "label" in map(column_name, cells))
    of_texts = [table for table in tables if has_texts(table.lines[0][1])]
    has_documents = wanted != "text" or any(_has_text_column(table.lines[0][1]) for table in of_texts)
    if not has_documents and (of_texts or findings.among(path, tables)):
        return None
    visible = [table for table in of_texts if not table.is_hidden]
    if of_texts and not visible:
        raise NoTextError(path, "its texts are on a hidden worksheet. Unhide that, if they are to be read.")
    sheet = sheets.sole_table(path, visible)
    if sheet is None:
        found = ", ".join(tidy(cell)[:30] for cell in sheets.first_row(path)[:20])
        others = f" (there are {found})" if found else ""
        raise NoTextError(path, f"no column is called {text_column}{others}. Name the texts' one with --text-column.")
    header_line, header = sheet.lines[0]
    names = [column_name(cell) for cell in header]
    if wanted not in names:
        return None
    if names.count(wanted) > 1:
        raise FileError(path, f"two columns are called {text_column}. Rename one.", header_line)
    return _documents(path, sheet, names.index(wanted), hidden_sheets=len(of_texts) - len(visible))


def _has_text_column(header: list[str]) -> bool:
    """In a table of pairs or a written one, a column of that name is only the user's own."""
    names = set(map(column_name, header))
    return "text" in names and names.isdisjoint(("arg1", "headrole"))


def _documents(path: Path, sheet: Sheet, text_at: int, hidden_sheets: int) -> Iterator[Source]:
    (_, header), *lines = sheet.lines
    rows = [(line, cells) for line, cells in lines if line not in sheet.hidden_rows]
    is_workbook = extension(path) == ".xlsx"
    keys = _keys([*header, *[""] * max((len(cells) - len(header) for _, cells in rows), default=0)], text_at)
    hidden = {at for at, key in enumerate(keys) if at in sheet.hidden_columns and key not in ("id", "text")}
    left_out("hidden worksheets", hidden_sheets)
    left_out("hidden rows", len(lines) - len(rows))
    left_out("hidden columns", len(hidden))
    for omission in (omission for omissions in sheet.left_out.values() for omission in omissions):
        left_out(omission.reason)
    for line, cells in rows:
        if list(map(column_name, cells)) == list(map(column_name, header)):  # tables that were pasted together
            continue
        overflows = any(cell.strip() for cell in cells[len(header) :])
        if not is_workbook and (overflows or len(cells) <= text_at):
            advice = "Put its text in quotation marks." if overflows else "It has no text."
            problem = f"the header has {len(header)} columns, but this row has {len(cells)}. {advice}"
            yield Source(path, line, FileError(path, problem, line))
            continue
        values = cells if is_workbook else [guards.unguarded(cell) for cell in cells]
        record: Record = {}
        for at, key in enumerate(keys):
            value = values[at] if at < len(values) else ""
            if at not in hidden and (value or (at < len(header) and header[at].strip())):
                record[key] = value
        record["id"] = record.get("id") or f"{name_of(Path(path.name))}:{line}"
        if line in sheet.left_out:
            record[LEFT_OUT] = listed(sheet.left_out[line])
        yield Source(path, line, record)


def _keys(header: list[str], text_at: int) -> list[str]:
    """A key for each column, none of them twice or with a meaning that the column does not have."""
    taken: Record = dict.fromkeys(("text", *LAYERS))
    keys = []
    for at, cell in enumerate(header):
        name = "id" if column_name(cell) == "id" else tidy(cell) or f"column {at + 1}"
        keys.append("text" if at == text_at else free_key(name, taken))
        taken[keys[-1]] = None
    return keys
