"""EDU and sentence starts in GUM as it is, without its line breaks, and roughened as the training text is.

Usage: python benchmarks/rough.py corpus/dev.spacy corpus/dev-rough.spacy [--model en]...
Without line breaks, the markers of list items are gone too.
"""

import re
from pathlib import Path
from typing import Annotated

import typer
from spacy.scorer import PRFScore
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import edu_offsets
from spacy_discsemi.layout import outline, ruled_outline
from spacy_discsemi.layout.tokenizing import blank
from spacy_discsemi.store import stored


def in_one_line(text):
    """The text, and where each of its characters was."""
    dropped = {i for match in re.finditer(r"\n\n(?:- )?", text) for i in range(match.start() + 1, match.end())}
    kept = [i for i in range(len(text)) if i not in dropped]
    return "".join(text[i] for i in kept).replace("\n", " "), kept


def as_it_is(text):
    return text, range(len(text))


def starts(layout):
    return layout.starts[layout.opens_sentence].tolist()


def score(find, docs, reshape):
    """F1 of EDU starts and of sentence starts. `find` gives both for a text."""
    scores = PRFScore(), PRFScore()
    for doc in docs:
        text, places = reshape(doc.text)
        gold = [start for start, _ in edu_offsets(doc)], stored(doc)["sentence_starts"]
        for total, found, wanted in zip(scores, find(text), gold, strict=True):
            total.score_set({places[start] for start in found}, set(wanted))
    return [percent(total.fscore) for total in scores]


def by_rule(nlp):
    return lambda text: [starts(ruled_outline(nlp(text)))] * 2


def by_model(nlp):
    def find(text):
        doc = nlp.get_pipe("discsemi_segmenter")(nlp.get_pipe("tok2vec")(nlp.make_doc(text)))
        return [start for start, _ in edu_offsets(doc)], starts(outline(doc))

    return find


def main(corpus: Path, roughened: Path, model: Annotated[list[str] | None, typer.Option()] = None):
    nlp = blank("en")
    plain, rough = (list(formats.read(path, nlp)) for path in (corpus, roughened))
    inputs = {"As it is": (plain, as_it_is), "In one line": (plain, in_one_line), "Roughened": (rough, as_it_is)}
    systems = {"Rules": by_rule(nlp)} | {f"`{name}`": by_model(spacy_discsemi.load(name)) for name in model or ["en"]}
    rows = [
        [name, *(cell for given in inputs.values() for cell in score(find, *given))] for name, find in systems.items()
    ]
    print_table(["Model", *(f"{name}: {unit}" for name in inputs for unit in ("EDUs", "sentences"))], rows)


if __name__ == "__main__":
    typer.run(main)
