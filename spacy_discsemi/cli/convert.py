import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .common import Force, check_output, progress

if TYPE_CHECKING:
    from spacy.tokens import Doc


def convert(
    inputs: Annotated[list[Path], typer.Argument(help="Annotated files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    lang: Annotated[str, typer.Option(help="The language whose tokeniser makes the tokens.")] = "en",
    force: Force = False,
) -> None:
    """Copy annotations from one format to another."""
    from .. import formats
    from ..pipeline.loading import blank

    files = [file for path in inputs for file in formats.files_in(path, raw=False)]
    check_output(output, files, force)
    nlp = blank(lang)
    write_output(progress((doc for file in files for doc in formats.read(file, nlp)), "Converting"), output)


def write_output(docs: Iterable["Doc"], output: Path) -> None:
    """Write the documents, and say on standard error what the output lacks."""
    from .. import formats
    from ..views.terminal import printable

    losses = formats.write(docs, output)
    if output.is_dir():
        print(printable(f"{output} is a folder, because this format holds one document a file."), file=sys.stderr)
    if losses:
        listed = "".join(f"\n  {what}: {count:,}" for what, count in losses.items())
        print(printable(f"Left out of {output}:{listed}"), file=sys.stderr)
