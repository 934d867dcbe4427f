"""Labelling on the page, simulated: F1 on a task's dev split against words read and keystrokes.

Usage: python benchmarks/labelling.py TASKS [--only rules]... [--seeds 3] [--words 6000]

The seed picks nine tenths of the train split as the user's text. The user marks exactly its gold relations. The page
picks the passages as it always does, a quarter of them at random, or else all are taken at random.
"""

import random
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean
from typing import Annotated

import numpy as np
import spacy
import typer
from tables import print_table, spread
from tasks import f1, read_task

from spacy_discsemi.doc.examples import finding_of
from spacy_discsemi.doc.findings import as_relation
from spacy_discsemi.labelling.cards import CardFinding, bare_doc
from spacy_discsemi.labelling.coach import Coach
from spacy_discsemi.labelling.cutting import cut, words_of
from spacy_discsemi.labelling.session import Session
from spacy_discsemi.labelling.storage import Storage
from spacy_discsemi.layout.words import count_words
from spacy_discsemi.metrics.findings import match_relations
from spacy_discsemi.training.raw import Passage

ROUND = 500  # words that are read while the finder trains once
MEASURED = 1000  # words between two points of a curve
EDGE = 2  # keystrokes: its key, and a click on a word
ADDING = 5  # two selections, pressed and released, and a label


def gold_links(passage, doc):
    """The gold relations that lie in the passage."""
    for relation in doc._.relations:
        link = CardFinding.of(finding_of(relation, relation.label))
        link = replace(link, roles=tuple((name, ((spans[0][0], spans[-1][1]),)) for name, spans in link.roles))
        edges = [edge - passage.start for _, (span,) in link.roles for edge in span]
        if min(edges) >= 0 and max(edges) <= len(passage.text):
            yield link.within(passage)


def keystrokes(card, gold):
    """One to accept, relabel or reject each suggestion, those that mend or add a relation, and one to finish."""
    doc, starts = bare_doc(card.passage.text), [start for start, _ in words_of(card.passage.text)]
    gold, suggested = (
        [as_relation(replace(link, label="any").on(doc)) for link in own] for own in (gold, card.findings)
    )
    matches = match_relations(gold, suggested)
    keys = len(suggested) + ADDING * (len(gold) - sum(index is not None for index in matches)) + 1
    for link, index in zip(suggested, matches, strict=True):
        if index is not None:
            ours, theirs = (
                np.searchsorted(starts, [*own.arg1.offsets[0], *own.arg2.offsets[0]]) for own in (link, gold[index])
            )
            keys += min(EDGE * int((ours != theirs).sum()) + (link.head != gold[index].head), ADDING)
    return keys


def simulate(train, dev, seed, most_words, at_random, folder):
    """Keystrokes and F1 after each `MEASURED` words."""
    chance = random.Random(seed)
    docs = chance.sample(train, len(train) * 9 // 10)
    passages = [passage for number, doc in enumerate(docs) for passage in cut(Passage(str(number), doc.text))]
    chance.shuffle(passages)
    labels = sorted({relation.label for doc in train for relation in doc._.relations})
    coach, session = Coach(None, None), Session(Storage(folder / f"{seed}-{at_random}.jsonl"), labels, {})
    found = [coach.school.linear.base.parse(doc.text) for doc in dev]
    words = keys = 0
    coach.offer(dict.fromkeys(passages), {})
    for due in range(0, most_words + 1, ROUND):
        while words < due and session.state()["passage"]:
            card = session.work.drafts[-1]
            gold = list(gold_links(card.passage, docs[int(card.passage.document)]))
            words, keys = words + count_words(card.passage.text), keys + keystrokes(card, gold)
            session.act({"do": "edit", "findings": list(map(asdict, gold)), "revision": session.revision})
            session.act({"do": "finish", "revision": session.revision})
        finished = session.work.cards
        if at_random:
            coach.offer(dict.fromkeys(passages[: len(finished) + 20]), {})
        session.advice = coach.advise(finished, (), session.work.scheme, {})
        while session.advice.is_partial:
            session.advice = coach.advise(finished, (), session.work.scheme, {})
        if at_random:
            cards = sorted(session.advice.chosen + session.advice.random, key=lambda card: passages.index(card.passage))
            session.advice = replace(session.advice, chosen=cards, random=[])
        if due and due % MEASURED == 0:
            yield keys, f1(dev, list(map(coach.student.finder, found))) if coach.student else 0.0


def main(
    folder: Path,
    only: Annotated[list[str] | None, typer.Option(help="Default: rules and microtexts.")] = None,
    seeds: int = 3,
    words: int = 6000,
):
    budgets, rows = range(MEASURED, words + 1, MEASURED), []
    for name in only or ("rules", "microtexts"):
        train, dev = (read_task(folder, name, split, spacy.blank("en")) for split in ("train", "dev"))
        for title, at_random in (("chosen", False), ("random", True)):
            with tempfile.TemporaryDirectory() as scratch:
                runs = [list(simulate(train, dev, seed, words, at_random, Path(scratch))) for seed in range(seeds)]
            points = [list(zip(*point, strict=True)) for point in zip(*runs, strict=True)]
            rows.append([f"`{name}`, {title}", *(f"{spread(scores)} ({mean(keys):,.0f})" for keys, scores in points)])
    print_table(["F1 (keystrokes) after so many words", *(f"{budget:,}" for budget in budgets)], rows)


if __name__ == "__main__":
    typer.run(main)
