import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FileError
from .common import (
    Encoding,
    Force,
    Jobs,
    Lang,
    Model,
    Scheduler,
    Tally,
    TextColumn,
    check_output,
    console,
    progress,
    raw_inputs,
    say,
)
from .convert import report_output

if TYPE_CHECKING:
    from ..formats.inputs import Inputs
    from ..tasks.annotate import Job, Results
    from ..workers import Workers


def annotate(
    inputs: Annotated[list[Path], typer.Argument(help="Files of documents, folders, or - for standard input.")],
    model: Model = None,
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
    lang: Lang = None,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Find the units and relations of documents."""
    from ..files import STDIN
    from ..formats.registry import output_format
    from ..pipeline.languages import default_model
    from ..pipeline.loading import fingerprint, portable
    from ..tasks.annotate import Job
    from ..workers import Workers

    documents = raw_inputs(inputs, text_column)
    check_output(output, documents.files, force, documents.skipped)
    written = output_format(output) if output and output != STDIN else None
    if (central or chunks) and output and written and not written.extras:
        raise FileError(output, "cannot hold a summary or chunks. Write .jsonl, or leave out -o.")
    as_lines = written.lines if written else output == STDIN
    model = model or default_model(lang)
    job = Job(portable(model), fingerprint(model), tuple(scheme or ()), central, chunks, as_lines, lang)
    workers, tally = Workers(jobs, scheduler), Tally()
    if output and written:
        _write(job, workers, documents, output, tally)
    else:
        shards = (results for _, results in workers.map(job, job.shards(documents)))
        _print(job, progress(tally.count(_documents(shards, tally)), "Annotating", quiet=sys.stdout.isatty()))
    tally.finish("annotated")


def _documents(shards: Iterable["Results"], tally: Tally) -> Iterator[tuple[bytes, "Results"]]:
    """The documents that went through, each with its shard's results. The others are reported."""
    for results in shards:
        for fault in results.faults:
            tally.fault(fault)
        for message in results.skipped:
            tally.skip(message)
        yield from ((document, results) for document in results.documents)


def _write(job: "Job", workers: "Workers", inputs: "Inputs", output: Path, tally: Tally) -> None:
    from .. import formats
    from ..files import replacing
    from ..formats.losses import tallying
    from ..tasks.annotate import to_docs
    from ..tasks.journal import journal_of

    with journal_of(output) as journal, tallying() as losses:
        if journal.files():
            say(f"Resuming from {journal.folder}.")

        def kept() -> Iterator["Results"]:
            for shard, results in workers.map(job, job.shards(inputs), lambda shard: journal.get(job.key(shard))):
                journal.add(job.key(shard), results)
                yield results

        try:
            for _ in progress(tally.count(_documents(kept(), tally)), "Annotating"):
                pass
        except BaseException:
            if len(journal.files()) > 1:
                say(f"The work so far is in {journal.folder}. Run the same command again to resume.")
            raise
        if job.as_lines:
            with replacing(output) as scratch, scratch.open("wb") as file:
                file.writelines(journal.documents())
        else:
            losses += formats.write(to_docs(journal.documents()), output)
    report_output(output, losses)


def _print(job: "Job", documents: Iterable[tuple[bytes, "Results"]]) -> None:
    from ..tasks.annotate import to_docs
    from ..views.terminal import show_doc, show_uses

    screen = console()
    if job.as_lines:
        for line, _ in documents:
            print(line.decode().rstrip("\n"))
        return
    for number, (data, results) in enumerate(documents):
        (doc,) = to_docs([data])
        shown = show_doc(doc, screen.width, results.finder_schemes, tree=results.has_tree)
        uses = show_uses(doc, central=bool(job.central), chunks=bool(job.chunks))
        screen.print(*[""] * bool(number), *shown, *uses, sep="\n", soft_wrap=True)
