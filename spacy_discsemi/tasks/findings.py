"""Scoring what a pipeline finds in raw text against documents that are annotated whole."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.examples import as_pair, finding_of, marked, names_of
from ..doc.findings import UNDIRECTED, Finding, as_relation
from ..doc.spelling import role_spelling, with_roles_respelt
from ..metrics.findings import match, match_relations
from ..metrics.outcomes import Compared, outcomes, score_outcomes, score_parts
from ..pipeline.finder.component import Finder
from ..progress import Track


def score_findings(
    nlp: Language, gold: Sequence[tuple[Doc, list[Finding]]], scheme: str, finder: Finder | None, track: Track
) -> dict[str, Any]:
    """The scores of the scheme's findings: of their "heads", of "complete" findings, and of each of the "roles".

    The outer figures are those of the heads, unless the gold ones are all relations, which need both arguments.
    A `finder` adds the share of those that its candidates do not cover.
    """
    are_relations = all(len(finding.roles) <= 2 for _, truths in gold for finding in truths)
    texts, covered = [], []
    for number, (reference, truths) in enumerate(track(gold, "Searching"), 1):
        doc, name = nlp(reference.text), str(ann.doc_id(reference) or f"document {number}")
        found = sorted((f for f in marked(doc) if f.scheme == scheme), key=lambda finding: -finding.score)
        texts.append(Compared(name, truths, found))
        if finder and are_relations:
            covered += finder.covers(doc, ann.on_doc(map(as_pair, truths), doc))
    texts = _with_one_spelling(texts)
    alike = _with_same_names(texts) if are_relations else texts
    return score_outcomes(*outcomes(texts, _match_as_relations if are_relations else match), len(texts)) | {
        "matched_by": "arguments" if are_relations else "head",
        "uncovered": covered.count(False) / max(len(covered), 1) if finder and are_relations else None,
        **score_parts(alike),
    }


def _match_as_relations(gold: list[Finding], found: list[Finding]) -> list[int | None]:
    return match_relations(list(map(as_relation, gold)), list(map(as_relation, found)))


def _with_one_spelling(texts: list[Compared]) -> list[Compared]:
    """Roles that differ in case alone are one, as the model spells it."""
    spelling = role_spelling(finding for text in texts for finding in text.gold)
    spelling |= role_spelling(finding for text in texts for finding in text.found)
    respelt = partial(with_roles_respelt, spelling=spelling)
    return [Compared(name, list(map(respelt, gold)), list(map(respelt, found))) for name, gold, found, *_ in texts]


def _with_same_names(texts: list[Compared]) -> list[Compared]:
    """Where some relations have no names for their sides, or no head, all are compared without."""
    findings = [finding for text in texts for finding in text.gold + text.found]
    if all(map(names_of, findings)):
        return texts
    directed = all(tuple(finding.roles) != UNDIRECTED for finding in findings)

    def plain(finding: Finding) -> Finding:
        pair = as_pair(finding)
        return finding_of(pair if directed else replace(pair, head=None), finding.label)

    return [Compared(name, list(map(plain, gold)), list(map(plain, found))) for name, gold, found, *_ in texts]
