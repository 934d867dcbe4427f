"""The features of raw text's pairs, from which θ is learned. Workers read them shard by shard."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Pair, Unit
from ..errors import PipelineError
from ..linear.matrices import Matrices, count, stack
from ..pipeline.finder.component import Finder
from ..pipeline.finder.labeller import Scheme
from ..pipeline.loading import fingerprint, portable
from ..progress import Track
from ..workers import Workers, in_shards
from .assembly import Recipe, add_finder, load_base


def raw_pair_features(finder: Finder, texts: Iterable[str]) -> Matrices:
    """The features and auxiliary answers of the base's pairs, or its units, in these texts; empty if there are none."""
    labeller = finder.labeller

    def pairs_of(doc: Doc) -> list[Pair]:
        units = [Unit(doc, (edu,)) for edu in ann.edu_offsets(doc)]
        offered = {"pair": ann.get_pairs(doc), "unit": [Pair(unit, unit) for unit in units]}
        return [pair for shape in labeller.scheme.shapes for *_, pair in labeller.oriented(offered[shape])]

    matrices = labeller.read(((doc, pairs_of(doc), None) for doc in map(finder.base.parse, texts)), answers=True)
    return matrices if count(matrices) else {}


@dataclass(frozen=True)
class RawReader:
    """What a worker needs to put the same untrained pipeline together."""

    base: str
    fingerprint: str
    lang: str | None
    recipe: Recipe
    syntax: str | None
    openers: tuple[str, ...]
    scheme: str  # what the examples are like, as JSON

    @classmethod
    def like(cls, finder: Finder, base: str, lang: str | None, recipe: Recipe, syntax: str | None) -> "RawReader":
        """The finder must have taken note of its examples."""
        nlp = finder.base.nlp
        ruled = "discsemi_clauses" in nlp.pipe_names
        named = ("none", "") if base == "none" else (portable(base), fingerprint(base))
        openers = nlp.get_pipe_config("discsemi_clauses")["openers"] if ruled else ()
        structural = finder.labeller.structural
        recipe = replace(recipe, blocks=tuple(structural.blocks), problems=tuple(structural.problem_names))
        return cls(*named, lang, recipe, syntax, tuple(openers), json.dumps(asdict(finder.labeller.scheme)))

    def __call__(self, texts: list[str]) -> Matrices:
        return raw_pair_features(_assemble(self, threading.get_ident()), texts)


def learn_theta(finder: Finder, reader: RawReader, texts: Sequence[str], workers: Workers, track: Track) -> Matrices:
    """Give the finder its θ. Returns the features of the raw pairs, with θx. Only other processes need the `reader`."""
    is_local = workers.jobs == 1 and not workers.scheduler
    shards = track(list(in_shards(texts, len)), "Reading raw text")
    read: Callable[[list[str]], Matrices] = partial(raw_pair_features, finder) if is_local else reader
    parts = [part for _, part in workers.map(read, shards) if part]
    if not parts:
        return {}
    finder.labeller.structural.learn(pool := stack(parts))
    return finder.labeller.structural.extended(pool)


@lru_cache(maxsize=4)
def _assemble(reader: RawReader, thread: int) -> Finder:
    if reader.fingerprint and fingerprint(reader.base) != reader.fingerprint:
        raise PipelineError(f"A worker has another version of the pipeline {reader.base!r} or of spacy-discsemi.")
    nlp = load_base(reader.base, reader.lang)
    if reader.openers:
        nlp.replace_pipe("discsemi_clauses", "discsemi_clauses", config={"openers": list(reader.openers)})
    finder = add_finder(nlp, reader.recipe, syntax=reader.syntax)
    finder.labeller.scheme = Scheme(**json.loads(reader.scheme))
    return finder
