import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FileError
from .common import Force, Jobs, Model, Scheduler, check_output, console, progress, raw_files, say
from .convert import report_output

if TYPE_CHECKING:
    from ..tasks.annotate import Job, Results
    from ..workers import Workers

PARTIAL = 3  # the exit status when some documents were left out


def annotate(
    inputs: Annotated[
        list[Path], typer.Argument(help="Text, Markdown or JSONL files, folders, or - for standard input.")
    ],
    model: Model = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, or - for JSONL on standard output.")
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    scheme: Annotated[
        list[str] | None, typer.Option(help="Also use a scheme that is off by default, such as pdtb or causal.")
    ] = None,
    central: Annotated[
        int | None, typer.Option(min=1, metavar="WORDS", help="Add a summary: the most nuclear units, up to this long.")
    ] = None,
    chunks: Annotated[
        int | None, typer.Option(min=1, metavar="WORDS", help="Add chunks for retrieval, each up to this long.")
    ] = None,
    force: Force = False,
) -> None:
    """Find the units and relations of documents."""
    from .. import formats
    from ..files import STDIN, extension
    from ..formats.documents import jsonl
    from ..pipeline.loading import fingerprint, portable
    from ..tasks.annotate import Job
    from ..workers import Workers

    files = raw_files(inputs, output)
    check_output(output, files, force)
    writer = output and (jsonl.write if output == STDIN else formats.writer_of(output))
    if (central or chunks) and output and output != STDIN and extension(output) not in (".jsonl", ".spacy"):
        raise FileError(output, "cannot hold a summary or chunks. Write .jsonl, or leave out -o.")
    job = Job(portable(model), fingerprint(model), tuple(scheme or ()), central, chunks, writer is jsonl.write)
    workers, tally = Workers(jobs, scheduler), _Tally()
    if output and output != STDIN:
        _write(job, workers, files, output, tally)
    else:
        results = (results for _, results in workers.map(job, job.shards(files)))
        _print(job, progress(tally.documents(results), "Annotating", quiet=sys.stdout.isatty()))
    if tally.faults and tally.done:
        say(f"discsemi: {tally.done:,} annotated, {tally.faults:,} left out.")
    if tally.faults:
        raise typer.Exit(PARTIAL if tally.done else 1)


class _Tally:
    done = faults = 0

    def documents(self, shards: Iterable["Results"]) -> Iterator[bytes]:
        """The documents that went through. The others are reported."""
        for documents, faults in shards:
            for fault in faults:
                say(f"discsemi: {fault}")
            self.done, self.faults = self.done + len(documents), self.faults + len(faults)
            yield from documents


def _write(job: "Job", workers: "Workers", files: list[Path], output: Path, tally: _Tally) -> None:
    from .. import formats
    from ..files import replacing
    from ..formats.losses import tallying
    from ..tasks.annotate import to_docs
    from ..tasks.journal import journal_of

    with journal_of(output) as journal, tallying() as losses:
        if journal.files():
            say(f"Resuming from {journal.folder}.")

        def kept() -> Iterator["Results"]:
            for shard, results in workers.map(job, job.shards(files), lambda shard: journal.get(job.key(shard))):
                journal.add(job.key(shard), results)
                yield results

        try:
            for _ in progress(tally.documents(kept()), "Annotating"):
                pass
        except BaseException:
            if len(journal.files()) > 1:
                say(f"The work so far is in {journal.folder}. Run the same command again to resume.")
            raise
        if tally.faults and not tally.done:
            return
        if job.as_lines:
            with replacing(output) as scratch, scratch.open("wb") as file:
                file.writelines(journal.documents())
        else:
            losses += formats.write(to_docs(journal.documents()), output)
    report_output(output, losses)


def _print(job: "Job", documents: Iterable[bytes]) -> None:
    from ..tasks.annotate import to_docs
    from ..views.terminal import show_doc, show_uses

    screen = console()
    if job.as_lines:
        for line in documents:
            print(line.decode().rstrip("\n"))
        return
    for number, doc in enumerate(to_docs(documents)):
        found, has_tree = job.schemes_shown()
        uses = show_uses(doc, central=bool(job.central), chunks=bool(job.chunks))
        screen.print(
            *[""] * bool(number), *show_doc(doc, screen.width, found, tree=has_tree), *uses, sep="\n", soft_wrap=True
        )
