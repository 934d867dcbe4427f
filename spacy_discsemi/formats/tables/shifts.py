"""Finding a CSV row that an unquoted separator has shifted, though it has no more cells than the header."""

from collections import Counter
from collections.abc import Collection

from .labels import read_labels

_CLAUSE_ENDS = tuple(".!?…。！？")


def shifted_row(rows: dict[int, list[str]], label_column: int, uneven: Collection[int]) -> int | None:
    """The first row that shows two signs of a shift. Any one of them also occurs in sound rows.

    In the `uneven` rows, only some separators have a space after them.
    """
    labels = {number: _labels(cells, label_column) for number, cells in rows.items()}
    counts = Counter(label for row_labels in labels.values() for label in row_labels)
    usual = {label for label, count in counts.items() if count > 1}
    most_words = max((len(label.split()) for label in usual), default=2)
    like_clauses = {label for label in counts if label.endswith(_CLAUSE_ENDS)}
    punctuated = not usual.isdisjoint(like_clauses) or 2 * len(like_clauses) > len(counts)  # the user's own style
    even_widths = [_width(cells) for number, cells in rows.items() if number not in uneven]
    widest = max(label_column + 1, *even_widths) if even_widths else None
    filled_next = sum(bool(_labels(cells, label_column + 1)) for cells in rows.values())
    for number, cells in rows.items():
        rare = [label for label in labels[number] if label not in usual]
        next_is_label = not usual.isdisjoint(_labels(cells, label_column + 1))
        signs = (
            number in uneven,
            number in uneven and widest is not None and _width(cells) > widest,
            any(len(label.split()) > most_words for label in rare),
            not like_clauses.isdisjoint(rare) and not punctuated,
            bool(rare) and next_is_label and 2 * filled_next < len(rows),  # a column of hints is full of labels
        )
        if sum(signs) > 1:
            return number
    return None


def _labels(cells: list[str], column: int) -> tuple[str, ...]:
    return read_labels(cells[column].lower()) if column < len(cells) else ()


def _width(cells: list[str]) -> int:
    return max((column for column, cell in enumerate(cells, 1) if cell.strip()), default=0)
