"""Which passages test a finder that has not learned from them."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from .passages import Passage

FOLDS = 4
DOCUMENTS = 5  # with findings, from which on whole ones are held out
ENOUGH = 20  # findings, from which on only the best kind of example is held out
FEWEST = 8  # findings, under which none is
MOST = 400  # findings in a fold, more than which would tell little more


class Folds(NamedTuple):
    parts: list[list[Passage]]  # none where the examples are too few
    by_document: bool


def folds_of(passages: Sequence[Passage]) -> Folds:
    """Parts with about as many findings each. A document that is too large for one is no reason to split the others."""
    tested = _fit_to_test(passages)
    total = count(tested)
    documents = _grouped(tested, by_document=True)
    counts = [found for found in map(count, documents) if found]
    by_document = len(counts) >= DOCUMENTS and 2 * max(counts) <= total
    groups = documents if by_document else _grouped(tested, by_document=False)
    if total < FEWEST or sum(count(group) > 0 for group in groups) < 2:
        return Folds([], by_document)
    parts: list[list[Passage]] = [[] for _ in range(max(FOLDS, total // MOST))]
    loads = [[0, 0] for _ in parts]  # findings and words
    for group in sorted(groups, key=lambda group: (-count(group), _checksum(group[0]))):
        emptiest = min(range(len(parts)), key=lambda number: loads[number] if count(group) else loads[number][::-1])
        parts[emptiest] += group
        loads[emptiest][0] += count(group)
        loads[emptiest][1] += size(group)
    return Folds(sorted((part for part in parts if count(part)), key=lambda part: 3 * count(part) > total), by_document)


def others(passages: Sequence[Passage], held: Sequence[Passage], *, by_document: bool) -> list[Passage]:
    """What may be learned from while `held` is held out."""
    docs = {passage.example.doc for passage in held}
    names = {passage.example.name for passage in held if by_document} - {""}
    return [passage for passage in passages if passage.example.doc not in docs and passage.example.name not in names]


def count(passages: Sequence[Passage]) -> int:
    return sum(len(passage.findings) for passage in passages)


def size(passages: Sequence[Passage]) -> int:
    return sum(passage.size for passage in passages)


def _fit_to_test(passages: Sequence[Passage]) -> list[Passage]:
    """A person's labels tell more than a model's, and documents that are annotated whole more than rows."""
    known = [passage for passage in passages if passage.example.whole or passage.example.findings]
    own = [passage for passage in known if not passage.by_model]
    kinds = [passage for passage in own if passage.example.whole], own
    return next((kind for kind in kinds if count(kind) >= ENOUGH), known)


def _grouped(passages: Sequence[Passage], *, by_document: bool) -> list[list[Passage]]:
    groups: dict[object, list[Passage]] = {}
    for passage in passages:
        groups.setdefault((by_document and passage.example.name) or passage.example.doc, []).append(passage)
    return list(groups.values())


def _checksum(passage: Passage) -> int:
    """An order that looks random, and does not depend on that of the files."""
    return crc32(passage.example.doc.text.encode(errors="replace"))
