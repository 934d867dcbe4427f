"""The pairs or units of raw text that are most worth labelling next, as the rows of a sheet."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..doc.annotations import Pair
from ..doc.rows import shape_of, texts_of, units_of
from ..errors import AnnotationError
from ..features.seeds import Seeds, pattern
from ..layout import outline
from ..linear import selection
from ..linear.matrices import stack
from ..pipeline.finder.component import Finder
from ..pipeline.loading import load_pipeline
from ..progress import Track, untracked
from . import suggestions
from .assembly import Recipe, add_finder, load_base
from .examples import pair_id, pair_key
from .raw import Passage, Text, sample_text
from .suggestions import Offer

POOL = 250_000  # characters that are searched, or more for a large sheet
AROUND = 200  # characters of context on either side
NEAR_MISS = 0.05  # the least score of one

# The part of a sheet for each `Kind` of offer. What a kind lacks goes to the others, in their order.
PARTS = np.array([12, 8, 6, 2, 1, 0.3])


class Pick(NamedTuple):
    """A row of the sheet."""

    id: str
    doc: str
    arg1: str
    arg2: str
    label: str
    head: str
    hint: str
    context: str
    spans1: str
    spans2: str


def load_sampler(model: str | None, lang: str | None) -> Finder:
    """A trained pipeline's finder, or else an untrained one on a base, which supplies features."""
    if model not in (None, "none"):
        nlp = load_pipeline(str(model), lang)
        if trained := [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Finder)]:
            return trained[-1]
    return add_finder(load_base(model, lang), Recipe())


def sample(
    finder: Finder,
    texts: Iterable[Text],
    n: int,
    *,
    unit: str | None = None,
    seeds: Mapping[str, Sequence[str]] | None = None,
    skip: Collection[str] = (),
    track: Track = untracked,
) -> list[Pick]:
    """Up to `n` varied rows: a trained finder's findings and near misses, rows with seed words, and the parser's links.

    `unit` is "pair", "clause" or "sentence", and defaults to what the finder learned. `skip` has the keys to leave out.
    """
    words = {**finder.labeller.scheme.seeds, **(seeds or {})}
    unit = unit or ("sentence" if list(finder.labeller.scheme.shapes) == ["unit"] else "pair")
    passages, _ = sample_text(texts, max(POOL, 600 * n), wanted=[pattern(phrases) for phrases in words.values()])
    picks, kinds, parts, known = [], [], [], {*skip, *finder.seen}
    for passage in track(passages, "Reading"):
        doc, fresh = finder.base.parse(passage.text), []
        for offer in _offers(finder, doc, unit, Seeds(words)):
            name, key = pair_id(texts_of(offer.pair)), pair_key(texts_of(offer.pair))
            is_new = known.isdisjoint((name, key))  # a pipeline of format 1 has its examples' ids
            known.add(key)
            if is_new and _has_words(offer.pair):
                fresh.append(offer.pair)
                kinds.append(offer.kind)
                picks.append(_pick(name, passage, offer))
        if fresh:
            parts.append(finder.labeller.read([(doc, fresh, None)]))
    if not picks:
        raise AnnotationError("The text has no rows that are not labelled yet. Give more text.")
    chosen = _choose(selection.embed(stack(parts)), np.array(kinds), np.array([pick.hint for pick in picks]), n)
    # Ids are hashes, so this order is a shuffle, and a sheet that is labelled only in part is still varied.
    return sorted(picks[i] for i in chosen)


def _offers(finder: Finder, doc: Doc, unit: str, seeds: Seeds) -> list[Offer]:
    found = suggestions.found(finder, doc, NEAR_MISS) if finder.labeller.linear else []
    found = [offer for offer in found if (shape_of(offer.pair) == "pair") == (unit == "pair")]
    found.sort(key=lambda offer: -offer.pair.score)
    if unit == "pair":
        return [*found, *suggestions.links(finder, doc, seeds)]
    return [*found, *suggestions.units(finder, doc, seeds, sentences=unit == "sentence")]


def _choose(vectors: np.ndarray, kinds: np.ndarray, hints: np.ndarray, n: int) -> list[int]:
    """Varied rows of each kind. Within a kind, the labels that are hinted at get equal parts."""
    chosen: list[int] = []
    for kind, quota in enumerate(_share_out(n, PARTS, np.bincount(kinds, minlength=len(PARTS)))):
        labels, sizes = np.unique(hints[kinds == kind], return_counts=True)
        for label, part in zip(labels, _share_out(quota, np.sqrt(sizes), sizes), strict=True):
            rows = np.flatnonzero((kinds == kind) & (hints == label))
            chosen += rows[selection.varied(vectors[rows], part)].tolist()
    return chosen


def _share_out(total: int, parts: np.ndarray, available: np.ndarray) -> list[int]:
    """Whole numbers in about the proportions of `parts`, none above what is available."""
    taken = np.zeros(len(parts), dtype=int)
    for _ in range(min(total, available.sum())):
        taken[np.argmax(np.where(taken < available, parts / (taken + 0.5), 0))] += 1
    return taken.tolist()


def _has_words(pair: Pair) -> bool:
    return all(any(map(str.isalpha, text)) for text in texts_of(pair))


def _pick(name: str, passage: Passage, offer: Offer) -> Pick:
    pair = offer.pair
    arg1, arg2 = [*texts_of(pair), ""][:2]
    offsets = ([[passage.start + start, passage.start + end] for start, end in unit.offsets] for unit in units_of(pair))
    spans1, spans2 = [*map(json.dumps, offsets), ""][:2]
    return Pick(name, passage.document, arg1, arg2, "", pair.head or "", offer.label, _context(pair), spans1, spans2)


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
