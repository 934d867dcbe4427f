import sys
from pathlib import Path
from typing import Annotated

import typer

from .common import Force, Model, check_output, console, progress


def annotate(
    inputs: Annotated[
        list[Path], typer.Argument(help="Text, Markdown or JSONL files, folders, or - for standard input.")
    ],
    model: Model = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, or - for JSONL on standard output.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many processes to use.")] = 1,
    force: Force = False,
) -> None:
    """Find the units and relations of documents."""
    from .. import formats
    from ..files import STDIN
    from ..formats.jsonl import to_line
    from ..pipeline.loading import load_pipeline
    from ..views.terminal import show_doc

    files = [file for path in inputs for file in formats.files_in(path, raw=True) if file != output or file in inputs]
    check_output(output, files, force)
    nlp = load_pipeline(model)
    on_screen = output in (None, STDIN) and sys.stdout.isatty()
    docs = (doc for file in files for doc in formats.read(file, nlp))
    results = progress(nlp.pipe(docs, n_process=jobs, batch_size=4), "Annotating", quiet=on_screen)
    if output and output != STDIN:
        formats.write(results, output)
        return
    screen = console()
    for number, doc in enumerate(results):
        if output:
            sys.stdout.write(to_line(doc))
        else:
            screen.print(*[""] * bool(number), *show_doc(doc, screen.width), sep="\n", soft_wrap=True)
