import random
import tempfile
import threading
import time
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError, name_of
from .common import (
    Base,
    Encoding,
    Lang,
    Roles,
    Seed,
    Tally,
    TextColumn,
    check_output,
    raw_inputs,
    read_roles,
    read_seeds,
    say,
    split_list,
    warn,
)


def label(
    texts: Annotated[list[Path], typer.Argument(help="Files of documents, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .jsonl file of labels, new or to be continued.")],
    labels: Annotated[str, typer.Option(help="Your labels, separated by commas.")] = "",
    seed: Seed = None,
    roles: Roles = None,
    base: Base = None,
    lang: Lang = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. Default: any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
) -> None:
    """Label passages in your browser, with suggestions from a finder that learns as you go."""
    from ..labelling.run import serve
    from ..training.assembly import base_advice

    if output.suffix.lower() != ".jsonl":
        raise FileError(output, "the file of labels must end in .jsonl.")
    check_output(output, texts, force=True)
    inputs = raw_inputs(texts, text_column)
    files = [file for file in inputs.files if file.resolve() != output.resolve()]
    random.Random(0).shuffle(files)  # so that those which are read first are a fair sample

    for note in base_advice(base, lang):
        warn(note)

    def announce(address: str) -> None:
        print(address, flush=True)
        say(f"Label at that address. Each step is saved in {name_of(output)}. Ctrl-C ends the run.")
        if browser:
            threading.Thread(target=_open, args=[address, output.resolve().parent], daemon=True).start()

    tally = Tally()
    serve(
        tally.texts(replace(inputs, files=files), base, lang),
        output,
        split_list(labels),
        seeds=read_seeds(seed),
        roles=read_roles(roles),
        base=base,
        lang=lang,
        port=port,
        announce=announce,
    )
    tally.finish()


def _open(address: str, folder: Path) -> None:
    """By way of a private file, since other users of the machine could read the key on the browser's command line."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".discsemi-") as private:
        page = Path(private, "label.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
        webbrowser.open(page.as_uri())
        time.sleep(60)  # for the browser to start
