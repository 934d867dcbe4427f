from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from ..errors import FileError
from .common import Encoding, Force, LabelColumn, Model, Scheme, check_output, progress, say


class Task(StrEnum):
    segments = "segments"
    connectives = "connectives"


def predict(
    file: Annotated[Path, typer.Argument(help="A table of pairs, or a DISRPT .rels, .tok or .conllu file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to write.")],
    model: Model = "en",
    scheme: Scheme = None,
    task: Annotated[
        Task | None, typer.Option(help="What to mark in a .tok or .conllu file. Default: what it marks, or segments.")
    ] = None,
    shared_labels: Annotated[bool, typer.Option("--shared-labels", help="Write DISRPT 2025's 17 labels.")] = False,
    label_column: LabelColumn = "label",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Copy a file of pairs with its labels filled in, or a file of words with its marks."""
    from ..files import extension
    from ..formats.losses import tallying
    from ..formats.tables import Table, is_table
    from ..formats.tables.rels import Rels
    from ..formats.tables.sheets import EXTENSIONS
    from ..formats.treebanks.disrpt import shared_label, write_marks
    from ..pipeline.loading import load_pipeline
    from ..pipeline.schemes import classifier_of
    from ..tasks.predict import predict_labels

    if extension(file) in (".tok", ".conllu"):
        if output.suffix.lower() != extension(file):
            raise FileError(output, f"the copy of {file.name} must end in {extension(file)}.")
        if shared_labels:
            raise FileError(file, "holds words, not pairs. Leave out --shared-labels.")
        check_output(output, [file], force)
        marks = cast(Literal["segments", "connectives"] | None, task)
        write_marks(file, output, load_pipeline(model), marks, track=lambda docs: progress(docs, "Marking"))
        return
    if task:
        raise FileError(file, "--task is for .tok and .conllu files. Leave it out.")
    if not is_table(file) and extension(file) != ".rels":
        raise FileError(
            file, "`predict` takes tables, .rels, .tok and .conllu files. For documents, use `discsemi annotate`."
        )
    endings = EXTENSIONS if is_table(file) else (".rels",)
    if output.suffix.lower() not in endings:
        raise FileError(output, f"the copy of {file.name} must end in {' or '.join(endings)}.")
    if not is_table(file) and label_column != "label":
        raise FileError(file, "`predict` fills the column `label` of a .rels file. Leave out --label-column.")
    check_output(output, [file], force)
    table, nlp = Table(file, label_column) if is_table(file) else Rels(file), load_pipeline(model)
    with tallying() as losses:
        labels = predict_labels(nlp, table, classifier_of(nlp, scheme), progress)
    for what, count in losses.items():
        say(f"discsemi: not labelled: {what}: {count:,}.")
    table.write({line: shared_label(label) if shared_labels else label for line, label in labels.items()}, output)
