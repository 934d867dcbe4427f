"""Whether retrieved chunks hold a condition and its consequence whole, beside LangChain's recursive splitter.

Usage: python benchmarks/retrieval.py (--rules TASKS | --gum assets/gum) [--size 128]... [--overlap 0] [--dense]
"""

import csv
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import spacy
import torch
import typer
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sklearn.feature_extraction.text import CountVectorizer
from structure import dev_names
from tables import percent, print_table
from tasks import read_task
from transformers import AutoModel, AutoTokenizer

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import doc_id

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
QUESTIONS = Path(__file__).parent / "data" / "retrieval_questions.tsv"
TOP, BUDGET, RESAMPLES = 3, 300, 2000  # chunks, words, bootstrap samples
SENTENCE_SEPARATORS = [r"\n\n", r"\n", r"(?<=[.!?]) ", " ", ""]
WORD = re.compile(r"\w+")

Word = tuple[str, int]  # a document's name and an offset


class Question(NamedTuple):
    text: str
    answer: set[Word]
    group: str  # what the bootstrap resamples


class Piece(NamedTuple):
    """What is indexed, and the words of the source that it shows."""

    text: str
    words: list[Word]


def words_in(name, text, spans):
    return [(name, word.start()) for start, end in spans for word in WORD.finditer(text, start, end)]


def spans_of(relation):
    return [*relation.arg1.offsets, *relation.arg2.offsets]


def read_rules(folder):
    """The policies, each joined from its passages, and the model-written questions about their relations."""
    with QUESTIONS.open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    written = {(passage, int(start), int(end)): question for passage, start, end, question in rows}
    texts, questions = defaultdict(str), []
    for split in ("train", "dev"):
        for doc in read_task(folder, "rules", split, spacy.blank("en")):
            passage = doc_id(doc)
            name = passage.partition("#")[0]
            shift = len(texts[name])
            texts[name] += doc.text + "\n\n"
            for spans in map(spans_of, doc._.relations):
                if question := written.pop((passage, min(spans)[0], max(spans)[1]), None):
                    answer = words_in(name, texts[name], [(start + shift, end + shift) for start, end in spans])
                    questions.append(Question(question, set(answer), passage))
    if written:
        raise ValueError(f"{len(written)} questions have no relation in {folder}.")
    return texts, questions


def read_gum(folder):
    """GUM's dev documents. Each conditional relation gives a question that copies its consequence."""
    texts, questions = {}, []
    for name in dev_names(folder):
        doc = next(formats.read(folder / f"rst/dependencies/{name}.rsd", spacy.blank("en")))
        texts[name] = doc.text
        for relation in doc._.relations:
            if relation.label == "contingency-condition":
                consequence = getattr(relation, relation.head).text
                answer = words_in(name, doc.text, spans_of(relation))
                questions.append(Question(f"On what condition: {consequence}", set(answer), name))
    return texts, questions


def recursive_pieces(texts, splitter):
    for name, text in texts.items():
        start, end = -1, 0
        for piece in splitter.split_text(text):  # its own start_index is wrong unless lengths are characters
            start = text.index(piece, max(start + 1, end - len(piece) + 1))
            end = start + len(piece)
            yield Piece(piece, words_in(name, text, [(start, end)]))


def context_spans(text, chunk):
    """Where the lines of a chunk's context last stood before it."""
    for line in chunk.context.splitlines():
        pattern = r"\s+".join(map(re.escape, line.strip("…").split()))
        matches = list(re.finditer(pattern, text[: chunk.start]))
        yield from (match.span() for match in matches[-1:])


def discourse_pieces(docs, size, length, overlap):
    """The chunks alone, and with their context."""
    alone, with_context = [], []
    for name, doc in docs.items():
        text = doc.text
        for chunk in spacy_discsemi.chunks(doc, size, length=length, overlap=overlap):
            words = words_in(name, text, [(chunk.start, chunk.end)])
            context = words_in(name, text, context_spans(text, chunk))
            alone.append(Piece(chunk.text, words))
            with_context.append(Piece(chunk.text_with_context, context + words))
    return alone, with_context


def bm25(questions, texts, k1=1.2, b=0.75):
    """A score for each question and text."""
    vectorizer = CountVectorizer(token_pattern=WORD.pattern)
    counts = vectorizer.fit_transform(texts).toarray()
    holders = (counts > 0).sum(axis=0)
    idf = np.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
    lengths = counts.sum(axis=1, keepdims=True)
    weights = idf * counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
    return vectorizer.transform(questions) @ weights.T


