"""GUM: a document's `.rsd` file has its EDUs and tree, and its `.conllu` file the spacing and paragraphs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import set_edus
from ...doc.trees import Link, Links, set_links
from ...errors import FileError
from ...files import read_lines
from ..losses import left_out
from . import tokens
from .rst import check_heads, from_edus


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    """The primary tree of an `.rsd` file. Without a `.conllu` file, its text is its EDUs joined by spaces."""
    texts, links = _read_edus(path)
    conllu = _partner(path, ".conllu", "../../dep")
    if conllu is None:
        yield from_edus(nlp, path, [(text, False) for text in texts], links)
        return
    source = next(tokens.read_treebank(conllu))
    ends = list(accumulate(len(text.split()) for text in texts))
    if ends[-1] != len(source.words):
        raise FileError(
            path, f"has {ends[-1]} words, but {conllu} has {len(source.words)}. Take both from one release."
        )
    doc = replace(source, edu_starts=[]).to_doc(nlp, conllu)
    set_edus(doc, [source.span(first, end - 1) for first, end in zip([0, *ends], ends, strict=False)])
    set_links(doc, links)
    yield doc


def read_conllu(path: Path, nlp: Language) -> Iterator[Doc]:
    """A `.conllu` file with the tree of its `.rsd` file if it has one, and with its own EDU marks otherwise."""
    rsd = _partner(path, ".rsd", "../rst/dependencies")
    return read(rsd, nlp) if rsd else tokens.read(path, nlp)


def _partner(path: Path, suffix: str, folder: str) -> Path | None:
    places = (path.with_suffix(suffix), path.parent / folder / (path.stem + suffix))
    return next((place for place in places if place.is_file()), None)


def _read_edus(path: Path) -> tuple[list[str], Links]:
    texts: list[str] = []
    links: Links = []
    lines = []
    for number, line in read_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        columns = [column.strip() for column in line.split("\t")]
        if (
            len(columns) < 8
            or columns[0] != str(len(texts) + 1)
            or not columns[6].isdecimal()
            or not all(columns[1:8:6])
        ):
            problem = f"expected EDU {len(texts) + 1}: columns separated by tabs, with its text, head and relation."
            raise FileError(path, problem, number)
        head, relation = int(columns[6]) - 1, columns[7]
        label = relation.removesuffix("_m").removesuffix("_r") or relation
        height = int(columns[2]) if columns[2].isdecimal() else None
        texts.append(columns[1])
        links.append(Link(head, label, relation.endswith("_m"), height) if head >= 0 else None)
        lines.append(number)
        for what, separator, cell in zip(("secondary edges", "signals"), "|;", columns[8:], strict=False):
            left_out(what, len(cell.split(separator)) if cell.strip("_") else 0)
    if not texts:
        raise FileError(path, "holds no EDUs.")
    check_heads(links, path, lines)
    return texts, links
