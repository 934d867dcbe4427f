"""How a caller watches a long loop."""

from collections.abc import Callable, Iterable

Track = Callable[[Iterable, str], Iterable]  # wraps the items, given a description of the work


def untracked(items: Iterable, what: str) -> Iterable:
    return items
