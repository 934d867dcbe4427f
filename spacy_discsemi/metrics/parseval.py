"""Parseval for RST trees: the original, micro-averaged variant of Morey, Muller and Asher (2017)."""

from collections.abc import Callable, Iterable, Iterator

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..doc.trees import UNLINKED, Tree, discourse_tree, tree_relations
from .scoring import Scores, coarse

Bracket = tuple[int, int, str, str]  # characters from and to, nuclearity, coarse class

_COMPARED = {"span": (0, 1), "nuclearity": (0, 1, 2), "relation": (0, 1, 3), "full": (0, 1, 2, 3)}


def brackets(tree: Tree | None, class_of: Callable[[str], str] = coarse) -> Iterator[Bracket]:
    """The inner nodes, the root included, once multinuclear relations are made binary by branching to the right."""
    for node in tree.walk() if tree else ():
        if node.relation and node.relation != UNLINKED:
            nuclearity = node.nuclearity[:2]
            for child in node.children[:-1]:
                yield child.start_char, node.end_char, nuclearity, class_of(node.relation).lower()


def parseval(documents: Iterable[tuple[Doc, Doc]], brackets: Callable[..., Iterable[Bracket]] = brackets) -> Scores:
    """F1 over (found, gold) Docs of the same text. Gold without nuclearity is skipped; with no gold, each is None."""
    scores, seen = {name: PRFScore() for name in _COMPARED}, False
    for found, gold in documents:
        if any(relation.nuclearity for relation in tree_relations(gold)) and (tree := discourse_tree(gold)):
            sides, seen = [list(brackets(discourse_tree(found))), list(brackets(tree))], True
            for name, parts in _COMPARED.items():
                scores[name].score_set(*({tuple(bracket[i] for i in parts) for bracket in side} for side in sides))
    return {name: score.fscore if seen else None for name, score in scores.items()}
