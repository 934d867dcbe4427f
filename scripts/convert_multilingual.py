"""Make a corpus of GUM, GCDT and PCC as raw text, with a DocBin for each language and split."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import spacy
import typer
from editing import Edit, edited
from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi import Relation, formats
from spacy_discsemi.doc.annotations import doc_id
from spacy_discsemi.formats.tables import rels
from spacy_discsemi.formats.treebanks.tokens import read_treebank
from spacy_discsemi.store import copy_store, store

CONFIG = Path(__file__).parents[1] / "configs" / "xx_trf.cfg"
CORPORA = {"de": ("deu.rst.pcc", "pcc"), "zh": ("zho.rst.gcdt", "rst")}  # each with the scheme of its labels
MULTINUCLEAR = re.compile(
    "joint.*|adversative-contrast|restatement-repetition|list|conjunction|contrast|sequence|disjunction"
)


def tokenizer(lang: str) -> Language:
    settings = spacy.util.load_config(CONFIG, interpolate=True)["nlp"]["tokenizer"]
    return spacy.blank("xx", config={"nlp": {"tokenizer": settings | {"lang": lang}}})


def read_corpus(disrpt: Path, lang: str, split: str, nlp: Language) -> Iterator[Doc]:
    """PCC's labels get a scheme that no component learns, so only its units and links count."""
    name, scheme = CORPORA[lang]
    stem = disrpt / name / f"{name}_{split}"
    sources = {source.name: source for source in read_treebank(Path(f"{stem}.conllu"))}
    for doc in rels.read(Path(f"{stem}.rels"), nlp, label_column="orig_label"):
        source = sources[str(doc_id(doc))]
        store(doc, rows=None, sentence_starts=[source.words[word][0] for word in source.sentence_starts])
        doc._.relations = [with_nuclearity(relation, scheme) for relation in doc._.relations]
        yield edited(nlp, doc, spaces_around_punctuation(doc.text)) if lang == "de" else doc


def with_nuclearity(relation: Relation, scheme: str) -> Relation:
    nuclearity = "both" if MULTINUCLEAR.fullmatch(relation.label) else relation.head
    return replace(relation, scheme=scheme, nuclearity=nuclearity)


def spaces_around_punctuation(text: str) -> Iterator[Edit]:
    """PCC is distributed as tokens. These are the spaces that its writers did not type."""
    places = {match.start() for match in re.finditer(r" (?=[.,:;!?)]( |\n|$))|(?<=\() ", text)}
    for number, quote in enumerate(re.finditer('"', text)):
        places.add(quote.start() - 1 if number % 2 else quote.end())
    return (Edit(at, at + 1, "", False) for at in places if text[at : at + 1] == " ")


def with_brackets(doc: Doc, nlp: Language) -> Doc:
    """GCDT spells square brackets as the Penn Treebank does."""
    for spelling, bracket in (("-LSB-", "["), ("-RSB-", "]")):
        doc = edited(nlp, doc, [Edit(*match.span(), bracket) for match in re.finditer(spelling, doc.text)])
    return doc


def retokenised(doc: Doc, nlp: Language) -> Doc:
    copy = nlp.make_doc(doc.text)
    copy_store(doc, copy)
    return copy


def main(gum: Path, disrpt: Path, output: Path) -> None:
    """`gum` holds what convert_gum.py wrote. Each train document comes twice: in its language's tokens, and in general
    ones. One copy of GUM is the roughened one, and one of GCDT has real brackets. `without-de` and `without-zh` leave
    a language out.
    """
    general = tokenizer("xx")
    own = tokenizer("en")
    english = list(formats.read(gum / "train-rough.spacy", own))
    half = len(english) // 2
    train = {"en": [retokenised(doc, own if (i % half + i // half) % 2 else general) for i, doc in enumerate(english)]}
    for lang in CORPORA:
        docs = list(read_corpus(disrpt, lang, "train", tokenizer(lang)))
        train[lang] = docs + [with_brackets(doc, general) for doc in docs]
        for split in ("dev", "test"):
            formats.write(list(read_corpus(disrpt, lang, split, general)), output / f"{split}-{lang}.spacy")
    for name, left_out in (("all", None), ("without-de", "de"), ("without-zh", "zh")):
        formats.write([doc for lang in train if lang != left_out for doc in train[lang]], output / f"{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
