"""What each part of decoding adds, with the same weights: the two scores, the lists' labels, the learned sentences.

Usage: python benchmarks/decoding.py corpus/dev.spacy [--model en]
"""

from contextlib import ExitStack
from math import log
from pathlib import Path
from unittest.mock import patch

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.metrics.parseval import parseval
from spacy_discsemi.metrics.scoring import attachment
from spacy_discsemi.ml import forest
from spacy_discsemi.pipeline import classifier
from spacy_discsemi.pipeline.pairs import PairBuilder
from spacy_discsemi.pipeline.segmenter import Segmenter


def variants():
    return {
        "As bundled": [],
        "Splits alone": [patch.object(forest, "LINK_WEIGHT", 0.0)],
        "A wider forest": [patch.object(forest, "BEAM", log(0.01)), patch.object(forest, "CUTS", 5)],
        "Greedy splits, heads by both": [patch.object(forest, "CUTS", 1)],
        "Links alone, nested by layout": [patch.object(PairBuilder, "has_splitter", False)],
        "A list's members labelled one by one": [patch.object(classifier, "lists", lambda doc, pairs: [])],
        "Sentences by rule": [patch.object(Segmenter, "outputs", 1)],
    }


def scores(nlp, gold, encoded):
    """With gold EDUs. The encoder's states are the same in every row."""
    parsed = [nlp(doc.copy(), disable=["tok2vec"]) for doc in encoded]
    pairs = list(zip(parsed, gold, strict=True))
    attached = attachment((ann.edu_offsets(doc), ann.gold_pairs(doc), found._.pairs) for found, doc in pairs)
    return [attached, *parseval(pairs).values()]


def main(corpus: Path, model: str = "en"):
    nlp = spacy_discsemi.load(model)
    gold = list(formats.read(corpus, nlp))
    encoded = [nlp.get_pipe("tok2vec")(make_example(nlp, doc, ["edus"]).predicted) for doc in gold]
    rows = []
    for name, patches in variants().items():
        with ExitStack() as stack:
            for change in patches:
                stack.enter_context(change)
            rows.append([name, *map(percent, scores(nlp, gold, encoded))])
    print_table([f"`{model}`, gold EDUs", "Attachment", "Span", "Nuclearity", "Relation", "Full"], rows)


if __name__ == "__main__":
    typer.run(main)
