"""Silver data: raw text, partly reshaped as users write it, labelled by a teacher pipeline."""

import random
import re
from collections.abc import Callable, Iterable, Iterator

from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc

from .. import annotations as ann
from ..layout.sentences import sentence_starts
from ..pipeline.classifier import Classifier
from .excerpts import Excerpt

KEPT = 4  # how many of the teacher's likeliest labels a pair keeps

_QUOTED = re.compile(r"[“\"]([^“”\"]{2,})[”\"]")


def label(teacher: Language, excerpts: Iterable[Excerpt]) -> Iterator[Doc]:
    """Docs with the teacher's annotations, and with its probabilities for each relation's likeliest labels."""
    classifiers = [pipe for _, pipe in teacher.pipeline if isinstance(pipe, Classifier)]
    for excerpt in excerpts:
        doc = teacher(excerpt.to_doc(teacher))
        pairs, soft = ann.get_pairs(doc), {}
        for classifier in classifiers if pairs else ():
            chances = softmax(classifier.logits(doc, pairs), axis=(1, 2)).sum(axis=1)
            best = (-chances).argsort(axis=1)[:, :KEPT].tolist()
            soft[classifier.scheme] = [
                {classifier.labels[i]: round(row[i], 3) for i in own}
                for row, own in zip(chances.tolist(), best, strict=True)
            ]
        ann.store(doc, soft=soft)
        yield doc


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


def _sentences(paragraph: str) -> list[str]:
    starts = sentence_starts(paragraph, 0, len(paragraph))
    return [paragraph[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _lists(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    for paragraph in paragraphs:
        lead, *items = _sentences(paragraph)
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
    return (re.sub(r"[,.’']", "", line.lower()) for paragraph in paragraphs for line in _sentences(paragraph))


def _talk(paragraphs: list[str], chance: random.Random) -> Iterator[str]:
    """Turns as a transcript has them, with fillers and replies that only keep the talk going."""
    for paragraph in paragraphs:
        if chance.random() < 0.25 and not paragraph.startswith("I"):
            opener = chance.choice(["Um, ", "Well, ", "So ", "You know, ", "I mean, ", "And ", "Yeah, ", "Like, "])
            paragraph = opener + paragraph[0].lower() + paragraph[1:]
        yield paragraph
        if chance.random() < 0.15:
            yield chance.choice(["Yeah.", "Mhm.", "Right.", "Okay.", "Oh."])
