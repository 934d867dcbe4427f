"""Tables of figures, for the terminal."""

from rich.table import Table


def table(*columns: str) -> Table:
    """A plain table: a column of names, then columns of figures."""
    plain = Table(box=None, header_style="bold", pad_edge=False)
    for i, column in enumerate(columns):
        plain.add_column(column, justify="right" if i else "left")
    return plain


def percent(value: float | None) -> str:
    return "–" if value is None else f"{100 * value:.1f}"
