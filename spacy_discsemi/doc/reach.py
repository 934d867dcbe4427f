"""Which EDUs of a sentence belong to each side of a link.

A side is its unit's subtree. The parser's links inside a long sentence are often a little off, so the sides of an
adverbial clause, and lists such as "(a) … and (b) …", also follow the punctuation.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from .edges import MARKER, SUBJECT
from .trees import SAME_UNIT, Link, Links, heads_first

# Labels of clauses that modify a whole clause: of RST, then of the PDTB.
ADVERBIAL = ("contingency", "context-circumstance", "causal", "adversative-concession", "purpose-goal", "temporal")

_CONJUNCTION = re.compile(r"(?:and|or|nor)\b", re.IGNORECASE)
_NEW_CLAUSE = re.compile(r"(?:and|or|but|so|yet|whereas|while)\b", re.IGNORECASE)
_SAME_SUBJECT = re.compile(r"but (?:only|not|is|are|was|were|has|have|had|does|can|cannot|may|must|shall|will)\b")
_PARTICIPLE = re.compile(r"\w+ (?:to\b|\w{2,}(?<!th)ing\b)")  # after a conjunction: "and to ask", "or asking"
_NEXT_ITEM = re.compile(rf"(?:and|or|that)\b|{MARKER}", re.IGNORECASE)
_ITEM = re.compile(rf"(?<!\S){MARKER}(?!\S)", re.IGNORECASE)
_SECOND_MARKERS = {"a": "b", "i": "ii", "1": "2"}
_PAUSE = re.compile(r"[,;:—–][\"”’)*_]*$")


class Reach:
    """A Doc's EDUs with their texts, the numbers of their sentences, and their links."""

    def __init__(self, texts: Sequence[str], sentence_numbers: Sequence[int], links: Links) -> None:
        self.texts = texts
        self.sentences: list[range] = []  # for each EDU, those of its sentence
        for _, run in groupby(sentence_numbers):
            sentence = range(len(self.sentences), len(self.sentences) + len(list(run)))
            self.sentences += [sentence] * len(sentence)
        self.links = [link if link and link.head in self.sentences[i] else None for i, link in enumerate(links)]
        self.firsts, self.lasts = list(range(len(links))), list(range(len(links)))  # of each EDU's subtree
        for i in reversed(heads_first(self.links)):
            if link := self.links[i]:
                self.firsts[link.head] = min(self.firsts[link.head], self.firsts[i])
                self.lasts[link.head] = max(self.lasts[link.head], self.lasts[i])

    def subtree(self, unit: Sequence[int]) -> range:
        """The EDUs from the first to the last that hang on a unit, whose pieces lie in one sentence."""
        return range(min(self.firsts[i] for i in unit), max(self.lasts[i] for i in unit) + 1)

    def alone(self, unit: Sequence[int]) -> range:
        """The side of a link that leaves the sentence."""
        return self._with_items(self.subtree(unit), self.sentences[unit[0]].stop)

    def divide(self, dependent: Sequence[int], head: Sequence[int], link: Link) -> tuple[set[int], set[int]]:
        """The sides of a link within a sentence: the dependent's and the head's. They share no EDU."""
        room = _room(dependent, head, self.sentences[head[0]])
        inner = _within(self.subtree(dependent), room)
        adverbial = link.label.startswith(ADVERBIAL) and not link.multinuclear
        if link.multinuclear:
            inner = self._one_member(inner, dependent, link.label)
        else:
            inner = self._with_items(inner, room.stop)
        if adverbial:
            inner = self._whole_adverbial(inner, head, room)
        room = _room(head, inner, self.sentences[head[0]])
        outer = _within(self.subtree(head), room)
        if link.multinuclear:
            outer = self._one_member(outer, head, link.label)
        elif adverbial:
            outer = self._whole_clause(outer, head, inner, link.label)
        elif inner.stop <= head[-1]:
            outer = self._with_items(outer, room.stop)
        return set(inner) - set(head), set(outer) - set(inner) | set(head)

    def _one_member(self, side: range, unit: Sequence[int], label: str) -> range:
        """A member of a coordination ends where the next begins."""
        for i in range(unit[-1] + 1, side.stop):
            if (link := self.links[i]) and link.head in unit and link.label == label:
                return range(side.start, max(self.firsts[i], unit[-1] + 1))
        return side

    def _with_items(self, side: range, limit: int) -> range:
        """A side that leads in "(a)" goes on to the last item before `limit`, and to the end of that item's clause."""
        markers = [(i, m) for i in range(side.start, limit) for m in _ITEM.finditer(self.texts[i])]
        names = [marker[0].strip("()").lower() for _, marker in markers]
        if not names or _SECOND_MARKERS.get(names[0]) not in names:
            return side
        edu, marker = markers[0]
        opens_edu = marker.start() == 0
        if edu >= side.stop + opens_edu or (edu == side.start and opens_edu):
            return side
        stop = markers[-1][0] + 1
        while stop < limit and not self._ends_clause(stop - 1):
            stop += 1
        return range(side.start, max(side.stop, stop))

    def _whole_adverbial(self, side: range, head: Sequence[int], room: range) -> range:
        """A clause before its head runs to a comma that no "and" follows; one after it, to the next pause."""
        stop = side.stop
        if stop <= head[-1]:
            pauses = [i + 1 for i in range(stop - 1, room.stop) if _PAUSE.search(self.texts[i])]
            ends = [i for i in pauses if i == room.stop or not _CONJUNCTION.match(self.texts[i])]
            return range(side.start, min(ends, default=stop))
        while stop < room.stop and self._continues(stop):
            stop = min(max(self.lasts[stop], stop) + 1, room.stop)
        return range(side.start, stop)

    def _continues(self, edu: int) -> bool:
        """Whether an EDU goes on with the clause before it, wherever the parser hung it."""
        link, before = self.links[edu], self.texts[edu - 1]
        if _PAUSE.search(before) or before.endswith(")") or (link and link.label.startswith(ADVERBIAL)):
            return False
        return bool(re.match(r"or\b", self.texts[edu])) or not _NEW_CLAUSE.match(self.texts[edu])

    def _whole_clause(self, side: range, head: Sequence[int], adverbial: range, label: str) -> range:
        """What an adverbial clause modifies: all from it to the far end of the head's clause."""
        room = _room(head, adverbial, self.sentences[head[0]])
        start, stop = side.start, side.stop
        if not self._is_embedded(head[0]):
            while start > room.start and not self._opens_clause(start):
                start -= 1
            while stop < room.stop and (not self._opens_clause(stop) or _SAME_SUBJECT.match(self.texts[stop])):
                stop += 1
        starts = [i + 1 for i in range(start, head[0]) if self._ends_clause(i)]
        stops = [i + 1 for i in range(head[-1], stop) if self._ends_clause(i)]
        if adverbial.stop <= head[-1]:
            stops += [i for i in range(head[-1] + 1, stop) if self._opens_parallel(i, label)]
            stops += self._next_item(adverbial, range(head[-1] + 1, stop))
        else:
            starts += [i for i in range(start + 1, head[0] + 1) if self._starts_afresh(i)]
            starts += [self.lasts[i] + 1 for i in range(start, head[0]) if self._is_fronted(i, head[0])]
        return range(max([start, *starts]), min([stop, *stops]))

    def _starts_afresh(self, edu: int) -> bool:
        """Whether a clause opens at an EDU, or a dash before it sets it off and is not the second of a pair."""
        before = self._before(edu)
        dashes = before.count("—") + before.count(" –")
        return self._opens_clause(edu) or (dashes == 1 and any(dash in before[-2:] for dash in "—–"))

    def _is_fronted(self, edu: int, head: int) -> bool:
        """Whether an EDU heads the "if A," of "if A, B because C". As in the tree, it lies above B and C."""
        link, last = self.links[edu], self.lasts[edu]
        adverbial = link is not None and link.head == head and link.label.startswith(ADVERBIAL)
        return adverbial and last < head and bool(_PAUSE.search(self.texts[last]))

    def _is_embedded(self, edu: int) -> bool:
        """Whether an EDU is in brackets or is an adverbial clause itself, so that the words around are not its own."""
        link, before = self.links[edu], self._before(edu)
        adverbial = link is not None and link.label.startswith(ADVERBIAL) and not link.label.startswith("purpose")
        return (adverbial and not SUBJECT.match(self.texts[edu])) or before.count("(") > before.count(")")

    def _before(self, edu: int) -> str:
        """The sentence up to and with an EDU's first character."""
        return "".join(self.texts[self.sentences[edu].start : edu]) + self.texts[edu][0]

    def _opens_clause(self, edu: int) -> bool:
        text, before = self.texts[edu], self.texts[edu - 1]
        if before.endswith((";", ":")) or re.match(r"but\b", text):
            return True
        if before.endswith((",”", ',"')):  # a quotation ends, and its speaker follows
            return True
        return bool(_PAUSE.search(before) and _NEW_CLAUSE.match(text)) and not _PARTICIPLE.match(text)

    def _ends_clause(self, edu: int) -> bool:
        """Whether an EDU ends in a semicolon other than one between the items of a list."""
        sentence = self.sentences[edu]
        if not self.texts[edu].endswith(";") or edu + 1 == sentence.stop or _NEXT_ITEM.match(self.texts[edu + 1]):
            return False
        later = range(edu + 2, sentence.stop)
        return not any(self.texts[i - 1].endswith(";") and _CONJUNCTION.match(self.texts[i]) for i in later)

    def _opens_parallel(self, edu: int, label: str) -> bool:
        """Whether an EDU is the second "if" of "if it rains, we stay, and if not, we go"."""
        link, before = self.links[edu], self.texts[edu - 1]
        if link is None or link.label != label:
            return False
        pieces = (i for i in range(edu + 1, self.sentences[edu].stop) if self._is_piece(i, link.head))
        fronted = link.head > edu or any(pieces)
        joined = _NEW_CLAUSE.match(self.texts[edu]) or _NEW_CLAUSE.fullmatch(before.rstrip(",")) or before[-1] == ";"
        return fronted and bool(joined)

    def _is_piece(self, edu: int, owner: int) -> bool:
        link = self.links[edu]
        return link is not None and link.label == SAME_UNIT and link.head == owner

    def _next_item(self, adverbial: range, later: range) -> list[int]:
        """Where the next item begins, for a clause that opens an item of a list itself."""
        before = self.texts[adverbial.start - 1] if adverbial.start > self.sentences[adverbial.start].start else ""
        if not (_ITEM.match(self.texts[adverbial.start]) or _ITEM.fullmatch(before.rpartition(" ")[2])):
            return []
        return [i for i in later if any(_ITEM.fullmatch(word) for word in self.texts[i].split()[:2])]


def _room(unit: Sequence[int], other: Sequence[int], sentence: range) -> range:
    """The EDUs that a unit can take in without passing the other side."""
    start = max((i + 1 for i in other if i < unit[0]), default=sentence.start)
    stop = min((i for i in other if i > unit[-1]), default=sentence.stop)
    return range(start, stop)


def _within(side: range, room: range) -> range:
    return range(max(side.start, room.start), min(side.stop, room.stop))
