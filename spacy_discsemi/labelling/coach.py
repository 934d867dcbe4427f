"""The model in the loop. It learns from finished passages, marks suggestions, and ranks what to label next."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, zip_longest

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.examples import Example, as_pair
from ..doc.findings import Finding, as_finding
from ..features.seeds import Seeds, pattern
from ..layout.words import count_words
from ..metrics.findings import match_relations
from ..training import suggestions
from ..training.assembly import Recipe, add_finder, load_base
from ..training.raw import Passage
from ..training.suggestions import Kind
from .cards import SUGGESTED, Card, CardRelation, Prediction, key_of, relations
from .cutting import clauses_of

RANDOM_SHARE = 4  # one passage in so many is kept for the random sample, and is never chosen
FEWEST = 8  # relations from which a finder is trained
POOL = 300  # passages that are compared
FRESH = 50  # of those are new in a round, in place of the least useful
AHEAD = 20  # random passages that are held ready
NEAR_MISS = 0.03  # the least score of a finding that counts towards a passage's worth
SURE = 0.5  # the least score with which the finder disputes the user
OVERHEAD = 20  # words that a passage costs besides its own

Hints = Mapping[str, Sequence[str]]  # seed words by label


@dataclass(frozen=True)
class Advice:
    chosen: list[Card] = field(default_factory=list)  # the most useful first
    random: list[Card] = field(default_factory=list)
    disputes: dict[str, list[CardRelation]] = field(default_factory=dict)  # by the key of a finished passage
    learned: int = 0  # how many relations the finder has been trained on
    is_partial: bool = False  # whether a further round would compare more passages


def is_random(key: str) -> bool:
    return int(key, 16) % RANDOM_SHARE == 0


class Coach:
    def __init__(self, base: str | None, lang: str | None) -> None:
        self.finder = add_finder(load_base(base, lang), Recipe())
        self.passages: dict[str, Passage] = {}
        self.docs: dict[str, Doc] = {}
        self.pool: list[str] = []  # keys, the most useful first
        self.waiting: deque[str] = deque()  # keys that may enter the pool
        self.trained_on: object = None  # what the finder was last trained on
        self.learned = 0
        self.disputes: dict[str, list[CardRelation]] = {}
        self.halved: tuple[int, bytes] | None = None  # a finder with about half as many relations, and that number

    def offer(self, passages: Iterable[Passage], seeds: Hints) -> None:
        """Replace the passages to pick from. Every second one that enters the pool has a seed word, while any do."""
        self.passages = dict(sorted((key_of(passage.text), passage) for passage in passages))
        keys = [key for key in self.passages if not is_random(key)]
        seeded = pattern(word for words in seeds.values() for word in words)
        likely = [key for key in keys if seeded.search(self.passages[key].text)]
        mixed = dict.fromkeys(key for both in zip_longest(likely, keys) for key in both if key)
        self.pool = [key for key in self.pool if key in self.passages]
        self.waiting = deque(key for key in mixed if key not in self.pool)

    def advise(self, finished: Sequence[Card], skipped: Iterable[str], seeds: Hints) -> Advice:
        self._learn(finished, seeds)
        done = {card.key for card in finished}
        taken = done.union(skipped)
        self._rotate(taken)
        cards = {key: self._card(key, seeds) for key in self.pool}
        self.pool.sort(key=lambda key: -cards[key][1])
        sample = list(islice((key for key in self.passages if is_random(key) and key not in taken), AHEAD))
        random = self._predicted([self._card(key, seeds)[0] for key in sample])
        self.docs = {key: self.docs[key] for key in {*done, *self.pool, *sample} & self.docs.keys()}
        is_partial = bool(self.waiting) and len(self.pool) < POOL
        return Advice([cards[key][0] for key in self.pool], random, self.disputes, self.learned, is_partial)

    def _rotate(self, taken: set[str]) -> None:
        pool = [key for key in self.pool if key not in taken]
        self.waiting = deque(key for key in self.waiting if key not in taken)
        fresh = [self.waiting.popleft() for _ in range(min(FRESH, len(self.waiting)))]
        self.pool = pool[: POOL - len(fresh)] + fresh
        self.waiting.extend(pool[POOL - len(fresh) :])

    def _doc(self, passage: Passage) -> Doc:
        if (key := key_of(passage.text)) not in self.docs:
            self.docs[key] = self.finder.base.parse(passage.text)
        return self.docs[key]

    def _learn(self, finished: Sequence[Card], seeds: Hints) -> None:
        trained_on = [(card.key, [link.identity for link in card.accepted]) for card in finished], dict(seeds)
        if trained_on != self.trained_on:
            self.trained_on, self.learned, self.disputes = None, 0, {}
            if _count(finished) >= FEWEST:
                self._train(finished, seeds)
            self.trained_on = trained_on

    def _train(self, finished: Sequence[Card], seeds: Hints) -> None:
        totals = list(accumulate(len(card.accepted) for card in finished))
        older = finished[: bisect_left(totals, totals[-1] / 2) + 1]
        is_stale = self.halved is None or not 0.85 * _count(older) <= self.halved[0] <= _count(older)
        if is_stale or not self._has_same_labels(finished):
            self.halved = None
            if _count(older) >= FEWEST:
                self._fit(older, seeds)
                self.halved = _count(older), self.finder.to_bytes()
        self.disputes = _disputes(finished, self._fit(finished, seeds))
        self.learned = totals[-1]

    def _has_same_labels(self, finished: Sequence[Card]) -> bool:
        return set(self.finder.labels) == _labels(finished)

    def _fit(self, cards: Sequence[Card], seeds: Hints) -> list[list[Finding]]:
        """Returns what was found in each card while it was held out."""
        self.finder.labeller.scheme.seeds = hints_in_use(seeds, cards)
        examples = list(map(self._example, cards))
        validation = self.finder.fit(examples)
        found = validation.found() if validation else {}
        return [found.get(example.doc, []) for example in examples]

    def _example(self, card: Card) -> Example:
        doc = self._doc(card.passage)
        return Example(doc, list(map(as_finding, relations(card.accepted, doc))), name=card.key)

    def _card(self, key: str, seeds: Hints) -> tuple[Card, float]:
        """The passage with its suggestions, and how much it is expected to teach for each word read."""
        passage = self.passages[key]
        doc = self._doc(passage)
        if self.learned:
            offers = suggestions.found(self.finder, doc, NEAR_MISS)
            worth = sum(pair.score**0.5 * (1 - pair.score) for pair, *_ in offers)  # the root favours near misses
        else:
            offers = list(suggestions.links(self.finder, doc, Seeds(seeds), likely=True))
            worth = sum(offer.pair.score * (3 if offer.label else 1) for offer in offers)
        links = (CardRelation.of(pair, label, SUGGESTED) for pair, kind, label in offers if kind != Kind.MISSED)
        card = Card(passage, clauses_of(passage.text, ann.edu_offsets(doc)), tuple(links))
        return card, worth / (count_words(passage.text) + OVERHEAD)

    def _predicted(self, cards: list[Card]) -> list[Card]:
        if not self.learned:
            return cards
        halved: Sequence[tuple[CardRelation, ...] | None] = [None] * len(cards)
        if self.halved:
            current = self.finder.to_bytes()
            self.finder.from_bytes(self.halved[1])
            halved = [self._card(card.key, {})[0].links for card in cards]
            self.finder.from_bytes(current)
        predictions = (Prediction(self.learned, card.links, links) for card, links in zip(cards, halved, strict=True))
        return [replace(card, prediction=prediction) for card, prediction in zip(cards, predictions, strict=True)]


def _count(cards: Iterable[Card]) -> int:
    return sum(len(card.accepted) for card in cards)


def _labels(cards: Iterable[Card]) -> set[str]:
    return {link.label for card in cards for link in card.accepted}


def hints_in_use(hints: Hints, cards: Iterable[Card]) -> dict[str, list[str]]:
    """Those of the labels that have an example."""
    labels = _labels(cards)
    return {label: list(words) for label, words in hints.items() if label in labels}


def _disputes(finished: Sequence[Card], found: Sequence[list[Finding]]) -> dict[str, list[CardRelation]]:
    """What a finder that never saw a passage is sure of, though the user did not mark it so or turned it down.

    Random passages are left alone: mending them only where the finder objects would flatter it.
    """
    disputes: dict[str, list[CardRelation]] = {}
    for card, findings in zip(finished, found, strict=True):
        for finding in (finding for finding in findings if finding.score >= SURE and not card.prediction):
            link = CardRelation.of(replace(as_pair(finding), score=finding.score), finding.label, SUGGESTED)
            if match_relations(relations(card.links, finding.doc), [link.on(finding.doc)], head=True) == [None]:
                disputes.setdefault(card.key, []).append(link)
    return disputes
