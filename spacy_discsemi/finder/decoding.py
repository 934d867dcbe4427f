"""From the network's scores to findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax
from spacy.tokens import Doc

from ..doc.findings import Finding
from ..doc.units import Range, Unit
from ..layout import Outline, ruled_outline
from .network import Network
from .queries import AGAIN, END, START, STARTS, Query, chances, choices, column, first_option, running_counts
from .reading import Reading, read
from .scheme import Scheme

FLOOR = 0.04  # a word that is less likely to anchor a finding is not followed up
SLICE = 4000  # about how many words are read at once, which bounds memory
QUERIES = 64  # how many are answered at once
MOST_FILLERS = 4

_CLOSERS = {"(": ")", "[": "]", "“": "”", '"': '"'}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}


@dataclass
class _Draft:
    """A finding in words, as it is filled."""

    anchor: int
    labels: np.ndarray  # the chance of each
    fillers: list[list[Range]]  # by role

    @property
    def head(self) -> Range:
        return self.fillers[0][0]


def decode(network: Network, doc: Doc) -> tuple[list[Finding], np.ndarray]:
    """Every likely finding in text order, and the words' states.

    A score is the network's own chance that the label and head are right.
    """
    layout, scheme = ruled_outline(doc), network.scheme
    if not layout.forms:
        return [], np.zeros((0, network.encoder.get_dim("nO")), dtype="float32")
    decoder = _Decoder(network, doc)
    drafts = _merged(decoder.heads())
    decoder.fill(drafts)
    found = [
        finding for draft in _without_mirrored(drafts, scheme) for finding in _findings(draft, scheme, doc, layout)
    ]
    return found, network.model.ops.to_numpy(decoder.states)


class _Decoder:
    def __init__(self, network: Network, doc: Doc) -> None:
        layout, ops, scheme = ruled_outline(doc), network.model.ops, network.scheme
        self.network, self.scheme, self.reading = network, scheme, read(layout)
        self.states = network.encoder.predict([doc])[0][layout.tokens]
        self.labels = np.empty((len(self.states), 1 + len(scheme.labels)), dtype="float32")
        passages = np.flatnonzero(self.reading.opens_passage)
        cuts = passages[np.diff(passages // SLICE, prepend=-1) > 0].tolist()
        for part in map(slice, cuts, [*cuts[1:], None]):
            self.states[part] = network.context.predict((self.states[part], Reading(*(a[part] for a in self.reading))))
            self.labels[part] = softmax(ops.to_numpy(network.labeller.predict(self.states[part])), axis=1)
        self.counts = running_counts(self.reading, 1 - self.labels[:, 0])
        self.again: dict[int, int | None] = {}  # for each anchor, where its head goes on after a gap

    def heads(self) -> list[_Draft]:
        anchors = np.flatnonzero(self.labels[:, 0] < 1 - FLOOR).tolist()
        queries, drafts = [Query(anchor, anchor, 0) for anchor in anchors], []
        for query, answer in zip(queries, self.ask(queries), strict=True):
            head, self.again[query.anchor] = _filler(query, answer)
            near = answer[1:, column(0, END)][_near(head[1] - head[0])].sum()
            fillers = [[head], *([] for _ in self.scheme.roles[1:])]
            drafts.append(_Draft(query.anchor, self.labels[query.anchor, 1:] * near, fillers))
        return drafts

    def fill(self, drafts: Sequence[_Draft]) -> None:
        """Give the drafts the rest of their fillers."""
        by_anchor = {draft.anchor: draft for draft in drafts}
        waiting = [Query(anchor, word, 0) for anchor in by_anchor if (word := self.again[anchor]) is not None]
        queries = [Query(draft.anchor, draft.head[1] - 1, STARTS) for draft in drafts]
        for query, answer in zip(queries, self.ask(queries), strict=True):
            waiting += self.starts(by_anchor[query.anchor], first_option(query, self.reading), answer)
        for _ in range(MOST_FILLERS):
            queries, waiting = waiting, []
            for query, answer in zip(queries, self.ask(queries), strict=True):
                filler, again = _filler(query, answer)
                by_anchor[query.anchor].fillers[query.role].append(filler)
                if again is not None:
                    waiting.append(query._replace(origin=again))

    def starts(self, draft: _Draft, first: int, answer: np.ndarray) -> Iterator[Query]:
        label = list(self.scheme.labels)[draft.labels.argmax()]
        for name in self.scheme.labels[label][1:]:
            role = self.scheme.roles.index(name)
            nowhere, words = answer[0, column(role, START)], answer[1:, column(role, START)]
            if nowhere < 0.5 or name not in self.scheme.optional:
                yield Query(draft.anchor, first + int(words.argmax()), role)

    def ask(self, queries: Sequence[Query]) -> Iterator[np.ndarray]:
        """For each query, each pointer's chances over its options."""
        for at in range(0, len(queries), QUERIES):
            options = choices(queries[at : at + QUERIES], self.reading, self.counts)
            scores = self.network.model.ops.to_numpy(self.network.pointer.predict((self.states, options)))
            yield from np.split(chances(scores, options.lengths), options.lengths.cumsum()[:-1])


