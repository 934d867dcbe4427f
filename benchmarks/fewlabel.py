"""Scores from few labels on dev splits, beside a baseline; with --ablate, what each part of the method adds.

Usage: python benchmarks/fewlabel.py DISRPT_DATA [--guidance FOLDER --raw FILE...] [--base en] [--only scidtb]...
"""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from studies import Data, Study, disrpt
from tables import both, percent, print_table

from spacy_discsemi.features.pair_features import ENCODED, VERBS
from spacy_discsemi.linear.logistic import Method

SIZES = {"scidtb": (100, 1000), "stac": (100,), "pcc": (100,), "gcdt": (100,), "guidance": (141,)}
LADDER = (100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000, 3000)
PLAIN = Method(without=ENCODED)
WITH_BASE = ["parser_labels", "parser_units", "connectives"]
# Each method, with the auxiliary problems of its θ and whether that is scaled.
METHODS = {
    "Default": (Method(), [], True),
    "No vectors from the base": (PLAIN, [], True),
    "No verb groups": (Method(without=VERBS), [], True),
    "No word vectors": (Method(without=("meanings",)), [], True),
    "No unit states": (Method(without=("states", "firsts")), [], True),
    "No label names": (Method(names=0), [], True),
    "Fixed weights of feature groups": (Method(mix=False), [], True),
    "No class balancing": (Method(balance=0), [], True),
    "With self-training": (Method(self_training=True), [], True),
    "With θ": (Method(), WITH_BASE, True),
    "No vectors, but θ from the parser's labels": (PLAIN, ["parser_labels"], True),
    "No vectors, but θ from its hidden units": (PLAIN, ["parser_units"], True),
    "The same, not scaled": (PLAIN, ["parser_units"], False),
    "No vectors, but θ from connectives": (PLAIN, ["connectives"], True),
    "No vectors, but θ from opening words": (PLAIN, ["openings"], True),
}


def needed(study, target, samples):
    """The fewest labels on the ladder at which the baseline's mean macro-F1 reaches the target."""
    sizes = [n for n in LADDER if n < len(study.rows)]
    reached = (n for n in sizes if mean(study.baseline(rows)[1] for rows in study.samples(n, samples)) >= target)
    return next((f"{n:,}" for n in reached), f"over {sizes[-1]:,}")


def ablation(study, n, samples):
    for method, problems, scaled in METHODS.values():
        usable = [name for name in problems if study.finder.base.parser or not name.startswith("parser")]
        if problems and not usable:
            yield "–"
            continue
        study.learn(usable, scaled)
        results = [study.run(rows, method) for rows in study.samples(n, samples)]
        yield " / ".join(percent(mean(values)) for values in zip(*results, strict=True))


def main(
    data: Path,
    guidance: Annotated[Path | None, typer.Option(help="Holds guidance_train.csv and guidance_dev.csv.")] = None,
    raw: Annotated[list[Path] | None, typer.Option(help="Raw text for the guidance set.")] = None,
    base: str = "en",
    only: Annotated[list[str] | None, typer.Option(help=" or ".join(SIZES))] = None,
    samples: int = 5,
    ablate: bool = False,
):
    table, columns, problems = [], {}, ["connectives", "openings"] * ablate
    for name in only or [name for name in SIZES if guidance or name != "guidance"]:
        if name == "guidance":
            study = Study(
                Data([guidance / "guidance_train.csv"], [guidance / "guidance_dev.csv"], raw or []), base, problems
            )
        else:
            study = Study(disrpt(data, name), base, problems)
        for n in SIZES[name]:
            ours, theirs = ([run(rows) for rows in study.samples(n, samples)] for run in (study.run, study.baseline))
            match = needed(study, mean(f for _, f in ours), samples) if n == 100 else "–"
            table.append([name, f"{n:,}", both(theirs), both(ours), match])
        if ablate:
            columns[name] = list(ablation(study, SIZES[name][0], samples))
    print_table(["Data", "Labels", "Baseline", f"`train --base {base}`", "Labels for the baseline to match"], table)
    if ablate:
        print_table(["Method", *columns], zip(METHODS, *columns.values(), strict=True))


if __name__ == "__main__":
    typer.run(main)
