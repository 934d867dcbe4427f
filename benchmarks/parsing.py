"""Parsing scores on a converted GUM split, overall and by genre, and how well the scores are calibrated.

Usage: python benchmarks/parsing.py corpus/dev.spacy [--model en]... [--details]
"""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import Pair, formats
from spacy_discsemi.doc.annotations import doc_id
from spacy_discsemi.metrics.scoring import link, reliability
from spacy_discsemi.pipeline.schemes import classifier_of
from spacy_discsemi.tasks.evaluate import evaluate
from spacy_discsemi.tasks.predict import label_pairs

MEASURES = {
    "EDU starts": "edus_f",
    "Attachment": "attachment",
    "Class accuracy": "coarse_acc",
    "Class macro-F1": "coarse_macro_f",
    "Links": "links_f",
    "Links with class": "labelled_coarse_f",
    "Parseval, gold EDUs": "parseval_gold_full",
    "Parseval, raw text": "parseval_raw_full",
}


def row(name, scores):
    return [name, *(percent(scores[key]) for key in MEASURES.values())]


def calibration(nlp, docs):
    raw, given = [], []
    for doc in docs:
        relations = classifier_of(nlp).gold(doc)
        gold, pairs = {(link(r), r.label) for r in relations}, [Pair(r.arg1, r.arg2, r.head) for r in relations]
        raw += [(r.score, (link(r), r.label) in gold) for r in nlp(doc.text)._.relations]
        given += [(r.score, (link(r), r.label) in gold) for r in label_pairs(nlp, doc.text, pairs, classifier_of(nlp))]
    for name, marks in (("From raw text", raw), ("On gold pairs", given)):
        scores, right, counts = zip(*reliability(*zip(*marks, strict=True)), strict=True)
        rows = [["Share right", *(f"{share:.2f}" for share in right)], ["Relations", *counts]]
        print_table([f"{name}: mean score", *(f"{score:.2f}" for score in scores)], rows)


def main(corpus: Path, model: Annotated[list[str] | None, typer.Option()] = None, details: bool = False):
    pipelines = {name: spacy_discsemi.load(name) for name in model or ["en"]}
    nlp = next(iter(pipelines.values()))
    docs = sorted(formats.read(corpus, nlp), key=doc_id)
    results = {name: evaluate(pipeline, docs) for name, pipeline in pipelines.items()}
    rows = [row(f"`{name}`", scores["model"]) for name, scores in results.items()]
    print_table(["Model", *MEASURES], [row("Baseline", next(iter(results.values()))["baseline"]), *rows])
    if details:
        genres = groupby(docs, key=lambda doc: doc_id(doc).split("_")[1])
        print_table(["Genre", *MEASURES], [row(genre, evaluate(nlp, own)["model"]) for genre, own in genres])
        calibration(nlp, docs)


if __name__ == "__main__":
    typer.run(main)
