"""Which documents a finder has learned from. Its pipeline keeps a digest of each, and none of their text."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from spacy.tokens import Doc

from ..store import store, stored
from .examples import Example

TRAINED_ON = "trained_on"  # the key in a pipeline's meta


def digests_of(examples: Iterable[Example], earlier: str) -> str:
    """Those of the annotated documents and of an `earlier` training, in one string, which is quick to search."""
    return " ".join(sorted({*earlier.split(), *(_digest(example.doc) for example in examples if example.whole)}))


def note_training(doc: Doc, meta: Mapping[str, Any]) -> None:
    """Say on the Doc whether the pipeline that annotates it was trained on it, since it then errs less than usual."""
    is_known = TRAINED_ON in meta and _digest(doc) in meta[TRAINED_ON]
    if is_known or stored(doc)["trained_on"]:
        store(doc, trained_on=is_known)


def _digest(doc: Doc) -> str:
    return hashlib.blake2b(" ".join(doc.text.split()).encode(errors="replace"), digest_size=6).hexdigest()
