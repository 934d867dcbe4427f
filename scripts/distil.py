"""One stage of the bundled models' training, on a mix of raw text, silver data and gold. See docs/training.md."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import distillation
import spacy
import typer
from distillation import Batch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, load_config

from spacy_discsemi import formats
from spacy_discsemi.corpora.calibration import calibrate
from spacy_discsemi.corpora.corpus import read_corpus
from spacy_discsemi.corpora.excerpts import excerpts
from spacy_discsemi.layout import outline
from spacy_discsemi.ml.transformer import FrozenTransformer
from spacy_discsemi.pipeline.pretrained import copy_weights

TEACHER = Path("configs/en_trf.cfg")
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
        waiting += [doc] * bool(len(outline(doc).tokens))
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


def main(
    output: Path,
    mix: str,
    steps: int,
    config: Path = Path("configs/en.cfg"),
    start: Path | None = None,
    raw: Path | None = None,
    silver: Path | None = None,
    corpus: Path | None = None,
    limit: int = 0,
    cache: str = "",
    teacher: Path | None = None,
    rate: float = 0.003,
    dropout: float = 0.1,
    gpu: int = -1,
) -> None:
    """MIX is the order in which batches take turns, such as ssgr: s is --silver, g is --corpus and r is --raw.

    Raw text teaches coherence alone. With --cache, the folder of the teacher's states, the encoder also learns to
    predict those for the silver and gold text. With --teacher, the targets in silver text are its probabilities.
    --limit takes that many silver documents only.
    """
    if gpu >= 0:
        spacy.require_gpu(gpu)
    fix_random_seed(0)
    train, dev = (corpus and corpus / f"{split}.spacy" for split in ("train", "dev"))
    nlp = assemble(config, start, {"train": train, "dev": dev, "raw": raw})
    frozen = load_config(TEACHER)["components"]["tok2vec"]["model"]
    transformer = FrozenTransformer(frozen["name"], frozen["layers"], frozen["digest"], cache) if cache else None
    guide, streams = spacy.load(teacher) if teacher else None, {}

    def labelled(docs: Iterable[Doc], guide: Language | None) -> Iterator[Batch]:
        for group in groups(docs, TOKENS):
            batch = distillation.prepare(nlp, group, transformer, raw=False)
            yield distillation.soften(batch, guide, group) if guide else batch

    if train:
        gold = list(formats.read(train, nlp))
        streams["g"] = epochs(labelled(random.sample(gold, len(gold)), None))
    if silver:
        streams["s"] = epochs(labelled(islice(formats.read(silver, nlp), limit or None), guide))
    if raw:
        plain = groups((excerpt.to_doc(nlp) for excerpt in excerpts(raw, 200)), RAW_TOKENS)
        streams["r"] = epochs(distillation.prepare(nlp, group, None, raw=True) for group in plain)
    mixed = (next(streams[letter]) for letter in islice(cycle(mix), steps))
    totals: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for step, losses in enumerate(
        distillation.train(nlp, mixed, transformer, steps=steps, rate=rate, dropout=dropout), 1
    ):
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
