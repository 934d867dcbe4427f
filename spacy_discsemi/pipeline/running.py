"""Running the part of a pipeline that a component builds on."""

from collections.abc import Callable
from itertools import takewhile

from spacy.language import Language
from spacy.tokens import Doc

from .base import DiscoursePipe
from .segmenter import Segmenter


def run_before(nlp: Language, name: str, doc: Doc) -> Doc:
    """Run the enabled components ahead of `name`. The caller answers for the text's language."""
    for other, pipe in _ahead(nlp, name):
        if other in nlp.disabled:
            continue
        if isinstance(pipe, Segmenter):
            pipe.set_annotations([doc], [pipe.segment(doc)])
        else:
            doc = pipe(doc)
    return doc


def encode_before(nlp: Language, name: str, doc: Doc) -> Doc:
    """Run only what the component `name` may listen to, though it be disabled."""
    for _, pipe in _ahead(nlp, name):
        if not isinstance(pipe, DiscoursePipe):
            doc = pipe(doc)
    return doc


def _ahead(nlp: Language, name: str) -> list[tuple[str, Callable[[Doc], Doc]]]:
    """No component builds on the relations of another, so those that have a scheme of labels are left out."""
    components = takewhile(lambda component: component[0] != name, nlp.components)
    return [(other, pipe) for other, pipe in components if not hasattr(pipe, "scheme")]
