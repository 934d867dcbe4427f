"""An extractive summary: the most nuclear units of a document."""

from spacy.tokens import Doc

from . import annotations as ann
from .annotations import Unit
from .errors import AnnotationError
from .trees import SAME_UNIT, get_links, heads_first
from .words import count_words


def central(doc: Doc, max_words: int) -> list[Unit]:
    """The most nuclear units that fit in `max_words`, in text order.

    Units rank by the number of satellites on their way to the root, and then by how much of the text hangs on them.
    """
    edus, text = require_edus(doc, max_words), doc.text
    links = get_links(doc)
    order = heads_first(links)
    depths, sizes, pieces = [0] * len(edus), [1] * len(edus), {i: [edu] for i, edu in enumerate(edus)}
    for i in order:
        if link := links[i]:
            depths[i] = depths[link.head] + (not link.multinuclear)
    for i in reversed(order):
        if link := links[i]:
            sizes[link.head] += sizes[i]
            if link.label == SAME_UNIT:
                pieces[link.head] += pieces.pop(i)
    chosen = []
    for i in sorted(pieces, key=lambda i: (depths[i], -sizes[i], i)):
        length = sum(count_words(text[start:end]) for start, end in pieces[i])
        if length <= max_words:
            chosen.append(Unit(doc, tuple(sorted(pieces[i]))))
            max_words -= length
    return sorted(chosen, key=lambda unit: unit.start_char)


def require_edus(doc: Doc, max_words: int) -> list[ann.Range]:
    if max_words < 1:
        raise AnnotationError(f"max_words must be at least 1, not {max_words}.")
    if ann.stored(doc, "edus") is None:
        raise AnnotationError("The Doc has no EDUs. Run a discourse pipeline on it first.")
    return ann.edu_offsets(doc)
