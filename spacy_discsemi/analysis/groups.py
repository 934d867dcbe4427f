"""Phrases grouped by meaning, from the bundled word vectors. Such vectors put opposites close, so words part those."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize
from spacy.lang.en.stop_words import STOP_WORDS

from ..ml.pieces import word_vector

VECTORS = "minilm-192"
FITTED = 3000  # phrases that the clusters are made from
MOST = 60  # clusters that are kept
ALIKE = 0.2  # the least mean cosine between two clusters that are joined
LIGHT, MODIFIER, PARTICIPLE = 0.05, 0.5, 1.5  # weights of words
CENTRAL = 0.2  # the share of a cluster's phrases that must have one of two opposites, for it to be parted
UNGROUPED = -1

_WORD = re.compile(r"[^\W\d_]+")
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|unable|missing|absen(?:t|ce)|lack(?:s|ed|ing)?"
    r"|(?:did|does|do|is|was|were|had|has|could|would)nt|out of (?:place|position|order|service)"
    r"|fail(?:s|ed|ing|ure)? to)\b(?!\.? ?#?\d)|n['’]t\b",
    re.IGNORECASE,
)
_NEGATIVE_PREFIX = re.compile(r"(?:un|in|im|il|ir|ab|mis|dis|non|de)(\w{4,})")
_PREFIX_HYPHEN = re.compile(r"(?<=\b(?:un|de))-|(?<=\bnon)-", re.IGNORECASE)
_STATES = {"on", "off", "up", "down"}  # at the end of a phrase; elsewhere they say where
_LIGHT_WORDS = STOP_WORDS | set("employee employees worker workers coworker coworkers person people".split())
_OPEN_MODIFIERS = set(
    "against as at between by for from in into near of off on onto over that through to under when which while "
    "with".split()
)
_OPPOSITES = [
    [frozenset(side.split()) for side in pair.split("/")]
    for pair in (
        "increase increased increases increasing rise rises rising rose risen raised grew / "
        "decrease decreased decreases decreasing reduced decline declined fall falls falling fell dropped lowered",
        "high higher / low lower",
        "more much many excess excessive / less few fewer little",
        "open opened / closed shut",
        "on. / off.",
        "up. / down.",
        "installed attached / removed detached",
        "worked working / failed",
        "full / empty",
        "heavy / light",
        "hot / cold",
        "wet / dry",
        "fast quickly / slow slowly",
        "early / late",
        "tight tightened / loose loosened",
        "strong / weak",
        "good better improved / bad poor worse worsened",
        "start started / stop stopped",
        "accepted approved / rejected refused denied",
        "allowed permitted / forbidden prohibited",
    )
]


class Groups:
    """Average linkage on a sample of the phrases. Any phrase then joins the nearest cluster, if one is near."""

    def __init__(self, phrases: Sequence[str], embed: Callable[[Sequence[str]], np.ndarray] | None = None) -> None:
        self.vectors = embed or phrase_vectors
        drawn = np.random.default_rng(0).permutation(len(phrases))[:FITTED]
        fitted = [phrases[number] for number in sorted(drawn)]
        vectors = self.vectors(fitted)
        self.mean = vectors.sum(axis=0) / (len(vectors) + 20)  # a few phrases say little of what all have in common
        negated = _negated(fitted)
        clusters = _clusters(self._likeness(vectors, vectors), negated)
        members = [clusters == cluster for cluster, _ in Counter(clusters.tolist()).most_common(MOST)]
        self.members = vectors[np.any(members, axis=0)]
        self.shares = normalize(np.array(members)[:, np.any(members, axis=0)], "l1").T.astype("float32")
        self.negated = np.array([negated[member][0] for member in members])
        nearest = self._nearest(phrases)
        self.parted = [
            _rarer_opposites([phrases[number] for number in np.flatnonzero(nearest == cluster).tolist()])
            for cluster in range(len(members))
        ]

    def of(self, phrases: Sequence[str]) -> list[int]:
        """A number for each phrase's group, or `UNGROUPED`."""
        groups = self._nearest(phrases).tolist()
        for number, (phrase, cluster) in enumerate(zip(phrases, groups, strict=True)):
            if cluster != UNGROUPED:
                words = _cues(phrase)
                parts = (part for part, side in enumerate(self.parted[cluster], 1) if not side.isdisjoint(words))
                groups[number] += MOST * next(parts, 0)
        return groups

    def _likeness(self, vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The cosine, less what all the phrases have in common. That is bounded, lest one frequent phrase decide it."""
        plain, centred = vectors @ others.T, normalize(vectors - self.mean) @ normalize(others - self.mean).T
        return centred.clip(plain - 0.3, plain - 0.05)

    def _nearest(self, phrases: Sequence[str]) -> np.ndarray:
        nearest = [np.zeros(0, dtype=int)]
        for start in range(0, len(phrases), FITTED):
            part = phrases[start : start + FITTED]
            likeness = self._likeness(self.vectors(part), self.members) @ self.shares
            likeness[_negated(part)[:, None] != self.negated] = -1
            nearest.append(np.where(likeness.max(axis=1) >= ALIKE / 2, likeness.argmax(axis=1), UNGROUPED))
        return np.concatenate(nearest)


def by_typicality(phrases: Sequence[str]) -> list[int]:
    """Their positions, the most typical first. Of two that are as typical, the shorter comes first."""
    if not phrases:
        return []
    vectors = phrase_vectors(phrases)
    likeness = vectors @ normalize(vectors.mean(axis=0, keepdims=True))[0]
    return np.argsort(np.array([len(phrase) / 500 for phrase in phrases]) - likeness, kind="stable").tolist()


def phrase_vectors(phrases: Sequence[str]) -> np.ndarray:
    """A row of length 1 for each phrase: the weighted sum of its words' vectors."""
    vocabulary = {"-": 0}
    rows, columns, weights = [], [], []
    for row, phrase in enumerate(phrases):
        for word, weight in _weighted(_words(phrase) or ["-"]):
            rows.append(row)
            columns.append(vocabulary.setdefault(word, len(vocabulary)))
            weights.append(weight)
    counts = csr_array((weights, (rows, columns)), shape=(len(phrases), len(vocabulary)), dtype="float32")
    return normalize(counts @ np.array([word_vector(VECTORS, word) for word in vocabulary]))


def _words(phrase: str) -> list[str]:
    return _WORD.findall(phrase.lower())


def _cues(phrase: str) -> list[str]:
    """Its words as opposites are listed: "de-energized" is one, and the last of "it was off" is "off."."""
    words = _words(_PREFIX_HYPHEN.sub("", phrase))
    return [*words[:-1], f"{words[-1]}."] if words and words[-1] in _STATES else words


def _weighted(words: Sequence[str]) -> Iterator[tuple[str, float]]:
    """What happened counts most; who it happened to, where and how, least."""
    weight, has_begun = 1.0, False
    for word in words:
        is_light = word in _LIGHT_WORDS or (len(word) == 1 and word.isascii())
        if has_begun and word in _OPEN_MODIFIERS:
            weight = MODIFIER
        has_begun |= not is_light
        yield word, weight * (LIGHT if is_light else PARTICIPLE if word.endswith("ed") else 1)


def _negated(phrases: Sequence[str]) -> np.ndarray:
    return np.array([bool(_NEGATION.search(phrase)) for phrase in phrases])


def _clusters(likeness: np.ndarray, negated: np.ndarray) -> np.ndarray:
    if len(likeness) == 1:
        return np.zeros(1, dtype=int)
    distances = np.where(negated[:, None] == negated, 1 - likeness, 2)
    linkage = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=1 - ALIKE)
    return linkage.fit_predict(distances)


