"""Noticing offsets that were made for a text that has been edited since."""

from collections.abc import Sequence

from ...doc.annotations import Range, Ranges
from ...errors import AnnotationError
from ...layout.quotations import Quotable, letters

_ADVICE = "If the text was edited, remove its annotations or mend their offsets."


def check_quotation(quotation: object, offsets: Ranges, quotable: Quotable) -> None:
    """The text must have the quoted words at the offsets. A quotation may leave out what it may without offsets."""
    found = " ".join(quotable.text[start:end] for start, end in offsets)
    if not isinstance(quotation, str) or quotation in (found, "") or letters(quotation) == letters(found):
        return
    for place in quotable.find(quotation):
        if letters(quotable.text[place[0][0] : place[-1][1]]) == letters(found):
            return
    raise AnnotationError(
        f"it quotes {quotation[:40]!r}, but the text has {found[:40]!r} at {offsets[0][0]}. {_ADVICE}"
    )


def check_edus(edus: Sequence[Range], text: str) -> None:
    """Two EDUs may share a word, as in some corpora, but none leaves a part of a word to no EDU."""
    starts, ends = {start for start, _ in edus}, {end for _, end in edus}
    for edge in sorted(starts ^ ends):
        if 0 < edge < len(text) and _is_cased(text[edge - 1]) and _is_cased(text[edge]):
            around = f"{text[max(edge - 15, 0) : edge]}|{text[edge : edge + 15]}"
            raise AnnotationError(f"an EDU begins or ends inside a word, at {edge}: {around!r}. {_ADVICE}")


def _is_cased(letter: str) -> bool:
    """Scripts without case, such as Chinese, may have no spaces between words."""
    return letter.islower() or letter.isupper()
