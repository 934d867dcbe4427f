"""`discsemi_finder`: a user's own relations, found in raw text or given to pairs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example as SpacyExample

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, pair_of
from ...doc.examples import Example, finding_of, is_annotated, marked
from ...doc.findings import DIRECTED, SINGLE, UNDIRECTED, Finding, as_relation, tabulate, unpaired_findings
from ...doc.learned import note_training
from ...doc.proposals import propose_findings
from ...doc.rows import NONE, SEPARATOR
from ...errors import AnnotationError, PipelineError
from ...features.reading import Reading
from ...layout import outline
from ...linear.logistic import Linear, Method
from ...linear.matrices import Matrices
from ...metrics.counts import prf
from ...metrics.findings import match_relations
from ...metrics.scoring import label_scores
from ...progress import Track, untracked
from ..base_reader import BaseReader
from ..span_scores import span_scores
from . import first_guesses
from .arguments import to_arguments
from .arrays import Arrays
from .decision import matched
from .detector import Detector
from .fitting import Fitter
from .labeller import Labeller, Scheme
from .model import Decision, FinderModel, chances_and_doubts
from .report import Validation
from .roles import learnable_roles, with_heads


class Finder(Pipe):
    """Replaces a model's findings of its scheme. Pairs that the user set are labelled, and nothing else is looked for.

    It is used through `fit`, `predict` and `save`. `threshold` is the least score of a finding; None leaves it where
    training put it.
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
        self.method = Method()  # how `fit` fits the labeller
        self.roles: dict[str, list[str]] = {}  # for a label, the names of its dependent and its head, or of its unit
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
                own = self.roles.get(label, ())
                names += reversed(own) if plain != UNDIRECTED and len(own) == len(plain) else plain
        return list(dict.fromkeys(names))

    def require_weights(self) -> None:
        if self.labeller.linear is None and not self.labeller.scheme.seeds:
            raise PipelineError(f"'{self.name}' is not trained. Train it with `discsemi train` or `nlp.initialize`.")

    @property
    def least_score(self) -> float:
        return self.finding.decision.threshold if self.threshold is None else self.threshold

    def fit(
        self,
        examples: Sequence[Example],
        *,
        raw: Matrices | None = None,
        validate: bool = True,
        track: Track = untracked,
    ) -> Validation | None:
        """Learn from the examples. `raw` has the features of unlabelled pairs, for self-training.

        The scores and the threshold are set by cross-validation on a person's examples; a teacher's join after it.
        Without `validate` that is left out, and nothing is returned.
        """

        def fitter_of(part: Sequence[Example]) -> Fitter:
            arrays = Arrays(self.labeller, self.take_note(part), track)
            return Fitter(self.labeller, self.finding, arrays, raw or {}, track)

        own = [example for example in examples if example.weights is None]
        fitter = fitter_of(own)
        validation = Validation(fitter, self.method, *fitter.calibrate(self.method)) if validate else None
        if len(own) < len(examples):  # the teacher's texts take the place of those about which nothing is known
            fitter = fitter_of([example for example in examples if example.whole or example.findings])
        fitter.fit_all(self.method)
        return validation

    def take_note(self, examples: Sequence[Example]) -> list[Example]:
        """Learn the labels, shapes and roles, which features depend on. Returns the examples with consistent heads."""
        self.roles = learnable_roles(examples) | self.roles
        examples = [with_heads(example, self.roles) for example in examples]
        self.labeller.scheme.describe(examples, need_heads=any(len(names) == 2 for names in self.roles.values()))
        return examples

    def predict(self, docs: Iterable[Doc], *, threshold: float | None = None) -> list[list[Finding]]:
        """The findings in Docs that the components ahead have read, in text order. Nothing is written on the Docs."""
        return [list(map(self._named, self._relations(doc, threshold))) for doc in docs]

    def save(self, path: Path) -> None:
        """Write the pipeline that holds it, since it reads the components ahead."""
        self.base.nlp.to_disk(path)

    def lesson(self, text: str) -> Example:
        """The text as a teacher's example: every finding, however unlikely, with the probability that there is one."""
        doc, guesses = self.base.parse(text), []
        if len(outline(doc).tokens):
            guesses = self.finding.find(self.labeller, doc, self.base.read(doc, self.labeller.seeds))
        bare = self.base.nlp.make_doc(text)  # it is kept long, and the parsed Doc holds the encoder's states
        pairs = ann.on_doc((guess.pair for guess in guesses), bare)
        findings = [self._named(self.relation(p, g.label, g.chance)) for p, g in zip(pairs, guesses, strict=True)]
        return Example(bare, findings, weights=[guess.related for guess in guesses])

    def __call__(self, doc: Doc) -> Doc:
        relations = self._relations(doc, None)
        note_training(doc, self.base.nlp.meta)
        has_named_units = any(len(names) == 1 for names in self.roles.values())  # a relation could not hold the name
        propose_findings(doc, self.scheme, self.labels, map(self._named, relations) if has_named_units else relations)
        ann.set_relations(doc, ann.get_relations(doc))  # an empty list says that none was found
        if self.tabulated:
            tabulate(doc, self.scheme, self.role_names)
        return doc

    def _relations(self, doc: Doc, threshold: float | None) -> list[Relation]:
        self.require_weights()
        if len(doc) and ann.stored(doc)["pairs"] is None:
            raise AnnotationError(
                f"'{self.name}' needs the pipeline's pairs, but the Doc has none. "
                "Add 'discsemi_pairs' ahead of it, or set doc._.pairs."
            )
        if not ann.stored(doc)["proposed"]:
            return self._related(doc, ann.get_pairs(doc))
        return (
            [] if ann.stored(doc)["foreign"] else self.find(doc, self.least_score if threshold is None else threshold)
        )

    def _named(self, relation: Relation) -> Finding:
        finding = finding_of(relation, relation.label, self.roles.get(relation.label))
        return replace(finding, scheme=self.scheme, source="model")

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
        covered = arguments[:, 0, 0] >= 0
        covered[covered] = matched(reading, arguments[covered], np.concatenate(candidates))
        return covered.tolist()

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
        names = self.roles.get(label, [])
        sides = (names[0], names[1]) if head and len(names) == 2 else None
        return Relation(
            pair.arg1, pair.arg2, label, self.scheme, round(float(score), 4), head, sides=sides, source="model"
        )

    def gold(self, doc: Doc) -> list[Relation]:
        relations = [*ann.get_relations(doc), *map(as_relation, unpaired_findings(doc))]
        return [relation for relation in relations if relation.scheme == self.scheme]

    def initialize(self, get_examples: Callable[[], Iterable[SpacyExample]], *, nlp: Language | None = None) -> None:
        """Fit everything to the references, which count as annotated whole. There is nothing left to update."""
        examples = []
        for number, reference in enumerate((example.reference for example in get_examples()), 1):
            if is_annotated(reference):
                findings = [finding for finding in marked(reference) if finding.scheme == self.scheme]
                whole = all(finding.label != NONE for finding in findings)
                examples.append(Example(reference, findings, whole, name=str(number), place=f"document {number}"))
        if not any(example.findings for example in examples):
            raise AnnotationError(f"'{self.name}' learns the scheme {self.scheme!r}, but no training document has it.")
        self.fit(examples)

    def score(self, examples: Iterable[SpacyExample], **options: Any) -> dict[str, Any]:
        """F1 of the findings, and the scores for the labels of gold pairs. Keys begin with the scheme's name."""
        examples = list(examples)
        counts, labels, guesses = np.zeros(3, dtype=int), [], []
        for example in examples:
            if not is_annotated(example.reference):
                continue
            gold, found = self.gold(example.reference), self.gold(example.predicted)
            related = [relation for relation in gold if relation.label != NONE]
            counts += sum(index is not None for index in match_relations(related, found)), len(found), len(related)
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
