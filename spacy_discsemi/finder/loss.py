"""The loss: cross-entropy of each word's label, and of each pointer when the earlier ones are given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from spacy.tokens import Doc
from thinc.api import Model

from ..doc.examples import Example
from ..doc.findings import Finding
from ..doc.rows import NONE
from ..doc.units import Range
from ..layout import Outline, ruled_outline
from ..ml.layers import Array, take
from .network import Network
from .queries import AGAIN, END, START, STARTS, Query, chances, choices, column, first_option, running_counts
from .reading import Reading, joined, read
from .scheme import Scheme

# A row does not say that its other words anchor nothing, but few words do. Left out of the loss, all would be findings.
UNMARKED = 0.25
IMITATION = 1.0  # the weight of the unexplained share of the variance of a teacher's states


class Lesson(NamedTuple):
    """An example as the network is taught it."""

    doc: Doc
    reading: Reading
    labels: np.ndarray  # a row a word: the chance of no finding, and of each label, times how much the word counts
    queries: list[Query]
    answers: np.ndarray  # a row a query and a column a pointer: the right option, or -1 where none is asked for
    weights: np.ndarray  # of the queries
    states: np.ndarray | None  # a teacher's


def lesson(example: Example, scheme: Scheme) -> Lesson:
    """The example must have words. A filler that is out of its anchor's reach is not taught."""
    layout, names = ruled_outline(example.doc), [NONE, *scheme.labels]
    reading = read(layout)
    labels = np.zeros((len(layout.forms), len(names)), dtype="float32")
    labels[:, 0] = 1 if example.whole else UNMARKED
    by_anchor: dict[int, list[Finding]] = {}
    weighted = zip(example.weights or [1.0] * len(example.findings), example.findings, strict=True)
    for weight, finding in sorted(weighted, key=lambda pair: (pair[1].label == NONE, -pair[0])):
        anchor = int(layout.words_in(finding.roles[finding.head].offsets)[0, 0])
        if anchor not in by_anchor:
            labels[anchor, 0] = 1 - weight
            labels[anchor, names.index(finding.label)] += weight
        by_anchor.setdefault(anchor, []).extend([finding] * (finding.label != NONE))
    asked = [
        question
        for anchor, findings in by_anchor.items()
        if findings
        for question in _questions(anchor, _fillers(findings, scheme, layout), reading)
    ]
    answers = np.full((len(asked), 3 * len(scheme.roles)), -1)
    for row, (query, words) in zip(answers, asked, strict=True):
        first, end = first_option(query, reading), reading.window[query.anchor, 1]
        for pointer, word in words.items():
            row[pointer] = 0 if word is None else 1 + word - first if first <= word < end else -1
    queries = [query for query, _ in asked]
    weights = 1 - labels[[query.anchor for query in queries], 0]
    labels, weights = example.importance * labels, example.importance * weights
    return Lesson(example.doc, reading, labels, queries, answers, weights, example.states)


def _fillers(findings: Sequence[Finding], scheme: Scheme, layout: Outline) -> list[list[Range]]:
    """Each role's words, for the findings that share an anchor. The first speaks for all but the roles apart."""
    first = findings[0]
    spans = [list(first.roles[first.head].offsets)]
    for role in scheme.roles[1:]:
        sharing = findings if role in scheme.apart else [first]
        units = [finding.roles[role] for finding in sharing if role in finding.roles and role != finding.head]
        spans.append([span for unit in units for span in unit.offsets])
    return [sorted(set(map(tuple, layout.words_in(offsets).tolist()))) for offsets in spans]


def _questions(
    anchor: int, fillers: Sequence[Sequence[Range]], reading: Reading
) -> list[tuple[Query, dict[int, int | None]]]:
    """One finding's queries, each with the word that each of its pointers should choose."""
    low, high = reading.window[anchor].tolist()
    starts = {column(role, START): spans[0][0] if spans else None for role, spans in enumerate(fillers) if role}
    asked = [(Query(anchor, min(fillers[0][0][1], high) - 1, STARTS), starts)] if starts else []
    for role, spans in enumerate(fillers):
        for number, (first, end) in enumerate(spans):
            again = spans[number + 1][0] if number + 1 < len(spans) else None
            if low <= first < high:
                words = {column(role, END): min(end, high) - 1, column(role, AGAIN): again}
                asked.append((Query(anchor, first, role), words))
    return asked


