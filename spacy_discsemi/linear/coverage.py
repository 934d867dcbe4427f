"""Whether a pair is of a kind that the labelled rows cover.

People label the pairs that interest them, while a parser proposes every kind. A classifier has no grounds for a
label on a kind that it never saw, so a second one learns to tell labelled pairs from the parser's.
"""

import numpy as np

from .logistic import Linear, Method, fit
from .matrices import Matrices, count, stack, take

SOURCES = ("edges", "position", "either", "theta")  # they need no encoder, so most pairs are dismissed cheaply
DOUBTED = 0.07  # the share of held-out relations whose probability is lowered at all
MOST = 1200  # rows of either kind
FOLDS = 4

_METHOD = Method(C=20.0, mix=False)


def fit_coverage(labelled: Matrices, others: Matrices, groups: np.ndarray, related: np.ndarray) -> Linear | None:
    """A model whose second logit less its first, where negative, is the log probability that a pair is covered.

    Where the rows are a fair sample of the parser's pairs, that stays near zero for every pair.
    """
    names = [name for name in SOURCES if name in labelled]
    if count(others) < 20 or len(set(groups)) < FOLDS or not names:
        return None
    random = np.random.default_rng(0)
    own, rest = (random.permutation(count(part))[:MOST] for part in (labelled, others))
    both = stack([{name: part[name][rows] for name in names} for part, rows in ((labelled, own), (others, rest))])
    is_labelled = np.arange(count(both)) < len(own)
    Y = np.stack([~is_labelled, is_labelled], axis=1)
    folds = np.append(np.unique(groups[own], return_inverse=True)[1], np.arange(len(rest))) % FOLDS
    held_out = np.zeros(len(Y))
    for fold in (folds == i for i in range(FOLDS)):
        model = fit(take(both, ~fold), Y[~fold], folds[~fold], _METHOD)
        held_out[fold] = np.diff(model.logits(take(both, fold)))[:, 0]
    if not len(relations := held_out[: len(own)][related[own]]):
        return None
    model = fit(both, Y, folds, _METHOD)
    # A pair that is as common among the rows as among the others is covered, however alike the rows are.
    return model._replace(bias=model.bias - [0, min(np.quantile(relations, DOUBTED), np.log(len(own) / len(rest)))])
