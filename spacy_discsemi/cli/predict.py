from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError
from .common import Force, Model, Scheme, check_output, progress


def predict(
    file: Annotated[Path, typer.Argument(help="A DISRPT .rels file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The copy to write.")],
    model: Model = "en",
    scheme: Scheme = None,
    force: Force = False,
) -> None:
    """Copy a file of pairs with its label column filled in."""
    from ..files import extension
    from ..formats.rels import Rels
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import classifier_of, label_pairs

    for path in (file, output):
        if extension(path) != ".rels":
            raise FileError(path, "`predict` reads and writes .rels files. For raw text, use `discsemi annotate`.")
    check_output(output, [file], force)
    table, nlp = Rels(file), load_pipeline(model)
    classifier = classifier_of(nlp, scheme)
    labels = {
        row.line: relation.label
        for doc, rows, pairs in progress(table.documents(nlp), "Labelling")
        for row, relation in zip(rows, label_pairs(nlp, doc.text, pairs, classifier), strict=True)
    }
    table.write(labels, output)
