"""How often text is taken for another language than English: rightly for PCC and GCDT, wrongly for English.

Usage: python benchmarks/detection.py --foreign corpus/multilingual/dev-de.spacy... --english FILE_OR_FOLDER...
"""

from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer
from tables import print_table

from spacy_discsemi import formats
from spacy_discsemi.layout import language_of
from spacy_discsemi.layout.sentences import sentence_starts


def sentences(text):
    for paragraph in filter(str.strip, text.split("\n\n")):
        starts = sentence_starts(paragraph, 0, len(paragraph))
        yield from (paragraph[start:end] for start, end in pairwise([*starts, len(paragraph)]))


def in_threes(texts):
    return [" ".join(texts[start : start + 3]) for start in range(0, len(texts) - 2, 3)]


def share(texts, show):
    foreign = [text for text in texts if language_of(text)]
    for text in foreign if show else ():
        print(repr(text[:300]))
    return f"{len(foreign):,} of {len(texts):,}"


def row(name, paths, show=False):
    documents = [text for path in paths for _, text in formats.read_texts(path)]
    single = [sentence for text in documents for sentence in sentences(text)]
    return [name, *(share(texts, show) for texts in (documents, in_threes(single), single))]


def main(foreign: Annotated[list[Path], typer.Option()], english: Annotated[list[Path], typer.Option()]):
    rows = [row(path.stem, [path]) for path in foreign] + [row("English", english, show=True)]
    print_table(["Taken for foreign", "Documents", "Three sentences", "Single sentences"], rows)


if __name__ == "__main__":
    typer.run(main)
