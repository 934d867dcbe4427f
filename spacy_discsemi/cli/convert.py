from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from .common import (
    Encoding,
    Force,
    Label,
    MinScore,
    Only,
    Tally,
    TextColumn,
    check_output,
    progress,
    read_selection,
    root_of,
    say,
    say_losses,
)


def convert(
    inputs: Annotated[list[Path], typer.Argument(help="Annotated files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    only: Only = None,
    label: Label = None,
    min_score: MinScore = 0.0,
    lang: Annotated[str, typer.Option(help="The language whose tokeniser makes the tokens.")] = "en",
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Copy annotations from one format to another."""
    from .. import formats
    from ..formats.inputs import Inputs
    from ..formats.losses import skipping
    from ..formats.selection import narrowed
    from ..layout.tokenizing import blank

    files = [file for path in inputs for file in formats.files_in(path, raw=False)]
    check_output(output, files, force)
    tally = Tally()
    docs = tally.count(Inputs(files, text_column, root_of(inputs)).docs(blank(lang)))
    with skipping(tally.fault):
        losses = formats.write(progress(narrowed(docs, read_selection(only, label, min_score)), "Converting"), output)
    report_output(output, losses)
    tally.finish("converted")


def report_output(output: Path | None, losses: Counter[str]) -> None:
    """Say on standard error what the output lacks."""
    if output and output.is_dir():
        say(f"{output} is a folder, because this format holds one document a file.")
    say_losses(f"Left out of {output}:" if output else "Left out:", losses)
