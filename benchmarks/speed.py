"""Words a second on one thread, tokenising included, against the whole of en_core_web_sm in the same run.

Usage: python benchmarks/speed.py corpus/dev.spacy [--model en]
Each round runs in a new process, so no cache is warm. Time is the process' CPU time.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import spacy
import typer
from tables import print_table
from threadpoolctl import threadpool_limits

import spacy_discsemi
from spacy_discsemi import formats

PEER = "en_core_web_sm"


def rate(name, texts):
    nlp = spacy.load(name) if name == PEER else spacy_discsemi.load(name)
    nlp("This sentence loads what is loaded late.")
    with threadpool_limits(1):
        start = time.process_time()
        for _ in nlp.pipe(texts, batch_size=16):
            pass
        return sum(len(text.split()) for text in texts) / (time.process_time() - start)


def main(corpus: Path, model: str = "en", rounds: int = 3):
    texts = [doc.text for doc in formats.read(corpus, spacy.blank("en"))]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rates = [[pool.submit(rate, name, texts).result() for name in (model, PEER)] for _ in range(rounds)]
    ratios = [ours / theirs for ours, theirs in rates]
    row = [
        *(f"{median(column):,.0f}" for column in zip(*rates, strict=True)),
        f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})",
    ]
    print_table([f"`{model}`, words a second", f"`{PEER}`", f"Ratio, median of {rounds}"], [row])


if __name__ == "__main__":
    typer.run(main)
