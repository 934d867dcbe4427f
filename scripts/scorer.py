"""Give a trained pipeline the coherence scorer that users get. The encoder stays as it is.

See docs/guide/training.md.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.util import fix_random_seed
from thinc.api import Adam, NumpyOps, set_dropout_rate

from spacy_discsemi.corpora.excerpts import excerpts
from spacy_discsemi.ml.cliques import BOUNDARY, Cliques
from spacy_discsemi.ml.layers import summarise
from spacy_discsemi.pipeline.coherence import CliqueData, clique_data

NAME = "discsemi_coherence"
NEGATIVES = ["order", "topic", "distant"]
BATCH = 12  # excerpts

Encoded = tuple[np.ndarray, np.ndarray]  # for each sentence: three states with its first, mean and last; and its words


def encode(nlp: Language, raw: Path, limit: int) -> Iterator[Encoded]:
    """Excerpts are encoded between two other sentences, so that the layout does not mark their first and last."""
    for excerpt in excerpts(raw, 200, limit=limit):
        padded = excerpt._replace(text=f"Before.\n\n{excerpt.text}\n\nAfter.").reflowed()
        doc = nlp.get_pipe("tok2vec")(nlp.make_doc(padded.text))
        if len((cliques := clique_data([doc], [0]).cliques).lengths) > 3:
            first, mean, last = np.hsplit(summarise(NumpyOps(), doc.tensor, cliques.rows, cliques.lengths)[0], 3)
            yield np.stack([first, 3 * mean - first - last, last], axis=1)[1:-1].astype("float16"), cliques.bags[1:-1]


def join(batch: Sequence[Encoded]) -> tuple[np.ndarray, CliqueData]:
    """Each excerpt counts as a whole text, between boundary symbols."""
    states, bags = map(np.concatenate, zip(*batch, strict=True))
    counts = np.array([len(own) for own, _ in batch])
    chains = ([BOUNDARY, *range(end - n, end), BOUNDARY] for n, end in zip(counts, counts.cumsum(), strict=True))
    members = np.concatenate([np.lib.stride_tricks.sliding_window_view(chain, 3) for chain in chains])
    cliques = Cliques(np.arange(3 * len(states)), np.full(len(states), 3), members, bags)
    return np.concatenate(states, dtype="float32"), CliqueData(cliques, np.repeat(np.arange(len(counts)), counts))


def batches(encoded: list[Encoded], steps: int) -> Iterator[list[Encoded]]:
    """Half of the batches hold excerpts on similar subjects, whose topic negatives are hard."""
    subjects = np.array([states.mean(axis=(0, 1), dtype="float32") for states, _ in encoded])
    subjects -= subjects.mean(axis=0)
    subjects /= np.linalg.norm(subjects, axis=1, keepdims=True)
    for _ in range(steps):
        pool: Any = range(len(encoded))
        if random.random() < 0.5:
            pool = np.argsort(-(subjects @ random.choice(subjects)))[: max(len(encoded) // 30, BATCH)].tolist()
        yield [encoded[i] for i in random.sample(pool, BATCH)]


def fit(nlp: Language, encoded: list[Encoded], steps: int) -> None:
    config = nlp.get_pipe_config(NAME).copy()
    model = {**config["model"], "overlap": True}
    model["tok2vec"] = {**model["tok2vec"], "width": encoded[0][0].shape[2]}
    scorer: Any = nlp.replace_pipe(NAME, NAME, config={"negatives": NEGATIVES, "model": model})
    scorer.model.initialize(X=[nlp.make_doc("Any text.")])
    body, optimizer = set_dropout_rate(scorer.model.get_ref("body"), 0.1), Adam(L2=0.02)
    for step, batch in enumerate(batches(encoded, steps)):
        X, given = join(batch)
        cliques, get_loss = scorer.clique_query(given)
        logits, backprop = body.begin_update((X, cliques))
        backprop(get_loss(logits)[1].astype("float32") / len(logits))
        optimizer.learn_rate = 0.002 * (1 - step / steps)
        body.finish_update(optimizer)


def main(start: Path, raw: Path, output: Path, limit: int = 12_000, steps: int = 8000) -> None:
    fix_random_seed(0)
    nlp = spacy.load(start)
    fit(nlp, list(encode(nlp, raw, limit)), steps)
    nlp.to_disk(output)


if __name__ == "__main__":
    typer.run(main)
