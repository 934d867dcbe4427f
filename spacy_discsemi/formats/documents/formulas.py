"""The parts of a formula on one line, with the brackets that their place on the page stood for."""

import re
from collections.abc import Iterable

from .raised import subscript, superscript
from .runs import APART, spaced

_ONE_TERM = re.compile(r"(?:\d+(?:[.,]\d+)?|[^\W\d_]|\([^()]*\)|\[[^][]*\])[⁰¹²³⁴-⁹₀-₉]*")


def fraction(above: str, below: str) -> str:
    """It is set apart, so that one and a half is not `11/2`."""
    return f"{APART}{_term(above)}/{_term(below)}{APART}"


def root(base: str, degree: str = "") -> str:
    return f"{APART}{superscript(spaced(degree))}√{_term(base)}{APART}"


def scripted(base: str, below: str = "", above: str = "") -> str:
    closed = _term(base) if "/" in base else base
    return closed + subscript(spaced(below)) + superscript(spaced(above))


def matrix(rows: Iterable[Iterable[str]]) -> str:
    return "; ".join(", ".join(cells) for cells in rows)


def _term(text: str) -> str:
    text = spaced(text).strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
