"""The questions that fill a finding's roles, one after another.

A finding is anchored at the first word of its head. From the first word of any filler, one query asks where that filler
ends and where the same role is filled again. From the last word of the head, one asks where each other role starts.
A query's first option is "nowhere".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..ml.layers import ranges
from ..ml.pointer import Choices
from .reading import COUNTS, Reading

END, AGAIN, START = range(3)  # a role's three columns of scores
STARTS = -1  # in place of a role: the query for the starts of all roles

_EDGES = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 60, 100, 200])
_BUCKETS = 2 * len(_EDGES) + 1
_FROM_ANCHOR = [COUNTS.index(name) for name in ("word", "sentence", "comma")] + [len(COUNTS)]
_DISTANCES = len(COUNTS) + 1 + len(_FROM_ANCHOR)


class Query(NamedTuple):
    anchor: int
    origin: int
    role: int


def column(role: int, kind: int) -> int:
    return 3 * role + kind


def feature_rows(roles: int) -> int:
    return _DISTANCES * _BUCKETS + 2 * (roles + 1)


def first_option(query: Query, reading: Reading) -> int:
    """The word of the option after "nowhere". The later options are the words that follow it."""
    return int(reading.window[query.anchor, 0]) if query.role == STARTS else query.origin


def running_counts(reading: Reading, anchored: np.ndarray) -> np.ndarray:
    """The reading's counts, and that of findings, from each word's chance of anchoring one."""
    return np.column_stack([reading.counts, anchored.cumsum(dtype="float64")])


def choices(queries: Sequence[Query], reading: Reading, counts: np.ndarray) -> Choices:
    anchors, origins, roles = np.array(queries).T
    firsts = np.array([first_option(query, reading) for query in queries])
    lengths = reading.window[anchors, 1] - firsts + 1
    words, nowhere = ranges(firsts - 1, lengths), lengths.cumsum() - lengths
    words[nowhere] = origins
    query, there = np.repeat(np.arange(len(queries)), lengths), counts[words]
    gaps = np.hstack([there - counts[origins][query], (there - counts[anchors][query])[:, _FROM_ANCHOR]]).round()
    buckets = len(_EDGES) + np.sign(gaps).astype(int) * _EDGES.searchsorted(np.abs(gaps), "right")
    step = _DISTANCES * _BUCKETS + 2 * (roles[query] + 1)
    step[nowhere] += 1
    features = np.column_stack([buckets + _BUCKETS * np.arange(_DISTANCES), step])
    return Choices(np.stack([anchors, origins], axis=1), lengths, words, features)


def chances(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The softmax of each column over each query's options."""
    firsts = lengths.cumsum() - lengths
    raised = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(lengths, axis=0))
    return raised / np.add.reduceat(raised, firsts).repeat(lengths, axis=0)
