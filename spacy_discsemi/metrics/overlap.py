"""Which units are alike. What two units share is the intersection over the union of their words."""

import numpy as np

from ..ml.layers import expand

HALF = 0.5  # the share at which two units count as one


class Alike:
    """Numbered units, each with those that have at least the share `least` in common with it, itself among them.

    A unit is one or more runs of words. Run `i` goes from `starts[i]` up to `ends[i]`, and belongs to `units[i]`.
    """

    def __init__(self, starts: np.ndarray, ends: np.ndarray, units: np.ndarray, count: int, least: float) -> None:
        order = np.argsort(starts, kind="stable")
        starts, ends, units = starts[order], ends[order], units[order]
        earlier, later = expand(np.arange(len(starts)), starts.searchsorted(ends))
        common = np.minimum(ends[earlier], ends[later]) - starts[later]
        mirrored = earlier != later
        keys = np.append(units[earlier] * count + units[later], (units[later] * count + units[earlier])[mirrored])
        keys, index = np.unique(keys, return_inverse=True)
        common = np.bincount(index, np.append(common, common[mirrored]))
        ours, theirs = np.divmod(keys, count)
        sizes = np.bincount(units, ends - starts, count)
        shares = common / (sizes[ours] + sizes[theirs] - common)
        close = shares >= least
        self.count, self._units, self._shares = count, theirs[close], shares[close]
        self._cuts = ours[close].searchsorted(np.arange(count + 1))

    def like(self, unit: int) -> np.ndarray:
        return self._units[self._cuts[unit] : self._cuts[unit + 1]]

    def like_each(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each unit that is like one of these: the index of that one, the unit, and their share."""
        index, entries = expand(self._cuts[units], self._cuts[units + 1])
        return index, self._units[entries], self._shares[entries]
