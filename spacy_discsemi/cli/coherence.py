import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError
from .common import Force, Model, check_output, console, progress


def coherence(
    inputs: Annotated[list[Path], typer.Argument(help="Text, Markdown or JSONL files, folders, or -.")],
    model: Model = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl file, or - for standard output.")
    ] = None,
    force: Force = False,
) -> None:
    """Score how well each document hangs together, and point to its weakest sentences."""
    from .. import formats
    from ..files import STDIN, replacing
    from ..pipeline.loading import load_for_coherence
    from ..views.coherence import show_coherence, to_record

    if output not in (None, STDIN) and output and output.suffix.lower() != ".jsonl":
        raise FileError(output, "`coherence` writes .jsonl files.")
    files = [file for path in inputs for file in formats.files_in(path, raw=True) if file != output or file in inputs]
    check_output(output, files, force)
    nlp = load_for_coherence(model)
    docs = nlp.pipe((doc for file in files for doc in formats.read(file, nlp)), batch_size=4)
    records = map(to_record, progress(docs, "Scoring", quiet=output in (None, STDIN) and sys.stdout.isatty()))
    lines = (json.dumps(record) + "\n" for record in records)
    if output is None:
        screen = console()
        for record in records:
            screen.print(*show_coherence(record), sep="\n")
    elif output == STDIN:
        sys.stdout.writelines(lines)
    else:
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(lines)
