"""Which clause numbers and list markers can come next."""

import re
from dataclasses import dataclass, field

from ..markdown import DEEPEST, numeral

BULLETS = "•◦▪▫■□●○‣⁃∙·►▶➤➢❖◆\ufffd"
NUMBER = r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})\)|(?:\d{1,3}|[a-z]|[ivx]{1,5})\.|\d{1,2}(?:\.\d{1,2})+\.?"
MARKER = rf"{NUMBER}|[A-Z]\.|[IVX]{{1,5}}\.|[-–*o☐☑☒{BULLETS}]"

_OPENING = re.compile(r"(?:(?:Section|SECTION|Article|ARTICLE) )?(\(?)(\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]{1,5})([.)]?)\s")
_NEXT_NUMERALS = [
    {numeral(number, style): numeral(number + 1, style) for number in range(1, 40 if style in "iI" else 26)}
    for style in "aAiI"
]
_REFERENCE = re.compile(
    r"""(?: \b(?:sub-?)? (?:section|clause|paragraph|article|exhibit|schedule|annex|appendix|item|rule)s?
    | \b(?:(?-i:No|Art)|sec|para|cl)s?\. | § ) \n [\d(]
    | \d\.\d{1,2} (?:,|,?\ (?:and|or|to|through)) \n \d
    | \((?:\d\d?|[a-z]|[ivx]+)\) (?:,|,?\ (?:and|or|to|through)) \n \(""",
    re.IGNORECASE | re.VERBOSE,
)


def is_wrapped_reference(line: str, following: str) -> bool:
    """Whether a line breaks off before a clause's number, as in "under Section" or "Sections 5.1 and"."""
    return bool(_REFERENCE.search(f"{line[-30:]}\n{following[:1]}"))


@dataclass
class Numbering:
    """Follows the markers with which paragraphs open."""

    levels: list[set[str]] = field(default_factory=list)  # for each open one, the markers that would go on with it

    def expects(self, line: str) -> bool:
        marker = _marker(line)
        return any(marker in level for level in self.levels)

    def add(self, line: str) -> None:
        if marker := _marker(line):
            continued = [depth for depth, level in enumerate(self.levels) if marker in level]
            outer = self.levels[: continued[-1]] if continued else self.levels[-DEEPEST:]
            self.levels = [*outer, _successors(marker)]


def _marker(line: str) -> str:
    """In one spelling: "(b)" for "b)" too, and "2.1" for "Section 2.01."."""
    found = _OPENING.match(line)
    if not found or not (found[3] or "." in found[2] or found.start(1)):
        return ""
    name = re.sub(r"\b0+(?=\d)", "", found[2])
    if name.isalpha() and not any(name in following for following in _NEXT_NUMERALS):
        return ""
    return f"({name})" if found[3] == ")" else name


def _successors(marker: str) -> set[str]:
    name = marker.strip("()")
    if name.isalpha():
        names = {following[name] for following in _NEXT_NUMERALS if name in following}
    else:
        parts = name.split(".")
        names = {".".join([*parts[:i], str(int(part) + 1)]) for i, part in enumerate(parts)}
        names |= {f"{other}.1" for other in (name, *names)}
    return {marker.replace(name, other) for other in names}
