"""A finding as plain data. Counting millions cannot wait for a Doc, so one is made only for what is shown."""

from functools import cache
from typing import NamedTuple

from spacy.language import Language

from ..doc.context import CUT, GAP
from ..doc.findings import Finding
from ..doc.units import Ranges, Unit
from ..layout.tokenizing import blank

BEFORE, AFTER = 1000, 300  # characters that are kept around a finding, for its context
LONGEST = 160  # characters of a quotation


class Mention(NamedTuple):
    document: str
    scheme: str
    label: str
    score: float
    roles: dict[str, Ranges]  # offsets in the document, the head's first
    passage: str
    start: int = 0  # of the passage in the document
    is_checked: bool = False

    @property
    def extent(self) -> tuple[int, int]:
        pieces = [piece for spans in self.roles.values() for piece in spans]
        return min(pieces)[0], max(end for _, end in pieces)

    def words(self, role: str) -> str:
        """Empty if it has no such role. The name may be in any case."""
        spans = next((spans for name, spans in self.roles.items() if name.lower() == role.lower()), ())
        return GAP.join(self._text(start, end) for start, end in spans)

    def quotation(self, role: str | None) -> str:
        """The role's words or, without one, all from its first role to its last."""
        words = self.words(role) if role else self._text(*self.extent)
        if len(words) <= LONGEST:
            return words
        return f"{words[: LONGEST // 2].rsplit(' ', 1)[0]} {CUT} {words[-LONGEST // 2 :].split(' ', 1)[-1]}"

    def cut(self) -> "Mention":
        """Without the rest of a long document."""
        first, last = (offset - self.start for offset in self.extent)
        start = max(first - BEFORE, 0)
        return self._replace(passage=self.passage[start : last + AFTER], start=self.start + start)

    def finding(self) -> Finding:
        """In a Doc of the passage."""
        doc = _tokenizer().make_doc(self.passage)
        moved = {name: tuple((a - self.start, b - self.start) for a, b in own) for name, own in self.roles.items()}
        return Finding(self.label, {name: Unit(doc, spans) for name, spans in moved.items()}, self.scheme, self.score)

    def _text(self, start: int, end: int) -> str:
        return " ".join(self.passage[start - self.start : end - self.start].split())


@cache
def _tokenizer() -> Language:
    return blank("en")
