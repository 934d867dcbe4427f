"""Give a pipeline the finder `causal`, which is off by default. See docs/guide/training.md."""

from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from bundle import LICENCES, check_licence, rounded, save

from spacy_discsemi.pipeline.finder.component import Finder
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.raw import sample_text

NAME = "causal"


def round_finder(finder: Finder) -> None:
    for detector in finder.finding.detectors.values():
        for weights in detector.choice.weights:
            weights.update({name: (columns, rounded(W)) for name, (columns, W) in weights.items()})


def main(
    pipeline: Path,
    output: Path,
    corpora: list[Path],
    teacher: Annotated[Path | None, typer.Option(help="A pipeline that has the finder already.")] = None,
    raw: Annotated[list[Path] | None, typer.Option(help="Text for the teacher. Each file gives an equal part.")] = None,
    characters: int = 600_000,
    genres: Annotated[str, typer.Option(help="Those of GUM that the corpora have.")] = "all",
) -> None:
    nlp, larger = spacy.load(pipeline), spacy.load(teacher) if teacher else None
    check_licence(nlp, LICENCES[genres], (larger or nlp).meta["license"])
    if NAME in nlp.component_names:
        nlp.remove_pipe(NAME)
    finder: Any = nlp.add_pipe("discsemi_finder", NAME, config={"scheme": NAME})
    finder.roles = {"cause": ["cause", "effect"]}
    finder.labeller.scheme.vectors = False  # there is one label, so nothing to tell apart
    examples, _ = read_examples(corpora, nlp)
    if larger and raw:
        texts = [passage.text for path in raw for passage in sample_text([path], characters // len(raw))[0]]
        teachers: Any = larger.get_pipe(NAME)
        examples += map(teachers.lesson, texts)
    finder.fit(examples)
    round_finder(finder)
    nlp.disable_pipe(NAME)
    save(nlp, output)


if __name__ == "__main__":
    typer.run(main)
