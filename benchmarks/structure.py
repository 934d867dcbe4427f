"""Parseval, summaries and chunks on GUM's dev split, each beside its baselines.

Usage: python benchmarks/structure.py assets/gum [--model en]
"""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean, stdev

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import Relation, Unit, formats
from spacy_discsemi.analysis.central import central
from spacy_discsemi.analysis.chunks import chunks
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.layout import outline
from spacy_discsemi.layout.words import WORD
from spacy_discsemi.metrics.parseval import parseval

SUMMARY_WORDS, CHUNK_WORDS = 50, (40, 120)


def unparsed(nlp, text, edus):
    doc = nlp.make_doc(text)
    doc._.edus = edus
    return doc


def sentences(doc):
    return outline(doc).units(outline(doc).opens_sentence)


def chain(doc):
    units = [Unit(doc, (edu,)) for edu in ann.edu_offsets(doc)]
    doc._.relations = [Relation(a, b, "elaboration", head="arg1", nuclearity="arg1") for a, b in pairwise(units)]
    return doc


def trees(nlp, model, gold, parsed):
    unnested = [doc.copy() for doc in gold]
    for doc in unnested:
        ann.store(doc, nesting=None)
    systems = {
        "Right-branching, gold EDUs": [chain(unparsed(nlp, doc.text, ann.edu_offsets(doc))) for doc in gold],
        f"`{model}`, gold EDUs": [nlp(unparsed(nlp, doc.text, ann.edu_offsets(doc))) for doc in gold],
        "Right-branching, sentences of raw text": [chain(unparsed(nlp, doc.text, sentences(doc))) for doc in gold],
        f"`{model}`, raw text": parsed,
        "Gold relations, nested by layout": unnested,
    }
    rows = [[name, *map(percent, parseval(zip(docs, gold, strict=True)).values())] for name, docs in systems.items()]
    print_table(["Trees", "Span", "Nuclearity", "Relation", "Full"], rows)


def rouge(summary, references, n):
    """F1 of shared n-grams, in lower case and without stemming, averaged over the references."""

    def grams(text):
        words = re.findall(r"\w+", text.lower())
        return Counter(zip(*(words[i:] for i in range(n)), strict=False))

    own = grams(summary)
    return mean(2 * (own & other).total() / (own.total() + other.total()) for other in map(grams, references))


def summaries(model, gold, parsed, references):
    systems = {
        "Lead: the first words": [" ".join(doc.text.split()[:SUMMARY_WORDS]) for doc in gold],
        f"`central`, `{model}`": [" ".join(unit.text for unit in central(doc, SUMMARY_WORDS)) for doc in parsed],
        "`central`, gold trees": [" ".join(unit.text for unit in central(doc, SUMMARY_WORDS)) for doc in gold],
    }
    rows, lead = [], None
    for name, texts in systems.items():
        one, two = ([rouge(text, own, n) for text, own in zip(texts, references, strict=True)] for n in (1, 2))
        gains = [a - b for a, b in zip(one, lead or one, strict=True)]
        gain = f"{100 * mean(gains):+.1f} ± {percent(stdev(gains) / len(gains) ** 0.5)}" if lead else ""
        rows.append([name, percent(mean(one)), percent(mean(two)), gain])
        lead = lead or one
    print_table([f"Summaries of {SUMMARY_WORDS} words", "ROUGE-1", "ROUGE-2", "ROUGE-1 over lead"], rows)


def windows(doc, size):
    return [word.start() for word in WORD.finditer(doc.text)][::size]


def packed(doc, size):
    """As many whole sentences as fit. A longer one is cut into windows."""
    starts = [word.start() for word in WORD.finditer(doc.text)]
    openings = {start for start, _ in sentences(doc)}
    cuts = [0]
    while cuts[-1] + size < len(starts):
        fitting = range(cuts[-1] + size, cuts[-1], -1)
        cuts.append(next((i for i in fitting if starts[i] in openings), fitting[0]))
    return [starts[i] for i in cuts]


def broken(relation, cuts):
    end = max(relation.arg1.offsets[-1][1], relation.arg2.offsets[-1][1])
    return any(relation.arg1.start_char < cut < end for cut in cuts)


def chunking(model, gold, parsed):
    systems = {
        "Windows": windows,
        "Whole sentences": packed,
        f"`chunks`, `{model}`": lambda doc, size: [chunk.start for chunk in chunks(doc, size)],
    }
    rows = []
    for size in CHUNK_WORDS:
        for name, cut in systems.items():
            cuts = [cut(doc, size) for doc in parsed]
            marks = [(r.label, broken(r, own)) for doc, own in zip(gold, cuts, strict=True) for r in doc._.relations]
            conditions = [mark for label, mark in marks if label == "contingency-condition"]
            share = percent(mean(mark for _, mark in marks))
            rows.append([name, size, sum(map(len, cuts)), share, f"{sum(conditions)} of {len(conditions)}"])
    print_table(["Chunks", "Most words", "Count", "Gold relations cut, %", "Conditions cut"], rows)


def dev_names(gum):
    section = re.search(r"^## dev\n([^#]*)", (gum / "splits.md").read_text(encoding="utf-8"), re.MULTILINE)[1]
    return re.findall(r"GUM_(?!reddit)\w+", section)


def main(gum: Path, model: str = "en"):
    nlp = spacy_discsemi.load(model)
    names = dev_names(gum)
    gold = [next(formats.read(gum / f"rst/dependencies/{name}.rsd", nlp)) for name in names]
    sources = ((gum / f"dep/{name}.conllu").read_text(encoding="utf-8") for name in names)
    references = [re.findall(r"^# meta::summary\d* = (?:\([^)]*\) )?(.*)", text, re.MULTILINE) for text in sources]
    parsed = [nlp(doc.text) for doc in gold]
    trees(nlp, model, gold, parsed)
    summaries(model, gold, parsed, references)
    chunking(model, gold, parsed)


if __name__ == "__main__":
    typer.run(main)
