"""A trained finder's speed as a share of its base's, and how training grows with the number of relations.

Usage: python benchmarks/finder_speed.py TASKS [--rounds 3] [--relations 1000]...

For growth, `microtexts` is repeated under new names until it holds that many relations.
"""

import json
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from commands import measure
from tables import print_table
from tasks import TASKS, first_documents, read_task

import spacy_discsemi
from spacy_discsemi.formats.documents.jsonl import to_record


def seconds(nlp, texts):
    start = time.process_time()
    for _ in nlp.pipe(texts):
        pass
    return time.process_time() - start


def share(finder, base, texts, rounds):
    """The median over rounds, after one that warms both up."""
    return f"{median([seconds(base, texts) / seconds(finder, texts) for _ in range(rounds + 1)][1:]):.2f}"


def growth(docs, relations, folder):
    held, path = 0, folder / "documents.jsonl"
    with path.open("w") as file:
        for number, doc in enumerate(cycle(docs)):
            if held >= relations:
                break
            held += len(doc._.relations)
            file.write(json.dumps(to_record(doc) | {"id": number}) + "\n")
    cost = measure("train", path, "--force", "-o", folder / "model")
    return f"{relations:,}", f"{cost.processor_seconds:.0f}", f"{cost.gib:.1f}"


def main(folder: Path, rounds: int = 3, relations: Annotated[list[int] | None, typer.Option()] = None):
    base, columns = spacy_discsemi.load("en"), []
    for name in TASKS:
        train, dev = (read_task(folder, name, split, base) for split in ("train", "dev"))
        finder, texts = spacy_discsemi.train(first_documents(train, 0)[0]), [doc.text for doc in dev]
        columns.append([share(finder, base, own, rounds) for own in (texts, ["\n\n".join(texts)])])
    titles = "Each document by itself", "All as one document"
    print_table(["Speed against `en`", *(f"`{name}`" for name in TASKS)], zip(titles, *columns, strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        docs = read_task(folder, "microtexts", "train", base)
        table = [growth(docs, size, Path(scratch)) for size in relations or (100, 1000, 10_000)]
    print_table(["Relations", "Processor seconds", "Peak GiB"], table)


if __name__ == "__main__":
    typer.run(main)