def _rarer_opposites(phrases: Sequence[str]) -> list[frozenset[str]]:
    """The rarer side of each pair of opposites that these phrases turn on: open and shut, locked and unlocked."""
    cues = [tuple(_cues(phrase)) for phrase in phrases]
    counts = Counter(word for words in cues for word in words)
    prefixed = filter(None, map(_NEGATIVE_PREFIX.fullmatch, counts))
    pairs = [[frozenset([word[0]]), frozenset([word[1]])] for word in prefixed if word[1] not in STOP_WORDS]

    def occurrences(side: frozenset[str]) -> int:
        return sum(counts[word] for word in side)

    def frames(side: frozenset[str]) -> set[frozenset[str]]:
        return {frozenset(words) - side - _LIGHT_WORDS for words in cues if not side.isdisjoint(words)}

    def is_turned_on(pair: Sequence[frozenset[str]]) -> bool:
        """Many of the phrases have one of the two, or two phrases differ in nothing else."""
        return sum(map(occurrences, pair)) >= CENTRAL * len(phrases) or bool(frames(pair[0]) & frames(pair[1]))

    present = (pair for pair in (*_OPPOSITES, *pairs) if all(map(occurrences, pair)))
    return [min(pair, key=occurrences) for pair in present if is_turned_on(pair)]
