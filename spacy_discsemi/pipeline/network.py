"""`discsemi_network`: the findings of a trained network. It has its own encoder, so it needs no other component."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from thinc.api import Model

from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation
from ..doc.findings import Finding, as_relation, tabulate
from ..doc.learned import note_training
from ..doc.proposals import has_given_pairs, note_language, propose_findings
from ..doc.rows import NONE
from ..errors import PipelineError
from ..finder import NetworkFinder
from ..metrics.findings import match_relations
from .loading import BUNDLED, SHARED
from .segmenter import declined_language


class NetworkPipe(Pipe):
    """Replaces a model's findings of its scheme.

    `weights` names the file in the package that the bundled pipelines share. A saved pipeline holds its own copy.
    `threshold` is the least score of a finding; None leaves it where calibration put it. `english_only` makes it
    leave other languages alone, where no segmenter sees to that.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        encoder: Model,
        *,
        scheme: str,
        weights: str,
        threshold: float | None,
        english_only: bool,
    ) -> None:
        self.name, self.scheme, self.weights, self.threshold = name, scheme, weights, threshold
        self.meta = nlp.meta
        self.finder = NetworkFinder(encoder)
        self.tabulated = not weights  # whether tables give its findings a column a role
        self.english_only = english_only

    @property
    def labels(self) -> tuple[str, ...]:
        return self.finder.labels

    @property
    def role_names(self) -> list[str]:
        return list(dict.fromkeys(role for roles in self.finder.scheme.labels.values() for role in roles))

    def __call__(self, doc: Doc) -> Doc:
        if self.english_only:
            note_language(doc, declined_language(doc))
        found = [] if ann.stored(doc)["foreign"] else self.find(doc, self.threshold)
        propose_findings(doc, self.scheme, self.labels, self._related(doc, found) if self._finds_pairs else found)
        note_training(doc, self.meta)
        if self._finds_pairs:
            ann.set_relations(doc, ann.get_relations(doc))  # an empty list says that none was found
        if self.tabulated:
            tabulate(doc, self.scheme, self.role_names)
        return doc

    def find(self, doc: Doc, threshold: float | None) -> list[Finding]:
        return [replace(finding, scheme=self.scheme) for finding in self.finder.predict([doc], threshold=threshold)[0]]

    def label(self, doc: Doc, pairs: Sequence[Pair]) -> list[Relation]:
        """A relation for each pair: with the label of the finding that matches it, or else `none`."""
        if not self._finds_pairs:
            raise PipelineError(f"The findings of {self.scheme!r} are no pairs. Find them with `discsemi annotate`.")
        relations = [Relation(pair.arg1, pair.arg2, NONE, self.scheme, source="model") for pair in pairs]
        found = sorted(map(as_relation, self.find(doc, 0.0)), key=lambda relation: -relation.score)
        least = self.finder.calibration.threshold if self.threshold is None else self.threshold
        for relation, number in zip(found, match_relations(relations, found, labels=False), strict=True):
            if number is not None and relation.score >= least:
                relations[number] = replace(relation, arg1=pairs[number].arg1, arg2=pairs[number].arg2)
            elif number is not None:
                relations[number] = replace(relations[number], score=round(1 - relation.score, 4))
        return relations

    def _related(self, doc: Doc, found: Iterable[Finding]) -> list[Relation]:
        """Pairs that the user set are labelled, and nothing else is looked for."""
        if has_given_pairs(doc):
            return [relation for relation in self.label(doc, ann.get_pairs(doc)) if relation.label != NONE]
        return [as_relation(finding) for finding in found]

    @property
    def _finds_pairs(self) -> bool:
        scheme = self.finder.scheme
        return not scheme.optional and all(len(roles) == 2 for roles in scheme.labels.values())

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.finder.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "NetworkPipe":
        self.finder.from_bytes(data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "NetworkPipe":
        is_bundled = Path(path).parent.parent == BUNDLED
        return self.from_bytes((SHARED / self.weights if is_bundled else Path(path, "model")).read_bytes())
