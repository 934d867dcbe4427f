"""Tables of findings and relations. A workbook has a sheet for each scheme, and CSV one table for all."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from ...analysis.rows import Cell, DocRows, Header, Table, doc_rows, own_cells
from ...doc import annotations as ann
from ...files import extension
from ..documents.jsonl.keys import extra_keys
from ..losses import LEFT_OUT, left_out, left_out_extras
from . import sheets
from .grid import LONGEST_CELL
from .new_workbooks import new_workbook


def prepare(doc: Doc) -> DocRows:
    keys = extra_keys(doc)
    cells = own_cells(keys)
    left_out("documents' whole texts and lists of EDUs", ann.stored(doc)["findings"] is None)
    left_out("documents' other JSONL keys", bool(keys.keys() - cells.keys() - {LEFT_OUT}))
    left_out_extras(doc, columns=True)
    return doc_rows(doc, ann.doc_id(doc), cells)


def assemble(parts: Iterable[DocRows], path: Path) -> None:
    """The rows wait on disk until the columns are known."""
    is_workbook, header, count = extension(path) == ".xlsx", Header(), 0
    with tempfile.TemporaryFile() as spool:
        for part in map(_fitting, parts) if is_workbook else parts:
            header.add(part)
            pickle.dump(part, spool)
            count += 1

        def rows(table: Table) -> Iterator[list[Cell]]:
            spool.seek(0)
            return (list(row.values()) for _ in range(count) for row in table.rows(pickle.load(spool)))

        single = header.single_table()
        if not is_workbook:
            sheets.write_sheet(path, single.columns, rows(single))
            return
        with new_workbook(path) as workbook:
            for name, table in (header.tables_by_scheme() or {"relations": single}).items():
                workbook.add_table(name, table.columns, rows(table))


def _fitting(part: DocRows) -> DocRows:
    """Without what is too long for a workbook's cell."""
    own = {key: cell for key, cell in part["own"].items() if _fits(cell)}
    relations = [row for row in part["relations"] if _fits(row["arg1"]) and _fits(row["arg2"])]
    left_out("documents' other JSONL keys", len(own) < len(part["own"]))
    if too_long := len(part["relations"]) - len(relations):
        left_out(f"relations too long for a cell ({part['relations'][0]['doc']})", too_long)
    return part | {"own": own, "relations": relations}


def _fits(cell: Cell) -> bool:
    return not isinstance(cell, str) or len(cell) < LONGEST_CELL
