"""Finding the rows of sheets in the raw text, so that they are read in their context."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.annotations import Ranges, Unit
from ..doc.examples import Example, as_pair, finding_of, names_of
from ..doc.rows import texts_of
from ..formats.arguments import in_text_order
from ..layout.quotations import Placement, Quotable, clearly_nearer, letters
from .examples import DocumentNames
from .raw import Passage, Text, documents, passages

NEAR = 2000  # the greatest distance between arguments that are found by their words
ANCHORS = 3  # of a row, since a gap in an argument may spoil one
ANCHOR_SIZES = (16, 8, 4, 2, 1)  # letters
NAMED = 3  # rows in a warning


class _Doubt(NamedTuple):
    """What speaks against a place for a row, the gravest first."""

    renamed: int  # 0 in the row's own document, 1 in a file of the same name, 2 elsewhere
    moved: int  # 0 at the row's spans, 1 touching them, 2 elsewhere
    interrupted: bool
    distance: int


class _Find(NamedTuple):
    doubt: _Doubt
    passage: Passage
    arguments: tuple[Ranges, Ranges]  # in the passage, in the row's order


def locate(rows: Sequence[Example], raw: Iterable[Text], nlp: Language) -> tuple[list[Example], list[str]]:
    """The examples in their order, the rows without context put into their passage of the raw text; and warnings."""
    sought = {number: row for number, row in enumerate(rows) if not row.in_context}
    if not sought:
        return list(rows), []
    search = _Search(sought)
    names = DocumentNames()
    for doc, name in {row.doc: row.name for row in rows if row.in_context and row.findings}.items():
        names.unique(name, doc.text)
    has_text = False
    for document in documents(raw):
        has_text = True
        search.read(document, names.unique(document.document, document.text))
    tokenised = cache(lambda passage: nlp.make_doc(passage.text))
    located = list(rows)
    for number, (find, *_) in search.finds.items():
        located[number] = _in_passage(rows[number], find, tokenised(find.passage))
    missing = [row for number, row in sought.items() if has_text and number not in search.finds]
    ambiguous = [row for number, row in sought.items() if _is_ambiguous(search.finds.get(number, []))]
    warnings = [
        *_warning(missing, "not found in the raw text, and so read without context"),
        *_warning(ambiguous, "found in several places of the raw text, and read in the first"),
    ]
    return located, warnings


class _Search:
    """The two best places of each row so far. A row is tried only in passages that have some of its rarest letters."""

    def __init__(self, rows: dict[int, Example]) -> None:
        self.rows = rows
        self.texts = {number: texts_of(as_pair(row.findings[0])) for number, row in rows.items()}
        self.finds: dict[int, list[_Find]] = {}
        self.by_anchor = _anchors(self.texts)
        self.sizes = {len(anchor) for anchor in self.by_anchor}
        self.by_document = defaultdict(list)
        for number, row in rows.items():
            if row.spans:
                self.by_document[row.name].append(number)

    def read(self, document: Passage, unique_name: str) -> None:
        waiting = sorted(((_start(self.rows[n].spans), n) for n in self.by_document[document.document]), reverse=True)
        parts = chain(passages(document._replace(document=unique_name)), [Passage(unique_name, "")])
        for (passage, here), (following, there) in pairwise((part, self._anchored(part.text)) for part in parts):
            numbers = here | there
            while waiting and waiting[-1][0] < passage.start + len(passage.text):
                numbers.add(waiting.pop()[1])
            both = passage._replace(text=passage.text + following.text)
            quotable = Quotable(both.text)
            for number in numbers:
                renamed = _renamed(self.rows[number].name, document.document)
                for doubt, arguments in self._places(number, quotable, passage.start, renamed):
                    if _start(arguments) < len(passage.text):
                        inside = _end(arguments) <= len(passage.text)
                        self._keep(number, _Find(doubt, passage if inside else both, arguments))

    def _anchored(self, text: str) -> set[int]:
        plain = letters(text)
        windows = {plain[i : i + size] for size in self.sizes for i in range(len(plain))}
        return {number for anchor in windows & self.by_anchor.keys() for number in self.by_anchor[anchor]}

    def _places(
        self, number: int, quotable: Quotable, offset: int, renamed: int
    ) -> Iterator[tuple[_Doubt, tuple[Ranges, Ranges]]]:
        texts = self.texts[number]
        spans = [tuple((start - offset, end - offset) for start, end in unit) for unit in self.rows[number].spans]
        if spans and all(_holds(quotable.text, unit, text) for unit, text in zip(spans, texts, strict=True)):
            yield _Doubt(renamed, 0, False, 0), (spans[0], spans[-1])
            return
        places = []
        for text in texts:
            places.append(quotable.find(text) or quotable.find_interrupted(text))
            if not places[-1]:
                return
        placements = quotable.nearest(*places) if len(texts) == 2 else [Placement(0, unit, unit) for unit in places[0]]
        for distance, *arguments in placements:
            if distance <= NEAR:
                touches = spans and _start(spans) < _end(arguments) and _start(arguments) < _end(spans)
                interrupted = any(len(unit) > 1 for unit in arguments)
                yield _Doubt(renamed, 1 if touches else 2, interrupted, distance), (arguments[0], arguments[1])

    def _keep(self, number: int, find: _Find) -> None:
        """A later place takes the lead only if it is clearly better."""
        finds = self.finds.setdefault(number, [])
        if finds and _is_better(find.doubt, finds[0].doubt):
            finds.insert(0, find)
        else:
            finds.append(find)
        finds[1:] = sorted(finds[1:], key=lambda other: other.doubt)[:1]


def _anchors(texts: dict[int, list[str]]) -> dict[str, list[int]]:
    """Short runs of letters, with the rows that have them. Each row picks those that the fewest others have."""
    windows = {number: _windows([letters(text) for text in row]) for number, row in texts.items()}
    counts = Counter(window for row in windows.values() for window in row)
    rows = defaultdict(list)
    for number, row in windows.items():
        rarest = sorted(row, key=counts.__getitem__)[:ANCHORS]
        for anchor in rarest:
            if counts[anchor] <= ANCHORS * counts[rarest[0]]:
                rows[anchor].append(number)
    return rows


def _windows(arguments: list[str]) -> list[str]:
    longest = max(map(len, arguments))
    size = next((size for size in ANCHOR_SIZES if 2 * size <= longest), 1)
    windows = [text[i : i + size] for text in arguments for i in range(0, len(text) - size + 1, size)]
    return windows + [text[-size:] for text in arguments if len(text) > size and len(text) % size]


def _holds(text: str, unit: Ranges, words: str) -> bool:
    inside = unit[0][0] >= 0 and unit[-1][1] <= len(text)
    return inside and letters(" ".join(text[start:end] for start, end in unit)) == letters(words)


def _start(units: Sequence[Ranges]) -> int:
    return min(unit[0][0] for unit in units)


def _end(units: Sequence[Ranges]) -> int:
    return max(unit[-1][1] for unit in units)


def _renamed(name: str, other: str) -> int:
    if name == other:
        return 0
    return 1 if re.split(r"[/\\]", name)[-1] == re.split(r"[/\\]", other)[-1] else 2


def _is_better(doubt: _Doubt, other: _Doubt) -> bool:
    return doubt[:-1] < other[:-1] or (doubt[:-1] == other[:-1] and clearly_nearer(doubt.distance, other.distance))


def _is_ambiguous(finds: Sequence[_Find]) -> bool:
    return len(finds) > 1 and not _is_better(finds[0].doubt, finds[1].doubt)


def _in_passage(row: Example, find: _Find, doc: Doc) -> Example:
    first, second = (Unit(doc, offsets) for offsets in find.arguments)
    findings = [finding_of(in_text_order(first, second, as_pair(f).head), f.label, names_of(f)) for f in row.findings]
    return replace(row, doc=doc, findings=findings, name=find.passage.document, in_context=True)


def _warning(rows: Sequence[Example], problem: str) -> list[str]:
    places = "; ".join(row.place for row in rows[:NAMED]) + ("; and others" if len(rows) > NAMED else "")
    return [f"{len(rows):,} {'row was' if len(rows) == 1 else 'rows were'} {problem}: {places}."] if rows else []
