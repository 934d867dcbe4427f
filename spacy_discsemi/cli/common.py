"""Options and output that the commands share."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ..errors import DiscsemiError, FileError
from ..views import printable

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")

Model = Annotated[str, typer.Option("--model", "-m", help="A bundled pipeline's name, or a pipeline's folder.")]
Force = Annotated[bool, typer.Option("--force", "-f", help="Replace the output if it exists.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many processes to use.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Scheme = Annotated[str | None, typer.Option(help="Which of the model's label sets to use. Default: its last.")]
LabelColumn = Annotated[str, typer.Option(help="The column that holds the labels.")]
Seed = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL=WORD,WORD", help="Words to expect with a label. May be repeated."),
]
Lang = Annotated[str | None, typer.Option(help="The language's code. Default: the base's, or en.")]
Base = Annotated[str | None, typer.Option(help="The parser to build on, or none. Default: en for English, else none.")]


def split_list(listed: str) -> list[str]:
    return [word.strip() for word in listed.replace(";", ",").split(",") if word.strip()]


def by_label(entries: Sequence[str] | None, usage: str) -> dict[str, list[str]]:
    """The values of a repeated option of the form LABEL=A,B. Labels are put in lower case."""
    values: dict[str, list[str]] = {}
    for entry in entries or ():
        label, _, listed = " ".join(entry.split()).partition("=")
        if not (label.strip() and split_list(listed)):
            raise DiscsemiError(f"{usage}, not {entry!r}.")
        values.setdefault(label.strip().lower(), []).extend(split_list(listed))
    return values


def read_seeds(entries: Sequence[str] | None) -> dict[str, list[str]]:
    return by_label(entries, "--seed takes a label and its words, as in advice=should,consider")


def raw_files(inputs: Sequence[Path], output: Path | None) -> list[Path]:
    """The files of text that were named or lie in the named folders. An earlier output among the latter is no input."""
    from .. import formats

    files, old = [], output if output and output.is_file() else None
    for path in inputs:
        found = formats.files_in(path, raw=True)
        files += [file for file in found if not (old and path.is_dir() and file.samefile(old))]
        if skipped := formats.binaries_in(path):
            say(f"discsemi: passed over PDF or other binary files: {len(skipped):,}, such as {skipped[0]}.")
    return files


def check_output(output: Path | None, inputs: Sequence[Path], force: bool) -> None:
    """Refuse to write over an input, or unasked over anything: it may hold someone's labels."""
    if output is None or not output.exists():
        return
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise FileError(output, "is also an input. Write to another file.")
    if not force and (any(output.iterdir()) if output.is_dir() else output.stat().st_size):
        raise FileError(output, "exists already. Choose another name, or replace it with --force.")


def say(message: object) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)


def console() -> "Console":
    """Standard output, in UTF-8 whatever the locale."""
    from rich.console import Console

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 110)


def progress(items: Iterable[T], what: str, *, total: int | None = None, quiet: bool = False) -> Iterator[T]:
    """The items, with a progress bar on standard error if that is a terminal."""
    from rich import progress as bars
    from rich.console import Console

    if quiet or not sys.stderr.isatty():
        yield from items
        return
    columns: list[Any] = [what, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()]
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total)
