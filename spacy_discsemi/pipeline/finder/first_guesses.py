"""What can be found before there is an example: the parser's links with their extents, and seed words in them."""

from typing import NamedTuple

from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.annotations import Pair, Relation, Side
from ...features import pair_features
from ...features.reading import Reading
from ...layout import outline
from ..classifier import Classifier

# The parser's labels that users' relations tend to lie on. Others, such as lists and relative clauses, seldom do.
TELLING = ("adversative", "causal", "context-circumstance", "contingency", "explanation", "purpose-goal")
SEED_CHANCES = {
    pair_features.OPENS: 0.7,
    pair_features.IN_VERB: 0.6,
    pair_features.IN_HEAD: 0.4,
    pair_features.IN_DEPENDENT: 0.2,
}


class ParserLink(NamedTuple):
    pair: Pair
    telling: bool
    together: bool  # whether both arguments lie in one sentence, or in a lead-in and its list


def whole_links(doc: Doc, parser: Classifier | None, reading: Reading) -> list[ParserLink]:
    """The Doc's pairs with their arguments whole. Without a parser they stay as they are."""
    pairs = ann.get_pairs(doc)
    telling = [True] * len(pairs)
    if parser:
        before, relations = ann.stored(doc)["relations"], parser.label(doc, pairs)
        ann.set_relations(doc, relations)  # extents are read from the Doc's tree
        pairs = [_whole(relation, pair.score) for relation, pair in zip(relations, pairs, strict=True)]
        telling = [relation.label.startswith(TELLING) for relation in relations]
        ann.store(doc, relations=before)
    starts = outline(doc).words_in([unit.offsets[0] for pair in pairs for unit in (pair.arg1, pair.arg2)])[:, 0]
    scopes = reading.scope[starts].reshape(-1, 2)
    return list(map(ParserLink, pairs, telling, (scopes[:, 0] == scopes[:, 1]).tolist()))


def _whole(relation: Relation, score: float) -> Pair:
    first, second = relation.extent1, relation.extent2
    if first.start_char <= second.start_char:
        return Pair(first, second, relation.head, score)
    swapped: dict[Side | None, Side] = {"arg1": "arg2", "arg2": "arg1"}
    return Pair(second, first, swapped.get(relation.head), score)


def by_seeds(doc: Doc, links: list[ParserLink], reading: Reading) -> list[tuple[int, float] | None]:
    """For each link, the index of the label that seed words give it, and a rough probability; or None.

    A seed counts anywhere in a telling link within a sentence, and wherever it opens the dependent, unless that is a
    sentence and the seed opens one of its own clauses.
    """
    if not links:
        return []
    labels, places = pair_features.seed_rule(doc, [link.pair for link in links], reading)
    starts = [ann.dependent_and_head(link.pair)[0].start_char for link in links]
    clauses = {start for start, link in zip(starts, links, strict=True) if link.together}
    guesses: list[tuple[int, float] | None] = []
    for link, start, label, place in zip(links, starts, labels.tolist(), places.tolist(), strict=True):
        opens = place == pair_features.OPENS and (link.together or start not in clauses)
        counts = label >= 0 and (opens or (link.telling and link.together))
        guesses.append((label, SEED_CHANCES[place] * link.pair.score**0.5) if counts else None)
    return guesses
