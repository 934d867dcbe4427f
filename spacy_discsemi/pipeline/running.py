"""Running the part of a pipeline that a component builds on."""

from spacy.language import Language
from spacy.tokens import Doc

from .base import DiscoursePipe
from .segmenter import Segmenter


def run_before(nlp: Language, name: str, doc: Doc, *, encode_only: bool = False) -> Doc:
    """Run the components ahead of `name`, but for those that label. The caller answers for the text's language.

    With `encode_only`, run just what the discourse components listen to, though it be disabled.
    """
    for other, pipe in nlp.components:
        if other == name:
            break
        is_wanted = not isinstance(pipe, DiscoursePipe) if encode_only else other not in nlp.disabled
        if not is_wanted or hasattr(pipe, "scheme"):
            continue
        if isinstance(pipe, Segmenter):
            pipe.set_annotations([doc], [pipe.segment(doc)])
        else:
            doc = pipe(doc)
    return doc
