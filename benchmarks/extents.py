"""How many of the conditions in the task `rules` a pipeline finds whole, with no training.

python benchmarks/extents.py TASKS_FOLDER
"""

from pathlib import Path

import typer
from tables import percent, print_table
from tasks import read_task

import spacy_discsemi
from spacy_discsemi import Relation
from spacy_discsemi.metrics.findings import match_relations

CONDITIONS = ("contingency-condition", "context-circumstance")
ARGUMENTS = {"Head units": lambda r: (r.arg1, r.arg2), "Extents": lambda r: (r.extent1, r.extent2)}


def findings(doc, arguments):
    pairs = [arguments(r) for r in doc._.relations if r.scheme == "rst" and r.label in CONDITIONS]
    return [Relation(*sorted(pair, key=lambda unit: unit.start_char), "condition") for pair in pairs]


def recall(gold, found, least):
    matches = [
        index for pair in zip(gold, found, strict=True) for index in match_relations(*pair, least=least, labels=False)
    ]
    return sum(index is not None for index in matches) / sum(map(len, gold))


def main(folder: Path, model: str = "en"):
    nlp = spacy_discsemi.load(model)
    rows = []
    for split in ("train", "dev"):
        references = read_task(folder, "rules", split, nlp)
        gold = [[r for r in doc._.relations if r.label != "exception"] for doc in references]
        docs = list(nlp.pipe(doc.text for doc in references))
        for name, arguments in ARGUMENTS.items():
            found = [findings(doc, arguments) for doc in docs]
            recalls = [percent(recall(gold, found, least)) for least in (0.5, 0.9)]
            rows.append([split, sum(map(len, gold)), name, *recalls])
    print_table(["Split", "Conditions", "Arguments", "Recall at half", "Recall at 0.9 (whole)"], rows)


if __name__ == "__main__":
    typer.run(main)