def backpropagate(network: Network, lessons: Sequence[Lesson], imitator: Model | None = None) -> float:
    """Add the gradient of the loss for each word to the network, and return that loss.

    `imitator` learns to tell a teacher's states from the network's.
    """
    ops, reading = network.model.ops, joined([lesson.reading for lesson in lessons])
    tokens = [ruled_outline(lesson.doc).tokens for lesson in lessons]
    offsets = np.cumsum([0, *map(len, tokens)])
    states, backprop_encoder = network.encoder.begin_update([lesson.doc for lesson in lessons])
    words = ops.xp.concatenate([rows[chosen] for rows, chosen in zip(states, tokens, strict=True)])
    X, backprop_context = network.context.begin_update((words, reading))

    scores, backprop_labeller = network.labeller.begin_update(X)
    guessed, labels = softmax(ops.to_numpy(scores), axis=1), np.concatenate([lesson.labels for lesson in lessons])
    loss = -(labels * np.log(guessed + 1e-12)).sum()
    dX = backprop_labeller(ops.xp.asarray((guessed * labels.sum(axis=1, keepdims=True) - labels) / len(X)))

    queries = [
        Query(anchor + at, origin + at, role)
        for lesson, at in zip(lessons, offsets.tolist(), strict=False)
        for anchor, origin, role in lesson.queries
    ]
    if queries:
        options = choices(queries, reading, running_counts(reading, 1 - guessed[:, 0]))
        scores, backprop_pointer = network.pointer.begin_update((X, options))
        pointer_loss, d_scores = _pointer_loss(ops.to_numpy(scores), options.lengths, lessons)
        loss += pointer_loss
        dX += backprop_pointer(ops.xp.asarray(d_scores / len(X)))

    if imitator and any(lesson.states is not None for lesson in lessons):
        imitation_loss, d_imitation = _imitation_loss(imitator, X, lessons)
        loss += imitation_loss
        dX += d_imitation / len(X)

    d_words, d_states = backprop_context(dX), [ops.xp.zeros_like(rows) for rows in states]
    for d_rows, chosen, at in zip(d_states, tokens, offsets, strict=False):
        d_rows[chosen] = d_words[at : at + len(chosen)]
    backprop_encoder(d_states)
    return float(loss) / len(X)


def _pointer_loss(scores: np.ndarray, lengths: np.ndarray, lessons: Sequence[Lesson]) -> tuple[float, np.ndarray]:
    answers = np.concatenate([lesson.answers for lesson in lessons])
    weights = np.concatenate([lesson.weights for lesson in lessons])[:, None] * (answers >= 0)
    query, pointer = np.nonzero(answers >= 0)
    right = (lengths.cumsum() - lengths)[query] + answers[query, pointer]
    gradient = chances(scores, lengths)
    loss = -weights[query, pointer] @ np.log(gradient[right, pointer] + 1e-12)
    gradient[right, pointer] -= 1
    return float(loss), gradient * weights.repeat(lengths, axis=0)


def _imitation_loss(imitator: Model, X: Array, lessons: Sequence[Lesson]) -> tuple[float, Array]:
    known = np.concatenate([np.full(len(lesson.labels), lesson.states is not None) for lesson in lessons])
    targets = np.concatenate([lesson.states for lesson in lessons if lesson.states is not None], dtype="float32")
    states, backprop_states = take(imitator.ops, X, np.flatnonzero(known))
    guessed, backprop = imitator.begin_update(states)
    errors, weight = guessed - imitator.ops.xp.asarray(targets), IMITATION / float(targets.var() * targets.shape[1])
    return weight * float((errors**2).sum()), backprop_states(backprop(2 * weight * errors))
