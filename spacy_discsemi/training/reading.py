"""The features of raw text's pairs, from which θ is learned. Workers read them shard by shard."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from spacy.language import Language

from ..errors import PipelineError
from ..linear.matrices import Matrices, count
from ..pipeline.linear import LinearClassifier
from ..pipeline.loading import fingerprint, portable
from .assembly import Recipe, add_classifier, load_base
from .raw import parse


def read_raw(nlp: Language, classifier: LinearClassifier, texts: Iterable[str]) -> Matrices:
    """The features and auxiliary answers of what the pipeline would label in these texts; empty if that is nothing."""
    docs = (parse(nlp, text) for text in texts)
    cases = ((doc, [pair for *_, pair in classifier.oriented(classifier.candidates(doc))]) for doc in docs)
    matrices = classifier.read(cases, answers=True)
    return matrices if count(matrices) else {}


@dataclass(frozen=True)
class RawReader:
    """What a worker needs to put the same untrained pipeline together."""

    base: str
    fingerprint: str
    lang: str
    recipe: Recipe
    syntax: str | None
    openers: tuple[str, ...]
    settings: str  # the classifier's, as JSON

    @classmethod
    def like(
        cls, nlp: Language, classifier: LinearClassifier, base: str | None, recipe: Recipe, syntax: str | None
    ) -> "RawReader":
        ruled = "discsemi_clauses" in nlp.pipe_names
        base = base or ("none" if ruled else "en")
        named = ("none", "") if base == "none" else (portable(base), fingerprint(base))
        openers = nlp.get_pipe_config("discsemi_clauses")["openers"] if ruled else ()
        structural = classifier.structural
        recipe = replace(recipe, blocks=tuple(structural.blocks), problems=tuple(structural.problem_names))
        return cls(*named, str(nlp.lang), recipe, syntax, tuple(openers), json.dumps(classifier.cfg | {"seen": []}))

    def __call__(self, texts: list[str]) -> Matrices:
        nlp, classifier = _assemble(self, threading.get_ident())
        return read_raw(nlp, classifier, texts)


@lru_cache(maxsize=4)
def _assemble(reader: RawReader, thread: int) -> tuple[Language, LinearClassifier]:
    if reader.fingerprint and fingerprint(reader.base) != reader.fingerprint:
        raise PipelineError(f"A worker has another version of the pipeline {reader.base!r} or of spacy-discsemi.")
    nlp = load_base(reader.base, reader.lang)
    if reader.openers:
        nlp.replace_pipe("discsemi_clauses", "discsemi_clauses", config={"openers": list(reader.openers)})
    classifier = add_classifier(nlp, reader.recipe, syntax=reader.syntax)
    classifier.cfg.update(json.loads(reader.settings))
    return nlp, classifier
