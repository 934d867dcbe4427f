"""Scoring a pipeline against gold documents, beside baselines that learn nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Protocol, runtime_checkable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .. import formats
from ..corpora.corpus import make_example
from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation, Unit, pair_of
from ..doc.examples import is_annotated, is_whole, marked, schemes_to_use
from ..doc.findings import Finding, as_relation, unpaired_findings
from ..doc.roles import TREE_SCHEMES
from ..doc.rows import NONE, SEPARATOR, labels_by_pair
from ..errors import AnnotationError, LanguageError, warn_of
from ..formats.tables.labels import plain_number, split_known
from ..formats.treebanks.senses import is_sense, second_level
from ..layout import outline
from ..metrics import scoring
from ..metrics.parseval import parseval
from ..metrics.scoring import Scores
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..pipeline.language_filter import LanguageFilter
from ..pipeline.loading import as_pipeline
from ..pipeline.schemes import classifier_of, restoring_disabled
from ..progress import Track, untracked
from .findings import score_findings
from .predict import label_pairs


@runtime_checkable
class Labelling(Protocol):
    """A component that says which labels it gives."""

    @property
    def scheme(self) -> str: ...
    @property
    def labels(self) -> tuple[str, ...]: ...


def evaluate(
    model: Language | str | Path,
    gold: Iterable[Doc] | str | Path,
    *,
    scheme: str | None = None,
    label_column: str = "label",
    skipped: Callable[[LanguageError], object] = warn_of,
    track: Track = untracked,
) -> Scores:
    """The model's scores, those of the baseline, and how much gold there is, as `discsemi evaluate --json` has them.

    `gold` is annotated Docs, a file or a folder. `skipped` is told of each document that is in a language which the
    model does not read. `scheme` defaults to the gold's own if the model has it, and otherwise to the model's last.

    The baseline makes each sentence a unit, hangs each unit on the one before, and gives the commonest gold label.
    Scores from raw text need gold EDUs; a figure that the gold cannot support is None.
    """
    nlp, place = as_pipeline(model), Path("the gold documents")
    if isinstance(gold, str | Path):
        place = Path(gold)
        gold = formats.read_gold(place, nlp, label_column, known_labels(nlp, scheme))
    references = list(LanguageFilter(nlp, skipped).docs(gold, place))
    with restoring_disabled(nlp):
        return _evaluate(nlp, references, scheme, track)


def _evaluate(nlp: Language, references: list[Doc], scheme: str | None, track: Track) -> Scores:
    layers = {"edus", "relations", "findings", "connectives"}
    if not any(ann.stored(doc).get(layer) for doc in references for layer in layers):
        raise AnnotationError("There are no gold EDUs or labels to score against. Give an annotated or labelled file.")
    if not any(ann.stored(doc)["relations"] or ann.stored(doc)["findings"] for doc in references):
        return _evaluate_parser(nlp, references, None, track)
    if unclaimed := _unclaimed_scheme(nlp, references, scheme):
        scores = _evaluate_findings(nlp, references, _gold(references, unclaimed, ()), unclaimed, track)
        if scores["findings"]["found"]:
            return scores
    component = _component(nlp, scheme or _scheme_of(nlp, references))
    gold = _gold(references, component.scheme, component.labels)
    labels = {finding.label for findings in gold for finding in findings}
    if labels.isdisjoint(component.labels):
        raise AnnotationError(
            f"The gold labels ({', '.join(sorted(labels)[:4])}, …) are not those of the scheme "
            f"{component.scheme!r} ({', '.join(component.labels[:4])}, …). Choose another model or label column."
        )
    if isinstance(component, Classifier):
        return _evaluate_parser(nlp, _in_scheme(references, component), component, track)
    if isinstance(component, Finder) and all(len(finding.roles) <= 2 for findings in gold for finding in findings):
        return _evaluate_finder(nlp, references, gold, component, track)
    return _evaluate_findings(nlp, references, gold, component.scheme, track)


def _evaluate_parser(nlp: Language, references: list[Doc], classifier: Classifier | None, track: Track) -> Scores:
    labels = [relation.label for doc in references for relation in ann.get_relations(doc)]
    name = classifier.scheme if classifier else "rst"
    commonest = Counter(labels).most_common(1)[0][0] if labels else "none"
    senses: list[list[str]] = []
    guesses: list[str] = []
    for doc, decisions in track(_decisions(references, merge=name == "pdtb"), "Labelling"):
        assert classifier
        pairs = [pair_of(first) for first, *_ in decisions]
        guesses += [relation.label for relation in label_pairs(nlp, doc.text, pairs, classifier)]
        senses += [[relation.label for relation in relations] for relations in decisions]
    segmented = [doc for doc in references if ann.stored(doc)["edus"]]
    signalled = [Example(nlp(doc.text), doc) for doc in references if ann.stored(doc)["connectives"]]
    connectives = scoring.score_connectives(signalled)
    return {
        "scheme": name,
        "documents": len(references),
        "counts": dict(sorted(Counter(labels).items())),
        "model": _parsing(nlp, segmented, name, track) | scoring.either_sense_scores(senses, guesses) | connectives,
        "baseline": _baseline(nlp, segmented, name, commonest)
        | scoring.either_sense_scores(senses, [commonest] * len(senses)),
    }


def known_labels(nlp: Language, scheme: str | None = None) -> set[str]:
    """The labels of that scheme, or of all the pipeline's schemes."""
    return {label for pipe in _labelling(nlp).values() if scheme in (None, pipe.scheme) for label in pipe.labels}


