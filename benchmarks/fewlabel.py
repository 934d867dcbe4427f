"""Scores from few labels on dev splits, beside a baseline; with --ablate, what each part of the method adds.

Usage: python benchmarks/fewlabel.py DISRPT_DATA [--guidance FOLDER --raw FILE...] [--base en] [--only scidtb]...
"""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from studies import Data, Study, disrpt
from tables import both, percent, print_table

from spacy_discsemi.features.evidence import ENCODED
from spacy_discsemi.linear.logistic import Method

SIZES = {"scidtb": (100, 1000), "stac": (100,), "pcc": (100,), "gcdt": (100,), "guidance": (141,)}
LADDER = (100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000, 3000)
METHODS = {
    "Default": Method(),
    "No raw text": Method(without=("theta",)),
    "No vectors from the base": Method(without=ENCODED),
    "Neither": Method(without=("theta", *ENCODED)),
    "No word vectors": Method(without=("meanings",)),
    "No unit states": Method(without=("states", "firsts")),
    "No order-free words": Method(without=("either",)),
    "No label names": Method(names=0),
    "Fixed shares": Method(mix=False),
    "No class balancing": Method(balance=0),
    "With self-training": Method(self_training=True),
}
# Without the base's vectors, so that the effect of θ shows.
THETAS = {
    "θ alone, from the parser's labels": (["parser_labels"], True),
    "θ alone, from the parser's hidden units": (["parser_units"], True),
    "The same, not scaled": (["parser_units"], False),
    "θ alone, from connectives": (["connectives"], True),
    "θ alone, from opening words": (["openings"], True),
}


def needed(study, target, samples):
    """The fewest labels on the ladder at which the baseline's mean macro-F1 reaches the target."""
    sizes = [n for n in LADDER if n < len(study.rows)]
    reached = (n for n in sizes if mean(study.baseline(rows)[1] for rows in study.samples(n, samples)) >= target)
    return next((f"{n:,}" for n in reached), f"over {sizes[-1]:,}")


def ablation(study, n, samples):
    def cell(method):
        results = [study.run(rows, method) for rows in study.samples(n, samples)]
        return " / ".join(percent(mean(values)) for values in zip(*results, strict=True))

    cells = [cell(method) for method in METHODS.values()]
    structural = study.classifier.structural
    settings = structural.problem_names, structural.scaled
    for problems, scaled in THETAS.values():
        if not set(problems) <= {*settings[0], "openings"}:
            cells.append("–")
            continue
        structural.problem_names, structural.scaled = problems, scaled
        study.learn(study.pool)
        cells.append(cell(Method(without=ENCODED)))
    structural.problem_names, structural.scaled = settings
    study.learn(study.pool)
    return cells


def main(
    data: Path,
    guidance: Annotated[Path | None, typer.Option(help="Holds guidance_train.csv and guidance_dev.csv.")] = None,
    raw: Annotated[list[Path] | None, typer.Option(help="Raw text for the guidance set.")] = None,
    base: str = "en",
    only: Annotated[list[str] | None, typer.Option(help=" or ".join(SIZES))] = None,
    samples: int = 5,
    ablate: bool = False,
):
    table, columns = [], {}
    for name in only or [name for name in SIZES if guidance or name != "guidance"]:
        if name == "guidance":
            study = Study(Data([guidance / "guidance_train.csv"], [guidance / "guidance_dev.csv"], raw or []), base)
        else:
            study = Study(disrpt(data, name), base)
        for n in SIZES[name]:
            ours, theirs = ([run(rows) for rows in study.samples(n, samples)] for run in (study.run, study.baseline))
            match = needed(study, mean(f for _, f in ours), samples) if n == 100 else "–"
            table.append([name, f"{n:,}", both(theirs), both(ours), match])
        if ablate:
            columns[name] = ablation(study, SIZES[name][0], samples)
    print_table(["Data", "Labels", "Baseline", f"`train --base {base}`", "Labels for the baseline to match"], table)
    if ablate:
        print_table(["Method", *columns], zip([*METHODS, *THETAS], *columns.values(), strict=True))


if __name__ == "__main__":
    typer.run(main)
