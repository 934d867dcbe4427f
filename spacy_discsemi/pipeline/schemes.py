"""Finding the component that labels with a scheme."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacy.language import Language

from ..errors import PipelineError
from .classifier import Classifier
from .coherence import CoherenceScorer
from .connectives import ConnectiveFinder
from .finder.component import Finder
from .languages import is_english_only
from .network import NetworkPipe

FinderPipe = Finder | NetworkPipe
SchemePipe = Classifier | FinderPipe  # a component that has a scheme


def classifier_of(nlp: Language, scheme: str | None = None) -> SchemePipe:
    """The classifier or finder for that scheme, switched on if it was off; without a scheme, the last that is on."""
    found = [(name, pipe) for name, pipe in nlp.components if isinstance(pipe, SchemePipe)]
    for name, pipe in reversed(found):
        if pipe.scheme == scheme if scheme else name not in nlp.disabled:
            nlp.enable_pipe(name)
            return pipe
    schemes = ", ".join(pipe.scheme for _, pipe in found) or "none"
    raise PipelineError(
        f"The pipeline has no classifier{f' for {scheme!r}' if scheme else ''}. Its schemes: {schemes}."
    )


def labels_by_scheme(nlp: Language) -> dict[str, tuple[str, ...]]:
    """Those of the components that are on."""
    return {pipe.scheme: pipe.labels for _, pipe in nlp.pipeline if isinstance(pipe, SchemePipe)}


def run_only(nlp: Language, scheme: str) -> Language:
    """Switch on the scheme's component, and switch off each one that it does not build on."""
    chosen = classifier_of(nlp, scheme)
    for name, pipe in nlp.pipeline:
        is_other_scheme = isinstance(pipe, SchemePipe) and pipe is not chosen
        marks_links = isinstance(pipe, ConnectiveFinder) and isinstance(chosen, Finder)
        stands_alone = isinstance(chosen, NetworkPipe) and pipe is not chosen
        if stands_alone or is_other_scheme or marks_links or isinstance(pipe, CoherenceScorer):
            nlp.disable_pipe(name)
    if isinstance(chosen, FinderPipe):
        chosen.tabulated = True
    if isinstance(chosen, NetworkPipe):
        chosen.english_only = is_english_only(nlp)
    return nlp


@contextmanager
def restoring_disabled(nlp: Language) -> Iterator[None]:
    """What `classifier_of` switches on in the block is off again after it."""
    disabled = list(nlp.disabled)
    try:
        yield
    finally:
        for name in disabled:
            nlp.disable_pipe(name)
