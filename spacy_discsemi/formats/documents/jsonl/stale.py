"""Noticing offsets that were made for a text that has been edited since."""

from bisect import bisect_left
from collections.abc import Sequence

from spacy.tokens import Doc

from ....doc.annotations import Range, Ranges, edu_offsets
from ....doc.proposals import has_given_edus
from ....errors import AnnotationError
from ....layout import ruled_outline
from ....layout.quotations import Quotable, letters
from ....store import store, stored
from ...json_text import to_json
from .keys import extra_keys

_ADVICE = "If the text was edited, remove its annotations or fix their offsets."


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


def check_coverage(doc: Doc) -> None:
    """A model's EDUs hold all prose, so any other was added later. A person's may leave some out, which is noted."""
    if not has_given_edus(doc) or extra_keys(doc).get("partial_edus") is True:
        return
    if (at := _prose_outside_edus(doc)) is None:
        return
    if stored(doc)["annotated"]:
        raise AnnotationError(f"No EDU holds {doc.text[at : at + 40]!r}, at {at}. {_ADVICE}")
    store(doc, extra=to_json(extra_keys(doc) | {"partial_edus": True}))


def _prose_outside_edus(doc: Doc) -> int | None:
    """The offset of the first word of prose that no EDU touches."""
    layout, edus = ruled_outline(doc), edu_offsets(doc)
    for form, start, end in zip(layout.forms, layout.starts.tolist(), layout.ends.tolist(), strict=True):
        at = bisect_left(edus, (end, 0))
        if (not at or edus[at - 1][1] <= start) and any(map(str.isalnum, form)):
            return start
    return None


def _is_cased(letter: str) -> bool:
    """Scripts without case, such as Chinese, may have no spaces between words."""
    return letter.islower() or letter.isupper()
