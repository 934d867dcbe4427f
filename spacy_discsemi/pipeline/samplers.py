"""The paper's two ways to corrupt a clique, as a plugin."""

from itertools import permutations

import numpy as np

from ..ml.cliques import BOUNDARY
from ..plugins import Sampler, hookimpl

_SHUFFLES = np.array(list(permutations(range(3)))[1:])


@hookimpl
def discsemi_negative_samplers() -> dict[str, Sampler]:
    return {"order": order, "topic": topic}


def order(cliques: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Another order of the same sentences. A boundary symbol stays in place, or it would give the answer away."""
    shuffles = _SHUFFLES[random.integers(len(_SHUFFLES), size=len(cliques))]
    shuffles[cliques[:, 0] == BOUNDARY] = (0, 2, 1)
    shuffles[cliques[:, 2] == BOUNDARY] = (1, 0, 2)
    return np.take_along_axis(cliques, shuffles, axis=1)


def topic(cliques: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The middle sentence replaced by one from another document of the batch, or by any other if there is just one."""
    middle = cliques[:, 1]
    own = articles if articles[0] != articles[-1] else np.arange(len(articles))
    first, end = own.searchsorted(own[middle]), own.searchsorted(own[middle], "right")
    drawn = random.integers(len(own) - (end - first))
    return np.stack([cliques[:, 0], np.where(drawn < first, drawn, drawn + end - first), cliques[:, 2]], axis=1)
