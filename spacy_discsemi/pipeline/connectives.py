"""`discsemi_connectives`: the words that signal a relation, and the relation that each signals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..doc import annotations as ann
from ..doc.annotations import Ranges, Relation, Unit
from ..doc.proposals import has_given_connectives, propose_connectives
from ..layout import Outline, outline
from ..metrics.scoring import coarse, link
from ..ml.geometry import neighbours
from .base import DiscoursePipe, Loss, with_gold

OUTSIDE, BEGINS, INSIDE, RESUMES = range(4)  # the last begins a later part, as "then" does after "if"
LIKELY = 0.15  # a connective that fits no relation better than this is tied to none


class ConnectiveFinder(DiscoursePipe):
    """Sets `doc._.connectives`, unless a user gave them, and the connective of the relations before it."""

    layer = "connectives"

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None) -> None:
        # `ties` counts, for each situation in training, how often the connective was the relation's and how often it
        # could have been. `splits` lists the first words of a split connective's parts.
        super().__init__(nlp, name, model, scorer, ties={}, splits=[])

    def predict(self, docs: Iterable[Doc]) -> list[list[Unit]]:
        self.require_weights()
        return [ann.get_connectives(doc) if has_given_connectives(doc) else self.find(doc) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[list[Unit]]) -> None:
        for doc, connectives in zip(docs, predictions, strict=True):
            if not has_given_connectives(doc):
                propose_connectives(doc, connectives)
            if relations := ann.get_relations(doc):
                tied = zip(relations, self.tie(connectives, relations), strict=True)
                is_edited = ann.stored(doc)["annotated"]
                ann.set_relations(doc, [old if is_edited and old.source == "person" else new for old, new in tied])

    def find(self, doc: Doc) -> list[Unit]:
        layout = outline(doc)
        if not len(layout.tokens) or ann.stored(doc)["foreign"]:
            return []
        query = neighbours(layout, np.arange(len(layout.tokens)))
        tags = self.model.ops.to_numpy(self.model.get_ref("body").predict((self.states(doc), query))).argmax(axis=1)
        found: list[list[list[int]]] = []  # the first and last word of each part of each connective
        part = [-2, -2]
        for word in np.flatnonzero((tags != OUTSIDE) & ~layout.bound).tolist():
            if tags[word] == INSIDE and part[1] == word - 1 and layout.sentence[word - 1] == layout.sentence[word]:
                part[1] = word
                continue
            part = [word, word]
            begun = [
                parts
                for parts in found[-8:]
                if tags[word] == RESUMES
                and layout.sentence[parts[0][0]] == layout.sentence[word]
                and f"{layout.forms[parts[0][0]]} {layout.forms[word]}".lower() in self.cfg["splits"]
            ]
            if begun:
                begun[-1].append(part)
            else:
                found.append([part])
        return [Unit(doc, tuple((layout.starts[a], layout.ends[b]) for a, b in parts)) for parts in found]

    def tie(self, connectives: Sequence[Unit], relations: Sequence[Relation]) -> list[Relation]:
        """Give each connective to at most one link, the likeliest ties first. All schemes' relations on it get it."""
        chances = [
            (self._chance(keys), connective, link(r)) for connective, r, keys in _options(connectives, relations)
        ]
        markers: dict[tuple[int, int], Unit] = {}
        taken = set()
        for chance, connective, tied_link in sorted(chances, key=lambda option: -option[0]):
            if chance >= LIKELY and tied_link not in markers and connective not in taken:
                markers[tied_link] = connective
                taken.add(connective)
        return [replace(r, marker=markers[link(r)]) if not r.marker and link(r) in markers else r for r in relations]

    def _chance(self, keys: Sequence[str]) -> float:
        """The share of ties in the most specific situation, smoothed towards the more general ones."""
        chance = 0.5
        for key in keys:
            tied, seen = self.cfg["ties"].get(key, (0, 0))
            chance = (tied + 2 * chance) / (seen + 2)
        return chance

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        examples = list(get_examples())
        self.require_gold((example.reference for example in examples), "doc._.connectives", "connectives")
        seen: Counter[str] = Counter()
        tied: Counter[str] = Counter()
        splits = set()
        for doc in (example.reference for example in examples):
            connectives, relations = ann.get_connectives(doc), ann.get_relations(doc)
            for first, *later in (connective.spans for connective in connectives):
                splits |= {f"{first[0].lower_} {span[0].lower_}" for span in later}
            schemes = {relation.scheme for relation in relations if relation.marker}
            for connective, relation, keys in _options(connectives, [r for r in relations if r.scheme in schemes]):
                seen.update(keys)
                tied.update(keys if relation.marker == connective else ())
        self.cfg.update(ties={key: [tied[key], seen[key]] for key in sorted(seen)}, splits=sorted(splits))
        self.initialize_model(lambda: examples)

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[np.ndarray, Loss] | None:
        rows, answers = [], []
        for example, start in zip(examples, starts, strict=True):
            if with_gold(example, "connectives"):
                layout = outline(example.predicted)
                tags = gold_tags(layout, [unit.offsets for unit in ann.get_connectives(example.reference)])
                rows.append(start + neighbours(layout, np.flatnonzero(tags >= 0)))
                answers.append(tags[tags >= 0])
        if not sum(map(len, rows)):
            return None
        truth = np.concatenate(answers)[:, None] == np.arange(4)

        def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
            scores = log_softmax(logits, axis=1)
            return -float(scores[truth].sum()), np.exp(scores) - truth

        return np.concatenate(rows), loss


def gold_tags(layout: Outline, connectives: Iterable[Ranges]) -> np.ndarray:
    """A tag for each word; -1 where a gold connective does not begin and end with words."""
    tags = np.full(len(layout.tokens), OUTSIDE)
    for parts in connectives if len(tags) else ():
        for i, ((start, end), (first, last)) in enumerate(zip(parts, layout.words_in(parts), strict=True)):
            aligned = layout.starts[first] == start and layout.ends[last - 1] == end
            tags[first:last] = INSIDE if aligned else -1
            tags[first] = (RESUMES if i else BEGINS) if aligned else -1
    return tags


def _options(connectives: Sequence[Unit], relations: Sequence[Relation]) -> Iterator[tuple[Unit, Relation, list[str]]]:
    """The relations that each connective could signal, each with keys for the situation from general to specific.

    They are the relations of the unit that holds it and, for "But if it rains, we stay", those of that unit's head.
    """
    roles = defaultdict(list)
    for relation in relations:
        for side, unit in (("arg1", relation.arg1), ("arg2", relation.arg2)):
            roles[unit].append((relation, f"{side} {'head' if relation.head == side else 'dependent'}"))
    pieces = sorted(((piece, unit) for unit in roles for piece in unit.offsets), key=lambda item: item[0])
    starts = np.array([start for (start, _), _ in pieces], dtype=int)
    for connective in connectives:
        at = starts.searchsorted(connective.start_char, "right") - 1
        if at < 0 or connective.start_char >= pieces[at][0][1]:
            continue
        unit, form = pieces[at][1], " ".join(connective.text.lower().split())
        place = "first" if connective.start_char == unit.start_char else "later"
        options = [(relation, f"{role} {place}") for relation, role in roles[unit]]
        for above in {r.arg2 for r, role in roles[unit] if role == "arg1 dependent" and r.head}:
            options += [(r, f"{role} above") for r, role in roles[above] if r.arg1 != unit and role.startswith("arg2")]
        for relation, slot in options:
            yield connective, relation, [slot, f"{slot}|{form}", f"{slot}|{form}|{coarse(relation.label)}"]
