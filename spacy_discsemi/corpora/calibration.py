"""Turning a pipeline's scores into probabilities, on held-out documents."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import logit, softmax
from sklearn.linear_model import LogisticRegression
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..doc import annotations as ann
from ..doc.annotations import pair_of
from ..linear.temperature import fit_temperature
from ..metrics.scoring import link
from ..pipeline.classifier import Classifier
from ..pipeline.pairs import PairBuilder

FEWEST = 50  # decisions; with fewer, a component's scores stay as they are


@registry.callbacks("discsemi.calibrate.v1")
def make_calibrator(corpus: Callable[[Language], Iterable[Example]]) -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`: calibrate each checkpoint on a held-out corpus."""
    return lambda nlp: calibrate(nlp, corpus(nlp))


def calibrate(nlp: Language, examples: Iterable[Example]) -> Language:
    """Fit a logistic curve to each tree's link scores and a temperature to each classifier. No decision changes."""
    builders = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, PairBuilder) and pipe.strategy.learned]
    for builder in builders:
        builder.cfg.update(slope=1.0, intercept=0.0)
    examples = [Example(nlp(example.predicted.copy()), example.reference) for example in examples]
    for builder in builders:
        _fit_links(builder, examples)
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, Classifier):
            _fit_temperature(pipe, examples)
    return nlp


def _fit_links(builder: PairBuilder, examples: list[Example]) -> None:
    scores, right = [], []
    for example in examples:
        if gold := {link(pair) for pair in ann.gold_pairs(example.reference)}:
            for pair in ann.get_pairs(example.predicted):
                scores.append(pair.score)
                right.append(link(pair) in gold)
    if len(right) >= FEWEST and len(set(right)) == 2:
        curve = LogisticRegression().fit(logit(np.clip(scores, 1e-4, 1 - 1e-4))[:, None], right)
        builder.cfg.update(slope=float(curve.coef_[0, 0]), intercept=float(curve.intercept_[0]))


def _fit_temperature(classifier: Classifier, examples: list[Example]) -> None:
    parts, answers = [], []
    for example in examples:
        if gold := [r for r in classifier.gold(example.reference) if r.label in classifier.labels]:
            pairs = ann.on_doc((pair_of(r) for r in gold), example.predicted)
            parts.append(classifier.logits(example.predicted, pairs))
            answers += [classifier.labels.index(relation.label) for relation in gold]
    if len(answers) < FEWEST:
        return

    def gold_chances(logits: np.ndarray) -> np.ndarray:
        """Of each gold label, under either head."""
        return softmax(logits, axis=(1, 2)).sum(axis=1)[np.arange(len(answers)), answers]

    classifier.cfg["temperature"] = fit_temperature(np.concatenate(parts), gold_chances)
