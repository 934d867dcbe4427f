"""Narrowing a Doc to the findings and relations that a user has asked for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Relation
from ..doc.extents import extents, keep_extents
from ..doc.findings import Finding, fields_of, tabulate, unpaired_findings
from ..doc.roles import TREE_SCHEMES
from ..errors import PipelineError
from .losses import left_out


@dataclass(frozen=True)
class Selection:
    only: str | None = None  # a scheme
    labels: tuple[str, ...] = ()  # in lower case
    min_score: float = 0.0

    @property
    def is_partial(self) -> bool:
        """Whether it leaves out a part of a scheme."""
        return bool(self.labels or self.min_score)

    def admits(self, item: Finding | Relation) -> bool:
        has_label = not self.labels or item.label.lower() in self.labels
        return self.only in (None, item.scheme) and has_label and item.score >= self.min_score

    def narrow(self, doc: Doc) -> Doc:
        """Remove the rest from the Doc. The links that stay keep the extents that the whole tree gave them."""
        if self == Selection():
            return doc
        relations, findings = ann.get_relations(doc), unpaired_findings(doc)
        items: list[Finding | Relation] = [*relations, *findings]
        others = [item for item in items if item.source == "person" and self.only not in (None, item.scheme)]
        left_out("a person's findings and relations of other schemes", len(others))
        kept = list(filter(self.admits, relations))
        if len(kept) < len(relations):
            keep_extents(doc, {relation: extents(relation) for relation in kept})
            ann.set_relations(doc, kept)
            ann.store(doc, nesting=None, pairs=None)
        if findings:
            ann.store(doc, findings=[fields_of(finding) for finding in findings if self.admits(finding)])
        if self.only:
            columns = ann.stored(doc)["columns"] or {}
            ann.store(doc, columns={scheme: roles for scheme, roles in columns.items() if scheme == self.only})
        if self.only and self.only not in TREE_SCHEMES:
            tabulate(doc, self.only)
        return doc

    def check(self, labels: Mapping[str, Collection[str]], holder: str) -> None:
        """Refuse a name that is not among these schemes and their labels, lest a slip give an empty result."""
        if self.only and self.only not in labels:
            raise PipelineError(f"{holder} has no scheme {self.only!r}. It has {', '.join(labels) or 'none'}.")
        known = sorted({label.lower() for scheme in labels if self.only in (None, scheme) for label in labels[scheme]})
        if unknown := [label for label in self.labels if label not in known]:
            raise PipelineError(f"{holder} has no label {unknown[0]!r}. It has {', '.join(known) or 'none'}.")


def narrowed(docs: Iterable[Doc], selection: Selection) -> Iterator[Doc]:
    """The documents, narrowed. A name that none of them has is refused at the end."""
    labels: dict[str, set[str]] = {}
    for doc in docs:
        stored = ann.stored(doc)
        for scheme in stored["columns"] or ():
            labels.setdefault(scheme, set())
        for record in (*(stored["relations"] or ()), *(stored["findings"] or ())):
            labels.setdefault(record["scheme"], set()).add(record["label"])
        yield selection.narrow(doc)
    selection.check(labels, "The input")
