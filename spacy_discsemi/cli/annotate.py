import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import DiscsemiError, FileError
from .common import (
    Encoding,
    Force,
    Jobs,
    Label,
    Lang,
    MinScore,
    Model,
    Only,
    Scheduler,
    Tally,
    TextColumn,
    check_output,
    console,
    progress,
    raw_inputs,
    read_selection,
    say,
    warn,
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
    only: Only = None,
    label: Label = None,
    min_score: MinScore = 0.0,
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
    """Find what documents say: their findings, units and relations."""
    from ..workers import Workers

    if only and set(scheme or ()) - {only}:
        raise DiscsemiError("--only runs one scheme alone. Leave out --scheme, or name each scheme with it.")
    tally = Tally()
    with Workers(jobs, scheduler).started("spacy_discsemi.tasks.annotate") as workers:
        from ..files import STDIN
        from ..formats.registry import output_format
        from ..pipeline.languages import default_model
        from ..pipeline.loading import fingerprint, portable
        from ..tasks.annotate import Job, ModelChoice

        documents = raw_inputs(inputs, text_column)
        check_output(output, documents.files, force, documents.skipped)
        file = None if output == STDIN else output
        if file and not output_format(file).extras and (central or chunks):
            raise FileError(file, "cannot hold a summary or chunks. Write .jsonl, or leave out -o.")
        model = model or default_model(lang)
        choice = ModelChoice(portable(model), fingerprint(model), tuple(scheme or ()), lang)
        ending = file.suffix.lower() if file else ".jsonl" if output else None
        job = Job(
            choice, ending, read_selection(only, label, min_score), central, chunks, 0 if ending else console().width
        )
        if file:
            _write(job, workers, documents, file, tally)
        else:
            losses: Counter[str] = Counter()
            done = _documents((results for _, results in workers.map(job, job.shards(documents))), tally, losses)
            _print(job, progress(tally.count(done), "Annotating", quiet=sys.stdout.isatty()))
            report_output(None, losses)
    tally.finish("annotated")


def _documents(shards: Iterable["Results"], tally: Tally, losses: Counter[str]) -> Iterator[object]:
    """The documents that went through. The others are reported."""
    for results in shards:
        losses.update(results.losses)
        for message in results.warnings:
            warn(message)
        for fault in results.faults:
            tally.fault(fault)
        for message in results.skipped:
            tally.skip(message)
        yield from results.documents


def _write(job: "Job", workers: "Workers", inputs: "Inputs", output: Path, tally: Tally) -> None:
    from .. import formats
    from ..files import has_content
    from ..formats.losses import tallying
    from ..tasks.journal import journal_of

    with journal_of(output) as journal, tallying() as losses:
        if journal.files():
            say(f"Resuming from {journal.folder}.")

        lost_labels: list[int] = []

        def kept() -> Iterator["Results"]:
            for shard, results in workers.map(job, job.shards(inputs), lambda shard: journal.get(job.key(shard))):
                journal.add(job.key(shard), results)
                lost_labels.append(results.lost_labels)
                yield results

        try:
            for _ in progress(tally.count(_documents(kept(), tally, losses)), "Annotating"):
                pass
        except BaseException:
            if len(journal.files()) > 1:
                say(f"The work so far is in {journal.folder}. Run the same command again to resume.")
            raise
        if any(lost_labels) and has_content(output):
            raise FileError(
                output, "is left as it is, since labels could not be read. Mend them, or choose another name."
            )
        losses.update(formats.assemble(journal.documents(), output))
    report_output(output, losses)


def _print(job: "Job", documents: Iterable[Any]) -> None:
    from ..views.terminal import from_line

    screen = console()
    for number, document in enumerate(documents):
        if job.ending:
            print(document.rstrip("\n"))
        else:
            screen.print(*[""] * bool(number), *map(from_line, document), sep="\n", soft_wrap=True)
