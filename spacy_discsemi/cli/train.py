from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import FileError, PipelineError
from .common import (
    Base,
    Encoding,
    Force,
    Jobs,
    LabelColumn,
    Lang,
    Roles,
    Scheduler,
    Seed,
    Tally,
    TextColumn,
    check_output,
    console,
    progress,
    raw_inputs,
    read_roles,
    read_seeds,
    say,
    warn,
)


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the trained pipeline.")],
    labelled: Annotated[
        list[Path] | None, typer.Argument(help="Annotated documents or tables. With --seed, there may be none.")
    ] = None,
    raw: Annotated[list[Path] | None, typer.Option(help="A file or folder of raw text. May be repeated.")] = None,
    seed: Seed = None,
    roles: Roles = None,
    label_column: LabelColumn = "label",
    scheme: Annotated[
        str, typer.Option(help="A name for your labels, or which scheme of the files to learn.")
    ] = "custom",
    lang: Lang = None,
    base: Base = None,
    teacher: Annotated[
        str | None, typer.Option(help="A larger base, such as en_trf, whose finder annotates the raw text for yours.")
    ] = None,
    syntax: Annotated[str | None, typer.Option(help="A spaCy pipeline that supplies lemmas and parses.")] = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="Follow Hernault et al. (2011) in place of the default method.")
    ] = False,
    raw_characters: Annotated[
        int | None,
        typer.Option(min=1, help="How much raw text to use. Default: 400,000; --paper: 6 million."),
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    text_column: TextColumn = "text",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Train a finder for your own labels and roles, and report how good it is."""
    from ..training.assembly import PAPER, Recipe
    from ..training.saving import save
    from ..training.train import train as fit
    from ..views.report import show_report

    if paper and not (syntax and raw):
        raise PipelineError("The paper's method needs parses and raw text. Add --syntax en_core_web_sm and --raw.")
    _check_folder(output, [*(labelled or ()), *(raw or ())], force)
    documents, tally = raw_inputs(raw or (), text_column), Tally()
    examples = Tally()  # apart, since the raw text may have no documents
    recipe = PAPER if paper else Recipe()
    reports: list[dict[str, Any]] = []
    nlp = fit(
        labelled or (),
        raw=tally.texts(documents, base, lang),
        seeds=read_seeds(seed),
        roles=read_roles(roles),
        lang=lang,
        base=base,
        teacher=teacher,
        scheme=scheme,
        label_column=label_column,
        syntax=syntax,
        recipe=replace(recipe, raw_characters=raw_characters or recipe.raw_characters),
        jobs=jobs,
        scheduler=scheduler,
        warn=warn,
        skipped=examples.skip,
        show=reports.append,
        track=progress,
    )
    message = save(nlp, output)
    console().print(*show_report(reports[0]), sep="\n")
    say(message)
    tally.finish("raw documents read")
    examples.finish()


def _check_folder(output: Path, inputs: list[Path], force: bool) -> None:
    """Even with --force, nothing is replaced but a pipeline."""
    check_output(output, inputs, force)
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not (output / "config.cfg").is_file() or not (output / "meta.json").is_file():
        raise FileError(output, "is not a saved pipeline, so it is not replaced. Choose another name.")