def _labelling(nlp: Language) -> dict[str, Labelling]:
    components: dict[str, object] = dict(nlp.components)
    return {name: pipe for name, pipe in components.items() if isinstance(pipe, Labelling)}


def _component(nlp: Language, scheme: str | None) -> Labelling:
    """The one for that scheme, switched on; without a scheme, the last that is on."""
    for name, pipe in reversed(_labelling(nlp).items()):
        if pipe.scheme == scheme if scheme else name not in nlp.disabled:
            nlp.enable_pipe(name)
            return pipe
    return classifier_of(nlp, scheme)  # which says what the pipeline has


def _unclaimed_scheme(nlp: Language, references: list[Doc], scheme: str | None) -> str | None:
    """The gold's scheme of findings, if no component names it and one that is not the package's might set it."""
    schemes = schemes_to_use(references, scheme or "")
    claimed = {*TREE_SCHEMES, *(pipe.scheme for pipe in _labelling(nlp).values())}
    factories = (nlp.get_pipe_meta(name).factory for name in nlp.pipe_names)
    has_others = not all(factory.startswith(("discsemi_", "tok2vec", "transformer")) for factory in factories)
    own = scheme or (min(schemes) if len(schemes) == 1 else None)
    return own if has_others and own not in claimed and any(map(is_whole, references)) else None


def _scheme_of(nlp: Language, references: list[Doc]) -> str | None:
    """The gold's own scheme, if the pipeline has that and its default is another; None stands for the default."""
    findings = [finding for doc in references for finding in marked(doc)]
    schemes = {finding.scheme for finding in findings}
    offered = {name: pipe.scheme for name, pipe in _labelling(nlp).items()}
    enabled = [scheme for name, scheme in offered.items() if name not in nlp.disabled]
    shared = schemes.intersection(offered.values()) - {"rst"}  # relations are `rst` unless they name a scheme
    if len(shared) == 1 and schemes.isdisjoint(enabled[-1:]):
        return shared.pop()
    if "pdtb" not in nlp.disabled:
        return None
    labels = {finding.label.lower() for finding in findings}
    is_unknown = labels.isdisjoint(label.lower() for label in _component(nlp, None).labels)
    return "pdtb" if is_unknown and any(map(is_sense, labels)) else None


