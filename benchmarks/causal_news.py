"""The network on the Causal News Corpus, after it has learned from the train split. A tenth of that calibrates it.

Usage: python benchmarks/causal_news.py TASKS RAW [--words 400000] [--folds]
With --folds, scores are on that tenth, for choosing settings.
"""

import gzip
import json
import re
from pathlib import Path

import numpy as np
import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from tables import percent, print_table
from tasks import f1, read_task

import spacy_discsemi
from spacy_discsemi import Finding
from spacy_discsemi.doc.examples import Example
from spacy_discsemi.finder import Schedule

CORPORA = ("news", "government", "wikipedia")
SENTENCE = re.compile(r"(?:^|(?<=[.?!] ))[A-Z][^.?!\n]{60,400}[.?!](?= [A-Z]|$)", re.M)


def example(doc):
    roles = [dict(zip(("effect", "cause"), finding.roles.values(), strict=True)) for finding in doc._.findings]
    return Example(doc, [Finding("cause", sides) for sides in roles])


def similar_sentences(raw, texts, words):
    """About that many words of the raw sentences whose words are most typical of the texts."""
    sentences = []
    for corpus in CORPORA:
        with gzip.open(raw / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as file:
            sentences += [sentence for line in file for sentence in SENTENCE.findall(json.loads(line)["text"])]
    vectorizer = TfidfVectorizer(binary=True).fit(texts + sentences[::20])
    own, others = vectorizer.transform(texts), vectorizer.transform(sentences)
    odds = np.log((own.mean(axis=0).A1 + 1e-4) / (others.mean(axis=0).A1 + 1e-4))
    ranked = [sentences[number] for number in np.argsort(-(others @ odds), kind="stable")]
    return ranked[: np.cumsum([len(sentence.split()) for sentence in ranked]).searchsorted(words)]


def main(tasks: Path, raw: Path, words: int = 400_000, folds: bool = False):
    small, large = (spacy_discsemi.load(name, only="causal") for name in ("en", "en_trf"))
    docs = read_task(tasks, "cnc", "train", small)
    cut = -len(docs) // 10
    train, held = (list(map(example, part)) for part in (docs[:cut], docs[cut:]))
    scored = docs[cut:] if folds else read_task(tasks, "cnc", "dev", small)

    def row(name, nlp):
        found = list(nlp.pipe(doc.text for doc in scored))
        return [name, percent(f1(scored, found)), percent(f1(scored, found, 0.9))]

    def fit(nlp, examples, schedule):
        return nlp.get_pipe("causal").finder.fit(examples, schedule).calibrate(held)

    rows = [row("`en`, as bundled", small)]
    teacher = fit(large, train, Schedule(4, 1.5e-3, dropout=0.15, batch_words=400))
    rows.append(row("`en_trf`, after the train split", large))
    fit(small, train, Schedule(6, dropout=0.3, batch_words=500))
    rows.append(row("`en`, after the train split", small))
    sentences = similar_sentences(raw, [example.doc.text for example in train], words)
    taught = [teacher.teach(small.make_doc(sentence)) for sentence in sentences]
    fit(small, 2 * train + taught, Schedule(4, dropout=0.2, batch_words=1000))
    rows.append(row(f"`en`, then also on {words:,} words that `en_trf` annotated", small))
    print_table(["`causal`", "F1", "With whole arguments"], rows)


if __name__ == "__main__":
    typer.run(main)
