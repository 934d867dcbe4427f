"""Labelling in sheets, simulated: `sample` offers rows of a task's train split, its gold answers, and `train` learns.

Usage: python benchmarks/sheets.py TASKS [--only rules]... [--seeds 3] [--rounds 3] [--seed-words]

The seed picks nine tenths of the train split as the user's text. F1 is from the raw text of the dev split.
"""

import json
import random
import tempfile
from pathlib import Path
from statistics import mean
from typing import Annotated

import spacy
import typer
from tables import percent, print_table, spread
from tasks import SEED_WORDS, answer, f1, read_task

import spacy_discsemi
from spacy_discsemi.doc.annotations import doc_id
from spacy_discsemi.formats.tables.sheets import write_sheet
from spacy_discsemi.layout.words import count_words
from spacy_discsemi.training.sampling import Pick, load_sampler, sample

ROWS = 100


def filled_in(pick, gold):
    label, head = answer(gold[pick.doc], json.loads(pick.spans1), json.loads(pick.spans2))
    return pick._replace(label=label, head=head or pick.head)


def simulate(train, dev, seed, rounds, seeds, folder):
    """After each round: F1, the share of its rows that have a relation, and the words and keystrokes so far.

    The user reads the two arguments of a row, and spends two keys on its label and two on a wrong head.
    """
    docs = random.Random(seed).sample(train, len(train) * 9 // 10)
    gold, text = {str(doc_id(doc)): doc for doc in docs}, folder / "text.jsonl"
    text.write_text("".join(json.dumps({"id": name, "text": doc.text}) + "\n" for name, doc in gold.items()))
    finder, sheets, words, keys = load_sampler(None, None), [], 0, 0
    for number in range(rounds):
        picks = sample(finder, [text], ROWS, seeds=seeds)
        rows = [filled_in(pick, gold) for pick in picks]
        words += sum(count_words(f"{row.arg1} {row.arg2}") for row in rows)
        keys += sum(2 + 2 * (row.head != pick.head) for row, pick in zip(rows, picks, strict=True))
        sheets.append(folder / f"{number}.csv")
        write_sheet(sheets[-1], Pick._fields, rows)
        nlp = spacy_discsemi.train(sheets, raw=text, seeds=seeds, warn=lambda note: None)
        finder = nlp.get_pipe("discsemi_finder")
        related = mean(row.label != "none" for row in rows)
        yield f1(dev, list(nlp.pipe(doc.text for doc in dev))), related, words, keys


def main(
    folder: Path,
    only: Annotated[list[str] | None, typer.Option(help="Default: rules and microtexts.")] = None,
    seeds: int = 3,
    rounds: int = 3,
    seed_words: Annotated[bool, typer.Option(help="Give `sample` and `train` seed words.")] = False,
):
    table = []
    for name in only or ("rules", "microtexts"):
        train, dev = (read_task(folder, name, split, spacy.blank("en")) for split in ("train", "dev"))
        words = SEED_WORDS[name] if seed_words else None
        with tempfile.TemporaryDirectory() as scratch:
            runs = [list(simulate(train, dev, seed, rounds, words, Path(scratch))) for seed in range(seeds)]
        by_round = [list(zip(*results, strict=True)) for results in zip(*runs, strict=True)]
        title = f"`{name}`" + ", with seed words" * seed_words
        for number, (scores, related, read, keys) in enumerate(by_round, 1):
            costs = f"{mean(read):,.0f}", f"{mean(keys):,.0f}"
            table.append([title, number, percent(mean(related)), *costs, spread(scores)])
    print_table(["Task", "Sheets", "Rows of the last with a relation, %", "Words read", "Keystrokes", "F1"], table)


if __name__ == "__main__":
    typer.run(main)
