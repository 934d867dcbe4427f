"""From labelled rows and raw text to a trained pipeline."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from .. import __version__
from ..doc import annotations as ann
from ..errors import AnnotationError
from ..features.evidence import name_vectors, texts_of
from ..linear.coverage import fit_coverage
from ..linear.logistic import fit
from ..linear.matrices import Matrices, count, stack, take
from ..pipeline.linear import LinearClassifier
from ..progress import Track, untracked
from ..workers import Workers, in_shards
from .assembly import Recipe, add_classifier, load_base, sentence_shapes, teach_openers
from .examples import Labelled, Source, check, pair_id, read_examples
from .raw import Text, sample_text
from .reading import RawReader, read_raw
from .report import cross_validate, groups_of

logger = logging.getLogger("spacy_discsemi")

ENOUGH_RAW = 500  # pairs; with fewer, the labelled rows' own text shows what else a text holds


def train(
    labelled: Iterable[Source] | str | Path,
    *,
    raw: Iterable[Text] | Text = (),
    lang: str | None = None,
    base: str | Path | None = None,
    scheme: str = "custom",
    label_column: str = "label",
    syntax: str | None = None,
    recipe: Recipe | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    warn: Callable[[str], object] = logger.warning,
    track: Track = untracked,
) -> Language:
    """A pipeline that gives raw text the labels of these examples. Its report is `nlp.meta["report"]`.

    `labelled` has tuples `(arg1, arg2, label)`, annotated Docs, or files. `raw` has texts, Docs, or `Path`s.
    """
    if not scheme.strip():
        raise AnnotationError("The scheme needs a name.")
    recipe, base, workers = recipe or Recipe(), None if base is None else str(base), Workers(jobs, scheduler)
    nlp = load_base(base, lang)
    given = [labelled] if isinstance(labelled, str | Path | Doc) else labelled
    rows = read_examples(given, nlp, label_column=label_column, scheme=scheme).rows
    for note in (notes := check(rows)):
        warn(note)
    passages, length = sample_text([raw] if isinstance(raw, str | Path | Doc) else raw, recipe.raw_characters)

    classifier = add_classifier(nlp, recipe, scheme=scheme, syntax=syntax)
    Y = prepare(nlp, classifier, rows)
    sources = read_rows(nlp, classifier, rows, track)
    reader = RawReader.like(nlp, classifier, base, recipe, syntax)
    shards = track(list(in_shards((passage.text for passage in passages), len)), "Reading raw text")
    parts = [part for _, part in workers.map(reader, shards) if part]
    pool = stack(parts) if parts else {}
    if pool:
        classifier.structural.learn(pool)
        pool = classifier.structural.extended(pool)
    sources = classifier.structural.extended(sources)

    groups, by_document = groups_of(rows)
    model = fit(
        sources,
        Y,
        groups,
        recipe.method,
        multi=classifier.cfg["multi"],
        raw=pool,
        names=name_vectors(classifier.labels),
    )
    classifier.model.attrs["labels"] = tuple(model)
    if classifier.none is not None:
        others = _others(nlp, classifier, rows, pool)
        covered = fit_coverage(sources, others, groups, ~Y[:, classifier.none])
        classifier.model.attrs["coverage"] = covered and tuple(covered)
    report, classifier.cfg["temperature"] = cross_validate(
        rows, classifier.labels, sources, Y, groups, recipe.method, pool, track
    )
    report["raw_text"] |= {"characters": length, "pairs": count(pool)}

    # The pipeline's vocabulary now holds the user's words, so a fresh one takes over the weights.
    trained = load_base(base, lang)
    teach_openers(trained, rows)
    final = add_classifier(trained, recipe, scheme=scheme, syntax=syntax)
    final.cfg, final.structural.theta = classifier.cfg, classifier.structural.theta
    final.model.attrs.update(classifier.model.attrs)
    _describe(trained, scheme)
    trained.meta["report"] = report | {"by_document": by_document, "shares": model.shares, "warnings": notes}
    return trained


def prepare(nlp: Language, classifier: LinearClassifier, rows: Sequence[Labelled]) -> np.ndarray:
    """Tell the pipeline what the rows are like. Returns their labels as a table of truth values."""
    teach_openers(nlp, rows)
    classifier.cfg.update(sentences=sentence_shapes(rows), seen=sorted({pair_id(texts_of(row.pair)) for row in rows}))
    pairs, labels = [row.pair for row in rows], [row.labels for row in rows]
    return classifier.describe(pairs, labels, context=all(row.context for row in rows))


def read_rows(
    nlp: Language, classifier: LinearClassifier, rows: Sequence[Labelled], track: Track = untracked
) -> Matrices:
    """The rows' features. A document is read once, and only its text: no gold annotation reaches them."""
    by_doc: dict[Doc, list[int]] = {}
    for i, row in enumerate(rows):
        by_doc.setdefault(row.pair.arg1.doc, []).append(i)

    def case(doc: Doc, own: list[int]) -> tuple[Doc, list[ann.Pair]]:
        doc = classifier.encode(nlp.make_doc(doc.text)) if classifier.cfg["context"] else doc
        return doc, ann.on_doc((rows[i].pair for i in own), doc)

    matrices = classifier.read(case(doc, own) for doc, own in track(list(by_doc.items()), "Reading the labelled pairs"))
    return take(matrices, np.argsort(np.concatenate(list(by_doc.values()))))


def _others(nlp: Language, classifier: LinearClassifier, rows: Sequence[Labelled], pool: Matrices) -> Matrices:
    """Pairs as the pipeline finds them in running text."""
    if count(pool) >= ENOUGH_RAW:
        return pool
    texts = list(dict.fromkeys(row.pair.arg1.doc.text for row in rows))
    if not classifier.cfg["context"]:
        closed = [text[0].upper() + text[1:].rstrip(",;:") + "." * (text[-1] not in ".!?。！？") for text in texts]
        texts = [" ".join(closed[i : i + 4]) for i in range(0, len(closed), 4)]
    own = read_raw(nlp, classifier, [passage.text for passage in sample_text(texts, 50_000)[0]])
    parts = [part for part in (pool, own and classifier.structural.extended(own)) if part]
    return stack(parts) if parts else {}


def _describe(nlp: Language, scheme: str) -> None:
    """The base's licence and sources stay, since its weights are part of the pipeline. Its scores do not."""
    base = {key: nlp.meta.get(key) for key in ("name", "version", "license")} if nlp.disabled else None
    nlp.meta.pop("performance", None)
    nlp.meta.update(
        name="discsemi_custom", version="0.0.0", description=f"Discourse relations of the scheme {scheme!r}."
    )
    nlp.meta.update(base=base, discsemi_version=__version__)
