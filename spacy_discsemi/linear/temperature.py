"""Temperature scaling (Guo et al. 2017)."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar


def fit_temperature(logits: np.ndarray, gold_chances: Callable[[np.ndarray], np.ndarray]) -> float:
    """The divisor of held-out logits under which the gold answers are likeliest.

    `gold_chances` turns logits into the probability of each gold answer. A weak pull towards 1 keeps a handful of rows
    from making a model sure of everything.
    """

    def loss(log_temperature: float) -> float:
        chances = gold_chances(logits / np.exp(log_temperature))
        return float(-np.log(chances + 1e-4).sum() + 4 * log_temperature**2)

    return float(np.exp(minimize_scalar(loss, bounds=(-1.5, 2), method="bounded").x))
