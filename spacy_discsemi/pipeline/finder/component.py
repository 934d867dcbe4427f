"""`discsemi_finder`: a user's own relations, found in raw text or given to pairs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, pair_of
from ...doc.findings import DIRECTED, SINGLE, UNDIRECTED, tabulate
from ...doc.proposals import propose_findings
from ...doc.rows import NONE, SEPARATOR, labels_by_pair
from ...errors import AnnotationError, PipelineError
from ...features.reading import Reading
from ...layout import outline
from ...linear.logistic import Linear, Method
from ...metrics.counts import prf
from ...metrics.findings import match
from ...metrics.scoring import label_scores
from ..base_reader import BaseReader
from ..span_scores import span_scores
from . import first_guesses
from .arguments import to_arguments
from .decision import matched
from .detector import Detector
from .fitting import fit_finder
from .labeller import Labeller, Scheme
from .model import Decision, FinderModel, chances_and_doubts
from .training_set import Case, TrainingSet


class Finder(Pipe):
    """Replaces a model's findings of its scheme. Pairs that the user set are labelled, and nothing else is looked for.

    `threshold` is the least score of a finding; None leaves it where training put it.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        scheme: str,
        threshold: float | None = None,
        parser: str | None,
        syntax: str | None = None,
        structural: str | None,
    ) -> None:
        self.name, self.scheme, self.threshold = name, scheme, threshold
        self.base = BaseReader(nlp, name, parser, syntax)
        self.labeller = Labeller(self.base, structural)
        self.finding = FinderModel({}, Decision())
        self.roles: dict[str, list[str]] = {}  # for a label, the names of its dependent and its head
        self.seen: list[str] = []  # the ids of the examples
        self.tabulated = False  # whether tables give its findings a column a role

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.labeller.scheme.labels or self.labeller.scheme.seeds)

    @property
    def role_names(self) -> list[str]:
        """Those that its findings can have, heads first."""
        scheme = self.labeller.scheme
        names: list[str] = []
        for shape, labels in (scheme.shapes or {"pair": list(self.labels)}).items():
            plain = SINGLE if shape == "unit" else DIRECTED if scheme.directed else UNDIRECTED
            for label in (label for label in labels if label != NONE):
                names += reversed(self.roles[label]) if plain == DIRECTED and label in self.roles else plain
        return list(dict.fromkeys(names))

    def require_weights(self) -> None:
        if self.labeller.linear is None and not self.labeller.scheme.seeds:
            raise PipelineError(f"'{self.name}' is not trained. Train it with `discsemi train` or `nlp.initialize`.")

    def __call__(self, doc: Doc) -> Doc:
        self.require_weights()
        if len(doc) and ann.stored(doc)["pairs"] is None:
            raise AnnotationError(
                f"'{self.name}' needs the pipeline's pairs, but the Doc has none. "
                "Add 'discsemi_pairs' ahead of it, or set doc._.pairs."
            )
        if ann.stored(doc)["proposed"]:
            threshold = self.finding.decision.threshold if self.threshold is None else self.threshold
            found = [] if ann.stored(doc)["foreign"] else self.find(doc, threshold)
        else:
            found = self._related(doc, ann.get_pairs(doc))
        propose_findings(doc, self.scheme, self.labels, found)
        ann.set_relations(doc, ann.get_relations(doc))  # an empty list says that none was found
        if self.tabulated:
            tabulate(doc, self.scheme, self.role_names)
        return doc

    def find(self, doc: Doc, threshold: float) -> list[Relation]:
        """The findings with at least that score, in a Doc that the base has parsed."""
        if not len(outline(doc).tokens):
            return []
        reading = self.base.read(doc, self.labeller.seeds)
        if self.labeller.linear is None:
            links = first_guesses.whole_links(doc, self.base.parser, reading)
            guesses = zip(links, first_guesses.by_seeds(doc, links, reading), strict=True)
            scored = [(link.pair, self.labels[guess[0]], guess[1]) for link, guess in guesses if guess]
        else:
            found = self.finding.find(self.labeller, doc, reading, threshold)
            scores = self.finding.decision.scores(*chances_and_doubts(found)).tolist()
            scored = [(guess.pair, guess.label, score) for guess, score in zip(found, scores, strict=True)]
        relations = [self.relation(*finding) for finding in scored if finding[2] >= threshold]
        return sorted(relations, key=lambda r: (r.arg1.offsets, r.arg2.offsets, r.label))

    def covers(self, doc: Doc, pairs: Sequence[Pair]) -> list[bool]:
        """For each pair in a parsed Doc, whether some candidate matches it."""
        if not pairs or not len(outline(doc).tokens):
            return [False] * len(pairs)
        reading = self.base.read(doc, self.labeller.seeds)
        proposed = [
            detector.proposer.propose(reading, reading.lettered) for detector in self.finding.detectors.values()
        ]
        candidates = [proposal.arguments for proposal in proposed] or [to_arguments(self.links(doc, reading), reading)]
        arguments = to_arguments(pairs, reading)
        return ((arguments[:, 0, 0] >= 0) & matched(reading, arguments, np.concatenate(candidates))).tolist()

    def links(self, doc: Doc, reading: Reading) -> list[Pair]:
        """The candidates of a finder that has no detector."""
        return [link.pair for link in first_guesses.whole_links(doc, self.base.parser, reading)]

    def label(self, doc: Doc, pairs: Sequence[Pair]) -> list[Relation]:
        """A relation for each pair, be it `none`. Several labels are joined by semicolons."""
        chosen = zip(pairs, self._choose(doc, pairs), strict=True)
        return [
            self.relation(pair, SEPARATOR.join(labels), pair.score * min(labels.values())) for pair, labels in chosen
        ]

    def _related(self, doc: Doc, pairs: Sequence[Pair]) -> list[Relation]:
        """A relation for each label of each pair, but none for `none`."""
        return [
            self.relation(pair, label, pair.score * chance)
            for pair, labels in zip(pairs, self._choose(doc, pairs), strict=True)
            for label, chance in labels.items()
            if label != NONE
        ]

    def _choose(self, doc: Doc, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        self.require_weights()
        if self.labeller.linear is not None:
            return self.labeller.choose(doc, pairs)
        guesses: Sequence[tuple[int, float] | None] = [None] * len(pairs)
        if len(outline(doc).tokens):
            links = [first_guesses.ParserLink(pair, telling=True, together=True) for pair in pairs]
            guesses = first_guesses.by_seeds(doc, links, self.base.read(doc, self.labeller.seeds, tree=False))
        return [{self.labels[guess[0]]: guess[1]} if guess else {NONE: 0.5} for guess in guesses]

    def relation(self, pair: Pair, label: str, score: float) -> Relation:
        head = pair.head if self.labeller.scheme.directed else None
        names = self.roles.get(label) if head else None
        sides = (names[0], names[1]) if names else None
        return Relation(
            pair.arg1, pair.arg2, label, self.scheme, round(float(score), 4), head, sides=sides, source="model"
        )

    def gold(self, doc: Doc) -> list[Relation]:
        return [relation for relation in ann.get_relations(doc) if relation.scheme == self.scheme]

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        """Fit everything to the references, which count as annotated whole. There is nothing left to update."""
        fit_finder(self.labeller, self.finding, TrainingSet(self.labeller, self.cases(get_examples())), Method())

    def cases(self, examples: Iterable[Example]) -> list[Case]:
        cases = []
        for number, example in enumerate(examples):
            if ann.stored(example.reference)["relations"] is None:
                continue
            labels = labels_by_pair(self.gold(example.reference))
            doc, names = self.prepare(example), list(labels.values())
            cases.append(Case(doc, str(number), ann.on_doc(labels, doc), names, whole=(NONE,) not in names))
        if not any(case.pairs for case in cases):
            raise AnnotationError(f"'{self.name}' learns the scheme {self.scheme!r}, but no training document has it.")
        return cases

    def prepare(self, example: Example) -> Doc:
        return self.base.parse(example.predicted.text)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """F1 of the findings, and the scores for the labels of gold pairs. Keys begin with the scheme's name."""
        examples = list(examples)
        counts, labels, guesses = np.zeros(3, dtype=int), [], []
        for example in examples:
            if ann.stored(example.reference)["relations"] is None:
                continue
            gold, found = self.gold(example.reference), self.gold(example.predicted)
            related = [relation for relation in gold if relation.label != NONE]
            counts += sum(index is not None for index in match(related, found)), len(found), len(related)
            pairs = ann.on_doc((pair_of(r) for r in gold), example.predicted)
            labels += [relation.label for relation in gold]
            guesses += [relation.label for relation in self.label(example.predicted, pairs)]
        scores = prf(*counts.tolist()) if labels else dict.fromkeys("prf")
        named = {f"{self.scheme}_{key}": value for key, value in (scores | label_scores(labels, guesses)).items()}
        return named | span_scores(named, self.scheme, examples, default=True)

    def get_state(self) -> tuple[dict[str, Any], bytes]:
        """The settings as plain data, and the weights."""
        settings = (
            asdict(self.labeller.scheme) | asdict(self.finding.decision) | {"roles": self.roles, "seen": self.seen}
        )
        weights = {"labeller": self.labeller.linear, "detectors": self.finding.detectors}
        return settings, srsly.msgpack_dumps(_plain(weights))

    def set_state(self, settings: dict[str, Any], data: bytes) -> None:
        weights = srsly.msgpack_loads(data)
        self.labeller.scheme = Scheme(**{name: settings[name] for name in asdict(Scheme())})
        self.labeller.linear = weights["labeller"] and Linear(*weights["labeller"])
        decision = Decision(**{name: settings[name] for name in asdict(Decision())})
        detectors = {shape: Detector.from_lists(lists) for shape, lists in weights["detectors"].items()}
        self.finding, self.roles, self.seen = FinderModel(detectors, decision), settings["roles"], settings["seen"]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        settings, weights = self.get_state()
        return srsly.msgpack_dumps({"cfg": srsly.json_dumps(settings), "model": weights})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Finder":
        saved = srsly.msgpack_loads(data)
        self.set_state(srsly.json_loads(saved["cfg"]), saved["model"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        settings, weights = self.get_state()
        Path(path).mkdir(exist_ok=True)
        srsly.write_json(Path(path, "cfg"), settings)
        Path(path, "model").write_bytes(weights)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Finder":
        self.set_state(srsly.read_json(Path(path, "cfg")), Path(path, "model").read_bytes())
        return self


def _plain(value: Any) -> Any:
    """Named tuples as lists, which msgpack can write."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
