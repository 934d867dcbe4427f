"""Give a pipeline `discsemi_syntax`, trained on GUM's dependency trees. The encoder stays as it is."""

import random
from pathlib import Path
from typing import Any

import conllu
import numpy as np
import spacy
import typer
from bundle import LICENCES, check_licence, round_weights, save
from convert_gum import is_open, read_splits
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam, set_dropout_rate

from spacy_discsemi.formats.treebanks.tokens import read_treebank
from spacy_discsemi.layout import outline
from spacy_discsemi.pipeline.syntax import gold_syntax

NAME = "discsemi_syntax"
NEGATIONS = ("not", "never", "no")


def read_example(path: Path, nlp: Language) -> Example:
    """The raw text as `nlp` has encoded it, beside the same tokens with their tree. A negation has the role `neg`."""
    (source,) = read_treebank(path)
    doc = nlp.get_pipe("tok2vec")(nlp.make_doc(source.text))
    token_at = {token.idx: token.i for token in doc}
    tokens = iter([token_at.get(start) for start, _ in source.words])
    heads: list[Any] = list(range(len(doc)))
    roles, classes = [""] * len(doc), [""] * len(doc)
    for sentence in conllu.parse(path.read_text(encoding="utf-8")):
        words = {word["id"]: (word, next(tokens)) for word in sentence if isinstance(word["id"], int)}
        for word, token in words.values():
            head = words[word["head"]][1] if word["head"] else token
            if token is not None and head is not None and not roles[token]:
                heads[token], classes[token] = head, word["upos"]
                roles[token] = "neg" if word["lemma"] in NEGATIONS else word["deprel"]
    spaces = [bool(token.whitespace_) for token in doc]
    return Example(doc, Doc(nlp.vocab, [token.text for token in doc], spaces, heads=heads, deps=roles, pos=classes))


def fit(reader: Any, examples: list[Example], epochs: int) -> None:
    reader.initialize(lambda: examples)
    body, optimizer = set_dropout_rate(reader.model.get_ref("body"), 0.1), Adam(L2=0.02, use_averages=False)
    queries = [(example.predicted.tensor, reader.query_and_loss([example], [0])) for example in examples]
    steps = [query_and_loss for _ in range(epochs) for query_and_loss in random.sample(queries, len(queries))]
    for step, (states, (rows, get_loss)) in enumerate(steps):
        outputs, backprop = body.begin_update((states, rows))
        backprop(get_loss(outputs)[1] / len(outputs))
        optimizer.learn_rate = 0.005 * (1 - step / len(steps))
        body.finish_update(optimizer)


def attachment(reader: Any, examples: list[Example]) -> float:
    """The share of words whose likeliest head is the gold one."""
    marks = []
    for example in examples:
        firsts, arcs = outline(example.predicted).sentences[:, 0], reader.parse(example.predicted).arcs
        found = np.concatenate([first + chances.argmax(axis=1) for first, chances in zip(firsts, arcs, strict=True)])
        gold = gold_syntax(example)[1]
        marks.append((found == gold)[gold >= 0])
    return float(np.concatenate(marks).mean())


def main(pipeline: Path, gum: Path, output: Path, genres: str = "all", epochs: int = 20) -> None:
    fix_random_seed(0)
    nlp, splits = spacy.load(pipeline), read_splits(gum)
    check_licence(nlp, LICENCES[genres])
    if genres == "open":
        splits["train"] = list(filter(is_open, splits["train"]))
    train, dev = ([read_example(gum / f"dep/{name}.conllu", nlp) for name in splits[part]] for part in ("train", "dev"))
    if NAME in nlp.component_names:
        nlp.remove_pipe(NAME)
    width = train[0].predicted.tensor.shape[1]
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": width, "upstream": "tok2vec"}
    reader: Any = nlp.add_pipe(NAME, config={"model": {"tok2vec": listener}})
    fit(reader, train, epochs)
    round_weights(reader.model)
    print(f"Words with the right head, on the dev split: {attachment(reader, dev):.1%}")
    nlp.disable_pipe(NAME)
    save(nlp, output)


if __name__ == "__main__":
    typer.run(main)
