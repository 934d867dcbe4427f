"""The bundled finders `rules` and `causal`, on documents that they did not learn from.

Usage: python benchmarks/bundled_finders.py rules TASKS [--model en]... [--model en=FINDER]...
       python benchmarks/bundled_finders.py causal [--model en]... [--model en=FINDER]...
       python benchmarks/bundled_finders.py speed FILE.pdf...
`en=FINDER` runs a file that scripts/finders.py wrote in place of the bundled weights.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Annotated

import modal_rules
import numpy as np
import pypdfium2
import spacy
import typer
from tables import percent, print_table
from threadpoolctl import threadpool_limits

import spacy_discsemi
from spacy_discsemi import Unit, formats
from spacy_discsemi.metrics.counts import prf
from spacy_discsemi.metrics.findings import match

LABELS = Path(__file__).parents[1] / "assets" / "labels"
PEER = "en_core_web_sm"
HEADER = ["Precision", "Recall", "F1", "F1, complete", "Error of the scores"]
PAGES = 50
PEAK = """
import atexit, sys
atexit.register(lambda: print(next(line for line in open("/proc/self/status") if "VmHWM" in line)))
from spacy_discsemi.cli import main
sys.argv[1:] = "annotate long.pdf --only rules -o rules.xlsx".split()
main()
"""

app = typer.Typer(help=__doc__)
Models = Annotated[list[str] | None, typer.Option(help="Default: en.")]


def load(name, scheme):
    base, _, weights = name.partition("=")
    nlp = spacy_discsemi.load(base, only=scheme)
    if weights:
        nlp.get_pipe(scheme).from_bytes(Path(weights).read_bytes())
    return nlp


def read(path):
    return list(formats.read(path, spacy.blank("en")))


def are_right(gold, found, **options):
    """For each finding of each Doc, whether it matches a gold one."""
    right = []
    for doc, findings in zip(gold, found, strict=True):
        moved = [replace(f, roles={role: Unit(doc, unit.offsets) for role, unit in f.roles.items()}) for f in findings]
        right += [number is not None for number in match(doc._.findings, moved, **options)]
    return np.array(right)


def scores(gold, found, *, scored=True):
    truths = sum(len(doc._.findings) for doc in gold)
    right, complete = are_right(gold, found), are_right(gold, found, complete=True)
    heads, whole = (prf(int(hits.sum()), len(hits), truths) for hits in (right, complete))
    chances = np.array([finding.score for findings in found for finding in findings])
    gaps = np.bincount(np.minimum(10 * chances, 9).astype(int), chances - right)
    error = f"{np.abs(gaps).sum() / len(chances):.3f}" if scored else "–"
    return [*map(percent, (heads["p"], heads["r"], heads["f"], whole["f"])), error]


def model_rows(gold, scheme, models):
    for name in models or ["en"]:
        found = [doc._.findings for doc in load(name, scheme).pipe(doc.text for doc in gold)]
        yield [f"`{name}`", *scores(gold, found)]


def agreement(task):
    first, second = ({doc.text: doc for doc in read(LABELS / f"{task}-test-{side}.jsonl.gz")} for side in "ab")
    both = [text for text in first if text in second]
    figures = scores([first[text] for text in both], [second[text]._.findings for text in both], scored=False)
    return ["One labelling against the other", *figures]


@app.command()
def rules(tasks: Path, model: Models = None):
    parser = spacy.load(PEER)
    for name, path in (("`norms`", tasks / "norms" / "dev.jsonl"), ("Test set", LABELS / "rules-test.jsonl.gz")):
        gold = read(path)
        by_rule = [modal_rules.find(doc) for doc in parser.pipe(re_spaced(doc.text) for doc in gold)]
        rows = [["Modal verbs in a parse", *scores(gold, by_rule, scored=False)], *model_rows(gold, "rules", model)]
        print_table([name, *HEADER], rows + ([agreement("rules")] if path.parent == LABELS else []))


def re_spaced(text):
    """Without the line breaks of hard wraps, which would mislead the parser. No offset moves."""
    return "\n\n".join(paragraph.replace("\n", " ") for paragraph in text.split("\n\n"))


@app.command()
def causal(model: Models = None):
    gold = read(LABELS / "causes-test.jsonl.gz")
    print_table(["Test set", *HEADER], [*model_rows(gold, "causal", model), agreement("causes")])


@app.command()
def speed(pdfs: list[Path], rounds: int = 3):
    """Words a second of processor time on one thread, and the peak memory on Linux for fifty of the files' pages."""
    with tempfile.TemporaryDirectory() as folder:
        pages = pypdfium2.PdfDocument.new()
        for path in cycle(pdfs):
            pages.import_pages(part := pypdfium2.PdfDocument(path), list(range(min(len(part), PAGES - len(pages)))))
            if len(pages) == PAGES:
                break
        pages.save(Path(folder, "long.pdf"))
        run = subprocess.run([sys.executable, "-c", PEAK], cwd=folder, check=True, capture_output=True)
    print(f"Peak memory for {PAGES} pages: {int(run.stdout.split()[-2]) / 1024:.0f} MB\n")
    texts = [doc.text for path in pdfs for doc in read(path)]

    def rate(nlp):
        nlp("This sentence loads what is loaded late.")
        with threadpool_limits(1):
            start = time.process_time()
            list(map(nlp, texts))
            return sum(len(text.split()) for text in texts) / (time.process_time() - start)

    rates = [(rate(load("en", "rules")), rate(spacy.load(PEER))) for _ in range(rounds)]
    row = [*(f"{median(column):,.0f}" for column in zip(*rates, strict=True)), f"{median(a / b for a, b in rates):.1f}"]
    print_table(["`rules`, words a second", f"`{PEER}`", "Ratio"], [row])


if __name__ == "__main__":
    app()
