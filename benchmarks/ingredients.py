"""What each ingredient of the bundled model adds, in short runs that take them in one after another.

Usage: python benchmarks/ingredients.py WORK RAW [--steps 900]
WORK is the folder in which the workflow `bundled` has run. Runs that are finished there are not repeated.
"""

import subprocess
import sys
from pathlib import Path

import spacy
import typer
from parsing import MEASURES, row
from spacy.util import load_config
from tables import print_table

from spacy_discsemi import formats
from spacy_discsemi.tasks.evaluate import evaluate

EXCERPTS = 300  # of silver data


def script(name, *arguments):
    subprocess.run([sys.executable, f"scripts/{name}.py", *map(str, arguments)], check=True, stdout=sys.stderr)


def main(work: Path, raw: Path, steps: int = 900):
    made, own = work / "training/all", work / "training/ingredients"
    script("label", made / "teacher/model-last", raw, own / "plain", "--limit", EXCERPTS, "--reshaped", 0)
    load_config("configs/en.cfg", {"components.discsemi_pairs.model.context": False}).to_disk(own / "flat.cfg")
    gold = ["--corpus", work / "corpus", "--dropout", 0.2]
    pretrained = [*gold, "--start", work / "training/encoder", "--cache", work / "training/states"]
    plain, reshaped = (
        [*pretrained, "--silver", path, "--limit", EXCERPTS] for path in (own / "plain", made / "silver")
    )
    soft = ["--teacher", made / "teacher/model-last"]
    runs = {
        "GUM alone": ["g", steps, *gold, "--config", own / "flat.cfg"],
        "+ a BiLSTM over the units": ["g", steps, *gold],
        "+ the pretrained encoder": ["g", steps, *pretrained],
        "+ the teacher's units, heads and labels": ["sg", steps, *plain],
        "+ its probabilities as targets": ["sg", steps, *plain, *soft],
        "+ reshaped text": ["sg", steps, *reshaped, *soft],
        "+ coherence alongside": ["sgsgsgr", steps * 7 // 6, *reshaped, *soft, "--raw", raw],
    }
    docs, rows = list(formats.read(work / "corpus/dev.spacy", spacy.blank("en"))), []
    for number, (name, arguments) in enumerate(runs.items()):
        if not (output := own / str(number)).exists():
            script("distil", own / f"{number}.part", *arguments)
            (own / f"{number}.part").rename(output)
        rows.append(row(name, evaluate(spacy.load(output), docs, scheme="rst")["model"]))
    print_table(["Ingredients", *MEASURES], rows)


if __name__ == "__main__":
    typer.run(main)
