"""How the time and memory of `discsemi annotate` grow with the input, and what a second process gains.

Usage: python benchmarks/scaling.py RAW.jsonl.gz [--model en]
Times in the first table leave out start-up, measured on a text of one sentence.
"""

import json
import re
import tempfile
from itertools import islice
from pathlib import Path

import typer
from commands import measure
from tables import print_table

from spacy_discsemi.corpora.excerpts import excerpts

CHARACTERS = 900_000
STREAM = 3000  # documents of about 300 words
SHAPES = {
    "Many documents": lambda texts: texts,
    "One book": lambda texts: ["\n\n".join(texts)],
    "One endless paragraph": lambda texts: [" ".join(" ".join(texts).split())],
    "No punctuation": lambda texts: [" ".join(re.findall(r"\w+", " ".join(texts).lower()))],
}


def first(texts, characters):
    """So many characters from the start of the texts."""
    return "\0".join(texts)[:characters].split("\0")


def main(raw: Path, model: str = "en"):
    texts = [excerpt.text for excerpt in islice(excerpts(raw, 300), STREAM)]
    with tempfile.TemporaryDirectory() as folder:

        def annotate(own, jobs=1):
            source, output = Path(folder, "in.jsonl"), Path(folder, f"{jobs}.jsonl")
            source.write_text("".join(json.dumps({"text": text}) + "\n" for text in own))
            return measure("annotate", source, "-m", model, "-o", output, "--jobs", jobs, "--force")

        start = min(annotate(["We left because it rained."]).seconds for _ in range(3))
        rows = []
        for name, shape in SHAPES.items():
            small, large = (annotate(first(shape(texts), size)) for size in (CHARACTERS // 10, CHARACTERS))
            times = small.seconds - start, large.seconds - start
            rows.append([name, *(f"{t:.1f}" for t in times), f"{times[1] / times[0]:.1f}", f"{large.gib:.2f}"])
        print_table(["Input", f"{CHARACTERS // 10:,} characters, s", f"{CHARACTERS:,}, s", "Ratio", "Peak GiB"], rows)
        runs = [(own, jobs, annotate(own, jobs)) for own, jobs in ((texts[: STREAM // 10], 1), (texts, 1), (texts, 2))]
        rows = [
            [f"{len(own):,}", jobs, f"{sum(len(t.split()) for t in own) / run.seconds:,.0f}", f"{run.gib:.2f}"]
            for own, jobs, run in runs
        ]
        print_table(["Documents", "`--jobs`", "Words a second, start-up included", "Peak GiB of a process"], rows)
        one, two = (Path(folder, f"{jobs}.jsonl").read_bytes() for jobs in (1, 2))
        print(f"Two jobs are {runs[1][2].seconds / runs[2][2].seconds:.2f} times as fast. Same output: {one == two}.")
        print(f"The output has {len(one) / sum(len(text.split()) for text in texts):.0f} bytes a word.")


if __name__ == "__main__":
    typer.run(main)
