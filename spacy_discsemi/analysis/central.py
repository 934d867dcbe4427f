"""An extractive summary: the most nuclear units of a document."""

from math import log

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Unit
from ..doc.trees import SAME_UNIT, get_links, heads_first
from ..errors import AnnotationError
from ..layout import outline
from ..layout.words import count_words


def central(doc: Doc, max_words: int) -> list[Unit]:
    """The most nuclear units that fit in `max_words`, in text order.

    A unit ranks by the number of satellites on its way to the root plus the logarithm of its position, and never
    above its head. It is not taken without a head that is in its own sentence.
    """
    edus, layout = require_edus(doc, max_words), outline(doc)
    if not len(layout.tokens):
        return []
    links, sentences = get_links(doc), layout.sentence[layout.words_in(edus)[:, 0]]
    depths, owners = [0] * len(edus), list(range(len(edus)))
    ranks = [(log(i + 1), 0) for i in range(len(edus))]
    pieces: dict[int, list[ann.Range]] = {}
    for i in heads_first(links):
        if link := links[i]:
            depths[i] = depths[link.head] + (not link.multinuclear)
            ranks[i] = (max(depths[i] + ranks[i][0], ranks[link.head][0]), ranks[link.head][1] + 1)
            owners[i] = owners[link.head] if link.label == SAME_UNIT else i
        pieces.setdefault(owners[i], []).append(edus[i])
    chosen: set[int] = set()
    for i in sorted(pieces, key=lambda i: ranks[i]):
        length, link = sum(count_words(layout.text[start:end]) for start, end in pieces[i]), links[i]
        if length <= max_words and (not link or owners[link.head] in chosen or sentences[link.head] != sentences[i]):
            chosen.add(i)
            max_words -= length
    return [Unit(doc, tuple(sorted(pieces[i]))) for i in sorted(chosen)]


def require_edus(doc: Doc, max_words: int) -> list[ann.Range]:
    if max_words < 1:
        raise AnnotationError(f"max_words must be at least 1, not {max_words}.")
    if ann.stored(doc)["edus"] is None:
        raise AnnotationError("The Doc has no EDUs. Run a discourse pipeline on it first.")
    return ann.edu_offsets(doc)
