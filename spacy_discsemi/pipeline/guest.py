"""`discsemi`: a whole trained discourse pipeline as one step of a host pipeline."""

from collections.abc import Iterable
from pathlib import Path
from threading import RLock
from typing import Any

import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from ..store import bare_copy, copy_store, stored
from .languages import set_language
from .loading import load_pipeline
from .tokenizer import is_multilingual

_ZONE = RLock()  # memory zones of two threads must not overlap


class Guest(Pipe):
    """Runs the pipeline on a private Doc with the host's tokens, and copies back the discourse annotations alone.

    A multilingual pipeline makes its own tokens, since hosts cut scripts without spaces in many ways.
    The pipeline is loaded when it is first needed, and saved with the host.
    """

    def __init__(self, name: str, model: str, lang: str | None = None, host_lang: str | None = None) -> None:
        self.name, self.source, self.lang, self.host_lang = name, model, lang, host_lang
        self._nlp: Language | None = None

    @property
    def nlp(self) -> Language:
        if self._nlp is None:
            self._nlp = self._with_language(load_pipeline(self.source))
        return self._nlp

    def _with_language(self, nlp: Language) -> Language:
        return set_language(nlp, self.lang or (self.host_lang if is_multilingual(nlp) else None))

    def __call__(self, doc: Doc) -> Doc:
        with _ZONE, self.nlp.memory_zone():  # the private vocabulary forgets the text's words
            copy_store(self._analyse(doc), doc)
        return doc

    def _analyse(self, doc: Doc) -> Doc:
        private = self.nlp.make_doc(doc.text) if is_multilingual(self.nlp) else bare_copy(doc, self.nlp.vocab)
        copy_store(doc, private)
        return self.nlp(private)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Scores on the examples that have discourse annotations. Those of the host's own spans are left to it."""
        examples = list(examples)
        annotated = [example for example in examples if stored(example.reference)["version"]]
        private = [Example(self._analyse(example.predicted), example.reference) for example in annotated]
        scored = [pipe.score(private) for _, pipe in self.nlp.pipeline if hasattr(pipe, "score")]
        merged = {key: value for scores in scored for key, value in scores.items()}
        taken = tuple(f"spans_{key}_" for key in {key for example in examples for key in example.predicted.spans})
        return {key: value for key, value in merged.items() if not key.startswith(taken)}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.nlp.to_disk(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Guest":
        self._nlp = self._with_language(load_pipeline(Path(path)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(
            {"config": self.nlp.config.to_str(), "meta": self.nlp.meta, "pipeline": self.nlp.to_bytes()}
        )

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Guest":
        saved = srsly.msgpack_loads(data)
        config = Config().from_str(saved["config"], interpolate=False)
        nlp = util.load_model_from_config(config, meta=saved["meta"]).from_bytes(saved["pipeline"])
        self._nlp = self._with_language(nlp)
        return self
