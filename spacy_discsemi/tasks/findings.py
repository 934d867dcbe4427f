"""Scoring what a finder finds in raw text against documents that are annotated whole."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import pair_of
from ..metrics.findings import match
from ..metrics.outcomes import Outcome, score_outcomes
from ..pipeline.finder.component import Finder
from ..progress import Track


def score_findings(nlp: Language, references: Sequence[Doc], finder: Finder, track: Track) -> dict[str, Any]:
    """The references hold the relations of the finder's scheme alone."""
    gold, found, covered = [], [], []
    for number, reference in enumerate(track(references, "Searching")):
        doc, name = nlp(reference.text), str(ann.doc_id(reference) or f"document {number + 1}")
        truths = ann.get_relations(reference)
        findings = sorted(finder.gold(doc), key=lambda relation: -relation.score)
        matches = match(truths, findings)
        hits = set(matches)
        gold += [Outcome(relation, name, number, i in hits) for i, relation in enumerate(truths)]
        found += [Outcome(relation, name, number, i is not None) for relation, i in zip(findings, matches, strict=True)]
        covered += finder.covers(doc, ann.on_doc((pair_of(r) for r in truths), doc))
    return score_outcomes(gold, found, len(references)) | {"uncovered": covered.count(False) / max(len(covered), 1)}
