"""Train the bundled finders: a transformer teaches, annotates raw text, and the small network learns from both.

TASK is rules or causes. See docs/guide/training.md.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import passages
import spacy
import typer
from bundle import RAW_TEXT, save
from distillation import MixedPrecisionOps
from passages import LABELS, Passage
from thinc.api import Config, set_current_ops
from variants import restyled, variants

import spacy_discsemi
from spacy_discsemi.doc.examples import Example
from spacy_discsemi.finder import NetworkFinder, Schedule
from spacy_discsemi.layout import ruled_outline
from spacy_discsemi.ml.checkpoints import PINNED
from spacy_discsemi.ml.transformer import has_transformers
from spacy_discsemi.pipeline.loading import BUNDLED, SHARED
from spacy_discsemi.pipeline.pretrained import copy_weights

BASE = "en_open"  # so that a company may use the weights
ROBERTA = "FacebookAI/roberta-base"
TRANSFORMER = {
    "@architectures": "discsemi.TunedTransformer.v1",
    "width": 256,
    "depth": 1,
    "rows": 500,
    "name": ROBERTA,
    "revision": PINNED[ROBERTA],
    "digest": "06413cb066afd8a20776a686c02fcf7ac490f65f8e28b1b72144d0ae15d1797f",
    "frozen": 5,
    "layers": 10,
    "rank": 16,
    "cache": None,
}
SMALL = {"@architectures": "discsemi.Encoder.v1", "width": 256, "depth": 2, "rows": 4000, "pieces": "minilm-192"}
SCHEMES = {"rules": "rules", "causes": "causal"}
SOURCES = [
    *(source for source in RAW_TEXT if "GitHub" not in source["name"]),
    {"name": "CUAD", "license": "CC BY 4.0"},
    {"name": "12 CFR", "license": "US public domain"},
    {"name": "OSHA's accident summaries", "license": "US public domain"},
    {"name": "Python Enhancement Proposals", "license": "Public domain"},
    {"name": "TTS handbook", "license": "CC0"},
    {"name": "Datica's policies", "license": "CC BY-SA 4.0"},
]
VARIED = {"rules": 0.1, "causes": 0.2}  # variants, as a share of the labelled passages

app = typer.Typer(help=__doc__)
Cache = Annotated[Path | None, typer.Option(help="A folder for the states of the transformer's frozen layers.")]
Start = Annotated[Path | None, typer.Option(help="A finder to go on from.")]


def new_finder(*, transformer: bool, start: Path | None = None, cache: Path | None = None) -> NetworkFinder:
    config = TRANSFORMER | {"cache": cache and str(cache)} if transformer else SMALL
    encoder = spacy.registry.resolve(Config({"encoder": config}))["encoder"]
    if start:
        return NetworkFinder(encoder).from_bytes(start.read_bytes())
    encoder.initialize()
    if not transformer:
        copy_weights(spacy_discsemi.load(BASE).get_pipe("tok2vec").model, encoder, BASE)  # type: ignore[attr-defined]
    return NetworkFinder(encoder)


def examples(texts: Iterable[Passage]) -> list[Example]:
    nlp = spacy_discsemi.load(BASE)
    return [passages.example(nlp, passage) for passage in texts]


def labelled(task: str, labels: Path, seed: int) -> tuple[list[Passage], list[Passage]]:
    """The passages to learn from, with their variants; and those that are held out."""
    train, held = passages.split(passages.read(labels / f"{task}-train.jsonl.gz"))
    return train + variants(task, train, VARIED[task], seed), held


@app.callback()
def prepare() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    if has_transformers():
        set_current_ops(MixedPrecisionOps())


@app.command()
def teach(
    task: str,
    output: Path,
    start: Start = None,
    epochs: int = 4,
    rate: float = 2e-3,
    labels: Path = LABELS,
    cache: Cache = None,
    seed: int = 0,
) -> None:
    """Tune the transformer on the labels."""
    train, held = labelled(task, labels, seed)
    schedule = Schedule(epochs, rate, dropout=0.15, batch_words=400, seed=seed)
    finder = new_finder(transformer=True, start=start, cache=cache)
    finder.fit(examples(train), schedule).calibrate(examples(held)).save(output)


@app.command()
def annotate(
    task: str,
    teacher: Path,
    raw: Path,
    output: Path,
    words: int = 2_000_000,
    labels: Path = LABELS,
    cache: Cache = None,
) -> None:
    """Have the teacher annotate that many words of the folder RAW. A run that was stopped leaves usable files."""
    nlp, finder = spacy_discsemi.load(BASE), new_finder(transformer=True, start=teacher, cache=cache)

    def annotated(passage: Passage) -> Passage:
        example = finder.teach(nlp.make_doc(passage["text"]))
        np.save(states, np.asarray(example.states))
        states.flush()
        return passages.with_findings(passage, map(passages.plain, example.findings))

    with output.with_suffix(".states").open("wb") as states:
        passages.write(output, map(annotated, passages.draw(raw, labels, task, words)))


def taught_examples(task: str, path: Path, seed: int) -> list[Example]:
    """What `annotate` wrote, and variants of it. Those in another style have the same words, and so the same states."""
    random, taught = Random(seed), passages.read(path)
    styled = examples(restyled(passage, random) if random.random() < 0.15 else passage for passage in taught)
    with path.with_suffix(".states").open("rb") as file:
        states = [np.load(file) for _ in taught]
    return [
        replace(example, states=rows) if len(rows) == len(ruled_outline(example.doc).forms) else example
        for example, rows in zip(styled, states, strict=True)
    ] + examples(variants(task, taught, 0.05, seed))


@app.command()
def distil(
    task: str,
    output: Path,
    taught: Annotated[Path | None, typer.Option(help="What `annotate` wrote.")] = None,
    start: Start = None,
    epochs: int = 3,
    rate: float = 3e-3,
    dropout: float = 0.15,
    labels: Path = LABELS,
    seed: int = 0,
) -> None:
    """Train the small network on the labels, and on what the teacher annotated."""
    train, held = labelled(task, labels, seed)
    given = examples(train) + (taught_examples(task, taught, seed) if taught else [])
    schedule = Schedule(epochs, rate, dropout, batch_words=1200, seed=seed)
    new_finder(transformer=False, start=start).fit(given, schedule).calibrate(examples(held)).save(output)


@app.command()
def bundle(task: str, finder: Path, pipelines: list[str], transformer: bool = False) -> None:
    """Put the finder in the package, as a component of these bundled pipelines that is off by default."""
    scheme = SCHEMES[task]
    weights = f"{scheme}_trf" if transformer else scheme
    new_finder(transformer=transformer, start=finder).save(SHARED / weights)
    config = {"scheme": scheme, "weights": weights, "encoder": TRANSFORMER if transformer else SMALL}
    for name in pipelines:
        nlp = spacy.load(BUNDLED / name)
        if scheme in nlp.component_names:
            nlp.remove_pipe(scheme)
        nlp.add_pipe("discsemi_network", scheme, config=config).from_bytes(finder.read_bytes())  # type: ignore[attr-defined]
        nlp.disable_pipe(scheme)
        nlp.meta["sources"] += [source for source in SOURCES if source not in nlp.meta["sources"]]
        save(nlp, BUNDLED / name)


if __name__ == "__main__":
    app()
