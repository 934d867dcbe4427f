"""Training the network: on a new scheme of any roles, or to adapt a finder to a user's examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import sqrt

from spacy.language import Language

from ..doc.examples import Example
from ..doc.rows import NONE
from ..errors import AnnotationError
from ..finder import NetworkFinder
from ..finder.scheme import Scheme, scheme_of
from ..metrics.outcomes import Compared, outcomes, score_outcomes, score_parts
from .heads import in_terms_of
from .hints import check_roles
from .holding_out import Folds, count, folds_of, others, size
from .locating import locate
from .options import Options, Report, Words
from .passages import Passage, passages_of
from .raw import Text, sample_text
from .starts import Start, default_start, named_start, network_of, start_advice
from .tuning import Plan, Tuned, calibration_of, compared, learn_round, noise, quality, tune

NEW = Plan()
ADAPTING = Plan(words=1500, rate=3e-4, trust=200, tested=100)
EXTENDING = Plan(words=3000, rate=1e-3, trust=200, tested=100)  # adapting, with a new label or role
QUICK_WORDS = 12_000  # that `fit_quickly` reads in a round
WORD = 6  # characters, about


def train_network(
    start: Start,
    examples: Sequence[Example],
    raw: Iterable[Text],
    seeds: Words | None,
    roles: Words | None,
    options: Options,
    notes: Sequence[str],
) -> tuple[Language, Report]:
    """A pipeline of the network alone, and its report."""
    adapts = _adapts(start, examples)
    nlp = start.pipeline(start.scheme if adapts and options.scheme == Options.scheme else options.scheme, options.lang)
    finder = network_of(nlp).finder
    with nlp.memory_zone():
        examples, scheme = _prepared(finder, examples, roles, adapts=adapts)
        passages, raw_notes = _with_raw_text(examples, iter(raw), nlp, adapts=adapts)
        notes = [*notes, *raw_notes, *_advice(start, passages, options, adapts=adapts), *_unused(seeds, options)]
        for note in notes:
            options.warn(note)
        folds, is_extended = folds_of(passages), scheme.labels != finder.scheme.labels
        plan = _plan(finder, scheme, adapts=adapts)
        tuned = tune(finder.use_scheme(scheme), passages, folds, plan, options.track)
        texts, contest = _keep_better(start, finder, tuned, is_extended=is_extended) if adapts else (tuned.texts, {})
        report = _report(passages, folds, tuned) | {"findings": _scores(texts, folds) if tuned.held else None}
    threshold = finder.calibration.threshold
    return nlp, report | {"start": {"name": start.name} | contest, "threshold": threshold, "warnings": notes}


def fit_quickly(examples: Sequence[Example], base: str | None = None, lang: str | None = None) -> NetworkFinder:
    """A calibrated finder in a few seconds, from as many of the last examples as that allows.

    It is rougher than that of `train`, whose `base` and `lang` these are.
    """
    start = named_start(base) or default_start(base, examples)
    adapts, nlp = _adapts(start, examples), start.pipeline(Options.scheme, lang)
    finder = network_of(nlp).finder
    examples, scheme = _prepared(finder, examples, None, adapts=adapts)
    passages = _latest(passages_of(examples, nlp))
    plan = replace(_plan(finder, scheme, adapts=adapts), words=round(QUICK_WORDS / sqrt(max(count(passages), 30))))
    folds, calibration = folds_of(passages), plan.prior
    finder.use_scheme(scheme)
    for held in folds.parts[:1]:
        learn_round(finder, others(passages, held, by_document=folds.by_document), plan, 0)
        calibration = calibration_of(compared(finder, held, threshold=0), held, plan)
    learn_round(finder, passages, replace(plan, words=plan.words // 2), 1)
    finder.calibration = calibration
    return finder


def _plan(start: NetworkFinder, scheme: Scheme, *, adapts: bool) -> Plan:
    if not adapts:
        return NEW
    return replace(ADAPTING if scheme.labels == start.scheme.labels else EXTENDING, prior=start.calibration)


def _latest(passages: Sequence[Passage]) -> list[Passage]:
    """The last with findings, and half as many words of the last without."""
    kept, room = [], {True: QUICK_WORDS * 2 / 3, False: QUICK_WORDS / 3}
    for passage in reversed(passages):
        if room[bool(passage.findings)] > 0:
            room[bool(passage.findings)] -= passage.size
            kept.append(passage)
    return kept


def _adapts(start: Start, examples: Sequence[Example]) -> bool:
    """A scheme that shares no label with the start's takes its place."""
    labels = {finding.label.lower() for example in examples for finding in example.findings}
    return start.is_adapted and any(label.lower() in labels for label in start.labels)


