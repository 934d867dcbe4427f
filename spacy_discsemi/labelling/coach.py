"""The model in the loop. It learns from finished passages, marks suggestions, and ranks what to label next."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, zip_longest

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.examples import Example, finding_of
from ..doc.findings import SINGLE, Finding, as_relation
from ..doc.rows import NONE, SEPARATOR
from ..errors import DiscsemiError
from ..features.seeds import Seeds, pattern
from ..layout.words import count_words
from ..metrics.findings import match, match_relations
from ..training import suggestions
from ..training.raw import Passage
from .cards import SUGGESTED, Card, CardFinding, Prediction, key_of, placed
from .cutting import clauses_of
from .scheme import Scheme
from .student import Hints, School, Student
from .teacher import SavedTeacher

RANDOM_SHARE = 4  # one passage in so many is kept for the random sample, and is never chosen
FEWEST = 8  # findings from which a finder is trained
POOL = 300  # passages that are compared
FRESH = 50  # of those are new in a round, in place of the least useful
AHEAD = 20  # random passages that are held ready
TRIAL = 60  # passages on which a finder that has learned is compared with the one that it started from
NEAR_MISS = 0.03  # the least score of a finding that counts towards a passage's worth
SURE = 0.5  # the least score with which the finder disputes the user or a teacher
OVERHEAD = 20  # words that a passage costs besides its own

Offered = Mapping[Passage, Sequence[CardFinding] | None]  # with a teacher's findings, if it has read the passage


@dataclass(frozen=True)
class Advice:
    chosen: list[Card] = field(default_factory=list)  # the most useful first
    random: list[Card] = field(default_factory=list)
    disputes: dict[str, list[CardFinding]] = field(default_factory=dict)  # by the key of a finished passage
    learned: int | None = None  # how many findings the finder has been trained on, if there is a finder
    is_taught: bool = False  # whether suggestions come from a teacher
    is_partial: bool = False  # whether a further round would compare more passages
    problem: str = ""  # why no finder could be trained


def is_random(key: str) -> bool:
    return int(key, 16) % RANDOM_SHARE == 0


class Coach:
    def __init__(self, base: str | None, lang: str | None) -> None:
        self.school = School(base, lang)
        self.saved = None if self.school.first else SavedTeacher.load(base, lang)
        self.scheme = Scheme()
        self.seeds: Hints = {}
        self.offered: Offered = {}
        self.passages: dict[str, Passage] = {}
        self.docs: dict[str, Doc] = {}
        self.cards: dict[str, tuple[Card, float]] = {}  # from the present finder, with their worth
        self.pool: list[str] = []  # keys, the most useful first
        self.waiting: deque[str] = deque()  # keys that may enter the pool
        self.trained_on: object = None  # what the finder was last trained on
        self.student: Student | None = None
        self.halved: Student | None = None  # a finder with about half as many findings
        self.disputes: dict[str, list[CardFinding]] = {}
        self.problem = ""

    @property
    def known(self) -> Scheme:
        """That of the finder which the user gave to start from."""
        return self.saved.scheme if self.saved else self.school.scheme

    def offer(self, offered: Offered, seeds: Hints) -> None:
        """Replace the passages to pick from. Every second one that enters the pool has a seed word, while any do."""
        self.offered, self.cards = offered, {}
        self.passages = dict(sorted((key_of(passage.text), passage) for passage in offered))
        keys = [key for key in self.passages if not is_random(key)]
        seeded = pattern(word for words in seeds.values() for word in words)
        likely = [key for key in keys if seeded.search(self.passages[key].text)]
        mixed = dict.fromkeys(key for both in zip_longest(likely, keys) for key in both if key)
        self.pool = [key for key in self.pool if key in self.passages]
        self.waiting = deque(key for key in mixed if key not in self.pool)

    def advise(self, finished: Sequence[Card], skipped: Iterable[str], scheme: Scheme, seeds: Hints) -> Advice:
        if (scheme.labels.keys(), seeds) != (self.scheme.labels.keys(), self.seeds):
            self.trained_on = self.halved = None
        self.cards = self.cards if scheme == self.scheme else {}
        self.scheme, self.seeds = scheme, seeds
        self._learn(finished)
        done = {card.key for card in finished}
        taken = done.union(skipped)
        self._rotate(taken)
        sample = list(islice((key for key in self.passages if is_random(key) and key not in taken), AHEAD))
        self.cards = {key: self.cards.get(key) or self._card(key) for key in (*self.pool, *sample)}
        self.pool.sort(key=lambda key: -self.cards[key][1])
        self.docs = {key: self.docs[key] for key in {*done, *self.cards} & self.docs.keys()}
        return Advice(
            [self.cards[key][0] for key in self.pool],
            [self.cards[key][0] for key in sample],
            self.disputes,
            self.student.learned if self.student else None,
            is_taught=self._has_saved_teacher or any(found is not None for found in self.offered.values()),
            is_partial=bool(self.waiting) and len(self.pool) < POOL,
            problem=self.problem,
        )

    def _rotate(self, taken: set[str]) -> None:
        pool = [key for key in self.pool if key not in taken]
        self.waiting = deque(key for key in self.waiting if key not in taken)
        fresh = [self.waiting.popleft() for _ in range(min(FRESH, len(self.waiting)))]
        self.pool = pool[: POOL - len(fresh)] + fresh
        self.waiting.extend(pool[POOL - len(fresh) :])

    def _doc(self, passage: Passage) -> Doc:
        if (key := key_of(passage.text)) not in self.docs:
            self.docs[key] = self.school.linear.base.parse(passage.text)
        return self.docs[key]

    @property
    def _knows_a_label(self) -> bool:
        return any(map(self.scheme.present_name, self.known.labels))

    @property
    def _has_saved_teacher(self) -> bool:
        return bool(self.saved) and self._knows_a_label

    def _learn(self, finished: Sequence[Card]) -> None:
        trained_on = [(card.key, [finding.identity for finding in card.accepted]) for card in finished]
        if trained_on == self.trained_on:
            return
        before, self.trained_on, self.disputes, self.problem = self.student, None, {}, ""
        self.student = self.school.first if self._knows_a_label else None
        try:
            if _count(finished) >= FEWEST:
                self._train(finished)
        except DiscsemiError as error:
            self.problem = f"The finder cannot learn. {error}"
        self.cards = self.cards if self.student is before else {}
        self.trained_on = trained_on

    def _train(self, finished: Sequence[Card]) -> None:
        examples = list(map(self._example, finished))
        totals = list(accumulate(len(card.accepted) for card in finished))
        older = bisect_left(totals, totals[-1] / 2) + 1
        half = totals[older - 1]
        if self.halved is None or not 0.85 * half <= self.halved.learned <= half:
            self.halved = self.school.teach(examples[:older], self.scheme, self.seeds) if half >= FEWEST else None
        if self.student and self._knows_all(finished) and not self._has_gained(self.student, examples[older:]):
            return
        self.student = self.school.teach(examples, self.scheme, self.seeds)
        self.disputes = _disputes(finished, [self.student.held_out.get(example.doc, []) for example in examples])

    def _knows_all(self, finished: Sequence[Card]) -> bool:
        """Whether the finder that the user named has every label and role that was marked."""
        known = {self.scheme.present_name(label): set(names) for label, names in self.known.labels.items()}
        return all(known.get(f.label, set()).issuperset(f.names) for card in finished for f in card.accepted)

    def _has_gained(self, first: Student, later: Sequence[Example]) -> bool:
        """Whether the earlier half of the labels made a finder that does better on the latest. A few may do harm."""

        def quality(student: Student) -> float:
            """The F1 of heads and that of complete findings, added."""
            texts = [(e.findings, placed(self._found(student, e.doc), e.doc)) for e in later[-TRIAL:]]
            hits = (i for both in texts for complete in (False, True) for i in match(*both, complete=complete))
            total = sum(len(gold) + len(found) for gold, found in texts)
            return 2 * sum(i is not None for i in hits) / max(total, 1)

        return self.halved is not None and quality(self.halved) > quality(first)

    def _example(self, card: Card) -> Example:
        doc = self._doc(card.passage)
        return Example(doc, placed(card.accepted, doc), name=card.key, place=card.passage.document)

    def _card(self, key: str) -> tuple[Card, float]:
        """The passage with its suggestions, and how much it is expected to teach for each word read."""
        passage, student = self.passages[key], self.student
        doc, taught = self._doc(passage), self._taught(passage)
        guesses = self._found(student, doc, NEAR_MISS) if student else []
        found = [guess for guess in guesses if student and guess.score >= student.threshold]
        if taught is not None:
            offers, worth = _compared(taught, found, doc)
        elif student:
            offers, worth = found, sum(f.score**0.5 * (1 - f.score) for f in guesses)  # the root favours near misses
        else:
            offers = self._first_offers(doc)
            worth = sum(offer.score * (3 if offer.label else 1) for offer in offers)
        card = Card(passage, clauses_of(passage.text, ann.edu_offsets(doc)), tuple(offers))
        if student and is_random(key):
            halved = tuple(self._found(self.halved, doc)) if self.halved and student.learned else None
            card = replace(card, prediction=Prediction(student.learned, tuple(found), halved))
        return card, worth / (count_words(passage.text) + OVERHEAD)

    def _taught(self, passage: Passage) -> list[CardFinding] | None:
        findings = self.offered[passage]
        if findings is None and self.saved and self._has_saved_teacher:
            findings = self.saved.find(passage.text)
        return None if findings is None else self._in_scheme(findings)

    def _found(self, student: Student, doc: Doc, least: float = 1.0) -> list[CardFinding]:
        return self._in_scheme(CardFinding.of(finding, SUGGESTED) for finding in student.find(doc, least))

    def _in_scheme(self, findings: Iterable[CardFinding]) -> list[CardFinding]:
        return [finding for finding in map(self.scheme.fit, findings) if finding.label]

    def _first_offers(self, doc: Doc) -> list[CardFinding]:
        """The parser's likely links where findings are pairs, and otherwise the clauses that have a seed word."""
        finder, seeds = self.school.linear, Seeds(self.seeds)
        if any(len(self.scheme.roles_of(label)) == 2 for label in self.scheme.labels):
            links = suggestions.links(finder, doc, seeds, likely=True)
            return [replace(CardFinding.of(finding_of(pair, NONE), SUGGESTED), label=label) for pair, _, label in links]
        return [
            CardFinding(labels.split(SEPARATOR)[0], ((SINGLE[0], spans),), status=SUGGESTED)
            for pair, _, labels in suggestions.units(finder, doc, seeds, sentences=False)
            if labels and (spans := clauses_of(doc.text, pair.arg1.offsets))
        ]


