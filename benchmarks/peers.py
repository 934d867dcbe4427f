"""What a keyword search and SetFit find in the tasks' raw dev texts, from documents with 100 relations.

Usage: python benchmarks/peers.py TASKS_FOLDER [--no-setfit]

SetFit needs `pip install setfit`. Neither peer uses a trained part of this package, only its rules for sentences and
clauses. Where a task's relations lie inside one sentence, SetFit gets the two sides of each clause boundary, not pairs
of sentences. Its contrastive training is kept short enough for a CPU, and a longer one may score higher.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from contextlib import redirect_stdout
from itertools import combinations, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import spacy
import typer
from tables import print_table, spread
from tasks import TASKS, f1, first_documents, read_task

from spacy_discsemi import Relation, Unit
from spacy_discsemi.layout import outline
from spacy_discsemi.metrics.findings import match_relations

SEEDS = (0, 1, 2)
COLUMNS = [("rules", 0.5), ("rules", 0.9), *((task, 0.5) for task in TASKS if task != "rules")]

# The comma that ends a fronted clause: one before a likely subject or, failing that, any.
COMMAS = re.compile(r",(?= (?:[A-Z]|(?:the|then|an?|you|your|we|it|they|he|she|this|please)\b))"), re.compile(",")

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STEPS, BATCH, LEARNING_RATE, PIECES = 30, 8, 1e-4, 96  # few and short, so that all runs take minutes on a CPU
CONJUNCTIONS = """after although as because before but except if once provided since so though unless until upon when
whenever where whereas which while who""".split()

nlp = spacy.blank("en")
clause_splitter = nlp.create_pipe("discsemi_clauses", config={"openers": CONJUNCTIONS})


def sentences(doc):
    layout = outline(doc)
    return layout.units(layout.opens_sentence)


def relation(doc, first, second, label="unknown"):
    return Relation(Unit(doc, [first]), Unit(doc, [second]), label)


def gold_labels(doc, pairs):
    """For each pair of character ranges, the label of the gold relation that it would count as, or "none"."""
    gold = doc._.relations
    matches = [match_relations(gold, [relation(doc, *pair)], labels=False)[0] for pair in pairs]
    return ["none" if index is None else gold[index].label for index in matches]


class Hit(NamedTuple):
    """A way to read a relation off a cue."""

    cue: str
    shape: str
    sentence: int
    first: tuple[int, int]
    second: tuple[int, int]


def hits(doc):
    """Every word and every two words of the Doc as a cue, in each shape that their place allows."""
    text, previous = doc.text, None
    for number, (start, end) in enumerate(sentences(doc)):
        words = list(re.compile(r"\w+").finditer(text, start, end))
        places = [(i, size) for size in (1, 2) for i in range(len(words) - size)]
        for i, size in places:
            cue = " ".join(word[0].lower() for word in words[i : i + size])
            at, after = words[i].start(), words[i + size].start()
            if i:
                yield Hit(cue, "opens the second half", number, (start, at), (at, end))
                yield Hit(cue, "parts the halves", number, (start, at), (after, end))
            elif previous:
                yield Hit(cue, "follows a sentence", number, previous, (at, end))
            comma = COMMAS[0].search(text, after, end - 1) or COMMAS[1].search(text, after, end - 1)
            if comma and not (i and text[words[i - 1].end() : at].isspace()):
                yield Hit(cue, "opens the first half", number, (at, comma.start()), (comma.end(), end))
        previous = start, end


def cues_at_edges(doc):
    """The cues that open an argument of a gold relation or stand just before its second, with their shapes."""
    firsts = {r.arg1.start_char for r in doc._.relations}
    seconds = {r.arg2.start_char for r in doc._.relations}
    gaps = {at for r in doc._.relations for at in range(r.arg1.offsets[-1][1], r.arg2.start_char)}
    for hit in hits(doc):
        at_edge = hit.first[0] in firsts if hit.shape == "opens the first half" else hit.second[0] in seconds
        if at_edge and (hit.shape != "parts the halves" or hit.first[1] in gaps):
            yield hit.cue, hit.shape


def learn_cues(docs):
    """Each cue and shape that was right twice, with its precision, discounted where hits are few, and its label."""
    candidates = {key for doc in docs for key in cues_at_edges(doc)}
    outcomes = defaultdict(Counter)
    for doc in docs:
        doc_hits = [hit for hit in hits(doc) if (hit.cue, hit.shape) in candidates]
        for hit, label in zip(doc_hits, gold_labels(doc, [(h.first, h.second) for h in doc_hits]), strict=True):
            outcomes[hit.cue, hit.shape][label] += 1
    cues = {}
    for key, labels in outcomes.items():
        total = labels.total()
        del labels["none"]
        if labels.total() >= 2:
            label, right = labels.most_common(1)[0]
            cues[key] = right / (total + 2), label
    return cues


def search(text, cues):
    """The most precise cue of each sentence splits it, and its opening words may pair it with the one before."""
    doc, best = nlp.make_doc(text), {}
    known = [hit for hit in hits(doc) if (hit.cue, hit.shape) in cues]
    for hit in sorted(known, key=lambda hit: -cues[hit.cue, hit.shape][0]):
        best.setdefault((hit.sentence, hit.shape == "follows a sentence"), hit)
    doc._.relations = [relation(doc, h.first, h.second, cues[h.cue, h.shape][1]) for h in best.values()]
    return doc


def keyword_search(docs, raw_texts, texts, seed):
    """Keep the cues above the precision that gives the best F1 on the training documents."""
    cues = learn_cues(docs)
    lists = [{key: cue for key, cue in cues.items() if cue[0] >= floor} for floor in np.arange(0, 0.55, 0.05)]
    best = max(lists, key=lambda kept: f1(docs, [search(doc.text, kept) for doc in docs]))
    return [search(text, best) for text in texts]


def sentence_window(docs):
    """How many sentences apart nine in ten training relations are at most; 0 if they lie within one."""
    distances = []
    for doc in docs:
        starts = [start for start, _ in sentences(doc)]
        for r in doc._.relations:
            first, second = np.searchsorted(starts, [r.arg1.start_char, r.arg2.start_char], "right")
            distances.append(second - first)
    return int(np.quantile(distances, 0.9, method="higher"))


def sentence_pairs(doc, window):
    numbered = combinations(enumerate(sentences(doc)), 2)
    return {(first, second): j - i for (i, first), (j, second) in numbered if j - i <= window}


def clause_pairs(doc):
    """At each boundary between clauses, the part of the sentence before it and the part after it."""
    clauses = [(edu.start_char, edu.end_char) for edu in clause_splitter(nlp.make_doc(doc.text))._.edus]
    return {
        ((start, before[1]), (after[0], end)): 0
        for start, end in sentences(doc)
        for before, after in pairwise(clauses)
        if start <= before[0] and after[1] <= end
    }


def candidates(doc, window):
    """The pairs to classify, each with SetFit's input: the distance in sentences and the words of both sides."""
    text, inputs = doc.text, {}
    for pair, distance in (sentence_pairs(doc, window) if window else clause_pairs(doc)).items():
        first, second = (" ".join(text[start:end].split()[: PIECES // 3]) for start, end in pair)
        inputs[pair] = f"{distance} [SEP] {first} [SEP] {second}"
    return inputs


def train_setfit(inputs, labels, seed):
    """The encoder sees as many pairs without a relation as with one; the head sees all."""
    from setfit import SetFitModel, Trainer, TrainingArguments

    related = [i for i, label in enumerate(labels) if label != "none"]
    unrelated = [i for i, label in enumerate(labels) if label == "none"]
    balanced = related + random.Random(seed).sample(unrelated, min(len(related), len(unrelated)))
    model = SetFitModel.from_pretrained(ENCODER, head_params={"C": 10, "max_iter": 1000})
    model.model_body.max_seq_length = PIECES
    model.model_body[0].auto_model.embeddings.requires_grad_(False)
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr), bfloat16():
        arguments = TrainingArguments(
            output_dir=folder,
            batch_size=BATCH,
            max_steps=STEPS,
            body_learning_rate=LEARNING_RATE,
            seed=seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, arguments).train_embeddings([inputs[i] for i in balanced], [labels[i] for i in balanced])
    model.model_head.fit(embed(model, inputs), labels)
    return model


def bfloat16():
    import torch

    return torch.autocast("cpu", torch.bfloat16, cache_enabled=False)


def embed(model, inputs):
    with bfloat16():
        return model.encode(inputs, show_progress_bar=False)


def classify(model, inputs):
    """For each input, the probability of a relation and its likeliest label."""
    probabilities = model.model_head.predict_proba(embed(model, inputs))
    real = model.model_head.classes_ != "none"
    return probabilities[:, real].sum(axis=1), model.model_head.classes_[real][probabilities[:, real].argmax(axis=1)]


def setfit_pairs(docs, raw_texts, texts, seed):
    """The threshold is set on the unlabelled training texts, to find relations as often as the labelled ones have."""
    window = sentence_window(docs)
    inputs, labels = [], []
    for doc in docs:
        pairs = candidates(doc, window)
        inputs += pairs.values()
        labels += gold_labels(doc, pairs)
    model = train_setfit(inputs, labels, seed)

    unlabelled = [item for text in raw_texts for item in candidates(nlp.make_doc(text), window).values()]
    scores, _ = classify(model, random.Random(seed).sample(unlabelled, min(len(unlabelled), 300)))
    rate = sum(len(doc._.relations) for doc in docs) / len(inputs)
    threshold = np.quantile(scores, max(1 - rate, 0))

    found = [nlp.make_doc(text) for text in texts]
    rows = [(doc, pair, item) for doc in found for pair, item in candidates(doc, window).items()]
    relations = defaultdict(list)
    for (doc, pair, _), score, label in zip(rows, *classify(model, [item for *_, item in rows]), strict=True):
        if score >= threshold:
            relations[doc].append(relation(doc, *pair, str(label)))
    for doc in found:
        doc._.relations = relations[doc]
    return found


def measure(peer, folder):
    scores = defaultdict(list)
    for task in TASKS:
        train, dev = (read_task(folder, task, split, nlp) for split in ("train", "dev"))
        for seed in SEEDS:
            found = peer(*first_documents(train, seed), [doc.text for doc in dev], seed)
            for least in 0.5, 0.9:
                scores[task, least].append(f1(dev, found, least))
            print(f"{peer.__name__}, {task}, seed {seed}: {scores[task, 0.5][-1]:.3f}", file=sys.stderr)
    return [spread(scores[column]) for column in COLUMNS]


def main(folder: Path, setfit: bool = True):
    peers = {"Keyword search": keyword_search} | ({"SetFit": setfit_pairs} if setfit else {})
    header = [f"`{task}`" + (", whole arguments" if least > 0.5 else "") for task, least in COLUMNS]
    print_table(["F1", *header], [[name, *measure(peer, folder)] for name, peer in peers.items()])


if __name__ == "__main__":
    typer.run(main)
