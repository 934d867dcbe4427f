import json
import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DiscsemiError, FileError, name_of
from ..views import printable
from .common import PARTIAL, Encoding, Tally, TextColumn, by_label, check_output, console, raw_inputs, say, warn

if TYPE_CHECKING:
    from ..labelling.llm.endpoint import Endpoint
    from ..labelling.llm.run import Run

REPORTED = 50  # passages between the lines of progress in a log


def autolabel(
    texts: Annotated[list[Path], typer.Argument(help="Files of documents, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .jsonl file of labels, new or to be continued.")],
    guide: Annotated[Path, typer.Option(help="A text file that says what each label and role means.")],
    endpoint: Annotated[
        str, typer.Option(metavar="URL", help="An OpenAI-compatible server. Its key is read from DISCSEMI_API_KEY.")
    ],
    llm: Annotated[str, typer.Option(metavar="NAME", help="The server's name for the language model.")],
    examples: Annotated[
        list[Path] | None, typer.Option(help="Annotated documents, which give labels and roles. May be repeated.")
    ] = None,
    roles: Annotated[
        list[str] | None, typer.Option(metavar="LABEL=ROLE,…,HEAD", help="A label and its roles. May be repeated.")
    ] = None,
    scheme: Annotated[
        str | None, typer.Option(help="A name for your labels, or which scheme of the examples to use.")
    ] = None,
    shots: Annotated[int, typer.Option(min=0, help="How many similar examples go with each passage.")] = 4,
    limit: Annotated[int | None, typer.Option(min=1, help="Label an even sample of this many passages.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show a prompt and the expected tokens. Send and write nothing.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, max=100, help="How many requests to run at once.")] = 4,
    timeout: Annotated[float, typer.Option(min=0.01, help="How many seconds to wait for an answer.")] = 600,
    setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A field for each request, as in max_tokens=4000. May be repeated."),
    ] = None,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Annotated[
        bool, typer.Option("--force", "-f", help="Replace labels whose guide, examples, model or text has changed.")
    ] = False,
) -> None:
    """Have a language model label passages by your guide, for `train` to learn from."""
    from ..labelling.llm.endpoint import Endpoint
    from ..labelling.llm.prompts import read_prompter
    from ..labelling.llm.run import Run, output_of
    from ..training.raw import Passage

    if output.suffix.lower() != ".jsonl":
        raise FileError(output, "the file of labels must end in .jsonl.")
    check_output(output, [*texts, guide, *(examples or ())], force=True)
    server = None if dry_run else Endpoint(endpoint, llm, timeout=timeout, settings=_read_settings(setting or ()))
    given = by_label(roles, "--roles takes a label and its roles, the head last, as in obligation=trigger,duty")
    prompter, notes = read_prompter(guide, examples or (), given, scheme, shots)
    for note in notes:
        warn(note)
    inputs, tally = raw_inputs(texts, text_column), Tally()
    others = output.resolve(), guide.resolve()
    inputs = replace(inputs, files=[file for file in inputs.files if file.resolve() not in others])
    records = tally.count(tally.records(inputs, english=False))
    documents = (Passage(str(record["id"]), record["text"]) for _, record in records)
    labels = output_of(output, prompter, llm)
    with labels.locked() if server else nullcontext():
        run = Run(documents, prompter, labels, limit=limit, force=force)
        failures = _label(run, server, jobs) if server else 0
    if dry_run:
        _show(run)
    tally.finish("documents read")
    if failures:
        raise typer.Exit(PARTIAL)


def _read_settings(entries: Sequence[str]) -> dict[str, object]:
    """A value that is not JSON is a string."""
    settings: dict[str, object] = {}
    for name, _, value in (entry.partition("=") for entry in entries):
        if not (name and value):
            raise DiscsemiError("--setting takes a name and a value, as in max_tokens=4000.")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    return settings


def _label(run: "Run", server: "Endpoint", jobs: int) -> int:
    """Shows progress, and says how far the run came however it ends. Returns the number of passages that failed."""
    from rich import progress as bars
    from rich.console import Console

    from ..labelling.llm.output import name_of_passage

    total, labelled, findings, failures = len(run.passages), 0, 0, 0
    is_log = not sys.stderr.isatty()
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn(), "{task.description}"
    bar = bars.Progress("Labelling", *columns, console=Console(stderr=True), transient=True, disable=is_log)
    task = bar.add_task("", total=total)
    try:
        with bar, closing(run.label(server, jobs)) as outcomes:
            for number, outcome in enumerate(outcomes, 1):
                if outcome.failure:
                    say(f"discsemi: {name_of_passage(outcome.passage)} is left unlabelled: {outcome.failure}.")
                    failures += 1
                else:
                    labelled, findings = labelled + 1, findings + len(outcome.findings)
                bar.update(task, completed=number, description=_tokens(server))
                if is_log and number % REPORTED == 0:
                    say(f"{number:,} of {total:,} passages. {_tokens(server)}")
    finally:
        earlier = f" ({run.earlier:,} more done before)" if run.earlier else ""
        say(f"Labelled {labelled:,} of {total:,} passages{earlier}. Findings: {findings:,}. {_tokens(server)}")
        if (run.earlier or labelled) and labelled < total:
            say(f"Finished passages are in {name_of(run.output.path)}. The same command goes on with the others.")
    return failures


def _tokens(server: "Endpoint") -> str:
    return f"Tokens: {server.sent:,} sent, {server.received:,} received."


def _show(run: "Run") -> None:
    from ..labelling.llm.prompts import tokens_in

    sizes: list[int] = []
    for passage in run.passages:
        messages = run.prompter.messages(passage.text)
        if not sizes:
            prompt = "".join(f"[{message['role']}]\n{message['content']}\n\n" for message in messages)
            console().print(printable(prompt), end="", soft_wrap=True)
        sizes.append(sum(tokens_in(message["content"]) for message in messages))
    answers = sum(tokens_in(passage.text) for passage in run.passages)
    say(f"Passages to label: {len(sizes):,}. Done before: {run.earlier:,}.")
    say(f"Expect about {sum(sizes):,} tokens to be sent, at most {max(sizes, default=0):,} in one prompt.")
    say(f"Expect about {answers:,} in the answers, and more if the model reasons.")
