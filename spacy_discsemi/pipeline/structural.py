"""`discsemi_structural`: a pair's sparse features x, block by block, and the structural features θx."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..doc import annotations as ann
from ..doc.annotations import Pair
from ..errors import PipelineError
from ..features import Block, View, pair_features
from ..features.seeds import Seeds
from ..layout import outline
from ..linear.matrices import Matrices, Weights, hashed, stack
from ..linear.theta import AuxiliaryTask, learn_theta, project
from ..plugins import Problem, required
from .base_reader import BaseReader
from .classifier import Classifier
from .guest import Guest
from .running import run_before

PLAIN_BLOCKS = ("words", "either", "edges", "position")  # those that need only tokens


class Syntax(Guest):
    """Any spaCy pipeline, as a source of lemmas and parses."""

    @property
    def nlp(self) -> Language:
        if self._nlp is None:
            try:
                self._nlp = spacy.load(self.source, exclude=["ner"])
            except OSError:
                raise PipelineError(
                    f"There is no spaCy pipeline {self.source!r} to supply lemmas and parses. "
                    "Install it with `python -m spacy download`, or give its folder."
                ) from None
        return self._nlp

    def forget(self) -> None:
        """Drop the pipeline, whose vocabulary holds the words that it has read. It is loaded again when needed."""
        self._nlp = None


class Structural(Pipe):
    """Holds θ, which is frozen after `initialize`. It writes nothing on a Doc: a finder asks it for features."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        blocks: Sequence[str],
        problems: Sequence[str],
        size: int,
        scaled: bool,
        syntax: str | None,
    ) -> None:
        self.name, self.problem_names, self.size, self.scaled = name, problems, size, scaled
        self.blocks: dict[str, Block] = required(nlp.meta, name, "discsemi_feature_blocks", blocks)
        self.syntax = Syntax(name, syntax) if syntax else None
        self.theta: Weights = {}

    @classmethod
    def plain(cls, nlp: Language, name: str) -> "Structural":
        """What a finder has that names no such component: no θ."""
        return cls(nlp, name, blocks=PLAIN_BLOCKS, problems=[], size=0, scaled=True, syntax=None)

    @property
    def problems(self) -> dict[str, Problem]:
        return required({}, self.name, "discsemi_auxiliary_problems", self.problem_names)

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def features(self, doc: Doc, pairs: Sequence[Pair]) -> Matrices:
        """A row for each pair: a sparse matrix for each block and, once there is a θ, the array "theta"."""
        return self.extended(self.extract(self.views(doc, pairs)))

    def views(self, doc: Doc, pairs: Sequence[Pair]) -> list[View]:
        needs = {need: name for name, block in self.blocks.items() for need in block.needs}
        parsed = None if not needs else self.syntax.nlp(doc.text) if self.syntax else doc
        for need, name in needs.items():
            if parsed and not parsed.has_annotation(need):
                raise PipelineError(
                    f"The feature block {name!r} of '{self.name}' needs the annotation {need}, which the pipeline "
                    "does not supply. Set `syntax` to a pipeline with lemmas and parses, such as en_core_web_sm."
                )
        return pair_features.views(doc, pairs, parsed)

    def extract(self, views: Sequence[View], *, answers: bool = False) -> Matrices:
        """x and, if asked, the answers that `learn` needs and that no other matrix holds."""
        extractors = {name: block.extract for name, block in self.blocks.items()}
        if answers:
            extractors |= {f"?{name}": p.answers for name, p in self.problems.items() if callable(p.answers)}
        return {name: hashed(dict(extract(view)) for view in views) for name, extract in extractors.items()}

    def extended(self, matrices: Matrices) -> Matrices:
        """The matrices with θx, and without the answers."""
        return {name: X for name, X in matrices.items() if name[0] != "?"} | project(self.theta, matrices)

    def learn(self, raw: Matrices) -> None:
        """Learn θ from raw pairs' blocks and answers."""
        tasks = []
        for name, problem in self.problems.items():
            key = problem.answers if isinstance(problem.answers, str) else f"?{name}"
            if key not in raw:
                lacking = (
                    "a trained discsemi_classifier ahead of it"
                    if key in pair_features.ENCODED
                    else f"the block {key!r}"
                )
                raise PipelineError(f"For the auxiliary problem {name!r}, '{self.name}' needs {lacking}.")
            tasks.append(AuxiliaryTask(raw[key], problem.masks, problem.sampled))
        self.theta = learn_theta({name: raw[name] for name in self.blocks}, tasks, self.size, scaled=self.scaled)

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Any = None, raw: Any = None) -> None:
        """Learn θ from the corpus `raw`, or else from the training texts. The components ahead find their pairs."""
        if nlp is None:
            raise PipelineError(f"'{self.name}' needs its pipeline to find pairs. Pass it to `initialize` as `nlp`.")
        ahead = [pipe for _, pipe in nlp.components[: nlp.component_names.index(self.name)]]
        wanted = any(problem.answers in pair_features.ENCODED for problem in self.problems.values())
        parser = next((pipe.name for pipe in ahead if isinstance(pipe, Classifier) and wanted), None)
        base = BaseReader(nlp, self.name, parser, None)
        parts = []
        for example in raw(nlp) if raw else get_examples():
            doc = run_before(nlp, self.name, example.predicted.copy())
            if (pairs := ann.get_pairs(doc)) and len(outline(doc).tokens):
                blocks = self.extract(self.views(doc, pairs), answers=True)
                parts.append(blocks | base.encoded(doc, pairs, base.read(doc, Seeds({}), tree=False)))
        if parts:
            self.learn(stack(parts))
        if not self.theta:
            raise PipelineError(
                f"'{self.name}' found too few pairs to learn from. Put 'discsemi_pairs' ahead of it, and give it some "
                f"thousands of words as the corpus [initialize.components.{self.name}.raw]."
            )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({"theta": self.theta, "syntax": self.syntax and self.syntax.to_bytes()})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Structural":
        saved = srsly.msgpack_loads(data)
        self.theta = saved["theta"]
        if self.syntax:
            self.syntax.from_bytes(saved["syntax"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        srsly.write_msgpack(Path(path, "theta"), self.theta)
        if self.syntax:
            self.syntax.to_disk(Path(path, "syntax"))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Structural":
        self.theta = srsly.read_msgpack(Path(path, "theta"))
        if self.syntax:
            self.syntax.from_disk(Path(path, "syntax"))
        return self