def _decisions(references: list[Doc], *, merge: bool) -> list[tuple[Doc, list[list[Relation]]]]:
    """Each Doc with its gold relations, in a list for each guess to be made. `merge` makes one guess a pair."""
    documents: dict[object, tuple[Doc, dict[object, list[Relation]]]] = {}
    for number, doc in enumerate(references):
        origin = ann.stored(doc)["origin"] if merge else None  # the rows of a table are a Doc each
        _, decisions = documents.setdefault((origin or number, doc.text), (doc, {}))
        for i, relation in enumerate(ann.get_relations(doc)):
            decisions.setdefault((relation.arg1, relation.arg2) if merge else i, []).append(relation)
    return [(doc, list(decisions.values())) for doc, decisions in documents.values() if decisions]


def _gold(references: list[Doc], scheme: str, labels: Collection[str]) -> list[list[Finding]]:
    """Each Doc's findings, with the labels as the model spells them. A file that has one scheme need not name it."""
    schemes, meant = schemes_to_use(references, scheme), _respelling(scheme, labels)
    return [
        [replace(f, label=label) for f in marked(doc) if f.scheme in schemes for label in meant(f.label)]
        for doc in references
    ]


def _in_scheme(references: list[Doc], component: Labelling) -> list[Doc]:
    """Copies that hold the same as relations of the component's scheme."""
    scheme = component.scheme
    schemes, meant = schemes_to_use(references, scheme), _respelling(scheme, component.labels)

    def copy(doc: Doc) -> Doc:
        relations = [
            r for r in (*ann.get_relations(doc), *map(as_relation, unpaired_findings(doc))) if r.scheme in schemes
        ]
        doc = doc.copy()
        ann.set_relations(doc, [replace(r, scheme=scheme, label=label) for r in relations for label in meant(r.label)])
        return doc

    return [copy(doc) if is_annotated(doc) else doc for doc in references]


def _respelling(scheme: str, labels: Collection[str]) -> Callable[[str], list[str]]:
    spelling = {plain_number(label.lower()): label for label in labels}
    return cache(lambda label: _meant(label, spelling, senses=scheme == "pdtb"))


def _meant(label: str, spelling: dict[str, str], *, senses: bool) -> list[str]:
    """A gold label as the model spells it: perhaps as several, or as a sense of the second level."""
    if known := spelling.get(plain_number(label.lower())):
        return [known]
    if senses and ";" in label:
        parts = [part.strip() for part in label.split(";") if part.strip()]
        return list(dict.fromkeys(name for part in parts for name in _meant(part, spelling, senses=True)))
    listed = split_known([label.lower()], spelling)
    if len(listed) > 1:
        return [spelling.get(part, part) for part in listed]
    return [spelling.get(second_level(label), second_level(label)) if is_sense(label) and ";" not in label else label]


def _evaluate_findings(
    nlp: Language, references: list[Doc], gold: list[list[Finding]], scheme: str, track: Track
) -> Scores:
    """Findings with any roles, from any component. There are no given pairs to label, so those figures are None."""
    annotated = [(doc, findings) for doc, findings in zip(references, gold, strict=True) if is_whole(doc)]
    if not annotated:
        raise AnnotationError(
            "Rows do not tell what else a text holds, so findings cannot be scored on them. "
            "Give documents that are annotated whole."
        )
    nothing = _scores([], [], scheme) | scoring.label_scores([], [])
    return {
        "scheme": scheme,
        "findings": score_findings(nlp, annotated, scheme, None, track),
        "documents": len(annotated),
        "counts": dict(sorted(Counter(finding.label for _, findings in annotated for finding in findings).items())),
        "model": nothing,
        "baseline": dict(nothing),
    }