def dense_retriever(tokenizer):
    """Cosines of mean-pooled embeddings."""
    model = AutoModel.from_pretrained(EMBEDDER).eval()

    @cache
    def embed(text):
        with torch.inference_mode():
            vector = model(**tokenizer(text, return_tensors="pt", truncation=True)).last_hidden_state[0].mean(0)
        return (vector / vector.norm()).numpy()

    return lambda questions, texts: np.stack(list(map(embed, questions))) @ np.stack(list(map(embed, texts))).T


def hits(questions, pieces, retrievers):
    """For each measure, whether each question's answer is there whole."""
    held = [set(piece.words) for piece in pieces]
    found = {"In one chunk": [any(question.answer <= words for words in held) for question in questions]}
    for name, retrieve in retrievers.items():
        scores = retrieve([question.text for question in questions], [piece.text for piece in pieces])
        top, within_budget = [], []
        for question, ranking in zip(questions, np.argsort(-scores, kind="stable"), strict=True):
            best = [word for index in ranking[:TOP] for word in pieces[index].words]
            ranked = [word for index in ranking[:BUDGET] for word in pieces[index].words]
            top.append(question.answer <= set(best))
            within_budget.append(question.answer <= set(ranked[:BUDGET]))
        found[f"{name}, top {TOP}"], found[f"{name}, {BUDGET} words"] = top, within_budget
    return {measure: np.array(marks, dtype=float) for measure, marks in found.items()}


def gain(differences, groups):
    """The mean difference in points, with its 95% interval by a paired bootstrap over the groups."""
    _, group = np.unique(groups, return_inverse=True)
    sums, counts = np.bincount(group, differences), np.bincount(group)
    samples = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(100 * sums[samples].sum(axis=1) / counts[samples].sum(axis=1), [2.5, 97.5])
    return f"{100 * differences.mean():+.1f} [{low:+.1f}, {high:+.1f}]"


def compare(systems, questions, retrievers):
    """A row for each system, then the gains of the last over the first two."""
    results = {name: hits(questions, pieces, retrievers) for name, pieces in systems.items()}
    groups, names = [question.group for question in questions], list(systems)
    ours = results[names[-1]]
    rows = [[name, len(systems[name]), *(percent(marks.mean()) for marks in results[name].values())] for name in names]
    for baseline in names[:2]:
        gains = [gain(ours[measure] - marks, groups) for measure, marks in results[baseline].items()]
        rows.append([f"Gain over {baseline.lower()}", "", *gains])
    return ["Chunks", *ours], rows


def main(
    rules: Path | None = None,
    gum: Path | None = None,
    size: Annotated[list[int] | None, typer.Option(help="In the embedder's tokens.")] = None,
    overlap: int = 0,
    dense: bool = False,
    model: str = "en",
):
    if (rules is None) == (gum is None):
        raise typer.BadParameter("Give either --rules or --gum.")
    texts, questions = read_rules(rules) if rules else read_gum(gum)
    print(f"{len(texts)} documents, {len(questions)} questions, {len({q.group for q in questions})} groups\n")
    docs = dict(zip(texts, spacy_discsemi.load(model).pipe(texts.values()), strict=True))
    tokenizer = AutoTokenizer.from_pretrained(EMBEDDER)
    retrievers = {"BM25": bm25} | ({"MiniLM": dense_retriever(tokenizer)} if dense else {})

    @cache
    def length(text):
        return len(tokenizer.tokenize(text, verbose=False))

    for limit in size or (64, 128, 254):
        options = {"chunk_size": limit, "chunk_overlap": overlap, "length_function": length}
        by_sentences = RecursiveCharacterTextSplitter(SENTENCE_SEPARATORS, is_separator_regex=True, **options)
        alone, with_context = discourse_pieces(docs, limit, length, overlap)
        systems = {
            "Recursive": list(recursive_pieces(texts, RecursiveCharacterTextSplitter(**options))),
            "Recursive, sentences": list(recursive_pieces(texts, by_sentences)),
            "`chunks`, text alone": alone,
            "`chunks`, with context": with_context,
        }
        header, rows = compare(systems, questions, retrievers)
        print_table([f"{limit} tokens", *header], rows)


if __name__ == "__main__":
    typer.run(main)
