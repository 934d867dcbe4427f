"""Prose reshaped as users write: in lists, under headings, in capitals, as chat and as talk."""

import random
import re
from collections.abc import Callable, Iterator

from spacy_discsemi.corpora.excerpts import Excerpt, sentences

_QUOTED = re.compile(r"[“\"]([^“”\"]{2,})[”\"]")


def reshape(excerpt: Excerpt, share: float, chance: random.Random) -> Excerpt:
    """With probability `share`, the excerpt in another layout. Dialogue becomes talk three times as often."""
    paragraphs = excerpt.text.split("\n\n")
    turns = [" ".join(_QUOTED.findall(paragraph)).strip() for paragraph in paragraphs]
    turns = [re.sub(r",$", ".", turn) for turn in turns if turn]
    shapes: list[Callable] = [_lists, _lists, _headings, _headings, _capitals, _chat]
    if len(turns) >= 10:
        paragraphs, shapes, share = turns, [_chat, _talk, _talk], 3 * share
    if chance.random() >= share:
        return excerpt
    return excerpt._replace(text="\n\n".join(chance.choice(shapes)(paragraphs, chance)))


def _lists(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    for paragraph in paragraphs:
        lead, *items = sentences(paragraph)
        if len(items) < 2 or chance.random() < 0.5:
            yield paragraph
        else:
            ending = chance.choice([".", ""])
            yield "\n".join([lead.rstrip(".") + ":", *(f"- {item.rstrip('.')}{ending}" for item in items)])


def _headings(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    """A heading is a run of a paragraph's longer words, which is most often a noun phrase."""
    for number, paragraph in enumerate(paragraphs):
        phrases = re.findall(r"\b(?:the|of|a) ((?:[A-Za-z]{5,} ){0,2}[A-Za-z]{5,})(?=[,.]| of| in| is)", paragraph)
        if phrases and (number == 0 or chance.random() < 0.35):
            yield "# " + chance.choice([str.title, str.capitalize])(chance.choice(phrases))
        yield paragraph


def _capitals(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    return (paragraph.upper() if chance.random() < 0.5 else paragraph for paragraph in paragraphs)


def _chat(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    return (re.sub(r"[,.’']", "", line.lower()) for paragraph in paragraphs for line in sentences(paragraph))


def _talk(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    """Turns as a transcript has them, with fillers and replies that only keep the talk going."""
    for paragraph in paragraphs:
        if chance.random() < 0.25 and not paragraph.startswith("I"):
            opener = chance.choice(["Um, ", "Well, ", "So ", "You know, ", "I mean, ", "And ", "Yeah, ", "Like, "])
            paragraph = opener + paragraph[0].lower() + paragraph[1:]
        yield paragraph
        if chance.random() < 0.15:
            yield chance.choice(["Yeah.", "Mhm.", "Right.", "Okay.", "Oh."])
