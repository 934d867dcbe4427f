"""A scheme of five roles from a hundred findings, and a start that has not seen it.

Usage: python benchmarks/own_scheme.py TASKS [--findings 100] [--base causal] [--seeds 3]
The samples are passages of assets/labels/rules-train.jsonl.gz. They are scored on the dev split of `norms`.
"""

import gzip
import json
import time
from pathlib import Path
from random import Random
from statistics import mean

import typer
from tables import print_table, spread

import spacy_discsemi

LABELS = Path(__file__).parents[1] / "assets" / "labels" / "rules-train.jsonl.gz"
FILERS_OF_NORMS = ("bellring", "stamps")


def sample(passages, findings, seed):
    """Whole passages, as if a person had labelled them, until they hold that many findings."""
    for passage in Random(seed).sample(passages, len(passages)):
        own = [finding | {"scheme": "custom", "source": "person"} for finding in passage["findings"]]
        yield {"id": passage["document"], "text": passage["text"], "findings": own}
        if (findings := findings - len(own)) <= 0:
            return


def main(tasks: Path, findings: int = 100, base: str = "causal", seeds: int = 3):
    with gzip.open(LABELS, "rt", encoding="utf-8") as file:
        passages = [p for p in map(json.loads, file) if not p["document"].lower().startswith(FILERS_OF_NORMS)]
    figures, seconds = [], []
    for seed in range(seeds):
        began = time.process_time()
        nlp = spacy_discsemi.train(sample(passages, findings, seed), base=base, warn=lambda note: None)
        seconds.append(time.process_time() - began)
        scores = spacy_discsemi.evaluate(nlp, tasks / "norms" / "dev.jsonl")["findings"]
        own = nlp.meta["report"]["findings"]
        figures.append([figure["f"]["value"] for figure in (scores["heads"], scores["complete"], own)])
    header = ["Start", "Findings", "F1", "F1, complete", "F1 in the report", "Seconds of CPU"]
    print_table(header, [[f"`{base}`", findings, *map(spread, zip(*figures, strict=True)), f"{mean(seconds):.0f}"]])


if __name__ == "__main__":
    typer.run(main)
