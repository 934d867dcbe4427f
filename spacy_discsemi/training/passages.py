"""Examples in passages, which bound the memory of learning and can be held out one by one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..doc.edits import get_deleted
from ..doc.examples import Example, by_text
from ..doc.findings import Finding
from ..doc.rows import NONE
from ..doc.units import Range, Unit
from ..finder.reading import read
from ..layout import ruled_outline

SHORTEST = 40  # words, after which a passage ends with its block unless a finding goes on
LONGEST = 1200  # after which it ends with its sentence, whatever that cuts
UNCHECKED = 0.3  # how much a passage counts in which a person has marked and deleted nothing


@dataclass(frozen=True)
class Passage:
    example: Example  # on a Doc of its own
    start: int  # its offset in its document
    by_model: bool  # whether a model labelled its document, and no person has corrected it

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.example.findings if finding.label != NONE]

    @property
    def title(self) -> str:
        """What `start` is an offset in."""
        name = self.example.name or self.example.place
        return name if self.example.in_context else f"a row's context in {name}"

    @property
    def size(self) -> int:
        return len(self.example.doc)


def passages_of(examples: Sequence[Example], nlp: Language) -> list[Passage]:
    """Each distinct passage of which something is known. Of two with one text, the more trusted is kept."""
    makers = [finding.source for example in examples for finding in example.findings]
    mostly_model = 2 * makers.count("model") > len(makers)
    distinct: dict[str, Passage] = {}
    for sharing in by_text(examples).values():
        for passage in _passages(sharing, nlp, mostly_model):
            text = passage.example.doc.text.strip()
            distinct[text] = max(distinct.get(text, passage), passage, key=_trust)
    return _with_silence_weighed(list(distinct.values()))


def _trust(passage: Passage) -> tuple[float, bool, int]:
    example = passage.example
    return example.importance, example.whole, len(example.findings)


def _with_silence_weighed(passages: list[Passage]) -> list[Passage]:
    """Passages without findings count as the others do on average, or they would drown a model's findings."""
    usual = fmean([passage.example.importance for passage in passages if passage.findings] or [1.0])
    return [p if p.findings else replace(p, example=replace(p.example, importance=usual)) for p in passages]


def _passages(sharing: Sequence[Example], nlp: Language, mostly_model: bool) -> Iterator[Passage]:
    """Those of the examples of one Doc. Its text is tokenised again, as the finder will get it."""
    first, text = sharing[0], sharing[0].doc.text
    findings = list(dict.fromkeys(finding for example in sharing for finding in example.findings))
    edits = [finding.start_char for finding in findings if finding.source == "person"]
    edits += [claim.roles[0][1][0][0] for claim in get_deleted(first.doc)]
    by_model = not edits and (bool(findings) or mostly_model)
    cuts = _cuts(first.doc, list(map(_extent, findings)))
    edited = {bisect_right(cuts, at) - 1 for at in edits}
    held: list[list[Finding]] = [[] for _ in cuts]
    for finding in findings:
        held[bisect_right(cuts, finding.start_char) - 1].append(finding)
    for number, (start, end) in enumerate(pairwise([*cuts, len(text)])):
        inside = [finding for finding in held[number] if start <= _extent(finding)[0] and _extent(finding)[1] <= end]
        whole = first.whole and len(inside) == len(held[number])
        if (whole or inside) and ruled_outline(doc := nlp.make_doc(text[start:end])).forms:
            moved = [_moved(finding, doc, start) for finding in inside]
            importance = 1.0 if number in edited else UNCHECKED
            yield Passage(replace(first, doc=doc, findings=moved, whole=whole, importance=importance), start, by_model)


def _cuts(doc: Doc, extents: Sequence[Range]) -> list[int]:
    """The offsets at which passages begin. A list's marker stays with its item."""
    layout = ruled_outline(doc)
    if not layout.forms:
        return [0]
    crossing = np.zeros(len(layout.forms) + 1, dtype=int)
    for first, end in layout.words_in(extents).tolist():
        crossing[first + 1] += 1
        crossing[end] -= 1
    is_free = read(layout).opens_passage & (crossing.cumsum()[:-1] == 0)
    cuts, opened = [0], 0
    for word in np.flatnonzero(layout.opens_sentence).tolist():
        if word - opened >= (SHORTEST if is_free[word] else LONGEST):
            begins = int(layout.starts[word])
            cuts.append(layout.text.rfind("\n", layout.ends[word - 1], begins) + 1 or begins)
            opened = word
    return cuts


def _extent(finding: Finding) -> Range:
    units = finding.roles.values()
    return min(unit.start_char for unit in units), max(unit.offsets[-1][1] for unit in units)


def _moved(finding: Finding, doc: Doc, start: int) -> Finding:
    roles = {
        name: Unit(doc, tuple((first - start, end - start) for first, end in unit.offsets))
        for name, unit in finding.roles.items()
    }
    return replace(finding, roles=roles)
