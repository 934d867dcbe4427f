"""Have a teacher pipeline label raw text. Writes DocBins of silver data, and skips those that are written already."""

import random
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import typer
from reshaping import reshape
from spacy.language import Language
from spacy.util import minibatch

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.corpora.excerpts import Excerpt, excerpts

WORDS = 750  # in an excerpt: about the length of a GUM document
SHARD = 100  # excerpts in a file


@cache
def load(teacher: str) -> Language:
    nlp = spacy_discsemi.load(teacher)
    for name in nlp.disabled:
        nlp.enable_pipe(name)
    return nlp


def write_shard(teacher: str, output: Path, reshaped: float, shard: tuple[int, list[Excerpt]]) -> None:
    path, chance = output / f"{shard[0]:04}.spacy", random.Random(shard[0])
    if not path.exists():
        nlp = load(teacher)
        formats.write((nlp(reshape(excerpt, reshaped, chance).to_doc(nlp)) for excerpt in shard[1]), path)


def main(teacher: str, raw: Path, output: Path, limit: int = 0, reshaped: float = 0.2, jobs: int = 1) -> None:
    shards = enumerate(minibatch(excerpts(raw, WORDS, limit=limit), SHARD))
    with get_context("spawn").Pool(jobs) as pool:
        for done, _ in enumerate(pool.imap_unordered(partial(write_shard, teacher, output, reshaped), shards), 1):
            print(f"\r{done} files", end="", flush=True)
    print()


if __name__ == "__main__":
    typer.run(main)
