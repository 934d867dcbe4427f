"""From labelled pairs to raw text: how many labelled dev pairs a trained pipeline finds in their whole documents.

Usage: python benchmarks/findings.py TRAIN.csv DEV.csv --raw FILE... [--base en] [--show 50]

The raw files hold the dev documents. A pair is found if a relation has one argument in each of its two.
"""

import random
from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi.formats.tables import Table
from spacy_discsemi.pipeline.loading import classifier_of
from spacy_discsemi.training.raw import documents


def places(text, row):
    """Where the row's arguments lie: the second at its nearest after the first."""
    first, second = row.texts
    starts = (i for i in range(len(text)) if text.startswith(first, i))
    spans = [
        ((i, i + len(first)), (j, j + len(second))) for i in starts if (j := text.find(second, i + len(first))) > 0
    ]
    return min(spans, key=lambda both: both[1][0] - both[0][1], default=None)


def joins(pair, spans):
    units = zip((pair.arg1, pair.arg2), spans, strict=True)
    return all(any(start < high and low < end for start, end in unit.offsets) for unit, (low, high) in units)


def measure(nlp, texts, rows):
    linked, right, quiet, others, words = [], [], [], [], 0
    for name, text in texts.items():
        doc = nlp(text)
        words += len(text.split())
        relations, pairs = doc._.relations, doc._.pairs
        own = [(row, spans) for row in rows if row.doc == name and (spans := places(text, row))]
        for row, spans in own:
            labels = {r.label for r in relations if joins(r, spans)}
            if row.labels == ("none",):
                quiet.append(not labels)
            else:
                linked.append(any(joins(pair, spans) for pair in pairs))
                right.append(row.labels[0] in labels)
        others += [r for r in relations if not any(joins(r, spans) for _, spans in own)]
    shares = [percent(sum(marks) / len(marks)) for marks in (linked, right, quiet)]
    return [len(linked), *shares, f"{1000 * len(others) / words:.1f}"], others


def main(train: Path, dev: Path, raw: Annotated[list[Path], typer.Option()], base: str = "en", show: int = 0):
    rows = Table(dev).labelled()
    texts = {name: text for name, text in documents(raw) if name in {row.doc for row in rows}}
    nlp = spacy_discsemi.train(train, raw=raw, base=base)
    figures, others = measure(nlp, texts, rows)
    classifier_of(nlp).model.attrs["coverage"] = None
    table = [["Default", *figures], ["Without the coverage model", *measure(nlp, texts, rows)[0]]]
    header = ["Relations", "Linked", "Linked with the right label", "`none` left alone", "Others in 1,000 words"]
    print_table(["", *header], table)
    for r in random.Random(0).sample(others, min(show, len(others))):
        print(f"{r.score:.2f} {r.label}: {r.arg1} | {r.arg2}")


if __name__ == "__main__":
    typer.run(main)
