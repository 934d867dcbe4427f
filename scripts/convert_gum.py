"""Turn GUM into a DocBin for each split: raw text with paragraphs, EDUs and the primary RST tree."""

import re
from pathlib import Path

import spacy
import typer

from spacy_discsemi import formats

OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")  # CC BY or CC BY-SA


def read_splits(gum: Path) -> dict[str, list[str]]:
    """The documents of each split. Reddit's are left out: their text is masked."""
    sections = re.findall(r"^## (\w+)\n([^#]*)", (gum / "splits.md").read_text(encoding="utf-8"), re.MULTILINE)
    return {
        split: re.findall(r"GUM_(?!reddit)\w+", names) for split, names in sections if split in ("train", "dev", "test")
    }


def main(gum: Path, output: Path, genres: str = "all") -> None:
    """With `--genres open`, train and dev keep the openly licensed genres alone."""
    if genres not in ("all", "open"):
        raise SystemExit(f"--genres must be all or open, not {genres!r}.")
    nlp = spacy.blank("en")
    for split, names in read_splits(gum).items():
        if genres == "open" and split != "test":
            names = [name for name in names if name.split("_")[1] in OPEN_GENRES]
        docs = (doc for name in names for doc in formats.read(gum / "rst/dependencies" / f"{name}.rsd", nlp))
        formats.write(docs, output / f"{split}.spacy")


if __name__ == "__main__":
    typer.run(main)
