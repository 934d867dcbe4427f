"""GUM: a document's `.rsd` file has its EDUs and tree, and its `.conllu` file the spacing and paragraphs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Relation, Side, Unit, set_edus, set_relations
from ..errors import FileError
from ..files import read_lines
from . import tokens


@dataclass(frozen=True)
class _Edu:
    line: int
    words: int
    head: int  # an index into the EDUs; -1 at the root
    relation: str


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    """The primary tree of an `.rsd` file, with interrupted units rejoined. Secondary edges are not read."""
    edus = _read_edus(path)
    conllu = _partner(path, ".conllu", "../../dep")
    if conllu is None:
        raise FileError(path, f"its text is missing. Put {path.stem}.conllu beside it, or keep GUM's folders.")
    source = next(tokens.read_treebank(conllu))
    ends = list(accumulate(edu.words for edu in edus))
    if ends[-1] != len(source.words):
        raise FileError(
            path, f"has {ends[-1]} words, but {conllu} has {len(source.words)}. Take both from one release."
        )
    ranges = [source.span(end - edu.words, end - 1) for edu, end in zip(edus, ends, strict=True)]
    doc = source.to_doc(nlp, conllu)
    set_edus(doc, ranges)
    owners = [_owner(edus, i) for i in range(len(edus))]
    pieces = defaultdict(list)
    for owner, piece in zip(owners, ranges, strict=True):
        pieces[owner].append(piece)
    relations = []
    for i, edu in enumerate(edus):
        if owners[i] == i and edu.head >= 0:
            dependent, head = (Unit(doc, tuple(pieces[owner])) for owner in (i, owners[edu.head]))
            side: Side = "arg1" if head.start_char < dependent.start_char else "arg2"
            arg1, arg2 = (head, dependent) if side == "arg1" else (dependent, head)
            label = edu.relation.removesuffix("_m").removesuffix("_r")
            relations.append(
                Relation(arg1, arg2, label, head=side, nuclearity="both" if edu.relation[-2:] == "_m" else side)
            )
    set_relations(doc, relations)
    yield doc


def read_conllu(path: Path, nlp: Language) -> Iterator[Doc]:
    """A `.conllu` file with the tree of its `.rsd` file if it has one, and with its own EDU marks otherwise."""
    rsd = _partner(path, ".rsd", "../rst/dependencies")
    return read(rsd, nlp) if rsd else tokens.read(path, nlp)


def _partner(path: Path, suffix: str, folder: str) -> Path | None:
    places = (path.with_suffix(suffix), path.parent / folder / (path.stem + suffix))
    return next((place for place in places if place.is_file()), None)


def _read_edus(path: Path) -> list[_Edu]:
    edus: list[_Edu] = []
    for number, line in read_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        columns = [column.strip() for column in line.split("\t")]
        if (
            len(columns) < 8
            or columns[0] != str(len(edus) + 1)
            or not columns[6].isdecimal()
            or not all(columns[1:8:6])
        ):
            problem = f"expected EDU {len(edus) + 1}: columns separated by tabs, with its text, head and relation."
            raise FileError(path, problem, number)
        edus.append(_Edu(number, len(columns[1].split()), int(columns[6]) - 1, columns[7]))
    if not edus:
        raise FileError(path, "holds no EDUs.")
    rooted = {-1}
    for i in range(len(edus)):
        chain = set()
        while i not in rooted:
            if i in chain or edus[i].head >= len(edus):
                problem = "its heads form a cycle." if i in chain else f"its head {edus[i].head + 1} is no EDU."
                raise FileError(path, f"EDU {i + 1}: {problem}", edus[i].line)
            chain.add(i)
            i = edus[i].head
        rooted |= chain
    return edus


def _owner(edus: list[_Edu], i: int) -> int:
    while edus[i].relation.lower().startswith("same-unit") and edus[i].head >= 0:
        i = edus[i].head
    return i
