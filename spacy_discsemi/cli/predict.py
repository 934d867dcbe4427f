from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import FileError
from .common import Force, Model, Scheme, check_output, progress


class Task(StrEnum):
    segments = "segments"
    connectives = "connectives"


def predict(
    file: Annotated[Path, typer.Argument(help="A DISRPT .rels, .tok or .conllu file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to write.")],
    model: Model = "en",
    scheme: Scheme = None,
    task: Annotated[
        Task | None, typer.Option(help="What to mark in a .tok or .conllu file. Default: segments.")
    ] = None,
    shared_labels: Annotated[bool, typer.Option("--shared-labels", help="Write DISRPT 2025's 17 labels.")] = False,
    force: Force = False,
) -> None:
    """Copy a file of pairs with its label column filled in, or a file of words with its marks."""
    from ..files import extension
    from ..formats.disrpt import shared_label, write_marks
    from ..formats.rels import Rels
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import classifier_of, label_pairs

    if extension(file) in (".tok", ".conllu"):
        if output.suffix.lower() != extension(file):
            raise FileError(output, f"the copy of {file.name} must end in {extension(file)}.")
        if shared_labels:
            raise FileError(file, "holds words, not pairs. Leave out --shared-labels.")
        check_output(output, [file], force)
        marks: Literal["segments", "connectives"] = "connectives" if task == Task.connectives else "segments"
        write_marks(file, output, load_pipeline(model), marks, track=lambda docs: progress(docs, "Marking"))
        return
    if task:
        raise FileError(file, "--task is for .tok and .conllu files. Leave it out.")
    for path in (file, output):
        if extension(path) != ".rels":
            raise FileError(
                path, "`predict` takes .rels, .tok and .conllu files. For raw text, use `discsemi annotate`."
            )
    check_output(output, [file], force)
    table, nlp = Rels(file), load_pipeline(model)
    classifier = classifier_of(nlp, scheme)
    labels = {
        row.line: shared_label(relation.label) if shared_labels else relation.label
        for doc, rows, pairs in progress(table.documents(nlp), "Labelling")
        for row, relation in zip(rows, label_pairs(nlp, doc.text, pairs, classifier), strict=True)
    }
    table.write(labels, output)
