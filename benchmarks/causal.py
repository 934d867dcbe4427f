"""The bundled finder `causal` on the dev split of the Causal News Corpus, beside the parser's own causal relations.

Usage: python benchmarks/causal.py TASKS [--model en]...
"""

from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table
from tasks import f1, read_task

import spacy_discsemi
from spacy_discsemi import Relation

CAUSAL = ("causal", "contingency", "purpose")  # the RST classes that the corpus counts as causes


def keeping(doc, wanted):
    """A copy that has only those relations, as causes between their extents."""
    copy = doc.copy()
    extents = (sorted((r.extent1, r.extent2), key=lambda unit: unit.start_char) for r in doc._.relations if wanted(r))
    copy._.relations = [Relation(first, second, "cause", "causal") for first, second in extents]
    return copy


def main(folder: Path, model: Annotated[list[str] | None, typer.Option(help="Default: en and en_open.")] = None):
    table = []
    for name in model or ("en", "en_open"):
        nlp = spacy_discsemi.load(name)
        nlp.enable_pipe("causal")
        dev = read_task(folder, "cnc", "dev", nlp)
        docs = list(nlp.pipe(doc.text for doc in dev))
        parsed = [keeping(doc, lambda r: r.scheme == "rst" and r.label.startswith(CAUSAL)) for doc in docs]
        found = [keeping(doc, lambda r: r.scheme == "causal") for doc in docs]
        table.append([f"`{name}`", *map(percent, (f1(dev, parsed), f1(dev, found), f1(dev, found, 0.9)))])
    print_table(["Model", "RST causes, purposes and conditions", "`causal`", "With whole arguments"], table)


if __name__ == "__main__":
    typer.run(main)
