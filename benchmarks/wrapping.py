"""How well line breaks are judged: in hard-wrapped paragraphs, where none ends a block, and in chat, where all do.

Usage: python benchmarks/wrapping.py corpus/dev.spacy eng.sdrt.stac_dev.conllu
The baseline is Markdown's rule, that no break ends a block: right in all wrapped text and in no chat.
"""

import re
import textwrap
from pathlib import Path

import spacy
import typer
from tables import percent, print_table

from spacy_discsemi import formats
from spacy_discsemi.layout import read_blocks


def share_of_breaks_that_bound(texts):
    return sum(max(len(read_blocks(text)) - 1, 0) for text in texts) / sum(text.count("\n") for text in texts)


def main(prose: Path, chat: Path):
    paragraphs = [part for doc in formats.read(prose, spacy.blank("en")) for part in doc.text.split("\n\n")]
    rows = [
        [
            f"Wrapped at {width} characters",
            percent(1 - share_of_breaks_that_bound([textwrap.fill(p, width) for p in paragraphs])),
        ]
        for width in (40, 60, 80)
    ]
    lines = re.findall(r"^# text = (.*)", chat.read_text(encoding="utf-8"), re.MULTILINE)
    rows.append(
        [
            "Chat, 8 lines at a time",
            percent(share_of_breaks_that_bound(["\n".join(lines[i : i + 8]) for i in range(0, len(lines), 8)])),
        ]
    )
    print_table(["Text", "Line breaks judged right, %"], rows)


if __name__ == "__main__":
    typer.run(main)
