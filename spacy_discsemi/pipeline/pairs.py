"""`discsemi_pairs`: which units belong together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..doc import annotations as ann
from ..doc import trees
from ..doc.annotations import Pair, Range, Relation, Unit
from ..doc.proposals import has_given_pairs, propose_pairs
from ..errors import AnnotationError, PipelineError
from ..layout import outline
from ..metrics.scoring import attachment
from ..ml import oracle, tree
from ..ml.geometry import Placed, join_groups, join_links, join_splits
from ..ml.heads import LinkBatch
from ..ml.levels import link_scores, log_probabilities
from ..ml.splits import KINDS, make_tables, score_splits
from ..plugins import Strategy, required
from .base import DiscoursePipe, Loss, gold_outline, with_gold
from .strategies import given

SPLIT_WEIGHT = 0.7  # of a split's loss beside a link's. There are more splits, since training adds wrong spans


class NestedPairs(list[Pair]):
    """The links of a tree, with each EDU's head and the height at which it joins that head."""

    nesting: list[list[int] | None] | None = None


class PairBuilder(DiscoursePipe):
    """Sets `doc._.pairs`, unless a user gave pairs. Only a learned strategy needs training."""

    layer = "links"

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None, *, strategy: str) -> None:
        super().__init__(nlp, name, model, scorer, slope=1.0, intercept=0.0)
        self.strategy: Strategy = required(nlp.meta, name, "discsemi_pair_strategies", [strategy])[strategy]

    def predict(self, docs: Iterable[Doc]) -> list[list[Pair] | None]:
        if self.strategy.learned:
            self.require_weights()
        return [None if self._keeps_pairs(doc) else self._build(doc) for doc in docs]

    def _keeps_pairs(self, doc: Doc) -> bool:
        return ann.stored(doc)["pairs"] is not None if self.strategy.build is given else has_given_pairs(doc)

    def _build(self, doc: Doc) -> list[Pair]:
        if ann.stored(doc)["foreign"]:
            return []
        if len(doc) and self.strategy.needs_edus and ann.stored(doc)["edus"] is None:
            raise AnnotationError(
                f"'{self.name}' pairs up EDUs, but the Doc has none. "
                "Add 'discsemi_segmenter' ahead of it, or set doc._.edus."
            )
        return self.strategy.build(doc, self)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[list[Pair] | None]) -> None:
        for doc, pairs in zip(docs, predictions, strict=True):
            if pairs is None:
                continue
            if self.strategy.build is given:
                ann.set_pairs(doc, pairs)
            else:
                propose_pairs(doc, pairs)
            if isinstance(pairs, NestedPairs):
                ann.store(doc, nesting=pairs.nesting)

    def attach(self, doc: Doc, edus: list[Range], certainty: Sequence[float] | None = None) -> list[Pair]:
        """The links of the best tree over these EDUs. `certainty` is the probability of each EDU's start."""
        if len(edus) < 2 or not len(outline(doc).tokens):
            return []
        heads, chances = self._decode(doc, Placed(outline(doc), [(edu,) for edu in edus]))
        owners: list[int] = []
        pieces = defaultdict(list)
        for i, head in enumerate(heads):
            owners.append(owners[head.edu] if head and head.continues else i)
            pieces[owners[i]].append(edus[i])
        units = {owner: Unit(doc, tuple(offsets)) for owner, offsets in pieces.items()}
        targets = [owners[head.edu] if head else 0 for head in heads]
        scores = self._calibrated(chances * certainty * np.take(certainty, targets) if certainty else chances)
        pairs = NestedPairs()
        for i, (head, j, score) in enumerate(zip(heads, targets, scores, strict=True)):
            if head and not head.continues:
                pairs.append(Pair(units[min(i, j)], units[max(i, j)], "arg1" if j < i else "arg2", score))
        if self.has_splitter:
            pairs.nesting = [[head.edu, head.height or 0] if head else None for head in heads]
        return pairs

    @property
    def has_splitter(self) -> bool:
        return bool(self.model.has_ref("splitter"))

    def _calibrated(self, chances: np.ndarray) -> list[float]:
        logits = logit(chances.clip(1e-6, 1 - 1e-6))
        return expit(self.cfg["slope"] * logits + self.cfg["intercept"]).round(4).tolist()

    def _decode(self, doc: Doc, edus: Placed) -> tuple[list[tree.Head | None], np.ndarray]:
        vectors, ops = self.model.get_ref("units").predict((self.states(doc), edus.groups())), self.model.ops

        def score_links(links: LinkBatch) -> np.ndarray:
            used, index = np.unique(np.stack(links[:2]), return_inverse=True)
            links = links._replace(dependents=index[0], heads=index[1])
            return ops.to_numpy(self.model.get_ref("scorer").predict((vectors[used], links)))

        if not self.has_splitter:
            return tree.decode(edus, score_links, None)
        splitter = self.model.get_ref("splitter")
        tables = make_tables(splitter, vectors, False)[0]
        return tree.decode(edus, score_links, lambda cuts: ops.to_numpy(score_splits(splitter, tables, cuts, False)[0]))

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        if self.strategy.learned:
            references = (eg.reference for eg in get_examples() if any(ann.edu_heads(*_gold(eg.reference))))
            self.require_gold(references, "doc._.edus with relations or pairs that have a head", "edus")
            self.initialize_model(get_examples)

    def require_weights(self) -> None:
        if self.strategy.learned:
            super().require_weights()

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[object, Loss] | None:
        groups, token_starts, links, splits, edu_starts, count = [], [], [], [], [], 0
        for example, start in zip(examples, starts, strict=True):
            if not (self.strategy.learned and with_gold(example, "edus") and len(outline(example.predicted).tokens)):
                continue
            if not any(gold := _gold_links(example.reference)):
                continue
            placed = Placed(gold_outline(example), [(edu,) for edu in ann.edu_offsets(example.reference)])
            boundaries = oracle.boundaries(trees.build(example.reference, gold))
            for level, targets in oracle.gold_levels(
                placed, gold, tree.WINDOW if self.has_splitter else tree.LINKS_WINDOW
            ):
                links.append(oracle.gold_links(level, targets, gold))
                splits.append(oracle.gold_splits(level, boundaries))
                edu_starts.append(count)
            groups.append(placed.groups())
            token_starts.append(start)
            count += len(placed)
        if not groups:
            return None
        query = join_groups(groups, token_starts), join_links([level[0] for level in links], edu_starts)
        may_continue, link_answers = np.concatenate([level[1] for level in links]), _joined(links)
        if not self.has_splitter:
            return query, partial(_link_loss, may_continue, link_answers)
        all_splits = join_splits([level[0] for level in splits], edu_starts)
        return (*query, all_splits), partial(_tree_loss, may_continue, link_answers, _joined(splits))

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
        compared = []
        for example in examples if self.strategy.learned else ():
            edus, pairs = _gold(example.reference)
            if edus and any(pair.head for pair in pairs):
                compared.append((edus, pairs, self.attach(example.predicted, edus)))
        return {**scores, "attachment": attachment(compared)}


