"""What `train` finds in the raw text of each task's dev split: F1, as the mean and deviation over seeds.

Usage: python benchmarks/findings.py TASKS [--base en] [--relations 100]... [--only rules]... [--seeds 3] [--details]
"""

import time
from pathlib import Path
from statistics import mean
from typing import Annotated

import numpy as np
import spacy
import typer
from tables import percent, print_table, spread
from tasks import TASKS, f1, first_documents, read_task

import spacy_discsemi
from spacy_discsemi.metrics.findings import match_relations
from spacy_discsemi.metrics.scoring import reliability


def run(train, dev, seed, relations, base):
    """The seconds that training took, the report's F1, and the dev documents with their findings."""
    start = time.process_time()
    nlp = spacy_discsemi.train(first_documents(train, seed, relations)[0], base=base, warn=lambda note: None)
    seconds = time.process_time() - start
    return seconds, nlp.meta["report"]["findings"], list(nlp.pipe(doc.text for doc in dev))


def judged(dev, found):
    """Each finding's score, and whether it is right."""
    for gold, doc in zip(dev, found, strict=True):
        findings = doc._.relations
        yield from (
            (r.score, i is not None) for r, i in zip(findings, match_relations(gold._.relations, findings), strict=True)
        )


def main(
    folder: Path,
    base: str = "en",
    relations: Annotated[list[int] | None, typer.Option(help="How many to train on. Default: 100.")] = None,
    only: Annotated[list[str] | None, typer.Option(help=" or ".join(TASKS))] = None,
    seeds: int = 3,
    details: Annotated[
        bool, typer.Option(help="Also whole arguments, the report's estimate, and calibration.")
    ] = False,
):
    nlp, names = spacy.blank("en"), only or TASKS
    data = {name: [read_task(folder, name, split, nlp) for split in ("train", "dev")] for name in names}
    for size in relations or [100]:
        rows, marks = {}, []
        for train, dev in data.values():
            seconds, reports, found = zip(*(run(train, dev, seed, size, base) for seed in range(seeds)), strict=True)
            marks += [mark for docs in found for mark in judged(dev, docs)]
            cells = {f"`{base}`, {size:,} relations": spread([f1(dev, docs) for docs in found])}
            if details:
                cells["With whole arguments"] = spread([f1(dev, docs, 0.9) for docs in found])
                cells["What the report expected"] = spread([report["f"]["value"] for report in reports])
                cells["Relations that no candidate covers"] = percent(mean(report["uncovered"] for report in reports))
            cells["Seconds to train"] = f"{mean(seconds):.0f}"
            for title, cell in cells.items():
                rows.setdefault(title, []).append(cell)
        print_table(["", *(f"`{name}`" for name in names)], [[title, *cells] for title, cells in rows.items()])
        if details:
            bins = np.array(reliability(*zip(*marks, strict=True)))
            shares = ["Right", *map(percent, bins[:, 1])], ["Findings", *(f"{count:,.0f}" for count in bins[:, 2])]
            print_table(["Mean score", *map(percent, bins[:, 0])], shares)


if __name__ == "__main__":
    typer.run(main)