def _evaluate_finder(
    nlp: Language, references: list[Doc], findings: list[list[Finding]], classifier: Finder, track: Track
) -> Scores:
    """A user's scheme has no coarse classes, may give a pair several labels, and finds no relation for `none`."""
    annotated = [(doc, own) for doc, own in zip(references, findings, strict=True) if is_whole(doc)]
    references = _in_scheme(references, classifier)
    gold, guesses = [], []
    for doc in track(references, "Labelling"):
        relations = ann.get_relations(doc)
        if not relations:
            continue
        rows = _rows(relations, merge=classifier.labeller.scheme.multi)
        gold += [labels for _, labels in rows]
        labelled = label_pairs(nlp, doc.text, [pair for pair, _ in rows], classifier)
        guesses += [frozenset(relation.label.split(SEPARATOR)) for relation in labelled]
        ann.set_relations(doc, [r for r in relations if r.label != NONE])
    commonest = Counter(gold).most_common(1)[0][0]
    segmented = [doc for doc in references if ann.stored(doc)["edus"]]
    no_classes = scoring.label_scores([], [])
    model = _parsing(nlp, segmented, classifier.scheme, track) | no_classes
    baseline = _baseline(nlp, segmented, classifier.scheme, min(commonest)) | no_classes
    return {
        "scheme": classifier.scheme,
        "findings": score_findings(nlp, annotated, classifier.scheme, classifier, track) if annotated else None,
        "documents": len({str(ann.doc_id(doc) or i) for i, doc in enumerate(references)}),
        "counts": dict(sorted(Counter(label for labels in gold for label in labels).items())),
        "model": _without_classes(model | scoring.label_set_scores(gold, guesses)),
        "baseline": _without_classes(baseline | scoring.label_set_scores(gold, [commonest] * len(gold))),
    }


def _rows(relations: list[Relation], *, merge: bool) -> list[tuple[Pair, frozenset[str]]]:
    """Each relation's pair and labels. With `merge`, the relations of one pair make one row."""
    rows = labels_by_pair(relations).items() if merge else [(pair_of(r), (r.label,)) for r in relations]
    return [(pair, frozenset(map(str.strip, ";".join(labels).split(";")))) for pair, labels in rows]


def _without_classes(scores: Scores) -> Scores:
    return {key: None if "coarse" in key else value for key, value in scores.items()}


def _parsing(nlp: Language, references: list[Doc], scheme: str, track: Track) -> Scores:
    raw = [make_example(nlp, doc) for doc in references]
    given = [make_example(nlp, doc, ["edus"]) for doc in references]
    for example in track(raw + given, "Parsing"):
        example.predicted = nlp(example.predicted)
    return _scores(raw, given, scheme)


def _baseline(nlp: Language, references: list[Doc], scheme: str, label: str) -> Scores:
    raw = [make_example(nlp, doc) for doc in references]
    given = [make_example(nlp, doc, ["edus"]) for doc in references]
    for example in raw:
        ann.set_edus(example.x, outline(example.x).units(outline(example.x).opens_sentence))
    for doc in (example.x for example in raw + given):
        pairs = [Pair(a, b, "arg1") for a, b in pairwise(Unit(doc, (edu,)) for edu in ann.edu_offsets(doc))]
        ann.set_pairs(doc, pairs)
        ann.set_relations(
            doc, [ann.Relation(p.arg1, p.arg2, label, scheme, head=p.head, nuclearity=p.head) for p in pairs]
        )
    return _scores(raw, given, scheme)


def _scores(raw: list[Example], given: list[Example], scheme: str) -> Scores:
    trees = [(ann.edu_offsets(eg.y), ann.gold_pairs(eg.y), ann.get_pairs(eg.x)) for eg in given]
    labelled = scoring.score_relations(raw, scheme=scheme, either=scheme == "pdtb")
    return {
        **scoring.score_edus(raw),
        "attachment": scoring.attachment(tree for tree in trees if any(pair.head for pair in tree[1])),
        **scoring.score_links(raw),
        **{
            f"parseval_{setting}_{key}": value
            for setting, examples in (("gold", given), ("raw", raw))
            for key, value in parseval((eg.x, eg.y) for eg in examples).items()
        },
        **{"labelled" + key.removeprefix(scheme): value for key, value in labelled.items()},
    }
