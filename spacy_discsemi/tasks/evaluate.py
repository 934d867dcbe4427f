"""Scoring a pipeline against gold documents, beside baselines that learn nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import mean
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..corpora.corpus import make_example
from ..doc import annotations as ann
from ..doc.annotations import Pair, Unit
from ..errors import AnnotationError
from ..features.evidence import NONE, SEPARATOR
from ..layout import outline
from ..metrics import scoring
from ..metrics.parseval import parseval
from ..metrics.scoring import Scores
from ..pipeline.classifier import Classifier
from ..pipeline.finder.component import Finder
from ..pipeline.schemes import classifier_of
from ..progress import Track, untracked
from ..training.examples import is_whole
from .findings import score_findings
from .predict import label_pairs


def evaluate(nlp: Language, gold: Iterable[Doc], *, scheme: str | None = None, track: Track = untracked) -> Scores:
    """The pipeline's scores, those of the baseline, and how much gold there is.

    The baseline makes each sentence a unit, hangs each unit on the one before, and gives the commonest gold label.
    Scores from raw text need gold EDUs; a figure that the gold cannot support is None.
    """
    references = list(gold)
    labelled = any(ann.stored(doc, "relations") for doc in references)
    if not any(ann.stored(doc, layer) for doc in references for layer in ("edus", "relations", "connectives")):
        raise AnnotationError("There are no gold EDUs or labels to score against. Give an annotated or labelled file.")
    if not scheme and "pdtb" in nlp.disabled and {r.scheme for doc in references for r in doc._.relations} == {"pdtb"}:
        scheme = "pdtb"
    classifier = classifier_of(nlp, scheme) if labelled else None
    references = [_in_scheme(doc, classifier) for doc in references] if classifier else references
    labels = [relation.label for doc in references for relation in ann.get_relations(doc)]
    if classifier and not set(labels) & set(classifier.labels):
        raise AnnotationError(
            f"The gold labels ({', '.join(sorted(set(labels))[:4])}, …) are not those of the scheme "
            f"{classifier.scheme!r} ({', '.join(classifier.labels[:4])}, …). Choose another model or label column."
        )
    if isinstance(classifier, Finder):
        return _evaluate_own(nlp, references, classifier, track)
    name = classifier.scheme if classifier else "rst"
    commonest = Counter(labels).most_common(1)[0][0] if labels else "none"
    guesses = [
        relation.label
        for doc in track(references, "Labelling")
        if classifier and (relations := ann.get_relations(doc))
        for relation in label_pairs(nlp, doc.text, [Pair(r.arg1, r.arg2, r.head) for r in relations], classifier)
    ]
    segmented = [doc for doc in references if ann.stored(doc, "edus")]
    marked = [Example(nlp(doc.text), doc) for doc in references if ann.stored(doc, "connectives")]
    connectives = scoring.score_connectives(marked)
    return {
        "scheme": name,
        "documents": len(references),
        "counts": dict(sorted(Counter(labels).items())),
        "model": _parsing(nlp, segmented, name, track) | scoring.label_scores(labels, guesses) | connectives,
        "baseline": _baseline(nlp, segmented, name, commonest)
        | scoring.label_scores(labels, [commonest] * len(labels)),
    }


def _in_scheme(doc: Doc, classifier: Classifier | Finder) -> Doc:
    """The Doc with the relations of the classifier's scheme. A file that has one scheme need not name it."""
    if ann.stored(doc, "relations") is None:
        return doc
    relations = ann.get_relations(doc)
    if len({relation.scheme for relation in relations}) > 1:
        relations = [relation for relation in relations if relation.scheme == classifier.scheme]
    doc = doc.copy()
    spelling = {label.lower(): label for label in classifier.labels}
    ann.set_relations(
        doc, [replace(r, scheme=classifier.scheme, label=spelling.get(r.label.lower(), r.label)) for r in relations]
    )
    return doc


def _evaluate_own(nlp: Language, references: list[Doc], classifier: Finder, track: Track) -> Scores:
    """A user's scheme has no coarse classes, may give a pair several labels, and finds no relation for `none`."""
    gold, guesses = [], []
    annotated = list(filter(is_whole, references))
    for doc in track(references, "Labelling"):
        rows: dict[Any, tuple[Pair, set[str]]] = {}
        for i, r in enumerate(ann.get_relations(doc)):
            pair = Pair(r.arg1, r.arg2, r.head)
            rows.setdefault(pair if classifier.labeller.scheme.multi else i, (pair, set()))[1].update(
                map(str.strip, r.label.split(";"))
            )
        gold += [frozenset(labels) for _, labels in rows.values()]
        labelled = label_pairs(nlp, doc.text, [pair for pair, _ in rows.values()], classifier)
        guesses += [frozenset(relation.label.split(SEPARATOR)) for relation in labelled]
        ann.set_relations(doc, [r for r in ann.get_relations(doc) if r.label != NONE])
    commonest = Counter(gold).most_common(1)[0][0]
    segmented = [doc for doc in references if ann.stored(doc, "edus")]
    sides = {
        "model": _parsing(nlp, segmented, classifier.scheme, track) | _set_scores(gold, guesses),
        "baseline": _baseline(nlp, segmented, classifier.scheme, min(commonest))
        | _set_scores(gold, [commonest] * len(gold)),
    }
    return {
        "scheme": classifier.scheme,
        "findings": score_findings(nlp, annotated, classifier, track) if annotated else None,
        "documents": len({str(ann.doc_id(doc) or i) for i, doc in enumerate(references)}),
        "counts": dict(sorted(Counter(label for labels in gold for label in labels).items())),
        **{
            side: {key: None if "coarse" in key else value for key, value in own.items()} for side, own in sides.items()
        },
    }


def _set_scores(gold: Sequence[frozenset[str]], guesses: Sequence[frozenset[str]]) -> Scores:
    """Like `label_scores`, for sets of labels. A pair is right if its whole set is."""
    per_type = {}
    for label in sorted(frozenset().union(*gold)):
        score = PRFScore()
        score.score_set(*({i for i, labels in enumerate(side) if label in labels} for side in (guesses, gold)))
        per_type[label] = score.to_dict()
    accuracy = mean(float(a == b) for a, b in zip(gold, guesses, strict=True))
    own = {"acc": accuracy, "macro_f": mean(s["f"] for s in per_type.values()), "per_type": per_type}
    return scoring.label_scores([], []) | own


def _parsing(nlp: Language, references: list[Doc], scheme: str, track: Track) -> Scores:
    raw, given = ([make_example(nlp, doc, layers) for doc in references] for layers in ((), ("edus",)))
    for example in track(raw + given, "Parsing"):
        example.predicted = nlp(example.predicted)
    return _scores(raw, given, scheme)


def _baseline(nlp: Language, references: list[Doc], scheme: str, label: str) -> Scores:
    raw, given = ([make_example(nlp, doc, layers) for doc in references] for layers in ((), ("edus",)))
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
    labelled = scoring.score_relations(raw, scheme=scheme)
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
