"""Names for the two sides of a relation, such as cause and effect."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .annotations import Relation, Side

# The names of the satellite and the nucleus.
RST_ROLES = {
    "adversative-antithesis": ("antithesis", "thesis"),
    "adversative-concession": ("concession", "claim"),
    "attribution-negative": ("source", "content"),
    "attribution-positive": ("source", "content"),
    "causal-cause": ("cause", "effect"),
    "causal-result": ("effect", "cause"),
    "context-background": ("background", "situation"),
    "context-circumstance": ("circumstance", "situation"),
    "contingency-condition": ("condition", "consequence"),
    "elaboration-additional": ("detail", "subject"),
    "elaboration-attribute": ("detail", "subject"),
    "evaluation-comment": ("comment", "subject"),
    "explanation-evidence": ("evidence", "claim"),
    "explanation-justify": ("justification", "claim"),
    "explanation-motivation": ("motivation", "action"),
    "mode-manner": ("manner", "action"),
    "mode-means": ("means", "action"),
    "organization-heading": ("heading", "content"),
    "organization-preparation": ("preparation", "content"),
    "purpose-attribute": ("goal", "subject"),
    "purpose-goal": ("goal", "action"),
    "restatement-partial": ("restatement", "statement"),
    "topic-question": ("question", "answer"),
    "topic-solutionhood": ("problem", "solution"),
}


def role_sides(relation: "Relation") -> dict[str, "Side"]:
    """Which argument plays each role, in text order; empty where the label has no roles or nothing tells."""
    if relation.sides:
        return _by_side(relation.sides, relation.head or "arg1")
    if relation.scheme == "rst":
        return _rst_sides(relation)
    return {}


def _by_side(names: tuple[str, str], head: "Side") -> dict[str, "Side"]:
    """`names` are those of the other side and of `head`."""
    first, second = names if head == "arg2" else reversed(names)
    return {first: "arg1", second: "arg2"}


def _rst_sides(relation: "Relation") -> dict[str, "Side"]:
    names = RST_ROLES.get(relation.label)
    nucleus = relation.nuclearity or relation.head
    if names is None or nucleus is None or nucleus == "both":
        return {}
    return _by_side(names, nucleus)
