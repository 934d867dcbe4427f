"""Have a teacher annotate the excerpts that `states.py` wrote, and keep its states. Finished files are skipped."""

from pathlib import Path

import numpy as np
import typer

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.files import replacing
from spacy_discsemi.layout import ruled_outline


def main(teacher: Path, text: Path, output: Path, cache: Path, files: int = 0) -> None:
    """--files takes that many of the files in TEXT only."""
    nlp = spacy_discsemi.load(teacher, config={"paths.cache": str(cache)})
    for source in sorted(text.glob("*.spacy"))[: files or None]:
        path = output / source.name
        if not path.exists():
            docs = list(map(nlp, formats.read(source, nlp)))
            states = [doc.tensor[ruled_outline(doc).tokens] for doc in docs]
            with replacing(path.with_suffix(".npy")) as scratch:
                np.save(scratch, np.concatenate(states, dtype="float16"))
            formats.write(docs, path)
            print(path, flush=True)


if __name__ == "__main__":
    typer.run(main)