def _prepared(
    finder: NetworkFinder, examples: Sequence[Example], roles: Words | None, *, adapts: bool
) -> tuple[list[Example], Scheme]:
    """The examples as the network needs them, and the scheme that it is to have."""
    labels = {finding.label for example in examples for finding in example.findings} - {NONE}
    if not labels:
        raise AnnotationError("There are no findings to learn from. Give annotated documents, or a table of findings.")
    given = {label: names[::-1] for label, names in check_roles(roles or {}, labels, two=False).items()}
    examples = in_terms_of(examples, finder.scheme.labels if adapts else {}, given)
    return examples, finder.scheme.followed_by(scheme_of(examples)) if adapts else scheme_of(examples)


def _with_raw_text(
    examples: list[Example], raw: Iterator[Text], nlp: Language, *, adapts: bool
) -> tuple[list[Passage], list[str]]:
    """Raw text gives rows of pairs their context, or shows a new scheme's rows what else a text holds."""
    passages = passages_of(examples, nlp)
    first = next(raw, None)
    if first is None:
        return passages, []
    texts, rows = chain([first], raw), [passage for passage in passages if not passage.example.whole]
    if any(not e.in_context for e in examples) and all(len(f.roles) <= 2 for e in examples for f in e.findings):
        located, notes = locate(examples, texts, nlp)
        return passages_of(located, nlp), notes
    if adapts or 2 * count(rows) < count(passages):
        return passages, ["--raw is not used: the network learns from the examples alone."]
    sample = [Example(nlp.make_doc(passage.text)) for passage in sample_text(texts, WORD * size(rows))[0]]
    ordinary = [replace(p, example=replace(p.example, whole=False, importance=1.0)) for p in passages_of(sample, nlp)]
    return passages + ordinary, []


def _advice(start: Start, passages: Sequence[Passage], options: Options, *, adapts: bool) -> Iterator[str]:
    yield from start_advice(start, options.lang)
    if start.is_adapted and not adapts:
        yield f"The examples have no label of {start.name!r}, so the model will give only theirs."
    if not adapts and all(passage.findings and not passage.example.whole for passage in passages):
        yield "Every row has a finding, so the model can only guess when to stay silent. Give ordinary text with --raw."


def _unused(seeds: Words | None, options: Options) -> Iterator[str]:
    given = {"--seed": seeds, "--teacher": options.teacher, "--syntax": options.syntax}
    for name in (name for name, value in given.items() if value):
        yield f"{name} is not used: it serves only the linear finder, for one or two roles."


def _keep_better(
    start: Start, finder: NetworkFinder, tuned: Tuned, *, is_extended: bool
) -> tuple[list[Compared], Report]:
    """Give the finder the start's weights again unless adapting clearly won. Returns the winner's texts, and why.

    With a new label or role, a gain in complete findings may make up for a loss in heads, and a tie goes to adapting.
    """
    adapted = finder.to_bytes()
    texts = compared(finder.from_bytes(start.weights), tuned.held)
    before, after = quality(texts), quality(tuned.texts)
    is_worse = after.heads < before.heads or after.complete < before.complete
    is_kept = after.mean < before.mean if is_extended else is_worse or after.mean < before.mean + noise(tuned.held)
    if not is_kept:
        finder.from_bytes(adapted)
    contest = {"before": before._asdict(), "after": after._asdict(), "kept": is_kept, "extended": is_extended}
    return texts if is_kept else tuned.texts, contest


def _report(passages: Sequence[Passage], folds: Folds, tuned: Tuned) -> Report:
    return {
        "rows": count(passages),
        "documents": len({p.example.name for p in passages if p.example.whole or p.example.findings} - {""}),
        "by_document": folds.by_document,
        "folds": tuned.folds,
        "rounds": tuned.rounds,
        "held_out": {
            "findings": count(tuned.held),
            "in_rows": count([passage for passage in tuned.held if not passage.example.whole]),
            "by_model": count([passage for passage in tuned.held if passage.by_model]),
        },
    }


def _scores(texts: Sequence[Compared], folds: Folds) -> Report:
    texts = [text._replace(group=text.name) for text in texts] if folds.by_document else texts
    return score_outcomes(*outcomes(texts), len(texts)) | {"matched_by": "head", "uncovered": None} | score_parts(texts)
