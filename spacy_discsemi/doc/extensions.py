"""The attributes under `doc._`. Every spaCy program imports this module, so the tree and the extents come late."""

from typing import TYPE_CHECKING

from spacy.tokens import Doc, Span

from . import annotations as ann
from .annotations import Relation, Unit
from .edits import edit_findings, edit_relations
from .findings import get_findings

if TYPE_CHECKING:
    from .trees import Tree


def _discourse_tree(doc: Doc) -> "Tree | None":
    from .trees import discourse_tree

    return discourse_tree(doc)


def _extents(doc: Doc, relation: Relation) -> tuple[Unit, Unit]:
    from .extents import extents

    return extents(relation)


def _context(doc: Doc, units: list[Unit]) -> Span:
    from .context import context

    return context(doc, units)


def _section(doc: Doc, offset: int) -> str | None:
    from .context import section

    return section(doc, offset)


Doc.set_extension("edus", getter=ann.get_edus, setter=ann.set_edus, force=True)
Doc.set_extension("pairs", getter=ann.get_pairs, setter=ann.set_pairs, force=True)
Doc.set_extension("relations", getter=ann.get_relations, setter=edit_relations, force=True)
Doc.set_extension("findings", getter=get_findings, setter=edit_findings, force=True)
Doc.set_extension("connectives", getter=ann.get_connectives, setter=ann.set_connectives, force=True)
Doc.set_extension("coherence", getter=ann.get_coherence, force=True)
Doc.set_extension("coherence_log_probability", getter=ann.get_coherence_log_probability, force=True)
Doc.set_extension("sentence_coherence", getter=ann.get_sentence_coherence, force=True)
Doc.set_extension("discourse_tree", getter=_discourse_tree, force=True)
# A relation or finding asks its Doc for these, since they depend on the whole tree or text.
Doc.set_extension("discsemi_extents", method=_extents, force=True)
Doc.set_extension("discsemi_context", method=_context, force=True)
Doc.set_extension("discsemi_section", method=_section, force=True)
