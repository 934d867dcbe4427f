"""Edits to the text of an annotated Doc, with its annotations moved along."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi import Unit
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.doc.annotations import Range
from spacy_discsemi.store import store, stored


class Edit(NamedTuple):
    """New text for a stretch. It belongs to a unit that ends where the stretch ends, if it `trails`."""

    start: int
    end: int
    text: str
    trails: bool = True


def edited(nlp: Language, doc: Doc, proposed: Iterable[Edit]) -> Doc:
    """Of edits that touch, the first is made. No edit may cover the start of a unit."""
    edits: list[Edit] = []
    for edit in sorted(proposed):
        edits += [edit] * (not edits or edit.start > edits[-1].end)
    text, ends = doc.text, [edit.end for edit in edits]
    kept = [text[start : edit.start] + edit.text for start, edit in zip([0, *ends], edits, strict=False)]
    result = nlp.make_doc("".join(kept) + text[ends[-1] if ends else 0 :])
    shifts = [0, *accumulate(len(edit.text) - edit.end + edit.start for edit in edits)]

    def moved_start(at: int) -> int:
        return at + shifts[bisect_right(ends, at)]

    def moved(span: Range) -> Range:
        passed = bisect_left(ends, span[1])
        passed += passed < len(ends) and ends[passed] == span[1] and edits[passed].trails
        return moved_start(span[0]), span[1] + shifts[passed]

    def unit(old: Unit) -> Unit:
        return Unit(result, tuple(map(moved, old.offsets)))

    ann.set_edus(result, map(moved, ann.edu_offsets(doc)))
    if stored(doc)["connectives"] is not None:
        result._.connectives = map(unit, doc._.connectives)
    result._.relations = [
        replace(r, arg1=unit(r.arg1), arg2=unit(r.arg2), marker=r.marker and unit(r.marker)) for r in doc._.relations
    ]
    starts = list(map(moved_start, stored(doc)["sentence_starts"] or ()))
    store(result, id=ann.doc_id(doc), nesting=stored(doc)["nesting"], sentence_starts=starts)
    return result
