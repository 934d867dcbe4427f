"""The page's own finder: the one that `train` would choose for the finished passages, fitted quickly."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc

from ..doc.examples import Example
from ..doc.findings import Finding
from ..finder import NetworkFinder
from ..pipeline.finder.component import Finder
from ..pipeline.finder.roles import are_learnable
from ..training.assembly import Recipe, add_finder, load_base
from ..training.network import fit_quickly
from ..training.starts import named_start, network_of
from .scheme import Scheme, names_of

Hints = Mapping[str, Sequence[str]]  # words by label


@dataclass(frozen=True)
class Student:
    finder: Finder | NetworkFinder
    threshold: float
    learned: int = 0  # how many findings it was trained on
    held_out: Mapping[Doc, list[Finding]] = field(default_factory=dict)  # what it found in examples that it never saw

    def find(self, doc: Doc, least: float) -> list[Finding]:
        return self.finder.predict([doc], threshold=min(least, self.threshold))[0]


class School:
    """Makes students. If `base` names a network, that is the `first` of them, and all others start from it."""

    def __init__(self, base: str | None, lang: str | None) -> None:
        self.base, self.lang, self.start = base, lang, named_start(base)
        self.linear = add_finder(load_base(None if self.start else base, lang), Recipe())  # its base reads all texts
        self.first, self.scheme = None, Scheme()
        if self.start:
            network = network_of(self.start.pipeline(self.start.scheme, lang)).finder
            self.first = Student(network, network.calibration.threshold)
            roles = {label: names_of(names) for label, names in network.scheme.labels.items()}
            self.scheme = Scheme.of_model(self.start.scheme, roles)

    def teach(self, examples: Sequence[Example], scheme: Scheme, seeds: Hints) -> Student:
        learned = sum(len(example.findings) for example in examples)
        if self.start or not are_learnable(examples):
            network = fit_quickly(self._as_first_knows(examples, scheme), self.base, self.lang)
            return Student(network, network.calibration.threshold, learned)
        used = {finding.label for example in examples for finding in example.findings}
        self.linear.roles, self.linear.labeller.scheme.seeds = {}, hints_in_use(seeds, used)
        validation = self.linear.fit(examples)
        kept = copy(self.linear)
        kept.labeller = copy(kept.labeller)
        kept.from_bytes(self.linear.to_bytes())
        return Student(kept, kept.least_score, learned, validation.found() if validation else {})

    def _as_first_knows(self, examples: Sequence[Example], scheme: Scheme) -> list[Example]:
        """A label that the user has renamed keeps what the network knew of it."""
        former = {scheme.present_name(label): label for label in self.scheme.labels}
        return [
            replace(example, findings=[replace(f, label=former.get(f.label, f.label)) for f in example.findings])
            for example in examples
        ]


def hints_in_use(hints: Hints, labels: Collection[str]) -> dict[str, list[str]]:
    return {label: list(words) for label, words in hints.items() if label in labels}
