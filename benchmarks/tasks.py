"""The own-label tasks: a folder for each, with fully annotated documents in train.jsonl and dev.jsonl."""

import random
from pathlib import Path

from spacy_discsemi import formats
from spacy_discsemi.metrics.counts import prf
from spacy_discsemi.metrics.findings import match_relations, word_starts

TASKS = ("rules", "microtexts", "cdcp", "sciarg", "cnc")
# What a user might think of after reading a task's guide.
SEED_WORDS = {
    "rules": {
        "obligation": ["must", "shall", "agree to", "may not", "responsible"],
        "permission": ["may", "can", "right to"],
        "consequence": ["will"],
        "exception": ["unless", "except"],
    },
    "microtexts": {
        "support": ["because", "since", "therefore"],
        "rebut": ["although", "admittedly", "of course"],
        "undercut": ["but", "however"],
        "example": ["for example", "for instance"],
    },
    "cdcp": {"reason": ["because", "since", "so", "therefore"], "evidence": ["according to", "for example"]},
    "sciarg": {"support": ["suggest", "indicate", "thus"], "by-means": ["using"], "elaboration": ["also", "moreover"]},
    "cnc": {"cause": ["because", "after", "due to", "following", "to", "demanding"]},
}


def read_task(folder, name, split, nlp):
    return list(formats.read(Path(folder) / name / f"{split}.jsonl", nlp))


def first_documents(docs, seed, relations=100):
    """Docs drawn at random until they hold that many relations, and the texts of the others."""
    shuffled = random.Random(seed).sample(docs, len(docs))
    chosen, held = [], 0
    for doc in reversed(shuffled):
        if held >= relations:
            break
        chosen.append(doc)
        held += len(doc._.relations)
    return chosen, [doc.text for doc in shuffled[: len(docs) - len(chosen)]]


def f1(gold_docs, found_docs, least=0.5):
    """F1 as a fraction, over two lists of the same texts in the same order. Every relation on a found Doc counts."""
    right = findings = truths = 0
    for gold_doc, found_doc in zip(gold_docs, found_docs, strict=True):
        gold, found = gold_doc._.relations, found_doc._.relations
        right += sum(index is not None for index in match_relations(gold, found, least=least))
        findings += len(found)
        truths += len(gold)
    return prf(right, findings, truths)["f"]


def answer(gold_doc, spans1, spans2):
    """The label and head that someone who knows the gold relations would write in a sheet's row."""
    text = gold_doc.text

    def mostly_same(spans, unit):
        offered, true = word_starts(text, spans), word_starts(text, unit.offsets)
        shared = len(offered & true)
        return shared > 0 and shared >= min(len(offered), len(true)) / 2

    for relation in gold_doc._.relations:
        if mostly_same(spans1, relation.arg1) and mostly_same(spans2, relation.arg2):
            return relation.label, relation.head
    return "none", None
