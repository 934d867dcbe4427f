"""The coherence scorer on held-out cliques, and on SciDTB's abstracts against damaged copies, beside word overlap.

Usage: python benchmarks/coherence.py RAW eng.dep.scidtb_dev.conllu [--model en]
RAW is the raw text that the model was trained on; its held-out articles are used.
"""

import random
import re
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np
import typer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from spacy.training import Example
from spacy.util import minibatch
from tables import percent, print_table, spread

from spacy_discsemi import formats
from spacy_discsemi.corpora.excerpts import excerpts
from spacy_discsemi.layout import outline
from spacy_discsemi.pipeline import samplers
from spacy_discsemi.pipeline.coherence import POOL, clique_data
from spacy_discsemi.pipeline.loading import load_for_coherence


def sentences_of(doc):
    layout = outline(doc)
    return [layout.text[start:end] for start, end in layout.units(layout.opens_sentence)]


def overlap(sentences):
    """The mean Jaccard index of neighbouring sentences' content words."""
    bags = [set(re.findall(r"[a-z]+", sentence.lower())) - ENGLISH_STOP_WORDS for sentence in sentences]
    return mean(len(a & b) / max(len(a | b), 1) for a, b in pairwise(bags))


def overlap_on_cliques(docs, sampler):
    """Accuracy with the threshold that suits these very cliques best."""
    true, false = [], []
    for pool in minibatch(docs, POOL):
        sentences = [sentence for doc in pool for sentence in sentences_of(doc)]
        given = clique_data(pool, [0] * len(pool))
        negatives = sampler(given.cliques.members, given.articles, np.random.default_rng(0))
        for scores, cliques in ((true, given.cliques.members), (false, negatives)):
            scores += [overlap([sentences[i] for i in clique if i >= 0]) for clique in cliques]
    return max((np.mean(np.array(true) > t) + np.mean(np.array(false) <= t)) / 2 for t in np.linspace(0, 0.3, 61))


def with_a_stranger(sentences, strangers, chance):
    at = chance.randrange(len(sentences))
    return [*sentences[:at], chance.choice([s for s in strangers if s not in sentences]), *sentences[at + 1 :]]


def shuffled(sentences, chance):
    while (copy := chance.sample(sentences, len(sentences))) == sentences:
        pass
    return copy


def main(raw: Path, abstracts: Path, model: str = "en"):
    nlp = load_for_coherence(model)
    docs = list(
        nlp.pipe(excerpt.reflowed(judged=True).to_doc(nlp) for excerpt in excerpts(raw, 200, held_out=True, limit=800))
    )
    scores = nlp.get_pipe("discsemi_coherence").score([Example(doc, doc) for doc in docs])
    rows = [
        [
            f"Held-out cliques, {name} negatives",
            percent(scores[f"cliques_{name}_acc"]),
            percent(overlap_on_cliques(docs, sampler)),
        ]
        for name, sampler in (("topic", samplers.topic), ("order", samplers.order))
    ]
    originals = [own for doc in formats.read(abstracts, nlp) if len(own := sentences_of(doc)) > 2]
    elsewhere = [s for doc in docs for s in sentences_of(doc) if s[0].isupper() and s[-1] == "." and len(s) > 40]
    science = [sentence for own in originals for sentence in own]
    damages = {
        "Abstract above a copy with a sentence from the raw text": lambda s, chance: with_a_stranger(
            s, elsewhere, chance
        ),
        "Abstract above a copy with a sentence from another abstract": lambda s, chance: with_a_stranger(
            s, science, chance
        ),
        "Abstract above a shuffled copy": shuffled,
    }
    judges = [lambda sentences: nlp(" ".join(sentences))._.coherence, overlap]
    whole = [np.array([judge(own) for own in originals]) for judge in judges]
    for name, damage in damages.items():
        copies = [[damage(own, chance) for own in originals] for chance in map(random.Random, range(3))]
        signs = [
            [np.sign(scores - [judge(c) for c in own]) for own in copies]
            for judge, scores in zip(judges, whole, strict=True)
        ]
        rows.append([name, *(spread([float((sign + 1).mean() / 2) for sign in own]) for own in signs)])
    print_table(["Task, % right", f"`{model}`", "Word overlap"], rows)


if __name__ == "__main__":
    typer.run(main)
