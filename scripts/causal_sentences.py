"""Write further training documents for `causal`: sentences of raw text that have a causal verb, labelled by rule.

Its corpora have few such verbs, too few to learn that "results in" and "results from" point opposite ways. The rules
are those for GUM, over the syntax of `en_open`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import typer
from causal_corpus import CUES, VERBS, Word, make_doc, trimmed, verb_causes
from spacy.language import Language
from spacy.tokens import Doc

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.corpora.excerpts import sentences
from spacy_discsemi.layout import outline
from spacy_discsemi.ml.syntax import CLASSES, ROLES

EACH = 40  # sentences of a file for each verb and preposition
LONGEST = 160  # characters

LEMMAS = {"led": "lead", "arose": "arise", "stemmed": "stem"} | {
    form: verb for verb, _ in VERBS for form in (verb, verb + "s", verb.removesuffix("e") + "ed")
}
VERB = re.compile(rf"\b({'|'.join(LEMMAS)}) (by |to |in |from )?")


def parse(doc: Doc, nlp: Language) -> list[Word]:
    """The words of one sentence with their likeliest heads, or none if those form no tree."""
    reader: Any = nlp.get_pipe("discsemi_syntax")
    layout, (tags, arcs) = outline(doc), reader.parse(doc)
    heads = arcs[0].argmax(axis=1)
    ancestors = heads
    for _ in heads:
        ancestors = heads[ancestors]
    if len(arcs) > 1 or len(set(ancestors)) > 1:
        return []
    classes, roles, _ = np.split(tags, np.cumsum([len(CLASSES), len(ROLES)]), axis=1)
    words = []
    for i, form in enumerate(map(str.lower, layout.forms)):
        upos, role = CLASSES[classes[i].argmax()], ROLES[roles[i].argmax()]
        words.append(Word(i, 0, int(layout.starts[i]), int(layout.ends[i]), form, LEMMAS.get(form, form), upos, role))
    for word, head in zip(words, heads, strict=True):
        if head != word.i:
            word.head = words[head]
            words[head].children.append(word)
    return words


def labelled(text: str, nlp: Language) -> Doc | None:
    """The sentence with its relation, if its main verb states one and no other clause could hold another."""
    words = parse(nlp.get_pipe("tok2vec")(nlp.make_doc(text)), nlp)
    if any(word.role in ("advcl", "xcomp") for word in words) or len(CUES.findall(text)) > 1:
        return None
    causes = list(verb_causes([word for word in words if word.head is None]))
    if len(causes) != 1:
        return None
    cause, effect = (trimmed(side, set()) for side in causes[0])
    if not cause or not effect or set(cause) & set(effect):
        return None
    return make_doc(nlp, text, text, [((cause[0].start, cause[-1].end), (effect[0].start, effect[-1].end))])


def of_file(path: Path, nlp: Language) -> Iterator[Doc]:
    counts: Counter[tuple[str, str]] = Counter()
    paragraphs = (paragraph for _, text in formats.read_texts(path) for paragraph in text.split("\n"))
    for text in dict.fromkeys(own for paragraph in filter(VERB.search, paragraphs) for own in sentences(paragraph)):
        if len(text) <= LONGEST and text.endswith(".") and (match := VERB.search(text)):
            key = LEMMAS[match[1]], (match[2] or "").strip()
            if key in VERBS and counts[key] < EACH and (doc := labelled(text, nlp)):
                counts[key] += 1
                yield doc


def main(output: Path, raw: list[Path]) -> None:
    nlp = spacy_discsemi.load("en_open")
    formats.write((doc for path in raw for doc in of_file(path, nlp)), output)


if __name__ == "__main__":
    typer.run(main)
