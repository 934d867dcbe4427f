"""Scores under the names of a span categoriser's, which are among the few that `spacy evaluate` prints."""

from collections.abc import Sequence
from typing import Any

from spacy.training import Example

DEFAULT_KEY = "sc"  # of `spacy evaluate --spans-key`


def span_scores(scores: dict[str, Any], name: str, examples: Sequence[Example], *, default: bool) -> dict[str, Any]:
    """The scores of the layer or scheme `name`, if there was gold for it.

    With `default` they also take the default key, unless the Docs have spans of that name. The last component's win.
    """
    if scores.get(f"{name}_f") is None:
        return {}
    is_taken = any(DEFAULT_KEY in doc.spans for example in examples for doc in (example.x, example.y))
    keys = [name, DEFAULT_KEY] if default and not is_taken else [name]
    return {f"spans_{key}_{kind}": scores.get(f"{name}_{kind}") for key in keys for kind in ("p", "r", "f", "per_type")}
