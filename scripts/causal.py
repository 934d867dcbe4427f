"""Give `xx_trf` the linear finder `causal`, which is off by default. See docs/guide/training.md."""

from pathlib import Path
from typing import Any

import spacy
import typer
from bundle import LICENCES, check_licence, rounded, save

from spacy_discsemi.pipeline.finder.component import Finder
from spacy_discsemi.training.examples import read_examples

NAME = "causal"
CAUSAL_NEWS = {"name": "Causal News Corpus", "url": "https://github.com/tanfiona/CausalNewsCorpus", "license": "CC0"}


def round_finder(finder: Finder) -> None:
    for detector in finder.finding.detectors.values():
        for weights in detector.choice.weights:
            weights.update({name: (columns, rounded(W)) for name, (columns, W) in weights.items()})


def main(pipeline: Path, output: Path, corpora: list[Path]) -> None:
    nlp = spacy.load(pipeline)
    check_licence(nlp, LICENCES["all"])
    if NAME in nlp.component_names:
        nlp.remove_pipe(NAME)
    finder: Any = nlp.add_pipe("discsemi_finder", NAME, config={"scheme": NAME})
    finder.roles = {"cause": ["cause", "effect"]}
    finder.labeller.scheme.vectors = False  # there is one label, so nothing to tell apart
    finder.fit(read_examples(corpora, nlp)[0])
    round_finder(finder)
    nlp.disable_pipe(NAME)
    if CAUSAL_NEWS not in nlp.meta.setdefault("sources", []):
        nlp.meta["sources"].append(CAUSAL_NEWS)
    save(nlp, output)


if __name__ == "__main__":
    typer.run(main)
