"""The package's own feature blocks and auxiliary problems, as a plugin."""

from ..plugins import Problem, hookimpl
from .edges import connectives, edges, openings
from .phrases import border, rules
from .position import position
from .view import Block
from .word_pairs import word_pairs
from .words import either, words


@hookimpl
def discsemi_feature_blocks() -> dict[str, Block]:
    return {
        "words": Block(words),
        "either": Block(either),
        "edges": Block(edges),
        "position": Block(position),
        "word_pairs": Block(word_pairs, needs=("LEMMA",)),
        "rules": Block(rules, needs=("POS", "DEP")),
        "border": Block(border, needs=("POS", "DEP")),
    }


@hookimpl
def discsemi_auxiliary_problems() -> dict[str, Problem]:
    with_openers = ("edges", "either", "word_pairs", "rules", "border")
    return {
        "word_pairs": Problem("word_pairs", masks=("word_pairs",), sampled=True, default=False),
        "parser_labels": Problem("labels", default=False),
        "parser_units": Problem("pair", default=False),
        "openings": Problem(openings, masks=with_openers, default=False),
        "connectives": Problem(connectives, masks=with_openers, default=False),
    }
