"""A labelled data set whose text is read once, so that many samples of its rows can be fitted as `train` fits them."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from spacy_discsemi.doc.annotations import on_doc
from spacy_discsemi.doc.examples import as_pair, by_text
from spacy_discsemi.features.pair_features import label_directions
from spacy_discsemi.linear.logistic import Method, fit
from spacy_discsemi.linear.matrices import narrow, take, used_columns
from spacy_discsemi.metrics.scoring import label_scores
from spacy_discsemi.pipeline.finder.arrays import FOLDS
from spacy_discsemi.training.assembly import Recipe, add_finder, load_base, teach_openers
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.locating import locate
from spacy_discsemi.training.raw import sample_text
from spacy_discsemi.training.raw_pairs import raw_pair_features

CORPORA = {"scidtb": "eng.dep.scidtb", "stac": "eng.sdrt.stac", "pcc": "deu.rst.pcc", "gcdt": "zho.rst.gcdt"}


@dataclass
class Data:
    train: list
    dev: list
    raw: list
    lang: str = "en"
    column: str = "label"


def disrpt(folder: Path, name: str) -> Data:
    """A corpus in DISRPT's `data` folder. Its raw text is that of its train split."""
    stem, lang = folder / CORPORA[name] / CORPORA[name], {"pcc": "de", "gcdt": "zh"}.get(name, "en")
    train, dev, raw = ([Path(f"{stem}_{end}")] for end in ("train.rels", "dev.rels", "train.conllu"))
    return Data(train, dev, raw, lang, "orig_label")


def read_rows(finder, rows):
    """The features of examples that have one pair each, as `train` reads them."""

    def given(doc, own):
        parsed = finder.base.parsed(doc)
        return parsed, on_doc((as_pair(row.findings[0]) for row in own), parsed), None

    texts = by_text(rows)
    sources = finder.labeller.read(given(doc, own) for doc, own in texts.items())
    places = {id(row): i for i, row in enumerate(row for own in texts.values() for row in own)}
    return take(sources, [places[id(row)] for row in rows])


class Study:
    def __init__(self, data: Data, base: str, problems=()):
        nlp = load_base("none" if data.lang != "en" and base.startswith("en") else base, data.lang)
        rows, dev = (read_examples(files, nlp, label_column=data.column)[0] for files in (data.train, data.dev))
        self.rows, _ = locate(rows, data.raw, nlp)
        teach_openers(nlp, self.rows)
        self.finder = add_finder(nlp, Recipe(problems=tuple(problems)))
        self.finder.take_note(self.rows)
        self.labels, self.gold = (np.array([row.findings[0].label for row in rows]) for rows in (self.rows, dev))
        self.plain = [read_rows(self.finder, self.rows), read_rows(self.finder, dev)]
        self.pool = {}
        if problems:
            passages, _ = sample_text(data.raw, Recipe().raw_characters)
            self.pool = raw_pair_features(self.finder, [passage.text for passage in passages])
        self.learn([])

    def learn(self, problems, scaled=True):
        """Learn θ anew from the raw pairs. Without problems there is none."""
        structural = self.finder.labeller.structural
        structural.theta, structural.problem_names, structural.scaled = {}, problems, scaled
        if problems:
            structural.learn(self.pool)
        self.train, self.dev = map(structural.extended, self.plain)
        self.raw = self.pool and structural.extended(self.pool)

    def samples(self, n, count):
        """Sample number s is `random.Random(s).sample(rows, n)`. All the rows are one sample."""
        total = len(self.rows)
        return [
            np.array(random.Random(s).sample(range(total), min(n, total))) for s in range(count if n < total else 1)
        ]

    def fit(self, rows, method=None):
        names, y = np.unique(self.labels[rows], return_inverse=True)
        documents, groups = np.unique([self.rows[i].name for i in rows], return_inverse=True)
        groups = groups if len(documents) >= FOLDS else np.arange(len(rows))
        Y = y[:, None] == np.arange(len(names))
        method = method or Method()
        directions = label_directions(names, [], self.finder.base.vectors.of_phrases)
        return names, fit(take(self.train, rows), Y, groups, method, raw=self.raw, names=directions)

    def score(self, guesses):
        scores = label_scores(self.gold.tolist(), guesses.tolist())
        return scores["acc"], scores["macro_f"]

    def run(self, rows, method=None):
        names, model = self.fit(rows, method)
        return self.score(names[(model.logits(self.dev) + model.boost).argmax(axis=1)])

    def baseline(self, rows):
        """What scikit-learn alone gives: class-balanced logistic regression on words, edges and position."""
        columns = {name: used_columns(self.train[name][rows]) for name in ("words", "edges", "position")}
        X, dev = (
            sparse.hstack([narrow(part[name], own) for name, own in columns.items()], "csr")
            for part in (take(self.train, rows), self.dev)
        )
        model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000).fit(X, self.labels[rows])
        return self.score(model.predict(dev))
