import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import FileError
from .common import Force, Model, check_output, console, progress, raw_files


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
    from ..formats.documents.text import make_doc
    from ..pipeline.loading import load_for_coherence
    from ..views.coherence import show_coherence, to_record

    if output and output != STDIN and output.suffix.lower() != ".jsonl":
        raise FileError(output, "`coherence` writes .jsonl files.")
    files = raw_files(inputs, output)
    check_output(output, files, force)
    nlp = load_for_coherence(model)

    def score(file: Path, name: object, text: str) -> dict[str, Any]:
        with nlp.memory_zone():
            return to_record(nlp(make_doc(nlp, text, name, file)))

    scored = (score(file, *document) for file in files for document in formats.read_texts(file))
    records = progress(scored, "Scoring", quiet=output in (None, STDIN) and sys.stdout.isatty())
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
