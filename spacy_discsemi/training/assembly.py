"""The untrained pipeline that `train` fills: a base's parser or rules, then the finder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.language import Language

from ..doc.examples import Example
from ..doc.rows import units_of
from ..errors import PipelineError
from ..features.pair_features import ENCODED
from ..layout.tokenizing import blank
from ..linear.logistic import Method
from ..ml.transformer import has_transformers
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..pipeline.languages import INSTALL, MULTILINGUAL, default_model, is_english, language_code
from ..pipeline.loading import load_pipeline
from ..pipeline.pairs import PairBuilder
from ..pipeline.structural import PLAIN_BLOCKS, Structural
from ..pipeline.syntax import SyntaxReader
from ..plugins import supplied


@dataclass(frozen=True)
class Recipe:
    """The settings of `train`. Blocks and problems default to all that are installed and can be used."""

    blocks: tuple[str, ...] | None = None
    problems: tuple[str, ...] | None = None
    scaled: bool = True  # whether θ keeps its singular values
    vectors: bool = True  # whether the base's vectors of pairs and units are features
    raw_characters: int = 400_000  # how much of the raw text is sampled
    method: Method = field(default_factory=Method)


PAPER = Recipe(
    blocks=("word_pairs", "rules", "border"),
    problems=("word_pairs",),
    scaled=False,
    vectors=False,
    raw_characters=6_000_000,
    method=Method(C=1.0, balance=0.0, k=5.0),
)


def default_base(lang: str | None) -> str:
    return default_model(lang) if is_english(lang) or has_transformers() else "none"


def base_advice(base: str | None, lang: str | None) -> list[str]:
    """What a user misses who gets no base by default."""
    if base or default_base(lang) != "none":
        return []
    return [
        f"There is no base for this language, so units are cut by rule. The base {MULTILINGUAL} would add a trained "
        f"parser and a multilingual encoder, and learn more from each label. For that, run {INSTALL}."
    ]


def load_base(base: str | None, lang: str | None) -> Language:
    """A pipeline that finds units and pairs. One classifier and its syntax are kept, disabled, for features."""
    base = base or default_base(lang)
    if base == "none":
        nlp = blank(language_code(lang or "en"))
        nlp.add_pipe("discsemi_clauses")
        nlp.add_pipe("discsemi_pairs", config={"strategy": "adjacent"})
        return nlp
    nlp = load_pipeline(base, lang)
    if not any(isinstance(pipe, PairBuilder) for _, pipe in nlp.pipeline):
        raise PipelineError(f"The base {base!r} has no 'discsemi_pairs'. Give a discourse pipeline, or --base none.")
    kept = _first(nlp, Classifier), _first(nlp, SyntaxReader)
    for name, pipe in nlp.components:
        if name in kept:
            nlp.disable_pipe(name)
        elif name in nlp.disabled or isinstance(pipe, Classifier | Finder | Structural):
            nlp.remove_pipe(name)
    return nlp


def _first(nlp: Language, kind: type) -> str | None:
    """The name of the first such component that is on, or else of the first that is off."""
    return next((name for name, pipe in [*nlp.pipeline, *nlp.components] if isinstance(pipe, kind)), None)


def add_finder(nlp: Language, recipe: Recipe, *, scheme: str = "custom", syntax: str | None = None) -> Finder:
    """Add the finder to a base, ahead of the components that read relations.

    `discsemi_structural` comes with it if there is a θ to learn, or if the features are not the plain ones.
    """
    parser = _first(nlp, Classifier)
    last = [name for name, pipe in nlp.components if isinstance(pipe, Classifier | PairBuilder)][-1]
    known = supplied("discsemi_feature_blocks")
    blocks = recipe.blocks or [name for name, block in known.items() if syntax or not block.needs]
    at_hand = [*blocks, *(ENCODED if parser and recipe.vectors else ())]
    usable = [
        name
        for name, problem in supplied("discsemi_auxiliary_problems").items()
        if problem.default and (callable(problem.answers) or problem.answers in at_hand)
    ]
    problems = usable if recipe.problems is None else recipe.problems
    structural = None
    if problems or syntax or tuple(blocks) != PLAIN_BLOCKS:
        structural = "discsemi_structural"
        config = {"blocks": list(blocks), "problems": list(problems), "scaled": recipe.scaled, "syntax": syntax}
        nlp.add_pipe(structural, config=config, after=last)
    sources = {"parser": parser, "syntax": _first(nlp, SyntaxReader), "structural": structural}
    finder = nlp.add_pipe("discsemi_finder", config={"scheme": scheme, **sources}, after=structural or last)
    assert isinstance(finder, Finder)
    finder.labeller.scheme.vectors, finder.method = recipe.vectors, recipe.method
    return finder


def teach_openers(nlp: Language, examples: Sequence[Example]) -> None:
    """Let rule-based units begin at the words that open an argument of an example most of the times they occur."""
    if "discsemi_clauses" not in nlp.pipe_names:
        return
    opening: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for unit in (unit for example in examples for pair in example.pairs for unit in units_of(pair)):
        first, *rest = [token.lower_ for span in unit.spans for token in span]
        opening[first] += 1
        inside.update(rest)
    openers = sorted(word for word, count in opening.items() if word.isalpha() and count >= max(3, 3 * inside[word]))
    nlp.replace_pipe("discsemi_clauses", "discsemi_clauses", config={"openers": openers})
