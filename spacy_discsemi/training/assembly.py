"""The untrained pipeline that `train` fills: a base's parser or rules, then θ and the new classifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.language import Language

from ..errors import PipelineError
from ..features.evidence import ENCODED, texts_of, units_of
from ..layout import outline
from ..linear.logistic import Method
from ..pipeline.classifier import Classifier
from ..pipeline.linear import NONE, LinearClassifier
from ..pipeline.loading import blank, load_pipeline
from ..pipeline.pairs import PairBuilder
from ..pipeline.structural import Structural
from ..plugins import supplied
from .examples import Labelled

CLASSIFIER = "discsemi_custom"


@dataclass(frozen=True)
class Recipe:
    """Everything that `train` does by choice. Blocks and problems default to all that are installed and can be used."""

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


def load_base(base: str | None, lang: str | None) -> Language:
    """A pipeline that finds units and pairs. Of its classifiers one is kept, disabled, for its vectors."""
    base = base or ("en" if lang in (None, "en") else "none")
    if base == "none":
        nlp = blank(lang or "en")
        nlp.add_pipe("discsemi_clauses")
        nlp.add_pipe("discsemi_pairs", config={"strategy": "adjacent"})
        return nlp
    nlp = load_pipeline(base)
    if lang not in (None, nlp.lang):
        raise PipelineError(f"The base {base!r} is for the language {nlp.lang!r}, not {lang!r}. Use --base none.")
    if not any(isinstance(pipe, PairBuilder) for _, pipe in nlp.pipeline):
        raise PipelineError(f"The base {base!r} has no 'discsemi_pairs'. Give a discourse pipeline, or --base none.")
    parsers = [name for name, pipe in [*nlp.pipeline, *nlp.components] if type(pipe) is Classifier]
    for name, pipe in nlp.components:
        if name in parsers[:1]:
            nlp.disable_pipe(name)
        elif name in nlp.disabled or isinstance(pipe, Classifier | Structural):
            nlp.remove_pipe(name)
    return nlp


def add_classifier(
    nlp: Language, recipe: Recipe, *, scheme: str = "custom", syntax: str | None = None
) -> LinearClassifier:
    """Add θ and the classifier to a base, ahead of the components that read relations."""
    parser = next((name for name, pipe in nlp.components if type(pipe) is Classifier), None)
    last = [name for name, pipe in nlp.components if isinstance(pipe, Classifier | PairBuilder)][-1]
    parser = parser if recipe.vectors else None
    known = supplied("discsemi_feature_blocks")
    blocks = recipe.blocks or [name for name, block in known.items() if syntax or not block.needs]
    at_hand = [*blocks, *(ENCODED if parser else ())]
    usable = [
        name
        for name, problem in supplied("discsemi_auxiliary_problems").items()
        if problem.default and (callable(problem.answers) or problem.answers in at_hand)
    ]
    problems = usable if recipe.problems is None else recipe.problems
    config = {"blocks": list(blocks), "problems": list(problems), "scaled": recipe.scaled, "syntax": syntax}
    nlp.add_pipe("discsemi_structural", config=config, after=last)
    model = {"@architectures": "discsemi.LinearClassifier.v1", "structural": "discsemi_structural", "parser": parser}
    classifier = nlp.add_pipe(
        "discsemi_classifier", CLASSIFIER, config={"scheme": scheme, "model": model}, after="discsemi_structural"
    )
    assert isinstance(classifier, LinearClassifier)
    return classifier


def teach_openers(nlp: Language, rows: Sequence[Labelled]) -> None:
    """Let rule-based units begin at the words that, in these rows, open an argument most of the times they occur."""
    if "discsemi_clauses" not in nlp.pipe_names:
        return
    opening: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for unit in (unit for row in rows for unit in units_of(row.pair)):
        first, *rest = [token.lower_ for span in unit.spans for token in span]
        opening[first] += 1
        inside.update(rest)
    openers = sorted(word for word, count in opening.items() if word.isalpha() and count >= max(3, 3 * inside[word]))
    nlp.replace_pipe("discsemi_clauses", "discsemi_clauses", config={"openers": openers})


def sentence_shapes(rows: Sequence[Labelled]) -> list[str]:
    """Which of "pair" and "unit" were labelled as whole sentences, in nine rows of ten that have a relation."""
    whole: dict[str, list[bool]] = {}
    for row in (row for row in rows if row.labels != (NONE,)):
        texts, layout = texts_of(row.pair), outline(row.pair.arg1.doc)
        if row.context and len(layout.tokens):
            opens = [*layout.opens_sentence, True]
            ends = layout.words_in([(unit.start_char, unit.offsets[-1][1]) for unit in units_of(row.pair)])
            closed = all(opens[word] for word in ends.ravel()) and (len(ends) == 1 or ends[0, 1] == ends[1, 0])
        else:
            closed = all(
                not text[0].islower() and text.rstrip("\"'”’»)").endswith(tuple(".!?。！？।؟")) for text in texts
            )
        whole.setdefault("unit" if len(texts) == 1 else "pair", []).append(closed)
    return sorted(shape for shape, marks in whole.items() if sum(marks) >= 0.9 * len(marks))
