import json
from pathlib import Path
from typing import Annotated

import typer

from .common import Encoding, LabelColumn, Model, Scheme, console, progress, say


def evaluate(
    gold: Annotated[Path, typer.Argument(help="An annotated file or folder.")],
    model: Model = "en",
    scheme: Scheme = None,
    label_column: LabelColumn = "label",
    encoding: Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Score a model against gold annotations, beside the majority baseline."""
    from ..formats.losses import tallying
    from ..pipeline.loading import load_pipeline
    from ..tasks.evaluate import evaluate as score
    from ..tasks.evaluate import known_labels
    from ..training.examples import read_gold
    from ..views.terminal import show_scores

    nlp = load_pipeline(model)
    with tallying() as losses:
        references = list(read_gold(gold, nlp, label_column, known_labels(nlp, scheme)))
    for what, count in losses.items():
        say(f"discsemi: not scored: {what}: {count:,}.")
    scores = score(nlp, references, scheme=scheme, track=progress)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        console().print(*show_scores(scores), sep="\n")
