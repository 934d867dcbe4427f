"""How the time and memory of `discsemi annotate` grow with the input.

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

        def annotate(own):
            source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
            source.write_text("".join(json.dumps({"text": text}) + "\n" for text in own))
            return measure("annotate", source, "-m", model, "-o", output, "--force")

        start = min(annotate(["We left because it rained."]).seconds for _ in range(3))
        rows = []
        for name, shape in SHAPES.items():
            small, large = (annotate(first(shape(texts), size)) for size in (CHARACTERS // 10, CHARACTERS))
            times = small.seconds - start, large.seconds - start
            rows.append([name, *(f"{t:.1f}" for t in times), f"{times[1] / times[0]:.1f}", f"{large.gib:.2f}"])
        print_table(["Input", f"{CHARACTERS // 10:,} characters, s", f"{CHARACTERS:,}, s", "Ratio", "Peak GiB"], rows)
        runs = [(own, annotate(own)) for own in (texts[: STREAM // 10], texts)]
        rows = [
            [f"{len(own):,}", f"{sum(len(text.split()) for text in own) / run.seconds:,.0f}", f"{run.gib:.2f}"]
            for own, run in runs
        ]
        print_table(["Documents", "Words a second, start-up included", "Peak GiB"], rows)


if __name__ == "__main__":
    typer.run(main)
