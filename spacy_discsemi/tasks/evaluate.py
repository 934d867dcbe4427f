"""Scoring a pipeline against gold documents, beside baselines that learn nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .. import formats
from ..corpora.corpus import make_example
from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation, Unit, pair_of
from ..doc.rows import NONE, SEPARATOR, labels_by_pair
from ..errors import AnnotationError, LanguageError, warn_of
from ..formats.tables.labels import plain_number, split_known
from ..formats.treebanks.senses import is_sense, second_level
from ..layout import outline
from ..metrics import scoring
from ..metrics.parseval import parseval
from ..metrics.scoring import Scores
from ..pipeline.finder.component import Finder
from ..pipeline.language_filter import LanguageFilter
from ..pipeline.loading import as_pipeline
from ..pipeline.schemes import SchemePipe, classifier_of, restoring_disabled
from ..progress import Track, untracked
from ..training.examples import is_whole
from .findings import score_findings
from .predict import label_pairs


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
    model does not read.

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
    labelled = any(ann.stored(doc)["relations"] for doc in references)
    if not any(ann.stored(doc)[layer] for doc in references for layer in ("edus", "relations", "connectives")):
        raise AnnotationError("There are no gold EDUs or labels to score against. Give an annotated or labelled file.")
    classifier = classifier_of(nlp, scheme or _scheme_of(nlp, references)) if labelled else None
    references = [_in_scheme(doc, classifier) for doc in references] if classifier else references
    labels = [relation.label for doc in references for relation in ann.get_relations(doc)]
    if classifier and not set(labels) & set(classifier.labels):
        raise AnnotationError(
            f"The gold labels ({', '.join(sorted(set(labels))[:4])}, …) are not those of the scheme "
            f"{classifier.scheme!r} ({', '.join(classifier.labels[:4])}, …). Choose another model or label column."
        )
    if isinstance(classifier, Finder):
        return _evaluate_finder(nlp, references, classifier, track)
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
    marked = [Example(nlp(doc.text), doc) for doc in references if ann.stored(doc)["connectives"]]
    connectives = scoring.score_connectives(marked)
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
    classifiers = (pipe for _, pipe in nlp.components if isinstance(pipe, SchemePipe))
    return {label for pipe in classifiers if scheme in (None, pipe.scheme) for label in pipe.labels}


def _scheme_of(nlp: Language, references: list[Doc]) -> str | None:
    """`pdtb` if that is off and the gold is its own; None stands for the pipeline's default."""
    if "pdtb" not in nlp.disabled:
        return None
    relations = [relation for doc in references for relation in ann.get_relations(doc)]
    if {relation.scheme for relation in relations} == {"pdtb"}:
        return "pdtb"
    labels = {relation.label.lower() for relation in relations}
    is_unknown = labels.isdisjoint(label.lower() for label in classifier_of(nlp).labels)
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


def _in_scheme(doc: Doc, classifier: SchemePipe) -> Doc:
    """The Doc with the relations of the classifier's scheme. A file that has one scheme need not name it."""
    if ann.stored(doc)["relations"] is None:
        return doc
    relations = ann.get_relations(doc)
    if len({relation.scheme for relation in relations}) > 1:
        relations = [relation for relation in relations if relation.scheme == classifier.scheme]
    doc = doc.copy()
    spelling = {plain_number(label.lower()): label for label in classifier.labels}
    respelt = []
    for relation in relations:
        for label in _meant(relation.label, spelling, senses=classifier.scheme == "pdtb"):
            respelt.append(replace(relation, scheme=classifier.scheme, label=label))
    ann.set_relations(doc, respelt)
    return doc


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


def _evaluate_finder(nlp: Language, references: list[Doc], classifier: Finder, track: Track) -> Scores:
    """A user's scheme has no coarse classes, may give a pair several labels, and finds no relation for `none`."""
    gold, guesses = [], []
    annotated = list(filter(is_whole, references))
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
        "findings": score_findings(nlp, annotated, classifier, track) if annotated else None,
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
