"""The words that a workbook's cell shows, whose parts may be struck out, raised or in a font of signs."""

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.utils.escape import unescape

from ..documents.omissions import STRUCK, Omission
from ..documents.runs import Run, joined
from ..documents.symbols import in_font

_SHIFTS = {"superscript": 1, "subscript": -1}


def cell_text(value: object, font: Font, place: str, left_out: list[Omission]) -> str:
    """`font` is the cell's, which holds for the parts that have none."""
    parts = value if isinstance(value, CellRichText) else [str(value)]
    runs = [_run(part.text, part.font) if isinstance(part, TextBlock) else _run(part, font) for part in parts]
    text = "".join(run.text for run in runs)
    return joined(runs, place, left_out) if any(run.shift or run.reason for run in runs) else text


def _run(text: str, font: Font | InlineFont) -> Run:
    name = font.rFont if isinstance(font, InlineFont) else font.name
    return Run(in_font(_unescaped(text), name or ""), _SHIFTS.get(font.vertAlign, 0), STRUCK if font.strike else "")


def _unescaped(text: str) -> str:
    """Excel spells a carriage return `_x000D_`. An emoji may be spelt as two such halves."""
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "_x" in text else text
