import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import FileError
from .common import Encoding, Force, Lang, Tally, TextColumn, check_output, console, progress, raw_inputs


def coherence(
    inputs: Annotated[list[Path], typer.Argument(help="Files of documents, folders, or - for standard input.")],
    model: Annotated[str, typer.Option("--model", "-m", help="A pipeline that has a coherence scorer.")] = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl file, or - for standard output.")
    ] = None,
    lang: Lang = None,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Score how well each document hangs together, and point to its weakest sentences."""
    from ..files import STDIN, replacing
    from ..formats.json_text import to_json
    from ..pipeline.languages import is_english_only
    from ..pipeline.loading import load_for_coherence
    from ..tasks.coherence import with_coherence
    from ..views.coherence import show_coherence

    if output and output != STDIN and output.suffix.lower() != ".jsonl":
        raise FileError(output, "`coherence` writes .jsonl files.")
    documents = raw_inputs(inputs, text_column)
    check_output(output, documents.files, force, documents.skipped)
    nlp, tally = load_for_coherence(model, lang), Tally()

    def scored() -> Iterator[dict[str, Any]]:
        for source, record in tally.records(documents, english=is_english_only(nlp)):
            try:
                yield with_coherence(source, record, nlp)
            except FileError as error:
                tally.fault(error)

    records = progress(tally.count(scored()), "Scoring", quiet=output in (None, STDIN) and sys.stdout.isatty())
    lines = (to_json(record) + "\n" for record in records)
    screen = console()
    if output is None:
        for record in records:
            screen.print(*show_coherence(record), sep="\n")
    elif output == STDIN:
        sys.stdout.writelines(lines)
    else:
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines)
    tally.finish("scored")
