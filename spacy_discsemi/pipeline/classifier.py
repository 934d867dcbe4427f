"""`discsemi_classifier`: how the two units of a pair relate."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..doc import annotations as ann
from ..doc.annotations import Pair, Relation, Side, pair_of
from ..doc.proposals import propose_links
from ..doc.siblings import Sibling, lists, siblings
from ..errors import AnnotationError, PipelineError
from ..layout import Outline, outline
from ..metrics.scoring import coarse, label_scores
from ..ml.geometry import Placed, join_groups, join_links, size_bucket
from ..ml.heads import Arguments, argument_vectors
from .base import DiscoursePipe, Loss, gold_outline, with_gold
from .span_scores import span_scores

SIDES: tuple[Side, Side] = ("arg1", "arg2")
RULED_OUT = -1e4
LISTABLE = 0.15  # the least probability of a multinuclear label with which a link counts as a member of a list

Siblings = dict[int, tuple[Sibling, Sibling]]


class Classifier(DiscoursePipe):
    """Labels `doc._.pairs`, and replaces the relations of its own scheme.

    The model scores every label with either argument as the head, so a pair without a direction gets one. A link of a
    nested tree gives two examples: its two units, and the two spans that it joins.
    """

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None, *, scheme: str) -> None:
        # `roles` says of each label whether its head is the nucleus ("head"), both arguments are, or none is.
        super().__init__(nlp, name, model, scorer, labels=[], roles=[], directed=False, temperature=1.0)
        self.scheme = scheme

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if self.model.get_ref("output").has_param("W"):
            raise PipelineError(f"'{self.name}' is trained, so it cannot take the new label {label!r}. Train it anew.")
        self.cfg["labels"].append(label)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        self.require_weights()
        predictions = []
        for doc in docs:
            if len(doc) and ann.stored(doc)["pairs"] is None:
                raise AnnotationError(
                    f"'{self.name}' labels pairs, but the Doc has none. "
                    "Add 'discsemi_pairs' ahead of it, or set doc._.pairs."
                )
            predictions.append(self.label(doc, ann.get_pairs(doc), nested=self.reads_nesting))
        return predictions

    def set_annotations(self, docs: Iterable[Doc], predictions: list[list[Relation]]) -> None:
        for doc, relations in zip(docs, predictions, strict=True):
            propose_links(doc, self.scheme, self.labels, relations)

    @property
    def reads_nesting(self) -> bool:
        """Whether it learned from nested trees."""
        return bool(self.cfg.get("nested"))

    def label(self, doc: Doc, pairs: Sequence[Pair], *, nested: bool = False) -> list[Relation]:
        """A relation for each pair. The likeliest coarse class is chosen first, then its likeliest label.

        If the pairs are the links of the Doc's `nested` tree, the members of a list get one multinuclear label.
        """
        if not pairs:
            return []
        logits = self.logits(doc, pairs)
        chances = softmax(logits / self.cfg["temperature"], axis=(1, 2))
        classes = np.array([coarse(label) for label in self.labels])
        totals = softmax(logits, axis=(1, 2)).sum(axis=1)
        multinuclear = np.array([role == "both" for role in self.cfg["roles"]])
        for links in lists(doc, pairs) if nested else ():
            if len(members := [i for i in links if totals[i] @ multinuclear >= LISTABLE]) > 1:
                shared = totals[members].mean(axis=0) * multinuclear
                totals[members] = shared / shared.sum()
        class_totals = totals @ (classes[:, None] == classes)
        best = np.where(class_totals >= class_totals.max(axis=1, keepdims=True) - 1e-9, totals, -1).argmax(axis=1)
        relations = []
        for pair, pair_chances, index in zip(pairs, chances, best.tolist(), strict=True):
            head = pair.head or (SIDES[pair_chances[:, index].argmax()] if self.cfg["directed"] else None)
            role = self.cfg["roles"][index]
            score = round(min(pair.score * float(pair_chances[:, index].sum()), 1.0), 4)
            nuclearity = head if role == "head" else role
            label = self.labels[index]
            relations.append(
                Relation(pair.arg1, pair.arg2, label, self.scheme, score, head, nuclearity, source="model")
            )
        return relations

    def logits(self, doc: Doc, pairs: Sequence[Pair]) -> np.ndarray:
        """For each pair, a logit for each head (arg1, arg2) and label. A head that is ruled out has a very low one."""
        return self.judge(doc, pairs)[0]

    def judge(self, doc: Doc, pairs: Sequence[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """Those logits, and the last hidden layer under each head. That is empty if the Doc has no words."""
        logits, hidden = np.zeros((len(pairs), 2, len(self.labels))), np.zeros((len(pairs), 2, 0))
        if len(outline(doc).tokens):
            query = arguments(outline(doc), pairs, {})
            vectors, _ = argument_vectors(self.model.get_ref("body"), (self.states(doc), query), False)
            logits += self.model.ops.to_numpy(self.model.get_ref("output").predict(vectors)).reshape(logits.shape)
            hidden = self.model.ops.to_numpy(vectors).reshape(len(pairs), 2, -1)
        # Members of a multinuclear relation attach to the first member, never the other way round.
        logits[:, 1, [role == "both" for role in self.cfg["roles"]]] += RULED_OUT
        return logits + 2 * RULED_OUT * ~self._heads(pairs)[:, :, None], hidden

    def _heads(self, pairs: Sequence[Pair | Relation]) -> np.ndarray:
        """Which heads each pair allows. A model that has seen no direction reads every pair as headed by arg1."""
        heads = [pair.head if self.cfg["directed"] else "arg1" for pair in pairs]
        return np.array([[head != "arg2", head != "arg1"] for head in heads])

    def gold(self, doc: Doc) -> list[Relation]:
        return [relation for relation in ann.get_relations(doc) if relation.scheme == self.scheme]

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        references = [example.reference for example in get_examples()]
        self.require_gold(references, "doc._.relations", "relations")
        records = (record for doc in references for record in ann.stored(doc)["relations"] or ())
        seen = {(r["scheme"], r["label"], r["head"], r["nuclearity"]) for r in records}
        usages = [found[1:] for found in seen if found[0] == self.scheme]
        if not usages:
            schemes = ", ".join(sorted({found[0] for found in seen}))
            raise AnnotationError(
                f"'{self.name}' learns the scheme {self.scheme!r}, but the training data has only {schemes}. "
                "Set the component's `scheme` to that."
            )
        self.cfg["labels"] = sorted({*self.labels, *(label for label, _, _ in usages)})
        roles = [{nuclearity for other, _, nuclearity in usages if other == label} - {None} for label in self.labels]
        self.cfg["roles"] = ["both" if found == {"both"} else "head" if found else None for found in roles]
        self.cfg["directed"] = any(head for _, head, _ in usages)
        self.cfg["nested"] = self.cfg["directed"] and any(siblings(doc, self.gold(doc)) for doc in references)
        self.model.get_ref("output").set_dim("nO", len(self.labels), force=True)
        self.initialize_model(get_examples)

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[Arguments, Loss] | None:
        parts, offsets, relations = [], [], []
        for example, start in zip(examples, starts, strict=True):
            gold = self.gold(example.reference) if with_gold(example, "relations") else []
            if gold and len(outline(example.predicted).tokens):
                spans = siblings(example.reference, gold) if self.reads_nesting else {}
                parts.append(arguments(gold_outline(example), gold, spans))
                offsets.append(start)
                relations += [*gold, *(gold[i] for i in spans)]
        if not parts:
            return None
        if unknown := {relation.label for relation in relations} - set(self.labels):
            raise AnnotationError(
                f"'{self.name}' was not initialized with the labels {sorted(unknown)}. Add them first."
            )
        truth = np.array([[relation.label] for relation in relations]) == np.array(self.labels)
        allowed = self._heads(relations)[:, :, None]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            scores = log_softmax(flat.reshape(len(truth), 2, -1).astype(float), axis=(1, 2))
            target = softmax(np.where(allowed, scores, RULED_OUT), axis=1) * truth[:, None, :]
            right = np.logaddexp.reduce(np.where(allowed, scores, RULED_OUT), axis=1) * truth
            return -float(right.sum()), (np.exp(scores) - target).reshape(flat.shape)

        return join_arguments(parts, offsets), loss

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """The scorer's figures, and those for the labels of gold pairs. Keys begin with the scheme's name."""
        examples = list(examples)
        gold, guesses = [], []
        for example in examples:
            relations = self.gold(example.reference)
            pairs = ann.on_doc((pair_of(r) for r in relations), example.predicted)
            gold += [relation.label for relation in relations]
            guesses += [relation.label for relation in self.label(example.predicted, pairs)]
        scores = super().score(examples, **options, scheme=self.scheme)
        scores |= {f"{self.scheme}_{key}": value for key, value in label_scores(gold, guesses).items()}
        return scores | span_scores(scores, self.scheme, examples, default=True)


def arguments(layout: Outline, pairs: Sequence[Pair | Relation], spans: Siblings) -> Arguments:
    """The model's query: two links, headed by arg1 and by arg2, for each pair and then for each two spans."""
    sides = [*((Sibling(pair.arg1.offsets, 0), Sibling(pair.arg2.offsets, 0)) for pair in pairs), *spans.values()]
    units = sorted({side.sample for both in sides for side in both})
    index = {unit: i for i, unit in enumerate(units)}
    ends = np.array([[index[left.sample], index[right.sample]] for left, right in sides])
    sizes = np.array([[left.size, right.size] for left, right in sides])
    placed = Placed(layout, units)
    links = placed.links(
        ends[:, ::-1].ravel(), ends.ravel(), *(size_bucket(s.ravel()) for s in (sizes[:, ::-1], sizes))
    )
    return Arguments(placed.groups(), links, Placed.sentences(layout).groups(), placed.sentence)


def join_arguments(parts: Sequence[Arguments], tokens: Sequence[int]) -> Arguments:
    starts = np.cumsum([0, *(len(part.sentences.lengths) for part in parts)])
    unit_starts = np.cumsum([0, *(len(part.sentence_of) for part in parts[:-1])]).tolist()
    return Arguments(
        join_groups([part.units for part in parts], tokens),
        join_links([part.links for part in parts], unit_starts),
        join_groups([part.sentences for part in parts], tokens),
        np.concatenate([part.sentence_of + start for part, start in zip(parts, starts, strict=False)]),
    )
