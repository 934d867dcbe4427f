"""Parsing scores in German and Chinese, beside the baseline.

Usage: python benchmarks/languages.py corpus/xx [--model xx_trf]... [--split dev]
"""

from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import gold_pairs

MEASURES = {
    "de": {"German EDU starts": "edus_f", "German attachment": "attachment"},
    "zh": {
        "Chinese EDU starts": "edus_f",
        "Chinese attachment": "attachment",
        "Chinese class accuracy": "coarse_acc",
        "Chinese links with class": "labelled_coarse_f",
    },
}


def score(model, path, lang):
    """PCC's labels are not GUM's, so only its units and links count."""
    nlp = spacy_discsemi.load(model, lang=lang)
    docs = list(formats.read(path, nlp))
    for doc in docs if lang == "de" else ():
        doc._.pairs, doc._.relations = gold_pairs(doc), None
    return spacy_discsemi.evaluate(nlp, docs)


def row(name, results, side):
    return [name, *(percent(results[lang][side][key]) for lang in MEASURES for key in MEASURES[lang].values())]


def main(corpus: Path, model: Annotated[list[str] | None, typer.Option()] = None, split: str = "dev"):
    rows = []
    for name in model or ["xx_trf"]:
        results = {lang: score(name, corpus / f"{split}-{lang}.spacy", lang) for lang in MEASURES}
        rows.append(row(f"`{name}`", results, "model"))
    titles = [title for measures in MEASURES.values() for title in measures]
    print_table(["Model", *titles], [row("Baseline", results, "baseline"), *rows])


if __name__ == "__main__":
    typer.run(main)
