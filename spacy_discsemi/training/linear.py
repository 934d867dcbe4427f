"""Training the linear finder, which learns one or two roles over a base's parser."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from ..doc.examples import Example
from ..doc.rows import NONE, shape_of, texts_of
from ..errors import AnnotationError
from ..linear.matrices import Matrices, count
from ..pipeline.finder.component import Finder
from ..pipeline.finder.roles import learnable_roles
from ..pipeline.language_filter import LanguageFilter
from ..workers import Workers
from .assembly import Recipe, add_finder, base_advice, default_base, load_base, teach_openers
from .examples import pair_key
from .hints import check_roles, check_seeds
from .locating import locate
from .options import Options, Report, Words
from .raw import Text, TextSampler, documents, sample_text
from .raw_pairs import RawReader, learn_theta

SEED_THRESHOLD = 0.1  # of a model that has only seed words
UNFINDABLE = "No example has two arguments of words that lie apart, so the model can only label pairs that you give."
ORDINARY = 20_000  # characters of raw text that show rows without a context what else a text holds


def train_linear(
    nlp: Language,
    examples: list[Example],
    raw: Iterable[Text],
    seeds: Words | None,
    roles: Words | None,
    options: Options,
    notes: Sequence[str],
) -> Report:
    """Add a trained finder to the base. Its licence and sources stay, since its weights do. Its scores do not."""
    run = _Run(nlp, options, notes)
    run.take_hints(examples, seeds, roles)
    report = run.fit(*run.place_in(examples, raw))
    base = {key: nlp.meta.get(key) for key in ("name", "version", "license")} if nlp.disabled else None
    nlp.meta.pop("performance", None)
    nlp.meta.update(base=base, description=f"Discourse relations of the scheme {options.scheme!r}.")
    if run.larger and "NC" in run.larger.meta["license"]:  # what it taught is no freer than its weights
        nlp.meta["license"] = run.larger.meta["license"]
    return report


class _Run:
    """The steps, and what they hand on."""

    def __init__(self, nlp: Language, options: Options, notes: Sequence[str]) -> None:
        self.nlp, self.options, self.recipe = nlp, options, options.recipe or Recipe()
        self.notes = [*base_advice(str(options.base) if options.base else None, options.lang), *notes]
        self.base = str(options.base or default_base(options.lang))
        self.workers = Workers(options.jobs, options.scheduler)
        self.larger = load_base(str(options.teacher), options.lang or self.nlp.lang) if options.teacher else None
        self.readable = LanguageFilter(self.nlp, options.skipped)
        self.seeds: dict[str, list[str]] = {}
        self.roles: dict[str, list[str]] = {}
        self.raw_text: Report = {}  # that part of the report

    def take_hints(self, examples: list[Example], seeds: Words | None, roles: Words | None) -> None:
        carried = learnable_roles(examples)
        labels = {finding.label for example in examples for finding in example.findings} - {NONE}
        self.seeds = check_seeds(seeds or {}, labels, self.notes)
        if not labels and not self.seeds:
            raise AnnotationError(
                "There are no labelled rows. Fill in the label column for some pairs, or give --seed."
            )
        self.roles = carried | check_roles(roles or {}, labels or set(self.seeds))
        if roles and not self.nlp.disabled and (not labels or _lack_heads(examples)):
            raise AnnotationError(
                "Without a base, --roles needs examples that all name their head. Fill in that column."
            )

    def place_in(self, examples: list[Example], raw: Iterable[Text]) -> tuple[list[Example], list[str]]:
        """The examples, with rows in their context, and a sample of the raw text. That is read once, for both."""
        sampler = TextSampler(self.recipe.raw_characters)
        in_language = (text for text in documents(raw) if self.readable.passes(text.text, Path(text.document)))
        stream = map(sampler.add, in_language)
        placed, warnings = locate(examples, stream, self.nlp)
        deque(stream, 0)
        located = sum(after.in_context != before.in_context for before, after in zip(examples, placed, strict=True))
        self.raw_text |= {"characters": sampler.length, "located": located}
        has_sides = any(len(names) == 2 for names in self.roles.values())
        self.notes += [*warnings, *_advice(placed, has_raw=bool(sampler.length), has_roles=has_sides)]
        return placed, [passage.text for passage in sampler.passages]

    def fit(self, examples: list[Example], texts: list[str]) -> Report:
        has_labels = any(example.findings for example in examples)
        if self.larger and not (has_labels and texts):
            raise AnnotationError("A teacher needs examples to learn from, and raw text to annotate. Add --raw.")
        for note in self.notes:
            self.options.warn(note)
        teach_openers(self.nlp, examples)
        finder = self._add_finder(self.nlp, self.recipe, self.options.syntax)
        report: Report = {"rows": 0, "raw_text": {}, "findings": None}
        if has_labels:
            report = self._fit_finder(finder, examples, texts)
        else:
            finder.labeller.scheme.directed = finder.base.parser is not None
            finder.finding.decision.threshold = SEED_THRESHOLD
        if syntax := finder.labeller.structural.syntax:
            syntax.forget()
        report["raw_text"] |= self.raw_text
        return report | {"threshold": finder.least_score, "warnings": self.notes}

    def _add_finder(self, nlp: Language, recipe: Recipe, syntax: str | None = None) -> Finder:
        finder = add_finder(nlp, recipe, scheme=self.options.scheme, syntax=syntax)
        finder.labeller.scheme.seeds, finder.roles = self.seeds, self.roles
        return finder

    def _fit_finder(self, finder: Finder, examples: list[Example], texts: list[str]) -> Report:
        finder.seen = sorted({pair_key(texts_of(pair)) for example in examples for pair in example.pairs})
        pool = self._raw_pairs(finder, examples, texts)
        self.raw_text["pairs"] = count(pool)
        given = [*examples, *self._ordinary(examples, texts), *self._lessons(examples, texts)]
        validation = finder.fit(given, raw=pool, track=self.options.track)
        assert validation
        if not finder.finding.detectors:
            self.notes.append(UNFINDABLE)
            self.options.warn(UNFINDABLE)
        return validation.report()

    def _raw_pairs(self, finder: Finder, examples: list[Example], texts: list[str]) -> Matrices:
        if not (finder.labeller.structural.problem_names or finder.method.self_training):
            return {}
        finder.take_note(examples)
        reader = RawReader.like(finder, self.base, self.options.lang, self.recipe, self.options.syntax)
        return learn_theta(finder, reader, texts, self.workers, self.options.track)

    def _ordinary(self, examples: list[Example], texts: list[str]) -> list[Example]:
        """Where most rows lack a context, some text of which nothing is known."""
        in_context = [example.in_context for example in examples for _ in example.pairs]
        passages = sample_text(texts, ORDINARY)[0] if 2 * sum(in_context) < len(in_context) else []
        return [Example(self.nlp.make_doc(passage.text), whole=False) for passage in passages]

    def _lessons(self, examples: list[Example], texts: list[str]) -> list[Example]:
        """The texts as a finder on the teacher's base annotates them."""
        if not self.larger:
            return []
        teacher = self._add_finder(self.larger, Recipe(method=self.recipe.method))
        teacher.fit(examples, validate=False, track=self.options.track)
        lessons = list(map(teacher.lesson, self.options.track(texts, "Teaching")))
        self.raw_text["taught"] = round(sum(sum(lesson.chances) for lesson in lessons))
        return lessons


def _advice(examples: Sequence[Example], *, has_raw: bool, has_roles: bool) -> Iterator[str]:
    if not has_raw and any(example.spans for example in examples):
        yield "The rows are read without their context. For a better model, give their text with --raw."
    shows_silence = (e.whole or any(finding.label == NONE for finding in e.findings) for e in examples)
    if examples and not any(shows_silence):
        yield f"No row has the label {NONE!r}, so the model can only guess when to stay silent. Add some."
    if has_roles and _lack_heads(examples):
        yield "Some rows name no head, so their roles follow the parser's guess. Fill in the column head."


def _lack_heads(examples: Sequence[Example]) -> bool:
    related = (pair for example in examples for pair, labels in example.pairs.items() if NONE not in labels)
    return any(not pair.head and shape_of(pair) == "pair" for pair in related)
