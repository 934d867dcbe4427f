from pathlib import Path
from typing import Annotated

import typer

from ..errors import DiscsemiError, FileError
from .common import Force, Lang, check_output, progress, raw_files, say


def sample(
    texts: Annotated[list[Path], typer.Argument(help="Text, Markdown or JSONL files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The sheet to write: .xlsx, .csv or .tsv.")],
    n: Annotated[int, typer.Option("-n", "--number", min=1, max=2000, help="How many pairs to pick.")] = 100,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Your trained pipeline, or the parser that finds the pairs.")
    ] = None,
    labels: Annotated[str, typer.Option(help="Labels for the drop-down, separated by commas.")] = "",
    seed: Annotated[
        list[str] | None,
        typer.Option(help="A label and words that hint at it: advice=should,consider. May be repeated."),
    ] = None,
    skip: Annotated[list[Path] | None, typer.Option(help="A sheet whose pairs are left out. May be repeated.")] = None,
    lang: Lang = None,
    force: Force = False,
) -> None:
    """Write a spreadsheet of the pairs that are most worth labelling next."""
    from ..files import replacing
    from ..formats.tables import Table, sheets, tidy
    from ..pipeline.linear import NONE
    from ..training import sampling
    from ..training.examples import pair_id

    if output.suffix.lower() not in sheets.EXTENSIONS:
        raise FileError(output, f"a sheet must end in {' or '.join(sheets.EXTENSIONS)}.")
    seeds: dict[str, list[str]] = {}
    for entry in seed or ():
        label, _, listed = tidy(entry).lower().partition("=")
        if not (label.strip() and _split(listed)):
            raise DiscsemiError(f"--seed takes a label and its words, as in advice=should,consider, not {entry!r}.")
        seeds.setdefault(label.strip(), []).extend(_split(listed))
    files = raw_files(texts, None)
    check_output(output, [*files, *(skip or ())], force)
    skipped = {pair_id(row.texts) for path in skip or () for row in Table(path).rows}
    nlp, classifier = sampling.load_sampler(model, lang)
    picks = sampling.sample(nlp, classifier, files, n, seeds=seeds, skip=skipped, track=progress)
    choices = sorted({*classifier.labels, *seeds, *_split(labels.lower())} - {NONE})
    with replacing(output) as scratch:
        sheets.write_sheet(scratch, sampling.Pick._fields, picks, [*choices, NONE])
    short = f", all that the text has of the {n} asked for" * (len(picks) < n)
    say(f"Wrote {len(picks)} pairs{short}. Fill in the label column, with {NONE} for no relation.")


def _split(listed: str) -> list[str]:
    return [word.strip() for word in listed.replace(";", ",").split(",") if word.strip()]