def _gold(doc: Doc) -> tuple[list[Range], list[Pair]]:
    return ann.edu_offsets(doc), ann.gold_pairs(doc)


def _gold_links(doc: Doc) -> trees.Links:
    """The gold pairs as a forest over the EDUs. Their relations, where they have any, tell which are lists."""
    labelled = {(r.arg1, r.arg2): r for r in trees.tree_relations(doc)}
    pairs = (pair for pair in ann.gold_pairs(doc) if pair.head)
    return trees.get_links(
        doc, [labelled.get((p.arg1, p.arg2)) or Relation(p.arg1, p.arg2, "link", head=p.head) for p in pairs]
    )


def _joined(levels: Sequence[tuple]) -> oracle.Decisions:
    return oracle.Decisions(*map(np.concatenate, zip(*(level[-1] for level in levels), strict=True)))


def _link_loss(may_continue: np.ndarray, links: oracle.Decisions, logits: np.ndarray) -> tuple[float, np.ndarray]:
    return oracle.cross_entropy(link_scores(logits, links.choices, may_continue), links)


def _tree_loss(
    may_continue: np.ndarray, links: oracle.Decisions, splits: oracle.Decisions, logits: np.ndarray
) -> tuple[float, np.ndarray]:
    link_logits, split_logits = np.split(logits, [2 * len(may_continue)])
    link_loss, d_links = _link_loss(may_continue, links, link_logits.reshape(-1, 2))
    split_scores = log_probabilities(split_logits.reshape(-1, len(KINDS)), splits.choices)
    split_loss, d_splits = oracle.cross_entropy(split_scores, splits)
    return link_loss + SPLIT_WEIGHT * split_loss, np.append(d_links, SPLIT_WEIGHT * d_splits)[:, None]
