"""Parsing for splitters that keep only a pipeline's name, so that they can be copied and sent to other processes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.loading import load_pipeline

# The keys of a chunk's metadata.
CONTEXT, HEADINGS = "chunk_context", "chunk_headings"


@contextmanager
def parsed(text: str, model: str) -> Iterator[Doc]:
    """The text as a Doc, valid inside the block. Its words are then freed, so a long ingestion does not grow."""
    nlp = _load(model, threading.get_ident())
    with nlp.memory_zone():
        yield nlp(text)


@lru_cache(maxsize=16)
def _load(model: str, thread: int) -> Language:
    """Each thread has a pipeline of its own, because a memory zone cannot be shared."""
    return load_pipeline(model)
