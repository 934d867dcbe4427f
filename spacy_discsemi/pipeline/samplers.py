"""Ways to corrupt a clique, as a plugin: the paper's two, and a harder one."""

from itertools import permutations

import numpy as np

from ..ml.cliques import BOUNDARY
from ..plugins import Sampler, hookimpl

_SHUFFLES = np.array(list(permutations(range(3)))[1:])


@hookimpl
def discsemi_negative_samplers() -> dict[str, Sampler]:
    return {"order": order, "topic": topic, "distant": distant}


def order(cliques: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Another order of the same sentences. A boundary symbol stays in place, or it would give the answer away."""
    shuffles = _SHUFFLES[random.integers(len(_SHUFFLES), size=len(cliques))]
    shuffles[cliques[:, 0] == BOUNDARY] = (0, 2, 1)
    shuffles[cliques[:, 2] == BOUNDARY] = (1, 0, 2)
    return np.take_along_axis(cliques, shuffles, axis=1)


def topic(cliques: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The middle sentence replaced by one from another document of the batch, or by any other if there is just one."""
    middle = cliques[:, 1]
    sources = articles if articles[0] != articles[-1] else np.arange(len(articles))
    first, end = sources.searchsorted(sources[middle]), sources.searchsorted(sources[middle], "right")
    drawn = random.integers(len(sources) - (end - first))
    return np.stack([cliques[:, 0], np.where(drawn < first, drawn, drawn + end - first), cliques[:, 2]], axis=1)


def distant(cliques: np.ndarray, articles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The middle sentence replaced by the one half its document away, or as in `topic` where that is too near."""
    middle = cliques[:, 1]
    first, end = articles.searchsorted(articles[middle]), articles.searchsorted(articles[middle], "right")
    opposite = first + (middle - first + (end - first) // 2) % (end - first)
    corrupted = topic(cliques, articles, random)
    corrupted[:, 1] = np.where(abs(opposite - middle) > 2, opposite, corrupted[:, 1])
    return corrupted
