"""How well line breaks are judged: in hard-wrapped paragraphs, where none ends a block, and in chat, where all do.

Usage: python benchmarks/wrapping.py corpus/dev.spacy eng.sdrt.stac_dev.conllu [--other dev-de.spacy]...
The baseline is Markdown's rule, that no break ends a block: right in all wrapped text and in no chat.
"""

import re
import textwrap
from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table

from spacy_discsemi import formats
from spacy_discsemi.layout import read_blocks
from spacy_discsemi.layout.scripts import width_of

WIDTHS = (40, 60, 80)


def share_of_breaks_that_bound(texts):
    return sum(max(len(read_blocks(text)) - 1, 0) for text in texts) / sum(text.count("\n") for text in texts)


def wrapped(paragraph, columns):
    """A Chinese character takes two columns, and a line may end after any."""
    if width_of(paragraph) < 1.5 * len(paragraph):
        return textwrap.fill(paragraph, columns)
    lines = [""]
    for word in re.findall(r"[!-~]+ ?|.[，。、；：！？）”》]*", paragraph):
        if width_of(lines[-1] + word) > columns:
            lines.append("")
        lines[-1] += word
    return "\n".join(filter(None, map(str.strip, lines)))


def wrapped_rows(name, path):
    paragraphs = [part for _, text in formats.read_texts(path) for part in text.split("\n\n")]
    for width in WIDTHS:
        wrong = share_of_breaks_that_bound([wrapped(paragraph, width) for paragraph in paragraphs])
        yield [f"{name}, wrapped at {width} columns", percent(1 - wrong)]


def main(prose: Path, chat: Path, other: Annotated[list[Path] | None, typer.Option()] = None):
    lines = re.findall(r"^# text = (.*)", chat.read_text(encoding="utf-8"), re.MULTILINE)
    chats = ["\n".join(lines[start : start + 8]) for start in range(0, len(lines), 8)]
    rows = [*wrapped_rows("English", prose), ["Chat, 8 lines at a time", percent(share_of_breaks_that_bound(chats))]]
    for path in other or ():
        rows += wrapped_rows(path.stem, path)
    print_table(["Text", "Line breaks judged right, %"], rows)


if __name__ == "__main__":
    typer.run(main)
