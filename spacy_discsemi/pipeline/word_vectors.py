"""The vectors that say what each word of a Doc means, for a finder."""

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from ..layout import outline
from ..ml.pieces import word_vector
from .encoder import transformer_vectors
from .tokenizer import is_multilingual

PIECES = "minilm-192"


class WordVectors:
    """Those of the bundled English table or, in a multilingual pipeline, its transformer's vectors in context.

    Only the latter are alike across languages.
    """

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp

    @property
    def in_context(self) -> bool:
        return self._encoder() is not None

    def of_doc(self, doc: Doc) -> np.ndarray:
        """A row for each word."""
        if encoder := self._encoder():
            return transformer_vectors(encoder, doc)
        forms = np.array([form[:100] for form in outline(doc).forms], dtype=object)
        distinct, index = np.unique(forms, return_inverse=True)
        return np.array([word_vector(PIECES, form) for form in distinct])[index]

    def of_phrases(self, phrases: list[str]) -> np.ndarray | None:
        """A row for each; None where vectors need a context."""
        return None if self.in_context else np.array([word_vector(PIECES, phrase) for phrase in phrases])

    def _encoder(self) -> Model | None:
        if not is_multilingual(self.nlp):
            return None
        models = (pipe.model for _, pipe in self.nlp.components if hasattr(pipe, "model"))
        return next((node for model in models for node in model.walk() if node.name == "discsemi_encoder"), None)
