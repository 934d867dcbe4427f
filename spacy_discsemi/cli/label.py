import random
import shlex
import tempfile
import threading
import time
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import DiscsemiError, FileError, name_of
from .common import (
    Encoding,
    Lang,
    Seed,
    Tally,
    TextColumn,
    by_label,
    check_output,
    raw_inputs,
    read_seeds,
    say,
    split_list,
    warn,
)

if TYPE_CHECKING:
    from ..labelling.run import Setup


def label(
    texts: Annotated[list[Path], typer.Argument(help="Files of documents, or folders. Their findings are suggested.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .jsonl file of labels, new or to be continued.")],
    labels: Annotated[str, typer.Option(help="Your labels, separated by commas. Default: those of the model.")] = "",
    seed: Seed = None,
    roles: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=ROLE,...,HEAD", help="A label's roles, the head last. May be repeated."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option("--model", "--base", "-m", help="A finder to start from, such as rules, or a base as for train."),
    ] = None,
    check: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Correct the findings of N whole documents drawn at random, for count."),
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="SCHEME", help="Which of a file's schemes to correct.")] = None,
    lang: Lang = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. Default: any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
) -> None:
    """Label passages in your browser, with suggestions from a finder that learns as you go."""
    from ..labelling import run

    if output.suffix.lower() != ".jsonl":
        raise FileError(output, "the file of labels must end in .jsonl.")
    check_output(output, texts, force=True)

    def announce(address: str) -> None:
        print(address, flush=True)
        say(f"Label at that address. Each step is saved in {name_of(output)}. Ctrl-C ends the run.")
        if browser:
            threading.Thread(target=_open, args=[address, output.resolve().parent], daemon=True).start()

    setup = run.Setup(
        output=output,
        labels=split_list(labels),
        seeds=read_seeds(seed),
        roles=by_label(roles, "--roles takes a label and its roles, as in obligation=subject,condition,action"),
        only=only,
        base=base,
        lang=lang,
        port=port,
        announce=announce,
    )
    if check:
        _check(texts, check, setup)
    else:
        _label(texts, text_column, setup)


def _label(texts: list[Path], text_column: str, setup: "Setup") -> None:
    from ..labelling import run
    from ..pipeline.loading import needs_english
    from ..training.assembly import base_advice
    from ..training.starts import FINDERS

    inputs = raw_inputs(texts, text_column)
    files = [file for file in inputs.files if file.resolve() != setup.output.resolve()]
    random.Random(0).shuffle(files)  # so that those which are read first are a fair sample
    for note in base_advice(setup.base, setup.lang):
        warn(note)
    english = needs_english("en" if not setup.base or setup.base in FINDERS else setup.base, setup.lang)
    tally = Tally()
    records = tally.count(record for _, record in tally.records(replace(inputs, files=files), english=english))
    run.label(records, setup)
    tally.finish()


def _check(texts: list[Path], size: int, setup: "Setup") -> None:
    from ..labelling import run

    findings, *others = texts
    if others or (findings.exists() and not findings.is_file()) or str(findings) == "-":
        raise DiscsemiError("--check takes one file: the JSONL output of `discsemi annotate` for all your documents.")
    if setup.base or setup.seeds:
        raise DiscsemiError("--check shows the findings that the file has. Leave out -m and --seed.")
    done, drawn = run.check(findings, size, setup)
    onward = "The same command goes on." if done < drawn else "A larger --check adds more."
    say(f"{done:,} of {drawn:,} documents are checked. {onward} To count:")
    only = ["--only", setup.only] if setup.only else []
    say("discsemi count " + shlex.join([name_of(findings), *only, "--checked", name_of(setup.output)]))


def _open(address: str, folder: Path) -> None:
    """By way of a private file, since other users of the machine could read the key on the browser's command line."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".discsemi-") as private:
        page = Path(private, "label.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
        webbrowser.open(page.as_uri())
        time.sleep(60)  # for the browser to start
