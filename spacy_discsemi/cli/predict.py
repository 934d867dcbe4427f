from pathlib import Path
from typing import Annotated, Literal

import typer

from .common import Encoding, Force, LabelColumn, Lang, Model, Scheme, Tally, check_output, progress, say


def predict(
    file: Annotated[Path, typer.Argument(help="A table or other file of pairs, or a .tok or .conllu file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to write.")],
    model: Model = None,
    scheme: Scheme = None,
    task: Annotated[
        Literal["segments", "connectives"] | None,
        typer.Option(help="What to mark in a .tok or .conllu file. Default: what it marks, or segments."),
    ] = None,
    shared_labels: Annotated[bool, typer.Option("--shared-labels", help="Write DISRPT 2025's 17 labels.")] = False,
    label_column: LabelColumn = "label",
    lang: Lang = None,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Copy a file of pairs with its labels filled in, or a file of words with its marks."""
    from ..formats.losses import tallying
    from ..pipeline.languages import default_model
    from ..pipeline.loading import load_pipeline
    from ..tasks.predict import predict as fill_in

    check_output(output, [file], force)
    nlp, tally = load_pipeline(model or default_model(lang), lang), Tally()
    with tallying() as losses:
        fill_in(
            nlp,
            file,
            output,
            scheme=scheme,
            task=task,
            label_column=label_column,
            shared_labels=shared_labels,
            skipped=tally.skip,
            track=progress,
        )
    for what, count in losses.items():
        say(f"discsemi: not labelled: {what}: {count:,}.")
    tally.finish()
