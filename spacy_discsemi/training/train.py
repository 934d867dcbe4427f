"""From examples, seed words and raw text to a trained pipeline."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .. import __version__
from ..doc import annotations as ann
from ..doc.rows import NONE, shape_of, texts_of
from ..errors import AnnotationError, LanguageError, warn_of
from ..linear.matrices import Matrices, count, stack
from ..pipeline.finder.component import Finder
from ..pipeline.finder.fitting import Fitter, fit_finder
from ..pipeline.finder.training_set import Case, TrainingSet
from ..pipeline.language_filter import LanguageFilter
from ..progress import Track, untracked
from ..workers import Workers, in_shards
from .assembly import Recipe, add_finder, base_advice, default_base, load_base, teach_openers
from .examples import Examples, ExampleSource, Labelled, check, pair_key, read_examples
from .hints import check_roles, check_seeds
from .locating import locate
from .raw import Passage, Text, TextSampler, documents, sample_text
from .raw_pairs import RawReader
from .report import make_report, without_text
from .teaching import teach

logger = logging.getLogger("spacy_discsemi")

SEED_THRESHOLD = 0.1  # of a model that has only seed words
UNFINDABLE = "No example has two arguments of words that lie apart, so the model can only label pairs that you give."
ORDINARY = 20_000  # characters of raw text that show rows without a context what else a text holds


def train(
    labelled: Iterable[ExampleSource] | str | Path = (),
    *,
    raw: Iterable[Text] | Text = (),
    seeds: Mapping[str, Sequence[str]] | None = None,
    roles: Mapping[str, Sequence[str]] | None = None,
    lang: str | None = None,
    base: str | Path | None = None,
    teacher: str | Path | None = None,
    scheme: str = "custom",
    label_column: str = "label",
    syntax: str | None = None,
    recipe: Recipe | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    warn: Callable[[str], object] = logger.warning,
    skipped: Callable[[LanguageError], object] = warn_of,
    show: Callable[[dict[str, Any]], object] = lambda report: None,
    track: Track = untracked,
) -> Language:
    """A pipeline that finds the relations of these examples in raw text. Its report is `nlp.meta["report"]`.

    `labelled` has annotated Docs, dicts, tuples `(arg1, arg2, label)` or files. `raw` has texts, Docs or `Path`s.
    `seeds` has words to expect with a label, and `roles` the names of a label's dependent and head. `show` gets the
    report with the text of its examples, which the pipeline does not keep. `skipped` is told of each document that
    an English base cannot read.
    """
    if not scheme.strip():
        raise AnnotationError("The scheme needs a name.")
    notes = base_advice(None if base is None else str(base), lang)
    base = str(base or default_base(lang))
    recipe = recipe or Recipe()
    workers = Workers(jobs, scheduler)
    nlp = load_base(base, lang)
    larger = None if teacher is None else load_base(str(teacher), lang or nlp.lang)
    readable = LanguageFilter(nlp, skipped)
    given = [labelled] if isinstance(labelled, str | Path | Doc | dict) else labelled
    examples = read_examples(given, nlp, label_column=label_column, scheme=scheme, readable=readable)
    notes += [*examples.notes, *check(examples.rows)]
    labels = {label for row in examples.rows for label in row.labels} - {NONE}
    seeds = check_seeds(seeds or {}, labels, notes)
    if not labels and not seeds:
        raise AnnotationError("There are no labelled rows. Fill in the label column for some pairs, or give --seed.")
    roles = check_roles(roles or {}, labels or set(seeds))
    if roles and not nlp.disabled and (not labels or _lack_heads(examples.rows)):
        raise AnnotationError("Without a base, --roles needs examples that all name their head. Fill in that column.")
    sampler = TextSampler(recipe.raw_characters)
    texts = documents([raw] if isinstance(raw, Text) else raw)
    in_language = (text for text in texts if readable.passes(text.text, Path(text.document)))
    stream = map(sampler.add, in_language)
    rows, unplaced = locate(examples.rows, stream, nlp)
    deque(stream, 0)  # the raw text is read once, for both
    passages, length = sampler.passages, sampler.length
    located = sum(row.context for row in rows) - sum(row.context for row in examples.rows)
    examples = Examples(rows, examples.documents, [*notes, *unplaced])
    examples.notes.extend(_advice(examples, has_raw=bool(length), has_roles=bool(roles)))
    if larger and not (labels and passages):
        raise AnnotationError("A teacher needs examples to learn from, and raw text to annotate. Add --raw.")
    for note in examples.notes:
        warn(note)

    teach_openers(nlp, rows)
    finder = add_finder(nlp, recipe, scheme=scheme, syntax=syntax)
    finder.labeller.scheme.seeds, finder.roles = seeds, roles
    report: dict[str, Any] = {"rows": 0, "raw_text": {}, "findings": None}
    if labels:
        reader = RawReader.like(finder, base, lang, recipe, syntax)
        cases, rows = read_cases(finder, examples, track)
        report = _fit(finder, cases, rows, passages, reader, workers, track)
        if not finder.finding.detectors:
            examples.notes.append(UNFINDABLE)
            warn(UNFINDABLE)
        if larger:
            taught_by = _fit_teacher(larger, finder, examples, recipe, track)
            unlabelled = track([passage.text for passage in passages], "Teaching")
            report["raw_text"]["taught"] = teach(finder, cases, taught_by, unlabelled, recipe.method)
    else:
        finder.labeller.scheme.directed = finder.base.parser is not None
        finder.finding.decision.threshold = SEED_THRESHOLD
    report["raw_text"] |= {"characters": length, "located": located}
    report |= {"threshold": finder.finding.decision.threshold, "warnings": examples.notes}
    show(report)

    # The pipeline's vocabulary now holds the user's words, so a fresh one takes over the weights.
    trained = load_base(base, lang)
    teach_openers(trained, rows)
    final = add_finder(trained, recipe, scheme=scheme, syntax=syntax)
    final.from_bytes(finder.to_bytes())
    final.labeller.structural.theta = finder.labeller.structural.theta
    _describe(trained, scheme)
    if larger and "NC" in larger.meta["license"]:  # what it taught is no freer than its weights
        trained.meta["license"] = larger.meta["license"]
    trained.meta["report"] = without_text(report)
    return trained


def _advice(examples: Examples, *, has_raw: bool, has_roles: bool) -> Iterator[str]:
    rows = examples.rows
    if not has_raw and any(row.spans for row in rows):
        yield "The rows are read without their context. For a better model, give their text with --raw."
    if rows and not examples.documents and not any(NONE in row.labels for row in rows):
        yield f"No row has the label {NONE!r}, so the model can only guess when to stay silent. Add some."
    if has_roles and _lack_heads(rows):
        yield "Some rows name no head, so their roles follow the parser's guess. Fill in the column head."


def _lack_heads(rows: Sequence[Labelled]) -> bool:
    return any(not row.pair.head and NONE not in row.labels and shape_of(row.pair) == "pair" for row in rows)


def _fit(
    finder: Finder,
    cases: list[Case],
    rows: list[Labelled],
    passages: list[Passage],
    reader: RawReader,
    workers: Workers,
    track: Track,
) -> dict[str, Any]:
    """Fit the finder in place, and report on it."""
    if 2 * sum(row.context for row in rows) < len(rows):
        ordinary, _ = sample_text((passage.text for passage in passages), ORDINARY)
        cases = [*cases, *(Case(finder.base.parse(passage.text), "") for passage in ordinary)]
    data = TrainingSet(finder.labeller, cases, need_heads=bool(finder.roles))
    finder.seen = sorted({pair_key(texts_of(row.pair)) for row in rows})
    pool: Matrices = {}
    structural, method = finder.labeller.structural, reader.recipe.method
    if structural.problem_names or method.self_training:
        shards = track(list(in_shards((passage.text for passage in passages), len)), "Reading raw text")
        if parts := [part for _, part in workers.map(reader.of(finder), shards) if part]:
            structural.learn(pool := stack(parts))
            pool = structural.extended(pool)
    report = make_report(rows, fit_finder(finder.labeller, finder.finding, data, method, pool, track), method)
    report["raw_text"]["pairs"] = count(pool)
    assert finder.labeller.linear is not None
    return report | {"shares": finder.labeller.linear.shares}


def _fit_teacher(nlp: Language, student: Finder, examples: Examples, recipe: Recipe, track: Track) -> Finder:
    teacher = add_finder(nlp, Recipe())
    teacher.labeller.scheme.seeds = student.labeller.scheme.seeds
    data = TrainingSet(teacher.labeller, read_cases(teacher, examples, track)[0], need_heads=bool(student.roles))
    Fitter(teacher.labeller, teacher.finding, data).fit_all(recipe.method)
    return teacher


def read_cases(finder: Finder, examples: Examples, track: Track = untracked) -> tuple[list[Case], list[Labelled]]:
    """Each text parsed once, and the rows in the cases' order. No gold annotation reaches the parser."""
    by_doc: dict[Doc, list[Labelled]] = {doc: [] for doc in examples.documents}
    whole = set(by_doc)
    for row in examples.rows:
        by_doc.setdefault(row.pair.arg1.doc, []).append(row)
    cases = []
    for number, (gold, rows) in enumerate(track(list(by_doc.items()), "Reading the examples"), 1):
        doc = finder.base.parse(gold.text)
        name = rows[0].document if rows else str(ann.doc_id(gold) or f"document {number}")
        pairs, labels = ann.on_doc((row.pair for row in rows), doc), [row.labels for row in rows]
        cases.append(Case(doc, name, pairs, labels, whole=gold in whole, context=all(row.context for row in rows)))
    return cases, [row for rows in by_doc.values() for row in rows]


def _describe(nlp: Language, scheme: str) -> None:
    """The base's licence and sources stay, since its weights are part of the pipeline. Its scores do not."""
    base = {key: nlp.meta.get(key) for key in ("name", "version", "license")} if nlp.disabled else None
    nlp.meta.pop("performance", None)
    nlp.meta.update(
        name="discsemi_custom", version="0.0.0", description=f"Discourse relations of the scheme {scheme!r}."
    )
    nlp.meta.update(base=base, discsemi_version=__version__)
