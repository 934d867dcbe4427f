"""Options and output that the commands share."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ..errors import DiscsemiError, FileError, LanguageError, name_of
from ..views import printable

if TYPE_CHECKING:
    from rich.console import Console

    from ..formats.inputs import Inputs
    from ..formats.json_text import Record
    from ..formats.selection import Selection
    from ..plugins import Source
    from ..training.raw import Passage

T = TypeVar("T")
PARTIAL = 3  # the exit status when some documents were left out


def _use_encoding(name: str | None) -> None:
    if name:
        from ..files import ENCODING, codec_of

        ENCODING.set(codec_of(name))


Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=_use_encoding, help="The encoding of text files, such as cp1251."),
]
TextColumn = Annotated[str, typer.Option(metavar="NAME", help="The column of texts in a table of documents.")]
Model = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", help="A bundled pipeline's name, or a folder. Default: en, or xx_trf for another --lang."
    ),
]
Force = Annotated[
    bool, typer.Option("--force", "-f", help="Replace the output if it exists. An input is never replaced.")
]
Jobs = Annotated[int, typer.Option(min=1, help="How many processes to use.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Scheme = Annotated[str | None, typer.Option(help="Which of the model's label sets to use. Default: its last.")]
LabelColumn = Annotated[str, typer.Option(help="The column that holds the labels.")]
Only = Annotated[str | None, typer.Option(metavar="SCHEME", help="This scheme alone. A table gets a column a role.")]
Label = Annotated[list[str] | None, typer.Option(help="Write only this label. May be repeated.")]
MinScore = Annotated[float, typer.Option(min=0, max=1, help="Write only what has this score or more.")]
Seed = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL=WORD,WORD", help="Words to expect with a label. May be repeated."),
]
Roles = Annotated[
    list[str] | None,
    typer.Option(metavar="LABEL=DEPENDENT,HEAD", help="Names for a label's two sides. May be repeated."),
]
Lang = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The texts' language, such as de. With en, an English model skips no document."),
]
Base = Annotated[
    str | None,
    typer.Option(
        "--base",
        "-m",
        help="The parser to build on, none, or a finder to adapt, such as rules. "
        "Default: en, or xx_trf for another --lang if it can run.",
    ),
]


def split_list(listed: str) -> list[str]:
    return [word.strip() for word in listed.replace(";", ",").split(",") if word.strip()]


def read_selection(only: str | None, labels: Sequence[str] | None, min_score: float) -> "Selection":
    from ..formats.selection import Selection

    return Selection(only, tuple(label for listed in labels or () for label in split_list(listed.lower())), min_score)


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


def read_roles(entries: Sequence[str] | None) -> dict[str, list[str]]:
    return by_label(entries, "--roles takes a label and two names, as in obligation=trigger,duty")


def raw_inputs(paths: Sequence[Path], text_column: str) -> "Inputs":
    """The files of text that were named or lie in the named folders. A folder's other files are named as skipped."""
    from ..formats.folders import raw_files
    from ..formats.inputs import Inputs

    others: list[Path] = []

    def skipped(file: Path, reason: str) -> None:
        others.append(file)
        say(f"discsemi: skipped {name_of(file)}: {reason}")

    files = [file for path in paths for file in raw_files(path, text_column, skipped)]
    return Inputs(files, text_column, root_of(paths), others)


def root_of(paths: Sequence[Path]) -> Path | None:
    """The folder above the absolute paths. It tells where a user keeps things, so it is no part of an id."""
    folders = [path.parent for path in paths if path.is_absolute()]
    with suppress(ValueError):  # there are none, or they are on several drives
        return Path(os.path.commonpath(folders))
    return None


class Tally:
    """Counts the documents that went through, and reports the others."""

    done = faults = foreign = 0

    def __init__(self) -> None:
        self.losses: Counter[str] = Counter()  # what the readers left out of the documents

    def fault(self, error: object) -> None:
        say(f"discsemi: {error}")
        self.faults += 1

    def skip(self, error: object) -> None:
        """Of a document in a language that the model does not read."""
        self.fault(error)
        self.foreign += 1

    def count(self, documents: Iterable[T]) -> Iterator[T]:
        """The documents. If there were only faults, the command ends before it writes anything."""
        for document in documents:
            self.done += 1
            yield document
        if self.faults and not self.done:
            raise typer.Exit(PARTIAL if self.foreign else 1)

    def records(self, inputs: "Inputs", *, english: bool) -> Iterator[tuple["Source", "Record"]]:
        """The documents that can be read. With `english`, those that are clearly in another language are not."""
        from ..formats.losses import tallied
        from ..pipeline.language_filter import check_language

        for source, record in tallied(inputs.records(self.fault), self.losses):
            try:
                if english:
                    check_language(record["text"], source.path, source.line, record["id"])
            except LanguageError as error:
                self.skip(error)
            else:
                yield source, record

    def texts(self, inputs: "Inputs", base: str | None, lang: str | None) -> Iterator["Passage"]:
        """The documents that a base, or the default one, can read."""
        from ..pipeline.loading import needs_english
        from ..training.raw import Passage

        records = self.records(inputs, english=needs_english(base or "en", lang))
        return self.count(Passage(str(record["id"]), record["text"]) for _, record in records)

    def finish(self, verb: str | None = None) -> None:
        say_losses("Left out of the documents:", self.losses)
        if self.faults:
            done = f"{self.done:,} {verb}, " if verb else ""
            say(f"discsemi: {done}{self.faults:,} left out.")
            raise typer.Exit(PARTIAL)


def check_output(output: Path | None, inputs: Sequence[Path], force: bool, skipped: Sequence[Path] = ()) -> None:
    """Refuse to write over an input, or unasked over anything, now or when the run ends: it may hold labels."""
    from ..files import STDIN, has_content, protect
    from ..formats.earlier import is_replaceable

    if output is None or output == STDIN:
        return
    if output.exists() and any(_is_same(output, path) for path in inputs):
        raise FileError(output, "is also an input. Write to another file.")
    is_skipped = output.is_file() and has_content(output) and any(_is_same(output, path) for path in skipped)
    if is_skipped and not is_replaceable(output):
        raise FileError(output, "is also an input: it is in the folder and may hold labels. Write to another file.")
    if not force:
        if has_content(output):
            raise FileError(output, "exists already. Choose another name, or replace it with --force.")
        protect(output)


def _is_same(output: Path, path: Path) -> bool:
    try:
        return os.path.samestat(output.stat(), os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat())
    except OSError:
        return False


def say(message: object) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)


def say_losses(title: str, losses: Counter[str]) -> None:
    if losses:
        say(title + "".join(f"\n  {what}: {count:,}" for what, count in losses.items()))


def warn(note: str) -> None:
    say(f"discsemi: warning: {note}")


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
