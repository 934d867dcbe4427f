"""Ways to make raw text pay: F1 from the raw text of each task's dev split, with 100 relations.

Usage: python benchmarks/raw_text.py TASKS [--way theta]... [--only rules]... [--seeds 3]

The raw text is the rest of the train split, and raw.jsonl where the task has one. `teacher` needs `transformers`.
"""

import random
import tempfile
import time
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Annotated, NamedTuple

import spacy
import typer
from spacy.training import Example
from spacy.util import fix_random_seed
from tables import percent, print_table, spread
from tasks import SEED_WORDS, TASKS, f1, first_documents, read_task
from thinc.api import Adam

import spacy_discsemi
from spacy_discsemi.corpora.excerpts import Excerpt
from spacy_discsemi.features import Block
from spacy_discsemi.plugins import Problem, hookimpl, manager
from spacy_discsemi.training.assembly import Recipe

SILVER = 15_000  # words of raw text that seed words are looked for in
RECIPE = Recipe(raw_characters=200_000)
WEAK = 100  # rows that seed words label
STEPS = 150  # of pretraining
AUXILIARIES = "am are be been can could did do does had has have is may might must not shall should was were will would"


class Given(NamedTuple):
    docs: list
    raw: list
    seeds: dict


def train(examples, **options):
    return spacy_discsemi.train(examples, warn=lambda note: None, **options)


class MirrorProblems:
    """Predict the head's auxiliaries, and the label of the seed words, from all the other words."""

    def __init__(self, seeds):
        self.hidden = {*AUXILIARIES.split(), *(word for own in seeds.values() for seed in own for word in seed.split())}

    def other_words(self, view):
        return [(f"{role} {word}", 0.3) for role, words in view.by_role() for word in words if word not in self.hidden]

    @hookimpl
    def discsemi_feature_blocks(self):
        return {"other_words": Block(self.other_words)}

    @hookimpl
    def discsemi_auxiliary_problems(self):
        masks = ("words", "either", "edges")
        return {"verbs": Problem(self.auxiliaries, masks), "seeds": Problem(self.seeds, masks)}

    def auxiliaries(self, view):
        return [(word, 1.0) for word in view.words[view.head == "arg2"] if word in AUXILIARIES.split()]

    def seeds(self, view):
        return [(f"{role} {word}", 1.0) for role, words in view.by_role() for word in words if word in self.hidden]


@contextmanager
def registered(plugin):
    manager().register(plugin)
    yield
    manager().unregister(plugin)


def with_theta(given):
    with registered(MirrorProblems(given.seeds)):
        return train(given.docs, raw=given.raw, seeds=given.seeds, recipe=RECIPE)


def with_weak_labels(given):
    """The surest findings of a model that has only seed words are further rows."""
    first_model = train([], seeds=given.seeds)
    found = [r for doc in first_model.pipe(some_of(given.raw)) for r in doc._.relations]
    surest = sorted(found, key=lambda r: -r.score)[:WEAK]
    rows = [(r.arg1.text, r.arg2.text, r.label) for r in surest]
    return train([*given.docs, *rows], raw=given.raw, seeds=given.seeds)


def with_teacher(given):
    return train(given.docs, raw=given.raw, teacher="en_trf", recipe=RECIPE)


def with_pretraining(given):
    """The encoder goes on with both coherence objectives, gently, since the parser's layers stay as they are."""
    fix_random_seed(0)
    nlp, optimizer = spacy_discsemi.load("en"), Adam(1e-4, use_averages=False)
    words = " ".join(given.raw).split()
    texts = [text for text in given.raw if len(text.split()) > 60]
    texts = texts if len(texts) > 50 else [" ".join(words[i : i + 150]) for i in range(0, len(words), 150)]
    nlp.enable_pipe("discsemi_coherence")
    with nlp.select_pipes(enable=["tok2vec", "discsemi_coherence"]):
        encoder, scorer = nlp.get_pipe("tok2vec"), nlp.get_pipe("discsemi_coherence")
        encoder.listener_map = {"discsemi_coherence": [scorer.model.get_ref("tok2vec")]}
        for _ in range(STEPS):
            docs = [Excerpt(text[:1500], True, True).reflowed().to_doc(nlp) for text in random.sample(texts, 4)]
            nlp.update([Example(doc, doc) for doc in docs], sgd=optimizer, drop=0.1)
    nlp.disable_pipe("discsemi_coherence")
    with tempfile.TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        return train(given.docs, base=folder)


def some_of(texts):
    totals = accumulate(len(text.split()) for text in texts)
    return [text for text, total in zip(texts, totals, strict=True) if total <= SILVER]


WAYS = {
    "none": ("No raw text", lambda given: train(given.docs)),
    "teacher": ("An `en_trf` finder as the teacher", with_teacher),
    "coherence": ("Further coherence pretraining", with_pretraining),
    "seeds": ("Seed words, no raw text", lambda given: train(given.docs, seeds=given.seeds)),
    "theta": ("Seed words, and θ on masked verbs and seed words", with_theta),
    "weak": ("Seed words, and weak labels from them", with_weak_labels),
    "alone": ("Seed words alone, no examples", lambda given: train([], seeds=given.seeds)),
}


def main(
    folder: Path,
    way: Annotated[list[str] | None, typer.Option(help=" or ".join(WAYS))] = None,
    only: Annotated[list[str] | None, typer.Option(help=" or ".join(TASKS))] = None,
    seeds: int = 3,
):
    blank, names, table = spacy.blank("en"), only or TASKS, []
    data = {name: [read_task(folder, name, split, blank) for split in ("train", "dev")] for name in names}
    for title, make in (WAYS[key] for key in way or WAYS):
        scores, start = {name: [] for name in names}, time.process_time()
        for name, (documents, dev) in data.items():
            further = read_task(folder, name, "raw", blank) if (folder / name / "raw.jsonl").exists() else []
            for seed in range(seeds):
                docs, raw = first_documents(documents, seed)
                nlp = make(Given(docs, [*raw, *(doc.text for doc in further)], SEED_WORDS[name]))
                scores[name].append(f1(dev, list(nlp.pipe(doc.text for doc in dev))))
        seconds = (time.process_time() - start) / len(names) / seeds
        overall = [mean(by_task) for by_task in zip(*scores.values(), strict=True)]
        table.append([title, *(percent(mean(own)) for own in scores.values()), spread(overall), f"{seconds:.0f}"])
    print_table(["", *(f"`{name}`" for name in names), "Mean", "Seconds"], table)


if __name__ == "__main__":
    typer.run(main)
