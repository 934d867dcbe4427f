"""Intervals of 95%, from a bootstrap over groups such as documents."""

import numpy as np

RESAMPLES = 1000

Interval = dict[str, float]  # "value", "low" and "high"


def resample(groups: int) -> np.ndarray:
    """Weights on the groups: first ones, and then a row for each resample."""
    draws = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    return np.vstack([np.ones(groups), draws]).astype("float32")


def interval(values: np.ndarray, decisions: int = 0) -> Interval:
    """From a figure's value under each row of `resample`.

    A few groups that agree resample to no spread at all, so a share of that many `decisions` gets at least Wilson's.
    """
    from scipy.stats import binomtest  # late, because it is slow to import

    bounds = [values[0], *np.quantile(values[1:], [0.025, 0.975])]
    if decisions:
        bounds += binomtest(round(values[0] * decisions), decisions).proportion_ci(method="wilson")
    return {
        "value": round(float(values[0]), 4),
        "low": round(float(min(bounds)), 4),
        "high": round(float(max(bounds)), 4),
    }
