"""One stage of the bundled models' training, on a mix of raw text, silver data and gold. See docs/guide/training.md."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import distillation
import numpy as np
import spacy
import typer
from distillation import Batch
from label import speaks_of_duties
from roughening import roughen
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, load_config
from states import frozen_layers
from thinc.api import set_current_ops

from spacy_discsemi import formats
from spacy_discsemi.corpora.calibration import calibrate
from spacy_discsemi.corpora.corpus import read_corpus
from spacy_discsemi.corpora.excerpts import excerpts
from spacy_discsemi.layout import ruled_outline
from spacy_discsemi.ml.transformer import FrozenTransformer
from spacy_discsemi.pipeline.pretrained import copy_weights

SCORER = "discsemi_coherence"
TOKENS = 500  # the fewest in a batch, which is then most often one document
RAW_TOKENS = 1200  # several excerpts, which serve each other as negatives


def assemble(config: Path, start: Path | None, paths: dict[str, Any]) -> Language:
    """The pipeline of `config`, with the encoder and coherence scorer of `start`."""
    used = load_config(config)["paths"]
    nlp: Any = init_nlp(
        load_config(config, overrides={f"paths.{k}": str(v) for k, v in paths.items() if v and k in used})
    )
    if start:
        source: Any = spacy.load(start)
        copy_weights(source.get_pipe("tok2vec").model, nlp.get_pipe("tok2vec").model, str(start))
        settings = source.config.interpolate()["components"][SCORER]
        scorer = nlp.add_pipe(SCORER, config={key: settings[key] for key in ("negatives", "model")})
        scorer.model.initialize(X=[nlp.make_doc("Any text.")])
        copy_weights(source.get_pipe(SCORER).model.get_ref("body"), scorer.model.get_ref("body"), str(start))
    return nlp


def groups(docs: Iterable[Doc], tokens: int) -> Iterator[list[Doc]]:
    waiting: list[Doc] = []
    for doc in docs:
        waiting += [doc] * bool(len(ruled_outline(doc).tokens))
        if sum(map(len, waiting)) >= tokens:
            yield waiting
            waiting = []
    if waiting:
        yield waiting


def epochs(own: Iterable[Batch]) -> Iterator[Batch]:
    """The batches again and again. They are made as the first epoch needs them."""
    kept = []
    for batch in own:
        kept.append(batch)
        yield batch
    while kept:
        yield from random.sample(kept, len(kept))


def silver_files(folder: Path) -> list[Path]:
    """Shuffled, since the later ones are of one kind."""
    paths = sorted(folder.glob("*.spacy"))
    return random.Random(0).sample(paths, len(paths))


def silver_batches(
    nlp: Language, folder: Path, teacher: Language, transformer: FrozenTransformer | None
) -> Iterator[Batch]:
    for path in silver_files(folder):
        states = np.load(path.with_suffix(".npy"), mmap_mode="r")
        for docs in groups(formats.read(path, nlp), TOKENS):
            batch = distillation.prepare(nlp, docs, transformer)
            yield distillation.with_teacher(batch, teacher, states[: len(batch.rows)])
            states = states[len(batch.rows) :]


def rough_docs(nlp: Language, folder: Path) -> Iterator[Doc]:
    """Roughened silver, without end. Documents that speak of duties come three times as often as others."""
    chance = random.Random(0)
    for path in cycle(silver_files(folder)):
        for doc in formats.read(path, nlp):
            if chance.random() < 1 / 3 or speaks_of_duties(doc):
                yield roughen(nlp, doc, chance)


def main(
    output: Path,
    mix: str,
    steps: int,
    raw: Annotated[Path, typer.Option()],
    config: Path = Path("configs/en.cfg"),
    start: Path | None = None,
    cache: Path | None = None,
    text: Path | None = None,
    silver: Path | None = None,
    teacher: Path | None = None,
    corpus: Path | None = None,
    rate: float = 0.003,
    dropout: float = 0.3,
    gpu: int = -1,
) -> None:
    """MIX is the order in which batches take turns, such as ssgr.

    t is --text, for which the encoder predicts RoBERTa's states in --cache. s is --silver, where it predicts those,
    and the states and probabilities of --teacher. n is that silver roughened. g is --corpus, with --dropout. r is
    --raw with paragraph breaks at random, which teaches coherence.
    """
    if gpu >= 0:
        spacy.require_gpu(gpu)
    elif cache:
        set_current_ops(distillation.MixedPrecisionOps())
    fix_random_seed(0)
    train, dev = (corpus and corpus / f"{split}.spacy" for split in ("train", "dev"))
    nlp = assemble(config, start, {"train": train, "dev": dev, "raw": raw})
    transformer = frozen_layers(cache) if cache else None

    def regressed(docs: Iterable[Doc]) -> Iterator[Batch]:
        for group in groups(docs, TOKENS):
            yield distillation.prepare(nlp, group, transformer)

    reflowed = groups((excerpt.reflowed().to_doc(nlp) for excerpt in excerpts(raw, 200)), RAW_TOKENS)
    streams = {"r": epochs(distillation.prepare(nlp, docs, raw=True) for docs in reflowed)}
    if text:
        streams["t"] = epochs(regressed(formats.read(text, nlp)))
    if corpus:
        gold = list(formats.read(corpus / "train-rough.spacy", nlp))
        streams["g"] = epochs(replace(batch, dropout=dropout) for batch in regressed(random.sample(gold, len(gold))))
    if silver and teacher:
        streams["s"] = epochs(silver_batches(nlp, silver, spacy.load(teacher), transformer))
        streams["n"] = (distillation.prepare(nlp, docs) for docs in groups(rough_docs(nlp, silver), TOKENS))
    mixed = (next(streams[letter]) for letter in islice(cycle(mix), steps))
    totals: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for step, losses in enumerate(distillation.train(nlp, mixed, steps=steps, rate=rate), 1):
        totals.update(losses)
        counts.update(losses.keys())
        if step % 250 == 0:
            print(step, *(f"{name} {totals[name] / counts[name]:.3f}" for name in counts), flush=True)
            totals.clear()
            counts.clear()
        if step % 1000 == 0:
            nlp.to_disk(output)
    (calibrate(nlp, read_corpus(str(dev))(nlp)) if dev else nlp).to_disk(output)


if __name__ == "__main__":
    typer.run(main)
