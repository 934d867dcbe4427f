"""Train the bundled finders: a transformer teaches, annotates raw text, and the small network learns from both.

TASK is rules or causes. See docs/guide/training.md.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Annotated

import passages
import spacy
import typer
from bundle import RAW_TEXT, save
from distillation import MixedPrecisionOps
from passages import LABELS, Passage
from thinc.api import Config, set_current_ops
from variants import restyled, variants

import spacy_discsemi
from spacy_discsemi.finder import NetworkFinder, Schedule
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
LEAST_SCORE = 0.12  # of a teacher's finding that its student is told of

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


def fit(
    finder: NetworkFinder, texts: Sequence[Passage], schedule: Schedule, held: Sequence[Passage], output: Path
) -> None:
    nlp = spacy_discsemi.load(BASE)
    finder.fit([passages.example(nlp, passage) for passage in texts], schedule)
    finder.calibrate([passages.example(nlp, passage) for passage in held]).save(output)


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
    fit(new_finder(transformer=True, start=start, cache=cache), train, schedule, held, output)


@app.command()
def annotate(task: str, teacher: Path, raw: Path, output: Path, words: int = 1_000_000, labels: Path = LABELS) -> None:
    """Have the teacher annotate that many words of the folder RAW. A run that was stopped leaves a usable file."""
    nlp, finder = spacy_discsemi.load(BASE), new_finder(transformer=True, start=teacher)

    def annotated(passage: Passage) -> Passage:
        (found,) = finder.predict([nlp.make_doc(passage["text"])], threshold=LEAST_SCORE)
        return passages.with_findings(passage, map(passages.plain, found))

    passages.write(output, map(annotated, passages.draw(raw, labels, task, words)))


@app.command()
def distil(
    task: str,
    output: Path,
    extra: Annotated[list[Path] | None, typer.Option(help="Further passages, such as the teacher's.")] = None,
    start: Start = None,
    epochs: int = 3,
    rate: float = 3e-3,
    dropout: float = 0.15,
    labels: Path = LABELS,
    seed: int = 0,
) -> None:
    """Train the small network on the labels, and on any further passages."""
    train, held = labelled(task, labels, seed)
    for path in extra or ():
        random, taught = Random(seed), passages.read(path)
        train += [restyled(passage, random) if random.random() < 0.15 else passage for passage in taught]
        train += variants(task, taught, 0.15, seed)
    schedule = Schedule(epochs, rate, dropout, batch_words=1200, seed=seed)
    fit(new_finder(transformer=False, start=start), train, schedule, held, output)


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
