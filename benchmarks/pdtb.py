"""Connectives, and PDTB senses of gold pairs, on a converted GUM split.

Usage: python benchmarks/pdtb.py corpus/train.spacy corpus/dev.spacy [--model en]...
The baselines come from the train split: each phrase that is mostly a connective, and each kind's commonest sense.
Each gold row counts on its own; under "either sense", a pair with two counts once and is right if it matches either.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.training import Example
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import Pair, Unit, formats
from spacy_discsemi.doc.annotations import on_doc
from spacy_discsemi.metrics.scoring import either_sense_scores, label_scores, link, score_connectives

KINDS = ("explicit", "implicit")


def senses(doc, kind):
    return [relation for relation in doc._.relations if relation.scheme == "pdtb" and relation.kind == kind]


def row(name, parsed, gold, label):
    """`label` gives the guesses for one Doc's relations. Ties are scored on the links that were found."""
    cells = [name, percent(score_connectives(map(Example, parsed, gold))["connectives_f"])]
    ties = [
        found[link(r)] == r.marker
        for doc, reference in zip(parsed, gold, strict=True)
        if (found := {link(r): r.marker for r in doc._.relations})
        for r in reference._.relations
        if r.marker and link(r) in found
    ]
    cells.append(percent(sum(ties) / len(ties) if ties else None))
    for kind in KINDS:
        guesses = [guess for doc, own in zip(parsed, gold, strict=True) for guess in label(doc, senses(own, kind))]
        scores = label_scores([relation.label for doc in gold for relation in senses(doc, kind)], guesses)
        cells += [percent(scores["coarse_acc"]), percent(scores["acc"])]
        if kind == "explicit":
            cells.append(percent(either_sense([senses(doc, kind) for doc in gold], guesses)))
    return cells


def either_sense(documents, guesses):
    """Accuracy with one decision a pair. `guesses` has one for each relation of each document."""
    keyed = [((number, r.arg1, r.arg2), r.label) for number, relations in enumerate(documents) for r in relations]
    gold, guessed = defaultdict(list), {}
    for (pair, sense), guess in zip(keyed, guesses, strict=True):
        gold[pair].append(sense)
        guessed.setdefault(pair, guess)
    return either_sense_scores(list(gold.values()), list(guessed.values()))["acc"]


def baseline(train, gold, nlp):
    marked = Counter(span.text.lower() for doc in train for unit in doc._.connectives for span in unit.spans)
    text = " ".join(doc.text.lower() for doc in train)
    phrases = [p for p, n in marked.items() if 2 * n > len(re.findall(rf"\b{re.escape(p)}\b", text))]
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True)))})\b", re.IGNORECASE)
    parsed = [nlp(doc.text) for doc in gold]
    for doc in parsed:
        doc._.connectives = [Unit(doc, (match.span(),)) for match in pattern.finditer(doc.text)]
    counts = {kind: Counter(r.label for doc in train for r in senses(doc, kind)) for kind in KINDS}
    return row("Baseline", parsed, gold, lambda doc, own: [counts[r.kind].most_common(1)[0][0] for r in own])


def system(name, gold):
    nlp = spacy_discsemi.load(name)

    def label(doc, own):
        return [r.label for r in nlp.get_pipe("pdtb").label(doc, on_doc((Pair(r.arg1, r.arg2) for r in own), doc))]

    return row(f"`{name}`", [nlp(doc.text) for doc in gold], gold, label)


def main(train: Path, dev: Path, model: Annotated[list[str] | None, typer.Option()] = None):
    nlp = spacy.blank("en")
    gold = list(formats.read(dev, nlp))
    header = ["Model", "Connectives, F1", "Tied right", *(f"{k.title()}, level {n}" for k in KINDS for n in (1, 2))]
    header.insert(header.index("Explicit, level 2") + 1, "Explicit, level 2, either sense")
    print_table(
        header, [baseline(list(formats.read(train, nlp)), gold, nlp), *(system(m, gold) for m in model or ["en"])]
    )


if __name__ == "__main__":
    typer.run(main)
