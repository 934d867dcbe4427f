"""The pairs of raw text that are most worth labelling next, as the rows of a sheet."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ..doc.annotations import Pair
from ..errors import AnnotationError
from ..features.evidence import texts_of, units_of
from ..layout import outline
from ..linear import selection
from ..linear.matrices import stack
from ..pipeline.linear import LinearClassifier
from ..pipeline.loading import load_pipeline
from ..progress import Track, untracked
from .assembly import Recipe, add_classifier, load_base
from .examples import pair_id
from .raw import Passage, Text, parse, sample_text

POOL = 250_000  # characters that are searched, or more for a large sheet
AROUND = 200  # characters of context on either side


class Pick(NamedTuple):
    """A row of the sheet."""

    id: str
    doc: str
    arg1: str
    arg2: str
    label: str
    hint: str
    context: str


def load_sampler(model: str | None, lang: str | None) -> tuple[Language, LinearClassifier]:
    """A trained pipeline with its classifier, or else a base with an untrained one, which supplies features."""
    if model not in (None, "none"):
        nlp = load_pipeline(str(model))
        if trained := [pipe for _, pipe in nlp.pipeline if isinstance(pipe, LinearClassifier)]:
            return nlp, trained[-1]
    nlp = load_base(model, lang)
    return nlp, add_classifier(nlp, Recipe())


def sample(
    nlp: Language,
    classifier: LinearClassifier,
    texts: Iterable[Text],
    n: int,
    *,
    seeds: Mapping[str, Sequence[str]] | None = None,
    skip: Collection[str] = (),
    track: Track = untracked,
) -> list[Pick]:
    """Up to `n` pairs: varied ones or, if the classifier is trained, informative ones.

    Half of them go to pairs with a label's seed words, where there are such. `skip` has the ids to leave out.
    """
    patterns = {label: _pattern(words) for label, words in (seeds or {}).items() if words}
    passages, _ = sample_text(texts, max(POOL, 600 * n), wanted=list(patterns.values()))
    picks, parts, known = [], [], {*skip, *classifier.cfg["seen"]}
    for passage in track(passages, "Reading"):
        doc, fresh = parse(nlp, passage.text), []
        for *_, pair in classifier.oriented(classifier.candidates(doc)):
            if (name := pair_id(texts_of(pair))) not in known and _has_words(pair):
                known.add(name)
                fresh.append(pair)
                picks.append(_pick(name, passage, pair, patterns))
        if fresh:
            parts.append(classifier.structural.extended(classifier.read([(doc, fresh)])))
    if not picks:
        raise AnnotationError("The text has no pairs that are not labelled yet. Give more text.")
    sources = stack(parts)
    vectors = selection.embed(sources)
    doubt = selection.doubts(classifier.linear, sources, multi=classifier.cfg["multi"]) if classifier.labels else None
    free = np.ones(len(picks), dtype=bool)

    def choose(among: np.ndarray, size: int) -> None:
        rows = np.flatnonzero(among & free)
        own = (
            selection.varied(vectors[rows], size)
            if doubt is None
            else selection.informative(vectors[rows], doubt[rows], size)
        )
        free[rows[own]] = False

    for label in patterns:
        quota = min(max(n // 2 // len(patterns), 1), n - int((~free).sum()))
        choose(np.array([label in pick.hint.split("; ") for pick in picks]), quota)
    choose(free, n - int((~free).sum()))
    # Ids are hashes, so this order is a shuffle, and a sheet that is labelled only in part is still varied.
    return sorted(picks[i] for i in np.flatnonzero(~free))


def _pattern(words: Sequence[str]) -> re.Pattern[str]:
    """Whole words in any case. Scripts from Thai onwards in Unicode mostly put no spaces between words."""
    phrases = "|".join(r"\s+".join(map(re.escape, word.split())).replace("'", "['’]") for word in words)
    letter = r"[^\W\u0e00-\U0010ffff]"
    return re.compile(f"(?<!{letter})(?:{phrases})(?!{letter})", re.IGNORECASE)


def _has_words(pair: Pair) -> bool:
    return all(any(map(str.isalpha, text)) for text in texts_of(pair))


def _pick(name: str, passage: Passage, pair: Pair, patterns: Mapping[str, re.Pattern[str]]) -> Pick:
    texts = texts_of(pair)
    hint = "; ".join(label for label, pattern in patterns.items() if any(map(pattern.search, texts)))
    return Pick(name, passage.document, texts[0], "".join(texts[1:]), "", hint, _context(pair))


def _context(pair: Pair) -> str:
    """The text around the arguments, which stand in brackets. A long gap between them is cut."""
    text = outline(pair.arg1.doc).text
    pieces = sorted(piece for unit in units_of(pair) for piece in unit.offsets)
    start, end = pieces[0][0], pieces[0][0]
    parts = [text[:start] if start <= AROUND else "… " + text[start - AROUND : start].split(" ", 1)[-1]]
    for start, stop in pieces:
        gap = text[end:start]
        parts += [gap if len(gap) <= 2 * AROUND else f"{gap[:AROUND]} … {gap[-AROUND:]}", f"⟦{text[start:stop]}⟧"]
        end = stop
    parts.append(text[end:] if len(text) - end <= AROUND else text[end : end + AROUND].rsplit(" ", 1)[0] + " …")
    return " ".join("".join(parts).split())
