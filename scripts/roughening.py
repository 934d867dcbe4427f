"""Annotated text made as rough as real text is, so that a model learns where sentences end in it.

The annotations stay right, because each change either lies between units or adds a phrase to the end of one.
"""

import random
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from string import ascii_uppercase

from editing import Edit, edited
from listing import with_lists
from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi.doc.annotations import edu_offsets
from spacy_discsemi.store import stored

Change = Callable[[Doc, random.Random], Iterator[Edit]]


def roughen(nlp: Language, doc: Doc, chance: random.Random) -> Doc:
    """The Doc, which must have EDUs and sentences, with lists and with some of the other changes."""
    doc = with_lists(nlp, doc, chance)
    shares: dict[Change, float] = {
        _phrases: 0.7,
        _footnote_marks: 0.15,
        _emoji: 0.15,
        _no_full_stops: 0.1,
        _lost_line_breaks: 0.4,
        _missing_spaces: 0.15,
        _page_lines: 0.1,
    }
    for change, share in shares.items():
        if chance.random() < share:
            doc = edited(nlp, doc, change(doc, chance))
    return doc


def _gaps(doc: Doc) -> list[tuple[int, int]]:
    """The stretches between sentences."""
    starts = set(stored(doc)["sentence_starts"] or ())
    return [(before[1], after[0]) for before, after in pairwise(edu_offsets(doc)) if after[0] in starts]


def _full_stops(doc: Doc, share: float, chance: random.Random) -> list[int]:
    """Some of the full stops that end a sentence after a word in lower case."""
    text = doc.text
    stops = [end - 1 for end, _ in _gaps(doc) if re.fullmatch(r"[a-z]{3}\.", text[max(end - 4, 0) : end])]
    return [stop for stop in stops if chance.random() < share]


def _phrases(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    """Citations, abbreviations, letters and maths, at the ends of units and before a preposition inside them."""
    text = doc.text
    words = re.findall(r"\b[A-Za-z]{7,}\b", text) or ["general"]
    for start, end in edu_offsets(doc):
        places = [match.end() for match in re.finditer(r"[a-z]{4}(?=[.,]?$| (?:is|was|in|for|with) )", text[start:end])]
        if places and chance.random() < 0.12:
            at, phrase = start + chance.choice(places), _phrase(words, chance)
            yield Edit(at, at, " " + (phrase.removesuffix(".") if text[at : at + 1] == "." else phrase))


def _phrase(words: list[str], chance: random.Random) -> str:
    def short() -> str:
        return chance.choice(words)[: chance.choice([1, 3, 3, 4, 4, 5])].title() + "."

    def pick(options: str) -> str:
        return chance.choice(options.split("|"))

    name, other = (chance.choice(words).title() for _ in range(2))
    letter, number = chance.choice(ascii_uppercase), chance.randrange(1, chance.choice([10, 100, 1000]))
    lettered = pick("plan|type|group|vitamin|class|Appendix|Schedule|section|option")
    value = pick(f"{number}|0.{number}|k + 1|$a_i$")
    title = " ".join(short() for _ in range(chance.randint(1, 4)))
    return chance.choice(
        [
            f"{pick('under|in|of|by')} {title} {pick('|§ |Code § |Act ')}{number}{pick('|(a)|(b)(2)|.4')}",
            f"{pick('in|under|at')} {number} {title} {chance.randrange(1, 999)}",
            f"in {name} v. {other}",
            f"{pick('in|from|of')} {pick('Eq.|Fig.|Ref.|Sec.|Tab.|No.|Art.|Ch.|App.|Thm.')} "
            + pick(f"{number}|({number})|[{number}]|{letter}|{letter}{number}"),
            f"{pick('of|in|with|for')} {lettered} {letter}",
            f"{pick('at|with|from')} {name} {pick('Inc.|Ltd.|Co.|Corp.|Bros.|Univ.|Dept.|Ave.|St.|Jr.|et al.')}",
            f"{pick('with|by|from')} {pick(f'{letter}.|Dr.|Prof.|St.|Supt.|Dept. of|Univ. of')} {name}",
            pick(f"in the U.S.|in the U.K.|at {number % 12 + 1} p.m.|by {number % 12 + 1} a.m.|of the U.S. {name}"),
            f"{pick('at|for|with')} {pick('p|n|x|t|f(x)')} {pick('=|<|>|≈')} {value}",
        ]
    )


def _footnote_marks(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    for stop in _full_stops(doc, 0.35, chance):
        number = chance.randrange(1, 40)
        mark = chance.choice([f"{number}", f"{number},{number + 1}", f"{number}-{number + 3}", chance.choice("¹²³⁴⁵†")])
        yield Edit(stop + 1, stop + 1, mark)


def _emoji(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    for stop in _full_stops(doc, 0.4, chance):
        emoji = chr(chance.randrange(0x1F600, 0x1F640)) * chance.choice([1, 1, 1, 2])
        yield Edit(stop, stop + 1, chance.choice([f" {emoji}", f" {emoji}", emoji, f". {emoji}", " :)"]))


def _no_full_stops(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    return (Edit(stop, stop + 1, "") for stop in _full_stops(doc, 0.5, chance))


def _lost_line_breaks(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    """Headings, items and turns run into each other, as in text that was taken from a web page or a table's cell."""
    text, bullet = doc.text, chance.choice([" ", " • "])
    for start, end in _gaps(doc):
        if "\n" in text[start:end] and not re.search(r"\w", text[start:end]):
            yield Edit(start, end, bullet if "-" in text[start:end] else " ", False)


def _missing_spaces(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    text = doc.text
    for start, end in _gaps(doc):
        if re.fullmatch(r"[a-z)][.!?] [A-Z]", text[start - 2 : end + 1]) and chance.random() < 0.5:
            yield Edit(start, end, "", False)


def _page_lines(doc: Doc, chance: random.Random) -> Iterator[Edit]:
    """Lines of a fixed width, with some words broken, as text from a PDF has them."""
    width, line = chance.randrange(45, 100), 0
    for word in re.finditer(r"(\s)(\S+)", doc.text):
        if word[1] == "\n":
            line = word.start()
        elif word.end() - line > width:
            broken = len(word[2]) > 7 and word[2].isalpha() and word[2].islower() and chance.random() < 0.5
            line = word.start(2) + 4 * broken
            yield Edit(line, line, "-\n") if broken else Edit(line - 1, line, "\n", False)
