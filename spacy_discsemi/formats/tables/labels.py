"""The labels that a cell means, as people, spreadsheets and data frames write them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from ...doc.roles import SCHEME_ROLES, TREE_SCHEMES

Labels = tuple[str, ...]

SPREADSHEET_ERROR = re.compile(
    r"#(?:N/[AD]|NV|NAME\?|NOM\?|DIV/0!|(?:VALUE|VALEUR|WERT|REF|BEZUG|NUM|ZAHL|NULL|SPILL|CALC|ERROR)!)|Err:\d{3}",
    re.IGNORECASE,
)

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))
_MISSING = re.compile(r"nan|<na>|n/?a|null|\?+|#{3,}", re.IGNORECASE)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_PRINTED_LIST = re.compile(rf"[\[{{](?P<bare>[^'\"\[\]{{}}]*)[\]}}]|[\[{{(](?:\s*(?:{_QUOTED})\s*+,?)+[\]}})]")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_LIST_MARK = re.compile(r"[,|，、]")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def scheme_named(typed: str) -> str:
    """A spreadsheet turns `rules` into `Rules` as one types. A scheme of one's own keeps its case."""
    name = tidy(typed)
    return name.lower() if name.lower() in (*TREE_SCHEMES, *SCHEME_ROLES, "custom") else name


def split_labels(cell: str) -> Labels:
    return tuple(sorted({tidy(label) for label in cell.split(";")} - {""}))


def read_labels(cell: str) -> Labels:
    """Like `split_labels`, but a list may also be printed as `['a', 'b']`, and the number 1 as `1.0`."""
    if printed := _PRINTED_LIST.fullmatch(tidy(cell)):
        quoted = [item[1:-1] for item in re.findall(_QUOTED, printed[0])]
        cell = ";".join(quoted or printed["bare"].split(","))
    return tuple(sorted({plain_number(label) for label in split_labels(cell)}))


def plain_number(label: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(label)
    return number[1] if number else label


def placeholder(labels: Labels) -> str | None:
    """The first of these that is no label, but what a program or a person writes where one is missing."""
    return next((label for label in labels if SPREADSHEET_ERROR.fullmatch(label) or _MISSING.fullmatch(label)), None)


def split_lists(rows: Sequence[Labels]) -> list[Labels]:
    """Each row's labels, with `a, b` as two if `a` or `b` is also used without the other. If not, it is one name."""
    lists = {frozenset(_parts(label)) for labels in rows for label in labels}
    seen: set[str] = set()
    apart: set[str] = set()
    for parts in lists:
        apart |= seen & parts
        seen |= parts
    return [split_known(labels, apart) for labels in rows]


def split_known(labels: Iterable[str], known: Collection[str]) -> Labels:
    """The labels, with `a, b` as two if either is known to be a label."""
    found = set()
    for label in labels:
        parts = _parts(label)
        found.update(parts if any(part in known for part in parts) else [label])
    return tuple(sorted(found))


def _parts(label: str) -> list[str]:
    if "(" in label:  # a comma in brackets is part of the name
        return [label]
    return [plain_number(part.strip()) for part in _LIST_MARK.split(label) if part.strip()]