def _count(cards: Iterable[Card]) -> int:
    return sum(len(card.accepted) for card in cards)


def _compared(taught: list[CardFinding], found: list[CardFinding], doc: Doc) -> tuple[list[CardFinding], float]:
    """The teacher's findings with those that the student is sure it missed, and how many the two do not share."""
    theirs, ours = placed(taught, doc), placed(found, doc)
    shared = sum(index is not None for index in match(theirs, ours, complete=True))
    missed = [f for f, index in zip(found, match(theirs, ours), strict=True) if index is None and f.score >= SURE]
    return sorted(taught + missed, key=lambda finding: finding.roles[0][1]), len(taught) + len(found) - 2 * shared


def _disputes(finished: Sequence[Card], found: Sequence[list[Finding]]) -> dict[str, list[CardFinding]]:
    """What a finder that never saw a passage is sure of, though the user did not mark it so or turned it down.

    Random passages are left alone: mending them only where the finder objects would flatter it.
    """
    disputes: dict[str, list[CardFinding]] = {}
    for card, findings in zip(finished, found, strict=True):
        for finding in (finding for finding in findings if finding.score >= SURE and not card.prediction):
            settled = list(map(as_relation, placed(card.findings, finding.doc)))
            if match_relations(settled, [as_relation(finding)], head=True) == [None]:
                disputes.setdefault(card.key, []).append(CardFinding.of(finding, SUGGESTED))
    return disputes
