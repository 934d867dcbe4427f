"""`discsemi_pairs`: which units belong together."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.special import expit, logit
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..doc import annotations as ann
from ..doc.annotations import Pair, Range, Side, Unit
from ..errors import AnnotationError, PipelineError
from ..layout import outline
from ..metrics.scoring import attachment
from ..ml import tree
from ..ml.geometry import Placed, join_groups, join_links
from ..plugins import Strategy, required
from .base import DiscoursePipe, Loss, with_gold
from .strategies import given


class PairBuilder(DiscoursePipe):
    """Sets `doc._.pairs`, unless the Doc has pairs already. Only a learned strategy needs training."""

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None, *, strategy: str) -> None:
        super().__init__(nlp, name, model, scorer, slope=1.0, intercept=0.0)
        self.strategy: Strategy = required(nlp.meta, name, "discsemi_pair_strategies", [strategy])[strategy]

    def predict(self, docs: Iterable[Doc]) -> list[list[Pair] | None]:
        if self.strategy.learned:
            self.require_weights()
        return [self._build(doc) if ann.stored(doc, "pairs") is None else None for doc in docs]

    def _build(self, doc: Doc) -> list[Pair]:
        if len(doc) and self.strategy.needs_edus and ann.stored(doc, "edus") is None:
            raise AnnotationError(
                f"'{self.name}' pairs up EDUs, but the Doc has none. "
                "Add 'discsemi_segmenter' ahead of it, or set doc._.edus."
            )
        return self.strategy.build(doc, self)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[list[Pair] | None]) -> None:
        for doc, pairs in zip(docs, predictions, strict=True):
            if pairs is not None:
                ann.set_pairs(doc, pairs)
                ann.store(doc, proposed=self.strategy.build is not given)

    def attach(self, doc: Doc, edus: list[Range], certainty: list[float] | None = None) -> list[Pair]:
        """The links of the best tree over these EDUs. `certainty` is the probability of each EDU's start."""
        if len(edus) < 2 or not len(outline(doc).tokens):
            return []
        placed = Placed(outline(doc), [(edu,) for edu in edus])
        vectors = self.model.get_ref("units").predict((self.states(doc), placed.groups()))

        def score(links: Any) -> np.ndarray:
            used, index = np.unique(np.stack(links[:2]), return_inverse=True)
            links = links._replace(dependents=index[0], heads=index[1])
            return self.model.ops.to_numpy(self.model.get_ref("scorer").predict((vectors[used], links)))

        heads, chances = tree.decode(placed, score)
        owners: list[int] = []
        pieces = defaultdict(list)
        for i, head in enumerate(heads):
            owners.append(owners[head[0]] if head and head[1] else i)
            pieces[owners[i]].append(edus[i])
        units = {owner: Unit(doc, tuple(own)) for owner, own in pieces.items()}
        pairs = []
        for i, head in enumerate(heads):
            if head and not head[1]:
                j = owners[head[0]]
                chance = chances[i] * (certainty[i] * certainty[j] if certainty else 1)
                chance = expit(self.cfg["slope"] * logit(min(max(chance, 1e-6), 1 - 1e-6)) + self.cfg["intercept"])
                side: Side = "arg1" if j < i else "arg2"
                pairs.append(Pair(units[min(i, j)], units[max(i, j)], side, round(float(chance), 4)))
        return pairs

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        if self.strategy.learned:
            references = (eg.reference for eg in get_examples() if any(ann.edu_heads(*_gold(eg.reference))))
            self.require_gold(references, "doc._.edus with relations or pairs that have a head", "edus")
            self.initialize_model(get_examples)

    def require_weights(self) -> None:
        if self.strategy.learned:
            super().require_weights()

    def lesson(self, examples: list[Example], starts: list[int]) -> tuple[Any, Loss] | None:
        groups, offsets, links, sizes, levels = [], [], [], [], []
        for example, start in zip(examples, starts, strict=True):
            if not (self.strategy.learned and with_gold(example, "edus") and len(outline(example.predicted).tokens)):
                continue
            edus, pairs = _gold(example.reference)
            if any(heads := ann.edu_heads(edus, pairs)):
                placed = Placed(outline(example.predicted), [(edu,) for edu in edus])
                own = tree.gold_choices(placed, heads)
                groups.append(placed.groups())
                offsets.append(start)
                links += [level[0] for level in own]
                sizes += [0] * (len(own) - 1) + [len(edus)]
                levels += [level[1:] for level in own]
        if not levels:
            return None
        may_continue, choices, answers = map(np.concatenate, zip(*levels, strict=True))

        def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
            scores = tree.log_probabilities(logits, choices, may_continue)
            right = (2 * (choices.cumsum() - choices) + answers)[answers >= 0]
            gradient = np.exp(scores) * np.repeat(answers >= 0, choices)[:, None]
            gradient.ravel()[right] -= 1
            return -float(scores.ravel()[right].sum()), gradient

        return (join_groups(groups, offsets), join_links(links, sizes)), loss

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        if self.strategy.learned:
            return super().update(examples, **options)
        if any(node.name.endswith("listener") for node in self.model.walk()):
            raise PipelineError(f"'{self.name}' learns nothing, so it must not listen to a tok2vec. Remove its model.")
        return options.get("losses") or {}

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """The scorer's figures, and the attachment score over gold EDUs."""
        examples = list(examples)
        scores = super().score(examples, **options)
        trees = []
        for example in examples if self.strategy.learned else ():
            edus, pairs = _gold(example.reference)
            if edus and any(pair.head for pair in pairs):
                trees.append((edus, pairs, self.attach(example.predicted, edus)))
        return {**scores, "attachment": attachment(trees)}


def _gold(doc: Doc) -> tuple[list[Range], list[Pair]]:
    return ann.edu_offsets(doc), ann.gold_pairs(doc)
