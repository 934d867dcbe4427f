"""Cut raw text into excerpts, reshape some, and keep RoBERTa's frozen states for them. Finished files are skipped."""

import random
from pathlib import Path

import typer
from reshaping import reshape
from spacy.util import load_config, minibatch

from spacy_discsemi import formats
from spacy_discsemi.corpora.excerpts import excerpts
from spacy_discsemi.layout import ruled_outline
from spacy_discsemi.layout.tokenizing import blank
from spacy_discsemi.ml.checkpoints import Checkpoint
from spacy_discsemi.ml.roberta import LowerLayers
from spacy_discsemi.pipeline.encoder import read_sentences

TEACHER = Path("configs/en_trf.cfg")
WORDS = 750  # in an excerpt: about the length of a GUM document
SHARD = 100  # excerpts in a file


def frozen_layers(cache: Path) -> LowerLayers:
    """The layers of the teacher that no label changes."""
    model = load_config(TEACHER)["components"]["tok2vec"]["model"]
    checkpoint = Checkpoint(model["name"], model["revision"], model["digest"])
    return LowerLayers(checkpoint, model["frozen"], model["frozen"], str(cache))


def main(raw: Path, output: Path, cache: Path, limit: int = 0, reshaped: float = 0.2) -> None:
    nlp, transformer = blank("en"), frozen_layers(cache)
    for number, shard in enumerate(minibatch(excerpts(raw, WORDS, limit=limit), SHARD)):
        path, chance = output / f"{number:04}.spacy", random.Random(number)
        if not path.exists():
            docs = [reshape(excerpt, reshaped, chance).to_doc(nlp) for excerpt in shard]
            docs = [doc for doc in docs if 0 < len(ruled_outline(doc).tokens) < 3 * WORDS]
            for doc in docs:
                transformer.states(transformer.pieces(read_sentences(ruled_outline(doc))))
            formats.write(docs, path)
            print(path, sum(len(doc.text.split()) for doc in docs), "words", flush=True)


if __name__ == "__main__":
    typer.run(main)
