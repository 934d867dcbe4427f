"""Ways to pick the pairs to label, simulated on SciDTB: the train split is the pool, and its labels are the answers.

Usage: python benchmarks/sampling.py DISRPT_DATA [--base en] [--corpus scidtb] [--samples 10]
"""

from pathlib import Path

import numpy as np
import typer
from studies import Study, disrpt
from tables import both, print_table

from spacy_discsemi.linear import selection

SIZES = (50, 100, 150, 200)  # how many rows are labelled after each round
WAYS = {
    "Random": ("random", "random"),
    "Varied": ("varied", "varied"),
    "Varied, then the least sure": ("varied", "unsure"),
    "Varied, then informative (the default)": ("varied", "informative"),
}


def simulate(study, vectors, first, later, seed):
    random, rows, results = np.random.default_rng(seed), np.zeros(0, dtype=int), []
    for size in SIZES:
        free, n = np.setdiff1d(np.arange(len(vectors)), rows), size - len(rows)
        way = later if len(rows) else first
        if way == "random":
            picks = random.choice(len(free), n, replace=False)
        elif way == "varied":
            # One sheet of that size, since a second varied sheet would repeat the first.
            rows, free, picks = rows[:0], np.arange(len(vectors)), selection.varied(vectors, size, seed)
        else:
            doubt = selection.doubts(study.fit(rows)[1], study.train)[free]
            picks = np.argsort(-doubt)[:n] if way == "unsure" else selection.informative(vectors[free], doubt, n, seed)
        rows = np.append(rows, free[picks])
        results.append(study.run(rows))
    return results


def main(data: Path, base: str = "en", corpus: str = "scidtb", samples: int = 10):
    study = Study(disrpt(data, corpus), base)
    vectors = selection.embed(study.train)
    runs = {name: [simulate(study, vectors, *ways, seed) for seed in range(samples)] for name, ways in WAYS.items()}
    table = [[name, *map(both, zip(*own, strict=True))] for name, own in runs.items()]
    print_table(["Picks", *(f"{size} labels" for size in SIZES)], table)


if __name__ == "__main__":
    typer.run(main)
