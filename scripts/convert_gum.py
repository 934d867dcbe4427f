"""Turn GUM into a DocBin for each split: raw text with paragraphs, EDUs, the primary RST tree and the PDTB layer."""

import random
import re
from dataclasses import replace
from pathlib import Path

import typer
from roughening import roughen
from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi import Relation, Unit, formats
from spacy_discsemi.doc.annotations import dependent_and_head
from spacy_discsemi.files import read_text
from spacy_discsemi.formats.tables.rels import Rels
from spacy_discsemi.formats.treebanks.tokens import Treebank, read_treebank
from spacy_discsemi.layout.tokenizing import blank

OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")  # CC BY or CC BY-SA
# Of an open genre, but from a source that is reported to forbid derived works (the first) or commercial use.
RESTRICTED = ("GUM_court_carpet", "GUM_court_insanity", "GUM_court_negligence", "GUM_academic_eegimaa")


def is_open(name: str) -> bool:
    return name.split("_")[1] in OPEN_GENRES and name not in RESTRICTED


def read_splits(gum: Path) -> dict[str, list[str]]:
    """The documents of each split. Reddit's are left out: their text is masked."""
    sections = re.findall(r"^## (\w+)\n([^#]*)", (gum / "splits.md").read_text(encoding="utf-8"), re.MULTILINE)
    return {
        split: re.findall(r"GUM_(?!reddit)\w+", names) for split, names in sections if split in ("train", "dev", "test")
    }


def read_document(gum: Path, name: str, nlp: Language) -> Doc:
    rsd, conllu = gum / f"rst/dependencies/{name}.rsd", gum / f"dep/{name}.conllu"
    (doc,), (source,) = formats.read(rsd, nlp), read_treebank(conllu)
    explicit = re.findall(r"(?:PDTB=|;)Explicit:[^:]*:[^:]*:([\d,-]+):", read_text(conllu))
    doc._.connectives = {unit(doc, source, numbers) for numbers in explicit}
    # A row of the .rsd file lists the discourse markers of its EDU's relation, by the numbers of their words.
    connectives = {connective.start_char: connective for connective in doc._.connectives}
    markers = {
        edu.start_char: connectives[start]
        for edu, row in zip(doc._.edus, read_text(rsd).strip().split("\n"), strict=True)
        for number in re.findall(r"\bdm-\D*(\d+)", row.split("\t")[9])
        if (start := source.words[int(number) - 1][0]) in connectives
    }
    doc._.relations = [
        *(replace(r, marker=markers.get(dependent_and_head(r)[0].start_char)) for r in doc._.relations),
        *pdtb_relations(doc, source, gum / f"rst/gdtb/disrpt/{name}.rels"),
    ]
    return doc


def pdtb_relations(doc: Doc, source: Treebank, path: Path) -> list[Relation]:
    """The rows with a second-level sense. They get no direction, because the pairs that users label have another."""
    relations = []
    for row in Rels(path).rows:
        arg1, arg2 = sorted((unit(doc, source, row[f"unit{i}_toks"]) for i in (1, 2)), key=lambda u: u.start_char)
        label = row["label"].replace("cmparison", "comparison")  # a slip in one row of V11.1.0
        relations.append(Relation(arg1, arg2, label, "pdtb", kind=row["rel_type"]))
    return relations


def unit(doc: Doc, source: Treebank, numbers: str) -> Unit:
    ranges = [[int(number) - 1 for number in part.split("-")] for part in numbers.split(",")]
    return Unit(doc, tuple(source.span(words[0], words[-1]) for words in ranges))


def main(gum: Path, output: Path, genres: str = "all") -> None:
    """With `--genres open`, train and dev keep the openly licensed documents alone.

    `dev-rough` and `test-rough` hold a roughened copy of each document; `train-rough` holds the documents too.
    """
    if genres not in ("all", "open"):
        raise SystemExit(f"--genres must be all or open, not {genres!r}.")
    nlp = blank("en")
    for split, names in read_splits(gum).items():
        if genres == "open" and split != "test":
            names = list(filter(is_open, names))
        docs, chance = [read_document(gum, name, nlp) for name in names], random.Random(0)
        rough = [roughen(nlp, doc, chance) for doc in docs]
        formats.write(docs, output / f"{split}.spacy")
        formats.write(docs + rough if split == "train" else rough, output / f"{split}-rough.spacy")


if __name__ == "__main__":
    typer.run(main)
