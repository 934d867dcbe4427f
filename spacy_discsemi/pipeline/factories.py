"""The components' factories. Every spaCy program imports this module, so the rest is imported late."""

from collections.abc import Callable

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

from ..doc import extensions  # noqa: F401  (registers the Doc extensions)
from .versions import FORMAT, check_format

_ENCODER = {"@architectures": "discsemi.Encoder.v1", "width": 192, "depth": 2, "rows": 8000, "pieces": None}


@Language.factory(
    "discsemi", default_config={"model": "en", "lang": None}, assigns=["doc._.edus", "doc._.pairs", "doc._.relations"]
)
def make_guest(nlp: Language, name: str, model: str, lang: str | None) -> Pipe:
    from .guest import Guest

    check_format(nlp.meta)
    return Guest(name, model, lang, nlp.lang)


@Language.factory(
    "discsemi_segmenter",
    assigns=["doc._.edus"],
    default_config={
        "model": {"@architectures": "discsemi.Segmenter.v2", "hidden": 64, "tok2vec": _ENCODER},
        "scorer": {"@scorers": "discsemi.segmenter_scorer.v1"},
        "check_language": True,
    },
    default_score_weights={"edus_f": 1.0, "edus_p": None, "edus_r": None},
)
def make_segmenter(nlp: Language, name: str, model: Model, scorer: Callable | None, check_language: bool) -> Pipe:
    from .segmenter import Segmenter

    check_format(nlp.meta)
    return Segmenter(nlp, name, model, scorer, check_language=check_language)


@Language.factory(
    "discsemi_pairs",
    requires=["doc._.edus"],
    assigns=["doc._.pairs"],
    default_config={
        "strategy": "tree",
        "model": {"@architectures": "discsemi.Attacher.v2", "width": 192, "hidden": 96, "tok2vec": _ENCODER},
        "scorer": {"@scorers": "discsemi.pairs_scorer.v1"},
    },
    default_score_weights={"attachment": 0.5, "links_f": 0.5, "links_p": None, "links_r": None},
)
def make_pairs(nlp: Language, name: str, strategy: str, model: Model, scorer: Callable | None) -> Pipe:
    from .pairs import PairBuilder

    check_format(nlp.meta)
    return PairBuilder(nlp, name, model, scorer, strategy=strategy)


@Language.factory(
    "discsemi_classifier",
    requires=["doc._.pairs"],
    assigns=["doc._.relations"],
    default_config={
        "scheme": "rst",
        "model": {
            "@architectures": "discsemi.Classifier.v1",
            "width": 192,
            "hidden": 192,
            "context": 96,
            "tok2vec": _ENCODER,
        },
        "scorer": {"@scorers": "discsemi.classifier_scorer.v1"},
    },
    default_score_weights={"rst_acc": 0.5, "rst_f": 0.5, "rst_per_type": None},
)
def make_classifier(nlp: Language, name: str, scheme: str, model: Model, scorer: Callable | None) -> Pipe:
    from .classifier import Classifier
    from .finder.links import LinkFinder

    check_format(nlp.meta)
    if model.name == "discsemi_linear":
        return LinkFinder(nlp, name, model, scheme=scheme)
    return Classifier(nlp, name, model, scorer, scheme=scheme)


@Language.factory("discsemi_clauses", assigns=["doc._.edus"], default_config={"openers": []})
def make_clauses(nlp: Language, name: str, openers: list[str]) -> Pipe:
    from .clauses import Clauses

    check_format(nlp.meta)
    return Clauses(name, openers)


@Language.factory(
    "discsemi_structural",
    requires=["doc._.pairs"],
    default_config={
        "blocks": ["words", "either", "edges", "position"],
        "problems": ["connectives"],
        "size": 50,
        "scaled": True,
        "syntax": None,
    },
)
def make_structural(
    nlp: Language, name: str, blocks: list[str], problems: list[str], size: int, scaled: bool, syntax: str | None
) -> Pipe:
    from .structural import Structural

    check_format(nlp.meta)
    return Structural(nlp, name, blocks=blocks, problems=problems, size=size, scaled=scaled, syntax=syntax)


@Language.factory(
    "discsemi_coherence",
    assigns=["doc._.coherence", "doc._.sentence_coherence"],
    default_config={
        "negatives": ["order", "topic"],
        "model": {
            "@architectures": "discsemi.Coherence.v1",
            "hidden": 128,
            "width": 160,
            "interactions": True,
            "tok2vec": _ENCODER,
        },
    },
    default_score_weights={"cliques_acc": 1.0},
)
def make_coherence(nlp: Language, name: str, negatives: list[str], model: Model) -> Pipe:
    from .coherence import CoherenceScorer

    check_format(nlp.meta)
    return CoherenceScorer(nlp, name, model, negatives=negatives)


@Language.factory(
    "discsemi_connectives",
    assigns=["doc._.connectives"],
    default_config={
        "model": {"@architectures": "discsemi.Connectives.v1", "hidden": 64, "tok2vec": _ENCODER},
        "scorer": {"@scorers": "discsemi.connectives_scorer.v1"},
    },
    default_score_weights={"connectives_f": 1.0, "connectives_p": None, "connectives_r": None},
)
def make_connectives(nlp: Language, name: str, model: Model, scorer: Callable | None) -> Pipe:
    from .connectives import ConnectiveFinder

    check_format(nlp.meta)
    return ConnectiveFinder(nlp, name, model, scorer)


@Language.factory(
    "discsemi_syntax",
    default_config={"model": {"@architectures": "discsemi.Syntax.v1", "hidden": 256, "tok2vec": _ENCODER}},
)
def make_syntax(nlp: Language, name: str, model: Model) -> Pipe:
    from .syntax import SyntaxReader

    check_format(nlp.meta)
    return SyntaxReader(nlp, name, model, None)


@Language.factory(
    "discsemi_finder",
    requires=["doc._.pairs"],
    assigns=["doc._.relations"],
    default_config={
        "scheme": "custom",
        "threshold": None,
        "parser": "discsemi_classifier",
        "syntax": "discsemi_syntax",
        "structural": None,
    },
)
def make_finder(
    nlp: Language,
    name: str,
    scheme: str,
    threshold: float | None,
    parser: str | None,
    syntax: str | None,
    structural: str | None,
) -> Pipe:
    from .finder.component import Finder

    check_format(nlp.meta)
    nlp.meta["discsemi_format"] = FORMAT  # though the base be older
    return Finder(nlp, name, scheme=scheme, threshold=threshold, parser=parser, syntax=syntax, structural=structural)


@Language.factory(
    "discsemi_network",
    assigns=["doc._.findings"],
    default_config={"scheme": "custom", "weights": "", "threshold": None, "check_language": False, "encoder": _ENCODER},
)
def make_network(
    nlp: Language, name: str, scheme: str, weights: str, threshold: float | None, check_language: bool, encoder: Model
) -> Pipe:
    from .network import NetworkPipe

    check_format(nlp.meta)
    return NetworkPipe(
        nlp, name, encoder, scheme=scheme, weights=weights, threshold=threshold, english_only=check_language
    )
