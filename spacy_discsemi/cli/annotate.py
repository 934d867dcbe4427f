import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import FileError
from .common import Force, Model, check_output, console, progress
from .convert import write_output

if TYPE_CHECKING:
    from spacy.tokens import Doc


def annotate(
    inputs: Annotated[
        list[Path], typer.Argument(help="Text, Markdown or JSONL files, folders, or - for standard input.")
    ],
    model: Model = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, or - for JSONL on standard output.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many processes to use.")] = 1,
    scheme: Annotated[
        list[str] | None, typer.Option(help="Also label with a scheme that is off by default, such as pdtb.")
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
    from ..formats.jsonl import to_line
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import classifier_of
    from ..views.terminal import printable, show_doc

    files = [file for path in inputs for file in formats.files_in(path, raw=True) if file != output or file in inputs]
    check_output(output, files, force)
    if (central or chunks) and output and output != STDIN and extension(output) not in (".jsonl", ".spacy"):
        raise FileError(output, "cannot hold a summary or chunks. Write .jsonl, or leave out -o.")
    nlp = load_pipeline(model)
    for name in scheme or ():
        classifier_of(nlp, name)
    on_screen = output in (None, STDIN) and sys.stdout.isatty()
    docs = (doc for file in files for doc in formats.read(file, nlp))
    results = progress(nlp.pipe(docs, n_process=jobs, batch_size=4), "Annotating", quiet=on_screen)
    extended = ((doc, _add_uses(doc, central, chunks)) for doc in results)
    if output and output != STDIN:
        write_output((doc for doc, _ in extended), output)
        return
    screen = console()
    for number, (doc, uses) in enumerate(extended):
        if output:
            sys.stdout.write(to_line(doc))
            continue
        screen.print(*[""] * bool(number), *show_doc(doc, screen.width), sep="\n", soft_wrap=True)
        sections = (
            [("Central units", "\n".join(" ".join(u["text"].split()) for u in uses["central"]))] if central else []
        )
        for i, chunk in enumerate(uses.get("chunks", ()), 1):
            title = f"Chunk {i}  {chunk['start']}–{chunk['end']}  {' > '.join(chunk['headings'])}"
            sections.append((title.rstrip(), chunk["text"].replace("\r", "")))
        for title, text in sections:
            screen.print(f"\n{printable(title)}", style="bold", soft_wrap=True)
            screen.print(printable(text), soft_wrap=True)


def _add_uses(doc: "Doc", summary_words: int | None, chunk_words: int | None) -> dict[str, Any]:
    """The summary and the chunks that were asked for. They are kept with the Doc as further JSONL keys."""
    from ..chunking import chunks
    from ..formats.jsonl import add_keys
    from ..summaries import central

    uses: dict[str, Any] = {}
    if summary_words:
        uses["central"] = [{"text": unit.text, "spans": unit.offsets} for unit in central(doc, summary_words)]
    if chunk_words:
        uses["chunks"] = [asdict(chunk) for chunk in chunks(doc, chunk_words)]
    if uses:
        add_keys(doc, **uses)
    return uses
