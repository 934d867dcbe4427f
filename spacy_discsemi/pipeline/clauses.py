"""`discsemi_clauses`: units by rule, for languages that have no trained segmenter."""

from collections.abc import Sequence

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..doc.proposals import has_given_edus, note_language, propose_edus, propose_sentences
from ..layout import outline

MARKS = frozenset(",;:–—，；：،؛")
SHORTEST = 3  # words, with punctuation, on either side of a cut inside a sentence


class Clauses(Pipe):
    """Sets `doc._.edus`, unless a user gave EDUs: they begin at sentences, after commas or at openers."""

    def __init__(self, name: str, openers: Sequence[str]) -> None:
        self.name, self.openers = name, frozenset(openers)

    def __call__(self, doc: Doc) -> Doc:
        note_language(doc, None)
        if not has_given_edus(doc):
            propose_sentences(doc, None)
            layout = outline(doc)
            opens = layout.opens_sentence.copy()
            for start, end in layout.sentences.tolist():
                for word in range(start + 1, end - SHORTEST + 1):
                    marked = layout.forms[word - 1] in MARKS or layout.forms[word].lower() in self.openers
                    if marked and word - start >= SHORTEST and not layout.bound[word]:
                        opens[word], start = True, word
            edus = layout.units(opens)
            propose_edus(doc, edus, [1.0] * len(edus))
        return doc
