"""Time and peak memory of `discsemi train` on 300 labelled rows, without and with raw text.

Usage: python benchmarks/training_speed.py LABELLED.rels RAW.jsonl.gz [--base en] [--words 1000000]

The rows are written as a table with a third of them labelled `none`, which is the slowest kind of input.
"""

import json
import random
import tempfile
from pathlib import Path

import spacy
import typer
from commands import measure
from tables import print_table

from spacy_discsemi.features.evidence import texts_of
from spacy_discsemi.formats.tables.sheets import write_sheet
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.raw import documents


def train(*arguments):
    cost = measure("train", *arguments)
    return f"{cost.seconds:.0f}", f"{cost.processor_seconds:.0f}", f"{cost.gib:.1f}"


def main(labelled: Path, raw: Path, base: str = "en", words: int = 1_000_000):
    rows = random.Random(0).sample(read_examples([labelled], spacy.blank("en")).rows, 300)
    with tempfile.TemporaryDirectory() as name:
        sheet, text, total = Path(name, "rows.csv"), Path(name, "raw.jsonl"), 0
        cells = [[r.document, *texts_of(r.pair), r.labels[0] if i % 3 else "none"] for i, r in enumerate(rows)]
        write_sheet(sheet, ["doc", "arg1", "arg2", "label"], cells)
        with text.open("w") as file:
            for _, document in documents([raw]):
                if total < words:
                    total += len(document.split())
                    file.write(json.dumps({"text": document}) + "\n")
        common = (sheet, "--base", base, "--force", "-o", Path(name, "model"))
        table = [[0, *train(*common)], [f"{total:,}", *train(*common, "--raw", text)]]
    print_table(["Words of raw text", "Seconds", "Processor seconds", "Peak GiB"], table)


if __name__ == "__main__":
    typer.run(main)