def _filler(query: Query, answer: np.ndarray) -> tuple[Range, int | None]:
    """The words of the filler that starts at the query's origin, and the start of the role's next one."""
    length = _likeliest_length(answer[1:, column(query.role, END)])
    later = answer[1 + length :, column(query.role, AGAIN)]
    end = query.origin + length
    return (query.origin, end), end + int(later.argmax()) if later.sum() > 0.5 else None


def _likeliest_length(ends: np.ndarray) -> int:
    """The likeliest of the ends that are likeliest together, so that a list's several good ends outvote a bad one."""
    plausible = 1 + np.flatnonzero(ends >= 0.5 * ends.max())
    group = _near(max(plausible.tolist(), key=lambda length: ends[_near(length)].sum()))
    return 1 + group.start + int(ends[group].argmax())


def _near(length: int) -> slice:
    """The ends of the fillers that share half their words with one of this length and the same start."""
    return slice((length - 1) // 2, 2 * length)


def _merged(drafts: Sequence[_Draft]) -> list[_Draft]:
    """Heads that share half their words are one head with a doubtful start. The likeliest gets the others' chances."""
    kept: dict[int, _Draft] = {}
    for draft in sorted(drafts, key=lambda draft: -draft.labels.sum()):
        first, end = draft.head
        near = (kept[word] for word in range(2 * first - end, end) if word in kept)
        if same := next((other for other in near if _shared(other.head, draft.head) >= 0.5), None):
            same.labels = same.labels + draft.labels * max(0.0, 1 - same.labels.sum()) ** 0.5
        else:
            kept[first] = draft
    return [kept[anchor] for anchor in sorted(kept)]


def _without_mirrored(drafts: Sequence[_Draft], scheme: Scheme) -> Iterator[_Draft]:
    """Of two findings that need each other's head for a role, as a cause read both ways does, the likelier is kept.

    One that needs its own head is not, unless the examples had that role in the head.
    """
    needed = [role for role, name in enumerate(scheme.roles) if role and name not in scheme.optional + scheme.nested]
    starts = {draft.anchor: {first for role in needed for first, _ in draft.fillers[role]} for draft in drafts}
    rank = {draft.anchor: (draft.labels.max(), draft.anchor) for draft in drafts}
    for draft in drafts:
        mirrors = [other for other in starts[draft.anchor] if draft.anchor in starts.get(other, ())]
        is_own = any(_shared(filler, draft.head) >= 0.5 for role in needed for filler in draft.fillers[role])
        if not is_own and all(rank[other] < rank[draft.anchor] for other in mirrors):
            yield draft


def _shared(a: Range, b: Range) -> float:
    return (min(a[1], b[1]) - max(a[0], b[0])) / (max(a[1], b[1]) - min(a[0], b[0]))


def _findings(draft: _Draft, scheme: Scheme, doc: Doc, layout: Outline) -> Iterator[Finding]:
    label = list(scheme.labels)[draft.labels.argmax()]
    head, *others = scheme.labels[label]
    filled = {head: draft.fillers[0]} | {name: draft.fillers[scheme.roles.index(name)] for name in others}
    spans = {name: _characters(fillers, layout) for name, fillers in filled.items() if fillers}
    ways = [[[span] for span in spans[name]] if name in scheme.apart else [spans[name]] for name in spans]
    score = min(float(draft.labels.max()), 1.0)
    for offsets in product(*ways):
        roles = {name: Unit(doc, tuple(filler)) for name, filler in zip(spans, offsets, strict=True)}
        yield Finding(label, roles, score=score, source="model")


def _characters(fillers: Sequence[Range], layout: Outline) -> list[Range]:
    """The fillers' offsets. Each takes in the brackets or quotation marks next to it whose partners it holds."""
    forms, spans, floor = layout.forms, [], 0
    ceilings = [*(first for first, _ in fillers[1:]), len(forms)]
    for (first, end), ceiling in zip(fillers, ceilings, strict=True):
        while end < ceiling and _lacks(forms[first:end], forms[end], _OPENERS):
            end += 1
        if first > floor and _lacks(forms[first:end], forms[first - 1], _CLOSERS):
            first -= 1
        spans.append((int(layout.starts[first]), int(layout.ends[end - 1])))
        floor = end
    return spans


def _lacks(forms: Sequence[str], mark: str, partners: dict[str, str]) -> bool:
    if mark not in partners:
        return False
    return forms.count(mark) % 2 == 1 if mark == '"' else forms.count(partners[mark]) > forms.count(mark)
