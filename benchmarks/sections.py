"""How much of contracts and other rules lies in a section short enough to find a passage by.

Usage: python benchmarks/sections.py RAW
The layout rules were developed on every other document, from the first. These figures are of the rest.
"""

import gzip
import json
from itertools import pairwise
from pathlib import Path

import typer
from tables import percent, print_table

from spacy_discsemi.layout import read_blocks
from spacy_discsemi.layout.display import Display
from spacy_discsemi.layout.sections import Sections

KINDS = ("contracts", "regulations", "policies", "specifications")
LONGEST = 6000  # characters, or about two pages


def share_placed(text, starts):
    """The share of the text that lies at most LONGEST characters after the start of its section."""
    return sum(min(end - start, LONGEST) for start, end in pairwise([*starts, len(text)])) / len(text)


def main(folder: Path):
    rows = []
    for kind in KINDS:
        with gzip.open(folder / f"{kind}.jsonl.gz", "rt", encoding="utf-8") as lines:
            texts = [text for line in list(lines)[1::2] if len(text := json.loads(line)["text"]) > LONGEST]
        ours, plain = [], []
        for text in texts:
            blocks = read_blocks(text)
            ours.append(share_placed(text, Sections(Display(text, blocks), blocks).starts))
            plain.append(share_placed(text, [block.start for block in blocks if block.kind == "heading"]))
        means = [percent(sum(shares) / len(texts)) for shares in (ours, plain)]
        poor = [sum(share < 0.5 for share in shares) for shares in (ours, plain)]
        rows.append([kind.capitalize(), len(texts), "{} ({})".format(*means), "{} ({})".format(*poor)])
    print_table(["Documents", "Number", "Text placed, %", "With less than half placed"], rows)


if __name__ == "__main__":
    typer.run(main)
