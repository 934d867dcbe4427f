"""Parseval from raw text, scored as two published parsers of GUM were.

Usage: python benchmarks/published.py corpus/test.spacy [--model en]...
"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.training import Example
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import doc_id, edu_offsets
from spacy_discsemi.metrics.parseval import brackets, parseval
from spacy_discsemi.metrics.scoring import score_edus

LATER_GENRES = ("court", "essay", "letter", "podcast")  # which GUM 9.1 lacks


def by_first_unit(tree):
    """As isanlp_rst's scorer has them: a span is known by the ends of its first and last units."""
    ends = dict(edu_offsets(tree.doc))
    return ((ends[start], *rest) for start, *rest in brackets(tree))


def row(name, examples, brackets_of):
    scores = parseval(((example.x, example.y) for example in examples), brackets_of)
    return [f"`{name}`", percent(score_edus(examples)["edus_f"]), *map(percent, scores.values())]


def main(corpus: Path, model: Annotated[list[str] | None, typer.Option()] = None):
    tables = {"All documents, 15 classes": [], "GUM 9.1's documents, isanlp_rst's scorer": [], "All, 32 labels": []}
    for name in model or ["en"]:
        nlp = spacy_discsemi.load(name)
        examples = [Example(nlp(doc.text), doc) for doc in formats.read(corpus, nlp)]
        shared = [example for example in examples if doc_id(example.y).split("_")[1] not in LATER_GENRES]
        settings = (examples, brackets), (shared, by_first_unit), (examples, lambda tree: brackets(tree, str))
        for rows, setting in zip(tables.values(), settings, strict=True):
            rows.append(row(name, *setting))
    for title, rows in tables.items():
        print_table([title, "Segmentation", "Span", "Nuclearity", "Relation", "Full"], rows)


if __name__ == "__main__":
    typer.run(main)
