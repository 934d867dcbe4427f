from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError
from .common import (
    Encoding,
    Force,
    Lang,
    Seed,
    Tally,
    TextColumn,
    check_output,
    progress,
    raw_inputs,
    read_seeds,
    say,
    split_list,
    warn,
)


class RowUnit(StrEnum):
    clause = "clause"
    sentence = "sentence"
    pair = "pair"


def sample(
    texts: Annotated[list[Path], typer.Argument(help="Files of documents, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The sheet to write: .xlsx, .csv or .tsv.")],
    n: Annotated[int, typer.Option("-n", "--number", min=1, max=2000, help="How many rows to pick.")] = 100,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Your trained pipeline, or the parser that finds the pairs.")
    ] = None,
    labels: Annotated[str, typer.Option(help="Labels for the drop-down, separated by commas.")] = "",
    seed: Seed = None,
    unit: Annotated[
        RowUnit | None, typer.Option(help="What a row holds. Default: a pair, unless the model finds single units.")
    ] = None,
    skip: Annotated[list[Path] | None, typer.Option(help="A sheet whose rows are left out. May be repeated.")] = None,
    lang: Lang = None,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Write a spreadsheet of the rows that are most worth labelling next."""
    from ..doc.rows import NONE
    from ..files import replacing
    from ..formats.tables import Table, sheets
    from ..training import sampling
    from ..training.assembly import base_advice
    from ..training.examples import pair_key

    if output.suffix.lower() not in sheets.EXTENSIONS:
        raise FileError(output, f"a sheet must end in {' or '.join(sheets.EXTENSIONS)}.")
    seeds = read_seeds(seed)
    documents, tally = raw_inputs(texts, text_column), Tally()
    check_output(output, [*documents.files, *(skip or ())], force, documents.skipped)
    skipped = {pair_key(row.texts) for path in skip or () for row in Table(path).rows}
    finder = sampling.load_sampler(model, lang)
    for note in base_advice(model, lang):
        warn(note)
    raw = tally.texts(documents, model, lang)
    picks = sampling.sample(finder, raw, n, unit=unit, seeds=seeds, skip=skipped, track=progress)
    choices = sorted({*finder.labels, *seeds, *split_list(labels.lower())} - {NONE})
    with replacing(output) as scratch:
        sheets.write_sheet(scratch, sampling.Pick._fields, picks, [*choices, NONE])
    short = f", all that the text has of the {n} asked for" * (len(picks) < n)
    say(f"Wrote {len(picks)} rows{short}. Fill in the label column, with {NONE} for no relation.")
    tally.finish("read")
