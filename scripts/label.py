"""Have a teacher annotate the excerpts that `states.py` wrote, and keep its states. Finished files are skipped."""

import re
from pathlib import Path

import numpy as np
import typer
from spacy.tokens import Doc

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.files import replacing
from spacy_discsemi.layout import ruled_outline
from spacy_discsemi.pipeline.loading import fingerprint

_DUTY = re.compile(r"\b(?:must|shall|should|may not|agree)\b", re.IGNORECASE)


def speaks_of_duties(doc: Doc) -> bool:
    return len(_DUTY.findall(doc.text)) > 3


def forget_another_teacher(output: Path, teacher: Path) -> None:
    """Its states would mean nothing to this one's layers."""
    stamp, digest = output / "teacher.txt", fingerprint(str(teacher))
    output.mkdir(parents=True, exist_ok=True)
    if not stamp.exists() or stamp.read_text() != digest:
        for path in output.glob("*.spacy"):
            path.unlink()
        stamp.write_text(digest)


def main(teacher: Path, text: Path, output: Path, cache: Path, files: int = 0) -> None:
    """--files takes that many of the files in TEXT whole, and of the others what speaks of duties."""
    nlp = spacy_discsemi.load(teacher, config={"paths.cache": str(cache)})
    forget_another_teacher(output, teacher)
    for number, source in enumerate(sorted(text.glob("*.spacy"))):
        path, is_whole = output / source.name, not files or number < files
        if path.exists():
            continue
        if docs := [nlp(doc) for doc in formats.read(source, nlp) if is_whole or speaks_of_duties(doc)]:
            states = [doc.tensor[ruled_outline(doc).tokens] for doc in docs]
            with replacing(path.with_suffix(".npy")) as scratch:
                np.save(scratch, np.concatenate(states, dtype="float16"))
            formats.write(docs, path)
            print(path, sum(len(doc.text.split()) for doc in docs), "words", flush=True)


if __name__ == "__main__":
    typer.run(main)
