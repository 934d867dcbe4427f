import json
from pathlib import Path
from typing import Annotated

import typer

from .common import Encoding, LabelColumn, Lang, Model, Scheme, Tally, console, progress, say


def evaluate(
    gold: Annotated[Path, typer.Argument(help="An annotated file or folder.")],
    model: Model = None,
    scheme: Scheme = None,
    label_column: LabelColumn = "label",
    lang: Lang = None,
    encoding: Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Score a model against gold annotations, beside the majority baseline."""
    from ..formats.losses import tallying
    from ..pipeline.languages import default_model
    from ..pipeline.loading import load_pipeline
    from ..tasks.evaluate import evaluate as score
    from ..views.terminal import show_scores

    nlp, tally = load_pipeline(model or default_model(lang), lang), Tally()
    with tallying() as losses:
        scores = score(nlp, gold, scheme=scheme, label_column=label_column, skipped=tally.skip, track=progress)
    for what, count in losses.items():
        say(f"discsemi: not scored: {what}: {count:,}.")
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        console().print(*show_scores(scores), sep="\n")
    tally.finish()
