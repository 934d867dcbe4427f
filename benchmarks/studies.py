"""A labelled data set whose text is read once, so that many samples of its rows can be fitted as `train` fits them."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from spacy_discsemi.features.evidence import name_vectors
from spacy_discsemi.linear.logistic import fit
from spacy_discsemi.linear.matrices import narrow, take, used_columns
from spacy_discsemi.metrics.scoring import label_scores
from spacy_discsemi.training.assembly import Recipe, add_classifier, load_base
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.training.raw import sample_text
from spacy_discsemi.training.reading import read_raw
from spacy_discsemi.training.report import groups_of
from spacy_discsemi.training.train import prepare, read_rows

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


class Study:
    def __init__(self, data: Data, base: str, recipe: Recipe | None = None, syntax: str | None = None):
        self.recipe = recipe = recipe or Recipe()
        nlp = load_base(base if data.lang == "en" else "none", data.lang)
        self.rows, dev = (read_examples(files, nlp, label_column=data.column).rows for files in (data.train, data.dev))
        self.classifier = classifier = add_classifier(nlp, recipe, syntax=syntax)
        prepare(nlp, classifier, self.rows)
        self.labels, self.gold = (np.array([row.labels[0] for row in rows]) for rows in (self.rows, dev))
        self.plain = [read_rows(nlp, classifier, rows) for rows in (self.rows, dev)]
        passages, _ = sample_text(data.raw, recipe.raw_characters)
        problems = classifier.structural.problem_names
        classifier.structural.problem_names = [*problems, "openings"]  # its answers too, for comparison
        self.pool = read_raw(nlp, classifier, [passage.text for passage in passages])
        classifier.structural.problem_names = problems
        self.learn(self.pool)

    def learn(self, pool):
        """Learn θ anew from these raw pairs, with the component's present settings."""
        structural = self.classifier.structural
        structural.theta = {}
        if pool:
            structural.learn(pool)
        self.train, self.dev = map(structural.extended, self.plain)
        self.raw = pool and structural.extended(pool)

    def samples(self, n, count):
        """Sample number s is `random.Random(s).sample(rows, n)`. All the rows are one sample."""
        total = len(self.rows)
        return [
            np.array(random.Random(s).sample(range(total), min(n, total))) for s in range(count if n < total else 1)
        ]

    def fit(self, rows, method=None):
        names, y = np.unique(self.labels[rows], return_inverse=True)
        groups, _ = groups_of([self.rows[i] for i in rows])
        Y = y[:, None] == np.arange(len(names))
        method = method or self.recipe.method
        return names, fit(take(self.train, rows), Y, groups, method, raw=self.raw, names=name_vectors(names))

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
