"""One stage of the bundled models' training: on raw text, on silver data, or on gold. See docs/training.md."""

import pickle
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cloudpickle
import spacy
import typer
from label import WORDS
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, load_config, minibatch

from spacy_discsemi import formats
from spacy_discsemi.annotations import store
from spacy_discsemi.layout import outline
from spacy_discsemi.ml.transformer import FrozenTransformer
from spacy_discsemi.pipeline.pretrained import copy_weights
from spacy_discsemi.training import distillation
from spacy_discsemi.training.calibration import calibrate
from spacy_discsemi.training.corpus import read_corpus
from spacy_discsemi.training.excerpts import Excerpt, excerpts

STATE: dict[str, Any] = {}  # what forked workers inherit


def assemble(config: Path | None, start: Path | None, paths: dict[str, Any]) -> Language:
    """The pipeline of `config` with the encoder and coherence scorer of `start`, or else `start` itself."""
    if config is None:
        return spacy.load(start or "")
    used = load_config(config)["paths"]
    nlp = init_nlp(load_config(config, overrides={f"paths.{k}": str(v) for k, v in paths.items() if v and k in used}))
    if start:
        source: Any = spacy.load(start)
        copy_weights(source.get_pipe("tok2vec").model, nlp.get_pipe("tok2vec").model, str(start))  # type: ignore[attr-defined]
        nlp.add_pipe("discsemi_coherence", source=source)
    return nlp


def prepare(words: int, soft: bool, share: tuple[Path | list[Excerpt] | None, list[int]]) -> bytes:
    """Batches from a file of silver data or from excerpts, with some gold documents among them."""
    (source, chosen), nlp = share, STATE["nlp"]
    docs = list(formats.read(source, nlp)) if isinstance(source, Path) else [e.to_doc(nlp) for e in source or ()]
    for doc in () if soft else docs:
        store(doc, soft=None)
    docs = [doc for doc in docs + [STATE["gold"][i] for i in chosen] if len(outline(doc).tokens)]
    random.Random(len(docs)).shuffle(docs)
    count = min(max(round(sum(map(len, docs)) / words), 1), len(docs))
    return cloudpickle.dumps([distillation.prepare(nlp, docs[i::count], STATE["transformer"]) for i in range(count)])


def shares(raw: Path | None, silver: Path | None, gold: list[Doc], repeats: int, limit: int) -> Iterator[Any]:
    sources: list[Any] = list(minibatch(excerpts(raw, WORDS, limit=limit), 100)) if raw else []
    sources += sorted(silver.glob("*.spacy"))[: limit // 100 or None] if silver else []
    sources = sources or [None] * repeats
    chosen = [i for _ in range(repeats) for i in random.sample(range(len(gold)), len(gold))]
    return ((source, chosen[i :: len(sources)]) for i, source in enumerate(sources))


def main(
    output: Path,
    config: Path | None = None,
    start: Path | None = None,
    raw: Path | None = None,
    silver: Path | None = None,
    corpus: Path | None = None,
    repeats: int = 1,
    regress: str = "",
    cache: str = "",
    coherence: bool = True,
    soft: bool = True,
    limit: int = 0,
    steps: int = 1000,
    words: int = 16000,
    rate: float = 0.003,
    dropout: float = 0.1,
    jobs: int = 1,
    gpu: int = -1,
) -> None:
    """Train on --raw or --silver (at most --limit excerpts), and on --corpus' train split --repeats times an epoch.

    --regress names a transformer whose eighth layer the encoder learns to predict. --words is the size of a batch.
    """
    fix_random_seed(0)
    train, dev = (corpus and corpus / f"{split}.spacy" for split in ("train", "dev"))
    nlp = assemble(config, start, {"train": train, "dev": dev, "raw": raw})
    gold = list(formats.read(train, nlp)) if train else []
    transformer = FrozenTransformer(regress, 8, None, cache or None) if regress else None
    STATE.update(nlp=nlp, gold=gold, transformer=transformer)
    with nlp.select_pipes(disable=[] if coherence else ["discsemi_coherence"]), get_context("fork").Pool(jobs) as pool:
        parts = pool.imap(partial(prepare, words, soft), shares(raw, silver, gold, repeats, limit))
        batches = [batch for part in parts for batch in pickle.loads(part)]
    print(f"{len(batches)} batches, {sum(len(batch.rows) for batch in batches):,} words", flush=True)
    nlp.to_disk(output)
    if gpu >= 0:  # only now, because a process that has used a GPU cannot fork
        spacy.require_gpu(gpu)
        fix_random_seed(0)
    nlp = spacy.load(output)
    losses: Counter[str] = Counter()
    for step, own in enumerate(
        distillation.train(nlp, batches, transformer, steps=steps, rate=rate, dropout=dropout), 1
    ):
        losses.update(own)
        if step % 100 == 0:
            print(
                step,
                *(f"{name.removeprefix('discsemi_')} {loss / 100:.3f}" for name, loss in losses.items()),
                flush=True,
            )
            losses.clear()
        if step % 1000 == 0 or step == steps:
            nlp.to_disk(output)
    if dev:
        spacy.require_cpu()
        nlp = spacy.load(output)
        calibrate(nlp, read_corpus(str(dev))(nlp)).to_disk(output)


if __name__ == "__main__":
    typer.run(main)
